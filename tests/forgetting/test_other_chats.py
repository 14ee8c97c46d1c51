"""Forgetting and erasing reach turns under way, subagents, copies, and the other language."""

import json

import pytest

from lan_memory import Caller
from tests.support.entries import erase_chat, pin, purge, remember, restore
from tests.support.hooked import HookedChat
from tests.support.lans import OpenLan, files_holding

ALLERGY = "The user is allergic to walnuts"
BUSY = Caller("dsh", "busy")


def elsewhere(bench):
    return OpenLan(bench.root, clock=bench.clock)


@pytest.mark.parametrize("is_saved", [True, False])
def test_a_message_under_way_is_forgotten_and_comes_back(bench, is_saved):
    message = "Plan dinners, given my walnut allergy"
    if is_saved:
        remember(bench.lan, ALLERGY)
    bench.lan.begin_turn(BUSY, message)
    with elsewhere(bench) as other:
        result = other.call("lan_forget", {"keyword": "walnut"})
    bench.lan.end_turn(BUSY, 1, message, "<mood>Vibe: wary of walnut</mood>Three dinners.")
    assert "walnut" not in bench.told("dinners")
    bench.lan.call("lan_restore", {"id": result["trashIds"][0]})
    assert [turn["reply"] for turn in bench.search("dinners")] == ["Three dinners."]


@pytest.mark.parametrize("how", ["keyword", "id", "purge"])
@pytest.mark.parametrize(
    ("fact", "word", "answer"),
    [
        (ALLERGY, "walnut", "Pasta. I left out walnuts, given your allergy."),
        ("用户对核桃过敏", "核桃", "吃面吧。你对核桃过敏，所以没放。"),
    ],
)
def test_a_reply_under_way_does_not_bring_it_back(bench, how, fact, word, answer):
    entry, other_chat = remember(bench.lan, fact, kind="profile"), Caller("dsh", "other")
    assert word in bench.lan.begin_turn(BUSY, "What shall I cook tonight?").tail
    bench.lan.begin_turn(other_chat, "Fix the failing build")
    with elsewhere(bench) as other:
        if how == "purge":
            purge(other, entry)
        else:
            other.call("lan_forget", {"keyword": word if how == "keyword" else entry})
    bench.lan.end_turn(BUSY, 1, "What shall I cook tonight?", f"<mood>Vibe: {word}</mood>{answer}")
    bench.lan.end_turn(other_chat, 1, "Fix the failing build", "It is green.")
    assert sorted((turn["user"], turn["reply"]) for turn in bench.search()) == [
        ("Fix the failing build", "It is green."),
        ("What shall I cook tonight?", ""),
    ]
    assert word not in bench.told("cook tonight")
    assert how != "purge" or bench.holding(word) == []


def test_a_purged_sentence_leaves_a_message_under_way(bench):
    entry = remember(bench.lan, "My PIN hint is blue heron")
    message = f"{'A long log line. ' * 200}My PIN hint is blue heron. Now fix the build."
    bench.lan.begin_turn(BUSY, message)
    purge(bench.lan, entry)
    bench.lan.end_turn(BUSY, 1, message, "Done.")
    assert bench.holding("heron") == []
    assert bench.search()[0]["user"].endswith("[erased] Now fix the build.")


def test_a_namesake_under_way_stays(bench):
    remember(bench.lan, "Has a cat, Doubao")
    bench.lan.begin_turn(BUSY, "Use cat to join two files")
    bench.lan.call("lan_forget", {"keyword": "cat"})
    bench.lan.end_turn(BUSY, 1, "Use cat to join two files", "Run cat a b.")
    assert bench.search()[0]["reply"] == "Run cat a b."


def test_erasing_a_chat_takes_what_its_subagents_saved(bench):
    child = Caller("dsh", "child", parent="busy", subagent=True)
    grandchild = Caller("dsh", "grandchild", parent="child", subagent=True)
    bench.lan.begin_turn(BUSY, "Audit the merger papers")
    bench.lan.begin_turn(child, "Read the papers")
    bench.restart()
    bench.lan.call("lan_remember", {"content": "Zanzibar Ltd is the buyer"}, grandchild)
    bench.lan.call("lan_exp_record", {"category": "deals", "content": "Zanzibar signs late"}, child)
    bench.lan.call("lan_focus", {"text": "The Zanzibar deal"}, child)
    bench.lan.end_turn(BUSY, 1, "Audit the merger papers", "Done.")
    stranger = Caller("dsh", "stranger", parent="other", subagent=True)
    bench.lan.call("lan_remember", {"content": "The build needs Node 22"}, stranger)
    assert erase_chat(bench.lan, "busy", memories=True)["memories"] == 2
    assert (bench.holding("Zanzibar"), bench.contents("memory")) == (
        [],
        ["The build needs Node 22"],
    )


def test_a_subagents_subagent_is_off_the_record_with_the_chat(bench):
    bench.lan.begin_turn(BUSY, "Off the record: audit the merger papers")
    bench.lan.begin_turn(Caller("dsh", "child", parent="busy", subagent=True), "Read them")
    grandchild = Caller("dsh", "grandchild", parent="child", subagent=True)
    assert bench.lan.call("lan_remember", {"content": "A buyer"}, grandchild)["needsConfirmation"]


def test_a_restore_leaves_no_rolled_back_message_and_keeps_one_under_way(lan, data_dir, tmp_path):
    chat, busy = HookedChat(lan, tmp_path), HookedChat(lan, tmp_path, "busy")
    chat.turn("The boiler is leaking")
    backup = lan.backups.create().path
    chat.turn("My tenant is called Quillon", "Quillon, noted.")
    busy.ask("Plan the spring garden")
    restore(lan, backup)
    busy.reply()
    assert [name for name in files_holding(data_dir, "Quillon") if "chats/" in name] == []
    assert lan.history.search("garden", limit=1).total == 1


def test_forgetting_deletes_the_adapters_copy_of_a_prompt_that_holds_it(bench):
    def copy(chat):
        head, tail, _ = bench.turn("Hello there, all well?", chat=chat)[0]
        name = f"chats/host/{bench.lan.chats.told.path(chat).name}"
        bench.store.files.write_text(name, json.dumps({"head": head, "tail": tail}))
        return bench.root / name

    pin(bench.lan, "name", "Call me Robin")
    before = copy("before")
    remember(bench.lan, ALLERGY, kind="profile")
    holding = copy("holding")
    bench.lan.call("lan_forget", {"keyword": "walnuts"})
    assert (before.exists(), holding.exists()) == (True, False)
    undone = bench.changes.undo()
    holding = copy("later")
    bench.changes.undo(undone.operation)
    assert (before.exists(), holding.exists()) == (True, False)


def test_only_the_usual_persona_serves_a_chat_while_lan_is_down(lan, api):
    def serves(chat):
        return api.post("/host/turns/begin", json={"session": chat}).json()["forAnyChat"]

    story = lan.persona_editor.create(Caller(), "Mira", "A lighthouse keeper.").id
    lan.persona_editor.set_own_memory(Caller(), story, own=True)
    lan.casting.use(story, Caller(), chat="tale")
    lan.casting.use("plain", Caller(), chat="plain")
    assert list(map(serves, ["usual", "tale", "plain"])) == [True, False, False]
    lan.personas.use(story)
    assert not serves("new")


@pytest.mark.parametrize("how", ["purge", "forget"])
@pytest.mark.parametrize(
    ("said", "saved", "is_same_turn"),
    [
        ("我对花生过敏。", {"content": "The user is allergic to peanuts"}, True),
        ("I am allergic to peanuts.", {"content": "用户对花生过敏"}, True),
        ("我对花生过敏。", {"content": "Is allergic to peanuts", "cues": ["花生", "过敏"]}, False),
        ("I am allergic to peanuts.", {"content": "对花生过敏", "cues": ["peanut allergy"]}, False),
    ],
)
def test_a_proposal_of_the_same_fact_in_the_other_language_goes(
    bench, how, said, saved, is_same_turn
):
    bench.turn("我住在杭州。I live in Porto.", chat="other")
    others, save = bench.contents(), ("lan_remember", saved)
    _, results = bench.turn(said, "Noted.", *[save] * is_same_turn)
    assert len(bench.contents()) == len(others) + 1 > 1
    entry = (results or [bench.lan.call(*save)])[0]["id"]
    purge(bench.lan, entry) if how == "purge" else bench.lan.call("lan_forget", {"keyword": entry})
    assert bench.contents() == others


def test_a_secret_in_a_hooked_turn_shows_in_the_status_of_any_process(lan, data_dir, tmp_path):
    HookedChat(lan, tmp_path).turn("Connect with password = hunter2-Xy9z and list the tables")
    with OpenLan(data_dir) as other:
        assert other.status()["parts"]["continuity"]["lastSecrets"]["kinds"] == ["password"]
