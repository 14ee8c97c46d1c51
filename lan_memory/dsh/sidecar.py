"""Lan as DSH's child process: `python -m lan_memory.dsh.sidecar [BUNDLE]`.

It prints `listening URL TOKEN`, then serves until its standard input closes. That happens however
DSH ends, so no process is left behind. `BUNDLE` is the folder that `lan-memory install` wrote.
"""

import os
import secrets
import signal
import sys
import threading
import time
from pathlib import Path

from lan_memory.errors import LanError

_EXIT_SECONDS = 4.0


def main(bundle_folder: Path | None) -> None:
    host_gone = _watch_the_host()
    # Imported only now, so that a host that ends during a slow start is noticed.
    from lan_memory.edges.dsh import bundle
    from lan_memory.edges.web.server import Server
    from lan_memory.settings import Config
    from lan_memory.wiring import Core

    with Core(Config(), background=True) as core:
        if bundle_folder:
            with core.faults.catching("Updating Lan's files in DSH"):
                bundle.refresh(bundle_folder)
        token = secrets.token_urlsafe(32)
        server = Server(core, token)

        def stop_with_the_host() -> None:
            host_gone.wait()
            server.stop()

        threading.Thread(target=stop_with_the_host, daemon=True).start()
        # uvicorn raises the signal again when it has stopped. Lan must still close after that.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        print("listening", server.url, token, flush=True)
        server.run()


def _watch_the_host() -> threading.Event:
    # The pipe moves off standard input, which children inherit, and where on Windows a pending
    # read blocks the loading of libraries.
    pipe, gone = os.dup(0), threading.Event()
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        while os.read(pipe, 1024):
            pass
        gone.set()
        time.sleep(_EXIT_SECONDS)
        os._exit(1)  # Whatever still runs is safe to cut short.

    threading.Thread(target=watch, name="lan-host-watch", daemon=True).start()
    return gone


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]) if sys.argv[1:] else None)
    except LanError as error:
        sys.exit(str(error))
