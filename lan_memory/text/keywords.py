"""Finds a keyword in a text: as whole words, or anywhere in scripts that have no spaces."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lan_memory.text.tokens import is_unspaced, normalize

_LANGUAGE_SUFFIX = re.compile(r"\+\+|#(?!\w)")  # C++ and C# are not C.


def folded(text: str) -> str:
    """Equal for texts that differ only in case, width, accents, script variant or spacing."""
    return " ".join(normalize(text).split())


def contains_folded(text: str, keyword: str) -> bool:
    """Both are `folded` already. Folding is the slow part, so do it once for many."""
    return keyword in text and any(folded_spans(text, keyword))


def folded_spans(text: str, keyword: str) -> Iterator[tuple[int, int]]:
    start = text.find(keyword) if keyword else -1
    while start >= 0:
        end = start + len(keyword)
        cut_before = _is_word_char(keyword[0]) and _is_word_char(text[start - 1 : start])
        cut_after = _is_word_char(keyword[-1]) and (
            _is_word_char(text[end : end + 1]) or _LANGUAGE_SUFFIX.match(text, end)
        )
        if not cut_before and not cut_after:
            yield start, end
        start = text.find(keyword, start + 1)


@lru_cache(maxsize=4096)
def _is_word_char(char: str) -> bool:
    return (char.isalnum() or char == "_") and not is_unspaced(char)
