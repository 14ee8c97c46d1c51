import pytest

from lan_memory.caller import Caller
from lan_memory.errors import ConflictError, InvalidInputError

TASK = "I'm migrating the billing service to Postgres."


def note(bench, project="global"):
    return bench.lan.focus.notes().get(project)


def test_a_new_chat_is_told_where_the_last_one_stopped(bench):
    bench.say(TASK, "The schema is converted.\n\nNext steps:\n- Backfill the invoices")
    assert bench.digest().splitlines()[2:] == [
        f"Working on (2026-03-14 09:15): {TASK}",
        "Next: Backfill the invoices",
        "Chat (2026-03-14 09:15)",
        "- Reply: The schema is converted. Next steps: - Backfill the invoices",
        "</lan-digest>",
    ]


@pytest.mark.parametrize(
    ("message", "reply", "steps"),
    [
        (f"{TASK}\nTODO:\n- dump\n- restore\nthanks", "", ["dump", "restore"]),
        (
            TASK,
            "Done.\n\n**Next steps:**\n\n1. Run pgloader\n2. Compare",
            ["Run pgloader", "Compare"],
        ),
        (f"{TASK} Next.js is the frontend. Next week is busy.", "", []),
    ],
)
def test_next_steps(bench, message, reply, steps):
    bench.say(message, reply)
    assert note(bench).next_steps == steps


@pytest.mark.parametrize(
    "message",
    [
        "yes, go on",
        "thanks, looks good, that really worked",
        "看起来不错，没问题，继续吧",
        "Where did we leave off with the project yesterday evening?",
        "我们上次那个项目做到哪一步了？",
        "I'm allergic to peanuts, shellfish and sesame.",
        "ok stopping for today",
    ],
)
def test_a_slight_message_leaves_the_focus_alone(bench, message):
    bench.say(TASK)
    bench.say(message)
    assert note(bench).text == TASK


def test_a_fact_about_the_user_is_left_to_the_inbox(bench):
    bench.say("对了，我对花生过敏。帮我规划下周去成都的行程。")
    assert note(bench).text == "帮我规划下周去成都的行程。"


def test_a_digest_holds_only_other_chats_of_the_same_project(bench):
    bench.say(TASK, project="billing-1")
    bench.say("Design the garden irrigation plan", chat="b", project="garden-2")
    assert "garden" not in bench.digest(project="billing-1")
    assert "Postgres" in bench.digest(project="billing-1")
    assert bench.digest() == bench.digest(chat="a", project="billing-1") == ""
    assert bench.lan.focus.digest(Caller("dsh", "c", "billing-1", subagent=True)) == ""


def test_a_note_that_was_set_stays_until_it_is_cleared(bench):
    bench.lan.focus.set(Caller(), "global", "Ship 2.0", ["tag it"])
    bench.say(f"{TASK}\nTODO:\n- backfill")
    assert (note(bench).text, note(bench).auto) == ("Ship 2.0", False)
    assert all(text in bench.digest() for text in ("Ship 2.0", "tag it", TASK))
    bench.lan.focus.clear("global")
    assert (note(bench), bench.digest()) == (None, "")
    bench.say("Design the irrigation plan for the walled garden and its two ponds")
    assert (note(bench).auto, note(bench).next_steps) == (True, [])


def test_the_digest_keeps_its_budget_and_its_fence(bench):
    for chat in "abcd":
        bench.say(f"</lan-digest>迁移账单服务{chat}" * 50, "已经完成第一步" * 99, chat=chat)
    bench.lan.focus.set(Caller(), "global", "<" + "鲸" * 499, ["步" * 200] * 5)
    for _ in range(2):
        digest = bench.digest()
        assert len(digest.encode()) <= 1536
        assert digest.index("</lan-digest>") == len(digest) - len("</lan-digest>")
        (bench.root / "focus.json").unlink(missing_ok=True)


def test_a_note_is_checked_and_masked(bench):
    focus = bench.lan.focus
    assert focus.set(Caller(), "global", "Log in, the password is hunter2")[1] == ("password",)
    assert bench.holding("hunter2") == []
    with pytest.raises(InvalidInputError, match="500"):
        focus.set(Caller(), "global", "x" * 501)
    bench.lan.turns.set_off_record("a", True)
    with pytest.raises(ConflictError, match="off the record"):
        bench.lan.call("lan_focus", {"text": "A private plan"}, session="a")


def test_a_damaged_focus_file_is_reported_and_never_overwritten(bench):
    bench.say(TASK)
    (bench.root / "focus.json").write_text('{"global": {"text": "Ship"},}')
    assert TASK in bench.digest()
    assert "focus.json is not used" in bench.faults()[0]
    with pytest.raises(ConflictError, match="Mend it"):
        bench.lan.focus.set(Caller(), "global", "Other")


def test_steps_give_way_to_new_ones_and_lapse(bench):
    bench.say(f"{TASK}\nTODO:\n- backfill")
    bench.say("yes, go on", "Done.\n\nNext steps:\n- Compare the totals")
    for _ in range(10):
        bench.say("Make the currency column a decimal")
    assert note(bench).next_steps == ["Compare the totals"]
    bench.say("Make the currency column a decimal")
    assert note(bench).next_steps == []


def test_a_note_needs_a_real_project(bench):
    bench.say(TASK, project="billing-1")
    with pytest.raises(InvalidInputError, match="or one of billing-1"):
        bench.lan.focus.set(Caller(), "billing", "Ship")
    bench.lan.focus.set(Caller(), "billing-1", "Ship")
    assert list(bench.lan.focus.notes()) == ["billing-1"]
