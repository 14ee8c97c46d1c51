"""Another process acts between the moment that something is read and the moment it is written."""

import pytest

from lan_memory import Caller
from lan_memory.errors import StorageError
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
