"""Looks up related words, within and between English and Chinese, in `thesaurus.txt`."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from lan_memory.text.tokens import english_stems

LONGEST_CHINESE_WORD = 4

Spelling = tuple[str, ...]
"""The index terms that a text has if it holds one word. A long Chinese word has several."""


@lru_cache(maxsize=2_000)
def related(word: str) -> tuple[Spelling, ...]:
    """Synonyms, translations and narrower words of an English stem or a Chinese word."""
    lines = _lines()
    others: list[str] = []
    for alike, narrower in lines.get(word, ()):
        others += alike + narrower
        others += [kin for each in narrower for line in lines.get(each, ()) for kin in line[0]]
    return tuple(spelling(other) for other in dict.fromkeys(others) if other != word)


def words() -> Iterable[str]:
    return _lines().keys()


def spelling(word: str) -> Spelling:
    if word.isascii() or len(word) <= 2:
        return (word,)
    return tuple(word[start : start + 2] for start in range(len(word) - 1))


@cache
def _lines() -> dict[str, list[tuple[list[str], list[str]]]]:
    """For each word, the lines that define it, as (words of like meaning, narrower words)."""
    lines: dict[str, list[tuple[list[str], list[str]]]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        left, _, right = line.partition("#")[0].partition(">")
        alike, narrower = english_stems(left.split()), english_stems(right.split())
        for word in alike:
            lines.setdefault(word, []).append((alike, narrower))
    return lines
