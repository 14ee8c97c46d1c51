"""Search by meaning, on a real ONNX model from the hub and on a local embedding endpoint."""

import json
import shutil
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from pathlib import Path

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import ModelError
from lan_memory.ids import fingerprint
from lan_memory.recall import recall, vectors
from lan_memory.recall.embedders import EndpointEmbedder, OnnxEmbedder
from lan_memory.runtime.erasure import Reach

MODEL = "Xenova/all-MiniLM-L6-v2"
MEMORIES = ["User owns a Subaru Outback", "User cannot stand cilantro", "Standup is at 9:30"]


class Endpoint(BaseHTTPRequestHandler):
    """An OpenAI-style server for which texts are alike if they start with the same word."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        self.server.awake.wait(60)
        axes = [zlib.crc32(text.split()[0][:4].encode()) % 256 for text in texts]
        data = [
            {"object": "embedding", "index": n, "embedding": [float(i == axis) for i in range(256)]}
            for n, axis in enumerate(axes)
        ]
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        body = json.dumps({"object": "list", "model": "m", "data": data, "usage": usage}).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(shelf):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.texts, server.status, server.awake = [], 200, threading.Event()
        server.awake.set()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        shelf.config.save({"embedding_model": "litellm:openai/m", "embedding_api_base": url})
        yield server
        server.awake.set()
        server.shutdown()


def filled(shelf):
    assert shelf.recall.vectors.wait(200)
    return shelf.recall.status()


def test_a_hub_model_finds_what_no_word_finds(shelf, monkeypatch):
    monkeypatch.setattr(recall, "_TURN_SECONDS", 60)
    shelf.add(*MEMORIES)
    assert shelf.found("automobile") == []
    shelf.config.save({"embedding_model": MODEL})
    assert filled(shelf)["semantic"] == {"model": MODEL, "state": "ready", "done": 3, "total": 3}
    (hit,) = shelf.recall.search("automobile")
    assert (hit.entry.content, list(hit.why["parts"])) == (MEMORIES[0], ["meaning"])
    assert shelf.found("cilantro")[0] == MEMORIES[1]
    assert shelf.recalled("Is the automobile I own an SUV or a sedan?") == [MEMORIES[0]]
    shelf.add("Pleased to make your acquaintance")
    filled(shelf)
    assert shelf.found("nice to meet you")[0] == "Pleased to make your acquaintance"
    assert shelf.recalled("nice to meet you") == []
    car, same, other = shelf.recall.vectors.of(["I drive a car", "I have an automobile", "Tax law"])
    assert car @ car == pytest.approx(1, abs=1e-4)
    assert car @ same > 0.5 > car @ other


def test_a_program_may_end_in_the_middle_of_a_fill(shelf):
    shelf.add(*(f"Note {n} " + "on gardening " * 20 for n in range(600)))
    shelf.config.save({"embedding_model": MODEL})
    code = (
        "from lan_memory.settings import Config; from lan_memory.wiring import Core\n"
        "recall = Core(Config()).recall\n"
        "while not (recall.vectors.wait(0.01) or recall.status()['semantic']['done']): pass\n"
        "assert recall.status()['semantic']['state'] == 'filling'"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_folder_serves_as_well(shelf):
    from huggingface_hub import hf_hub_download

    hf_hub_download(MODEL, "onnx/model.onnx")
    folder = Path(hf_hub_download(MODEL, "tokenizer.json")).parent
    shelf.add(*MEMORIES)
    shelf.config.save({"embedding_model": str(folder)})
    assert filled(shelf)["faults"] == []
    assert shelf.found("automobile") == [MEMORIES[0]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([], "there is no folder"),
        (["tokenizer.json"], "must hold tokenizer.json, and onnx/model.onnx"),
        (["tokenizer.json", "model.onnx"], "cannot be used"),
    ],
)
def test_keywords_answer_when_the_model_is_unusable(shelf, tmp_path, files, cause):
    for name in files:
        (tmp_path / "model").mkdir(exist_ok=True)
        (tmp_path / "model" / name).write_text("not a model")
    shelf.add(*MEMORIES)
    shelf.config.save({"embedding_model": str(tmp_path / "model")})
    assert shelf.found("cilantro") == [MEMORIES[1]]
    assert cause in filled(shelf)["faults"][0]
    assert shelf.recall.vectors.of(MEMORIES) is None
    shelf.config.save({"embedding_model": None})
    assert shelf.recall.status()["faults"] == []


def test_a_missing_extra_is_named(shelf, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    shelf.config.save({"embedding_model": str(shelf.root)})
    assert "onnxruntime is missing" in filled(shelf)["faults"][0]


def test_a_text_is_embedded_once_for_each_model(shelf, open_shelf, endpoint):
    shelf.add("zzzz one")
    filled(shelf)
    shelf.add("yyyy two")
    filled(shelf)
    again = open_shelf()
    assert filled(again)["semantic"]["done"] == 2
    assert again.found("yyyyy") == ["yyyy two"]
    assert endpoint.texts.count("zzzz one") == endpoint.texts.count("yyyy two") == 1
    again.config.save({"embedding_model": "litellm:openai/other"})
    filled(again)
    assert endpoint.texts.count("zzzz one") == 2


def test_meaning_keeps_to_the_scope_and_drops_what_was_removed(shelf, endpoint):
    shelf.add(*(f"zzzz theirs {n}" for n in range(70)), scope="shop-2")
    gone = shelf.add("zzzz ours", "zzzz gone")
    filled(shelf)
    with shelf.store.change(Caller(), "forget") as draft:
        draft.remove(gone)
    assert shelf.found("zzzzz") == ["zzzz ours"]


def test_keywords_answer_while_vectors_are_filled(shelf, endpoint):
    filled(shelf)
    endpoint.awake.clear()
    shelf.add(*MEMORIES)
    assert shelf.recalled("Do I like cilantro?") == [MEMORIES[1]]
    progress = shelf.recall.status()["semantic"]
    assert (progress["state"], progress["done"], progress["total"]) == ("filling", 0, 3)
    endpoint.awake.set()
    assert filled(shelf)["semantic"]["done"] == 3


def test_a_hanging_endpoint_does_not_hold_up_a_turn(shelf, endpoint):
    shelf.add(*MEMORIES)
    filled(shelf)
    endpoint.awake.clear()
    assert shelf.recalled("Do I like cilantro?") == [MEMORIES[1]]
    assert "took over 1.5 s" in shelf.recall.status()["faults"][0]


def test_it_comes_back_after_an_outage(shelf, endpoint, monkeypatch):
    monkeypatch.setattr(vectors, "_RETRY_SECONDS", 0)
    shelf.add("zzzz one")
    endpoint.status = 500
    assert filled(shelf)["faults"]
    endpoint.status = 200
    filled(shelf)  # This may only see out an attempt that had already failed.
    assert filled(shelf)["faults"] == []
    assert shelf.found("zzzzz") == ["zzzz one"]


def test_secrets_do_not_reach_the_endpoint(shelf, endpoint):
    key = "sk-" + "a1B2c3D4" * 5
    filled(shelf)
    shelf.found(f"billing key {key}")
    assert endpoint.texts[-1].startswith("billing key")
    assert key not in endpoint.texts[-1]


def test_a_damaged_cache_is_filled_again(shelf, open_shelf, endpoint):
    shelf.add("zzzz one")
    filled(shelf)
    shelf.close()
    (shelf.root / "index" / "vectors.sqlite").write_bytes(b"garbage" * 1000)
    again = open_shelf()
    assert filled(again)["faults"] == []
    assert again.found("zzzzz") == ["zzzz one"]


def test_erasing_leaves_no_vector_on_the_disk(shelf, open_shelf, endpoint):
    entry = shelf.add("zzzz one")
    vector = shelf.recall.vectors.of(["zzzz one"])[0].tobytes()
    filled(open_shelf())  # Another process has the cache open.

    def copies():
        return sum(vector in file.read_bytes() for file in (shelf.root / "index").iterdir())

    assert copies()
    with shelf.store.change(Caller(), "forget") as draft:
        draft.remove(entry)
    shelf.recall.vectors.erase(Reach(fingerprints=frozenset([fingerprint("zzzz one")])))
    assert not copies()


def test_a_model_is_pooled_as_it_asks_and_each_way_has_its_own_cache(tmp_path):
    from huggingface_hub import hf_hub_download

    for file in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copyfile(hf_hub_download(MODEL, file), tmp_path / Path(file).name)
    (tmp_path / "1_Pooling").mkdir()

    def pooling(config):
        (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps(config))
        embedder = OnnxEmbedder(tmp_path, "mine")
        padded, alone = embedder.embed(["Tea", MEMORIES[0]])[0], embedder.embed(["Tea"])[0]
        assert padded @ alone == pytest.approx(1, abs=1e-4)
        return embedder.identity, alone

    ways = [pooling({"pooling_mode": mode}) for mode in ("cls", "mean", "lasttoken", "max")]
    for (one_key, one), (other_key, other) in combinations(ways, 2):
        assert one_key != other_key and one @ other < 0.99
    for config, (key, vector) in zip([{"pooling_mode_cls_token": True}, {}], ways, strict=False):
        same_key, same = pooling(config)
        assert (same_key, same @ vector) == (key, pytest.approx(1, abs=1e-4))
    with pytest.raises(ModelError, match="asks for 'median'"):
        pooling({"pooling_mode": "median"})


def test_a_failing_endpoint_is_tried_once(endpoint):
    endpoint.status = 500
    embedder = EndpointEmbedder("openai/m", f"http://127.0.0.1:{endpoint.server_port}/v1")
    with pytest.raises(Exception, match="500"):
        embedder.embed(["once"])
    assert endpoint.texts == ["once"]
