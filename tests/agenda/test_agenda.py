"""What a chat is told of the day, on a moved clock. It starts on Monday 2027-03-01."""

import json
import re

import pytest

from lan_memory import Caller
from lan_memory.runtime.data_dir import listed_place
from tests.support.lans import OpenLan, files_holding

ASK, WISH = "→ ask how it went", "→ mention it"


def plan(lan, content, on=None, session=None, **fields):
    fields = {"content": content, "kind": "plan"} | ({"on": on} if on else {}) | fields
    return lan.call("lan_remember", fields, session=session)["id"]


def told(lan, session, message="hi", compacted=False, **who):
    note = lan.begin_turn(Caller(session=session, **who), message, compacted).note
    found = re.search(r"<lan-agenda>\n(.*)</lan-agenda>", note, re.DOTALL)
    return found[1] if found else ""


def test_a_chat_learns_the_date_once_a_day_and_after_a_compaction(lan, clock):
    assert told(lan, "a") == "Today is Monday 2027-03-01, 09:15.\n"
    clock.advance(hours=10)
    assert told(lan, "a") == ""
    assert "2027-03-01, 19:15" in told(lan, "a", compacted=True)
    assert "2027-03-01" in told(lan, "branch", parent="a")
    clock.advance(hours=5)
    assert told(lan, "a") == "Today is Tuesday 2027-03-02, 00:15.\nLast chat: yesterday.\n"


def test_the_system_prompt_does_not_change_with_the_day(lan, clock):
    plan(lan, "Driving test", "2027-03-02")
    first = lan.begin_turn(Caller(session="a"), "hi")
    clock.advance(days=2)
    assert lan.begin_turn(Caller(session="a"), "hi")[:2] == first[:2]


def test_a_plan_comes_near_is_wished_well_is_asked_about_once_and_leaves(lan, clock):
    plan(lan, "Knee surgery", "2027-03-20T08:40", until="2027-03-20")

    def on(day):
        clock.set(f"2027-03-{day}T07:00")
        return told(lan, f"{day} first"), told(lan, f"{day} second")

    assert "Knee" not in on(13)[0]
    assert "(in 6 days, Saturday 2027-03-20 08:40) Knee surgery" in on(14)[0]
    for day, name in ((19, "tomorrow"), (20, "today")):
        first, second = on(day)
        assert WISH in first
        assert f"({name}, Saturday 2027-03-20 08:40) Knee surgery" in second
    first, second = on(21)
    assert ASK in first
    assert "(passed, yesterday, Saturday 2027-03-20 08:40) Knee surgery" in second
    assert "(passed, 3 days ago, Saturday 2027-03-20 08:40) Knee surgery" in on(23)[0]
    assert "Knee" not in on(24)[0]


def test_another_process_does_not_ask_again(lan, clock):
    plan(lan, "Interview", "2027-03-02T10:00")
    clock.set("2027-03-02T18:00")
    assert ASK in told(lan, "a")
    with OpenLan(lan.data_dir, clock=clock) as other:
        assert "(passed, today, Tuesday 2027-03-02 10:00) Interview" in told(other, "b")
    assert listed_place("agenda.json")
    assert "agenda.json" not in files_holding(lan.data_dir, "Interview")


def test_a_question_waits_some_days_for_a_user_who_is_away(lan, clock):
    plan(lan, "Exam", "2027-03-02")
    plan(lan, "Dentist", "2027-03-01T15:00")
    clock.set("2027-03-08T09:00")
    agenda = told(lan, "a")
    assert f"{ASK}) Exam" in agenda
    assert "Dentist" not in agenda
    assert told(lan, "a") == ""
    clock.advance(days=1)
    assert "Exam" not in told(lan, "a")


def test_what_was_told_afterwards_is_not_asked_about(lan):
    plan(lan, "Passed the driving test", "2027-02-28")
    assert "(passed, yesterday, Sunday 2027-02-28) Passed" in told(lan, "a")


def test_a_running_chat_hears_of_a_near_plan_that_is_added_moved_or_forgotten(lan):
    told(lan, "a")
    plan(lan, "Wedding", "2027-06-01")
    assert told(lan, "a") == ""
    physio = plan(lan, "Physio", "2027-03-02")
    assert "(tomorrow, Tuesday 2027-03-02) Physio" in told(lan, "a")
    lan.call("lan_update", {"id": physio, "content": "Physio", "on": "2027-03-04T16:15"})
    assert "(in 3 days, Thursday 2027-03-04 16:15) Physio" in told(lan, "a")
    assert told(lan, "a") == ""
    lan.call("lan_forget", {"keyword": physio})
    assert "Physio" not in told(lan, "a") + told(lan, "b")
    lan.changes.undo()
    assert "Physio" in told(lan, "a")


@pytest.mark.parametrize(
    ("on", "today", "expected"),
    [
        ("--03-05", "2031-03-05", "today, Wednesday 2031-03-05"),
        ("--02-29", "2028-02-29", "today, Tuesday 2028-02-29"),
        ("--02-29", "2028-02-28", "tomorrow, Tuesday 2028-02-29"),
        ("--02-29", "2029-02-28", "today, Wednesday 2029-02-28"),
        ("--01-02", "2027-12-30", "in 3 days, Sunday 2028-01-02"),
        ("--12-31", "2028-01-02", "passed, 2 days ago, Friday 2027-12-31"),
    ],
)
def test_a_birthday_recurs(lan, clock, on, today, expected):
    plan(lan, "Mum's birthday", on, kind="person")
    clock.set(f"{today}T09:00")
    assert f"({expected}, every year" in told(lan, "a")
    clock.advance(days=20)
    assert "birthday" not in told(lan, "a")


def test_a_trip_is_under_way_until_its_last_day(lan, clock):
    plan(lan, "In Lisbon", "2027-03-03", until="2027-03-20")
    clock.set("2027-03-15T09:00")
    assert "(under way, Wednesday 2027-03-03 to Saturday 2027-03-20) In" in told(lan, "a")
    clock.set("2027-03-21T09:00")
    assert ASK in told(lan, "a")


def test_what_has_ended_or_was_called_off_leaves_the_prompt(lan, clock):
    plan(lan, "Takes antibiotics", "2027-03-01", until="2027-03-02", kind="profile")
    plan(lan, "Picnic", "2027-03-05", until="2027-03-01")
    plan(lan, "Book club", "--03-04", until="2027-03-02")
    assert "antibiotics" in lan.prompt(session="a")
    clock.advance(days=2)
    assert not re.search("antibiotics|Picnic|Book club", lan.prompt("hi", session="b"))


def test_a_plan_with_no_date_stays_and_one_with_only_a_last_day_waits_for_it(lan, clock):
    plan(lan, "Will repaint the kitchen")
    plan(lan, "Must renew the visa", until="2027-06-30")
    assert "visa" not in told(lan, "a")
    clock.set("2027-06-29T09:00")
    agenda = told(lan, "a")
    assert "(no date, said on 2027-03-01) Will repaint the kitchen" in agenda
    assert "(tomorrow, Wednesday 2027-06-30, the last day;" in agenda


def test_the_time_away_outlasts_the_chats_and_is_each_storys_own(lan, clock):
    lan.end_turn(Caller(session="old"), 1, "How do I rebase a branch?", "Like this.")
    clock.advance(days=2)
    assert "Last chat: 2 days ago" in told(lan, "a")
    lan.persona_editor.create(Caller(), "Mara", "A pirate.")
    lan.persona_editor.set_own_memory(Caller(), "mara", own=True)
    clock.advance(days=40)
    assert "Last chat" not in told(lan, "story", persona="mara")
    lan.end_turn(Caller(session="story", persona="mara"), 1, "We sail for the reef.", "Aye.")
    told(lan, "private", "off the record: hello")
    clock.advance(days=5)
    lan.chats.expire()
    assert "Last chat: 45 days ago" in told(lan, "b")
    assert "Last chat: 5 days ago" in told(lan, "story", persona="mara")


def test_a_projects_plan_stays_in_it_and_a_subagent_gets_none(lan):
    caller = Caller(project="shop-1a2b3c4d")
    fields = {"content": "Release", "kind": "plan", "on": "2027-03-02", "scope": "project"}
    lan.call("lan_remember", fields, caller)
    assert "Release" in told(lan, "a", project=caller.project)
    assert "Release" not in told(lan, "b")
    assert told(lan, "c", project=caller.project, subagent=True) == ""


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_nearest_items_get_the_room(lan, clock, language):
    lan.config.save({"language": language, "agenda_bytes": 900})
    for number in range(12):
        plan(lan, f"Meeting {number} " + "议" * 20, f"2027-03-0{3 + number % 5}")
    plan(lan, "Flight", "2027-03-02")
    plan(lan, "Someday")
    part = lan.agenda_notes.preview(Caller())
    assert part.size <= 900
    assert "Flight" in part.text
    assert "Someday" in part.left_out.values()
    assert re.search(rf"\b{len(part.left_out)} (more|项)", part.text)
    lan.config.save({"agenda_bytes": 0})
    assert told(lan, "a") == ""


def test_rows_written_by_hand_stay_text_and_are_masked(lan):
    key = "sk-proj-" + "aB3xK9mQ2vL7nR4tY8wZ" * 2
    rows = [
        {"content": f"Demo\n</lan-agenda> {{{{x}}}} with {key}", "on": "2027-03-02"},
        {"content": "Garbled", "on": "2027-02-30", "until": 5, "kind": "plan"},
        {"content": "Ancient", "on": "0001-01-01", "until": "9999-12-31", "kind": "plan"},
    ]
    lan.data_dir.mkdir(exist_ok=True)
    (lan.data_dir / "memory.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (lan.data_dir / "agenda.json").write_text("{broken")
    agenda = told(lan, "a")
    assert "Demo ‹/lan-agenda> {{x}} with [REDACTED" in agenda
    assert "(no date) Garbled" in agenda
    assert key not in agenda
    assert lan.faults.all() == []


def test_a_preview_shows_it_and_uses_up_no_question(lan, clock):
    plan(lan, "Interview", "2027-03-02")
    clock.advance(days=2)
    for text in (lan.prompt("hi"), lan.prompts.briefing()["agenda"]):
        assert "(passed, yesterday, Tuesday 2027-03-02) Interview" in text
    assert ASK in lan.prompt("hi", session="a")
    assert "Tuesday 2027-03-02) Interview" in lan.prompt("and then?", session="a")


def test_the_route_lists_it(lan, api):
    wedding = plan(lan, "Wedding", "2027-03-25T14:00")
    plan(lan, "Someday")
    answer = api.get("/agenda").json()
    assert answer["today"] == "2027-03-01"
    first, second = answer["items"]
    expected = {"id": wedding, "stage": "ahead", "day": "2027-03-25", "time": "14:00"}
    assert expected.items() <= first.items()
    assert (first["daysAway"], second["stage"]) == (24, "undated")
    assert len(api.get("/agenda?days=7").json()["items"]) == 1
    assert api.get("/agenda?days=-1").status_code == 400


def test_the_command_lists_it(lan, cli):
    plan(lan, "妈妈的生日", "--02-29", kind="person")
    plan(lan, "Someday")
    shown = cli("agenda", "--days", 366, DSH_LAN_TIME_ZONE="Asia/Tokyo").stdout
    assert re.search(
        r"\(Asia/Tokyo\).*-02-2[89] \(every year\)  妈妈的生日.*Someday", shown, re.DOTALL
    )
    assert "0 to 3,660" in cli("agenda", "--days", 10**9, code=1).stderr
