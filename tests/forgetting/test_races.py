"""Another process acts between the moment that something is read and the moment it is written."""

from datetime import datetime

import pytest

from lan_memory import Caller
from lan_memory.chats.journal_format import JournalEntry, render
from lan_memory.errors import StorageError
from lan_memory.prompt.guests import CONTEXT_LIMIT, Room
from tests.support import marked_turns
from tests.support.entries import erase_chat, pin, purge, remember
from tests.support.lans import OpenLan
from tests.support.marked_turns import kept, on_the_disk, say, word

MARK = word("race")


@pytest.fixture
def other(bench):
    with OpenLan(bench.root, clock=bench.clock, chat_model=marked_turns.reader()) as other:
        yield other


def just_before(monkeypatch, owner, name, act):
    """Do `act` when the method is first called."""
    method = getattr(owner, name)

    def late(*arguments, **options):
        monkeypatch.setattr(owner, name, method)
        act()
        return method(*arguments, **options)

    monkeypatch.setattr(owner, name, late)


def test_a_fact_that_is_learned_while_it_is_being_forgotten_goes_too(bench, other, monkeypatch):
    say(other, "a", MARK, "to learn")
    just_before(monkeypatch, bench.store, "change", other.learn)
    result = bench.lan.call("lan_forget", {"keyword": MARK})
    assert (result["removed"], kept(other)) == (1, ([], [], [], []))


def test_a_fact_that_is_learned_while_its_chat_is_being_erased_goes_too(bench, other, monkeypatch):
    say(other, "a", MARK, "to learn")
    just_before(monkeypatch, bench.lan.purging, "apply", other.learn)
    erase_chat(bench.lan, "a", memories=True)
    assert on_the_disk(bench.root, MARK) == []


@pytest.mark.parametrize("source", ["memory", "pin", "mood", "bond"])
def test_a_prompt_that_is_saved_after_an_erasure_keeps_none_of_it(
    bench, other, monkeypatch, source
):
    if source == "memory":
        remember(other, marked_turns.fact(MARK), kind="profile")
    elif source == "pin":
        pin(other, "locker", marked_turns.fact(MARK))
    else:
        say(other, "a", MARK, "to learn")
    if source == "bond":
        other.learn()
        say(other, "b", word("later"))

    def erase():
        if source in ("memory", "pin"):
            purge(other, next(other.store.entries("pinned" if source == "pin" else "memory")).id)
        else:
            erase_chat(other, "a", memories=True)

    just_before(monkeypatch, bench.lan.prompts, "save", erase)
    assert MARK in bench.lan.begin_turn(Caller("dsh", "new"), "Good morning").tail
    assert on_the_disk(bench.root, MARK) == []


@pytest.mark.parametrize("source", ["memory", "older mood", "pin in another app"])
def test_a_running_chat_does_not_save_its_old_prompt_over_an_erasure(
    bench, other, monkeypatch, source
):
    lan, caller = bench.lan, Caller("dsh", "running")

    def turn():
        if source == "pin in another app":
            return lan.guests.tell(lan.turns.begin(caller, "Hello"), Room(CONTEXT_LIMIT, len))
        return lan.begin_turn(caller, "Hello").tail

    def erase():
        if source == "older mood":
            erase_chat(other, "a")
        else:
            purge(other, entry)

    if source == "older mood":
        say(other, "a", MARK)
    elif source == "memory":
        entry = remember(other, marked_turns.fact(MARK), kind="profile")
    else:
        pin(other, "locker", marked_turns.fact(MARK))
        entry = next(other.store.entries("pinned")).id
    assert MARK in turn()
    say(other, "b", word("later"))
    remember(other, "The user keeps bees", kind="profile")
    just_before(monkeypatch, lan.prompts, "save", erase)
    turn()
    assert on_the_disk(bench.root, MARK) == []


@pytest.mark.parametrize("what", ["entry", "chat"])
def test_a_turn_that_ends_during_an_erasure_does_not_write_it_again(
    bench, other, monkeypatch, what
):
    caller, fact = Caller("dsh", "a"), marked_turns.fact(MARK)
    entry = remember(other, fact, kind="profile") if what == "entry" else ""
    message = "What is in my locker?" if entry else fact
    other.begin_turn(caller, message)
    just_before(
        monkeypatch, bench.lan.moods, "erase", lambda: other.end_turn(caller, 1, message, fact)
    )
    if entry:
        purge(bench.lan, entry)
    else:
        erase_chat(bench.lan, "a")
    assert on_the_disk(bench.root, MARK) == []


def test_the_rules_propose_nothing_from_a_waiting_turn_that_was_just_erased(
    bench, other, monkeypatch
):
    bench.use_model()
    bench.say(f"I am allergic to {MARK}.")
    bench.set(inbox="rules")
    just_before(monkeypatch, bench.store, "lock", lambda: erase_chat(other, "a", memories=True))
    bench.lan.learn()
    assert on_the_disk(bench.root, MARK) == []


def test_an_imported_turn_that_is_queued_during_its_erasure_goes_too(bench, other, monkeypatch):
    entry = JournalEntry(datetime(2025, 1, 2), marked_turns.fact(MARK), session="old", turn="1")
    (bench.root / "imported").mkdir(parents=True)
    (bench.root / "imported" / "one.md").write_text(render(entry), "utf-8")
    other.learner.imported.ask_for()
    just_before(monkeypatch, bench.lan.history, "erase", other.learner.imported.feed)
    erase_chat(bench.lan, "old")
    assert on_the_disk(bench.root, MARK) == []


def test_a_purge_that_keeps_failing_does_not_redo_what_it_has_done(bench):
    entry = say(bench.lan, "a", MARK, "to save")
    (bond := bench.root / "bond" / "plain.json").write_text("{")
    with pytest.raises(StorageError, match="copies remain"):
        purge(bench.lan, entry)
    say(bench.lan, "b", MARK, "to learn")
    record = (bench.root / "history.jsonl").read_bytes()
    bench.restart()
    assert (bench.root / "history.jsonl").read_bytes() == record
    assert "copies remain" in bench.lan.faults.all()[0]

    bond.unlink()
    purge(bench.lan, remember(bench.lan, "The user keeps bees"))
    assert (kept(bench.lan).turns, bench.lan.faults.all()) == ([MARK], [])
    assert not (bench.root / "unfinished-purge.json").exists()


def test_a_purge_that_failed_halfway_is_finished_by_the_next_process(bench, monkeypatch):
    def refuse(_):
        raise StorageError("The disk is full.")

    entry = say(bench.lan, "a", MARK, "to save")
    monkeypatch.setattr(bench.lan.moods, "erase", refuse)
    with pytest.raises(StorageError, match="copies remain"):
        purge(bench.lan, entry)
    assert "mood.jsonl" in on_the_disk(bench.root, MARK)
    say(bench.lan, "a", word("later"))
    bench.restart()
    assert (on_the_disk(bench.root, MARK), bench.faults()) == ([], [])
    assert kept(bench.lan).turns == [word("later")]
