"""An English keyword's singular and plural."""

import re

from lan_memory.text.tokens import word_terms


def in_either_number(keyword: str) -> list[str]:
    """The keyword first. The stemmer rules out a mere lookalike, as "new" for "news"."""
    if not (last := re.search(r"(?i)(?<![a-z])[a-z]{3,}$", keyword)):
        return [keyword]
    word = last[0].lower()
    endings = ("", "s"), ("", "es"), ("y", "ies")
    swaps = (*endings, *((plural, singular) for singular, plural in endings))
    others = (word.removesuffix(old) + new for old, new in swaps if word.endswith(old))
    same = (other for other in others if word_terms(other) == word_terms(word) != ())
    return [keyword, *(keyword[: last.start()] + other for other in same)]
