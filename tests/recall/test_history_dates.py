"""Searching past chats by when they were held."""

from datetime import datetime

import pytest

from lan_memory.chats.journal_format import JournalEntry
from tests.support.lans import FakeClock, OpenLan

SUMMARY = "Chose Postgres over Mongo."


@pytest.fixture
def said(tmp_path):
    with OpenLan(tmp_path / "data", clock=FakeClock("2025-10-15T12:00")) as lan:
        turns = [
            ("2025-04-02T10:00", "z", "Lunch ideas"),
            ("2025-08-20T10:00", "a", "Help me decide on redis"),
            ("2025-09-02T10:00", "b", "An error in Spring Boot"),
            ("2025-10-06T00:05", "c", "Tune redis"),
            *((f"2025-10-12T23:0{n}", "d", f"Poem {n}") for n in range(7)),
            ("2025-10-13T00:05", "e", "上周的报表呢"),
        ]
        with lan.store.lock():
            for number, (at, chat, text) in enumerate(turns):
                moment = datetime.fromisoformat(at)
                lan.journal.append(JournalEntry(moment, text, "Ok", "", chat, f"t{number}"))
        summary = JournalEntry(datetime(2025, 3, 9, 10), notes=SUMMARY, session="y", turn="s")
        lan.journal.keep_summary(summary, ["gone"])

        def search(query):
            results = lan.call("lan_search_history", {"query": query})["results"]
            return [row.get("user") or row["notes"] for row in results]

        yield search


@pytest.mark.parametrize("query", ["上周", "上周我们聊了什么", "what did we talk about last week?"])
def test_a_time_alone_gives_each_chat_of_that_time(said, query):
    assert said(query) == ["Poem 0", "Tune redis", "Poem 1", "Poem 2", "Poem 3"]


@pytest.mark.parametrize("query", ["what did we decide in spring?", "春天我们定了什么", "in March"])
def test_summaries_answer_for_a_time_whose_turns_are_gone(said, query):
    assert said(query)[0] == SUMMARY


def test_matches_of_that_time_come_before_the_others(said):
    assert said("redis last week") == ["Tune redis", "Help me decide on redis"]
    assert said("redis in August") == ["Help me decide on redis", "Tune redis"]


def test_a_word_that_only_looks_like_a_time_still_matches(said):
    assert said("error in spring boot")[0] == "An error in Spring Boot"


def test_a_time_with_no_chats_leaves_the_words_to_decide(said):
    assert said("lunch yesterday") == ["Lunch ideas"]
    assert said("yesterday") == []
