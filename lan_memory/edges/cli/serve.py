"""`lan-memory serve`."""

import signal
import webbrowser
from typing import Annotated
from urllib.parse import quote

from cyclopts import Parameter

from lan_memory.edges.cli.common import open_core, warn

DEFAULT_PORT = 7465


def serve(
    *,
    port: int = DEFAULT_PORT,
    host: str = "127.0.0.1",
    open_browser: Annotated[bool, Parameter(name="--open")] = False,
) -> None:
    """Serve the settings page, REST and MCP.

    Parameters
    ----------
    port
        0 picks a free one.
    host
        The address to listen on. Any but loopback needs the setting allowed_hosts.
    open_browser
        Open the page in the browser.
    """
    from lan_memory.edges.web.server import Server, stored_token

    with open_core(background=True) as core:
        token = stored_token(core)
        server = Server(core, token, host, port)
        # uvicorn raises the signal again when it has stopped. Lan must still close after that.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        url = f"{server.url}/#token={quote(token, safe='')}"
        print(url, flush=True)
        warn(f"Open that address to see Lan. The data is in {core.data_dir}. Ctrl+C stops.")
        if open_browser:
            webbrowser.open(url)
        server.run()
