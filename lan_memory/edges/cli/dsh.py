"""`lan-memory install` and `uninstall`."""

import os

from lan_memory.edges.cli.common import Token, say, warn
from lan_memory.edges.dsh import installer
from lan_memory.edges.dsh.home import Home
from lan_memory.errors import InvalidInputError, LanError
from lan_memory.settings.config import default_data_dir


def install(*, url: str | None = None, token: Token = None) -> None:
    """Add Lan to every profile of DeepSeek Harness. Safe to repeat.

    Parameters
    ----------
    url
        Use the Lan that `lan-memory serve` runs at this address, in place of a local one.
    token
        That Lan's token. Default: DSH_LAN_API_TOKEN.
    """
    if token and not url:
        raise InvalidInputError("--token is for a Lan on another machine. Give its --url too.")
    home = Home.configured()
    chosen_dir = default_data_dir() if os.environ.get("DSH_LAN_DATA_DIR") else None
    done = installer.install(home, chosen_dir, url, token or os.environ.get("DSH_LAN_API_TOKEN"))
    say(f"Lan is installed for every DSH profile in {home.root}.")
    if url:
        say(f"  It uses the Lan at {done.launch.url}")
    else:
        say(f"  Data:   {done.launch.data_dir or default_data_dir()}")
        say(f"  Python: {done.launch.python} (if you delete or move it, install again)")
    say("Restart DSH. Lan's page is under Settings → Lan.")
    warn(*(f"Warning: {warning}" for warning in done.warnings))
    if url:
        _try_remote(url, done.launch.token)


def uninstall() -> None:
    """Remove Lan from DeepSeek Harness. The data stays."""
    home = Home.configured()
    done = installer.uninstall(home)
    if done.was_installed:
        data_dir = done.data_dir or default_data_dir()
        say(f"Lan is removed from {home.root}. Restart DSH.", f"Your data stays in {data_dir}.")
    else:
        say(f"`lan-memory install` added nothing to {home.root}, so nothing was removed.")
    warn(*(f"Warning: {warning}" for warning in done.warnings))


def _try_remote(url: str, token: str | None) -> None:
    """Only a warning: the server may not be up yet, and DSH has its own trusted certificates."""
    from lan_memory.edges.mcp.sources import RemoteLan

    try:
        RemoteLan(url, token).briefing()
    except LanError as error:
        warn(f"Warning: {error}")
