"""The rules of the slash commands. `tests/client_ui/test_in_chat.py` types them into real DSH."""

import re

import pytest

from lan_memory import Caller
from lan_memory.edges.slash import COMMANDS, find_command
from tests.support.entries import add_many, pin, remember

# Those of DSH 0.2, the page's own included.
HOSTS_NAMES = {"compact", "export", "feedback", "file", "goal", "model", "permission", "plan"}


@pytest.fixture
def run(bench):
    def run(line, chat="a", language=None, ok=True):
        name, _, text = line[1:].partition(" ")
        answer = find_command(name).run(bench.lan, Caller("dsh", chat), text, language)
        assert answer["ok"] == ok, answer
        return answer["text"]

    return run


@pytest.fixture
def story(bench, run):
    bench.lan.persona_editor.set_own_memory(Caller(), "plain", own=True)
    assert "memory of its own" in run("/persona plain", "story")


def test_no_name_is_the_hosts():
    assert HOSTS_NAMES.isdisjoint(command.name for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_each_answers_in_either_language(bench, command):
    def has_chinese(language):
        answer = command.run(bench.lan, Caller("dsh", "a"), "", language)
        return bool(re.search("[一-鿿]", answer["text"]))

    assert [has_chinese("en"), has_chinese("zh"), has_chinese(None)] == [False, True, False]


def test_a_chinese_answer_has_no_english_but_the_users_own(bench, run):
    own = "The trash is empty. Nothing was changed."
    assert run(f"/remember {own}", language="zh") == f"记住了：{own}"
    assert own in run("/about-me", language="zh")
    bench.turn("My kayak leaks", "Oh.", ("lan_remember", {"content": "The kayak leaks"}))
    assert run("/forget kayak", language="zh").startswith("已忘掉 1 条记忆和 1 轮对话。可以到")
    assert run("/dream", language="zh").startswith("整理完成：应用了 0 项变更，0 项等你确认。")
    assert run(f"/remember {'x' * 100_001}", language="zh", ok=False).startswith("没有成功。")


def test_remember_masks_a_secret_and_keeps_a_repeat_once(bench, run):
    answer = run("/remember my wifi password is Tr0ub4dor&3x")
    assert "was masked" in answer and "Tr0ub4dor" not in answer
    assert bench.holding("Tr0ub4dor") == []
    run("/remember I play the oboe")
    assert run("/remember I play the oboe").startswith("Already")
    assert "at most 100,000" in run(f"/remember {'x' * 100_001}", ok=False)
    assert len(bench.contents("memory")) == 2


def test_forgetting_what_was_typed_takes_no_unrelated_turn(bench, run):
    run("/remember I play the oboe")
    bench.turn("How do I play a video in the terminal?")
    answer = run("/forget oboe")
    assert "Forgot 1 memory." in answer and "oboe" not in answer
    assert len(bench.search("video")) == 1


def test_forget_reaches_every_layer_and_counts_them_together(bench, run):
    pin(bench.lan, "boat", "Never rent a kayak")
    bench.lan.call("lan_exp_record", {"category": "boats", "content": "Dry the kayak first"})
    add_many(bench.lan, [f"Kayak locker {number} is rusty" for number in range(4)])
    assert "6 memories match" in run("/forget kayak")
    assert "Forgot 6 memories" in run("/forget kayak --yes")
    assert [bench.contents(layer) for layer in ("pinned", "memory", "experience")] == [[], [], []]
    assert "nothing was forgotten" in run("/forget kayak", ok=False)
    assert "Say what to forget" in run("/forget --yes", ok=False)


def test_forgetting_many_turns_asks_first(bench, run):
    for number in range(6):
        bench.turn(f"Where can I hire kayak number {number}?")
    assert "6 past turns match" in run("/forget kayak")
    assert len(bench.search("kayak")) == 6
    run("/forget kayak --yes")
    assert bench.search("kayak") == []


def test_an_id_from_about_me_can_be_forgotten(bench, run):
    pin(bench.lan, "name", "Call me Rob")
    remember(bench.lan, "Has asthma", kind="profile")
    remember(bench.lan, "Was in Oslo", until="2020-01-01")
    listed = run("/about-me")
    assert "Oslo" not in listed
    for short_id in re.findall(r"\[\w+\]", listed):
        assert "Forgot 1 memory" in run(f"/forget {short_id}")
    assert run("/about-me") == "Nothing is remembered yet."


def test_about_me_says_when_there_is_more(bench, run):
    add_many(bench.lan, [f"Locker {number} is rusty" for number in range(70)])
    listed = run("/about-me")
    assert (listed.count("•"), listed.endswith("has the rest.")) == (60, True)


def test_a_story_and_the_users_memory_do_not_reach_each_other(bench, run, story):
    pin(bench.lan, "door", "Lock the door")
    own = remember(bench.lan, "The front door is blue")
    run("/remember The tower door is brass", "story")
    assert re.findall("Lock|blue|brass", run("/about-me", "story")) == ["brass"]
    assert re.findall("Lock|blue|brass", run("/about-me")) == ["Lock", "blue"]
    run(f"/forget {own}", "story", ok=False)
    assert "Forgot 1 memory" in run("/forget door", "story")
    assert bench.contents("memory") == ["The front door is blue"]
    assert bench.contents("pinned") == ["Lock the door"]


def test_persona_lists_chooses_and_warns_of_earlier_messages(bench, run, story):
    assert "• plain" in run("/persona nobody", ok=False)
    before, _ = bench.turn("Hello")
    assert "earlier messages" in run("/persona plain")
    assert bench.turn("Go on")[0].head != before.head
    assert run("/persona --default").startswith("Lan speaks")
    assert bench.turn("Go on")[0].head == before.head


def test_off_the_record_before_the_first_message_keeps_only_what_is_typed_to_keep(bench, run):
    run("/off-the-record")
    prompt, _ = bench.turn("My neighbour keeps quokkas")
    assert "off the record" in prompt.note
    assert "stays off the record" in run("/remember I play the oboe")
    run("/on-the-record")
    assert "back on the record" in bench.turn("How tall is a wombat?")[0].note
    assert bench.holding("quokkas") == []
    assert bench.holding("wombat")


def test_a_dream_with_no_model_collapses_duplicates(bench, run):
    add_many(bench.lan, ["The canoe is yellow"] * 2)
    assert "applied 1 change," in run("/dream")
    assert bench.contents("memory") == ["The canoe is yellow"]


def test_an_unknown_command_names_the_known_ones(api):
    answer = api.post("/host/commands", json={"session": "a", "name": "sing"})
    assert answer.status_code == 404 and "about-me" in answer.json()["error"]
