"""A dream's files. They let any process show, cancel or review what another one started."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from lan_memory.dream.records import Change, Progress, Report
from lan_memory.errors import ConflictError, StorageError
from lan_memory.runtime.scheduler import LeaseTakenError, Scheduler
from lan_memory.store.files import Files
from lan_memory.text.encoding import dump_json

STATE_FILE = "dream-state.json"
DEBUG_FILE = "dream-debug.txt"
JUDGED_FILE = "index/dream-judged.json"
_REPORT_FILE = "run/dream-report.json"
_PREVIEW_FILE = "run/dream-preview.json"
_PROGRESS_FILE = "run/dream-progress.json"
_CANCEL_FILE = "run/dream-cancel"
_LEASE = "Dreaming"
# Looking whether a dream runs takes the lease for a moment, which must not turn a new one away.
_LEASE_WAIT_SECONDS = 0.2

Record = TypeVar("Record", bound=BaseModel)


class Judged(BaseModel):
    """What the model proposed for each group of entries that it has seen."""

    groups: dict[str, list[Change]] = {}


class DreamFiles:
    def __init__(self, files: Files, scheduler: Scheduler) -> None:
        self._files, self._scheduler = files, scheduler

    @contextmanager
    def running(self) -> Iterator[None]:
        """Be the one dream."""
        with ExitStack() as held:
            try:
                held.enter_context(self._scheduler.lease(_LEASE, _LEASE_WAIT_SECONDS))
            except LeaseTakenError as error:
                raise ConflictError(
                    "A dream is already running. Wait for it, or run `lan-memory dream cancel`."
                ) from error
            try:
                yield
            finally:
                with suppress(StorageError):
                    self._files.remove(_PROGRESS_FILE)
                    self._files.remove(_CANCEL_FILE)

    def progress(self) -> Progress:
        """A progress file that a crash left behind counts for nothing: no one has the lease."""
        if progress := self._read(_PROGRESS_FILE, Progress):
            try:
                with suppress(StorageError), self._scheduler.lease(_LEASE, 0):
                    pass
            except LeaseTakenError:
                return progress
        return Progress()

    def show(self, progress: Progress) -> None:
        self.write(_PROGRESS_FILE, progress)

    def cancel(self, run_id: str) -> None:
        self._files.write_text(_CANCEL_FILE, run_id)

    def is_cancelled(self, run_id: str) -> bool:
        with suppress(StorageError):  # Windows refuses a file that is being replaced.
            return self._files.read_text(_CANCEL_FILE) == run_id
        return False

    def reports(self) -> list[Report]:
        """As they were written, newest first: a preview since the last dream, and that dream."""
        found = (self._read(name, Report) for name in (_PREVIEW_FILE, _REPORT_FILE))
        return [report for report in found if report]

    def keep(self, report: Report) -> None:
        self.write(_PREVIEW_FILE if report.dry_run else _REPORT_FILE, report)

    def drop_preview(self) -> None:
        self._files.remove(_PREVIEW_FILE)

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
