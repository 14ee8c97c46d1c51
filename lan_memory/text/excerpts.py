"""The part of a long text that is worth showing for a query."""

import re

from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line
from lan_memory.text.tokens import index_terms


def excerpt(text: str, query: str, budget: int) -> str:
    """The stretch of the text that begins at its best match."""
    text, wanted = one_line(text), set(index_terms(query))
    if clip(text, budget) == text or not wanted:
        return clip(text, budget)
    pieces = re.finditer(r".{1,100}?(?:[.!?] |[。！？]|$)|.{1,100}(?: |$)|.{1,50}", text)
    best = max(pieces, key=lambda piece: len(wanted.intersection(index_terms(piece[0]))))
    return clip("…" * bool(best.start()) + text[best.start() :], budget)
