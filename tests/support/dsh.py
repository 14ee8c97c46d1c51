"""Real DeepSeek Harness with Lan installed, in a scratch home. Only the chat model is scripted."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import psutil
from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import bundled_runtime_path

from tests.support.scripted_model import Reply

WEB_WHEEL_FIX = Path(__file__).with_name("web-wheel-fix.patch.yml")
BUTTONS = Path(__file__).with_name("dsh-buttons.mjs")
PATIENCE_SECONDS = 120

_WORKSPACE_PLUGIN = """
export const inject = ['workspaceRegistry']
export async function apply(ctx) { await ctx.workspaceRegistry.create(process.cwd()) }
"""


def wait_until(condition, seconds=45):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def mood(vibe):
    """A reply that opens with a mood block."""
    return f"<mood>\nVibe: {vibe}\nSparks:\n- krill\nWill:\n- to help\n</mood>\nHere you are."


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class DshHome:
    def __init__(self, root, *, python=sys.executable, dsh=None):
        self.root = Path(root)
        self.path = self.root / "dsh home"
        self.data_dir = self.root / "数据"
        self.workspace = self.root / "workspace"
        self.workspace.mkdir(parents=True, exist_ok=True)
        self.python = python
        self.dsh = str(dsh or bundled_runtime_path())
        self.env = {
            "DSH_HOME": str(self.path),
            "DSH_LAN_DATA_DIR": str(self.data_dir),
            "DSH_LAN_LANGUAGE": "en",
            "DSH_LAN_WELCOME": "false",
            "DSH_TELEMETRY_DISABLED": "1",
        }

    def stored(self, pattern):
        """The text of the data files that match."""
        return "".join(path.read_text("utf-8") for path in self.data_dir.glob(pattern))

    def run(self, *command, check=True):
        """Run a command against this home, outside the checkout."""
        done = subprocess.run(
            command,
            cwd=self.workspace,
            env=os.environ | self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def lan_memory(self, *arguments, check=True):
        return self.run(self.python, "-m", "lan_memory", *arguments, check=check)

    def add_buttons(self, *rows):
        """Before `install`. The rows are further changes to DSH's configuration."""
        self.path.mkdir(exist_ok=True)
        shutil.copy(BUTTONS, self.path)  # Older hosts trip over the checkout's package.json.
        plugin = {"insert": [{"id": "buttons", "name": f"./{BUTTONS.name}"}]}
        text = "".join(f"- {json.dumps(row)}\n" for row in (plugin, *rows))
        (self.path / "cordis.patch.yml").write_text(text, "utf-8")

    def install(self, *arguments):
        return self.lan_memory("install", *arguments)

    @contextmanager
    def sdk(self, scripted, *, model="deepseek-v4-pro", env=None):
        """DSH as its Python SDK runs it."""
        harness = DeepSeekHarness(
            dsh_bin=self.dsh,
            dsh_home=str(self.path),
            cwd=str(self.workspace),
            model=model,
            base_url=scripted.url,
            api_key="dummy",
            env=self.env | (env or {}),
            initialize_timeout_seconds=PATIENCE_SECONDS,
            request_timeout_seconds=PATIENCE_SECONDS,
        )
        with harness:
            dsh = Dsh(self, harness, scripted)
            try:
                yield dsh
            finally:
                children = dsh.sidecars()
        wait_until(lambda: not any(map(is_alive, children)))

    @contextmanager
    def web(self, scripted, *, env=None):
        """`dsh web` with one workspace. Yields the address that logs a browser in."""
        plugin, patch = self.root / "workspace.mjs", self.root / "workspace.patch.yml"
        plugin.write_text(_WORKSPACE_PLUGIN)
        patch.write_text(json.dumps([{"insert": [{"id": "test-workspace", "name": str(plugin)}]}]))
        keys = {"DEEPSEEK_BASE_URL": scripted.url, "DEEPSEEK_API_KEY": "dummy"}
        options = ["--patch", WEB_WHEEL_FIX, "--patch", patch, "--no-open", "--port", "0"]
        log = self.root / "web.log"
        with log.open("wb") as output:
            host = subprocess.Popen(
                [self.dsh, "--profile", "web", *options],
                cwd=self.workspace,
                env=os.environ | self.env | keys | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def address():
            said = log.read_text("utf-8", "replace")
            assert host.poll() is None, said
            return re.search(r"(http://\S+\?token=\S+)\s", said)

        try:
            yield wait_until(address, PATIENCE_SECONDS)[1]
        finally:
            children = _sidecars(host.pid)
            host.kill()
            host.wait()
            wait_until(lambda: not any(map(is_alive, children)))


class Dsh:
    def __init__(self, home, harness, scripted):
        self.home = home
        self.harness = harness
        self.scripted = scripted
        self.process = psutil.Process(harness.client._proc.pid)

    def say(self, chat, message, *replies):
        """Run one turn, and return the last request that the model got in it."""
        self.scripted.enqueue(*(Reply(r) if isinstance(r, str) else r for r in replies))
        result = self.harness.run(message, session_id=chat)
        # A hook that throws ends the turn with an error, and the SDK does not raise.
        assert result.finish_reason == "completed", result.events[-1]
        return self.requests(chat)[-1]

    def call(self, chat, tool, /, **arguments):
        """Have the model call a tool. Returns its result, or the text of its error."""
        request = self.say(chat, "Go ahead.", Reply.call(tool, **arguments), "Done.")
        result = request.tool_results[-1]
        return result if result.startswith("Error") else json.loads(result)

    def branch(self, parent, child, *, turn):
        """Branch a chat after one of its turns, counted from 1."""
        self.say("buttons", "Hello", f"Branch {parent} at turn {turn} as {child}")
        self.harness.resume_session(child)

    def requests(self, chat):
        return [r for r in self.scripted.requests if r.session_id == chat and r.tool_names]

    def sidecars(self):
        return _sidecars(self.process.pid)

    @property
    def stderr(self):
        return "\n".join(self.harness.client._stderr_lines)


def _sidecars(host_pid):
    found = []
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(host_pid).children():
            with suppress(psutil.NoSuchProcess):
                if "lan_memory.dsh.sidecar" in child.cmdline():
                    found.append(child)
    return found


def assert_the_cache_holds(requests):
    for earlier, later in pairwise(requests):
        assert later.body["system"] == earlier.body["system"]
        assert later.body["tools"] == earlier.body["tools"]
        assert later.blocks[: len(earlier.blocks)] == earlier.blocks
        assert len(later.system_prompts) == 1
