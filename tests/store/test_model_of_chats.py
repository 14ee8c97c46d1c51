"""Random runs of turns, learning, forgetting, erasing and restoring, against plain sets."""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from lan_memory import Caller
from lan_memory.errors import ConflictError
from tests.support import marked_turns
from tests.support.bench import Bench
from tests.support.entries import erase_chat, purge, restore
from tests.support.marked_turns import PERSONAS, Kept, kept, on_the_disk, say, waiting, word

pytestmark = pytest.mark.usefixtures("no_syncs")

PROJECT, OLD_PROJECT = "barn-4567cdef", "shed-0123abcd"
chats = st.sampled_from(["a", "b", "c"])
ways = st.sampled_from(["in passing", "to learn", "to save"])
picks = st.integers(0, 100)


@dataclass
class Files:
    """What a backup holds. Each turn is known by its word, and `live` and `marks` are by id."""

    turns: set = field(default_factory=set)
    waiting: set = field(default_factory=set)
    bond: set = field(default_factory=set)
    live: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)
    off_record: set = field(default_factory=set)
    casting: dict = field(default_factory=dict)
    is_attached: bool = False

    @property
    def hidden(self):
        return set(self.marks.values())


def pick(options, number):
    return list(options)[number % len(options)]


class ChatsAndModel(RuleBasedStateMachine):
    """What is `erased` must be in no file, whichever backup is restored."""

    def __init__(self):
        super().__init__()
        self.bench = Bench(Path(tempfile.mkdtemp()))
        self.bench.model = marked_turns.reader()
        self.bench.use_model()
        self.bench.set(learning_daily_tokens=10**8)
        self.now, self.backups, self.said = Files(), [], {}
        self.erased, self.forgotten_entries = set(), set()

    @property
    def lan(self):
        """Each use is a moment later than the last."""
        self.bench.clock.advance(seconds=1)
        return self.bench.lan

    def teardown(self):
        self.bench.lan.close()
        shutil.rmtree(self.bench.root)

    def shown(self):
        return sorted(self.now.turns - self.now.hidden)

    def in_the_trash(self):
        trash = {change.id for change in self.lan.trash.items()}
        return [key for key in self.now.marks if key in trash]

    def erase(self, marks):
        now = self.now
        now.turns, now.waiting, now.bond = now.turns - marks, now.waiting - marks, now.bond - marks
        now.live = {key: mark for key, mark in now.live.items() if mark not in marks}
        now.marks = {key: mark for key, mark in now.marks.items() if mark not in marks}
        self.erased |= marks

    def stop_learning_off_the_record(self):
        self.now.waiting = {
            m for m in self.now.waiting if self.said[m][0] not in self.now.off_record
        }

    @initialize()
    def have_a_past(self):
        self.lan.call("lan_remember", {"content": "Sweeps the shed"}, Caller(project=OLD_PROJECT))
        self.lan.call("lan_focus", {"text": "Sweeping"}, Caller(project=OLD_PROJECT))
        self.take_a_turn("a", "to learn")
        self.take_a_turn("b", "to save")
        self.back_up()

    @rule(chat=chats, how=ways)
    def take_a_turn(self, chat, how):
        self.said[mark := word(len(self.said))] = chat, how
        saved = say(self.lan, chat, mark, how, PROJECT)
        if chat in self.now.off_record:
            self.erased.add(mark)
            return
        self.now.turns.add(mark)
        self.now.waiting.add(mark)
        self.now.live |= {saved: mark} if how == "to save" else {}

    @precondition(lambda self: self.now.waiting)
    @rule()
    def learn(self):
        assert self.lan.learn()["faults"] == []
        read = self.now.waiting - self.now.hidden
        self.now.waiting -= read
        for mark in sorted(read):
            if self.said[mark][1] == "to learn":
                self.now.bond.add(mark)
                self.now.live[marked_turns.entry_id(self.lan, mark)] = mark

    @precondition(shown)
    @rule(number=picks, undo=st.booleans())
    def forget(self, number, undo):
        mark = pick(self.shown(), number)
        [key] = self.lan.call("lan_forget", {"keyword": mark}, Caller(project=PROJECT))["trashIds"]
        if undo:
            assert self.lan.changes.undo().kept == []
        else:
            self.forgotten_entries |= {key} & self.now.live.keys()
            self.now.marks[key] = self.now.live.pop(key, mark)

    @precondition(in_the_trash)
    @rule(number=picks)
    def restore_from_the_trash(self, number):
        [entry], _ = self.lan.trash.restore([key := pick(self.in_the_trash(), number)], Caller())
        mark = self.now.marks.pop(key)
        self.now.live |= {key: mark} if entry.layer == "memory" else {}

    @precondition(lambda self: self.now.live or self.in_the_trash())
    @rule(number=picks)
    def purge(self, number):
        key = pick([*self.now.live, *self.in_the_trash()], number)
        mark = (self.now.live | self.now.marks)[key]
        purge(self.lan, key, *(c.id for c in self.lan.trash.items() if mark in c.entry.content))
        self.erase({mark})

    @rule(chat=chats)
    def erase_a_chat(self, chat):
        erase_chat(self.lan, chat, memories=True)
        self.erase({mark for mark, (said_in, _) in self.said.items() if said_in == chat})

    @rule(chat=chats)
    def go_on_or_off_the_record(self, chat):
        self.now.off_record ^= {chat}
        self.lan.turns.set_off_record(chat, chat in self.now.off_record)
        self.stop_learning_off_the_record()

    @rule(chat=chats, persona=st.sampled_from(PERSONAS), undo=st.booleans())
    def choose_a_persona(self, chat, persona, undo):
        self.lan.casting.use(persona, Caller(), chat=chat)
        if undo and self.now.casting.get(chat) != persona:
            assert self.lan.changes.undo().kept == []
        else:
            self.now.casting[chat] = persona

    @rule()
    def attach_or_detach(self):
        if self.now.is_attached:
            self.lan.projects.detach(OLD_PROJECT, Caller())
        else:
            self.lan.projects.attach(OLD_PROJECT, PROJECT, Caller(project=PROJECT))
        self.now.is_attached ^= True

    @rule()
    def back_up(self):
        self.backups.append((self.lan.backups.create().path, deepcopy(self.now)))

    @rule(number=picks)
    def restore_a_backup(self, number):
        """What was forgotten or erased since stays so."""
        path, then = pick(self.backups, number)
        restore(self.lan, path)
        before, self.now = self.now, deepcopy(then)
        self.now.marks |= before.marks
        forgotten = {mark for key, mark in before.marks.items() if key in self.forgotten_entries}
        self.now.live = {key: mark for key, mark in then.live.items() if mark not in forgotten}
        self.erase(self.erased)
        self.now.off_record |= before.off_record
        self.stop_learning_off_the_record()

    @rule(number=picks, chat=chats, meanwhile=st.sampled_from(["nothing", "a turn", "erasing"]))
    def restore_a_backup_and_undo_that(self, number, chat, meanwhile):
        """Where a file has changed meanwhile, the undo joins both versions, to lose nothing."""
        turns, bond = self.now.turns | self.erased, self.now.bond | self.erased
        earlier = [(path, b) for path, b in self.backups if b.turns <= turns and b.bond <= bond]
        path, then = pick(earlier, number)
        operation = restore(self.lan, path).operation
        self.now.off_record |= then.off_record
        self.stop_learning_off_the_record()
        if meanwhile == "a turn":
            self.take_a_turn(chat, "to save")
        elif meanwhile == "erasing":
            self.erase_a_chat(chat)
        try:
            self.lan.changes.undo(operation)
        except ConflictError as refusal:  # Of a restore that changed nothing.
            assert "already as it was" in str(refusal)
        self.now.waiting |= waiting(self.lan) & then.waiting

    @rule(without_index=st.booleans())
    def reopen(self, without_index):
        self.bench.lan.close()
        if without_index:
            shutil.rmtree(self.bench.root / "index", ignore_errors=True)
        self.bench.restart()

    @rule()
    def ask_in_a_new_chat(self):
        told = set(marked_turns.words_in(self.bench.told("locker 这个词", project=PROJECT)))
        live = set(self.now.live.values())
        assert live <= told <= {*self.shown(), *live}

    @invariant()
    def lan_matches_the_model(self):
        lan, now, shown = self.lan, self.now, self.shown()
        live = sorted(now.live.values())
        assert kept(lan) == Kept(live, shown, shown, sorted(now.bond.intersection(shown)))
        assert waiting(lan) == now.waiting
        assert {chat for chat in "abc" if lan.chats.is_off_record(chat)} == now.off_record
        assert lan.casting.choices.chats == now.casting
        assert (OLD_PROJECT in lan.projects.family(PROJECT)) == now.is_attached
        assert {m: names for m in self.erased if (names := on_the_disk(lan.data_dir, m))} == {}
        assert lan.faults.all() == lan.losses.open() == []


TestChatsAndModel = ChatsAndModel.TestCase
TestChatsAndModel.settings = settings(
    max_examples=settings().max_examples // 15, stateful_step_count=30
)
