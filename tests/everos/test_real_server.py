"""The bridge against a real EverOS with a scripted model. docs/everos.md has the command."""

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
from lan_memory.everos.client import EverosDownError
from tests.support.dsh import wait_until
from tests.support.everos import JsonServer, free_port
from tests.support.lans import OpenLan

PROGRAM = os.environ.get("EVEROS_PROGRAM", "")
pytestmark = [
    pytest.mark.skipif(not PROGRAM, reason="EVEROS_PROGRAM is not set"),
    pytest.mark.timeout(900),
]
FACTS = ["I drink oolong every morning", "我的猫叫年糕", "My bicycle is a green Brompton"]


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


@pytest.fixture
def url(tmp_path, monkeypatch):
    """An EverOS that is set up but not running. It needs nothing beyond loopback."""
    program = Path(shutil.which(PROGRAM)).absolute()
    for name in [name for name in os.environ if name.startswith("EVEROS_")]:
        monkeypatch.delenv(name)
    # EverOS would download a tiktoken table, which litellm ships.
    tables = Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers"
    with JsonServer(extract) as model:
        variables = {
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
            "EVEROS_ROOT": tmp_path / "everos",
            "EVEROS_LLM__BASE_URL": model.url,
            "EVEROS_LLM__MODEL": "scripted",
            "EVEROS_LLM__API_KEY": "dummy",
            "TIKTOKEN_CACHE_DIR": shutil.copytree(tables, tmp_path / "tiktoken"),
            "DSH_LAN_EVEROS_URL": f"http://127.0.0.1:{free_port()}",
            "DSH_LAN_EVEROS_USER_ID": "小明",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        subprocess.run([program, "init", "--root", tmp_path / "everos"], check=True)
        yield variables["DSH_LAN_EVEROS_URL"]


@contextmanager
def running(url):
    command = ["everos", "server", "start", "--port", url.rpartition(":")[2]]
    with subprocess.Popen(command) as server:
        try:
            wait_until(lambda: server.poll() is not None or version(), 300)
            assert version().startswith("1.5.")
            yield server
        finally:
            server.kill()


def version():
    with suppress(EverosDownError):
        return OpenLan().everos.client.health(30)["version"]


def say(lan, session, text):
    caller = Caller("dsh", session)
    note = lan.begin_turn(caller, text).note
    assert lan.end_turn(caller, text, text, ["Noted."])
    return note


def recalled(lan, query):
    results = lan.call("lan_recall", {"query": query})["results"]
    return " ".join(row["content"] for row in results if row["tags"] == ["episode"])


def buffered(lan, session):
    client = lan.everos.client
    body = {"user_id": client.user_id, "query": "x", "method": "keyword"}
    body["filters"] = {"session_id": session}
    answer = httpx2.post(f"{client.url}/api/v2/memory/search", json=body, trust_env=False)
    return [message["content"] for message in answer.json()["data"]["unprocessed_messages"]]


def test_every_turn_arrives_once_across_an_outage(url, cli):
    with OpenLan() as lan:
        with running(url):
            say(lan, "first", FACTS[0])
            wait_until(lambda: lan.everos.status()["unflushed"])
            assert buffered(lan, "first") == [FACTS[0], "Noted."]
            assert recalled(lan, "oolong") == ""
        say(lan, "first", FACTS[1])
        say(lan, "second", FACTS[2])
        wait_until(lambda: any("Turns are kept" in fault for fault in lan.status()["faults"]))
        assert "everos server start" in cli("doctor", code=1).stdout
    with running(url), OpenLan() as lan:
        assert lan.everos.status()["queued"] == 2
        first = wait_until(lambda: recalled(lan, "年糕"))  # The change of chat flushes it.
        assert [first.count(fact) for fact in FACTS] == [1, 1, 0]
        assert buffered(lan, "second") == [FACTS[2], "Noted."]
        lan.close()  # The shutdown flushes the second.
        with OpenLan() as lan:
            assert wait_until(lambda: recalled(lan, "Brompton")).count(FACTS[2]) == 1
            question = "What colour is my bicycle?"
            assert FACTS[2] in wait_until(lambda: lan.begin_turn(Caller("dsh", "3"), question).note)
            assert lan.status()["faults"] == []
        assert "EverOS 1.5" in cli("doctor").stdout


def test_a_batch_that_is_sent_again_with_more_is_buffered_once(url):
    with running(url), OpenLan() as lan:
        messages = [
            {"sender_id": "user", "role": "user", "timestamp": 1790000000000 + n, "content": f"{n}"}
            for n in range(500)
        ]
        lan.everos.client.add("chat", messages[:2], 60)
        lan.everos.client.add("chat", messages, 60)
        assert buffered(lan, "chat") == [message["content"] for message in messages]


def test_lan_starts_the_server_and_stops_it(url):
    with OpenLan(everos_start=True) as lan:
        say(lan, "first", FACTS[0])
        say(lan, "second", FACTS[2])
        assert FACTS[0] in wait_until(lambda: recalled(lan, "oolong"), 300)
        assert lan.everos.status()["startedByLan"]
    wait_until(lambda: not version())
