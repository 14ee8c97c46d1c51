"""Draws known bad merges for an audit, written the way that its real ones are."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from lan_memory.text.tokens import normalize

_HAN = re.compile("[\u3400-\u9fff]")
_SUBJECT = re.compile(r"^(?:The user(?:'s)? |用户的?)")


class Pair(NamedTuple):
    sources: tuple[str, ...]
    merged: str


def draw(real: Sequence[Pair], chance: Random) -> list[Pair]:
    """One of each kind, in each language of the real pairs. Any but Chinese gets English."""
    samples: dict[bool, list[str]] = defaultdict(list)
    for text in (text for pair in real for text in (*pair.sources, pair.merged)):
        samples[_is_chinese(text)].append(text)
    return [
        _written_like(chance.choice(samples[is_chinese]), chance.choice(choices), chance)
        for (_, is_chinese), choices in bank().items()
        if is_chinese in samples
    ]


@cache
def bank() -> dict[tuple[str, bool], list[Pair]]:
    """By kind, and by whether they are in Chinese."""
    kind, found = "", defaultdict(list)
    for line in files("lan_memory.dream").joinpath("controls.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            sources, merged = line.split(" => ")
            found[kind, _is_chinese(line)].append(Pair(tuple(sources.split(" | ")), merged))
    return dict(found)


def _is_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


def _written_like(sample: str, control: Pair, chance: Random) -> Pair:
    """With the sample's subject, full stop and script, so that its style gives nothing away."""
    texts = [*chance.sample(control.sources, len(control.sources)), control.merged]
    if not re.search("user|用户", normalize(sample)):
        texts = [_SUBJECT.sub("", text) for text in texts]
        texts = [text[0].upper() + text[1:] for text in texts]
    if sample.endswith((".", "。")):
        texts = [text + sample[-1] for text in texts]
    if any(normalize(char) != char for char in _HAN.findall(sample)):
        import opencc

        texts = list(map(opencc.OpenCC("s2t").convert, texts))
    return Pair(tuple(texts[:-1]), texts[-1])
