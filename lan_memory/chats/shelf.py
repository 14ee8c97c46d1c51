"""A folder with one small JSON file for each chat."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.store.files import Files, explained
from lan_memory.text.encoding import dump_json, well_formed

State = TypeVar("State", bound=BaseModel)


class Shelf(Generic[State]):
    """The latest few stay in memory, so a chat goes on unchanged on a full or read-only disk.

    What it gives out is shared: change a copy. A damaged file counts as none.
    """

    def __init__(
        self, files: Files, folder: str, kind: type[State], name_length: int, held: int
    ) -> None:
        self._files, self._kind, self._name_length = files, kind, name_length
        self._folder, self._most_held = files.root / folder, held
        self._held: dict[Path, tuple[str, State | None]] = {}
        self._mutex = threading.Lock()

    def path(self, session: str) -> Path:
        return self._folder / f"{short_hash(well_formed(session), self._name_length)}.json"

    def get(self, session: str) -> State | None:
        return self._read(self.path(session))

    def all(self) -> Iterator[tuple[Path, State | None]]:
        held = {path.name: path for path in list(self._held)}
        for name in {*self._names(), *held}:
            path = held.get(name) or self._folder / name
            yield path, self._read(path)

    def save(self, path: Path, state: State, *, sync: bool, shown: State | None = None) -> None:
        """`shown` is written in its place, where some of the state must not reach the disk."""
        try:
            self._files.write_text(path, dump_json((shown or state).model_dump()) + "\n", sync=sync)
        finally:
            self._hold(path, self._files.signature(path), state)

    def remove(self, path: Path) -> None:
        with self._mutex:
            self._held.pop(path, None)
        self._files.remove(path)

    def expire(self, before: datetime) -> None:
        """Delete the files that were last written before then."""
        for path in map(self._folder.joinpath, self._names()):
            with explained("delete", path), suppress(FileNotFoundError):
                if path.stat().st_mtime < before.timestamp():
                    self.remove(path)

    def _names(self) -> list[str]:
        """A new chat's first turn lists the others, and making a path for each is the slow part."""
        with suppress(OSError):
            names = os.listdir(self._folder)  # noqa: PTH208
            return [name for name in names if name.endswith(".json") and name[0] != "."]
        return []

    def _read(self, path: Path) -> State | None:
        signature, held = self._files.signature(path), self._held.get(path)
        if held and held[0] == signature:
            return held[1]
        state = None
        with suppress(ValidationError, StorageError):
            state = self._kind.model_validate_json("".join(self._files.lines(path)))
        self._hold(path, signature, state)
        return state

    def _hold(self, path: Path, signature: str, state: State | None) -> None:
        with self._mutex:
            self._held.pop(path, None)
            if state:
                self._held[path] = signature, state
            if len(self._held) > self._most_held:
                del self._held[next(iter(self._held))]
