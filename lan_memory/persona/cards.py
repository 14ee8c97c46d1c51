"""Character cards V1, V2 and V3. Real cards bend the spec, so a wrong field is passed over."""

import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lan_memory.errors import InvalidInputError
from lan_memory.persona.containers import (
    CHARX_MEMBER,
    EXPECTED,
    MAX_CARD_BYTES,
    PNG_SIGNATURE,
    unpack,
)
from lan_memory.persona.lore import MAX_LORE_ENTRIES, Lorebook, standard_book
from lan_memory.persona.macros import unknown_macros
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json

__all__ = ["MAX_CARD_BYTES", "Card", "card_from_json", "looks_like_card", "read_card"]

MAX_NAME_CHARS = 200
MAX_KEPT_BYTES = 5 * 1024 * 1024
OWN_EXTENSION = "lan_memory"
"""Marks a card that Lan exported. Its description is a whole SOUL, unless `wholeSoul` is false."""
SOUL_FIELDS = (
    "system_prompt",
    "description",
    "personality",
    "scenario",
    "mes_example",
    "post_history_instructions",
)

_VERSIONS = {"chara_card_v2": "V2", "chara_card_v3": "V3"}
_PYGMALION_NAMES = {
    "char_name": "name",
    "char_persona": "description",
    "char_greeting": "first_mes",
    "world_scenario": "scenario",
    "example_dialogue": "mes_example",
}
_V3_DEFAULTS: Row = {
    **dict.fromkeys([*SOUL_FIELDS, "first_mes", "creator_notes", "creator"], ""),
    "character_version": "",
    "alternate_greetings": [],
    "group_only_greetings": [],
    "tags": [],
    "extensions": {},
}
_CARD_KEY = re.compile(
    rb'(?<!\\)"(?:chara_card_v\d|lorebook_v3|first_mes|mes_example|char_name|keysecondary'
    rb'|insertion_order|personality(?="\s*:))"'
)


@dataclass(frozen=True)
class Card:
    """`data` is all that the card said, in V3's shape. A bare lorebook has only its book."""

    version: str
    data: Row

    @property
    def is_lorebook(self) -> bool:
        return self.version == "lorebook"

    @property
    def name(self) -> str:
        return " ".join(self.text("name").split())

    @cached_property
    def lorebook(self) -> Lorebook:
        return Lorebook(self.data.get("character_book") or {})

    @property
    def lore_count(self) -> int:
        return len(self.lorebook.entries)

    @property
    def own(self) -> Row | None:
        own = self.data["extensions"].get(OWN_EXTENSION)
        return own if isinstance(own, dict) else None

    @property
    def is_whole_soul(self) -> bool:
        """Another app may have filled in more fields since Lan exported the card."""
        others = (self.text(name) for name in SOUL_FIELDS if name != "description")
        return self.own is not None and self.own.get("wholeSoul") is not False and not any(others)

    @property
    def warnings(self) -> list[str]:
        """Where the card will not behave as its author expects."""
        notes = []
        entries, budget = self.lorebook.entries, self.lorebook.budget
        if self.is_lorebook:
            notes.append("This is a lorebook. Its entries join the persona in use.")
        if self.text("system_prompt") or self.text("post_history_instructions"):
            notes.append("The card's instructions join the host's prompt, and do not replace it.")
        if large := sum(byte_size(entry.content) > budget for entry in entries):
            notes.append(
                f"Lore entries over the budget of {budget:,} bytes are never used: {large} here. "
                "Split them, or move their text into the SOUL."
            )
        texts = [*map(self.text, SOUL_FIELDS), *(entry.content for entry in entries)]
        if unknown := unknown_macros("\n".join(texts)):
            names = ", ".join(name[:30] for name in unknown[:10])
            notes.append(f"These macros are not known, and stay as written: {names}.")
        return notes

    def text(self, field: str) -> str:
        value = self.data.get(field)
        lines = value if isinstance(value, list) else [value]
        text = "\n".join(line for line in lines if isinstance(line, str))
        return text.replace("\r\n", "\n").strip()

    def as_json(self) -> Row:
        return {"spec": "chara_card_v3", "spec_version": "3.0", "data": self.data}


def read_card(data: bytes) -> Card:
    """Read the content of a JSON, PNG or CHARX file. Nothing is stored, and nothing fetched."""
    card = card_from_json(unpack(data))
    if len(card.lorebook.book["entries"]) > MAX_LORE_ENTRIES:
        raise InvalidInputError(f"A lorebook may have {MAX_LORE_ENTRIES:,} entries. Shorten it.")
    if byte_size(dump_json(card.data)) > MAX_KEPT_BYTES:
        raise InvalidInputError(
            f"The card has over {MAX_KEPT_BYTES >> 20} MB of text. Shorten its lorebook."
        )
    return card


def card_from_json(value: Any) -> Card:
    if not isinstance(value, dict):
        raise InvalidInputError(f"The file is not one JSON object. {EXPECTED}")
    nested = isinstance(value.get("data"), dict)
    fields: Row = value["data"] if nested else value
    if "entries" in fields and not fields.keys() & {"first_mes", "personality", "char_name"}:
        return _lorebook(fields)
    if not nested:
        fields = fields | {
            new: fields[old] for old, new in _PYGMALION_NAMES.items() if fields.get(old)
        }
    version = _VERSIONS.get(str(value.get("spec")), "V3") if nested else "V1"
    card = Card(version, _standard_fields(fields))
    declared = str(value.get("spec")).startswith("chara_card") or "char_name" in fields
    if not declared and not fields.keys() & {"personality", "scenario", "first_mes", "mes_example"}:
        _check_bare(fields)
    if not 0 < len(card.name) <= MAX_NAME_CHARS or len(card.text("nickname")) > MAX_NAME_CHARS:
        raise InvalidInputError(f"The card needs a name of 1 to {MAX_NAME_CHARS} characters.")
    return card


def looks_like_card(path: Path) -> bool:
    """A quick guess from a file's first bytes. `read_card` has the last word."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256 * 1024)
    if start.startswith(PNG_SIGNATURE) or path.suffix.lower() in (".charx", ".webp"):
        return True
    if start.startswith(b"PK"):
        try:
            with zipfile.ZipFile(path) as archive:
                return CHARX_MEMBER in archive.namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # Any Unicode form.
    return start.startswith(b"{") and bool(_CARD_KEY.search(start))


def _check_bare(fields: Row) -> None:
    """A name and a description make a card only by themselves: `package.json` has them too."""
    if fields.keys() != {"name", "description"}:
        raise InvalidInputError(f"The file has none of a card's fields. {EXPECTED}")


def _lorebook(book: Row) -> Card:
    name = book["name"] if isinstance(book.get("name"), str) else ""
    card = Card("lorebook", _standard_fields({"name": name or "Lorebook", "character_book": book}))
    if not card.lore_count:
        raise InvalidInputError(f"No entry in the file has keys and content. {EXPECTED}")
    return card


def _standard_fields(fields: Row) -> Row:
    """Images are left out: Lan shows none, and an export could not carry them."""
    data = _V3_DEFAULTS | {name: value for name, value in fields.items() if value is not None}
    data.pop("assets", None)
    if not isinstance(data["extensions"], dict):
        data["extensions"] = {}
    if isinstance(book := data.pop("character_book", None), dict):
        data["character_book"] = standard_book(book)
    return data
