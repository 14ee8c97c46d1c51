"""Random runs of the whole store against a plain list."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lan_memory import Caller
from lan_memory.errors import ConflictError
from lan_memory.memory.fields import Fields
from tests.support.entries import rows_on_disk
from tests.support.lans import OpenLan

pytestmark = pytest.mark.usefixtures("no_syncs")

texts = st.sampled_from(["tea", "茶 与\n咖啡", "a \\ b", '"quoted"', "Porto", "Graz"])
picks = st.integers(0, 100)


class StoreAndModel(RuleBasedStateMachine):
    """`live` maps ids to contents. `undoable` holds what `live` was before each operation."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.lan = OpenLan(self.folder)
        self.live, self.undoable, self.backups, self.forgotten = {}, [], [], {}
        self.has_forgotten = False

    def teardown(self):
        self.lan.close()
        shutil.rmtree(self.folder)

    def become(self, live):
        self.undoable.append(self.live)
        self.live = live

    def with_only(self, entry_id, text):
        """It takes in any entry that has this text."""
        return {key: other for key, other in self.live.items() if other != text} | {entry_id: text}

    def pick(self, options, number):
        return list(options)[number % len(options)]

    @rule(text=texts)
    def add(self, text):
        saved = self.lan.memories.add("memory", Fields(text), Caller())
        assert saved.duplicate == (text in self.live.values())
        if not saved.duplicate:
            self.become(self.live | {saved.entry.id: text})

    @precondition(lambda self: self.live)
    @rule(number=picks, text=texts)
    def edit(self, number, text):
        entry_id = self.pick(self.live, number)
        self.lan.call("lan_update", {"id": entry_id, "content": text})
        if self.live[entry_id] != text:
            self.become(self.with_only(entry_id, text))

    @precondition(lambda self: self.live)
    @rule(number=picks)
    def forget(self, number):
        entry_id = self.pick(self.live, number)
        assert self.lan.call("lan_forget", {"keyword": entry_id})["removed"] == 1
        assert entry_id in {c.id for c in self.lan.trash.items()}
        self.become({key: text for key, text in self.live.items() if key != entry_id})
        self.has_forgotten = True

    @precondition(lambda self: self.live)
    @rule(number=picks)
    def forget_and_restore_a_backup_that_has_it(self, number):
        path = self.lan.backups.create().path
        self.forget(number)
        self.lan.restores.restore(path, Caller())
        self.become(self.live)

    @precondition(lambda self: self.forgotten)
    @rule(number=picks)
    def restore(self, number):
        entry_id = self.pick(self.forgotten, number)
        assert self.lan.call("lan_restore", {"id": entry_id})["restored"] == 1
        self.become(self.with_only(entry_id, self.forgotten[entry_id]))

    @precondition(lambda self: self.live)
    @rule(number=picks)
    def import_a_twin_and_dream(self, number):
        text, before = self.live[self.pick(self.live, number)], self.live
        with self.lan.store.change(Caller(), "import") as draft:
            twin = draft.add("memory", {"content": text, "created_at": "2999-01-01T00:00:00.000Z"})
        self.become(before | {twin.id: text})
        self.lan.call("lan_dream")
        self.become(before)

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        before = self.undoable.pop()
        try:
            assert self.lan.changes.undo().kept == []
        except ConflictError as refusal:  # Of a restore that changed nothing.
            assert "already as it was" in str(refusal)
        self.live = before
        if len(set(before.values())) < len(before):  # That was the dream, so the twin goes too.
            self.undo()

    @rule()
    def back_up(self):
        self.backups.append((self.lan.backups.create().path, self.live))

    @precondition(lambda self: self.backups)
    @rule(number=picks)
    def restore_a_backup(self, number):
        path, live = self.pick(self.backups, number)
        self.lan.restores.restore(path, Caller(), with_forgotten=self.has_forgotten)
        self.become(live)

    @rule(without_index=st.booleans())
    def reopen(self, without_index):
        self.lan.close()
        if without_index:
            shutil.rmtree(self.folder / "index", ignore_errors=True)
        self.lan = OpenLan(self.folder)

    @invariant()
    def the_index_and_the_file_match_the_model(self):
        self.forgotten = {c.id: c.entry.content for c in self.lan.trash.items()}
        assert not self.forgotten.keys() & self.live.keys()
        entries, path = list(self.lan.store.entries("memory")), self.folder / "memory.jsonl"
        assert {entry.id: entry.content for entry in entries} == self.live
        assert [entry.row for entry in entries] == (rows_on_disk(path) if path.exists() else [])
        assert self.lan.store.count("memory") == len(self.live)
        assert self.lan.losses.open() == []


TestStoreAndModel = StoreAndModel.TestCase
TestStoreAndModel.settings = settings(
    max_examples=settings().max_examples // 10, stateful_step_count=30
)
