"""A persona for each chat, stories that keep apart, and the bond."""

import json

import pytest

from lan_memory import Caller, LanError
from lan_memory.persona.cards import read_card
from tests.persona.cards import card
from tests.support.entries import add_many, erase_chat, pin, remember

SHOP = "shop-1a2b3c4d"
USER = Caller()


@pytest.fixture
def mira(bench):
    """An imported card, which speaks in the chat `story`."""
    persona = bench.lan.persona_editor.import_card(read_card(json.dumps(card(3)).encode()), USER)
    bench.lan.casting.use(persona.id, USER, chat="story")
    return persona


def noting(kind, quote, content):
    return {"bond": [{"message": 1, "kind": kind, "quote": quote, "content": content}]}


def bond_after(bench, message, reply, answer, **where):
    bench.use_model(answer)
    bench.turn(message, reply, **where)
    bench.lan.learn()
    return [note.text for note in bench.lan.bonds.get("lan").notes]


def test_a_chat_then_its_project_then_the_setting_and_other_chats_keep_their_prompt(bench):
    lan = bench.lan
    before = {chat: bench.turn("hello", chat=chat, project=SHOP)[0] for chat in "ab"}
    lan.casting.use("plain", USER, chat="a")
    after = {chat: bench.turn("go on", chat=chat, project=SHOP)[0] for chat in "ab"}
    assert (after["a"].head == before["a"].head, after["b"][:2] == before["b"][:2]) == (False, True)
    lan.casting.use("plain", USER, project=SHOP)
    lan.casting.use("lan", USER, chat="b")
    speakers = [
        lan.casting.placed(Caller("dsh", *who)).persona
        for who in [("c", SHOP), ("b", SHOP), ("c", None)]
    ]
    assert speakers == ["plain", "lan", "lan"]


def test_nothing_crosses_between_a_story_and_the_users_life(bench, mira):
    pin(bench.lan, "name", "Call me Zbigniew")
    lesson = ("lan_exp_record", {"category": "castle", "content": "Zbigniew castle lesson"})
    save = ("lan_remember", {"content": "Zbigniew works at the castle", "kind": "profile"})
    _, [real, _] = bench.turn(
        "Zbigniew here, fix the castle website", "Ok.", save, lesson, project=SHOP, mood="Zbigniew"
    )
    bench.lan.learn()
    bench.use_model(
        {
            "facts": [{"message": 1, "quote": "I am Dame Ysolde", "content": "Is Dame Ysolde"}],
            "summary": "Ysolde rides",
        }
    )
    save = ("lan_remember", {"content": "Ysolde holds the castle", "scope": "global"})
    calls = save, ("lan_focus", {"text": "Ysolde's siege"})
    _, [told, _] = bench.turn(
        "I am Dame Ysolde of the castle", "Hail.", *calls, chat="story", project=SHOP, mood="Ysolde"
    )
    bench.lan.learn()
    assert "Zbigniew" not in str(bench.model.questions[0])
    bench.lan.casting.use(mira.id, USER, chat="sequel")
    story, work = bench.told("castle", "sequel", SHOP), bench.told("castle", "work", SHOP)
    assert ("Zbigniew" in story, "Is Dame Ysolde" in story, "Ysolde's siege" in story) == (
        False,
        True,
        True,
    )
    assert ("Ysolde" in work, "Zbigniew works" in work) == (False, True)
    for chat, entry in (("story", real), ("work", told)):
        with pytest.raises(LanError, match="No entry"):
            bench.lan.call("lan_update", {"id": entry["id"], "content": "x"}, session=chat)
        assert bench.lan.call("lan_forget", {"keyword": entry["id"]}, session=chat)["removed"] == 0


def test_a_storys_branch_subagent_and_forgetting_stay_inside_it(bench, mira):
    remember(bench.lan, "Use yarn", kind="instruction")
    bench.turn("The dragon ticket is due", chat="work")
    bench.turn("A dragon lands", chat="branch", parent="story")
    bench.lan.casting.use(None, USER, chat="story")
    child = Caller("dsh", "child", subagent=True, parent="branch")
    assert bench.lan.call("lan_list", {}, child)["items"] == []
    assert bench.lan.call("lan_forget", {"keyword": "dragon"}, session="branch")["turns"] == 1
    assert [item["session"] for item in bench.search("dragon")] == ["work"]
    with pytest.raises(LanError, match="no pins"):
        bench.lan.call("lan_pin", {"tag": "a", "content": "b"}, session="branch")


def test_a_chat_that_leaves_a_story_takes_no_notes_along(bench, mira):
    bench.turn("Ysolde rides out to the northern castle", chat="story")
    bench.lan.casting.use("lan", USER, chat="story")
    bench.turn("ok then", chat="story")
    bench.turn("yes", chat="story")
    assert "Ysolde" not in bench.told("hello")


def test_a_story_stays_apart_while_its_persona_is_damaged(bench, mira):
    remember(bench.lan, "Lives in Porto", kind="profile")
    (bench.root / "personas" / f"{mira.id}.json").write_text("{")
    assert "Porto" not in bench.told("where do I live", "story")


def test_a_persona_can_be_given_the_users_memory_and_an_older_card_has_it(bench, mira):
    remember(bench.lan, "Lives in Porto", kind="profile")
    assert "Porto" not in bench.turn("hello", chat="story")[0].tail
    bench.lan.persona_editor.set_own_memory(USER, mira.id, own=False)
    assert "Porto" in bench.turn("hello", chat="story")[0].tail
    (bench.root / "personas" / f"{mira.id}.json").unlink()
    assert not bench.lan.personas.get(mira.id).own_memory


@pytest.mark.parametrize(("stored", "met"), [(0, "2026-03-14"), (1, "2025-11-02")])
def test_the_first_meeting_is_today_or_the_oldest_entry_and_then_stays(bench, stored, met):
    for entry in add_many(bench.lan, ["An old note"] * stored):
        with bench.store.change(USER, "edit") as draft:
            draft.replace(entry, entry.row | {"created_at": "2025-11-02T12:00:00Z"})
    bench.turn("Fix the build please")
    bench.clock.advance(days=9)
    bench.lan.casting.use("plain", USER, chat="c")
    assert f"You first met on {met}." in bench.turn("hello", chat="b")[0].tail
    assert "You first met on 2026-03-23, the day" in bench.turn("hello", chat="c")[0].tail


def test_a_note_rests_on_its_turn_and_follows_forgetting_and_erasure(bench):
    promise = noting("promise", "I will quiz you on verbs", "You promised a quiz on verbs")
    assert bond_after(bench, "Help with my Portuguese", "I will quiz you on verbs.", promise)
    assert "you promised: You promised a quiz" in bench.turn("hello", chat="b")[0].tail
    bench.lan.call("lan_forget", {"keyword": "Portuguese"})
    assert "quiz" not in bench.turn("hello", chat="b")[0].tail
    bench.changes.undo()
    assert "quiz" in bench.turn("hello", chat="c")[0].tail
    erase_chat(bench.lan, "a")
    assert bench.holding("quiz") == []


@pytest.mark.parametrize(
    "answer",
    [
        noting("promise", "I will bake a cake", "You promised a cake"),
        noting("taste", "I love jazz", "You love jazz"),
        noting("moment", "I live in Porto", "They live in Porto"),
        noting("taste", "Rain is the best weather", "You like rain in Bergen"),
        noting("fact", "Rain is the best weather", "You like rain"),
        noting("moment", "tuba practice", "The user has tuba practice")
        | {"facts": [{"message": 1, "quote": "tuba practice", "content": "Has tuba practice"}]},
    ],
)
def test_a_note_that_is_unquoted_invented_or_about_the_user_is_dropped(bench, answer):
    said = "I live in Porto. I love jazz. Off to tuba practice"
    assert bond_after(bench, said, "Rain is the best weather.", answer) == []


def test_the_bond_keeps_its_budget_and_a_promise_among_many_moments(bench):
    bond_after(
        bench, "Please do", "I will nag daily.", noting("promise", "I will nag", "Nag daily")
    )
    for letter in "abcdefghijkl":
        text = " ".join(f"{letter * 3}{other}" for other in "bcdfghjklmnpqrtvwxz")
        bond_after(bench, "Go on then", text, noting("moment", text, text))
    parts = bench.lan.prompts.preview(bench.lan.turns.picture(USER, "")).parts
    [part] = (part for part in parts if part.name == "bond")
    assert (part.size <= 1024, "Nag daily" in part.text, "lllb" in part.text) == (True, True, True)


def test_the_commands_and_routes(lan, api, cli):
    lan.end_turn(Caller("dsh", "a"), 1, "Fix the build please", "Done.")
    cli("persona", "use", "plain", "--chat", "a")
    assert "no chat typo" in cli("persona", "use", "plain", "--chat", "typo", code=1).stderr
    assert api.put("/casting", json={"id": "plain", "project": SHOP}).json()["chats"] == {
        "a": "plain"
    }
    assert api.put("/persona/memory", json={"id": "plain", "ownMemory": True}).json()["persona"][
        "ownMemory"
    ]
    (lan.data_dir / "bond" / "lan.json").write_text('{"notes": [{"id": "n", "text": "A joke"}]}')
    cli("persona", "bond", "--note", "n", "--text", "The duck joke", "--met", "2025-01-02")
    bond = api.get("/persona/bond").json()
    assert (bond["met"], bond["notes"][0]["text"]) == ("2025-01-02", "The duck joke")
    assert api.delete("/persona/bond", params={"note": "n"}).json()["notes"] == []


def test_a_stand_in_keeps_the_notes_of_a_story_apart_from_its_own(bench, mira):
    said = "Tell me about the weather"
    bond_after(bench, said, "I adore fog.", noting("taste", "I adore fog", "You adore fog"))
    (bench.root / "personas" / f"{mira.id}.json").write_text("{")
    vow = noting("promise", "I will guard the keep", "You vowed to guard the keep")
    assert len(bond_after(bench, said, "I will guard the keep.", vow, chat="story")) == 2
    assert "fog" not in str(bench.model.questions[-1]) + bench.told("hello", "story")
    assert "guard" not in bench.told("hello")


def test_forgetting_a_fact_of_the_users_life_takes_no_turn_of_a_story(bench, mira):
    remember(bench.lan, "Has a cat, Doubao")
    bench.turn("I open the tavern door", "A cat sleeps by the fire.", chat="story")
    assert bench.lan.call("lan_forget", {"keyword": "cat"})["removed"] == 1
    assert len(bench.search("tavern")) == 1
