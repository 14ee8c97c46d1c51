import json

import pytest
from lan_memory.learning.answers import listed

from lan_memory.errors import ModelError

MESSAGE = "Been in Porto for years, and tea is not my thing."


def facts(content, quote):
    return {"facts": [{"message": 1, "content": content, "quote": quote, "kind": "profile"}]}


PORTO = facts("The user lives in Porto", "been in porto for years")


@pytest.fixture(autouse=True)
def model_extraction(bench):
    bench.set(inbox="model")


@pytest.mark.parametrize(
    "wrap", ["{}", "```json\n{}\n```", '<think>{{"facts": []}}</think>{{x}} {}']
)
def test_a_proposal_carries_the_quote_as_the_user_typed_it(bench, wrap):
    bench.model.answers = [wrap.format(json.dumps(PORTO))]
    bench.say(MESSAGE, "Ahoy, Captain!")
    bench.tick(minutes=3)
    (entry,) = bench.store.entries("inbox")
    assert (entry.content, entry.row["quote"]) == (
        "The user lives in Porto",
        "Been in Porto for years",
    )
    assert bench.model.questions == [{"messages": [{"id": 1, "text": MESSAGE}]}]


@pytest.mark.parametrize(
    "answer",
    [
        facts("The user's nickname is Captain", "Ahoy, Captain!"),
        facts("The user's nickname is Captain", "Been in Porto"),
        facts("The user has been in Porto for 12 years", "Been in Porto for years"),
        facts("The user likes tea", "tea is not my thing"),
        facts("The user is a pilot", "I am a pilot"),
        facts("The user lives in Porto", ""),
        {"facts": [None, {"content": 1}, {"content": "Porto", "quote": ["Porto"]}]},
    ],
)
def test_what_the_users_words_do_not_support_is_dropped(bench, answer):
    bench.model.answers = [answer]
    bench.say(f'{MESSAGE} Ana said "I am a pilot".', "Ahoy, Captain!")
    bench.tick(minutes=3)
    assert (len(bench.model.questions), bench.contents(), bench.faults()) == (1, [], [])


@pytest.mark.parametrize(
    ("messages", "chats", "pause", "sent"),
    [(1, 1, 100, []), (1, 1, 120, [1]), (13, 1, 0, [12]), (2, 2, 0, [2]), (10, 1, 100, [9])],
    ids=["waiting", "idle", "size", "change of chat", "maximum delay"],
)
def test_batching(bench, messages, chats, pause, sent):
    for number in range(messages):
        bench.say(f"Message {number}", chat=f"chat {number % chats}")
        bench.tick(seconds=pause)
    assert [len(question["messages"]) for question in bench.model.questions] == sent


def test_the_budget_and_the_backlog_outlast_a_restart(bench):
    bench.set(learning_daily_tokens=2000)
    bench.model.answers = [{"facts": []}, PORTO]
    bench.say("Nothing much")
    bench.tick(minutes=3)
    bench.say(MESSAGE)
    bench.restart()
    bench.tick(minutes=3)
    assert (len(bench.model.questions), bench.lan.status()["tokensToday"]) == (1, 1000)
    assert "today's tokens" in bench.faults()[0]
    bench.tick(days=1)
    assert (bench.contents(), bench.faults()) == (["The user lives in Porto"], [])


def test_an_outage_is_reported_and_retried_after_a_pause(bench):
    bench.model.answers = [ModelError("503"), PORTO]
    bench.say(MESSAGE)
    bench.tick(minutes=3)
    bench.tick(seconds=5)
    assert (len(bench.model.questions), bench.lan.status()["tokensToday"]) == (1, 0)
    assert "503" in bench.faults()[0]
    bench.tick(minutes=1)
    assert (len(bench.contents()), bench.faults()) == (1, [])


def test_the_last_object_is_the_answer_and_a_cut_off_one_is_none():
    draft, final = '{"facts": [{"quote": "draft"}]}', '{"facts": [{"quote": "final"}]}'
    assert listed(f"Perhaps {draft}, or rather {final}", "facts") == [{"quote": "final"}]
    assert listed(f"Perhaps {draft}, or rather {final[:-5]}", "facts") is None


def test_with_no_model_the_status_says_what_to_set(bench):
    bench.model.attached = False
    bench.say(MESSAGE)
    bench.tick(minutes=3)
    assert "lan-memory config model" in bench.faults()[0]


def test_the_rules_take_over_from_a_model_that_keeps_answering_badly(bench):
    bench.model.answers = ["Sure!", '{"facts": [{"con', "[]"]
    bench.say("I live in Porto.")
    for _ in range(4):
        bench.tick(minutes=10)
    assert (len(bench.model.questions), bench.contents()) == (3, ["I live in Porto"])


def test_the_rules_take_over_when_the_backlog_is_full(bench, monkeypatch):
    monkeypatch.setattr("lan_memory.learning.backlog.MAX_WAITING", 1)
    bench.say(MESSAGE)
    bench.say("I speak French.")
    assert bench.contents() == ["I speak French"]


def test_a_chat_erased_during_the_call_leaves_no_proposal(bench):
    bench.model.answers = [lambda _: bench.lan.erase_chat("a") and PORTO]
    bench.say(MESSAGE)
    bench.tick(minutes=3)
    assert (len(bench.model.questions), bench.holding("Porto")) == (1, [])


def test_a_summary_replaces_a_turn_and_a_turn_without_one_stays(bench):
    bench.set(inbox="off", journal_summaries=True)
    bench.model.answers = [{"summaries": [{"id": 1, "text": "- Staging is on 8443\n### 10:00"}]}]
    bench.say("Which port does staging use?", "8443.")
    bench.say("And production?", "443.")
    assert bench.search("staging")[0]["reply"] == "8443."
    bench.tick(minutes=3)
    assert [(item["user"], item["notes"]) for item in bench.search()] == [
        ("And production?", ""),
        ("", "- Staging is on 8443\n### 10:00"),
    ]
