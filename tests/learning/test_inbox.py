from datetime import timedelta

import pytest

from lan_memory.caller import Caller
from lan_memory.chats.turn import Turn
from lan_memory.errors import InvalidInputError, NotFoundError

USER = Caller("cli")
SHOP = "shop-1a2b3c4d"


def pending(bench):
    return [entry.id for entry in bench.store.entries("inbox")]


def remember(bench, content, **fields):
    with bench.store.change(USER, "remember") as draft:
        return draft.add("memory", {"content": content, **fields})


def test_accepting_makes_a_memory_that_says_where_it_came_from(bench):
    bench.say("I live in Porto.", project="p-1")
    assert bench.contents("memory") == []
    accepted = bench.lan.inbox.accept(pending(bench), USER)
    row = bench.store.get("memory", accepted.ids[0]).row
    assert (row["content"], row["app"], row["session"]) == ("I live in Porto", "dsh", "a")
    assert "scope" not in row
    assert bench.contents() == bench.lan.trash.items() == []
    bench.changes.undo()
    assert (bench.contents(), bench.contents("memory")) == (["I live in Porto"], [])


def test_an_edit_is_masked_and_the_first_wording_does_not_come_back(bench):
    bench.say("I live in Porto.")
    edit = "Home: Foz. The door password is hunter2"
    accepted = bench.lan.inbox.accept(pending(bench), USER, content=edit, scope=SHOP)
    bench.say("I live in Porto.")
    assert (accepted.secrets, bench.holding("hunter2"), bench.contents()) == (("password",), [], [])
    assert bench.store.get("memory", accepted.ids[0]).scope == SHOP


def test_a_bad_request_changes_nothing(bench):
    bench.say("I live in Porto. I speak French.")
    with pytest.raises(NotFoundError):
        bench.lan.inbox.accept([*pending(bench), "gone"], USER)
    with pytest.raises(InvalidInputError, match="single id"):
        bench.lan.inbox.accept(pending(bench), USER, content="x")
    with pytest.raises(InvalidInputError, match="'shop' is not a project's id"):
        bench.lan.inbox.accept(pending(bench), USER, scope="shop")
    assert (len(bench.contents()), bench.contents("memory")) == (2, [])


def test_a_rejected_fact_is_not_proposed_again(bench):
    bench.say("I live in Porto.")
    bench.lan.inbox.reject(pending(bench), USER)
    bench.say("btw, I now live in porto!", chat="b")
    assert bench.lan.trash.expire(bench.clock() + timedelta(days=1)) == 1
    bench.say("I live in Porto", chat="c")
    assert bench.contents() == []


@pytest.mark.parametrize("forgotten", [False, True])
@pytest.mark.parametrize(
    ("stored", "said"),
    [("The user lives in Porto.", "I live in Porto"), ("用户对花生过敏", "我对花生过敏")],
)
def test_a_known_or_forgotten_fact_is_not_proposed(bench, stored, said, forgotten):
    entry = remember(bench, stored)
    if forgotten:
        with bench.store.change(USER, "forget") as draft:
            draft.remove(entry)
    bench.say(said)
    assert (bench.contents(), bench.faults()) == ([], [])


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("The user likes coffee", "I don't like coffee"),
        ("I prefer tabs over spaces", "I prefer spaces over tabs"),
        ("我喜欢香菜", "我不喜欢香菜"),
        # Part of a word is not to be taken for a filler.
        ("我们项目后端用 TypeScript", "我们项目前端用 TypeScript"),
        ("我们的订单服务用 Go", "我们的用户服务用 Go"),
        ("Our billing service uses Go", "Our user service uses Go"),
        ("我是日照人", "我是日本人"),
    ],
)
def test_a_fact_that_differs_from_a_stored_one_is_proposed(bench, stored, said):
    remember(bench, stored)
    bench.say(said)
    assert bench.contents() == [said]


def test_a_fact_recalled_in_twenty_turns_is_still_one_fact(bench):
    bench.set(inbox_auto_accept=True)
    bench.say("I live in Porto.")
    for _ in range(20):
        recalled = "<lan-recalled>\nI live in Porto. I speak French.\n</lan-recalled>"
        bench.say(f"{recalled}\nAnd the weather?", "I live in Porto. I love Porto, as you do.")
    assert bench.contents("memory") == ["I live in Porto"]
    assert bench.contents() == bench.contents("pinned") == bench.holding("French") == []


def test_each_project_keeps_its_own_fact(bench):
    for project in ("p-1", "p-2", "p-1"):
        bench.say("We deploy with Docker.", project=project)
    assert [entry.scope for entry in bench.store.entries("inbox")] == ["p-1", "p-2"]


def test_a_bare_undo_passes_over_proposals(bench):
    remember(bench, "A note")
    bench.say("I live in Porto.")
    bench.changes.undo()
    assert (bench.contents(), bench.contents("memory")) == (["I live in Porto"], [])


def test_a_full_inbox_says_so(bench, monkeypatch):
    monkeypatch.setattr("lan_memory.learning.inbox.MAX_PENDING", 2)
    towns = ("Porto", "Porto", "Graz", "Oslo")
    messages = [Turn(session="a", at=bench.clock(), user=f"I live in {town}") for town in towns]
    rows = bench.lan.inbox.proposals(messages)
    assert [row["content"] for row in rows] == ["I live in Porto", "I live in Graz"]
    bench.say("I live in Porto. I speak French. I own a boat.")
    assert len(bench.contents()) == 2
    assert "The inbox is full" in bench.faults()[0]
