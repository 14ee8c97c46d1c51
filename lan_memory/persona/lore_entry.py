"""One entry of a lorebook, read as SillyTavern reads it. A wrong value counts as missing.

SillyTavern marks every entry `use_regex`, yet treats only `/pattern/flags` keys as patterns.
"""

import math
import re
from contextlib import suppress
from typing import Any

from lan_memory.ids import short_hash
from lan_memory.persona.lore_keys import is_pattern
from lan_memory.store.entry import Row

_DECORATOR = re.compile(r"^@@+(\w+)[ \t]*(.*)\n?", re.MULTILINE)
_WORLD_FIELDS = {"key": "keys", "keysecondary": "secondary_keys", "order": "insertion_order"}
_WORLD_OPTIONS = {"selectiveLogic": "selectiveLogic", "useProbability": "useProbability"} | {
    name: re.sub("[A-Z]", r"_\g<0>", name).lower()
    for name in (
        *("probability", "depth", "role", "displayIndex"),
        *("group", "groupOverride", "groupWeight", "useGroupScoring"),
        *("excludeRecursion", "preventRecursion", "delayUntilRecursion"),
        *("scanDepth", "caseSensitive", "matchWholeWords", "vectorized", "automationId"),
        *("sticky", "cooldown", "delay", "triggers", "ignoreBudget", "outletName"),
        *("matchPersonaDescription", "matchCharacterDescription", "matchScenario"),
        *("matchCharacterPersonality", "matchCharacterDepthPrompt", "matchCreatorNotes"),
    )
}
"""A world file has these on the entry. A card has them in its `extensions`, under these names."""


class LoreEntry:
    """`place` names the row for an editor. `id` names its text, which a chat is told once."""

    def __init__(self, row: Row, place: str) -> None:
        self.row, self.place = row, place
        written = row["content"].replace("\r\n", "\n")
        self.decorators: dict[str, str] = dict(_DECORATOR.findall(written))
        self.content: str = _DECORATOR.sub("", written).strip()
        self.id = f"lore-{short_hash(self.content)}"
        titles = (row.get("comment"), row.get("name"))
        self.title: str = next((text for text in titles if text and isinstance(text, str)), "")
        self.order = number(row.get("insertion_order"), 100)
        self.priority = number(row.get("priority"), self.order)
        self.constant = flag(row.get("constant")) or "activate" in self.decorators
        self.keys = key_list(row.get("keys"))
        self.secondary = key_list(row.get("secondary_keys")) if flag(row.get("selective")) else []
        self.groups = key_list(self.option("group"))
        is_drawn = flag(self.option("useProbability"), True)
        self.chance = min(number(self.option("probability"), 100), 100) if is_drawn else 100
        self.delay = number(self.option("delay"), 0)
        waits = self.option("delay_until_recursion")
        self.waits_for_recursion = flag(waits) or number(waits, 0) > 0
        self.exact_case = flag(self.option("case_sensitive"))
        self.whole_words = flag(self.option("match_whole_words"), True)

    @property
    def is_on(self) -> bool:
        """`triggers` can keep an entry for a swipe or the like, which Lan never sees."""
        is_held = "dont_activate" in self.decorators and "activate" not in self.decorators
        triggers = key_list(self.option("triggers"))
        is_for_a_turn = not triggers or "normal" in triggers
        return bool(self.content and self.row["enabled"] and is_for_a_turn and not is_held)

    @property
    def can_fire(self) -> bool:
        return self.is_on and bool(self.constant or self.keys)

    @property
    def is_standing(self) -> bool:
        """Whether every turn would have it, so that it belongs in the system prompt."""
        is_unsure = self.chance < 100 or self.groups or self.delay > 0 or self.waits_for_recursion
        return self.constant and not is_unsure

    @property
    def revision(self) -> str:
        return short_hash(repr(self.row))

    def option(self, name: str) -> Any:
        value = self.row["extensions"].get(name)
        return self.row.get(name) if value is None else value

    def as_json(self) -> Row:
        return {
            "entry": self.place,
            "revision": self.revision,
            "title": self.title,
            "content": self.row["content"],
            "keys": self.keys,
            "secondaryKeys": self.secondary,
            "enabled": self.row["enabled"],
            "constant": self.constant,
            "probability": self.chance,
            "groups": self.groups,
        }


def standard_book(book: Row) -> Row:
    """The book in V3's shape, from that or from a SillyTavern world file. Other fields stay."""
    entries = book.get("entries")
    if isinstance(entries, dict):
        rows = [_from_world_file(row) for row in entries.values() if isinstance(row, dict)]
        book = {name: value for name, value in book.items() if name != "originalData"}
    else:
        rows = [r for r in entries if isinstance(r, dict)] if isinstance(entries, list) else []
    return {"extensions": {}} | book | {"entries": list(map(_standard_entry, rows))}


def _from_world_file(row: Row) -> Row:
    """One that was made from a card still has the card's fields, as they were before any edit."""
    moved = {*_WORLD_FIELDS, *_WORLD_OPTIONS, "disable"}
    entry = {name: value for name, value in row.items() if name not in moved}
    entry |= {ours: row[theirs] for theirs, ours in _WORLD_FIELDS.items() if theirs in row}
    options = {ours: row[theirs] for theirs, ours in _WORLD_OPTIONS.items() if theirs in row}
    if "caseSensitive" in row:
        entry.pop("case_sensitive", None)
    if isinstance(position := row.get("position"), int):
        options["position"] = position
        entry["position"] = "after_char" if position else "before_char"
    if "disable" in row:
        entry["enabled"] = not flag(row["disable"])
    return entry | {"extensions": _extensions(row) | options}


def _standard_entry(row: Row) -> Row:
    """A card's own names win here. Those of a world file fill in what it lacks."""
    fields = {ours: row[theirs] for theirs, ours in _WORLD_FIELDS.items() if theirs in row}
    options = {ours: row[theirs] for theirs, ours in _WORLD_OPTIONS.items() if theirs in row}
    entry = {"keys": [], "insertion_order": 100, "use_regex": False} | fields | row
    return entry | {
        "content": row["content"] if isinstance(row.get("content"), str) else "",
        "enabled": flag(row.get("enabled"), not flag(row.get("disable"))),
        "extensions": options | _extensions(row),
    }


def _extensions(row: Row) -> Row:
    return row["extensions"] if isinstance(row.get("extensions"), dict) else {}


def key_list(value: object) -> list[str]:
    if isinstance(value, str):
        value = [value] if is_pattern(value) else re.split("[,，]", value)
    keys = value if isinstance(value, list) else []
    return [text for key in keys if isinstance(key, str | int) and (text := str(key).strip())]


def number(value: object, default: float) -> float:
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and math.isfinite(float(value)):
            return float(value)
    return default


def flag(value: object, default: bool = False) -> bool:
    return default if value is None else str(value).lower() in ("true", "1")
