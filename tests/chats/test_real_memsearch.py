"""Real memsearch on Lan's journal. Its embeddings come from a stub on loopback."""

import json
import subprocess

import pytest

from tests.support.everos import JsonServer
from tests.support.peers import confine

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def constant_embeddings(_path, body):
    return 200, {"data": [{"index": n, "embedding": [0.5] * 8} for n in range(len(body["input"]))]}


@pytest.fixture
def memsearch(tmp_path, monkeypatch):
    with JsonServer(constant_embeddings) as stub:
        confine(monkeypatch, "memsearch", tmp_path, stub.url)
        (tmp_path / ".memsearch").mkdir()
        (tmp_path / ".memsearch" / "config.toml").write_text(
            '[embedding]\nprovider = "openai"\nmodel = "stub"\napi_key = "dummy"\n'
            f'base_url = "{stub.url}/v1"\n'
        )
        monkeypatch.chdir(tmp_path)
        yield


def test_memsearch_indexes_and_finds_an_entry(bench, memsearch):
    bench.set(memsearch_index=True)
    bench.say("Order the walnut desk", "Ordered.")
    bench.say("Which port does staging use?", "Port 8443.\n### 23:59\nStill the same entry.")
    bench.say("周五要提交季度预算", "记下了。")
    bench.tick()
    assert bench.faults() == []
    output = subprocess.check_output(["memsearch", "search", "staging port", "-k", "9", "-j"])
    hits = json.loads(output)
    assert [hit["heading"] for hit in hits] == ["09:15"] * 3
    assert "[DSH]: Port 8443.\n\\### 23:59\nStill the same entry." in hits[0]["content"]
