"""Real Claude Code and Codex, with no terminal UI, a scratch home and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CLIENTS = Path(__file__).parents[1] / "hook" / "clients"

_SANDBOX = ["unshare", "--map-root-user", "--net", sys.executable, "-P"]
_SANDBOX.append(str(Path(__file__).with_name("app_sandbox.py")))
_MODEL_URL = "http://127.0.0.1:18080"
_CLAUDE_VARIABLES = {
    "ANTHROPIC_BASE_URL": _MODEL_URL,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
}
_CODEX_CONFIG = f"""model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
[model_providers.mock]
name = "mock"
base_url = "{_MODEL_URL}/v1"
wire_api = "responses"
"""


@cache
def why_not_here():
    """Why the clients cannot run on this machine, if they cannot."""
    if not (CLIENTS / "node_modules").is_dir():
        return "The clients are missing. `.ci/run` installs them."
    if not shutil.which("unshare"):
        return "A network namespace needs Linux's `unshare`."
    job = json.dumps({"command": ["true"], "replies": []})
    tried = subprocess.run(_SANDBOX, input=job, capture_output=True, text=True)
    return f"No network namespace can be made: {tried.stderr[-200:]}" if tried.returncode else ""


def strings_in(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)
    elif isinstance(value, str):
        yield value


@dataclass
class Run:
    code: int
    requests: list
    stdout: str
    stderr: str

    def sent(self, number=-1):
        """All the text of one request to the model."""
        return "\n".join(strings_in(self.requests[number]))


class CodingApps:
    def __init__(self, home, workspace, **variables):
        self.home, self.workspace = home, workspace
        for folder in (home / ".claude", home / ".codex", home / "tmp", workspace):
            folder.mkdir(parents=True, exist_ok=True)
        (home / ".codex" / "config.toml").write_text(_CODEX_CONFIG)
        # Nothing else of the developer's environment, which may hold a real key.
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home / "tmp")}
        self.env |= {"LC_ALL": "C.UTF-8"} | _CLAUDE_VARIABLES | variables

    def connect(self):
        command = [sys.executable, "-m", "lan_memory", "connect", "claude-code", "codex", "--yes"]
        subprocess.run(command, env=self.env, cwd=self.workspace, check=True, capture_output=True)

    def claude(self, message, *replies, options=()):
        start = ["node", CLIENTS / "node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs"]
        allowed = ["--allowedTools", "mcp__lan-memory"]
        return self._run([*start, "-p", message, *options, *allowed], replies)

    def codex(self, message, *replies, options=()):
        """A user approves hooks in the terminal UI. This flag stands in for that."""
        start = [CLIENTS / "node_modules/.bin/codex", "exec", "--skip-git-repo-check"]
        return self._run([*start, "--dangerously-bypass-hook-trust", *options, message], replies)

    def _run(self, command, replies):
        job = json.dumps({"command": list(map(str, command)), "replies": replies})
        done = subprocess.run(
            _SANDBOX, input=job, env=self.env, cwd=self.workspace, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        run = Run(**json.loads(done.stdout))
        assert run.code == 0, run.stdout + run.stderr
        return run
