"""Runs a command until this program's stdin closes, as it does even when Lan is killed."""

import os
import signal
import subprocess
import sys
import threading

_GRACE_SECONDS = 3


def keep(command: list[str]) -> int:
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def stop(*_: object) -> None:
        server.terminate()
        killer = threading.Timer(_GRACE_SECONDS, server.kill)
        killer.daemon = True
        killer.start()

    def stop_with_lan() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()

    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=stop_with_lan, daemon=True).start()
    return server.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
