"""Changes personas. Each change is one recorded operation, so it can be undone."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from lan_memory.persona.cards import MAX_NAME_CHARS, Card, stored_card
from lan_memory.persona.library import (
    card_file,
    edits_file,
    lore_edits_file,
    lore_file,
    own_files,
    parse_edits,
    with_edits,
)
from lan_memory.persona.lore_editor import LoreEditor
from lan_memory.persona.packs import PACKS, without_lans_manner
from lan_memory.persona.persona import OWN_MEMORY, PICTURE, TEXT_FIELDS, Persona
from lan_memory.persona.personas import Personas
from lan_memory.persona.pictures import picture_name
from lan_memory.persona.trash import DELETION
from lan_memory.settings import Config
from lan_memory.store import Draft, Store
from lan_memory.store.entry import Row
from lan_memory.store.record import Record
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import json_file, well_formed

MAX_TEXT_BYTES = 128 * 1024
MAX_PERSONAS = 1000
MAX_VERSIONS = 50

KEEPS_APART = (
    "This persona keeps a memory of its own: it sees none of yours, and nothing from its chats "
    "reaches other personas. `lan-memory persona memory NAME shared` changes that."
)

_ID_CHARS = 40
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


class Version(NamedTuple):
    """An earlier text, with the time and the app of the last recorded change that saw it."""

    replaced_at: str
    app: str
    persona: Persona

    def as_json(self) -> Row:
        texts = {name: getattr(self.persona, field) for name, field in TEXT_FIELDS.items()}
        return {"replacedAt": self.replaced_at, "app": self.app, **texts}


class PersonaEditor:
    """A `revision` is that of the persona as the caller last read it. A stale one is refused."""

    def __init__(
        self,
        store: Store,
        config: Config,
        personas: Personas,
        record: Record,
        has_spoken: Callable[[str], bool],
    ) -> None:
        """`has_spoken` says whether a mood or a bond is filed under an id."""
        self._has_spoken = has_spoken
        self._store, self._config, self._record = store, config, record
        self._personas, self._library = personas, personas.library
        self.lore = LoreEditor(store, personas.library)

    def create(self, caller: Caller, name: str, soul: str, contract: str | None = None) -> Persona:
        with self._store.change(caller, "create persona") as draft:
            persona_id = self.create_in(draft, name, soul, contract)
        return self._personas.get(persona_id)

    def create_in(self, draft: Draft, name: str, soul: str, contract: str | None = None) -> str:
        """As a part of a larger operation. Returns its id."""
        edits = checked_edits(name=name, soul=soul, contract=contract)
        persona_id = self._new_id(edits["name"])
        draft.put_file(edits_file(persona_id), _as_file(edits))
        return persona_id

    def with_soul(self, soul: str) -> Persona | None:
        """The user's own persona that has this SOUL, or had it before an edit."""
        own = (persona for persona in self._personas.all()[0] if persona.kind == "custom")
        for persona in own:
            if soul in (persona.soul, *(old.persona.soul for old in self.versions(persona.id))):
                return persona
        return None

    def id_for(self, name: str) -> str:
        """That of the persona of this name, or else the one that it would get."""
        try:
            return self._personas.resolve(name)
        except NotFoundError:
            return self._new_id(name)

    def copy(
        self,
        caller: Caller,
        reference: str,
        name: str,
        soul: str | None = None,
        contract: str | None = None,
    ) -> Persona:
        """With the source's card, picture, lore and kind of memory, and with none of its past."""
        with self._store.change(caller, "create persona") as draft:
            source = self._personas.get(reference)
            edits = checked_edits(
                name=name,
                soul=source.soul if soul is None else soul,
                contract=without_lans_manner(
                    source.mood_contract if contract is None else contract
                ),
            )
            persona_id = self._new_id(edits["name"])
            if source.card:
                card = Card(source.card.version, source.card.data | {"name": edits.pop("name")})
                card.data.pop("nickname", None)
                draft.put_file(card_file(persona_id), stored_card(card.as_json()))
                # A text left as it was is made again from the card, and so has the new name.
                original = self._library.original(source.id)
                edits = {k: v for k, v in edits.items() if v != getattr(original, TEXT_FIELDS[k])}
            for file in (lore_file, lore_edits_file):
                if text := self._store.files.read_text(file(source.id)):
                    draft.put_file(file(persona_id), text)
            edits |= {PICTURE: source.picture} if source.picture else {}
            edits |= {OWN_MEMORY: True} if source.own_memory else {}
            draft.put_file(edits_file(persona_id), _as_file(edits))
        return self._personas.get(persona_id)

    def edit(
        self,
        caller: Caller,
        reference: str | None = None,
        *,
        name: str | None = None,
        soul: str | None = None,
        contract: str | None = None,
        revision: str | None = None,
    ) -> Persona:
        changes = checked_edits(name=name, soul=soul, contract=contract)
        with self._store.change(caller, "edit persona") as draft:
            persona_id = self._current(reference, revision).id
            try:
                saved = self._library.edits(persona_id)
            except StorageError as error:
                raise ConflictError(f"Nothing was saved. {error}") from error
            original, edits = self._library.original(persona_id), saved | changes
            if original.kind != "custom":
                # A text left as it was goes on following the language, and later releases.
                same = [key for key in changes if edits[key] == getattr(original, TEXT_FIELDS[key])]
                edits = {key: value for key, value in edits.items() if key not in same}
            if edits != saved:
                draft.put_file(edits_file(persona_id), _as_file(edits))
        return self._personas.get(persona_id)

    def reset(
        self, caller: Caller, reference: str | None = None, revision: str | None = None
    ) -> Persona:
        """Go back to the pack or the card. The edits stay among the earlier versions."""
        with self._store.change(caller, "reset persona") as draft:
            persona = self._current(reference, revision)
            if persona.kind == "custom":
                raise InvalidInputError(
                    f"{persona.name} has no original to go back to. Choose an earlier version."
                )
            name = edits_file(persona.id)
            edits = _readable_edits(self._store.files.read_text(name)) or {}
            draft.put_file(name, _as_file({k: v for k, v in edits.items() if k not in TEXT_FIELDS}))
            self.lore.reset(draft, persona.id)
        return self._personas.get(persona.id)

    def set_own_memory(self, caller: Caller, reference: str | None, *, own: bool) -> Persona:
        with self._store.change(caller, "edit persona") as draft:
            persona_id = self._personas.get(reference).id
            edits = self._library.edits(persona_id) | {OWN_MEMORY: own}
            draft.put_file(edits_file(persona_id), _as_file(edits))
        return self._personas.get(persona_id)

    def delete(self, caller: Caller, reference: str) -> str:
        """To the trash. Returns the operation. If the persona was in use, Lan takes over."""
        with self._store.change(caller, DELETION) as draft:
            persona_id = self._personas.resolve(reference)
            if persona_id in PACKS:
                raise InvalidInputError("A built-in persona cannot be deleted. Reset it instead.")
            was_in_use = persona_id in (self._personas.get().id, self._config.current.persona)
            for name in own_files(persona_id):
                if self._store.files.signature(name):
                    draft.put_file(name, None)
        if was_in_use and "persona" not in self._config.overridden:
            self._config.save({"persona": None})
        return draft.op

    def import_card(self, card: Card, caller: Caller, into: str | None = None) -> Persona:
        """A new persona keeps its own memory. The same card twice gives the same persona.

        A bare lorebook joins the persona `into`, or the one in use.
        """
        if card.is_lorebook:
            self.lore.add(caller, self._personas.resolve(into), card)
            return self._personas.get(into)
        persona = self._library.from_card("", card)
        for stage in (persona, self._personas.prepared(persona)):
            checked_edits(soul=stage.soul, contract=stage.mood_contract)
        text = stored_card(card.as_json())
        with self._store.change(caller, "import card") as draft:
            known = self._id_of_card(card)
            persona_id = known or self._new_id(card.name)
            saved = self._library.edits(known) if known else {}
            edits: Row = dict(saved) if known else {OWN_MEMORY: True}
            if not known:
                draft.put_file(card_file(persona_id), text)
            if card.picture:
                edits[PICTURE] = self._library.pictures.add(draft, card.picture)
            if edits != saved:
                draft.put_file(edits_file(persona_id), _as_file(edits))
        return self._personas.get(persona_id)

    def holder_of(self, card: Card, into: str | None = None) -> Persona | None:
        """The persona that has this card or lorebook already."""
        if card.is_lorebook:
            persona = self._personas.get(into)
            return persona if self.lore.has(persona.id, card) else None
        known = self._id_of_card(card)
        return self._personas.get(known) if known else None

    def would_change(self, holder: Persona, card: Card) -> bool:
        """Whether the same card now brings a picture that its persona lacks."""
        has = picture_name(self._library.pictures.read(holder.picture))
        return bool(card.picture) and has != picture_name(card.picture)

    def last_operation(self) -> str | None:
        """Hold the store's lock from before the change that is meant."""
        rows = self._record.rows("SELECT op FROM changes ORDER BY number DESC LIMIT 1")
        return rows[0][0] if rows else None

    def versions(self, reference: str | None = None) -> list[Version]:
        """The texts that edits have replaced, newest first, each once."""
        current = self._personas.get(reference)
        original = self._library.original(current.id)
        clauses = "WHERE layer = 'file' AND id = ? ORDER BY number DESC LIMIT ?"
        versions: dict[str, Version] = {}
        for change in self._record.changes(clauses, [edits_file(current.id), MAX_VERSIONS]):
            is_creation = change.before is None and current.kind == "custom"
            # `after` counts too: a hand edit may have replaced it, and those are not recorded.
            for file in [change.after] if is_creation else [change.after, change.before]:
                if (edits := _readable_edits((file or {}).get("text"))) is not None:
                    old = with_edits(original, edits)
                    version = Version(change.at, change.by.get("app", ""), old)
                    versions.setdefault(old.revision, version)
            if is_creation:
                break  # Anything older belonged to a namesake.
        return [version for revision, version in versions.items() if revision != current.revision]

    def _current(self, reference: str | None, revision: str | None) -> Persona:
        persona = self._personas.get(reference)
        if revision and revision != persona.revision:
            raise ConflictError(
                f"{persona.name} was changed since you opened it, so nothing was saved. "
                "Load it again, then repeat your edit."
            )
        return persona

    def _id_of_card(self, card: Card) -> str | None:
        for persona_id in self._library.ids():
            with suppress(StorageError):  # A damaged card is no longer this one.
                if (other := self._library.card(card_file(persona_id))) and other.data == card.data:
                    return persona_id
        return None

    def _new_id(self, name: str) -> str:
        """Never a deleted persona's: its moods, bond, story and drafts wait under that."""
        ids = self._library.ids()
        if len(ids) >= MAX_PERSONAS:
            raise InvalidInputError(f"Lan keeps {MAX_PERSONAS:,} personas. Delete one first.")
        deleted = self._record.rows("SELECT DISTINCT id FROM changes WHERE action = ?", [DELETION])
        ids += [PurePosixPath(file).stem for (file,) in deleted]
        taken = {persona_id.lower() for persona_id in ids}  # Most disks ignore case.
        return next(one for one in _ids_for(name) if one not in taken and not self._has_spoken(one))


def already_here(holder: Persona) -> str:
    """What to say of a card that is imported over its edited copy."""
    return (
        f"{holder.name} is here already, and your edits to it stay. "
        f"`lan-memory persona reset {holder.id}` goes back to the card."
    )


def checked_edits(
    *, name: str | None = None, soul: str | None = None, contract: str | None = None
) -> Row:
    """The texts that were given, under their names in a file."""
    if name is not None:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME_CHARS:
            raise InvalidInputError(f"Give the persona a name of 1 to {MAX_NAME_CHARS} characters.")
    for label, text in (("SOUL", soul), ("mood contract", contract)):
        if byte_size(text or "") > MAX_TEXT_BYTES:
            raise InvalidInputError(f"The {label} is over {MAX_TEXT_BYTES >> 10} KB. Shorten it.")
    given = {"name": name, "soul": soul, "moodContract": contract}
    return {key: well_formed(text) for key, text in given.items() if text is not None}


def _readable_edits(text: object) -> Row | None:
    try:
        return parse_edits(text if isinstance(text, str) else "")
    except ValueError:
        return None


def _as_file(value: Row) -> str | None:
    return json_file(value) if value else None


def _ids_for(name: str) -> Iterator[str]:
    """Ids that are safe as file names on every system, the best first."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", name).lower())
    stem = "-".join(words)[:_ID_CHARS].strip("-") or "persona"
    if not _WINDOWS_DEVICE.fullmatch(stem):
        yield stem
    yield from (f"{stem}-{number}" for number in count(2))
