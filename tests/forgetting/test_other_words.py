"""A fact is forgotten though the keyword, the entry and the turns word it differently."""

import shutil
from pathlib import Path

import pytest

from lan_memory import Caller
from lan_memory.memory.fields import Fields
from tests.forgetting.test_forgetting import DINNERS, SAVE, TASK, forget
from tests.support.entries import erase_chat, purge, remember

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1-store"


def save(bench, message, content):
    return bench.turn(message, "Saved.", ("lan_remember", {"content": content}))[1][0]["id"]


@pytest.mark.parametrize("keyword", ["walnut", "walnuts", "allergy", "walnut allergy"])
def test_another_form_of_the_word_takes_the_entry_and_its_turn(bench, keyword):
    bench.turn(DINNERS, "Three dinners.", SAVE, mood="wary of walnut")
    assert forget(bench, keyword)["removed"] == 1
    assert "walnut" not in bench.told("dinner allergy")


def test_the_other_number_is_taken_only_where_nothing_has_the_word_itself(bench):
    for content in ("Grows strawberries", "Reads the news", "Owes William", "Sees Dr Williams"):
        remember(bench.lan, content)
    assert [forget(bench, word)["removed"] for word in ("strawberry", "new")] == [1, 0]
    assert [each["content"] for each in forget(bench, "William")["related"]] == ["Sees Dr Williams"]
    assert bench.contents("memory") == ["Reads the news", "Sees Dr Williams"]


def test_an_entry_that_stays_from_a_forgotten_turn_is_named(bench):
    entry = save(bench, "我对核桃过敏，帮我排一下菜单", "Is allergic to walnuts")
    result = forget(bench, "核桃")
    assert ([each["id"] for each in result["related"]], "by id" in result["note"]) == (
        [entry],
        True,
    )


@pytest.mark.parametrize("by", ["forget", "purge"])
@pytest.mark.parametrize(
    ("content", "word", "echo", "subject"),
    [
        (
            "The user is allergic to walnuts",
            "walnut",
            "I minded your walnut allergy.",
            "A walnut desk",
        ),
        ("用户对核桃过敏", "核桃", "考虑到你核桃过敏，我换了菜。", "核桃木的桌子"),
    ],
)
def test_by_id_a_reply_that_brought_the_fact_up_goes_too(bench, by, content, word, echo, subject):
    entry = save(bench, "Here is some news", content)
    bench.turn("Plan the dinners for this week please", echo, chat="b", mood=echo)
    bench.turn(subject, echo.replace("your", "a"), chat="c")
    forget(bench, entry) if by == "forget" else purge(bench.lan, entry)
    assert [item["session"] for item in bench.search(word)] == ["c"]
    assert word not in bench.lan.prompt("hello")


def test_one_shared_word_does_not_make_a_turn_the_source(bench):
    bench.turn(TASK)
    purge(bench.lan, save(bench, "那个是我的首选，记一下", "The user prefers Postgres"))
    assert [item["user"] for item in bench.search()] == [TASK]


def test_with_no_journal_what_waits_to_be_learned_is_forgotten_too(bench):
    bench.set(journal=False)
    bench.use_model()
    bench.turn("I had a row with Marcus about the loan")
    assert forget(bench, "Marcus")["turns"] == 1
    bench.lan.learn()
    assert "Marcus" not in str(bench.model.questions)
    purge(bench.lan, trash=True)
    assert bench.holding("Marcus") == []


def test_a_step_that_a_later_summary_carried_on_goes_with_its_turn(bench):
    bench.use_model(*({"summary": text, "steps": ["Buy an epipen"]} for text in ("Menus", "Shop")))
    for message in (DINNERS, "And what about the shopping list for next week"):
        bench.turn(message)
        bench.lan.learn()
        bench.clock.advance(days=1)
    forget(bench, "walnut")
    assert "epipen" not in bench.told("epipen")


def test_by_id_the_proposal_of_the_same_fact_goes_and_another_stays(bench):
    entry = save(bench, "I live in Porto. I am allergic to walnuts.", "Home is Porto, by the river")
    forget(bench, entry)
    assert bench.contents() == ["I am allergic to walnuts"]


@pytest.mark.parametrize(("asked_in", "is_undone"), [("asks", False), ("a", True)])
def test_a_forgotten_word_does_not_outlast_its_chat(bench, asked_in, is_undone):
    bench.turn("I had a row with Marcus about the loan")
    forget(bench, "Marcus", chat=asked_in)
    bench.changes.undo() if is_undone else None
    erase_chat(bench.lan, "a")
    assert bench.holding("Marcus") == []


@pytest.mark.parametrize(("word", "turns"), [("latex", 1), ("Graz", 2), ("乌龙茶", 1)])
def test_in_a_format_1_store_a_purge_leaves_nothing_of_what_was_forgotten(bench, word, turns):
    shutil.copytree(FORMAT_1, bench.root, ignore=shutil.ignore_patterns("backups"))
    bench.clock.set("2026-12-30T12:00")
    bench.restart()
    assert forget(bench, word)["turns"] == turns
    purge(bench.lan, trash=True)
    assert bench.holding(word) == []


@pytest.mark.parametrize("layer", ["pinned", "memory"])
def test_a_text_that_was_edited_away_leaves_an_open_chat(bench, layer):
    saving = {
        "pinned": ("lan_pin", {"tag": "life"}),
        "memory": ("lan_remember", {"kind": "person"}),
    }
    tool, more = saving[layer]
    bench.turn("I am seeing Marcus", "Lovely.", (tool, more | {"content": "Is dating Marcus"}))
    assert "Marcus" in bench.turn(TASK, chat="open")[0].tail
    [entry] = bench.store.entries(layer)
    bench.lan.memories.edit(layer, entry.id, Fields("Is single"), Caller())
    forget(bench, "marcus")
    assert "Marcus" not in "".join(bench.turn("Go on", chat="open")[0])


@pytest.mark.parametrize("by", ["forget", "purge"])
def test_cues_tell_the_proposal_of_the_same_fact_in_the_other_language(bench, by):
    call = ("lan_remember", {"content": "Is allergic to walnuts", "cues": ["核桃", "过敏"]})
    _, [saved] = bench.turn("我对核桃过敏。我住在成都。", "好。", call)
    forget(bench, saved["id"]) if by == "forget" else purge(bench.lan, saved["id"])
    assert bench.contents() == ["我住在成都"]
