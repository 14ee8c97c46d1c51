"""The other ways to run in real DSH: its web server, a Lan elsewhere, and `dsh plugin add`."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest

from lan_memory.network import PREFIX
from tests.dream.world import scripted
from tests.support.dsh import DshHome, mood, wait_until
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@contextmanager
def serving(data_dir, port=0):
    """`lan-memory serve` in its own process. Yields its URL and token."""
    command = [sys.executable, "-m", "lan_memory", "--data-dir", data_dir, "serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*command, "--port", str(port)], **pipes) as server:
        try:
            yield server.stdout.readline().strip().split("/#token=")
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def test_the_routes_are_served_behind_the_hosts_login(tmp_path, model):
    home = DshHome(tmp_path)
    home.install()
    with home.web(model) as login:
        base = str(httpx2.URL(login).copy_with(path=PREFIX, query=None))
        with httpx2.Client(base_url=base, timeout=60, trust_env=False) as api:
            for path in ("/status", "/memory", "/ui/dsh-client.js"):
                assert wait_until(lambda path=path: api.get(path).status_code == 401)
            api.get(login)
            wait_until(lambda: api.get("/status").json()["running"])
            assert api.get("/memory", headers={"Origin": "http://localhost:1"}).status_code == 403

            assert api.post("/memory", json={"content": "café → 上海"}).json()["ok"]
            assert api.get("/memory").json()["items"][0]["content"] == "café → 上海"
            assert "javascript" in api.get("/ui/dsh-client.js").headers["content-type"]
            assert api.post("/memory", json={"content": "x" * (8 << 20)}).status_code == 413
            for path in ("/host/jobs/next", "/%68ost/jobs/next", "/ui/%2e%2e/launch.json"):
                assert api.post(path, json={"adapter": "page"}).status_code == 404


def test_a_lan_elsewhere_serves_turns_and_dreams_and_outlasts_an_outage(tmp_path, model):
    home, far = DshHome(tmp_path / "near"), DshHome(tmp_path / "far")
    with serving(far.data_dir) as (url, token):
        home.install("--url", url, "--token", token)
    port = httpx2.URL(url).port

    with home.sdk(model) as dsh:
        dsh.say("away", "Said before the server came up.", mood("becalmed"))
        assert url in dsh.call("away", "lan_status")["faults"][0]
        with serving(far.data_dir, port):
            wait_until(lambda: "becalmed" in far.stored("mood.jsonl"))
            dsh.call("a", "lan_pin", tag="tea", content="Drinks oolong")
            assert "Drinks oolong" in dsh.say("b", "Hello", "Hi.").system

            cats = ["The user's cat is called Miso.", "The user has a cat called Miso."]
            ids = [dsh.call("a", "lan_remember", content=cat)["id"] for cat in cats]
            merges = {"merges": [{"ids": ids, "content": cats[1]}]}
            model.fallback = scripted(lambda _entries: merges)
            assert dsh.call("a", "lan_dream")["after"]["memory"] == 1
        assert "Drinks oolong" in dsh.say("b", "Still there?", "Yes.").system
        assert dsh.sidecars() == []
    assert "oolong" in far.stored("pinned.md")
    assert home.stored("pinned.md") == ""


def test_a_wrong_token_is_reported(tmp_path, model, server):
    home = DshHome(tmp_path)
    home.install("--url", server.url, "--token", "wrong")
    with home.sdk(model) as dsh:
        assert "token" in dsh.call("a", "lan_status")["faults"][0]


def test_the_folder_is_a_bundle_and_loading_it_twice_does_no_harm(tmp_path, model):
    home = DshHome(tmp_path)
    home.install()
    assert "id: lan-memory\n" in home.run(home.dsh, "--profile", "sdk", "--dump-config").stdout
    # What `dsh plugin add` does, which itself needs pnpm.
    profile = home.path / "profiles" / "sdk"
    shutil.copytree(home.path / "lan-memory", profile / "node_modules" / "lan-memory")
    manifest = json.loads((profile / "package.json").read_bytes())
    manifest["dsh"]["profile"]["bundles"].append("lan-memory")
    (profile / "package.json").write_text(json.dumps(manifest))

    with home.sdk(model) as dsh:
        assert dsh.call("twice", "lan_pin", tag="tea", content="Drinks oolong")["ok"]
        assert (len(dsh.sidecars()), dsh.stderr) == (1, "")
    assert "plugin --profile sdk remove lan-memory" in home.lan_memory("uninstall").stderr
    with home.sdk(model) as dsh:
        assert "Drinks oolong" in dsh.say("bundle alone", "Hello", "Hi.").system
