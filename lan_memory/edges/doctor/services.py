"""Checks of what Lan works with: DSH, the models, other apps and EverOS."""

import os
import shutil
import time
from datetime import datetime
from functools import cache
from pathlib import Path

from lan_memory.clock import epoch_seconds
from lan_memory.edges.connect import App, Connection, known_apps
from lan_memory.edges.connect.entry import TOKEN_VARIABLE, is_written_by_lan, variables_of
from lan_memory.edges.doctor.check import Check
from lan_memory.edges.dsh.environment import start_fault
from lan_memory.edges.dsh.hook_times import hook_times
from lan_memory.edges.dsh.inspection import inspect_dsh
from lan_memory.edges.hook.status import last_heard
from lan_memory.edges.mcp.sources import RemoteLan
from lan_memory.errors import LanError, ModelError
from lan_memory.everos.client import EverosDownError, EverosError
from lan_memory.everos.launcher import start_command
from lan_memory.store.entry import Row
from lan_memory.wiring import Core

_MODEL_SECONDS = 45.0
_EMBEDDING_SECONDS = 30.0
_EVEROS_SECONDS = 5.0
_LONGEST_TURN_SECONDS = 24 * 3600

_start_fault = cache(start_fault)


def dsh(core: Core, check: Check) -> None:
    report = inspect_dsh(core.data_dir)
    check.facts += report.facts
    if not report.installed:
        check.off(f"Lan is not installed in {report.home}. `lan-memory install` adds it.")
    check.facts.append(f"DSH version: {report.dsh_version or 'unknown (no `dsh` on the PATH)'}")
    check.faults += report.faults


def hooks(core: Core, check: Check) -> None:
    times = {name: epoch_seconds(stamp or "") for name, stamp in hook_times(core.data_dir).items()}
    if not any(times.values()):
        check.off("None has fired here. Once Lan is installed, restart DSH and say something.")
        return
    for name, seconds in times.items():
        when = (
            f"{datetime.fromtimestamp(seconds, core.store.zone):%Y-%m-%d %H:%M:%S}"
            if seconds
            else "never"
        )
        check.facts.append(f"{name}: {when}")
    began, ended = times["prompt"], times["turn-end"]
    # One turn that is running, or was cancelled, has no end either.
    if began and not ended and time.time() - began > _LONGEST_TURN_SECONDS:
        check.faults.append(
            "Turns begin, but none has ended, so no mood or journal is kept. Finish a turn in "
            "DSH. If this stays, upgrade Lan and restart DSH."
        )


def model(core: Core, check: Check) -> None:
    """One request of a few tokens."""
    if (direct := core.models.direct()) is None:
        check.off(
            "None is set. In DSH, Lan uses DSH's. Elsewhere, run `lan-memory config model NAME`."
        )
        return
    try:
        direct.complete("Answer in one word.", "Say OK.", max_tokens=16, timeout=_MODEL_SECONDS)
    except ModelError as error:
        check.faults.append(f"{error} The settings are `model` and `api_base`.")
    else:
        check.facts.append(f"{direct.name} answers")


def embeddings(core: Core, check: Check) -> None:
    core.recall.vectors.wait(_EMBEDDING_SECONDS)
    status = core.recall.status()
    check.faults += status["faults"]
    if semantic := status["semantic"]:
        check.facts.append("{model}: {state}, {done:,} of {total:,} entries".format(**semantic))
    else:
        check.off("Search is by keyword. `lan-memory config embedding_model NAME` adds meaning.")


def apps(core: Core, check: Check) -> None:
    connected = False
    for app in filter(lambda app: app.is_installed, known_apps()):
        try:
            connection = Connection(app)
            entry, of_hooks = connection.entry(), _hooks_fact(core, connection)
        except LanError as error:
            check.faults.append(f"{app.title}: {error}")
            continue
        check.facts.append(f"{app.title}: {'connected' if entry else 'found, not connected'}")
        if entry and of_hooks:
            check.facts.append(f"{app.title}: {of_hooks}")
        if entry and (fault := _entry_fault(core, app, entry)):
            check.faults.append(f"{app.title}: {fault}")
        connected |= bool(entry)
    if url := os.environ.get("DSH_LAN_URL", "").strip():
        connected = True
        check.facts.append("DSH_LAN_URL names a Lan elsewhere. Run `lan-memory doctor` there too.")
        check.faults += filter(None, [_remote_fault(url, os.environ.get(TOKEN_VARIABLE))])
    if not connected:
        check.off("`lan-memory connect` gives other apps this memory.")


def everos(core: Core, check: Check) -> None:
    if (client := core.everos.client) is None:
        check.off("Not in use. The setting everos_url turns it on.")
        return
    status, may_start = core.everos.status(), core.config.current.everos_start
    check.facts.append(f"{status['queued']:,} turn(s) wait to be sent")
    try:
        if may_start:
            start_command(client.url)
        health = client.health(_EVEROS_SECONDS)
    except EverosError as error:
        if may_start and isinstance(error, EverosDownError):
            check.facts.append(f"Not running at {client.url}. Lan starts it with DSH or `serve`.")
        else:
            check.faults.append(str(error))
    else:
        check.facts.append(f"EverOS {health.get('version')} answers at {client.url}")
        check.faults += status["faults"]


def _hooks_fact(core: Core, connection: Connection) -> str:
    app = connection.app
    if not connection.hooks:
        return ""
    if not connection.hooks.commands():
        return f"no hooks, so no automatic recall. `lan-memory connect {app.id}` adds them."
    heard = last_heard(core).get(app.id)
    return f"its hooks last ran at {heard}" if heard else "its hooks have not run here yet"


def _entry_fault(core: Core, app: App, entry: Row) -> str | None:
    again, variables = f"Run `lan-memory connect {app.id}`.", variables_of(entry)
    command = entry.get("command")
    if not isinstance(command, str):
        return None  # It reaches `serve` over HTTP, by a set-up that is the user's own.
    if not shutil.which(command):
        return f"it starts Lan with {command}, which is missing. {again}"
    if is_written_by_lan(entry) and (fault := _start_fault(Path(command))):
        return f"{command} cannot start Lan ({fault}). {again}"
    if url := variables.get("DSH_LAN_URL"):
        return _remote_fault(str(url), str(variables.get(TOKEN_VARIABLE, "")))
    theirs = variables.get("DSH_LAN_DATA_DIR")
    if theirs and Path(str(theirs)).expanduser().resolve() != core.data_dir.resolve():
        return f"it keeps its memory in {theirs}, apart from {core.data_dir}. {again}"
    return None


def _remote_fault(url: str, token: str | None) -> str | None:
    try:
        RemoteLan(url, token).briefing()
    except LanError as error:
        return str(error)
    return None
