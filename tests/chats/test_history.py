import os
import sys
from datetime import datetime

import pytest

from lan_memory.chats.journal_format import JournalEntry, render
from lan_memory.text.excerpts import excerpt
from tests.support.entries import purge, remember

FOREIGN = "\n### 08:00\n[User]: Where is the café?\n[DSH]: In 上海.\n"


def users(items):
    return [item["user"] for item in items]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def test_a_turn_is_found_at_once_in_either_language(bench):
    for message in (
        "周五要提交季度预算",
        "We were deploying Redis",
        "我的猫叫年糕",
        "算了，先吃饭",
    ):
        bench.say(message)
        assert users(bench.search(message))[0] == message
    assert users(bench.search("预算")) == ["周五要提交季度预算"]
    assert users(bench.search("猫")) == ["我的猫叫年糕"]
    assert users(bench.search("deploy")) == ["We were deploying Redis"]
    assert bench.search("明年去哪里吃火锅") == []


@pytest.mark.parametrize("query", ["c++", '"unclosed', "a AND x", "NEAR(", "user@example.org"])
def test_a_query_is_only_text(bench, query):
    bench.say(f"Look at {query} please")
    assert len(bench.search(query)) == 1


def test_turns_are_listed_newest_first_and_filtered(bench):
    bench.say("first task", project="p-1")
    bench.say("second task", chat="b")
    assert users(bench.search()) == ["second task", "first task"]
    assert users(bench.search("task", projects=["p-1"])) == ["first task"]
    assert users(bench.search(session="b")) == ["second task"]


def test_the_index_follows_an_editor_and_survives_damage(bench):
    bench.say("Order the walnut desk")
    assert bench.search("walnut")
    path = bench.root / "journal" / "2026-03-14.md"
    write(path, path.read_text("utf-8").replace("walnut", "oak"))
    assert (len(bench.search("oak")), bench.search("walnut")) == (1, [])
    bench.restart()
    (bench.root / "index" / "history.sqlite").write_bytes(b"garbage" * 999)
    assert bench.search("oak")
    path.unlink()
    assert bench.search("oak") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_saved_by_an_editor_is_read_and_added_to(bench, encoding, line_end):
    text = FOREIGN.strip().replace("\n", line_end)
    write(bench.root / "journal" / "2026-03-14.md", text, encoding)
    bench.say("Order the walnut desk")
    assert users(bench.search()) == ["Order the walnut desk", "Where is the café?"]


def test_a_file_in_another_encoding_is_named(bench):
    write(bench.root / "journal" / "2026-03-14.md", FOREIGN, "gbk")
    bench.search()
    assert "2026-03-14.md is not all UTF-8" in bench.faults()[0]


@pytest.mark.parametrize(("days", "left"), [(30, 2), (0, 3)])
def test_retention_spares_imported_history(bench, days, left):
    bench.set(journal_days=days)
    old = JournalEntry(datetime(2019, 1, 2, 3, 4), "An imported task", title="Old chat")
    write(bench.root / "imported" / "chatgpt" / "one.md", render(old))
    bench.say("An old task")
    bench.tick(days=2)
    bench.say("A newer task")
    bench.tick(days=29)
    bench.tick(days=1)
    assert len(bench.search("task")) == left
    imported = bench.search("chat")[0]
    assert (imported["at"], imported["imported"]) == ("2019-01-02T03:04", True)


def test_retention_leaves_other_programs_entries_in_a_shared_folder(bench, tmp_path):
    path = write(tmp_path / "memsearch" / "2026-03-14.md", FOREIGN)
    bench.set(journal_dir=path.parent)
    bench.say("An old task")
    assert "An old task" in path.read_text("utf-8")
    bench.tick(days=40)
    bench.tick(days=1)
    assert path.read_text("utf-8") == FOREIGN


def test_a_purged_text_leaves_the_journal_the_focus_the_backlog_and_the_index(bench):
    bench.use_model()
    bench.say("Book the Zanzibar  eye clinic for the trip", "The zanzibar eye clinic is booked.")
    assert bench.search("zanzibar")
    purge(bench.lan, remember(bench.lan, "Zanzibar eye clinic."))
    assert bench.holding("zanzibar") == []
    assert users(bench.search("trip")) == ["Book the [erased] for the trip"]


def test_an_excerpt_begins_at_the_match():
    text = "Nothing of note. " * 100 + "The port is 8443. " + "More filler. " * 100
    assert excerpt(text, "port", 30) == "…The port is 8443. More f…"


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in is a shell script.")
def test_memsearch_runs_only_when_asked_and_its_failure_is_reported(bench, tmp_path, monkeypatch):
    script = f'#!/bin/sh\necho "$@" > "{tmp_path}/ran"\necho "no provider" >&2\nexit 1\n'
    write(tmp_path / "bin" / "memsearch", script).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    bench.say("Order the walnut desk")
    bench.tick()
    assert not (tmp_path / "ran").exists()
    bench.set(memsearch_index=True)
    bench.tick()
    assert (tmp_path / "ran").read_text("utf-8") == f"index {bench.root / 'journal'}\n"
    assert "no provider" in bench.faults()[0]
