"""What is forgotten reaches no model, comes back with a restore, and takes nothing else."""

import json

import pytest

from lan_memory import Caller
from tests.support.entries import contents, pin, remember

DINNERS = "Plan three dinners, given my walnut allergy"
SAVE = ("lan_remember", {"content": "The user is allergic to walnuts"})
TASK = "Migrate the billing service to Postgres"


def forget(bench, keyword, chat="asks", **more):
    call = ("lan_forget", {"keyword": keyword} | more)
    return bench.turn(f"Please forget about {keyword}", "Done.", call, chat=chat)[1][0]


@pytest.mark.parametrize("by", ["keyword", "id", "page"])
def test_the_turn_its_mood_and_the_digest_go_with_an_entry_and_come_back_with_it(bench, by):
    bench.turn(TASK, chat="other", mood="steady")
    _, [saved] = bench.turn(DINNERS, "Three walnut-free dinners.", SAVE, mood="wary of walnut")
    assert bench.told("dinner allergy").count("walnut") >= 4
    if by == "page":
        bench.lan.forgetting.remove("memory", saved["id"], Caller())
    else:
        result = forget(bench, "walnuts" if by == "keyword" else saved["id"][-6:])
        assert (result["removed"], result["turns"]) == (1, 1)
        assert "cannot reach" in result["note"]
    bench.restart()
    told = bench.told("dinner allergy billing")
    assert "walnut" not in told
    assert TASK in told
    assert "steady" in told
    bench.lan.call("lan_restore", {"id": saved["id"]})
    assert bench.told("dinner allergy").count("walnut") >= 4


def test_undo_and_redo_move_the_turns_with_the_entry(bench):
    bench.turn(DINNERS, "Three dinners.", SAVE)
    forget(bench, "walnuts")
    undone = bench.changes.undo()
    assert (len(undone.reverted), len(bench.search("dinners"))) == (1, 1)
    bench.changes.undo(undone.operation)
    assert bench.search("dinners") == bench.contents("memory") == []


def test_a_fact_that_was_saved_a_turn_after_it_was_said_takes_both_turns(bench):
    bench.turn("My landlord Okonkwo raised the rent again", "That is steep.")
    bench.turn(TASK)
    save = ("lan_remember", {"content": "The user's landlord Okonkwo raised the rent"})
    _, [saved] = bench.turn("Oh, and remember what I said before", "Saved.", save)
    bench.lan.forgetting.remove("memory", saved["id"], Caller())
    assert [item["user"] for item in bench.search()] == [TASK]


def test_a_reply_that_brought_the_fact_up_goes_and_a_namesake_stays(bench):
    bench.turn(
        "My cat is called Doubao", "Nice.", ("lan_remember", {"content": "Has a cat, Doubao"})
    )
    bench.turn("Any gift ideas for me?", "A toy for your cat, perhaps.", chat="b")
    bench.turn("Use cat to join two files", "Here is the command.", chat="c")
    result = forget(bench, "cat")
    assert (result["turns"], result["stillMentioned"]) == (2, 1)
    assert [item["session"] for item in bench.search()] == ["c"]


def test_what_was_only_said_can_be_forgotten_listed_and_restored(bench):
    bench.turn("I had a row with Marcus about the loan", "Ouch.", mood="sorry about Marcus")
    bench.turn(TASK, chat="b")
    result = forget(bench, "marcus")
    assert (result["removed"], result["turns"]) == (0, 1)
    assert "Marcus" not in bench.told("the row about the loan")
    assert bench.lan.call("lan_restore", {"id": result["trashIds"][0]})["restored"] == 1
    assert (bench.contents("memory"), len(bench.search("loan"))) == ([], 1)


def test_many_turns_need_the_users_word_and_the_request_is_not_kept_meanwhile(bench):
    for number in range(6):
        bench.turn(f"Marcus called for the {number}th time")
    assert forget(bench, "Marcus")["needsConfirmation"]
    assert len(bench.search("Marcus")) == 6
    assert forget(bench, "Marcus", confirm=True)["turns"] == 6
    assert bench.search("Marcus") == []


def test_an_earlier_wording_is_forgotten_from_the_entry_and_from_an_open_chat(bench):
    save = ("lan_remember", {"content": "The user is dating Marcus", "kind": "profile"})
    _, [saved] = bench.turn("I am seeing Marcus now", "Lovely.", save)
    assert "Marcus" in bench.told("hello", chat="open")
    update = ("lan_update", {"id": saved["id"], "content": "The user is single"})
    bench.turn("We split up last night", "I am sorry.", update, chat="b")
    result = forget(bench, "Marcus")
    assert (result["removed"], result["earlierWordings"]) == (0, 1)
    for chat in ("open", "new"):
        told = bench.told("who am I dating", chat=chat)
        assert "Marcus" not in told
        assert "single" in told
    bench.lan.call("lan_restore", {"keyword": "Marcus"})
    assert bench.store.get("memory", saved["id"]).wordings[1] == "The user is dating Marcus"


def test_only_a_chat_whose_prompt_holds_it_gets_a_new_one(bench):
    before = bench.turn("hello there, first", chat="before")[0]
    pin(bench.lan, "diet", "Never suggest walnuts")
    holding = bench.turn("hello there, second", chat="holding")[0]
    assert "walnuts" in holding.tail
    assert "walnuts" in bench.turn("go on", chat="before")[0].note
    bench.lan.call("lan_unpin", {"keyword": "walnuts"})
    assert "walnuts" not in "".join(bench.turn("go on", chat="holding")[0])
    after = bench.turn("go on", chat="before")[0]
    assert (after.tail, "walnuts" in after.note, "forgotten" in after.note) == (
        before.tail,
        False,
        True,
    )


def test_the_result_names_a_pin_that_still_says_it(bench):
    pin(bench.lan, "diet", "Never suggest walnuts")
    remember(bench.lan, "Dislikes walnuts in bread")
    assert "lan_unpin" in forget(bench, "walnuts")["note"]


def test_a_waiting_proposal_goes_too(bench):
    bench.turn("I am allergic to walnuts.")
    assert bench.contents()
    forget(bench, "walnuts")
    assert bench.contents() == []


def test_the_turns_stay_forgotten_when_the_trash_expires(bench):
    bench.set(journal_days=0)
    bench.turn(DINNERS, "Three dinners.", SAVE)
    bench.turn("I had a row with Marcus about the loan", chat="b")
    forget(bench, "walnuts")
    forget(bench, "Marcus")
    for _ in range(35):
        bench.tick(days=1)
    assert bench.lan.trash.items() == bench.search() == []
    assert "forgotten.jsonl" not in bench.holding("Marcus")


def test_an_export_leaves_out_what_is_forgotten(bench):
    bench.turn(
        DINNERS, "Three dinners.", SAVE, ("lan_focus", {"text": "walnut menu"}), mood="walnut"
    )
    bench.turn(TASK, chat="b")
    forget(bench, "walnuts")
    exported = b"".join(bench.lan.exporter.export()).decode()
    assert ("walnut" in exported, TASK in exported) == (False, True)


def test_a_mood_is_not_sent_once_its_turn_has_expired_and_has_its_own_retention(bench):
    bench.turn(DINNERS, mood="wary of walnuts")
    bench.clock.advance(days=40)
    assert "walnut" not in "".join(bench.lan.begin_turn(Caller("dsh", "b"), "hello"))
    bench.set(mood_days=42)
    for _ in range(5):
        bench.tick(days=1)
    assert bench.holding("wary of") == []


def test_the_command_and_the_route(lan, api, cli):
    lan.end_turn(Caller("dsh", "a"), 1, "I had a row with Marcus about the loan", "Ouch.")
    lan.end_turn(Caller("dsh", "a"), 2, "Ottilie is late with the rent again", "Ouch.")
    assert "1 turn of past chats" in cli("forget", "Marcus").stdout
    assert api.post("/forget", json={"keyword": "Ottilie"}).json()["turns"] == 1
    trash = json.loads(cli("trash", "--json").stdout)["items"]
    assert [item["row"]["content"] for item in trash] == ["Ottilie", "Marcus"]
    cli("restore", trash[1]["id"])
    assert (api.get("/history").json()["count"], contents(lan)) == (1, [])
