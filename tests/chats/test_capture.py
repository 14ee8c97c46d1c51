import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lan_memory.caller import Caller

KEY = "sk-" + "3f9a1c07be5d42e8a6b0c9d17e24f583"
TASK = "Migrate the billing service to Postgres"


def test_only_the_users_words_and_the_final_reply_are_written(bench):
    reply = "<think>private</think><mood>\nVibe: calm sea\n</mood>\nPort 8443."
    injected = "<lan-note>\n<lan-recalled>\n- I live in Porto\n</lan-recalled>\n</lan-note>"
    tools = [{"name": "bash", "arguments": {"command": "ls"}}]
    bench.say(f"Which port does staging use?\n{injected}", reply, tools=tools)
    lines = (bench.root / "journal" / "2026-03-14.md").read_text("utf-8").splitlines()
    assert lines[3:] == ["[User]: Which port does staging use?", "[DSH]: Port 8443.", ""]
    assert bench.contents() == []


@pytest.mark.parametrize(
    "message", ["hi", "Thanks a lot!", "你好呀～", "謝謝", "ok 👍", "", "Hi Lan!"]
)
def test_greetings_are_skipped(bench, message):
    assert bench.say(message) is None
    assert bench.search() == []


@pytest.mark.parametrize("message", ["hi, fix the build", "yes", "no", "好的，改成蓝色", "Ohio"])
def test_short_messages_that_say_something_are_kept(bench, message):
    assert bench.say(message).user == message


def test_subagents_are_not_captured(bench):
    assert bench.lan.end_turn(Caller("dsh", "child", subagent=True), 1, TASK, "Done") is None
    assert bench.holding("billing") == []


def test_a_turn_is_written_once_across_threads_and_a_restart(bench):
    with ThreadPoolExecutor(4) as pool:
        turns = list(pool.map(lambda _: bench.say(TASK, turn=1), range(4)))
    bench.restart()
    bench.tick(days=1)
    assert bench.say(TASK, turn=1) is None
    assert len(list(filter(None, turns))) == len(bench.search()) == 1


def test_a_turn_is_written_once_after_a_crash_just_past_the_journal(bench):
    bench.say(TASK, turn=1)
    next((bench.root / "chats").glob("*.json")).unlink()
    bench.say(TASK, turn=1)
    assert len(bench.search()) == 1


def test_the_same_words_or_the_same_number_can_be_another_turn(bench):
    bench.say("continue", turn=1)
    bench.say("continue", turn=2)
    bench.say(TASK, turn=1)
    assert len(bench.search()) == 3


def test_tool_calls_are_an_opt_in_and_are_masked(bench):
    bench.set(journal_tool_calls=True)
    bench.say(TASK, tools=[{"name": "bash", "arguments": {"command": f"login\n{KEY}"}}])
    assert bench.search()[0]["notes"] == "Tool: bash command: login [REDACTED API key]"


def test_a_key_is_masked_before_any_write_or_model_call(bench):
    bench.set(journal_summaries=True)
    bench.use_model()
    turn = bench.say(
        f"Use {KEY} for the billing sync and rotate the password monthly", f"{KEY} set"
    )
    assert (turn.secrets, bench.holding(KEY)) == (("API key",), [])
    bench.tick(minutes=3)
    assert sum(bool(q.get("messages") or q.get("turns")) for q in bench.model.questions) == 2
    assert KEY not in str(bench.model.questions)
    assert "and rotate the password monthly" in bench.search("password")[0]["user"]


def test_a_key_that_straddles_the_size_cap_is_masked(bench):
    bench.say("x " * 3994 + KEY)
    assert bench.holding(KEY[:10]) == []


def test_the_warn_policy_keeps_the_text_and_tells(bench):
    bench.set(secrets="warn")
    assert bench.say(f"Use {KEY} for billing").secrets == ("API key",)
    assert KEY in bench.search("billing")[0]["user"]
    assert bench.lan.status()["parts"]["continuity"]["lastSecrets"]["kinds"] == ["API key"]


def test_with_every_switch_off_no_words_are_kept(bench):
    bench.set(journal=False, focus=False, inbox=False)
    bench.say(f"I live in Porto. {TASK}")
    assert bench.holding("Porto") == bench.holding("billing") == []


def test_a_journal_that_cannot_be_written_fails_nothing_else_and_is_reported(bench):
    bench.root.mkdir()
    (bench.root / "journal").write_text("a file is in the way")
    bench.say(f"I live in Porto. {TASK}")
    assert "Writing the journal failed" in bench.faults()[0]
    assert bench.contents() == ["I live in Porto"]
    assert TASK in bench.digest()
    (bench.root / "journal").unlink()
    bench.say(TASK)
    assert bench.faults() == []


def test_half_an_emoji_does_not_lose_the_turn(bench):
    bench.say(f"{TASK} \ud83d", "ok \ud83d", chat="s\ud83d")
    assert (len(bench.search("billing")), bench.faults()) == (1, [])


@pytest.mark.parametrize(
    "words", ["Off the record, I live in Porto", "不要记录这段对话。I live in Porto"]
)
def test_saying_off_the_record_lasts_until_it_is_lifted(bench, words):
    bench.say(words)
    bench.restart()
    bench.tick(days=90)
    assert bench.say(f"I work at Acme. {TASK}") is None
    assert bench.holding("Porto") == bench.holding("Acme") == []
    assert bench.say(TASK, chat="b")
    assert bench.say("Back on the record. Plan the launch party")


@pytest.mark.parametrize("words", ["What does off the record mean?", "不要记录日志，太吵了"])
def test_talk_about_recording_is_not_a_request(bench, words):
    assert bench.say(words)


def test_going_off_the_record_withdraws_the_focus_and_what_waits_for_the_model(bench):
    bench.use_model()
    bench.say(TASK)
    bench.lan.turns.set_off_record("a", True)
    bench.tick(minutes=3)
    assert (bench.digest(), bench.model.questions) == ("", [])


def test_long_chats_and_many_chats_stay_bounded(bench, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr("lan_memory.chats.chats.MAX_CHATS", 40)
    for number in range(300):
        bench.say(f"Rename billing table {number}")
    for number in range(50):
        bench.say(f"Review invoice batch {number}", chat=f"chat {number}")
    assert max(path.stat().st_size for path in (bench.root / "chats").glob("*.json")) < 4096
    bench.tick()
    assert len(list((bench.root / "chats").glob("*.json"))) == 40
    assert "batch 49" in bench.digest()
    assert len(bench.digest().encode()) <= 1536
    assert bench.search("table 123")[0]["user"] == "Rename billing table 123"
