"""Each persona's shared past with the user: when they met, and a few dated notes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from lan_memory.caller import Origin, is_same_world, is_story
from lan_memory.chats.state import Chat, Note
from lan_memory.chats.turn import Turn
from lan_memory.clock import local_moment
from lan_memory.errors import InvalidInputError, NotFoundError, StorageError, describe
from lan_memory.ids import new_id
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store import Store
from lan_memory.text.dates import is_day
from lan_memory.text.encoding import json_file, one_line, well_formed
from lan_memory.text.secrets import screen

BOND_FOLDER = "bond"
MAX_NOTES = 200
MAX_NOTE_CHARACTERS = 200

BondKind = Literal["moment", "joke", "promise", "taste"]
BOND_KINDS: tuple[BondKind, ...] = get_args(BondKind)

_OLDEST = """WHERE layer IN ('memory', 'experience') AND created IS NOT NULL
    AND coalesce(json_extract(row, '$.app'), '') NOT IN ('import', 'samples')
    ORDER BY created LIMIT 1"""


class BondNote(Note, defer_build=True):
    id: str = Field(default_factory=new_id)
    kind: BondKind = "moment"
    quote: str = ""
    session: str = ""
    project: str = ""

    @property
    def origin(self) -> Origin:
        return Origin(self.session, "".join(self.turns[:1]))

    def goes_with(self, reach: Reach) -> bool:
        return self.is_in(self.session, reach) or reach.phrases.stand_in(self.quote)


class Bond(BaseModel, extra="allow", defer_build=True):
    """`met` is the local day of the first meeting. The notes are oldest first."""

    met: str = ""
    notes: list[BondNote] = []

    def within(self, project: str | None) -> "Bond":
        """One persona may have spoken both in a story and outside it."""
        notes = [note for note in self.notes if is_same_world(note.project or project, project)]
        return self.model_copy(update={"notes": notes})

    def without(self, reach: Reach) -> "Bond":
        return self.model_copy(update={"notes": [n for n in self.notes if not n.goes_with(reach)]})


def bond_file(persona: str) -> str:
    return f"{BOND_FOLDER}/{persona}.json"


class Bonds:
    def __init__(self, store: Store, config: Config, forgotten: Forgotten) -> None:
        self._store, self._config, self._forgotten = store, config, forgotten

    def get(self, persona: str, *, own_memory: bool = False) -> Bond:
        """Without its forgotten notes. Before the first turn, `met` is what that would set."""
        bond = self._read(persona).without(self._forgotten.reach)
        return Bond(met=bond.met or self._first_meeting(persona, own_memory), notes=bond.notes)

    def exists(self, persona: str) -> bool:
        return bool(self._store.files.signature(bond_file(persona)))

    def hear(self, turn: Turn, _: Chat) -> None:
        if turn.persona and not self.exists(turn.persona):
            met = self._first_meeting(turn.persona, is_story(turn.project))
            self._update(turn.persona, lambda bond: setattr(bond, "met", met))

    def add(self, persona: str, notes: Sequence[BondNote]) -> None:
        if notes:
            self._update(persona, lambda b: setattr(b, "notes", [*b.notes, *notes][-MAX_NOTES:]))

    def edit(self, persona: str, note_id: str, text: str | None) -> None:
        """`None` deletes the note. It keeps its origin, and so still goes with its turn."""
        if (
            text is not None
            and not 0 < len(text := one_line(well_formed(text))) <= MAX_NOTE_CHARACTERS
        ):
            raise InvalidInputError(f"A note has 1 to {MAX_NOTE_CHARACTERS} characters.")

        def edit(bond: Bond) -> None:
            if not (note := next((note for note in bond.notes if note.id == note_id), None)):
                raise NotFoundError(f"There is no note {note_id[:100]}. List the bond again.")
            if text is None:
                bond.notes.remove(note)
            else:
                note.text = screen(text, self._config.current.secrets).text

        self._update(persona, edit)

    def set_met(self, persona: str, day: str) -> None:
        if not is_day(day) or day > self._store.clock().date().isoformat():
            raise InvalidInputError(
                "Give the first meeting as a day that has come, like 2026-03-25."
            )
        self._update(persona, lambda bond: setattr(bond, "met", day))

    def traces(self, sought: Sought) -> Iterator[Trace]:
        for persona in self._personas():
            yield from (
                note.trace(note.session, note.project) for note in self._readable(persona).notes
            )

    def erase(self, reach: Reach) -> None:
        def edit(bond: Bond) -> None:
            bond.notes = bond.without(reach).notes

        for persona in self._personas():
            if any(note.goes_with(reach) for note in self._read(persona).notes):
                self._update(persona, edit)

    def faults(self) -> Iterator[str]:
        for persona in self._personas():
            try:
                self._read(persona)
            except StorageError as error:
                yield str(error)

    def _first_meeting(self, persona: str, own_memory: bool) -> str:
        """A store from before there were bonds counts from its oldest entry, for whoever spoke."""
        today = self._store.clock().date()
        spoke = persona == DEFAULT_PERSONA or (
            persona == self._config.current.persona and not self._personas()
        )
        oldest = self._store.select(_OLDEST) if spoke and not own_memory else []
        moments = (local_moment(entry.created_at, self._store.zone) for entry in oldest)
        days = (moment.date() for moment in moments if moment)
        return min([today, *days]).isoformat()

    def _personas(self) -> list[str]:
        return sorted(path.stem for path in (self._store.root / BOND_FOLDER).glob("[!.]*.json"))

    def _readable(self, persona: str) -> Bond:
        try:
            return self._read(persona)
        except StorageError:  # `faults` reports it.
            return Bond()

    def _read(self, persona: str) -> Bond:
        text = (self._store.files.read_text(bond_file(persona)) or "").strip()
        try:
            return Bond.model_validate_json(text or "{}")
        except ValidationError as error:
            path = self._store.root / bond_file(persona)
            raise StorageError(f"{path} is not used ({describe(error)}). Mend it.") from error

    def _update(self, persona: str, edit: Callable[[Bond], object]) -> None:
        with self._store.turns_lock():
            edit(bond := self._read(persona))
            self._store.files.write_text(bond_file(persona), json_file(bond.model_dump()))
