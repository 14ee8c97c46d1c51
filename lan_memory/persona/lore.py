"""Lorebooks: which entries a message wakes. Where the spec and SillyTavern differ, as the latter.

SillyTavern marks every entry `use_regex`, yet treats only `/pattern/flags` keys as patterns.
"""

import math
import re
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from lan_memory.ids import short_hash
from lan_memory.persona.macros import Macros, hidden_keys
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size, fit
from lan_memory.text.keywords import contains_folded, folded

LORE_BUDGET = 4096
MAX_LORE_ENTRIES = 5000

_BYTES_PER_TOKEN = 4
_MAX_SCANNED_CHARS = 20_000
_MAX_ROUNDS = 3
_MAX_PATTERN_CHARS = 1000
_MAX_PATTERN_REPEATS = 10_000
_ONE_PATTERN_SECONDS = 0.05
_ALL_PATTERNS_SECONDS = 1.0
_PATTERN_KEY = re.compile(r"/(.+)/([a-z]*)", re.DOTALL)
_DECORATOR = re.compile(r"^@@+(\w+)[ \t]*(.*)\n?", re.MULTILINE)
_WORLD_FILE_NAMES = {"key": "keys", "keysecondary": "secondary_keys", "order": "insertion_order"}
_folded_key = lru_cache(maxsize=50_000)(folded)


@dataclass(frozen=True)
class Lore:
    """An entry, ready for the prompt."""

    id: str
    content: str


class _Scan:
    """The text that keys are looked for in."""

    def __init__(self, text: str, macros: Macros, deadline: float) -> None:
        self._text, self._macros, self._deadline = text, macros, deadline
        self._folded = folded(text)
        self.has = cache(self._has)  # Many entries share a key.

    def _has(self, key: str, *, exact_case: bool, whole_words: bool) -> bool:
        key = self._macros.expand(key) if "{{" in key else key
        if _PATTERN_KEY.fullmatch(key):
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


class LoreEntry:
    def __init__(self, row: Row) -> None:
        self._row = row
        written = row["content"].replace("\r\n", "\n")
        self._decorators = dict(_DECORATOR.findall(written))
        self.content: str = _DECORATOR.sub("", written).strip()
        self.id = f"lore-{short_hash(self.content)}"
        self.order = _number(row.get("insertion_order"), 100)
        self.priority = _number(row.get("priority"), self.order)
        self.constant = _flag(row.get("constant")) or "activate" in self._decorators
        held_back = "dont_activate" in self._decorators and "activate" not in self._decorators
        self.enabled = bool(self.content) and row["enabled"] and not held_back
        self.keys = _keys(row.get("keys"))
        self._secondary = _keys(row.get("secondary_keys")) if _flag(row.get("selective")) else []

    def fires(self, scan: _Scan) -> bool:
        if self.constant:
            return True
        if not any(self._found(self.keys, scan)):
            return False
        if any(self._found(_keys(self._decorators.get("exclude_keys")), scan)):
            return False
        if (also := _keys(self._decorators.get("additional_keys"))) and not any(
            self._found(also, scan)
        ):
            return False
        found = self._found(self._secondary, scan)
        outcomes = {1: not all(found), 2: not any(found), 3: all(found)}
        logic = _number(self._option("selectiveLogic"), 0)
        return not found or outcomes.get(int(logic), any(found))

    def _found(self, keys: list[str], scan: _Scan) -> list[bool]:
        exact_case = _flag(self._option("case_sensitive", "caseSensitive"))
        whole_words = _flag(self._option("match_whole_words", "matchWholeWords"), True)
        return [scan.has(key, exact_case=exact_case, whole_words=whole_words) for key in keys]

    def _option(self, *names: str) -> Any:
        places = (self._row, self._row["extensions"])
        values = (place.get(name) for place in places for name in names)
        return next((value for value in values if value is not None), None)


class Lorebook:
    def __init__(self, book: Row) -> None:
        self.book = standard_book(book)

    @cached_property
    def entries(self) -> list[LoreEntry]:
        """Those that can fire."""
        entries = map(LoreEntry, self.book["entries"][:MAX_LORE_ENTRIES])
        return [entry for entry in entries if entry.enabled and (entry.constant or entry.keys)]

    @property
    def budget(self) -> int:
        tokens = _number(self.book.get("token_budget"), 0)
        return int(min(tokens * _BYTES_PER_TOKEN, LORE_BUDGET)) if tokens > 0 else LORE_BUDGET

    def choose(
        self, messages: Sequence[str], macros: Macros, exclude: Collection[str] = ()
    ) -> list[Lore]:
        """What the last messages wake, within the budget, in the book's order of insertion."""
        depth = max(int(_number(self.book.get("scan_depth"), 1)), 1)
        woken = self._wake("\n".join(messages[-depth:])[-_MAX_SCANNED_CHARS:], macros)
        fresh = {entry.id: entry for entry in woken if entry.id not in exclude}.values()
        # Between equals, a constant entry gives way: it can still come with the next turn.
        ranked = sorted(fresh, key=lambda entry: (-entry.priority, entry.constant))
        texts = ((entry, macros.expand(entry.content).strip()) for entry in ranked)
        kept, _ = fit(texts, self.budget, lambda pair: byte_size(pair[1]))
        kept.sort(key=lambda pair: (pair[0].order, self.entries.index(pair[0])))
        return [Lore(entry.id, text) for entry, text in kept if text]

    def _wake(self, text: str, macros: Macros) -> list[LoreEntry]:
        deadline = time.monotonic() + _ALL_PATTERNS_SECONDS
        woken: dict[LoreEntry, None] = {}
        for _ in range(_MAX_ROUNDS if _flag(self.book.get("recursive_scanning")) else 1):
            scan = _Scan(text, macros, deadline)
            new = [entry for entry in self.entries if entry not in woken and entry.fires(scan)]
            if not new:
                break
            woken |= dict.fromkeys(new)
            said = "\n".join(entry.content for entry in new)[:_MAX_SCANNED_CHARS]
            text = "\n".join([text, macros.expand(said), *hidden_keys(said)])
        return list(woken)


def standard_book(book: Row) -> Row:
    """The book in V3's shape, from that or from a SillyTavern world file. Other fields stay."""
    entries = book.get("entries")
    rows = list(entries.values()) if isinstance(entries, dict) else entries
    usable = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    return {"extensions": {}} | book | {"entries": [_standard_entry(row) for row in usable]}


def _standard_entry(row: Row) -> Row:
    renamed = {_WORLD_FILE_NAMES.get(name, name): value for name, value in row.items()}
    entry = {"keys": [], "insertion_order": 100, "use_regex": False} | renamed
    entry |= {name: row[name] for name in _WORLD_FILE_NAMES.values() if name in row}
    return entry | {
        "content": row["content"] if isinstance(row.get("content"), str) else "",
        "enabled": _flag(row.get("enabled"), True) and not _flag(row.get("disable")),
        "extensions": row["extensions"] if isinstance(row.get("extensions"), dict) else {},
    }


def _keys(value: object) -> list[str]:
    if isinstance(value, str):
        value = [value] if _PATTERN_KEY.fullmatch(value) else re.split("[,，]", value)
    keys = value if isinstance(value, list) else []
    return [text for key in keys if isinstance(key, str | int) and (text := str(key).strip())]


def _number(value: object, default: float) -> float:
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and math.isfinite(float(value)):
            return float(value)
    return default


def _flag(value: object, default: bool = False) -> bool:
    return default if value is None else str(value).lower() in ("true", "1")


@lru_cache(maxsize=MAX_LORE_ENTRIES)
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
