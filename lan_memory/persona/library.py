"""Reads personas. Each is an original (a pack, a card or nothing) under a file of edits."""

import json
from dataclasses import replace
from functools import lru_cache

from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.persona.cards import Card, card_from_json
from lan_memory.persona.containers import MAX_CARD_BYTES, parse_json
from lan_memory.persona.conversion import persona_from_card
from lan_memory.persona.lore import Lorebook
from lan_memory.persona.packs import PACKS, neutral_contract, pack
from lan_memory.persona.persona import OWN_MEMORY, TEXT_FIELDS, Persona
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store.entry import Row
from lan_memory.store.files import Files
from lan_memory.text.encoding import well_formed
from lan_memory.text.templates import Templates

_MAX_EDITS_BYTES = 2 * 1024 * 1024
_SPELLINGS = {name.lower(): name for name in TEXT_FIELDS}


def edits_file(persona_id: str) -> str:
    return "persona.json" if persona_id == DEFAULT_PERSONA else f"personas/{persona_id}.json"


def card_file(persona_id: str) -> str:
    return f"personas/cards/{persona_id}.json"


def lore_file(persona_id: str) -> str:
    return f"personas/lore/{persona_id}.json"


def own_files(persona_id: str) -> tuple[str, str, str]:
    return edits_file(persona_id), card_file(persona_id), lore_file(persona_id)


def parse_edits(text: str) -> Row:
    """The file's fields, with ours under their usual spelling. Raises `ValueError`."""
    try:
        saved = json.loads(text.strip() or "{}", strict=False)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(saved, dict):
        raise ValueError("it is not a JSON object")
    edits = {}
    for key, value in saved.items():
        name = _SPELLINGS.get("".join(filter(str.isalpha, key.lower())))
        if name is None:
            edits[key] = value
        elif isinstance(value, str):
            edits[name] = well_formed(value)
        elif value is not None:
            raise ValueError(f"{key} is not a string")
    if edits and not edits.keys() & TEXT_FIELDS.keys() and "data" in edits:
        raise ValueError("it looks like a character card, which `lan-memory import` reads")
    return edits


def with_edits(original: Persona, edits: Row) -> Persona:
    """An empty text is an edit like any other: only a missing one selects the original's."""
    changed = {field: edits[name] for name, field in TEXT_FIELDS.items() if name in edits}
    persona = replace(original, **changed)
    is_edited = original.kind != "custom" and persona != original
    own_memory = edits.get(OWN_MEMORY, original.own_memory) not in (False, None, "false")
    return replace(persona, edited=is_edited, own_memory=own_memory)


class Library:
    """Files are read afresh, so a hand edit applies at once. A broken one is a `StorageError`."""

    def __init__(self, files: Files, config: Config, templates: Templates) -> None:
        self._files, self._config, self._templates = files, config, templates
        self._parsed_card = lru_cache(maxsize=8)(self._parse_card)
        self._checked: dict[str, tuple[list[str], str]] = {}

    def ids(self) -> list[str]:
        folder = self._files.root / "personas"
        paths = [*folder.glob("[!.]*.json"), *folder.glob("cards/[!.]*.json")]
        own = {path.stem for path in paths if path.is_file()}
        return [*PACKS, *sorted(own.difference(PACKS))]

    def read(self, persona_id: str) -> Persona:
        persona = with_edits(self.original(persona_id), self.edits(persona_id))
        return replace(persona, lore_count=len(self.lorebook(persona_id).entries))

    def faults(self) -> list[str]:
        """Of every persona. Only what has changed is read again: cards are large."""
        checked = {}
        for persona_id in self.ids():
            signatures = list(map(self._files.signature, own_files(persona_id)))
            is_sound = self._checked.get(persona_id) == (signatures, "")
            checked[persona_id] = signatures, "" if is_sound else self._fault(persona_id)
        self._checked = checked
        return [fault for _, fault in checked.values() if fault]

    def _fault(self, persona_id: str) -> str:
        try:
            self.read(persona_id)
        except StorageError as error:
            return str(error)
        return ""

    def original(self, persona_id: str) -> Persona:
        language = self._config.current.language
        if persona_id in PACKS:
            return pack(persona_id, language)
        if card := self.card(card_file(persona_id)):
            return self.from_card(persona_id, card)
        return Persona(persona_id, "custom", persona_id, "", neutral_contract(language))

    def from_card(self, persona_id: str, card: Card) -> Persona:
        return persona_from_card(persona_id, card, self._config.current.language, self._templates)

    def edits(self, persona_id: str) -> Row:
        name = edits_file(persona_id)
        try:
            return parse_edits(self._text(name, _MAX_EDITS_BYTES))
        except ValueError as error:
            raise self._broken(name, error) from error

    def lorebook(self, persona_id: str) -> Lorebook:
        """The card's own book, followed by the entries of any that were imported by themselves."""
        cards = (self.card(card_file(persona_id)), self.card(lore_file(persona_id)))
        books = [card.lorebook for card in cards if card]
        if len(books) < 2:
            return books[0] if books else Lorebook({})
        entries = [row for book in books for row in book.book["entries"]]
        return Lorebook(books[1].book | books[0].book | {"entries": entries})

    def card(self, name: str) -> Card | None:
        signature = self._files.signature(name)
        return self._parsed_card(name, signature) if signature else None

    def _parse_card(self, name: str, _signature: str) -> Card:
        try:
            return card_from_json(parse_json(self._text(name, MAX_CARD_BYTES).encode()))
        except InvalidInputError as error:
            raise self._broken(name, error) from error

    def _text(self, name: str, max_bytes: int) -> str:
        if self._files.size(name) > max_bytes:
            raise self._broken(name, f"it is over {max_bytes >> 20} MB")
        return self._files.read_text(name) or ""

    def _broken(self, name: str, cause: object) -> StorageError:
        return StorageError(
            f"{self._files.root / name} is not used: {str(cause).rstrip('.')}. "
            "Mend it in an editor, or delete it."
        )
