"""The entry by which an app starts Lan."""

import sys
from collections.abc import Mapping
from pathlib import Path

from lan_memory.edges.connect.apps import App
from lan_memory.store.entry import Row

NAME = "lan-memory"
TOKEN_VARIABLE = "DSH_LAN_API_TOKEN"
_OWN_VARIABLES = ("DSH_LAN_DATA_DIR", "DSH_LAN_URL", TOKEN_VARIABLE)
_SHOWN_VARIABLES = ("DSH_LAN_DATA_DIR", "DSH_LAN_URL", "SSL_CERT_FILE")
_USERS_CHOICES = ("alwaysLoad", "required", "startup_timeout_sec")
# -P: a folder in the user's project must not stand in for one of Lan's modules.
RUN_LAN = ["-P", "-m", "lan_memory"]
_START = [*RUN_LAN, "mcp"]


def server_entry(
    variables: Mapping[str, str], app: App | None = None, python: Path | None = None
) -> Row:
    """The interpreter's whole path, because a desktop app does not have the shell's PATH."""
    arguments = [*_START, "--app", app.id, *app.arguments] if app else list(_START)
    entry = {"command": str(python or sys.executable), "args": arguments, "env": dict(variables)}
    return (app.fields if app else {}) | entry


def merged(entry: Row, existing: Row | None) -> Row:
    """Keep what the user added to an entry, such as a timeout or a model's key."""
    if not existing or "command" not in existing:
        return entry
    kept = {k: v for k, v in variables_of(existing).items() if k not in _OWN_VARIABLES}
    chosen = {name: existing[name] for name in _USERS_CHOICES if name in existing}
    return existing | entry | chosen | {"env": kept | entry["env"]}


def is_written_by_lan(entry: Row | None) -> bool:
    arguments = (entry or {}).get("args")
    return isinstance(arguments, list) and arguments[: len(_START) + 1] == [*_START, "--app"]


def variables_of(entry: Row) -> Row:
    variables = entry.get("env")
    return variables if isinstance(variables, dict) else {}


def without_secrets(entry: Row) -> Row:
    """For showing. Only Lan's own addresses are known not to be secret."""
    shown = dict(entry)
    for table in ("env", "headers", "http_headers"):
        if isinstance(values := entry.get(table), dict):
            shown[table] = {
                name: value if name in _SHOWN_VARIABLES else "(hidden)"
                for name, value in values.items()
            }
    return shown
