"""Turns that wait for the model. They outlast a restart."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from lan_memory.chats.turn import Turn
from lan_memory.runtime.batching import (
    BATCH_BYTES,
    BATCH_MESSAGES,
    IDLE_SECONDS,
    MAX_DELAY_SECONDS,
    Waiting,
    flush_reason,
)
from lan_memory.runtime.erasure import Reach
from lan_memory.store import Store
from lan_memory.text.budget import byte_size

LEARNING_FOLDER = "learning"
MAX_BYTES = 4 * 2**20


class Pending(Turn, frozen=True):
    """`attempts` counts the unusable answers that its batch got."""

    attempts: int = 0

    @property
    def size(self) -> int:
        return byte_size(self.user + self.reply)


class Backlog:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._file = store, f"{LEARNING_FOLDER}/{name}.jsonl"
        self._read: tuple[str, list[Pending]] = "", []

    def turns(self) -> list[Pending]:
        signature, read = self._store.files.signature(self._file), self._read
        if signature != read[0]:
            read = self._read = signature, list(self._parsed())
        return read[1]

    def add(self, *turns: Turn) -> bool:
        """Returns false when the backlog is full."""
        with self._store.turns_lock():
            if has_room := self._store.files.size(self._file) < MAX_BYTES:
                self._store.files.append_text(self._file, _lines(turns))
        return has_room

    def rewrite(self, edit: Callable[[Pending], Turn | None]) -> None:
        if not self._store.files.signature(self._file):
            return
        with self._store.turns_lock():
            self.replace(list(filter(None, map(edit, self.turns()))))

    def replace(self, turns: Sequence[Turn]) -> None:
        """Hold the lock of the turns."""
        if not turns:
            self._store.files.remove(self._file)
        elif turns != self.turns():
            self._store.files.write_text(self._file, _lines(turns))

    def remove(self, turns: Sequence[Turn]) -> None:
        origins = {turn.origin for turn in turns}
        self.rewrite(lambda turn: None if turn.origin in origins else turn)

    def erase(self, reach: Reach) -> None:
        with self._store.lock():  # Not while what was learned from them is being kept.
            self.rewrite(lambda turn: turn.without(reach))

    def _parsed(self) -> Iterator[Pending]:
        for line in self._store.files.lines(self._file):
            with suppress(ValidationError):  # A crash can tear the last line.
                yield Pending.model_validate_json(line)


def is_due(turns: Sequence[Pending], now: datetime, *, is_thrifty: bool) -> bool:
    """Most of a call's tokens are the same however few its messages. Thrift waits out a pause."""
    queue = [Waiting(turn.session, turn.at.timestamp(), turn.size) for turn in turns]
    return bool(
        flush_reason(queue, now.timestamp(), MAX_DELAY_SECONDS if is_thrifty else IDLE_SECONDS)
    )


def next_batch(turns: Sequence[Pending]) -> list[Pending]:
    """The oldest turns of one chat, day and model. Those that failed come last, fewer at a time."""
    first = min(turns, key=lambda turn: turn.attempts)

    def place(turn: Pending) -> tuple[object, ...]:
        return turn.session, turn.project, turn.persona, turn.route, turn.at.date(), turn.attempts

    batch = [turn for turn in turns if place(turn) == place(first)]
    batch = batch[: max(BATCH_MESSAGES >> first.attempts, 1)]
    while len(batch) > 1 and sum(turn.size for turn in batch) > BATCH_BYTES:
        batch.pop()
    return batch


def _lines(turns: Sequence[Turn]) -> str:
    return "".join(turn.model_dump_json(exclude_defaults=True) + "\n" for turn in turns)
