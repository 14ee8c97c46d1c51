"""Turns that wait for EverOS, a synced file each, and what it has yet to be told to extract."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from lan_memory.errors import StorageError
from lan_memory.ids import new_id
from lan_memory.runtime.batching import Waiting
from lan_memory.store.files import Files, explained, rename

QUEUE_FOLDER = "everos-queue"
MOST_WAITING = 10_000
_STATE = f"{QUEUE_FOLDER}/state.json"
_SUFFIX = ".turn"


class Queued(BaseModel, defer_build=True):
    """A masked turn. `at` is in epoch milliseconds."""

    session: str
    turn: str = ""
    at: int
    user: str
    reply: str


class State(BaseModel, defer_build=True):
    unflushed: list[Waiting] = []


class Outbox:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.folder = files.root / QUEUE_FOLDER

    def names(self) -> list[str]:
        """Oldest first."""
        with explained("read", self.folder), suppress(FileNotFoundError):
            names = (entry.name for entry in os.scandir(self.folder))
            # On some disks macOS puts a `._NAME` of its own beside each file.
            return sorted(name for name in names if name.endswith(_SUFFIX) and name[0] != ".")
        return []

    def add(self, turn: Queued) -> None:
        names = self.names()
        if len(names) >= MOST_WAITING:
            raise StorageError(
                f"{MOST_WAITING:,} turns already wait, so no more are queued. "
                f"Bring EverOS back, or delete {self.folder}."
            )
        last = names[-1].partition("-")[0] if names else ""
        # The order holds even if the clock is set back.
        number = max(time.time_ns(), int(last) + 1 if last.isdecimal() else 0)
        self._write(f"{number:020}-{new_id()}{_SUFFIX}", turn)

    def turns(self) -> Iterator[tuple[str, Queued]]:
        """Oldest first. A damaged file is renamed, so that it cannot hold up the others."""
        for name in self.names():
            path = self.folder / name
            with explained("read", path), suppress(FileNotFoundError):
                try:
                    turn = Queued.model_validate_json(path.read_bytes())
                except ValidationError:
                    rename(path, path.with_suffix(".damaged"))
                else:
                    yield name, turn

    def remove(self, names: Sequence[str]) -> None:
        """Newest first: after a crash the rest keep their positions, by which EverOS knows them."""
        with self._files.turns_lock():
            for name in reversed(names):
                self._files.remove(self.folder / name)

    def rewrite(self, change: Callable[[Queued], Queued | None]) -> None:
        with self._files.turns_lock():
            for name, turn in self.turns():
                if (changed := change(turn)) is None:
                    self.remove([name])
                elif changed != turn:
                    self._write(name, changed)

    def state(self) -> State:
        with suppress(ValidationError):
            return State.model_validate_json(self._files.read_text(_STATE) or "")
        return State()

    def save(self, state: State) -> None:
        """Only the sender, under its lock, may save."""
        if state != self.state():
            self._files.write_text(_STATE, state.model_dump_json())

    def faults(self) -> list[str]:
        return [
            f"{path} is damaged and was not sent to EverOS. Delete it."
            for path in sorted(self.folder.glob("*.damaged"))[:5]
        ]

    def _write(self, name: str, turn: Queued) -> None:
        self._files.write_text(self.folder / name, turn.model_dump_json())
