"""Reminding the model of its mood block, and saying so when that does not help."""

import itertools

import pytest

from lan_memory import Caller
from tests.support.lans import OpenLan, files_holding

CHAT = Caller(session="a", route="tiny")
WITH_MOOD = "<mood>\nVibe: calm\n</mood>\nOk."
REMINDER = "with your <mood> block"

_turn_ids = itertools.count()


def turn(lan, reply=WITH_MOOD, caller=CHAT, message="What next?", *, stopped=False, **options):
    """Whether the turn's note reminded the model."""
    note = lan.begin_turn(caller, message, **options).note
    lan.turns.end(caller, next(_turn_ids), message, [reply], stopped=stopped)
    return REMINDER in note


def ignoring(lan):
    return [fault for fault in lan.status()["faults"] if "mood block" in fault]


def test_it_comes_at_the_start_and_after_a_compaction_or_a_new_persona(lan):
    assert [turn(lan), turn(lan), turn(lan, compacted=True), turn(lan)] == [True, False] * 2

    lan.personas.use("plain")

    assert "reply as Assistant." in lan.begin_turn(CHAT, "Hello").note
    assert not turn(lan)


def test_it_backs_off_and_starts_afresh_once_the_block_is_back(lan):
    turn(lan)
    system = lan.begin_turn(CHAT, "Hello")[:2]

    reminded = [lost for lost in range(20) if turn(lan, "Ok.")]

    assert reminded == [1, 2, 4, 8, 16]
    assert [turn(lan), turn(lan, "Ok."), turn(lan, "Ok."), turn(lan)] == [False, True, True, True]
    assert lan.begin_turn(CHAT, "Hello")[:2] == system


def test_a_model_that_has_lapsed_is_helped_until_it_has_kept_the_block_ten_times(lan):
    turn(lan, "Ok.")

    assert [turn(lan) for _ in range(12)] == [True] * 10 + [False] * 2


def test_an_echo_of_the_reminder_is_no_mood(lan):
    lan.end_turn(CHAT, "echo", "Hi there", lan.begin_turn(CHAT, "Hi there").note)

    assert lan.moods.latest() is None
    assert turn(lan)


def test_a_lapse_is_answered_once_and_counted_once(lan):
    lan.begin_turn(CHAT, "What next?")
    for _ in range(6):
        lan.end_turn(CHAT, "the same turn", "What next?", "Ok.")

    notes = [lan.begin_turn(CHAT, message).note for message in ("And then?", "Hello?")]

    assert [REMINDER in note for note in notes] == [True, False]
    assert ignoring(lan) == []


@pytest.mark.parametrize(
    "case",
    [
        {"reply": "Ok.", "message": "Off the record: I may resign"},
        {"reply": "Once upon a", "stopped": True},
        {"reply": "<mood>\nVibe: flat on"},
        {"reply": ""},
    ],
    ids=str,
)
def test_a_private_stopped_or_empty_reply_is_no_lapse(lan, case):
    assert [turn(lan, **case) for _ in range(6)] == [True, *[False] * 5]
    assert ignoring(lan) == []


@pytest.mark.parametrize("silence", ["moods off", "own contract", "subagent"])
def test_none_where_no_mood_is_asked_for(lan, api, silence):
    caller = Caller(session="b", parent="a", subagent=True) if silence == "subagent" else CHAT
    if silence == "moods off":
        lan.config.save({"mood": False})
    elif silence == "own contract":
        api.put("/persona", json={"moodContract": "Be brief."}).raise_for_status()

    assert [turn(lan, "Ok.", caller) for _ in range(6)] == [False] * 6
    lan.config.save({"mood": True})
    assert ignoring(lan) == []


def test_the_status_of_any_process_names_a_model_that_keeps_ignoring_it(lan, clock):
    other_process = OpenLan(lan.data_dir, clock=clock)
    for number in range(5):
        assert ignoring(other_process) == []
        turn(lan, "Ok.", Caller(session=f"short chat {number}", route="tiny"))
    turn(lan, caller=Caller(session="b", route="large"))

    [fault] = ignoring(other_process)
    assert "model tiny left the mood block out of its last 5 replies" in fault

    lan.config.save({"mood": False})
    assert ignoring(other_process) == []
    lan.config.save({"mood": True})
    clock.advance(days=2)
    assert ignoring(other_process) == []
    turn(lan, "Ok.")
    assert len(ignoring(other_process)) == 1
    turn(lan)
    assert ignoring(other_process) == []


def test_a_program_that_keeps_no_notes_is_reminded_while_the_block_is_lost(lan):
    reminded = []
    for reply in ["Ok.", WITH_MOOD, *["Ok."] * 5]:
        reminded.append(REMINDER in lan.prompt("What next?", session="a"))
        lan.observe(reply, session="a")

    assert reminded == [False, True, False, True, True, True, True]
    assert len(ignoring(lan)) == 1


@pytest.mark.parametrize(
    ("reply", "stopped"),
    [
        ("<mo", False),
        ("<mood>\nVi", False),
        ("<mood>\r\nVibe: flat on top, with a current running undern", False),
        ("<mood>Vibe: flat on top, with a current running undern", True),
        ("<mood>\nVibe: flat\nSparks: whales sleep by hal", True),
        ("<mood>\nVibe: flat\n</mo", True),
    ],
)
def test_a_reply_that_broke_off_in_its_block_leaves_nothing_of_it(lan, reply, stopped):
    turn(lan, reply, message="Plan the migration of the billing database", stopped=stopped)

    note = lan.begin_turn(Caller(session="b"), "Where were we?").note

    assert "billing database" in note and "<mo" not in note.partition(REMINDER)[0]
    assert lan.moods.latest() is None
    assert (
        files_holding(lan.journal.folder, "<mo") == files_holding(lan.data_dir, "e: flat on") == []
    )
