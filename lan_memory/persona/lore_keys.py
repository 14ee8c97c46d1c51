"""Looks for a lore entry's keys in a text."""

import math
import re
import time
from functools import cache, lru_cache
from typing import Any

from lan_memory.persona.macros import Macros
from lan_memory.text.keywords import contains_folded, folded

ALL_PATTERNS_SECONDS = 1.0

_ONE_PATTERN_SECONDS = 0.05
_MAX_PATTERN_CHARS = 1000
_MAX_PATTERN_REPEATS = 10_000
_PATTERN_KEY = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)
_folded_key = lru_cache(maxsize=50_000)(folded)


def is_pattern(key: str) -> bool:
    return bool(_PATTERN_KEY.fullmatch(key))


class Scan:
    """The text that keys are looked for in."""

    def __init__(self, text: str, macros: Macros, deadline: float) -> None:
        self._text, self._macros, self._deadline = text, macros, deadline
        self._folded = folded(text)
        self.has = cache(self._has)  # Many entries share a key.

    def _has(self, key: str, *, exact_case: bool, whole_words: bool) -> bool:
        key = self._macros.expand(key) if "{{" in key else key
        if is_pattern(key):
            return self._has_pattern(key)
        word = _folded_key(key)
        if word not in self._folded or (exact_case and key not in self._text):
            return False
        return not whole_words or any(contains_folded(self._folded, w) for w in (word, word + "s"))

    def _has_pattern(self, key: str) -> bool:
        if time.monotonic() > self._deadline or not (pattern := _compile(key)):
            return False
        try:
            return bool(pattern.search(self._text, timeout=_ONE_PATTERN_SECONDS))
        except TimeoutError:
            return False


@lru_cache(maxsize=5000)
def _compile(key: str) -> Any:
    """`None` for a pattern that is invalid, or so large that compiling it would stall a turn."""
    import regex  # Unlike `re`, it takes a timeout.

    source, _, letters = key[1:].rpartition("/")
    if len(source) > _MAX_PATTERN_CHARS:
        return None
    repeats = math.prod(max(int(count), 1) for count in re.findall(r"\{\s*(\d+)", source))
    flags = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
    try:
        chosen = sum(flag for letter, flag in flags.items() if letter in letters)
        return regex.compile(source, chosen) if repeats <= _MAX_PATTERN_REPEATS else None
    except (regex.error, ValueError, KeyError, RecursionError):
        return None
