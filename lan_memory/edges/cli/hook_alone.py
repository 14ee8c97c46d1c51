"""A hook with no Lan running on this machine: it does the work, or asks the Lan elsewhere."""

import os
import threading

from lan_memory.clock import system_clock
from lan_memory.edges.hook.answering import READING, answer_raw, printed
from lan_memory.edges.hook.client import MOST_SECONDS
from lan_memory.edges.hook.event import read_event
from lan_memory.errors import LanError
from lan_memory.runtime.faults import Faults
from lan_memory.settings import Config
from lan_memory.settings.config import default_data_dir
from lan_memory.store.files import Files
from lan_memory.wiring import Core

_JOB = "A hook of Claude Code or Codex"
_TOO_SLOW = f"Lan did not answer within {MOST_SECONDS} s, so the turn went on without it."


def answer_alone(app: str, workspace: str, raw: bytes, url: str) -> bytes:
    watchdog = threading.Timer(MOST_SECONDS, _give_up)
    watchdog.start()
    try:
        if url:
            return _from_elsewhere(app, workspace, raw, url)
        with Core(Config()) as core:
            answer = answer_raw(core, app, workspace, raw)
            core.faults.clear(_JOB)
            return answer
    finally:
        watchdog.cancel()


def report(error: BaseException) -> None:
    """It goes to standard error too, which the apps show only in their logs."""
    is_explained = isinstance(error, LanError | ValueError)
    cause = _TOO_SLOW if isinstance(error, TimeoutError) else error if is_explained else repr(error)
    _faults().report(_JOB, f"{_JOB} failed: {cause}")


def _from_elsewhere(app: str, workspace: str, raw: bytes, url: str) -> bytes:
    from lan_memory.edges.mcp.sources import RemoteLan

    read = None
    with _faults().catching(READING):
        read = read_event(app, workspace, raw)
    if not read:
        return b""
    event = read[0]
    context = RemoteLan(url, _token(event.app, url)).hook(event.model_dump())
    _faults().clear(_JOB)
    return printed(event, context)


def _token(app_id: str, url: str) -> str | None:
    """It is kept in one private file, and never on a command line."""
    from lan_memory.edges.connect import Connection, known_apps
    from lan_memory.edges.connect.entry import TOKEN_VARIABLE, variables_of

    for app in known_apps():
        variables = variables_of(Connection(app).entry() or {}) if app.id == app_id else {}
        if variables.get("DSH_LAN_URL") == url and variables.get(TOKEN_VARIABLE):
            return str(variables[TOKEN_VARIABLE])
    return os.environ.get(TOKEN_VARIABLE)


def _faults() -> Faults:
    return Faults(Files(default_data_dir()), system_clock)


def _give_up() -> None:
    """Before the app does. Whatever is under way is safe to cut short."""
    try:
        report(TimeoutError())
    finally:
        os._exit(0)
