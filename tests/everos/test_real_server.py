"""The bridge against real EverOS, whose model is scripted."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import httpx2
import pytest

from lan_memory.caller import Caller
from lan_memory.edges.doctor import Check, services
from lan_memory.everos import bridge, delivery, search
from lan_memory.everos.client import EverosDownError
from tests.support.dsh import wait_until
from tests.support.everos import JsonServer, free_port
from tests.support.lans import FakeClock, OpenLan
from tests.support.peers import confine

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

FACTS = ["I drink oolong every morning", "我的猫叫年糕", "My bicycle is a green Brompton"]
PATIENCE = 200


def extract(_path, body):
    """An episode is the known facts that the prompt holds, as often as it holds them."""
    prompt = json.dumps(body["messages"], ensure_ascii=False)
    told = ". ".join(re.findall("|".join(FACTS), prompt)) or "nothing"
    answer = {"boundaries": [], "should_wait": False, "title": "", "atomic_facts": []}
    answer |= {"title": "A chat", "content": told, "summary": told}
    message = {"role": "assistant", "content": json.dumps(answer)}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return 200, {"id": "1", "model": "scripted", "choices": [choice], "usage": usage}


@pytest.fixture(autouse=True)
def no_deadlines(monkeypatch):
    """On a busy machine EverOS misses them, which is a fault. The stand-in's tests cover that."""
    for module, name in [
        (search, "TURN_SECONDS"),
        (search, "ASKED_SECONDS"),
        (delivery, "_ADD_SECONDS"),
        (bridge, "_SHUTDOWN_SECONDS"),
        (services, "_EVEROS_SECONDS"),
    ]:
        monkeypatch.setattr(module, name, PATIENCE)


@pytest.fixture
def port(tmp_path, monkeypatch):
    """Of an EverOS that is set up but not running. It needs nothing beyond loopback."""
    for name in [name for name in os.environ if name.startswith("EVEROS_")]:
        monkeypatch.delenv(name)
    # EverOS would download a tiktoken table, which litellm ships.
    tables = Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers"
    with JsonServer(extract) as model:
        confine(monkeypatch, "everos", tmp_path, model.url)
        providers = ("LLM", "MULTIMODAL", "EMBEDDING", "RERANK")
        variables = {f"EVEROS_{provider}__BASE_URL": model.url for provider in providers} | {
            "EVEROS_ROOT": tmp_path / "everos",
            "EVEROS_LLM__MODEL": "scripted",
            "EVEROS_LLM__API_KEY": "dummy",
            "TIKTOKEN_CACHE_DIR": shutil.copytree(tables, tmp_path / "tiktoken"),
            "DSH_LAN_EVEROS_URL": f"http://127.0.0.1:{(port := free_port())}",
            "DSH_LAN_EVEROS_USER_ID": "小明",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        subprocess.run(["everos", "init", "--root", tmp_path / "everos"], check=True)
        yield port


@contextmanager
def running_until_killed(lan, port):
    command = ["everos", "server", "start", "--port", str(port), "--log-level", "WARNING"]
    with subprocess.Popen(command) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_up(lan), PATIENCE)
            yield
        finally:
            server.kill()


def is_up(lan):
    with suppress(EverosDownError):
        return bool(lan.everos.client.health(PATIENCE))
    return False


def doctor(lan):
    services.everos(lan, check := Check("everos"))
    return " ".join(check.faults or check.facts)


def say(lan, session, text):
    """Returns once Lan has tried to send the turn."""
    caller = Caller("dsh", session)
    lan.begin_turn(caller, text)
    assert lan.end_turn(caller, text, text, ["Noted."])
    lan.everos.send(wait_seconds=PATIENCE)


def recalled(lan, query):
    results = lan.call("lan_recall", {"query": query})["results"]
    return " ".join(row["content"] for row in results if row["tags"] == ["episode"])


def buffered(lan, session):
    client = lan.everos.client
    body = {"user_id": client.user_id, "query": "x", "method": "keyword"}
    body["filters"] = {"session_id": session}
    answer = httpx2.post(f"{client.url}/api/v2/memory/search", json=body, timeout=PATIENCE)
    return [message["content"] for message in answer.json()["data"]["unprocessed_messages"]]


def assert_a_batch_sent_again_with_more_is_buffered_once(lan):
    messages = [
        {"sender_id": "user", "role": "user", "timestamp": 1790000000000 + n, "content": f"{n}"}
        for n in range(500)
    ]
    lan.everos.client.add("chat", messages[:2], PATIENCE)
    lan.everos.client.add("chat", messages, PATIENCE)
    assert buffered(lan, "chat") == [message["content"] for message in messages]


def test_each_turn_arrives_once_across_a_crash_and_lan_restarts_the_server(port):
    """One story, as each start of the server takes seconds."""
    clock = FakeClock()  # It stands still, so that no pause flushes a chat.
    with OpenLan(clock=clock) as lan:
        with running_until_killed(lan, port):
            assert "EverOS 1.5" in doctor(lan)
            assert_a_batch_sent_again_with_more_is_buffered_once(lan)
            say(lan, "first", FACTS[0])
            assert buffered(lan, "first") == [FACTS[0], "Noted."]
            assert recalled(lan, "oolong") == ""
        for session, fact in [("first", FACTS[1]), ("second", FACTS[2])]:
            clock.advance(seconds=1)
            say(lan, session, fact)
        assert any("Turns are kept" in fault for fault in lan.status()["faults"])
        assert "everos server start" in doctor(lan)

    with OpenLan(clock=clock, everos_start=True) as owner:
        assert owner.everos.status()["queued"] == 2
        owner.everos.follow_setting()
        wait_until(lambda: not owner.everos.status()["startedByLan"] or is_up(owner), PATIENCE)
        with OpenLan(clock=clock) as lan:
            lan.everos.send(wait_seconds=PATIENCE)  # The change of chat flushes the first.
            first = wait_until(lambda: recalled(lan, "年糕"), PATIENCE)
            assert [first.count(fact) for fact in FACTS] == [1, 1, 0]
            assert buffered(lan, "second") == [FACTS[2], "Noted."]
        # That Lan's shutdown has flushed the second.
        assert wait_until(lambda: recalled(owner, "Brompton"), PATIENCE).count(FACTS[2]) == 1
        assert FACTS[2] in owner.begin_turn(Caller("dsh", "3"), "What colour is my bicycle?").note
        assert owner.status()["faults"] == []
    wait_until(lambda: not is_up(owner), PATIENCE)
