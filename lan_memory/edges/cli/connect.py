"""`lan-memory connect`."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from lan_memory.edges.cli.common import Yes, confirm, print_json, say, warn
from lan_memory.edges.cli.mcp import remote_lan
from lan_memory.edges.connect import NAME, Connection, known_apps, server_entry
from lan_memory.edges.connect.connection import SKILL
from lan_memory.edges.connect.entry import TOKEN_VARIABLE
from lan_memory.edges.dsh.environment import copy_environment, planned_python
from lan_memory.edges.dsh.home import Home
from lan_memory.errors import InvalidInputError, LanError
from lan_memory.settings.config import default_data_dir
from lan_memory.store.entry import Row

AppName = Literal["claude-desktop", "claude-code", "cursor", "codex", "other"]


def connect(
    *apps: AppName,
    undo: bool = False,
    dry_run: bool = False,
    url: str | None = None,
    token: str | None = None,
    yes: Yes = False,
) -> int:
    """Give other apps the same memory, through MCP. It shows the change and asks first.

    Parameters
    ----------
    apps
        Default: every app that is found. "other" prints the entry for any MCP app.
    undo
        Take Lan out of the apps again. The memories stay.
    dry_run
        Show the change and stop.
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
        return _connect(connections, variables, python, dry_run, yes)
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


def _connect(
    connections: Sequence[Connection],
    variables: Mapping[str, str],
    python: Path,
    dry_run: bool,
    yes: bool,
) -> int:
    entries = {each: server_entry(variables, each.app, python) for each in connections}
    pending, failed = _each(connections, lambda each: _preview(each, entries[each]))
    if dry_run or (failed and not pending):
        return int(failed)
    if pending:
        confirm(f"Connect {', '.join(each.app.title for each in pending)}?", yes)
    _make_lasting(python)  # With nothing pending too: that is how the copy is upgraded.
    if pending:
        failed |= _each(pending, lambda each: _apply(each, entries[each]))[1]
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


def _preview(connection: Connection, entry: Row) -> bool:
    app, diff = connection.app, connection.preview(entry)
    if diff:
        say(f"{app.title}: {app.config}", *(f"  {line}" for line in diff))
    if connection.lacks_skill():
        say(f"{app.title}: add the skill {connection.skill}")
    elif not diff:
        say(f"{app.title} is already connected.")
    return bool(diff) or connection.lacks_skill()


def _apply(connection: Connection, entry: Row) -> bool:
    backup = connection.connect(entry)
    say(f"{connection.app.title} is connected. Restart it.")
    say(*([f"  Backup: {backup}"] if backup else []))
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
    app = connection.app
    if not connection.can_undo():
        return False
    if dry_run:
        say(f"{app.title}: Lan would be taken out of {app.config}")
    else:
        connection.undo()
        say(f"{app.title}: Lan is taken out of {app.config}. Restart the app.")
    return True


def _each(
    connections: Sequence[Connection], action: Callable[[Connection], bool]
) -> tuple[list[Connection], bool]:
    """Those for which `action` is true, and whether any failed. A failure stops no other app."""
    passed, failed = [], False
    for connection in connections:
        try:
            passed += [connection] if action(connection) else []
        except LanError as error:
            warn(f"{connection.app.title}: {error}")
            failed = True
    return passed, failed
