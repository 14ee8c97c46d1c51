"""What became of changes, read from the change record, which undo and restore both add to."""

import json
from collections import Counter
from collections.abc import Sequence

from lan_memory.dream.merging import Merger
from lan_memory.dream.records import Change, Counts, Report
from lan_memory.dream.summary import summarise
from lan_memory.store import Store
from lan_memory.store.change import RESTORE_BACKUP
from lan_memory.store.change import Change as Revision
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.database import LISTED

_OF_ENTRIES = f"layer = ? AND id {LISTED}"
_LATEST = f"WHERE number IN (SELECT max(number) FROM changes WHERE {_OF_ENTRIES} GROUP BY id)"


class Outcomes:
    def __init__(self, store: Store, changes: ChangeLog) -> None:
        self._store, self._record = store, changes.record

    def was_undone(self, change: Change) -> bool:
        """For a change whose entries are live: whether two of them were once merged."""
        ids = [source.id for source in change.sources]
        past = self._record.changes(f"WHERE {_OF_ENTRIES}", [change.layer, json.dumps(ids)])
        # A dream collapses the same text every time, unless the user took a hand in it.
        actions = ("accept",) if change.kind == "duplicate" else ("accept", "dream")
        return any(revision.into in ids and revision.action in actions for revision in past)

    def as_it_stands(self, report: Report, rejected: set[str]) -> Report:
        """The report after all that has since been accepted, rejected, undone or restored."""
        latest, merger = self._latest(report.changes), Merger(self._store)
        for position, change in enumerate(report.changes):
            if change.status == "applied" and not _stands(change, latest):
                change.status = "undone"
            elif change.status in ("held", "planned") and change.key in rejected:
                change.status = "rejected"
            elif change.status in ("held", "planned") and not merger.sources(change):
                report.changes[position] = change.dropped()
        if not any(
            c.status == "applied" for c in report.changes if c.operation == report.operation
        ):
            report.operation = None
        return totalled(report)

    def _latest(self, changes: Sequence[Change]) -> dict[tuple[str, str], Revision]:
        applied = [change for change in changes if change.status == "applied"]
        latest: dict[tuple[str, str], Revision] = {}
        for layer in {change.layer for change in applied}:
            ids = [source.id for c in applied if c.layer == layer for source in c.sources]
            revisions = self._record.changes(_LATEST, [layer, json.dumps(ids)])
            latest |= {(layer, revision.id): revision for revision in revisions}
        return latest


def totalled(report: Report) -> Report:
    """With the counts and the summary that its changes give."""
    removed = Counter[str]()
    for change in report.changes:
        removed[change.layer] += change.removes * (change.status in ("applied", "planned"))
    before = report.stats.before.model_dump()
    report.stats.after = Counts(**{layer: before[layer] - removed[layer] for layer in before})
    report.summary = summarise(report)
    return report


def _stands(change: Change, latest: dict[tuple[str, str], Revision]) -> bool:
    """Whether what it removed is still gone for that reason, or again after a redo."""
    revisions = [latest.get((change.layer, source.id)) for source in change.sources]
    removals = [revision for revision in revisions if revision and not revision.after]
    if restored := [revision for revision in removals if revision.action == RESTORE_BACKUP]:
        # A backup from after the change lacks just what that removed. An older one lacks more.
        return len(restored) == len(removals) == change.removes
    gone = sum(revision.action in ("dream", "accept", "undo") for revision in removals)
    return gone >= change.removes
