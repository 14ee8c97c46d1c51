"""Deleted personas. The change record keeps their files; their moods, bond and story stay put."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import PurePosixPath

from lan_memory.caller import Caller
from lan_memory.clock import timestamp
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.persona.cards import read_card
from lan_memory.persona.library import card_file, edits_file, own_files, parse_edits
from lan_memory.persona.persona import Persona
from lan_memory.persona.personas import Personas
from lan_memory.persona.pictures import PICTURE_NAME
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.entry import Row
from lan_memory.store.record import Record

DELETION = "delete persona"


@dataclass(frozen=True)
class Deleted:
    id: str
    at: str
    operation: str
    files: dict[str, str]

    @property
    def name(self) -> str:
        with suppress(KeyError, ValueError):
            return str(parse_edits(self.files[edits_file(self.id)])["name"])
        with suppress(KeyError, InvalidInputError):
            return read_card(self.files[card_file(self.id)].encode()).name
        return self.id

    def as_json(self) -> Row:
        return {"id": self.id, "name": self.name, "removedAt": self.at}


class PersonaTrash:
    def __init__(self, store: Store, config: Config, personas: Personas, record: Record) -> None:
        self._store, self._config, self._personas, self._record = store, config, personas, record

    def items(self) -> list[Deleted]:
        """Newest first, for as long as the trash keeps an entry."""
        days = self._config.current.trash_days
        since = timestamp(self._store.clock() - timedelta(days)) if days else ""
        clauses = "WHERE action = ? AND layer = 'file' AND at >= ? ORDER BY number DESC"
        live, found = set(self._personas.library.ids()), dict[str, Deleted]()
        for operation, group in groupby(
            self._record.changes(clauses, [DELETION, since]), lambda change: change.op
        ):
            changes = list(group)
            persona_id = PurePosixPath(changes[0].id).stem
            texts = {change.id: (change.before or {}).get("text") for change in changes}
            files = {
                n: text for n in own_files(persona_id) if isinstance(text := texts.get(n), str)
            }
            if files and persona_id not in live:
                found.setdefault(persona_id, Deleted(persona_id, changes[0].at, operation, files))
        return list(found.values())

    def drop_pictures(self, cutoff: datetime) -> None:
        """Those that no persona names, nor has named since then."""
        library, files = self._personas.library, self._store.files
        with self._store.lock():
            if not (unused := library.pictures.names()):
                return
            texts = [files.read_text(edits_file(each)) or "" for each in library.ids()]
            if unused := unused.difference(*map(PICTURE_NAME.findall, texts)):
                clauses = "WHERE layer = 'file' AND id LIKE 'persona%' AND at >= ?"
                for change in self._record.changes(clauses, [timestamp(cutoff)]):
                    unused -= set(PICTURE_NAME.findall(str((change.before or {}).get("text"))))
                library.pictures.remove(unused)

    def restore(self, caller: Caller, reference: str) -> Persona:
        """By its id, or else the latest of that name."""
        with self._store.change(caller, "restore persona") as draft:
            items, wanted = self.items(), reference.strip().casefold()
            fitting = [each for each in items if each.id == reference]
            fitting = fitting or [each for each in items if each.name.casefold() == wanted]
            if not fitting:
                raise NotFoundError(
                    f"The trash has no persona {reference[:100]!r}. `lan-memory trash` lists it."
                )
            draft.undoes = fitting[0].operation
            for name, text in fitting[0].files.items():
                draft.put_file(name, text)
        return self._personas.get(fitting[0].id)
