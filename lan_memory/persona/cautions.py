"""Where a card will not behave as its author saw it do. An import says each."""

from collections.abc import Iterator
from typing import NamedTuple

from lan_memory.persona.cards import DEPTH_PROMPT, OWN_EXTENSION, SOUL_FIELDS, Card
from lan_memory.persona.lore import STANDING_BYTES, TURN_BYTES, standing_lore
from lan_memory.persona.lore_entry import LoreEntry, number
from lan_memory.persona.macros import Macros, unknown_macros
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size

_SENTENCES = {
    "instructions": "The card's instructions join the host's prompt, and do not replace it.",
    "no_room": (
        f"Lore entries that never fit, and so are not sent: {{names}}. Constant lore has "
        f"{STANDING_BYTES >> 10} KB in all, and a turn's has {TURN_BYTES >> 10} KB."
    ),
    "no_keys": "Lore entries with no key, which nothing wakes: {names}.",
    "world": "The card uses a lorebook that it does not hold: {names}. Import that too.",
    "ignored": "Lan ignores these fields: {names}.",
    "macros": "These macros are not known, and stay as written: {names}.",
    "scripts": "Lan runs no scripts, so text between <% and %> is sent as written.",
    "picture": "The picture is left out: it is damaged, too large, or not PNG, JPEG, WebP or GIF.",
}
_MOST_NAMED = 15
_UNUSED_FIELDS = ("alternate_greetings", "group_only_greetings")
# These only describe a card, or order an app's lists.
_QUIET_EXTENSIONS = {OWN_EXTENSION, DEPTH_PROMPT, "world", "fav", "talkativeness", "chub"}
_UNUSED_OPTIONS = (
    *("sticky", "cooldown", "vectorized", "automation_id", "ignore_budget", "outlet_name", "role"),
    *("match_persona_description", "match_character_description", "match_scenario"),
    *("match_character_personality", "match_character_depth_prompt", "match_creator_notes"),
)
_USED_DECORATORS = {"activate", "dont_activate", "additional_keys", "exclude_keys"}
_AFTER_CHARACTER = 1


class Caution(NamedTuple):
    code: str
    names: str = ""

    def __str__(self) -> str:
        return _SENTENCES[self.code].format(names=self.names)

    def as_json(self) -> Row:
        return self._asdict()


def cautions(card: Card) -> list[Caution]:
    book = card.lorebook
    outcomes = standing_lore(book, Macros(card.name, "")).outcomes
    large = [e for e in book.entries if not e.is_standing and byte_size(e.content) > TURN_BYTES]
    large += [entry for entry, outcome in outcomes.items() if outcome == "no_room"]
    texts = [*map(card.text, [*SOUL_FIELDS, "first_mes"]), card.depth_prompt]
    text = "\n".join([*texts, *(entry.content for entry in book.entries)])
    world = card.data["extensions"].get("world")
    named = {
        "no_room": list(map(_title, large)),
        "no_keys": [_title(entry) for entry in book.all if entry.is_on and not entry.can_fire],
        "world": [world] if world and isinstance(world, str) and not book.all else [],
        "ignored": list(dict.fromkeys(_ignored(card))),
        "macros": unknown_macros(text),
    }
    plain = {
        "instructions": card.text("system_prompt") or card.text("post_history_instructions"),
        "scripts": "<%" in text and "%>" in text,
        "picture": "picture" in card.left_out,
    }
    found = [Caution(code, _listed(names)) for code, names in named.items() if names]
    return [*(Caution(code) for code, applies in plain.items() if applies), *found]


def _ignored(card: Card) -> Iterator[str]:
    yield from (name for name in _UNUSED_FIELDS if _has_value(card.data.get(name)))
    yield from (name for name in card.left_out if name != "picture")
    extensions = card.data["extensions"].items()
    yield from (name for name, v in extensions if name not in _QUIET_EXTENSIONS and _has_value(v))
    if card.lore_count and number(card.lorebook.book.get("token_budget"), 0):
        yield "token_budget"
    for entry in card.lorebook.entries:
        yield from (name for name in _UNUSED_OPTIONS if _has_value(entry.option(name)))
        yield from (f"@@{name}" for name in entry.decorators if name not in _USED_DECORATORS)
        if number(entry.option("position"), 0) > _AFTER_CHARACTER:
            yield "position"
        if isinstance(only := entry.row.get("characterFilter"), dict) and (
            only.get("names") or only.get("tags")
        ):
            yield "characterFilter"


def _has_value(value: object) -> bool:
    """Editors write every field, filled in or not."""
    if isinstance(value, dict | list):
        return any(map(_has_value, value.values() if isinstance(value, dict) else value))
    return bool(value) and value not in ("false", "0")


def _title(entry: LoreEntry) -> str:
    return entry.title or entry.content


def _listed(names: list[str]) -> str:
    shown = [" ".join(name[:40].split()) for name in names[:_MOST_NAMED]]
    more = len(names) - len(shown)
    return ", ".join(shown) + (f" (+{more:,})" if more else "")
