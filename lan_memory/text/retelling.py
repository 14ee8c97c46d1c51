"""The words by which a statement is known when it is said again in another form or order."""

import re
from collections.abc import Set

from lan_memory.text.tokens import index_terms, is_unspaced

_SUBJECT = re.compile(r"(?i)\buser\b|用户")
_STEM_LETTERS = 5  # "allergy" and "allergic" have different stems, and one beginning.


def without_subject(text: str) -> str:
    """An entry calls the user "the user", and nobody else does."""
    return _SUBJECT.sub(" ", text)


def beginning_of(term: str) -> str:
    return term[:_STEM_LETTERS] if term.isalpha() else term


def telling_words(text: str) -> frozenset[str]:
    """Single Chinese characters, since their pairs change with the order of words."""
    terms = index_terms(without_subject(text))
    return frozenset(beginning_of(t) for t in terms if len(t) == 1 or not is_unspaced(t))


def word_count(words: Set[str]) -> float:
    """Two Chinese characters count as one word."""
    return sum(0.5 if is_unspaced(word) else 1 for word in words)
