import threading
import time

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.everos import outbox as outbox_module
from lan_memory.everos.client import everos_id
from lan_memory.everos.outbox import Queued
from tests.support.dsh import wait_until
from tests.support.entries import erase_chat, purge
from tests.support.everos import failure
from tests.support.lans import OpenLan


def say(lan, text, session="chat", reply="Noted.", **caller):
    lan.end_turn(Caller("dsh", session, **caller), text, text, [reply])


def queue(lan, count, session="chat", *, age=0, text="turn"):
    start = int((time.time() - age) * 1000)
    for number in range(count):
        turn = Queued(session=session, at=start + 2 * number, user=f"{text} {number}", reply="ok")
        lan.everos.outbox.add(turn)


def drain(lan):
    lan.everos.send(at_once=True, wait_seconds=60)


def test_it_is_off_by_default(data_dir, everos):
    with OpenLan(data_dir) as lan:
        say(lan, "I drink oolong tea")
        lan.scheduler.tick()
        assert lan.status()["parts"]["everos"] == {"url": None, "faults": []}
    assert not (data_dir / "everos-queue").exists()


def test_a_turn_is_sent_masked_and_deferred_without_its_mood(lan, everos):
    key = "sk-" + "a1B2c3D4" * 4
    say(lan, f"My key is {key} and I drink 乌龙茶", reply="<mood>Vibe: calm</mood>Noted.")
    (body,) = wait_until(lambda: everos.bodies("add"))
    user, reply = body["messages"]
    assert body["defer_extraction"] is True
    assert (user["role"], user["sender_id"]) == ("user", "user")
    assert (reply["role"], reply["sender_id"], reply["content"]) == ("assistant", "lan", "Noted.")
    assert key not in user["content"] and "乌龙茶" in user["content"]
    assert abs(user["timestamp"] - time.time() * 1000) < 600_000
    assert user["timestamp"] < reply["timestamp"]


def test_subagents_private_chats_and_repeats_are_not_sent(lan, everos):
    say(lan, "Search the repository for the bug", "child", subagent=True)
    say(lan, "off the record: I dislike my job", "private")
    say(lan, "I drink oolong tea")
    say(lan, "I drink oolong tea")
    drain(lan)
    assert everos.texts() == ["I drink oolong tea", "Noted."]


def test_ids_that_everos_refuses_are_mapped(data_dir, everos):
    ids = {"everos_user_id": "小明", "everos_agent_id": "澜", "everos_app_id": "default_app"}
    with OpenLan(data_dir, everos_url=everos.url, **ids) as lan:
        say(lan, "I drink oolong tea", "会话/" * 60)
        drain(lan)
        lan.call("lan_recall", {"query": "tea"})
    user, reply = everos.extracted
    assert user["sender_id"] != reply["sender_id"]
    assert user["sender_id"] in {body.get("user_id") for body in everos.bodies("search")}
    assert everos_id("mina@example.org") == "mina@example.org"


def test_the_queue_outlasts_an_outage_and_a_restart(data_dir, everos):
    everos.stop()
    with OpenLan(data_dir, everos_url=everos.url) as lan:
        say(lan, "I drink oolong tea")
        say(lan, "I live in Graz")
        drain(lan)
    with OpenLan(data_dir, everos_url=everos.url) as lan:
        assert lan.status()["parts"]["everos"]["queued"] == 2
        assert "everos server start" in lan.status()["faults"][0]
        everos.start()
        lan.scheduler.tick()
        wait_until(lambda: not lan.status()["faults"])
        assert everos.texts() == ["I drink oolong tea", "Noted.", "I live in Graz", "Noted."]
        assert lan.status()["parts"]["everos"]["queued"] == 0


def test_a_lost_answer_makes_no_duplicate(lan, everos):
    queue(lan, 1, text="first")
    lan.everos.send()
    everos.meddle = lambda action, _: failure(504, "LOST") if action == "add" else None
    queue(lan, 2, age=-1, text="second")
    drain(lan)
    assert not everos.bodies("flush")
    queue(lan, 1, age=-2, text="third")
    everos.meddle = lambda *_: None
    drain(lan)
    assert everos.texts()[::2] == ["first 0", "second 0", "second 1", "third 0"]


def test_a_backlog_goes_in_order_and_within_the_limits(lan, everos):
    queue(lan, 260)
    queue(lan, 40, "long", text="长" * 8000)
    drain(lan)
    sizes = [len(body["messages"]) for body in everos.bodies("add")]
    assert sizes[:2] == [500, 20] and sum(sizes[2:]) == 80 and len(sizes) == 4
    assert everos.texts()[:520:2] == [f"turn {number}" for number in range(260)]


@pytest.mark.parametrize(
    ("queued", "flushed"),
    [
        ([(2, "a", 0)], []),
        ([(12, "a", 0)], ["a"]),
        ([(1, "a", 200)], ["a"]),
        ([(1, "a", 1000), (1, "a", 0)], ["a"]),
        ([(1, "a", 0), (1, "b", 0)], ["a"]),
    ],
    ids=["no trigger", "size", "idle", "delay", "another chat"],
)
def test_it_flushes_on_the_triggers_of_the_inbox(lan, everos, queued, flushed):
    for count, session, age in queued:
        queue(lan, count, session, age=age)
    lan.everos.send()
    lan.everos.send()
    assert [body["session_id"] for body in everos.bodies("flush")] == flushed


def test_it_flushes_at_shutdown(lan, everos, monkeypatch):
    monkeypatch.setattr("lan_memory.everos.bridge._SHUTDOWN_SECONDS", 60)
    say(lan, "I drink oolong tea")
    lan.close()
    assert [message["content"] for message in everos.extracted] == ["I drink oolong tea", "Noted."]


def test_a_stuck_server_holds_up_neither_a_turn_nor_the_shutdown(lan, everos, monkeypatch):
    monkeypatch.setattr("lan_memory.everos.bridge._SHUTDOWN_SECONDS", 0.1)
    released = threading.Event()
    everos.meddle = lambda *_: released.wait() and failure(500, "LATE")
    say(lan, "I drink oolong tea")
    say(lan, "I live in Graz")
    lan.close()
    assert len(lan.everos.outbox.names()) == 2
    released.set()


def test_a_refused_chat_is_kept_and_holds_up_no_other(lan, everos):
    everos.meddle = lambda _, body: failure(422, "NO") if body["session_id"] == "bad" else None
    queue(lan, 1, "bad")
    queue(lan, 1, "good", text="good")
    drain(lan)
    assert everos.extracted[0]["content"] == "good 0"
    assert [turn.session for _, turn in lan.everos.outbox.turns()] == ["bad"]
    assert "answered 422: scripted NO" in lan.status()["faults"][0]


def test_a_failed_flush_is_reported_and_tried_again(lan, everos):
    everos.meddle = lambda action, _: failure(500, "LLM") if action == "flush" else None
    queue(lan, 1, age=200)
    lan.everos.send()
    lan.everos.send()
    assert len(everos.bodies("flush")) == 1
    assert "Extraction is put off" in lan.status()["faults"][0]
    everos.meddle = lambda *_: None
    drain(lan)
    assert len(everos.bodies("flush")) == 2 and not lan.status()["faults"]


def test_another_kind_of_server_does_not_count_as_delivery(lan, everos):
    everos.meddle = lambda *_: (200, "welcome")
    queue(lan, 1)
    drain(lan)
    assert len(lan.everos.outbox.names()) == 1
    assert "does not answer as EverOS" in lan.status()["faults"][0]


def test_a_damaged_file_is_named_and_passed_over(lan, everos):
    queue(lan, 2)
    (lan.everos.outbox.folder / lan.everos.outbox.names()[0]).write_bytes(b"\0\xff")
    drain(lan)
    assert everos.texts() == ["turn 1", "ok"]
    assert "is damaged" in lan.status()["faults"][0]


def test_a_full_queue_keeps_what_it_has(lan, monkeypatch):
    monkeypatch.setattr(outbox_module, "MOST_WAITING", 2)
    with pytest.raises(StorageError, match="Bring EverOS back"):
        queue(lan, 3)
    assert len(lan.everos.outbox.names()) == 2


def test_purging_reaches_the_queue_and_backups_do_not(lan, everos):
    saved = lan.call("lan_remember", {"content": "my locker is 42"})
    queue(lan, 1, "kept", text="You know that my locker is 42 so")
    queue(lan, 1, "erased")
    assert not [name for name in lan.backups.data_files() if "everos" in name]
    purge(lan, saved["id"])
    erase_chat(lan, "erased", memories=False)
    drain(lan)
    assert everos.texts() == ["You know that [erased] so 0", "ok"]


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "http://a:b@localhost", "http://localhost:x"])
def test_a_bad_address_is_refused(lan, url):
    with pytest.raises(InvalidInputError, match="everos_url"):
        OpenLan(lan.data_dir, everos_url=url)
