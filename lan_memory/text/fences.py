"""Stored text is shown to a model between `<lan-…>` tags, which it must not be able to close."""

import re

_GAP = r"[\s\u200b-\u200f\u2060]{0,20}"
_LOOK_ALIKE = re.compile(
    rf"[<＜﹤〈⟨](?={_GAP}[/／\\]?{_GAP}[lｌ][aａ][nｎ](?![a-zａ-ｚ]))", re.IGNORECASE
)


def neutralised(text: str) -> str:
    return _LOOK_ALIKE.sub("‹", text)
