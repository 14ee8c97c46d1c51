"""Carries out a purge or a chat's erasure, and says what still holds the words."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from lan_memory.backup.backups import Backups
from lan_memory.caller import LAN_ITSELF, Caller
from lan_memory.errors import StorageError
from lan_memory.memory.forgetting import OUT_OF_REACH, mark_row
from lan_memory.memory.purge_plan import MOST_NAMED, Cut, Plan, Planner
from lan_memory.memory.trash import Trash
from lan_memory.memory.unfinished_purge import Unfinished, UnfinishedPurges
from lan_memory.runtime.data_dir import file_names, place_of
from lan_memory.runtime.erasure import PURGING, Erasure, Failure, Reach
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.store import Draft, Store
from lan_memory.store.change import Change
from lan_memory.store.change_log import PURGE, ChangeLog, tombstones
from lan_memory.store.entry import Entry, Row
from lan_memory.text.encoding import dump_json
from lan_memory.text.phrases import Phrases

_LEFTOVER_SECONDS = 3600
_LEASE_SECONDS = 60
_NEVER_ERASED = ("persona", "text", "user")
"""The owners of files that only the user's hand changes."""


class Purging:
    def __init__(
        self,
        store: Store,
        changes: ChangeLog,
        trash: Trash,
        erasure: Erasure,
        backups: Backups,
        scheduler: Scheduler,
        faults: Faults,
    ) -> None:
        self._scheduler, self._faults = scheduler, faults
        self._unfinished = UnfinishedPurges(store.files)
        self._store, self._changes, self._erasure, self._backups = store, changes, erasure, backups
        self.plan = Planner(store, changes, trash, erasure)

    def preview(self, plan: Plan) -> Row:
        """Names all that will go, and where the words will still stand. Nothing changes."""
        return {"preview": True} | plan.as_dict() | self._remains(plan, _NEVER_ERASED)

    def apply(self, plan: Plan, caller: Caller) -> Row:
        """For good: from the entries and their record first, and then from every holder."""
        with self._scheduler.lease(PURGING, _LEASE_SECONDS):
            with self._faults.catching(PURGING):
                self.finish()
            self._erase(plan, caller)
            if plan.chat:  # Until now, learning could still save something from it.
                late = self.plan.chat(plan.chat, memories=plan.takes_memories)
                if late.entries() or late.entries(proposals=True):
                    self._erase(late, caller)
        self._store.files.sweep(_LEFTOVER_SECONDS)
        counts = {f"{kind}s": plan.count(kind) for kind in ("turn", "mood")}
        entries, proposals = len(plan.entries()), len(plan.entries(proposals=True))
        if plan.chat:
            counts |= {"memories": entries + len(plan.cuts), "memoriesKept": len(plan.kept)}
        return (
            counts | {"erased": entries or proposals, "proposals": proposals} | self._remains(plan)
        )

    def finish(self) -> None:
        """Erase what interrupted purges left. The caller has the lease `PURGING`."""
        if not (purges := self._unfinished.all()):
            self._unfinished.keep([])  # A damaged file would call for this again and again.
        _raise_first([self._erase_copies(each.reach, LAN_ITSELF, each) for each in purges])

    def _erase(self, plan: Plan, caller: Caller) -> None:
        if plan.lineages or plan.chat:
            begun = self._erase_entries(plan, caller) if plan.lineages else None
            _raise_first([self._erase_copies(plan.reach, caller, begun)])

    def _erase_copies(
        self, reach: Reach, caller: Caller, begun: Unfinished | None
    ) -> Failure | None:
        if not (resume_at := begun.resume_at if begun else ""):
            if begun:
                self._scrub_indexes()
            self._drop_copied_notes(caller)
        failure = self._erasure.erase(reach, resume_at)
        if begun and not failure:
            self._unfinished.settle(begun, "")
        elif begun and failure and failure.holder != resume_at:
            with suppress(StorageError):  # Then the next try does more than it needs to.
                self._unfinished.settle(begun, failure.holder)
        return failure

    def _erase_entries(self, plan: Plan, caller: Caller) -> Unfinished:
        of_chat = {t.origin for t in plan.traces if plan.chat and t.origin.chat == plan.chat}
        begun = Unfinished.of(replace(plan.reach, turns=plan.reach.turns | of_chat))
        with self._store.change(caller, PURGE) as draft:
            added = [Change("note", draft.op, op=draft.op, at=draft.at, action=PURGE)]
            added[0].by = {"app": caller.app}
            keys = {(each.entry.layer, each.entry.id) for each in plan.whole}
            for layer, entry_id in keys:
                if entry := self._store.get(layer, entry_id):
                    draft.remove(entry)
            gone = {(c.layer, c.id) for each in plan.whole for c in each.changes} | keys
            lost: dict[tuple[str, str], set[str]] = {}
            for cut in plan.cuts:
                left = self._fall_back(draft, cut, added)
                for key in {(change.layer, change.id) for change in cut.lineage.changes}:
                    lost.setdefault(key, set()).update(w.content for w in cut.lineage.wordings)
                    gone |= set() if key[1] in left else {key}
            if plan.reach.turns or plan.texts:  # So that no copy that is made late is ever sent.
                draft.add("forgotten", mark_row(plan.reach.turns, plan.texts, draft.at))

            def keep(change: Change) -> bool:
                key, texts = (change.layer, change.id), lost.get((change.layer, change.id))
                of = change.entry.row.get("of") if change.entry else None
                if isinstance(of, dict) and (str(of.get("layer")), str(of.get("id"))) in keys:
                    return False  # The mark of a wording that was forgotten, and then came back.
                held = (text for version in change.versions for text in version.wordings)
                return key not in gone and not (texts and (change.into or texts.intersection(held)))

            # Erasing a chat is no verdict on its facts: said again, they are learned again.
            added += [] if plan.chat else tombstones(plan.texts, draft.at)
            ids = (entry_id for _, entry_id in [*gone, *lost])
            self._changes.rewrite(draft, ids, keep, added, torn=Phrases(plan.texts))
            self._unfinished.stage(draft, begun)
        return begun

    def _scrub_indexes(self) -> None:
        with self._store.lock():
            self._store.scrub_index()
            self._changes.record.scrub_index()
            with self._store.turns_lock():
                self._store.files.sweep(older_than_seconds=0, deep=False)

    def _drop_copied_notes(self, caller: Caller) -> None:
        """An earlier release's import left the text of the focus notes in the record."""
        with self._store.lock():
            clauses = "WHERE layer = 'file' AND id NOT LIKE 'persona%'"
            if ids := {c.id for c in self._changes.record.changes(clauses) if _copies_notes(c)}:
                with self._store.change(caller, PURGE) as draft:
                    self._changes.rewrite(draft, ids, lambda change: not _copies_notes(change), [])
                self._changes.record.scrub_index()

    def _fall_back(self, draft: Draft, cut: Cut, added: list[Change]) -> set[str]:
        """Returns the ids whose record goes on."""
        entry = cut.lineage.entry
        rest = {str(row.get("id", entry.id)): row for row in cut.rest}
        if not cut.is_live:
            when = draft.op, draft.at, PURGE
            added += [Change(entry.layer, key, row, None, *when) for key, row in rest.items()]
            return set()
        if draft.touches(entry):
            return set(rest)
        if entry.id not in rest:
            draft.remove(entry)
        for entry_id, row in rest.items():
            if entry_id == entry.id:
                draft.replace(entry, row, exact=True)
            elif not self._store.get(entry.layer, entry_id):
                draft.add(entry.layer, row)
        return set(rest)

    def _remains(self, plan: Plan, owners: Collection[str] | None = None) -> Row:
        texts = Phrases(plan.texts)
        # A backup that names the chat or one of the turns holds their words.
        clues = [turn for _, turn in plan.reach.turns if len(turn) > 7]
        clues += [f"session:{plan.chat} turn", dump_json(plan.chat)] if plan.chat else []
        backups = [each.name for each in self._backups.holding(Phrases([*plan.texts, *clues]))]
        files = self._files_holding(texts, owners) if texts else []
        note = OUT_OF_REACH
        if backups:
            note = f"{len(backups)} backup(s) still hold it until you delete them. {note}"
        if files:
            note = f"The same text is still in {', '.join(files[:10])}. {note}"
        still_in = [
            {"layer": entry.layer, "id": entry.id, "content": entry.content[:200]}
            for entry in self._entries_holding(texts, plan)
        ]
        return {"backups": backups, "stillIn": still_in, "files": files, "note": note}

    def _entries_holding(self, texts: Phrases, plan: Plan) -> list[Entry]:
        going = {(lineage.entry.layer, lineage.entry.id) for lineage in plan.lineages}
        clauses = f"WHERE layer != 'forgotten' AND instr(folded, ?) LIMIT {MOST_NAMED}"
        found = (
            e for form in texts.forms[:MOST_NAMED] for e in self._store.select(clauses, [form])
        )
        others = {e.id: e for e in found if (e.layer, e.id) not in going}
        return [entry for entry in others.values() if texts.stand_in(entry.content)]

    def _files_holding(self, texts: Phrases, owners: Collection[str] | None) -> list[str]:
        def holds(name: str) -> bool:
            place = place_of(name)
            if not place.holds_words or (owners is not None and place.owner not in owners):
                return False
            with suppress(StorageError):
                return texts.stand_in_file(self._store.files.runs(name))
            return True

        return sorted(filter(holds, file_names(self._store.root, leaving_out=self._backups.folder)))


def _raise_first(failures: list[Failure | None]) -> None:
    if failure := next(filter(None, failures), None):
        raise StorageError(f"Most of it is erased, but copies remain. {failure.text}")


def _copies_notes(change: Change) -> bool:
    has_text = any("text" in row for row in (change.before, change.after) if row)
    return change.layer == "file" and has_text and place_of(change.id).owner == "chats"
