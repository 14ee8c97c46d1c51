"""Starts, shows and cancels dreams."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lan_memory.backup.backups import Backups
from lan_memory.caller import Caller
from lan_memory.dream.outcomes import Outcomes
from lan_memory.dream.records import Progress, Report
from lan_memory.dream.reviews import Reviews
from lan_memory.dream.state import DEBUG_FILE, JUDGED_FILE, DreamFiles
from lan_memory.dream.summary import status_line
from lan_memory.errors import LanError, StorageError
from lan_memory.ids import new_id
from lan_memory.llm import Models
from lan_memory.runtime.erasure import Reach
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.text.templates import Templates

if TYPE_CHECKING:
    from lan_memory.dream.grouping import Vectors
    from lan_memory.recall import Recall

_VECTOR_WAIT_SECONDS = 20

logger = logging.getLogger(__name__)


class Dreams:
    def __init__(
        self,
        store: Store,
        config: Config,
        changes: ChangeLog,
        models: Models,
        backups: Backups,
        recall: "Recall",
        templates: Templates,
        scheduler: Scheduler,
    ) -> None:
        self._store, self._config, self._models = store, config, models
        self._backups, self._recall, self._templates = backups, recall, templates
        self._files = DreamFiles(store.files, scheduler)
        self._outcomes = Outcomes(store, changes)
        self._scheduler = scheduler
        self._started = ""
        self.reviews = Reviews(store, config, self._files)

    def run(
        self,
        caller: Caller,
        *,
        dry_run: bool = False,
        on_progress: Callable[[Progress], None] = lambda progress: None,
    ) -> Report:
        """Dream, and wait for the report. A model's failure is in its `outcome`, not raised."""
        from lan_memory.dream.run import Run  # Status has no need of all that it imports.

        with self._files.running():
            return Run(
                store=self._store,
                files=self._files,
                reviews=self.reviews,
                outcomes=self._outcomes,
                settings=self._config.current,
                model=self._models.current(),
                system_prompt=self._templates.render("dream"),
                audit_prompt=self._templates.render("audit"),
                embed=self._embed,
                back_up=lambda: self._backups.create("dream").name,
                caller=caller,
                report=Report(id=new_id(), started_at=self._store.now(), dry_run=dry_run),
                on_progress=on_progress,
            ).dream()

    def start(self, caller: Caller, *, dry_run: bool = False) -> str:
        """Dream in the background. Returns the dream's id once `progress` shows it."""
        started: Future[str] = Future()

        def announce(progress: Progress) -> None:
            if not started.done():
                started.set_result(progress.id or "")

        def dream() -> None:
            try:
                announce(Progress(id=self.run(caller, dry_run=dry_run, on_progress=announce).id))
            except Exception as error:
                if started.done():
                    logger.exception("The dream failed")  # Its report says so too.
                else:
                    started.set_exception(error)

        self._scheduler.spawn("Dreaming", dream)
        self._started = started.result()
        return self._started

    def progress(self) -> Progress:
        return self._files.progress()

    def is_running(self) -> bool:
        return self.progress().running

    def cancel(self) -> bool:
        """Ask the running dream, in whichever process, to stop. False if there is none."""
        if run_id := self.progress().id:
            self._files.cancel(run_id)
        return bool(run_id)

    def reports(self) -> list[Report]:
        """As things stand now, newest first: a preview since the last dream, and that dream."""
        rejected = set[str]()
        with suppress(StorageError):  # The status names a damaged ledger.
            rejected.update(self.reviews.ledger().rejected)
        return [self._outcomes.as_it_stands(each, rejected) for each in self._files.reports()]

    def report(self) -> Report | None:
        """The latest dream's or preview's."""
        return next(iter(self.reports()), None)

    def last(self) -> dict[str, Any] | None:
        """The object in `dream-state.json`, with that dream's counts as they stand now."""
        return self._last(self.reports())

    def status(self) -> dict[str, Any]:
        reports, waiting = self.reports(), 0
        last = self._last(reports)
        faults = [report.summary for report in reports[:1] if report.outcome == "failed"]
        try:
            waiting = len(self.reviews.waiting())
        except LanError as error:
            faults.append(str(error))
        return {
            "last": last,
            "summary": status_line(last, waiting),
            "running": self.is_running(),
            "reviews": waiting,
            "faults": faults,
        }

    def erase(self, reach: Reach) -> None:
        """For a purge: take the texts out of every file that a dream keeps."""
        with self._store.lock():
            self._store.files.remove(DEBUG_FILE)
            judged = self._files.judged()
            kept = {
                key: changes
                for key, changes in judged.groups.items()
                if not any(change.is_in(reach) for change in changes)
            }
            if len(kept) < len(judged.groups):
                self._files.write(JUDGED_FILE, judged.model_copy(update={"groups": kept}))
            for report in self._files.reports():
                report.changes = [c for c in report.changes if not c.is_in(reach)]
                self._files.keep(report)
            self.reviews.erase(reach)

    def close(self) -> None:
        """End the dream that this process started in the background."""
        if self._started and self.progress().id == self._started:
            self._files.cancel(self._started)

    def _last(self, reports: list[Report]) -> dict[str, Any] | None:
        state = self._files.last()
        for report in reports:
            is_counted = not report.dry_run and report.outcome in ("done", "partial")
            if state and is_counted and str(state.get("lastRunAt")) >= report.started_at:
                return state | {"stats": report.stats.model_dump()}
        return state

    def _embed(self, texts: list[str]) -> "Vectors | None":
        vectors = self._recall.vectors
        return vectors.of(texts) if vectors.wait(_VECTOR_WAIT_SECONDS) else None
