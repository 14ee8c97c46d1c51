"""What the apps' chats are told, and what is kept of them."""

import json

import pytest

from lan_memory.caller import Caller, project_id
from lan_memory.edges.cli.mcp import start_background_work
from lan_memory.edges.dsh.hook_times import record_hook
from lan_memory.persona.cards import read_card
from lan_memory.text.budget import byte_size, utf16_size
from tests.persona.cards import card
from tests.support.entries import add_many, erase_chat
from tests.support.hooked import HookedChat

WORK = "Please move the billing module to the new invoice tables"


@pytest.fixture
def open_chat(bench, tmp_path):
    def opened(session="chat", app="claude-code", folder="shop"):
        (tmp_path / folder).mkdir(exist_ok=True)
        return HookedChat(bench.lan, tmp_path / folder, session, app)

    return opened


@pytest.fixture
def chat(open_chat):
    return open_chat()


def remember(bench, content, **fields):
    return bench.lan.call("lan_remember", {"content": content} | fields)["id"]


def pin(bench, content):
    bench.lan.call("lan_pin", {"tag": "rule", "content": content})


def kept(bench):
    return sorted((item["user"], item["reply"]) for item in bench.search())


def test_the_start_tells_all_once_and_a_compaction_tells_it_again(bench, chat):
    pin(bench, "Use pnpm")
    remember(bench, "Is vegetarian", kind="preference")
    remember(bench, "Dentist", kind="plan", on="2026-03-15")
    bench.say(WORK, project=project_id(chat.folder))
    first = chat.start()
    assert all(text in first for text in ("Use pnpm", "vegetarian", "Dentist", WORK))
    assert chat.turn("hello") == chat.start("resume") == ""
    assert chat.start("compact") == first
    pin(bench, "Write tests")
    later = chat.ask("go on")
    assert "Write tests" in later and "Use pnpm" not in later


def test_each_message_recalls_for_its_own_project(bench, open_chat):
    bench.set(profile_bytes=0)
    shop, blog = open_chat("a"), open_chat("b", folder="blog")
    shop.call("lan_remember", {"content": "Staging deploys need the VPN", "scope": "project"})
    assert "VPN" not in blog.ask("how do staging deploys work?")
    assert "VPN" in shop.turn("how do staging deploys work?")
    assert "VPN" not in shop.ask("and staging deploys again?")


def test_a_turn_is_kept_whole_and_masked_for_the_next_chat(bench, chat):
    key, long = "sk-" + "3f9a1c07be5d42e8a6b0c9d17e24f583", "Then check every row. " * 200
    chat.ask(f"{WORK}. My key is {key}. {long}The end.")
    assert bench.holding(key) == []
    bench.restart()
    HookedChat(bench.lan, chat.folder).reply("Moved it.")
    (turn,) = bench.search()
    assert (turn["user"][-8:], turn["reply"]) == ("The end.", "Moved it.")
    assert WORK in bench.digest(project=project_id(chat.folder))
    assert bench.digest() == "" and bench.holding(key) == []


def test_an_interrupted_turn_is_kept_once_with_no_reply(bench, chat):
    chat.ask("First rename the module")
    chat.turn("No, split it in two instead", "Split.")
    chat.reply("Another hook made me go on.")
    chat.ask("Now delete the old one")
    chat.event("SessionEnd")
    assert kept(bench) == [
        ("First rename the module", ""),
        ("No, split it in two instead", "Split."),
        ("Now delete the old one", ""),
    ]


def test_a_message_in_mid_turn_joins_that_turn_and_its_privacy(bench, open_chat):
    chat = open_chat(app="codex")
    for first in ("Rename the module", "Don't save this: I am ill"):
        chat.ask(first)
        chat.event("UserPromptSubmit", prompt="and its tests")
        chat.reply()
    assert kept(bench) == [("Rename the module\n\nand its tests", "Done.")]


def test_subagents_and_notifications_are_not_the_user(bench, chat):
    pin(bench, "Use pnpm")
    chat.ask(WORK)
    assert chat.event("UserPromptSubmit", prompt="I live in Oslo", agent_id="sub") == ""
    chat.event("Stop", last_assistant_message="Oslo it is.", agent_id="sub")
    chat.reply()
    assert chat.turn("<task-notification>I live in Oslo</task-notification>", "Oslo.") == ""
    assert (kept(bench), bench.holding("Oslo")) == ([(WORK, "Done.")], [])


def test_off_the_record_nothing_is_kept_and_a_tool_needs_the_users_word(bench, chat, open_chat):
    assert "off the record" in chat.ask("off the record: I am seeing a therapist")
    assert chat.call("lan_remember", {"content": "Sees a therapist"})["needsConfirmation"]
    assert chat.call("lan_remember", {"content": "A therapist"}, agent_id="s")["needsConfirmation"]
    assert open_chat("other").call("lan_remember", {"content": "Likes tea"})["ok"]
    assert "off the record" in chat.start("compact")
    assert "off the record" in open_chat("copy").start("fork")
    assert "off the record" not in open_chat("far", folder="blog").start("fork")
    assert bench.holding("therapist") == []
    chat.reply("A therapist can help.")
    assert "back on the record" in chat.turn("back on the record")
    chat.turn(WORK)
    assert bench.holding("therapist") == [] and (WORK, "Done.") in kept(bench)


def test_the_model_can_take_a_turn_off_the_record(bench, chat):
    chat.ask("Between us, my manager is leaving")
    assert chat.call("lan_off_record", {})["ok"]
    chat.reply()
    assert bench.holding("manager") == []


def test_a_saved_fact_has_its_turn_and_both_go_when_it_is_forgotten(bench, chat, open_chat):
    chat.ask("Walnuts make my throat swell, so plan the team dinner without them")
    chat.call("lan_remember", {"content": "Has a nut allergy", "kind": "profile"})
    chat.reply()
    other = open_chat("other", "codex")
    assert "nut allergy" in other.start()
    other.ask("Please forget what I said about my nut allergy")
    assert other.call("lan_forget", {"keyword": "allergy"})["removed"] == 1
    other.reply("The nut allergy is forgotten.")
    assert "do not use it" in other.ask("thanks")
    assert "nut" not in (open_chat("new").start() + bench.told("dinner")).lower()


def test_erasing_a_chat_takes_a_message_that_waits_for_its_reply(bench, chat):
    chat.turn(WORK)
    chat.ask("The zebra project starts in May")
    erase_chat(bench.lan, "chat")
    chat.reply()
    assert bench.holding("zebra") == []


def test_with_the_journal_off_a_waiting_message_stays_off_the_disk(bench, chat):
    bench.set(journal=False)
    chat.ask("I live in Porto")
    assert bench.holding("Porto") == []
    chat.reply()
    assert bench.contents() == ["I live in Porto"]


def test_only_a_chosen_model_learns_and_the_status_says_so(bench, chat):
    assert bench.lan.status()["notes"] == []
    bench.lan.models.habits.note_turn("the model of DSH")
    chat.turn("I live in Porto")
    status = bench.lan.status()
    assert "Only the rules learn from turns in Claude Code" in status["notes"][0]
    assert (status["faults"], bench.contents()) == ([], ["I live in Porto"])
    bench.use_model({"facts": [{"message": 1, "quote": "I keep bees", "content": "Keeps bees"}]})
    chat.turn("I keep bees")
    bench.lan.learn()
    assert (bench.contents("memory"), bench.lan.status()["notes"]) == (["Keeps bees"], [])


@pytest.mark.parametrize("has_dsh", [False, True])
def test_the_apps_mcp_process_learns_and_leaves_upkeep_to_dsh(bench, chat, monkeypatch, has_dsh):
    monkeypatch.setattr(bench.lan.scheduler, "spawn", lambda *_: None)  # The test ticks.
    bench.use_model({"facts": [{"message": 1, "quote": "I keep bees", "content": "Keeps bees"}]})
    pin(bench, "Use pnpm")
    chat.turn("I keep bees")
    if has_dsh:
        record_hook(bench.root, "prompt")
    start_background_work(bench.lan)
    bench.tick(minutes=3)
    assert (bench.contents("memory"), bool(bench.lan.backups.all())) == (
        ["Keeps bees"],
        not has_dsh,
    )


def test_the_voice_is_an_opt_in_and_has_no_mood(bench, chat):
    soul = bench.lan.personas.get().soul.strip()
    assert soul not in chat.start() + chat.turn(WORK)
    assert not (bench.root / "bond").exists()
    bench.set(persona_in_apps=True)
    told = [chat.turn(f"{WORK} {n}", "<mood>\nVibe: sly\n</mood>\nOk." * n) for n in (0, 1, 0)]
    assert soul in told[0] and "<mood>" not in told[0] and told[1:] == ["", ""]
    assert bench.lan.chats.courses.get("chat").lapses.kept_since is None
    assert bench.holding("Vibe: sly") == bench.faults() == []
    bench.set(persona_in_apps=False)
    assert "no longer applies" in chat.ask("go on")


@pytest.mark.parametrize("has_voice", [False, True])
def test_a_story_is_never_told_there(bench, chat, has_voice):
    pin(bench, "Use pnpm")
    story = bench.lan.persona_editor.import_card(read_card(json.dumps(card(3)).encode()), Caller())
    bench.lan.casting.use(story.id, Caller(), project=project_id(chat.folder))
    bench.set(persona=story.id, persona_in_apps=has_voice)
    told = chat.start() + chat.ask(WORK)
    saved = chat.call("lan_remember", {"content": "Likes tea"})
    chat.reply()
    assert "Use pnpm" in told and story.own_memory and story.name not in told
    assert (bench.lan.personas.get("lan").soul.strip() in told) == has_voice
    assert bench.store.get("memory", saved["id"]).scope == "global"
    assert bench.search()[0]["project"] == project_id(chat.folder)


@pytest.mark.parametrize(("app", "size"), [("claude-code", utf16_size), ("codex", byte_size)])
@pytest.mark.parametrize("filler", ["word " * 18, "很长的一句话" * 5], ids=["en", "zh"])
def test_what_finds_no_room_is_left_whole_for_the_next_note(bench, open_chat, app, size, filler):
    bench.set(persona_in_apps=True, profile_bytes=16_000)
    pins = [f"Rule {n} {filler}end" for n in range(34)]
    facts = [f"Taste {n} {filler}end" for n in range(130)]
    remember(bench, "Never force-push", kind="instruction")
    add_many(bench.lan, pins, "pinned")
    with bench.store.change(Caller(), "import") as draft:
        for text in facts:
            draft.add("memory", {"content": text, "kind": "preference"})
    chat = open_chat(app=app)
    notes = [chat.start(), *(chat.turn("ok") for _ in range(3))]
    assert max(map(size, notes)) <= 10_000
    assert all(text in notes[0] for text in [*pins, "Never force-push"])
    for text in [*pins, *facts, "<lan-agenda>", bench.lan.personas.get().soul.strip()]:
        assert "".join(notes).count(text) == 1, text
    assert chat.ask("ok") == ""
