"""`lan-memory connect`."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from lan_memory.edges.cli.common import Token, Yes, confirm, print_json, say, show, translated, warn
from lan_memory.edges.cli.mcp import remote_lan
from lan_memory.edges.connect import NAME, App, Connection, known_apps, server_entry
from lan_memory.edges.connect.connection import SKILL
from lan_memory.edges.connect.entry import TOKEN_VARIABLE
from lan_memory.edges.connect.hooks import hook_command
from lan_memory.edges.dsh.environment import copy_environment, planned_python
from lan_memory.edges.dsh.home import Home
from lan_memory.errors import InvalidInputError, LanError
from lan_memory.settings.config import default_data_dir
from lan_memory.store.entry import Row

AppName = Literal["claude-desktop", "claude-code", "cursor", "codex", "other"]


class _Plan(NamedTuple):
    connection: Connection
    entry: Row
    hook: str | None

    @property
    def app(self) -> App:
        return self.connection.app


Step = TypeVar("Step", Connection, _Plan)


def connect(
    *apps: AppName,
    undo: bool = False,
    dry_run: bool = False,
    no_hooks: bool = False,
    url: str | None = None,
    token: Token = None,
    yes: Yes = False,
) -> int:
    """Give other apps the same memory, through MCP and hooks. It shows the change and asks first.

    Parameters
    ----------
    apps
        Default: every app that is found. "other" prints the entry for any MCP app.
    undo
        Take Lan out of the apps again. The memories stay.
    dry_run
        Show the change and stop.
    no_hooks
        Give Claude Code and Codex the tools alone, so that Lan sees none of their turns.
    url
        Use the Lan that `lan-memory serve` runs at this address. Default: DSH_LAN_URL.
    token
        That Lan's token. Default: DSH_LAN_API_TOKEN.
    """
    if "other" in apps and (undo or len(apps) > 1):
        raise InvalidInputError('"other" only prints an entry. Use it alone.')
    chosen = [app for app in known_apps() if (app.id in apps if apps else app.is_installed)]
    connections = list(map(Connection, chosen))
    if undo:
        return _undo(connections, dry_run)
    variables = _variables(url, token)
    python, doubt = planned_python(Home.configured().apps_python_copy)
    if doubt:
        warn(f"Warning: {doubt}")
    if connections:
        plans = [_plan(each, variables, python, no_hooks) for each in connections]
        return _connect(plans, python, dry_run, yes)
    if not dry_run:
        _make_lasting(python)
    if not apps:
        warn("Claude Desktop, Claude Code, Cursor and Codex were not found. Nothing was changed.")
    warn("Add this to your app's MCP settings:")
    print_json({"mcpServers": {NAME: server_entry(variables, python=python)}})
    warn(f"If the app uses skills, copy {SKILL} into a skill folder named {NAME}.")
    return 0


def _variables(url: str | None, token: str | None) -> dict[str, str]:
    if remote := remote_lan(url, token):
        try:
            remote.briefing()
        except LanError as error:
            raise LanError(f"{error} Nothing was changed.") from error
        variables = {"DSH_LAN_URL": remote.url, TOKEN_VARIABLE: remote.token}
        if authority := os.environ.get("SSL_CERT_FILE"):  # A desktop app would not inherit it.
            variables["SSL_CERT_FILE"] = str(Path(authority).absolute())
        return variables
    return {"DSH_LAN_DATA_DIR": str(default_data_dir())}


def _plan(
    connection: Connection, variables: Mapping[str, str], python: Path, no_hooks: bool
) -> _Plan:
    entry = server_entry(variables, connection.app, python)
    return _Plan(connection, entry, None if no_hooks else hook_command(entry, connection.app.id))


def _connect(plans: Sequence[_Plan], python: Path, dry_run: bool, yes: bool) -> int:
    pending, failed = _each(plans, _preview)
    if dry_run or (failed and not pending):
        return int(failed)
    if pending:
        confirm(f"Connect {', '.join(each.app.title for each in pending)}?", yes)
    _make_lasting(python)  # With nothing pending too: that is how the copy is upgraded.
    if pending:
        failed |= _each(pending, _apply)[1]
        say("`lan-memory connect --undo` takes Lan out again.")
    return int(failed)


def _make_lasting(python: Path) -> None:
    if python == Path(sys.executable):
        return
    folder = Home.configured().apps_python_copy
    warn(f"Lan runs from a temporary place. Copying it to {folder}, for the apps to start.")
    if fault := copy_environment(folder):
        raise LanError(
            f"The copy cannot run Lan ({fault}). No app's file was changed. Install Lan for good "
            "with `uv tool install`, then connect again."
        )


def _preview(plan: _Plan) -> bool:
    (connection, entry, hook), title, lines = plan, plan.app.title, []
    if diff := connection.preview(entry):
        lines += [f"{title}: {plan.app.config}", *(f"  {line}" for line in diff)]
    if (hooks := connection.hooks) and (diff := hooks.preview(hook)):
        lines += [f"{title}: hooks in {hooks.path}", *(f"  {line}" for line in diff)]
        lines += ["  With them, Lan keeps your messages and the final replies."] * bool(hook)
    if connection.lacks_skill():
        lines.append(f"{title}: add the skill {connection.skill}")
    if old_skill := connection.old_skill():
        lines.append(f"{title}: remove the skill's old copy {old_skill}")
    say(*(lines or [f"{title} is already connected."]))
    return bool(lines)


def _apply(plan: _Plan) -> bool:
    connection, entry, hook = plan
    backups = [connection.connect(entry), connection.hooks and connection.hooks.set(hook)]
    say(f"{plan.app.title} is connected. Restart it.")
    if hook and plan.app.id == "codex":
        say("  Approve the hooks when Codex asks. Until then it skips them, in `codex exec` too.")
    say(*(f"  Backup: {backup}" for backup in backups if backup))
    return True


def _undo(connections: Sequence[Connection], dry_run: bool) -> int:
    undone, failed = _each(connections, partial(_take_out, dry_run=dry_run))
    if not undone and not failed:
        say("No app has an entry that `lan-memory connect` wrote. Nothing was changed.")
    # An entry that was pasted into another app may name it, so it is not ours to delete.
    if undone and not dry_run and (copy := Home.configured().apps_python_copy).exists():
        say(f"Once no app uses Lan, you can delete {copy}.")
    return int(failed)


def _take_out(connection: Connection, *, dry_run: bool) -> bool:
    app, hooks, is_found = connection.app, connection.hooks, False

    def take(path: Path, action: Callable[[], object]) -> bool:
        if dry_run:
            say(f"{app.title}: Lan would be taken out of {path}")
        else:
            action()
            say(f"{app.title}: Lan is taken out of {path}. Restart the app.")
        return True

    try:
        if hooks and hooks.commands():
            is_found = take(hooks.path, partial(hooks.set, None))
    finally:  # One file that cannot be read does not keep Lan in the other.
        if connection.can_undo():
            is_found = take(app.config, connection.undo)
    return is_found


def _each(steps: Sequence[Step], action: Callable[[Step], bool]) -> tuple[list[Step], bool]:
    """Those for which `action` is true, and whether any failed. A failure stops no other app."""
    passed, failed = [], False
    for step in steps:
        try:
            passed += [step] if action(step) else []
        except LanError as error:
            show(f"{step.app.title}: {translated(str(error))}", aside=True)
            failed = True
    return passed, failed
