"""A turn does not wait for another process that is changing the entries."""

import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import Mock

import pytest

from lan_memory import Caller, LanError
from lan_memory.chats.turns import MAX_OBSERVED_CHARACTERS
from lan_memory.runtime.preparing import prepared
from lan_memory.store import files, transaction
from tests.support.dsh import mood
from tests.support.entries import contents, pin, remember
from tests.support.lans import OpenLan

CHAT = Caller("dsh", session="chat")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """So that a turn which does wait shows a fault."""
    monkeypatch.setattr(files, "LOCK_SECONDS", 2)


@contextmanager
def halted_before_its_index(data_dir, work):
    """Another Lan has put `work` on the disk, and stops there with the lock held."""
    halted, go_on = threading.Event(), threading.Event()
    with OpenLan(data_dir) as other:
        write = other.store.database.write

        def halting(action):
            halted.set()
            go_on.wait()
            return write(action)

        other.store.database.write = halting
        thread = threading.Thread(target=work, args=[other])
        thread.start()
        try:
            assert halted.wait(60)
            yield
        finally:
            go_on.set()
            thread.join()


def test_a_turn_goes_by_the_state_before_and_the_next_by_the_state_after(lan, data_dir):
    remember(lan, "The user keeps bees")
    lan.call("lan_pin", {"tag": "style", "content": "Answer briefly"})
    lan.call("lan_pin", {"tag": "diet", "content": "Never suggest peanuts"})
    lan.prompt("hello")

    with halted_before_its_index(data_dir, lambda o: o.call("lan_forget", {"keyword": "bees"})):
        assert "bees" not in (data_dir / "memory.jsonl").read_text()
        assert "keeps bees" in lan.begin_turn(CHAT, "What shall we cook?").tail
        assert lan.end_turn(CHAT, 1, "What shall we cook?", mood("hungry"))
        assert lan.history.search("cook", limit=1).total == 1
        assert lan.moods.latest().mood.vibe == "hungry"
        assert lan.faults.all() == []

    assert "bees" not in lan.begin_turn(CHAT, "And for dessert?").tail


def test_the_first_turn_of_a_process_does_not_wait_for_the_change_record(lan, data_dir):
    pin(lan, "style", "Answer briefly")
    pin(lan, "diet", "Never suggest peanuts")
    remember(lan, "The user keeps bees")
    busy = halted_before_its_index(data_dir, lambda o: o.call("lan_forget", {"keyword": "bees"}))
    with busy, OpenLan(data_dir) as new:
        began = time.monotonic()
        assert "peanuts" in new.begin_turn(CHAT, "What shall we cook?").tail
        assert time.monotonic() - began < files.LOCK_SECONDS


def test_a_mood_that_waited_for_a_restore_which_died_joins_the_old_ones(lan, data_dir, monkeypatch):
    lan.observe(mood("hungry"))
    turns_lock = lan.store.files.turns_lock

    def after_a_death():
        """As if the lock had come free only when the restore was killed."""
        monkeypatch.undo()
        with monkeypatch.context() as dying, suppress(KeyboardInterrupt):
            dying.setattr(transaction, "roll_back", lambda *_, **__: None)
            dying.setattr(lan.store.files, "append", Mock(side_effect=KeyboardInterrupt))
            with lan.store.change(CHAT, "restore backup", of_turns=True) as draft:
                draft.put_file("mood.jsonl", "")
        return turns_lock()

    monkeypatch.setattr(lan.store.files, "turns_lock", after_a_death)
    lan.observe(mood("greedy"))
    lan.store.count("memory")
    assert [record.mood.vibe for record in lan.moods.page(9)[0]] == ["greedy", "hungry"]


def test_what_was_prepared_from_the_state_before_a_change_is_prepared_again(lan, data_dir):
    remember(lan, "The user keeps bees")
    with ExitStack() as busy:
        busy.enter_context(
            halted_before_its_index(data_dir, lambda o: o.call("lan_forget", {"keyword": "bees"}))
        )

        def prepare():
            with busy:
                return contents(lan)

        with prepared(lan.store, prepare) as found:
            assert found == []


def test_a_fact_that_met_a_busy_store_is_proposed_afterwards(lan, data_dir):
    remember(lan, "The user keeps bees")
    with halted_before_its_index(data_dir, lambda o: o.call("lan_forget", {"keyword": "bees"})):
        lan.end_turn(CHAT, 1, "I am allergic to walnuts.", "Noted.")
        assert lan.faults.all() == lan.learner.status()["faults"] == []
    lan.scheduler.tick()
    assert contents(lan, "inbox") == ["I am allergic to walnuts"]


def test_a_reply_past_the_limit_is_refused_and_one_at_it_is_read(lan):
    reply = mood("calm").ljust(MAX_OBSERVED_CHARACTERS, "x")
    with pytest.raises(LanError, match="10,000,000 characters"):
        lan.observe(reply + "x")
    assert lan.moods.latest() is None
    assert lan.observe(reply).mood.vibe == "calm"
