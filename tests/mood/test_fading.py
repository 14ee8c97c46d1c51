"""What a later chat is told of the latest mood."""

import json

import pytest

from lan_memory import Caller

WORRY = "<mood>\nVibe: grey swell\nWill: surgery tomorrow, let it go well\n</mood>\nRest now."


def speak(lan, project="home", message="My knee surgery is tomorrow"):
    caller = Caller(session="first", project=project)
    lan.begin_turn(caller, message)
    lan.end_turn(caller, 1, message, WORRY)


def tail(lan, project="home", session="later"):
    return lan.begin_turn(Caller(session=session, project=project), "Hello again").tail


def test_a_january_mood_is_gone_in_april_but_stays_on_the_timeline(lan, clock):
    clock.set("2027-01-12T21:00")
    speak(lan)
    clock.set("2027-04-03T09:00")

    assert "<mood>" not in tail(lan)
    assert "grey swell" not in lan.prompt()
    assert lan.call("lan_status", session="later")["lastMood"] is None
    assert lan.moods.latest().mood.vibe == "grey swell"


@pytest.mark.parametrize(
    ("hours", "age", "is_whole"),
    [
        (0.5, "less than an hour", True),
        (1, "an hour", True),
        (23, "23 hours", True),
        (24, "a day", False),
        (6 * 24 + 23, "6 days", False),
    ],
)
def test_a_mood_has_its_date_and_age_and_fades_to_its_vibe(lan, clock, hours, age, is_whole):
    speak(lan)
    clock.advance(hours=hours)

    told = tail(lan)

    assert f"from 2026-09-02 09:15, {age} before this was written" in told
    assert ("grey swell" in told, "surgery" in told, "Carry on" in told) == (True, *[is_whole] * 2)


def test_the_age_is_told_in_chinese(lan, clock):
    lan.config.save({"language": "zh"})
    speak(lan)
    clock.advance(days=3)

    assert "记于 2026-09-02 09:15，比这段话早 3 天。它已经淡了" in tail(lan)


@pytest.mark.parametrize(("source", "target"), [("home", "shop"), ("home", None), (None, "shop")])
def test_another_project_gets_only_the_vibe_in_its_prompt_and_its_notes(lan, source, target):
    running = Caller(session="running", project=target)
    lan.begin_turn(running, "Hello")
    speak(lan, source)

    for told in (tail(lan, target), lan.begin_turn(running, "And now?").note):
        assert "<mood>\nVibe: grey swell\n</mood>" in told
    assert lan.call("lan_status", {}, running)["lastMood"] == "Vibe: grey swell"
    assert "surgery" in tail(lan, source, "same project")


def test_an_observed_mood_belongs_to_the_workspace_of_its_prompt(lan, tmp_path):
    lan.prompt("My knee surgery is tomorrow", session="a", workspace=tmp_path)
    lan.observe(WORRY, session="a")

    assert "let it go well" in lan.prompt(workspace=tmp_path)
    assert "let it go well" not in lan.prompt()


@pytest.mark.parametrize(
    ("hours_ago", "expected"), [(1, True), (None, False), (-9000, False), (10**8, False)]
)
def test_an_older_row_has_no_project_and_needs_a_sound_date(lan, clock, hours_ago, expected):
    row = {"seq": 1, "text": "Vibe: grey swell\nWill: surgery tomorrow"}
    row |= {"ts": int((clock().timestamp() - hours_ago * 3600) * 1000)} if hours_ago else {}
    lan.store.files.write_text("mood.jsonl", json.dumps(row) + "\n")

    told = tail(lan, None)

    assert ("grey swell" in told, "surgery" in told) == (expected, False)


def test_a_running_chat_keeps_its_prompt_as_the_mood_ages(lan, clock):
    speak(lan)
    before = tail(lan)
    clock.advance(days=10)

    assert tail(lan) == before
    rebuilt = lan.begin_turn(Caller(session="later", project="home"), "Hi", compacted=True)
    assert "grey swell" in before and "grey swell" not in rebuilt.tail


@pytest.mark.parametrize(("project", "days"), [("shop", 0), ("home", 3)])
def test_what_is_left_of_a_mood_still_follows_forgetting(lan, clock, project, days):
    caller, message = Caller(session="first", project="home"), "My knee surgery is tomorrow"
    lan.config.save({"profile_bytes": 0})  # So that only the mood can make the prompt stale.
    lan.begin_turn(caller, message)
    lan.call("lan_remember", {"content": "Has knee surgery soon"}, caller)
    lan.end_turn(caller, 1, message, WORRY)
    clock.advance(days=days)
    assert "grey swell" in tail(lan, project)

    lan.call("lan_forget", {"keyword": "knee surgery"})
    assert "grey swell" not in tail(lan, project)

    lan.call("lan_restore", {"keyword": "knee surgery"})
    assert "grey swell" in tail(lan, project, "after the restore")


@pytest.mark.parametrize("reports_turns", [True, False])
def test_a_mood_is_filed_under_the_persona_that_spoke(lan, reports_turns):
    caller = Caller(session="a")
    lan.begin_turn(caller, "Tell me a story")
    lan.personas.use("plain")  # While the reply streams.

    if reports_turns:
        lan.end_turn(caller, 1, "Tell me a story", WORRY)
    else:
        lan.observe(WORRY, session="a")

    assert (lan.moods.latest("lan").mood.vibe, lan.moods.latest("plain")) == ("grey swell", None)


@pytest.mark.parametrize(("source", "target"), [("home", "story:lan"), ("story:lan", "home")])
def test_not_even_a_vibe_passes_between_a_story_and_the_users_life(lan, source, target):
    lan.moods.keep("Vibe: grey swell", "lan", Caller(project=source))

    assert lan.moods.to_send("lan", Caller(project=source)).is_whole
    assert lan.moods.to_send("lan", Caller(project=target)) is None
