"""`dsh plugin add` from a git URL, with real pnpm, uv, DSH and Chromium, and no Lan on the PATH."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from lan_memory.edges.dsh import bootstrap
from tests.client_ui.dsh_web import open_page
from tests.support.dsh import DshHome, mood, wait_until
from tests.support.environments import CHECKOUT, uv, uv_command
from tests.support.scripted_model import Reply

pytestmark = pytest.mark.timeout(600)
SETUP_MS = 300_000


def git(folder, *arguments):
    who = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder, encoding="utf-8")


@pytest.fixture
def repository(tmp_path):
    """The working tree, committed."""
    folder = tmp_path / "repository"
    for name in git(CHECKOUT, "ls-files", "-z", "-co", "--exclude-standard").split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "First")
    return folder


def plugin(home, *arguments):
    path = os.pathsep.join([str(CHECKOUT / "node_modules" / ".bin"), os.environ["PATH"]])
    assert shutil.which("pnpm", path=path), "This test needs pnpm. Run `npm ci`."
    store = f"npm_config_store_dir={home.root / 'pnpm'}"
    home.run("env", f"PATH={path}", store, home.dsh, "plugin", "--profile", "web", *arguments)


def bare_machine(root):
    """Variables with which DSH finds no Python, no uv and no Lan, until they are put in `bin`."""
    (root / "bin").mkdir()
    return {
        "PATH": str(root / "bin"),
        "HOME": str(root),
        "UV_CACHE_DIR": uv("cache", "dir").strip(),
        "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
    }


def test_one_line_installs_upgrades_and_removes_lan(browser, tmp_path, repository):
    home = DshHome(tmp_path)
    folder, machine = home.path / "lan-memory-env", bare_machine(tmp_path)
    command = bootstrap.script_in(folder, "lan-memory")
    plugin(home, "add", f"git+{repository.as_uri()}")
    assert "has not finished setting" in home.lan_memory("doctor", check=False).stdout

    with open_page(browser, home, env=machine) as host:
        host.settings()
        lan = host.page.locator(".lan")
        expect(lan.get_by_role("alert")).to_contain_text("Lan needs uv or Python")

        folder.mkdir()
        with FileLock(folder / "setup.lock"):  # As another DSH would, so the set-up stands still.
            (tmp_path / "bin" / "uv").symlink_to(uv_command())
            (tmp_path / "bin" / "python3").symlink_to(sys._base_executable)
            lan.get_by_role("button", name="Try again").click()
            expect(lan).to_contain_text("Waiting for a set-up")
            expect(lan.get_by_role("progressbar")).to_be_visible()
            expect(lan.get_by_role("alert")).to_have_count(0)
            host.close_settings()
            host.say("Said during the set-up.", Reply(mood("early")))
            assert "<mood>" not in host.last_request().system
            host.settings()
        expect(lan).to_contain_text("All is well", timeout=SETUP_MS)
        expect(lan).to_contain_text(str(command))
        host.close_settings()

        pin = Reply.call("lan_pin", tag="tea", content="Drinks oolong")
        host.say("Remember that I drink oolong.", pin, Reply(mood("settled")))
        assert "<mood>" in host.last_request().system
        assert json.loads(host.last_request().tool_results[-1])["ok"]
        wait_until(lambda: "early" in home.stored("mood.jsonl"))
    assert f"The plugin's command: {command}" in home.run(command, "doctor").stdout

    (repository / "lan_memory" / "added.py").write_text("")
    git(repository, "add", ".")
    git(repository, "commit", "-qm", "Second")
    plugin(home, "update", "lan-memory")
    before = bootstrap.read_record(folder)
    with open_page(browser, home, env=machine | {"UV_OFFLINE": "1"}, first=False) as host:
        host.settings()
        expect(host.page.locator(".lan")).to_contain_text("1 pinned", timeout=SETUP_MS)
    assert list(folder.glob("**/lan_memory/added.py"))
    assert bootstrap.read_record(folder)["lock"] == before["lock"]

    plugin(home, "remove", "lan-memory")
    assert "lan-memory" not in home.run(home.dsh, "--profile", "web", "--dump-config").stdout
    assert "Drinks oolong" in home.run(command, "prompt", "Hello").stdout
