"""`lan-memory mcp`."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from lan_memory.caller import Caller
from lan_memory.edges.cli.common import Token, open_core, warn
from lan_memory.edges.dsh.hook_times import hook_times
from lan_memory.edges.hook.event import workspace_project
from lan_memory.edges.hook.listener import Listener
from lan_memory.edges.hook.status import HOOKED_APPS
from lan_memory.edges.mcp.sources import LocalLan, RemoteLan, Source
from lan_memory.errors import InvalidInputError
from lan_memory.settings import Config
from lan_memory.text.templates import Templates
from lan_memory.wiring import Core


def mcp(
    *,
    app: str | None = None,
    workspace: Path | None = None,
    no_project: bool = False,
    url: str | None = None,
    token: Token = None,
) -> None:
    """Serve the tools, the persona and the pins to an MCP app, over stdio.

    Parameters
    ----------
    app
        The name under which changes are recorded. Default: the name that the app gives.
    workspace
        The project's folder. Default: the working directory, unless that is home or the root.
    no_project
        Belong to no project, and so see global memories only.
    url
        Use the Lan that `lan-memory serve` runs at this address. Default: DSH_LAN_URL.
    token
        That Lan's token. Default: DSH_LAN_API_TOKEN.
    """
    project = None if no_project else _project(workspace)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        source: Source | None = remote_lan(url, token)
        if source is None:
            core = stack.enter_context(open_core())
            if app in HOOKED_APPS:
                stack.enter_context(Listener(core, is_lasting=False))
                start_background_work(core)
            source = LocalLan(core)
        # Only now: the SDK loads slowly, and the app's first hook is already on its way.
        from lan_memory.edges.mcp.server import UNNAMED_APP, serve_stdio

        caller = Caller((app or UNNAMED_APP)[:64], project=project)
        serve_stdio(source, caller, Templates(Config().data_dir))


def start_background_work(core: Core) -> None:
    """Hooks bring turns, which must be learned from with DSH closed.

    The rest is left to DSH if it is used: its variables may keep what this process would expire.
    """
    has_dsh = any(hook_times(core.data_dir).values())
    core.scheduler.start((lambda: core.learner.tasks()) if has_dsh else None)


def remote_lan(url: str | None, token: str | None) -> RemoteLan | None:
    if url := url or os.environ.get("DSH_LAN_URL", "").strip():
        return RemoteLan(url, token or os.environ.get("DSH_LAN_API_TOKEN"))
    if token:
        raise InvalidInputError("--token is for a Lan on another machine. Give its --url too.")
    return None


def _project(workspace: Path | None) -> str | None:
    folder = (workspace or Path()).expanduser().resolve()
    if not folder.is_dir():
        warn(f"{workspace} is not a folder, so this app belongs to no project.")
        return None
    return workspace_project(str(folder))
