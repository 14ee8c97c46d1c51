"""One dream, from the backup to the report."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from lan_memory.caller import Caller
from lan_memory.dream.asking import Asker, StoppedError
from lan_memory.dream.audit import DOUBTED, Auditor, doubted
from lan_memory.dream.judging import screened
from lan_memory.dream.merging import Merger
from lan_memory.dream.outcomes import Outcomes, totalled
from lan_memory.dream.planning import MAX_ENTRY_CHARACTERS, Batch, Embed, Plan, Planner
from lan_memory.dream.proposing import Proposer
from lan_memory.dream.records import Change, Counts, Progress, Report, Stage
from lan_memory.dream.reviews import REVIEWS_FILE, Ledger, Reviews
from lan_memory.dream.state import (
    DEBUG_FILE,
    JUDGED_FILE,
    STATE_FILE,
    DreamFiles,
    Judged,
)
from lan_memory.errors import StorageError
from lan_memory.llm import Model, ModelCancelledError
from lan_memory.runtime.preparing import prepared
from lan_memory.settings.schema import Settings
from lan_memory.store import Draft, Store
from lan_memory.store.entry import MEMORY_LAYERS
from lan_memory.store.files import encode
from lan_memory.text.encoding import dump_json, json_file, well_formed

_SHARE_FOR_PROPOSALS = 0.8
"""Of the time limit. The rest is kept for the audit, without which no merge is applied."""


@dataclass
class Run:
    """Nothing is written to a layer until the end, and then in one operation."""

    store: Store
    files: DreamFiles
    reviews: Reviews
    outcomes: Outcomes
    settings: Settings
    model: Model | None
    system_prompt: str
    audit_prompt: str
    embed: Embed
    back_up: Callable[[], str]
    caller: Caller
    report: Report
    on_progress: Callable[[Progress], None]
    _started: float = field(default_factory=time.monotonic)

    def dream(self) -> Report:
        """Hold the dream's lease. A fault of the disk is put in the report, and then raised."""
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
            # Under the lock, a purge cannot slip in before the report quotes an entry.
            with prepared(self.store, lambda: self._decided(changes), REVIEWS_FILE) as decided:
                self._settle(decided)
                self._save_report()
        except ModelCancelledError:
            report.outcome = "cancelled"
            self._save_report()
        except Exception as error:
            report.outcome, report.changes, report.operation = "failed", [], None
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
        if self.model:
            asker = Asker(
                self.model,
                self.settings,
                self.report,
                deadline=self._deadline(_SHARE_FOR_PROPOSALS),
                cancelled=self._cancelled,
            )
            changes += self._ask(asker, plan)
            asker.deadline = self._deadline(1)
            changes = self._audited(asker, changes)
            if self.report.outcome != "done" and self.settings.debug and asker.unusable_answer:
                self.store.files.write_text(DEBUG_FILE, well_formed(asker.unusable_answer))
        return plan.duplicates + changes + plan.retirements

    def _deadline(self, share: float) -> float:
        return self._started + share * self.settings.dream_timeout_ms / 1000

    def _audited(self, asker: Asker, proposed: list[Change]) -> list[Change]:
        """Every merge that is still `planned` afterwards has passed this dream's audit."""
        merger, rejected = Merger(self.store), set(self.reviews.ledger().rejected)
        # Or dreaming often enough would get any merge through.
        refuted = {change.id for change in self.reviews.waiting() if change.code == DOUBTED}
        # Groups may overlap, so one proposal can arrive twice.
        distinct = {c.id if c.status == "refused" else c.key: c for c in proposed}
        changes = [
            doubted(change) if change.id in refuted else self._screened(change, merger)
            for change in distinct.values()
            if change.key not in rejected
        ]
        auditor = Auditor(asker, self.audit_prompt, self.report.audit)
        if merges := [change for change in changes if change.status == "planned"]:
            self._show("auditing")
            try:
                if not auditor.hear(merges):
                    self.report.outcome = "partial"
            except StoppedError as stop:
                self._stopped(stop)
        return [auditor.decided(c) if c.status == "planned" else c for c in changes]

    def _screened(self, change: Change, merger: Merger) -> Change:
        if (entries := merger.sources(change)) is None:
            return change.dropped()
        if change.status != "planned":
            return change
        if change.kind != "supersede" and self.outcomes.was_undone(change):
            return change.undone()
        return screened(change, entries, self.settings.secrets)

    def _stopped(self, stop: StoppedError) -> None:
        self.report.outcome = "partial"
        if str(stop) not in self.report.problems:
            self.report.problems.append(str(stop))

    def _plan(self) -> Plan:
        model_and_prompt = self.model.name + self.system_prompt if self.model else None
        today = self.store.clock().date()
        planner = Planner(model_and_prompt, self.files.judged(), self.embed, today)
        for layer in MEMORY_LAYERS:
            self._show("grouping")
            # With no lock an entry may be read twice, or be out of date. `_decided` checks each.
            planner.add_layer(layer, list({e.id: e for e in self.store.entries(layer)}.values()))
        plan, batches = planner.plan, self.report.batches
        batches.total, batches.remembered = len(plan.batches), len(plan.remembered)
        if plan.too_long:
            self.report.problems.append(
                f"Entries of over {MAX_ENTRY_CHARACTERS:,} characters are not sent to the model "
                f"({plan.too_long} here). Split them to have them merged."
            )
        return plan

    def _ask(self, asker: Asker, plan: Plan) -> list[Change]:
        report, proposer = self.report, Proposer(asker, self.system_prompt, self.settings.secrets)
        found = proposer.found
        if self.files.judged().groups.keys() != plan.remembered.keys():
            self._keep_answers(set(plan.remembered), {})
        try:
            for batch in plan.batches:
                self._show("asking")
                earlier = len(found)
                if proposer.ask(batch.layer, batch.entries):
                    report.batches.asked += 1
                    self._keep_answers(None, _by_group(batch, found[earlier:]))
                else:
                    report.batches.failed += 1
                    report.outcome = "partial"
        except StoppedError as stop:
            self._stopped(stop)
            report.batches.failed = report.batches.total - report.batches.asked
        return found

    def _keep_answers(self, still_used: set[str] | None, new: dict[str, list[Change]]) -> None:
        """Written only if nothing changed meanwhile, so that text which a purge took stays out."""

        def updated() -> str:
            groups, merger = self.files.judged().groups, Merger(self.store)
            if still_used is not None:
                groups = {key: kept for key, kept in groups.items() if key in still_used}
            for key, changes in new.items():
                groups[key] = [c for c in changes if c.status != "refused" and merger.sources(c)]
            return dump_json(Judged(groups=groups).model_dump())

        with prepared(self.store, updated, JUDGED_FILE) as text:
            self.store.files.write_text(JUDGED_FILE, text, sync=False)

    def _decided(self, changes: list[Change]) -> list[Change]:
        """Screened again, as a kind or a date may have changed while the model was asked."""
        merger, rejected = Merger(self.store), set(self.reviews.ledger().rejected)
        decided = []
        for proposed in (change for change in changes if change.key not in rejected):
            decided.append(change := self._screened(proposed, merger))
            if change.status == "planned" and (entries := merger.sources(change)):
                merger.apply(change, entries, None)
        return decided

    def _settle(self, changes: list[Change]) -> None:
        report, ledger = self.report, self.reviews.ledger()
        report.stats.before = self._counts()
        if report.dry_run:
            self._report(changes)
            return
        with self.store.change(self.caller, "dream") as draft:
            merger = Merger(self.store)
            self._report([_carried_out(change, merger, draft) for change in changes])
            staged = {}
            if self._update(ledger):
                staged[REVIEWS_FILE] = self.reviews.stage(ledger)
            if report.outcome != "failed":
                state = (self.files.last() or {}) | {"lastRunAt": self.store.now()}
                text = json_file(state | {"stats": report.stats.model_dump()})
                staged[STATE_FILE] = self.store.files.stage(STATE_FILE, [encode(text)])
            report.operation = draft.op if report.count("applied") else None
            for name, path in staged.items():
                if report.operation:
                    draft.stage(name, path)
                else:  # An empty operation is not committed, and must not hide one from undo.
                    self.store.files.install(path, name)

    def _report(self, changes: list[Change]) -> None:
        report = self.report
        report.changes += changes
        report.stats.tookMs = round((time.monotonic() - self._started) * 1000)
        if report.batches.failed and not (report.batches.asked or report.changes):
            report.outcome = "failed"
        totalled(report)

    def _update(self, ledger: Ledger) -> bool:
        """Bring the ledger up to date with the report. False if it is as it was."""
        merger, changes, earlier = Merger(self.store), self.report.changes, ledger.pending
        applied = {change.key for change in changes if change.status == "applied"}
        pending = {c.key: c for c in earlier if c.key not in applied and merger.sources(c)}
        pending |= {change.key: change for change in changes if change.status == "held"}
        ledger.pending = list(pending.values())
        return ledger.pending != earlier

    def _save_report(self) -> None:
        totalled(self.report)
        with suppress(StorageError):  # The dream stands, and its caller still gets the report.
            self.files.keep(self.report)
            if not self.report.dry_run:
                self.files.drop_preview()


def _carried_out(change: Change, merger: Merger, draft: Draft) -> Change:
    if change.status != "planned":
        return change
    if not (entries := merger.sources(change)):
        return change.dropped()
    return change.applied(draft.op, merger.apply(change, entries, draft))


def _by_group(batch: Batch, changes: list[Change]) -> dict[str, list[Change]]:
    """Each proposal goes with the group of its first entry."""
    groups: dict[str, list[Change]] = {key: [] for key in batch.groups}
    key_of = {entry.id: key for key, group in batch.groups.items() for entry in group}
    for change in changes:
        if change.sources:
            groups[key_of[change.sources[0].id]].append(change)
    return groups
