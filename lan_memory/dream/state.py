"""A dream's files. They let any process show, cancel or review what another one started."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from lan_memory.dream.records import Change, Progress, Report
from lan_memory.errors import ConflictError, StorageError
from lan_memory.store.files import Files, explained, make_folder
from lan_memory.text.encoding import dump_json

STATE_FILE = "dream-state.json"
DEBUG_FILE = "dream-debug.txt"
REPORT_FILE = "run/dream-report.json"
JUDGED_FILE = "index/dream-judged.json"
_PROGRESS_FILE = "run/dream-progress.json"
_CANCEL_FILE = "run/dream-cancel"
_LOCK_FILE = "run/dream.lock"
# Looking whether a dream runs takes the lock for a moment, which must not turn a new one away.
_LOCK_WAIT_SECONDS = 0.2

Record = TypeVar("Record", bound=BaseModel)


class Judged(BaseModel):
    """What the model proposed for each group of entries that it has seen."""

    groups: dict[str, list[Change]] = {}


class DreamFiles:
    def __init__(self, files: Files) -> None:
        self._files = files

    @contextmanager
    def running(self) -> Iterator[None]:
        """Be the one dream. The system releases the lock if the process dies."""
        with self._holding(_LOCK_WAIT_SECONDS) as is_held:
            if not is_held:
                raise ConflictError(
                    "A dream is already running. Wait for it, or run `lan-memory dream cancel`."
                )
            try:
                yield
            finally:
                with suppress(StorageError):
                    self._files.remove(_PROGRESS_FILE)
                    self._files.remove(_CANCEL_FILE)

    def progress(self) -> Progress:
        """A progress file that a crash left behind counts for nothing: no one holds the lock."""
        if progress := self._read(_PROGRESS_FILE, Progress):
            with suppress(StorageError), self._holding(0) as is_held:
                return Progress() if is_held else progress
        return Progress()

    def show(self, progress: Progress) -> None:
        self.write(_PROGRESS_FILE, progress)

    def cancel(self, run_id: str) -> None:
        self._files.write_text(_CANCEL_FILE, run_id)

    def is_cancelled(self, run_id: str) -> bool:
        with suppress(StorageError):  # Windows refuses a file that is being replaced.
            return self._files.read_text(_CANCEL_FILE) == run_id
        return False

    def report(self) -> Report | None:
        return self._read(REPORT_FILE, Report)

    def judged(self) -> Judged:
        return self._read(JUDGED_FILE, Judged) or Judged()

    def last(self) -> dict[str, Any] | None:
        with suppress(ValueError, RecursionError, StorageError):
            state = json.loads(self._files.read_text(STATE_FILE) or "")
            return state if isinstance(state, dict) else None
        return None

    def write(self, name: str, record: BaseModel) -> None:
        self._files.write_text(name, dump_json(record.model_dump()))

    def _read(self, name: str, kind: type[Record]) -> Record | None:
        """These files can all be done without, so a damaged one is a missing one."""
        with suppress(ValidationError, StorageError):
            return kind.model_validate_json(self._files.read_text(name) or "")
        return None

    @contextmanager
    def _holding(self, timeout: float) -> Iterator[bool]:
        # Not the store's shared lock object, which would let the holder's own thread in again.
        path = self._files.root / _LOCK_FILE
        lock = FileLock(path, timeout, 0o600, poll_interval=0.01, fallback_to_soft=False)
        with explained("write", path), suppress(TimeoutError):
            make_folder(path.parent)
            lock.acquire()
        try:
            yield lock.is_locked
        finally:
            lock.release()
