"""Puts one of Lan's finished English messages into Chinese.

The catalogue is keyed by the English, with `{}` for each value. The Chinese says what each is:

    {0}    anything, such as the user's words or a path. It is never altered.
    {0:n}  a number
    {0:f}  a field's name
    {0:w}  Lan's own words, or a list of them
    {0:m}  a message, which stays as it is if it is another program's

`client_ui/messages.js` does the same for the page, which must also work while Lan is down.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from lan_memory.resources import CLIENT_UI

CATALOGUE = CLIENT_UI / "zh" / "messages.json"
SLOT = re.compile(r"\{(\d)(?::([nfwm]))?\}")

_LONGEST = 5000


class _Template(NamedTuple):
    pieces: list[str]
    kinds: dict[int, str]
    chinese: str


def in_chinese(text: str) -> str:
    """The text itself, if it is none of Lan's messages."""
    message = text.strip()
    known = _known(message) if 0 < len(message) <= _LONGEST else None
    return text if known is None else text.replace(message, known, 1)


@cache
def _templates() -> list[_Template]:
    """The longest opening first, so that a value which quotes a message stays a value."""
    sections = json.loads(CATALOGUE.read_bytes()).values()
    templates = [
        _Template(english.split("{}"), {int(n): k for n, k in SLOT.findall(chinese)}, chinese)
        for section in sections
        for english, chinese in section.items()
        if chinese is not None
    ]
    return sorted(templates, key=lambda t: (-len(t.pieces[0]), -len("".join(t.pieces))))


@lru_cache(maxsize=1024)
def _known(text: str) -> str | None:
    if (whole := _whole(text)) is not None:
        return whole
    for gap in re.finditer(r"(?<=[.?]) ", text):
        if (first := _whole(text[: gap.start()])) is not None:
            return first + in_chinese(text[gap.end() :])
    return None


def _whole(text: str) -> str | None:
    for template in _templates():
        first, last = template.pieces[0], template.pieces[-1]
        if text.startswith(first) and text.endswith(last):
            values = _values(template, text[len(first) :], 0)
            if values is not None:
                return _filled(template.chinese, values)
    return None


def _filled(chinese: str, values: list[str]) -> str:
    return SLOT.sub(lambda slot: values[int(slot[1])], chinese)


def _values(template: _Template, rest: str, slot: int) -> list[str] | None:
    if slot + 1 == len(template.pieces):
        return None if rest else []
    piece = template.pieces[slot + 1]
    for end in _places(piece, rest):
        later = _values(template, rest[end + len(piece) :], slot + 1)
        if later is not None and (value := _value(template.kinds[slot], rest[:end])) is not None:
            return [value, *later]
    return None


def _places(piece: str, text: str) -> Iterator[int]:
    at = text.find(piece)
    while at >= 0:
        yield at
        at = text.find(piece, at + 1)


def _value(kind: str, text: str) -> str | None:
    match kind:
        case "n":
            return text if re.fullmatch(r"-?[0-9][0-9,.]*", text) else None
        case "f":
            return in_chinese(text) if re.fullmatch(r"[A-Za-z0-9_.\[\]-]+", text) else None
        case "w":
            return _words(text.strip())
        case "m":
            return in_chinese(text.strip())
    return text


def _words(text: str) -> str | None:
    if not text:
        return ""
    if (known := _known(text)) is not None:
        return known
    for gap in re.finditer(r"[,;] | and ", text):
        if (first := _known(text[: gap.start()])) and (rest := _words(text[gap.end() :])):
            return first + ("；" if gap[0] == "; " else "、") + rest
    return None
