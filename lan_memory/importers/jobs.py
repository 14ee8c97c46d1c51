"""Imports of uploaded files, which run in the background while the page asks how far they are."""

import logging
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from lan_memory.errors import ConflictError, LanError, NotFoundError
from lan_memory.importers.importer import Importer, Stage
from lan_memory.importers.plan import STAGING, Plan
from lan_memory.models import Caller, new_id
from lan_memory.store.files import Files, explained

MAX_JOBS = 4
"""A new upload takes the place of the oldest that is not running."""

State = Literal["previewing", "ready", "importing", "done", "failed", "cancelled"]
logger = logging.getLogger(__name__)


class _CancelledError(Exception):
    pass


@dataclass
class Job:
    name: str
    id: str = field(default_factory=new_id)
    state: State = "previewing"
    progress: tuple[Stage, int, int] = ("reading", 0, 0)
    plan: Plan | None = None
    report: dict[str, Any] | None = None
    error: str | None = None
    thread: threading.Thread | None = None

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


class ImportJobs:
    def __init__(self, files: Files, importer: Importer) -> None:
        self._files, self._importer = files, importer
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()

    def start(self, upload: Path, name: str) -> Job:
        """Take the file over, and begin its preview."""
        job, kept = Job(name), self._files.stage(STAGING, [])
        try:
            with explained("write", kept):
                upload.chmod(0o600)
                shutil.move(upload, kept)
            with self._lock:
                self._make_room()
                self._jobs[job.id] = job
                self._run(job, lambda: self._preview(job, kept))
        except BaseException:
            kept.unlink(missing_ok=True)
            raise
        return job

    def get(self, job_id: str) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFoundError("There is no such import, or it has expired. Choose the file again.")

    def apply(self, job_id: str, caller: Caller) -> Job:
        with self._lock:
            job = self.get(job_id)
            if job.state != "ready" or not (plan := job.plan):
                raise ConflictError(f"This import is {job.state}, not ready to be applied.")
            job.state, job.plan, job.progress = "importing", None, ("saving", 0, 0)
            self._run(job, lambda: self._apply(job, plan, caller))
        return job

    def cancel(self, job_id: str) -> None:
        """One that is being saved goes on, and can then be undone."""
        with self._lock:
            job = self.get(job_id)
            if job.state in ("previewing", "ready"):
                plan, job.state, job.plan, job.report = job.plan, "cancelled", None, None
                if plan:
                    plan.discard()

    def close(self) -> None:
        for job in list(self._jobs.values()):
            self.cancel(job.id)
            if job.thread:
                job.thread.join(5)

    def _make_room(self) -> None:
        if len(self._jobs) >= MAX_JOBS:
            oldest = next((job for job in self._jobs.values() if not job.is_running), None)
            if not oldest:
                raise ConflictError(f"{MAX_JOBS} imports are running. Wait for one, or cancel it.")
            self.cancel(oldest.id)
            del self._jobs[oldest.id]

    def _preview(self, job: Job, path: Path) -> None:
        try:
            plan = self._importer.preview(path, job.hear, job.name)
        finally:
            path.unlink(missing_ok=True)
        with self._lock:
            if job.state == "cancelled":
                plan.discard()
            else:
                job.plan, job.report, job.state = plan, plan.report.as_dict(), "ready"

    def _apply(self, job: Job, plan: Plan, caller: Caller) -> None:
        job.report = self._importer.apply(plan, caller, job.hear).as_dict()
        job.state = "done"

    def _run(self, job: Job, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except _CancelledError:
                pass
            except LanError as error:
                job.error, job.state = str(error), "failed"
            except Exception as error:
                logger.exception("The import of %s failed", job.name)
                job.error = f"Lan hit a defect of its own ({type(error).__name__}). See its log."
                job.state = "failed"

        job.thread = threading.Thread(target=guarded, name="lan-import", daemon=True)
        job.thread.start()
