"""Each call finds its turn, in whatever order a program makes them."""

import pytest

from lan_memory import Caller
from lan_memory.errors import StorageError
from lan_memory.store.files import Files
from tests.support.entries import purge

CHAT = Caller("app", "a")
TASK = "Migrate the billing service to Postgres"
SAVE = {"content": "The user is allergic to walnuts"}


def kept(bench):
    return [item["user"] for item in bench.search()]


def mood(vibe):
    return f"<mood>\nVibe: {vibe}\n</mood>\nOk."


def test_a_save_after_a_turns_end_goes_with_that_turn_and_not_the_next(bench):
    bench.turn("I have a walnut allergy")
    entry = bench.lan.call("lan_remember", SAVE, CHAT)["id"]
    bench.turn(TASK)
    purge(bench.lan, entry)
    assert kept(bench) == [TASK]


@pytest.mark.parametrize("keyword", ["Marcus", "nobody"])
def test_forgetting_between_turns_does_not_cost_the_next(bench, keyword):
    bench.turn("I had a row with Marcus", chat="b")
    bench.lan.call("lan_forget", {"keyword": keyword}, CHAT)
    bench.turn(TASK)
    assert TASK in kept(bench)


def test_going_off_the_record_between_turns_holds_for_the_next(bench):
    bench.lan.call("lan_off_record", {}, CHAT)
    bench.turn("I owe Zbigniew money")
    assert bench.holding("Zbigniew") == []


def test_with_no_starts_a_call_goes_with_the_next_end(bench):
    bench.say(TASK)
    entry = bench.lan.call("lan_remember", SAVE, CHAT)["id"]
    bench.say("我对核桃过敏")
    purge(bench.lan, entry)
    assert kept(bench) == [TASK]


def test_a_private_turn_stays_so_through_several_replies(bench):
    lan = bench.lan
    lan.prompt("这个别记：我欠 Zbigniew 钱", session="a")
    lan.observe(mood("looking"), session="a")
    assert lan.call("lan_remember", {"content": "Owes Zbigniew"}, CHAT)["needsConfirmation"]
    lan.observe(mood("Zbigniew"), session="a")
    assert bench.holding("Zbigniew") == []


def test_a_prompt_that_is_asked_for_again_stays_in_its_turn(bench):
    lan = bench.lan
    lan.begin_turn(CHAT, "Zbigniew, hush")
    lan.call("lan_off_record", {}, CHAT)
    lan.begin_turn(CHAT, "Zbigniew, hush", compacted=True)
    lan.end_turn(CHAT, 1, "Zbigniew, hush", "Sealed.")
    assert bench.holding("Zbigniew") == []


def test_an_end_that_comes_again_does_not_put_a_chat_back_on_the_record(bench):
    bench.say("Back on the record", turn="first")
    bench.turn("Off the record")
    bench.say("Back on the record", turn="first")
    bench.turn("I owe Zbigniew money")
    assert bench.holding("Zbigniew") == []


def test_a_full_disk_fails_no_turn_and_a_chat_still_goes_off_the_record(bench, monkeypatch):
    def refuse(*_, **__):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as full:
        for name in ("write_text", "append_text", "stage"):
            full.setattr(Files, name, refuse)
        assert bench.lan.observe(mood("calm"), session="b").text == "Ok."
        assert "This chat is off the record" in bench.turn("Off the record")[0].note
        assert any("Saving the mood" in fault for fault in bench.faults())
    bench.turn("I owe Zbigniew money")
    bench.restart()
    bench.turn("Zbigniew wants it back")
    assert bench.holding("Zbigniew") == []
