"""Stored text is shown to a model between tags, which it must not be able to open or close."""

import re

_INVISIBLE = r"\u00ad\u200b-\u200f\u2060\ufeff"
_GAP = rf"[\s{_INVISIBLE}]*+"
_TO_FULL_WIDTH = ord("ａ") - ord("a")


def _spelt(word: str) -> str:
    """The word in plain or full-width letters, with or without invisible characters among them."""
    letters = (f"[{letter}{chr(ord(letter) + _TO_FULL_WIDTH)}]" for letter in word)
    return f"[{_INVISIBLE}]*+".join(letters)


_REMINDER = rf"{_spelt('system')}{_GAP}[-_‐-―－＿]?{_GAP}{_spelt('reminder')}"
_TAGS = f"{_spelt('lan')}|{_spelt('mood')}|{_REMINDER}"
_LOOK_ALIKE = rf"(?i)[<＜﹤〈⟨](?={_GAP}[/／\\]?{_GAP}(?:{_TAGS})(?![a-zａ-ｚ]))"


def neutralised(text: str) -> str:
    """Defuse whatever looks like a `<lan-…>`, `<mood>` or `<system-reminder>` tag."""
    return re.sub(_LOOK_ALIKE, "‹", text)
