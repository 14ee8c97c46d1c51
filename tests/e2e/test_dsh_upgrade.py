"""An upgrade in real DSH, from a data directory that the format 1 release wrote."""

import json
import shutil

import pytest

from tests.conftest import TOKEN
from tests.store.test_earlier_formats import FORMAT_1
from tests.support.dsh import DshHome, assert_the_cache_holds, mood
from tests.support.environments import CHECKOUT
from tests.support.lans import files_holding
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow

OPEN_CHATS = ("kiln", "private")


def test_open_chats_go_on_with_all_that_the_earlier_release_kept(tmp_path):
    home = DshHome(tmp_path)
    home.env |= {f"DSH_LAN_{name}_DAYS": "0" for name in ("JOURNAL", "TRASH", "MOOD")}
    with ScriptedModel() as model, home.sdk(model) as dsh:  # DSH's own half of those chats.
        for chat in OPEN_CHATS:
            dsh.say(chat, "Said before the upgrade", "Noted.")
    shutil.copytree(FORMAT_1, home.data_dir)

    home.install()
    with ScriptedModel() as model, home.sdk(model) as dsh:
        for chat in OPEN_CHATS:
            dsh.harness.resume_session(chat)
        first = dsh.say("kiln", "Is the glaze dry?", mood("patient"))
        assert "Said before the upgrade" in first.text
        assert [first.text.count(fact) for fact in ("对芝麻和核桃过敏", "lives in Graz")] == [1, 1]
        assert "studio" not in first.text and "Porto" not in first.text
        assert dsh.call("kiln", "lan_restore", keyword="studio")["restored"] == 1
        assert_the_cache_holds(dsh.requests("kiln"))

        private = dsh.say("private", "The surprise is a hammock", mood("hammock"))
        assert "This chat is off the record" in private.user_texts[-1]
        assert "Fennel" in str(dsh.call("new", "lan_search_history", query="cat"))
        assert dsh.call("new", "lan_forget", keyword="Graz")["removed"] == 1
        assert "Graz" not in dsh.say("kiln", "Where do I live?", "I forget.").system
        assert (dsh.call("new", "lan_status")["faults"], dsh.stderr) == ([], "")
    assert "Is the glaze dry?" in home.stored("journal/*.md")
    assert files_holding(home.data_dir, "hammock") == []


def test_a_plugin_that_is_added_beside_an_earlier_installation_says_so(tmp_path, server):
    home = DshHome(tmp_path)
    home.install("--url", server.url, "--token", TOKEN)  # So that the plugin needs no Python.
    tools = home.path / "lan-memory" / "tools.json"
    tools.write_text(json.dumps(json.loads(tools.read_bytes())[:-1]))
    home.run(home.dsh, "--profile", "sdk", "--dump-config")
    profile = home.path / "profiles" / "sdk"  # What `dsh plugin add FOLDER` does there.
    (profile / "node_modules").mkdir(exist_ok=True)
    (profile / "node_modules" / "lan-memory").symlink_to(CHECKOUT, target_is_directory=True)
    manifest = json.loads((profile / "package.json").read_bytes())
    manifest["dsh"]["profile"]["bundles"].append("lan-memory")
    (profile / "package.json").write_text(json.dumps(manifest))

    with ScriptedModel() as model, home.sdk(model) as dsh:
        assert "<mood>" in dsh.say("chat", "Hello", "Hi.").system
        assert "Run `lan-memory uninstall`" in dsh.stderr
