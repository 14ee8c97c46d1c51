"""A branch is told what its part of the history lacks, and nothing twice."""

import pytest

from lan_memory import Caller

PARENT = Caller(session="parent")
BRANCH = Caller(session="branch", parent="parent")


@pytest.mark.parametrize("has_the_note", [True, False])
def test_a_correction_of_what_the_prompt_holds_reaches_a_branch_once(lan, has_the_note):
    saved = lan.call("lan_remember", {"content": "The user lives in Leeds", "kind": "profile"})
    first = lan.begin_turn(PARENT, "Hello")
    lan.call("lan_update", {"id": saved["id"], "content": "The user lives in York"})
    second = lan.begin_turn(PARENT, "Go on")
    notes = first.note + second.note * has_the_note

    lan.prompts.branch(BRANCH, notes)
    told = lan.begin_turn(BRANCH, "Go on")
    assert told.tail == first.tail
    assert (notes + told.note).count("lives in York") == 1


@pytest.mark.parametrize("has_the_note", [True, False])
def test_the_end_of_what_the_prompt_holds_reaches_a_branch_once(lan, has_the_note):
    saved = lan.call("lan_remember", {"content": "The user is on leave", "kind": "profile"})
    first = lan.begin_turn(PARENT, "Hello")
    ended = {"id": saved["id"], "content": "The user is on leave", "until": "2020-01-31"}
    lan.call("lan_update", ended)
    notes = first.note + lan.begin_turn(PARENT, "Go on").note * has_the_note

    lan.prompts.branch(BRANCH, notes)
    assert (notes + lan.begin_turn(BRANCH, "Go on").note).count("ended or removed") == 1
