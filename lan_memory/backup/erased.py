"""Keeps an undone restore from bringing back what was erased after that restore.

The backup that the undo reads is older than such an erasure. So once there has been a restore,
each erasure leaves a note in the record, with hashes in place of its phrases, and is done again
on the files that come back.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lan_memory.caller import LAN_ITSELF, Origin
from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Erasure, Reach, Sought
from lan_memory.store import Draft, Store
from lan_memory.store.change import FORGOTTEN, RESTORE_BACKUP, Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.files import encode
from lan_memory.text.keywords import folded
from lan_memory.text.phrases import Phrases

_NOTE = "erasure"
_PENDING_FILE = "run/erasing-again.json"
_OPENING_CHARACTERS = 3


class _Erasure(BaseModel, defer_build=True):
    turns: list[Origin] = []
    chats: list[str] = []
    fingerprints: list[str] = []
    hashes: list[tuple[str, int, str]] = []
    """For each phrase: a very short hash of its opening, its length, and its own hash."""


class _Pending(_Erasure, defer_build=True):
    """`spared` is what was said after the erasure, in those chats or with those phrases."""

    phrases: list[str] = []
    said_again: list[str] = []
    spared: list[Origin] = []


class Erased:
    def __init__(self, store: Store, changes: ChangeLog, erasure: Erasure) -> None:
        self._store, self._record, self._erasure = store, changes.record, erasure

    def note(self, reach: Reach) -> None:
        if not self._record.rows(
            "SELECT 1 FROM changes WHERE action = ? LIMIT 1", [RESTORE_BACKUP]
        ):
            return
        erasure = _Erasure(
            turns=sorted(reach.turns),
            chats=sorted(reach.chats),
            fingerprints=sorted(reach.fingerprints),
            hashes=[(_opening(form), len(form), short_hash(form)) for form in reach.phrases.forms],
        )
        with self._store.change(LAN_ITSELF, FORGOTTEN) as draft:
            draft.record(Change("note", _NOTE, after=erasure.model_dump()))

    def stage_again(self, draft: Draft, since: str, returning: list[Path]) -> None:
        """Leave word of what `erase_again` must do, so that a crash cannot skip it."""
        if not (erasures := list(self._since(since))):
            return
        hashes = {each for erasure in erasures for each in erasure.hashes}
        phrases = {found for path in returning for found in self._found_in(path, hashes)}
        chats = {chat for erasure in erasures for chat in erasure.chats}
        later = list(self._erasure.traces(Sought(chats, Phrases(phrases))))
        texts = [text for trace in later for text in (trace.said, trace.answered)]
        again = {phrase for phrase in phrases if Phrases([phrase]).stand_in(*texts)}
        pending = _Pending(
            turns=[turn for erasure in erasures for turn in erasure.turns],
            chats=sorted(chats),
            fingerprints=[each for erasure in erasures for each in erasure.fingerprints],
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
            reach = Reach(
                frozenset([*pending.turns, *returned]),
                frozenset(pending.chats) - resumed,
                frozenset(pending.fingerprints),
                Phrases(pending.phrases),
            )
            if failures := self._erasure.erase(reach):
                raise StorageError(
                    f"The restore is undone, but erased text came back. {failures[0]}"
                )
            self._store.files.remove(_PENDING_FILE)

    def _since(self, op: str) -> Iterator[_Erasure]:
        clauses = """WHERE layer = 'note' AND id = ?
            AND start > (SELECT max(start) FROM changes WHERE op = ?)"""
        for note in self._record.changes(clauses, [_NOTE, op]):
            with suppress(ValidationError):
                yield _Erasure.model_validate(note.after)

    def _found_in(self, path: Path, hashes: set[tuple[str, int, str]]) -> Iterator[str]:
        if not hashes:
            return
        raw = path.read_bytes().decode(errors="replace")
        unescaped = raw.replace("\\n", " ").replace('\\"', '"').replace("\\\\", "\\")

        @cache
        def candidates(start: str) -> list[tuple[int, str]]:
            opening = _opening(start)
            return [(length, whole) for each, length, whole in hashes if each == opening]

        for text in map(folded, {raw, unescaped}):
            for at in range(len(text)):
                for length, whole in candidates(text[at : at + _OPENING_CHARACTERS]):
                    if short_hash(found := text[at : at + length]) == whole:
                        yield found


def _opening(text: str) -> str:
    """Short enough to fit countless openings, and so to give none away."""
    return short_hash(text[:_OPENING_CHARACTERS], 2)
