"""Keeps a restore, or the undo of one, from bringing back the turns that were erased since.

Each erasure leaves a note in the record, with hashes in place of its phrases, and is done again
on the files that come back.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lan_memory.caller import LAN_ITSELF, Origin
from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Erasure, Reach, Sought
from lan_memory.store import Draft, Store
from lan_memory.store.change import FORGOTTEN, Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.files import encode
from lan_memory.text.keywords import folded
from lan_memory.text.phrases import Phrases, readings

_NOTE = "erasure"
_PENDING_FILE = "run/erasing-again.json"
_OPENING_CHARACTERS = 3
_PHRASE_START = re.compile(r"[a-z0-9]+|\S")


class Erasures(BaseModel, defer_build=True):
    """What one erasure took, or several."""

    turns: list[Origin] = []
    chats: list[str] = []
    fingerprints: list[str] = []
    hashes: list[tuple[str, int, str]] = []
    """For each phrase: a very short hash of its opening, its length, and its own hash."""

    @classmethod
    def of(cls, notes: Iterable[Change]) -> "Erasures":
        together = cls()
        for note in (note for note in notes if note.id == _NOTE):
            with suppress(ValidationError):
                for name, values in cls.model_validate(note.after):
                    getattr(together, name).extend(values)
        return together

    @cached_property
    def reach(self) -> Reach:
        """Without the phrases, which only a text that has them can tell."""
        return Reach(frozenset(self.turns), frozenset(self.chats), frozenset(self.fingerprints))

    def phrases_in(self, text: str) -> Iterator[str]:
        for plain in map(folded, readings(text)) if self.hashes else ():
            for at in (start.start() for start in _PHRASE_START.finditer(plain)):
                opening = _opening(plain[at : at + _OPENING_CHARACTERS])
                for length, whole in self._by_opening.get(opening, ()):
                    if short_hash(found := plain[at : at + length]) == whole:
                        yield found

    @cached_property
    def _by_opening(self) -> dict[str, set[tuple[int, str]]]:
        listed: dict[str, set[tuple[int, str]]] = {}
        for opening, length, whole in self.hashes:
            listed.setdefault(opening, set()).add((length, whole))
        return listed


class _Pending(Erasures, defer_build=True):
    """`spared` is what was said after the erasure, in those chats or with those phrases."""

    phrases: list[str] = []
    said_again: list[str] = []
    spared: list[Origin] = []


class Erased:
    def __init__(self, store: Store, changes: ChangeLog, erasure: Erasure) -> None:
        self._store, self._record, self._erasure = store, changes.record, erasure
        self._repeated: Reach | None = None

    def note(self, reach: Reach) -> None:
        if reach is self._repeated:
            return
        forms = reach.phrases.forms
        erasure = Erasures(
            turns=sorted(reach.turns),
            chats=sorted(reach.chats),
            fingerprints=sorted(reach.fingerprints),
            hashes=[(_opening(f[:_OPENING_CHARACTERS]), len(f), short_hash(f)) for f in forms],
        )
        with self._store.change(LAN_ITSELF, FORGOTTEN) as draft:
            draft.record(Change("note", _NOTE, after=erasure.model_dump()))

    def since(self, op: str) -> Erasures:
        clauses = """WHERE layer = 'note' AND id = ?
            AND number > (SELECT max(number) FROM changes WHERE op = ?)"""
        return Erasures.of(self._record.changes(clauses, [_NOTE, op]))

    def stage_again(self, draft: Draft, erasures: Erasures, returning: Iterable[Path]) -> None:
        """Leave word of what `erase_again` must do, so that a crash cannot skip it."""
        if not any(values for _, values in erasures):
            return
        texts = (path.read_bytes().decode(errors="replace") for path in returning)
        phrases = {found for text in texts for found in erasures.phrases_in(text)}
        later = list(self._erasure.traces(Sought(set(erasures.chats), Phrases(phrases))))
        said = [text for trace in later for text in (trace.said, trace.answered)]
        again = {phrase for phrase in phrases if Phrases([phrase]).stand_in(*said)}
        pending = _Pending(
            **erasures.model_dump(exclude={"hashes"}),
            phrases=sorted(phrases - again),
            said_again=sorted(again),
            spared=[trace.origin for trace in later],
        )
        data = [encode(pending.model_dump_json())]
        draft.stage(_PENDING_FILE, self._store.files.stage(_PENDING_FILE, data))

    def is_pending(self) -> bool:
        return bool(self._store.files.signature(_PENDING_FILE))

    def erase_again(self) -> None:
        with self._store.lock():
            if not (text := self._store.files.read_text(_PENDING_FILE)):
                return
            pending = _Pending.model_validate_json(text)
            resumed = set(pending.chats) & {origin.chat for origin in pending.spared}
            traces = self._erasure.traces(Sought(resumed, Phrases(pending.said_again)))
            returned = {trace.origin for trace in traces} - set(pending.spared)
            self._repeated = Reach(
                frozenset([*pending.turns, *returned]),
                frozenset(pending.chats) - resumed,
                frozenset(pending.fingerprints),
                Phrases(pending.phrases),
            )
            if failure := self._erasure.erase(self._repeated):
                raise StorageError(f"The files are back, but erased text came back. {failure.text}")
            self._store.files.remove(_PENDING_FILE)


@lru_cache(maxsize=2**16)
def _opening(start: str) -> str:
    """Short enough to fit countless openings, and so to give none away."""
    return short_hash(start, 2)
