"""Imports of uploaded files, which run in the background while the page asks how far they are."""

import logging
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, LanError, NotFoundError
from lan_memory.ids import new_id
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.store.files import Files, explained
from lan_memory.transfer.importer import Importer, Stage
from lan_memory.transfer.plan import STAGING, Plan

MAX_RUNS = 4
"""A new upload takes the place of the oldest that is not running."""

State = Literal["previewing", "ready", "importing", "done", "failed", "cancelled"]
logger = logging.getLogger(__name__)


class _CancelledError(Exception):
    pass


@dataclass
class ImportRun:
    name: str
    id: str = field(default_factory=new_id)
    state: State = "previewing"
    progress: tuple[Stage, int, int] = ("reading", 0, 0)
    plan: Plan | None = None
    report: dict[str, Any] | None = None
    error: str | None = None

    @property
    def is_running(self) -> bool:
        return self.state in ("previewing", "importing")

    def hear(self, stage: Stage, done: int, total: int) -> None:
        if self.state == "cancelled":
            raise _CancelledError
        self.progress = stage, done, total

    def as_dict(self) -> dict[str, Any]:
        stage, done, total = self.progress
        return {
            "id": self.id,
            "name": self.name,
            "state": self.state,
            "stage": stage if self.is_running else None,
            "done": done,
            "total": total,
            "report": self.report,
            "error": self.error,
        }


class ImportRuns:
    def __init__(self, files: Files, importer: Importer, scheduler: Scheduler) -> None:
        self._files, self._importer, self._scheduler = files, importer, scheduler
        self._runs: dict[str, ImportRun] = {}
        self._lock = threading.RLock()

    def start(self, upload: Path, name: str, project: str | None = None) -> ImportRun:
        """Take the file over, and begin its preview."""
        run, kept = ImportRun(name), self._files.stage(STAGING, [])
        try:
            with explained("write", kept):
                upload.chmod(0o600)
                shutil.move(upload, kept)
            with self._lock:
                self._make_room()
                self._runs[run.id] = run
                self._begin(run, lambda: self._preview(run, kept, project))
        except BaseException:
            kept.unlink(missing_ok=True)
            raise
        return run

    def get(self, run_id: str) -> ImportRun:
        if run := self._runs.get(run_id):
            return run
        raise NotFoundError("There is no such import, or it has expired. Choose the file again.")

    def apply(self, run_id: str, caller: Caller) -> ImportRun:
        with self._lock:
            run = self.get(run_id)
            if run.state != "ready" or not (plan := run.plan):
                raise ConflictError(f"This import is {run.state}, not ready to be applied.")
            run.state, run.plan, run.progress = "importing", None, ("saving", 0, 0)
            self._begin(run, lambda: self._apply(run, plan, caller))
        return run

    def cancel(self, run_id: str) -> None:
        """One that is being saved goes on, and can then be undone."""
        with self._lock:
            run = self.get(run_id)
            if run.state in ("previewing", "ready"):
                plan, run.state, run.plan, run.report = run.plan, "cancelled", None, None
                if plan:
                    plan.discard()

    def close(self) -> None:
        for run in list(self._runs.values()):
            self.cancel(run.id)

    def _make_room(self) -> None:
        if len(self._runs) >= MAX_RUNS:
            oldest = next((run for run in self._runs.values() if not run.is_running), None)
            if not oldest:
                raise ConflictError(f"{MAX_RUNS} imports are running. Wait for one, or cancel it.")
            self.cancel(oldest.id)
            del self._runs[oldest.id]

    def _preview(self, run: ImportRun, path: Path, project: str | None) -> None:
        try:
            plan = self._importer.preview(path, run.hear, run.name, project)
        finally:
            path.unlink(missing_ok=True)
        with self._lock:
            if run.state == "cancelled":
                plan.discard()
            else:
                run.plan, run.report, run.state = plan, plan.report.as_dict(), "ready"

    def _apply(self, run: ImportRun, plan: Plan, caller: Caller) -> None:
        run.report = self._importer.apply(plan, caller, run.hear).as_dict()
        run.state = "done"

    def _begin(self, run: ImportRun, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except _CancelledError:
                pass
            except LanError as error:
                run.error, run.state = str(error), "failed"
            except Exception as error:
                logger.exception("The import of %s failed", run.name)
                run.error = f"Lan hit a defect of its own ({type(error).__name__}). See its log."
                run.state = "failed"

        self._scheduler.spawn("Importing", guarded)
