"""Character cards V1, V2 and V3. Real cards bend the spec, so a wrong field is passed over."""

import re
import zipfile
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from lan_memory.errors import InvalidInputError
from lan_memory.persona.containers import (
    CHARX_MEMBER,
    EXPECTED,
    JPEG_SIGNATURE,
    MAX_CARD_BYTES,
    unpack,
)
from lan_memory.persona.lore_entry import standard_book
from lan_memory.persona.lorebook import MAX_LORE_ENTRIES, Lorebook
from lan_memory.persona.pictures import PNG_SIGNATURE, redrawn
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json, well_formed

__all__ = ["MAX_CARD_BYTES", "Card", "card_from_json", "looks_like_card", "read_card"]

MAX_NAME_CHARS = 200
MAX_KEPT_BYTES = 5 * 1024 * 1024
OWN_EXTENSION = "lan_memory"
"""Marks a card that Lan exported. Its description is a whole SOUL, unless `wholeSoul` is false."""
DEPTH_PROMPT = "depth_prompt"
"""The extension that SillyTavern shows as the character's note."""
SOUL_FIELDS = (
    "system_prompt",
    "description",
    "personality",
    "scenario",
    "mes_example",
    "post_history_instructions",
)

_UNNAMED = "Character"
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

_WORLD_START = re.compile(
    rb'"entries"\s*:\s*(?:\[|\{\s*"\w+"\s*:)\s*\{.{0,9999}?"key"\s*:\s*\[', re.DOTALL
)


@dataclass(frozen=True)
class Card:
    """`data` is all that the card said, in V3's shape. A bare lorebook has only its book."""

    version: str
    data: Row
    picture: bytes = field(default=b"", compare=False, repr=False)
    """A PNG. Only a card that was just read from its file has it, and `left_out`."""
    left_out: tuple[str, ...] = field(default=(), compare=False)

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
    def depth_prompt(self) -> str:
        note = self.data["extensions"].get(DEPTH_PROMPT)
        return _text(note.get("prompt")) if isinstance(note, dict) else ""

    @property
    def own(self) -> Row | None:
        own = self.data["extensions"].get(OWN_EXTENSION)
        return own if isinstance(own, dict) else None

    @property
    def is_whole_soul(self) -> bool:
        """Another app may have filled in more fields since Lan exported the card."""
        others = [self.depth_prompt, *(self.text(n) for n in SOUL_FIELDS if n != "description")]
        return self.own is not None and self.own.get("wholeSoul") is not False and not any(others)

    def text(self, name: str) -> str:
        return _text(self.data.get(name))

    def as_json(self) -> Row:
        return {"spec": "chara_card_v3", "spec_version": "3.0", "data": self.data}


def read_card(data: bytes, file_name: str = "") -> Card:
    """Read the content of a JSON, PNG or CHARX file. Nothing is stored, and nothing fetched."""
    value, image, has_more_assets = unpack(data)
    card = card_from_json(value, PureWindowsPath(file_name).stem.strip()[:MAX_NAME_CHARS])
    if len(card.lorebook.book["entries"]) > MAX_LORE_ENTRIES:
        raise InvalidInputError(f"A lorebook may have {MAX_LORE_ENTRIES:,} entries. Shorten it.")
    if byte_size(dump_json(card.data)) > MAX_KEPT_BYTES:
        raise InvalidInputError(
            f"The card has over {MAX_KEPT_BYTES >> 20} MB of text. Shorten its lorebook."
        )
    picture = redrawn(image) if image else b""
    lost = {"picture": image is not None and not picture, "assets": has_more_assets}
    return replace(card, picture=picture, left_out=tuple(name for name in lost if lost[name]))


def stored_card(value: Row) -> str:
    text = dump_json(value) + "\n"
    read_card(text.encode())  # What is stored must be within the limits too, to be read again.
    return text


def card_from_json(value: Any, fallback_name: str = "") -> Card:
    if not isinstance(value, dict):
        raise InvalidInputError(f"The file is not one JSON object. {EXPECTED}")
    nested = isinstance(value.get("data"), dict)
    fields: Row = value["data"] if nested else value
    if "entries" in fields and not fields.keys() & {"first_mes", "personality", "char_name"}:
        return _lorebook(fields if nested else _as_world_file(fields), fallback_name)
    if not nested:
        fields = fields | {
            new: fields[old] for old, new in _PYGMALION_NAMES.items() if fields.get(old)
        }
    version = _VERSIONS.get(str(value.get("spec")), "V3") if nested else "V1"
    name = {} if _text(fields.get("name")) else {"name": well_formed(fallback_name) or _UNNAMED}
    card = Card(version, _standard_fields(fields | name))
    declared = str(value.get("spec")).startswith("chara_card") or "char_name" in fields
    if not declared and not fields.keys() & {"personality", "scenario", "first_mes", "mes_example"}:
        _check_bare(fields)
    if max(len(card.name), len(card.text("nickname"))) > MAX_NAME_CHARS:
        raise InvalidInputError(f"The card needs a name of 1 to {MAX_NAME_CHARS} characters.")
    return card


def looks_like_card(path: Path) -> bool:
    """A quick guess from a file's first bytes. `read_card` has the last word."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256 * 1024)
    is_picture = start.startswith((PNG_SIGNATURE, JPEG_SIGNATURE))
    if is_picture or path.suffix.lower() in (".charx", ".webp"):
        return True
    if start.startswith(b"PK"):
        try:
            with zipfile.ZipFile(path) as archive:
                return CHARX_MEMBER in archive.namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # Any Unicode form.
    return start.startswith(b"{") and bool(_CARD_KEY.search(start) or _WORLD_START.search(start))


def _check_bare(fields: Row) -> None:
    """A name and a description make a card only by themselves: `package.json` has them too."""
    if fields.keys() != {"name", "description"}:
        raise InvalidInputError(f"The file has none of a card's fields. {EXPECTED}")


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "\n".join(line for line in lines if isinstance(line, str))
    return text.replace("\r\n", "\n").strip()


def _as_world_file(book: Row) -> Row:
    """SillyTavern numbers a world file's entries, but reads a list of them too."""
    rows = book["entries"]
    is_world = isinstance(rows, list) and any(isinstance(r, dict) and "key" in r for r in rows)
    return book | {"entries": dict(enumerate(rows))} if is_world else book


def _lorebook(book: Row, fallback_name: str) -> Card:
    name = _text(book.get("name")) or well_formed(fallback_name) or "Lorebook"
    card = Card("lorebook", _standard_fields({"name": name, "character_book": book}))
    if not any(entry.content for entry in card.lorebook.all):
        raise InvalidInputError(f"No entry in the file has keys and content. {EXPECTED}")
    return card


def _standard_fields(fields: Row) -> Row:
    """Assets are left out: the picture is kept apart, and an export could carry no other."""
    data = _V3_DEFAULTS | {name: value for name, value in fields.items() if value is not None}
    data.pop("assets", None)
    if not isinstance(data["extensions"], dict):
        data["extensions"] = {}
    if isinstance(book := data.pop("character_book", None), dict):
        data["character_book"] = standard_book(book)
    return data
