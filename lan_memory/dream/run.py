"""One dream, from the backup to the report."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from lan_memory.caller import Caller
from lan_memory.dream.asking import Asker, StoppedError
from lan_memory.dream.judging import judge
from lan_memory.dream.merging import Merger
from lan_memory.dream.planning import MAX_ENTRY_CHARACTERS, Batch, Embed, Plan, Planner
from lan_memory.dream.records import Change, Counts, Progress, Report, Stage
from lan_memory.dream.reviews import REVIEWS_FILE, Ledger, Reviews
from lan_memory.dream.state import (
    DEBUG_FILE,
    JUDGED_FILE,
    REPORT_FILE,
    STATE_FILE,
    DreamFiles,
    Judged,
)
from lan_memory.dream.summary import summarise
from lan_memory.errors import StorageError
from lan_memory.llm import Model, ModelCancelledError
from lan_memory.settings.schema import Settings
from lan_memory.store import Draft, Store
from lan_memory.store.entry import MEMORY_LAYERS
from lan_memory.store.files import encode
from lan_memory.text.encoding import well_formed


@dataclass
class Run:
    """Nothing is written to a layer until the end, and then in one operation."""

    store: Store
    files: DreamFiles
    reviews: Reviews
    settings: Settings
    model: Model | None
    system_prompt: str
    embed: Embed
    back_up: Callable[[], str]
    caller: Caller
    report: Report
    on_progress: Callable[[Progress], None]
    _started: float = field(default_factory=time.monotonic)

    def dream(self) -> Report:
        """Hold the dream lock. A fault of the disk is put in the report, and then raised."""
        report = self.report
        report.model = self.model is not None
        try:
            self._show("grouping" if report.dry_run else "backup")
            report.stats.before = report.stats.after = self._counts()
            self.reviews.ledger()  # A damaged one is better found before the model is paid.
            if not report.dry_run:
                report.backup = self.back_up()
            changes = self._propose()
            self._show("applying")
            with self.store.lock():  # A purge cannot slip in before the report quotes an entry.
                self._settle(changes)
                self._save_report()
        except ModelCancelledError:
            report.outcome = "cancelled"
            self._save_report()
        except Exception as error:
            report.outcome, report.changes, report.operation = "failed", [], None
            report.stats.after = report.stats.before
            report.problems.append(str(error) or type(error).__name__)
            self._save_report()
            raise
        return report

    def _cancelled(self) -> bool:
        return self.files.is_cancelled(self.report.id)

    def _show(self, stage: Stage) -> None:
        if self._cancelled():
            raise ModelCancelledError
        report = self.report
        progress = Progress(
            running=True,
            id=report.id,
            dry_run=report.dry_run,
            stage=stage,
            done=report.batches.asked + report.batches.failed,
            total=report.batches.total,
            started_at=report.started_at,
        )
        self.files.show(progress)
        self.on_progress(progress)

    def _counts(self) -> Counts:
        return Counts(**{layer: self.store.count(layer) for layer in MEMORY_LAYERS})

    def _propose(self) -> list[Change]:
        plan = self._plan()
        changes = [change for kept in plan.remembered.values() for change in kept]
        merger = Merger(self.store)
        changes = [change for change in changes if merger.sources(change)]
        if self.model and plan.batches:
            changes += self._ask(self.model, plan)
        return plan.duplicates + [self._judged(change, merger) for change in changes]

    def _judged(self, change: Change, merger: Merger) -> Change:
        if self._cancelled():
            raise ModelCancelledError
        entries = merger.sources(change) if change.status != "refused" else None
        return judge(change, entries) if entries else change

    def _plan(self) -> Plan:
        model_and_prompt = self.model.name + self.system_prompt if self.model else None
        planner = Planner(model_and_prompt, self.files.judged(), self.embed)
        for layer in MEMORY_LAYERS:
            self._show("grouping")
            with self.store.settled():
                entries = list(self.store.entries(layer))
            planner.add_layer(layer, entries)
        plan, batches = planner.plan, self.report.batches
        batches.total, batches.remembered = len(plan.batches), len(plan.remembered)
        if plan.too_long:
            self.report.problems.append(
                f"Entries of over {MAX_ENTRY_CHARACTERS:,} characters are not sent to the model "
                f"({plan.too_long} here). Split them to have them merged."
            )
        return plan

    def _ask(self, model: Model, plan: Plan) -> list[Change]:
        report, found = self.report, list[Change]()
        deadline = self._started + self.settings.dream_timeout_ms / 1000
        asker = Asker(
            model,
            self.system_prompt,
            self.settings,
            report,
            deadline=deadline,
            cancelled=self._cancelled,
        )
        if self.files.judged().groups.keys() != plan.remembered.keys():
            self._keep_answers(set(plan.remembered), {})
        try:
            for batch in plan.batches:
                self._show("asking")
                earlier = len(found)
                if asker.ask(batch.layer, batch.entries, found):
                    report.batches.asked += 1
                    self._keep_answers(None, _by_group(batch, found[earlier:]))
                else:
                    report.batches.failed += 1
        except StoppedError as stop:
            report.problems.append(str(stop))
            report.batches.failed = report.batches.total - report.batches.asked
        if report.batches.failed and self.settings.debug and asker.unusable_answer is not None:
            self.store.files.write_text(DEBUG_FILE, well_formed(asker.unusable_answer))
        return found

    def _keep_answers(self, still_used: set[str] | None, new: dict[str, list[Change]]) -> None:
        """Read and write under the lock, so that text which a purge took out stays out."""
        with self.store.lock():
            groups, merger = self.files.judged().groups, Merger(self.store)
            if still_used is not None:
                groups = {key: kept for key, kept in groups.items() if key in still_used}
            for key, changes in new.items():
                groups[key] = [c for c in changes if c.status != "refused" and merger.sources(c)]
            self.files.write(JUDGED_FILE, Judged(groups=groups))

    def _settle(self, changes: list[Change]) -> None:
        report, ledger = self.report, self.reviews.ledger()
        report.stats.before = self._counts()
        if report.dry_run:
            self._carry_out(changes, ledger, None)
            return
        with self.store.change(self.caller, "dream") as draft:
            self._carry_out(changes, ledger, draft)
            staged = {}
            if self._update(ledger):
                staged[REVIEWS_FILE] = self.reviews.stage(ledger)
            if report.outcome != "failed":
                state = (self.files.last() or {}) | {"lastRunAt": self.store.now()}
                text = json.dumps(state | {"stats": report.stats.model_dump()}, indent=2) + "\n"
                staged[STATE_FILE] = self.store.files.stage(STATE_FILE, [encode(text)])
            report.operation = draft.op if report.count("applied") else None
            for name, path in staged.items():
                if report.operation:
                    draft.stage(name, path)
                else:  # An empty operation is not committed, and must not hide one from undo.
                    self.store.files.install(path, name)

    def _carry_out(self, changes: list[Change], ledger: Ledger, draft: Draft | None) -> None:
        report, merger = self.report, Merger(self.store)
        rejected, undone = set(ledger.rejected), set(ledger.applied)
        removed = dict.fromkeys(MEMORY_LAYERS, 0)
        # Groups may overlap, so one proposal can arrive twice.
        distinct = {c.id if c.status == "refused" else c.key: c for c in changes}
        for change in (c for c in distinct.values() if c.key not in rejected):
            entries = merger.sources(change)
            if entries is None:
                change = _dropped(change)
            elif change.status == "planned" and change.key in undone:
                change = change.decided("held", "undone", "It was applied once, and then undone.")
            elif change.status == "planned":
                merger.apply(change, entries, draft)
                removed[change.layer] += len(entries) - 1
                change = change.model_copy(update={"status": "applied"}) if draft else change
            report.changes.append(change)
        before = report.stats.before.model_dump()
        report.stats.after = Counts(**{layer: before[layer] - removed[layer] for layer in removed})
        report.stats.tookMs = round((time.monotonic() - self._started) * 1000)
        if report.batches.failed:
            report.outcome = "partial" if report.batches.asked or report.changes else "failed"

    def _update(self, ledger: Ledger) -> bool:
        """Bring the ledger up to date with the report. False if it is as it was."""
        merger, changes = Merger(self.store), self.report.changes
        pending = {change.key: change for change in ledger.pending if merger.sources(change)}
        pending |= {change.key: change for change in changes if change.status == "held"}
        applied = [c.key for c in changes if c.status == "applied" and c.kind == "merge"]
        has_changed = bool(applied) or list(pending.values()) != ledger.pending
        ledger.pending, ledger.applied = list(pending.values()), ledger.applied + applied
        return has_changed

    def _save_report(self) -> None:
        self.report.summary = summarise(self.report)
        with suppress(StorageError):  # The dream stands, and its caller still gets the report.
            self.files.write(REPORT_FILE, self.report)


def _by_group(batch: Batch, changes: list[Change]) -> dict[str, list[Change]]:
    """Each proposal goes with the group of its first entry."""
    groups: dict[str, list[Change]] = {key: [] for key in batch.groups}
    key_of = {entry.id: key for key, group in batch.groups.items() for entry in group}
    for change in changes:
        if change.sources:
            groups[key_of[change.sources[0].id]].append(change)
    return groups


def _dropped(change: Change) -> Change:
    """Without its text, which the user may just have erased."""
    sources = [source.model_copy(update={"content": ""}) for source in change.sources]
    change = change.model_copy(update={"sources": sources, "content": ""})
    return change.decided("dropped", "stale", "An entry changed after this was proposed.")
