"""Reads personas. Each is an original (a pack, a card or nothing) under a file of edits."""

import json
from dataclasses import replace
from functools import lru_cache, reduce

from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.persona.cards import Card, card_from_json
from lan_memory.persona.containers import MAX_CARD_BYTES, parse_json
from lan_memory.persona.conversion import persona_from_card
from lan_memory.persona.lorebook import Lorebook, LoreEdits
from lan_memory.persona.packs import PACKS, neutral_contract, pack
from lan_memory.persona.persona import OWN_MEMORY, PICTURE, TEXT_FIELDS, Persona
from lan_memory.persona.pictures import Pictures
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store.entry import Row
from lan_memory.store.files import Files
from lan_memory.text.encoding import well_formed
from lan_memory.text.templates import Templates

MAX_EDITS_BYTES = 2 * 1024 * 1024

_SPELLINGS = {name.lower(): name for name in TEXT_FIELDS}


def edits_file(persona_id: str) -> str:
    return "persona.json" if persona_id == DEFAULT_PERSONA else f"personas/{persona_id}.json"


def card_file(persona_id: str) -> str:
    return f"personas/cards/{persona_id}.json"


def lore_file(persona_id: str) -> str:
    return f"personas/lore/{persona_id}.json"


def lore_edits_file(persona_id: str) -> str:
    return f"personas/lore-edits/{persona_id}.json"


def own_files(persona_id: str) -> list[str]:
    return [name(persona_id) for name in (edits_file, card_file, lore_file, lore_edits_file)]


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
    picture = str(edits.get(PICTURE) or original.picture)
    return replace(persona, edited=is_edited, own_memory=own_memory, picture=picture)


class Library:
    """Files are read afresh, so a hand edit applies at once. A broken one is a `StorageError`."""

    def __init__(self, files: Files, config: Config, templates: Templates) -> None:
        self._files, self._config, self._templates = files, config, templates
        self._parsed_card = lru_cache(maxsize=8)(self._parse_card)
        self._lorebook = lru_cache(maxsize=8)(self._join_lore)
        self.pictures = Pictures(files)
        self._checked: dict[str, tuple[list[str], str]] = {}

    def ids(self) -> list[str]:
        folder = self._files.root / "personas"
        paths = [*folder.glob("[!.]*.json"), *folder.glob("cards/[!.]*.json")]
        own = {path.stem for path in paths if path.is_file()}
        return [*PACKS, *sorted(own.difference(PACKS))]

    def read(self, persona_id: str) -> Persona:
        persona = with_edits(self.original(persona_id), self.edits(persona_id))
        lore_count, edits = len(self.lorebook(persona_id).entries), self.lore_edits(persona_id)
        has_other_lore = edits and persona.card and edits.keys() & persona.card.lorebook.places
        return replace(
            persona, lore_count=lore_count, edited=persona.edited or bool(has_other_lore)
        )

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
            return parse_edits(self._text(name, MAX_EDITS_BYTES))
        except ValueError as error:
            raise self._broken(name, error) from error

    def lorebook(self, persona_id: str) -> Lorebook:
        """The card's own book, then any that were imported by themselves, with the user's edits."""
        return self._lorebook(persona_id, tuple(map(self._files.signature, own_files(persona_id))))

    def lore_edits(self, persona_id: str) -> LoreEdits:
        name = lore_edits_file(persona_id)
        try:
            edits = parse_json((self._text(name, MAX_EDITS_BYTES).strip() or "{}").encode())
        except InvalidInputError as error:
            raise self._broken(name, "it is not valid JSON") from error
        if not isinstance(edits, dict) or not all(
            isinstance(e, dict | None) for e in edits.values()
        ):
            raise self._broken(name, "it is not a JSON object of edits")
        return edits

    def _join_lore(self, persona_id: str, _signatures: tuple[str, ...]) -> Lorebook:
        cards = (self.card(card_file(persona_id)), self.card(lore_file(persona_id)))
        books = [card.lorebook for card in cards if card] or [Lorebook({})]
        return reduce(Lorebook.joined, books).edited(self.lore_edits(persona_id))

    def card(self, name: str) -> Card | None:
        signature = self._files.signature(name)
        return self._parsed_card(name, signature) if signature else None

    def _parse_card(self, name: str, _signature: str) -> Card:
        try:
            return card_from_json(parse_json(self._text(name, MAX_CARD_BYTES).encode()))
        except InvalidInputError as error:
            raise self._broken(name, error) from error

    def _text(self, name: str, max_bytes: int) -> str:
        if not self._files.signature(name):  # As it mostly is, several times in each turn.
            return ""
        if self._files.size(name) > max_bytes:
            raise self._broken(name, f"it is over {max_bytes >> 20} MB")
        return self._files.read_text(name) or ""

    def _broken(self, name: str, cause: object) -> StorageError:
        return StorageError(
            f"{self._files.root / name} is not used: {str(cause).rstrip('.')}. "
            "Mend it in an editor, or delete it."
        )
