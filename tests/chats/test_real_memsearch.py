"""Runs only where `memsearch` is on the PATH. Its embeddings come from a stub on loopback."""

import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("memsearch"), reason="memsearch is not installed")


class ConstantEmbeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        data = [{"index": number, "embedding": [0.5] * 8} for number in range(len(texts))]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())


@pytest.fixture
def memsearch_home(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), ConstantEmbeddings) as server:
        threading.Thread(target=server.serve_forever).start()
        (tmp_path / ".memsearch").mkdir()
        (tmp_path / ".memsearch" / "config.toml").write_text(
            '[embedding]\nprovider = "openai"\nmodel = "stub"\napi_key = "dummy"\n'
            f'base_url = "http://127.0.0.1:{server.server_port}/v1"\n'
        )
        for name, value in {"HOME": tmp_path, "USERPROFILE": tmp_path, "NO_PROXY": "*"}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.chdir(tmp_path)
        yield
        server.shutdown()


def test_memsearch_indexes_and_finds_an_entry(bench, memsearch_home):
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
