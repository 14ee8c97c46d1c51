"""Starts an EverOS on this machine. It holds only its own child, and so can stop no other."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from lan_memory.everos.client import EverosError
from lan_memory.network import is_loopback
from lan_memory.runtime.scheduler import Backoff
from lan_memory.store.files import Files, explained, make_folder

LOG_FILE = "run/everos.log"
_KEEPER = Path(__file__).with_name("keeper.py")
_STOP_SECONDS = 1.0


def start_command(url: str) -> list[str]:
    """Raises if Lan cannot start a server at this address."""
    parts = urlsplit(url)
    if parts.scheme != "http" or parts.path or not is_loopback(parts.hostname or ""):
        raise EverosError(
            "Lan starts EverOS only at an address such as http://127.0.0.1:8000. "
            "Change everos_url, or turn everos_start off."
        )
    # A desktop app's PATH often lacks the folder where uv and pipx put programs.
    folders = os.pathsep.join([*os.get_exec_path(), str(Path.home() / ".local" / "bin")])
    program = shutil.which("everos.exe" if os.name == "nt" else "everos", path=folders)
    if program is None:
        raise EverosError(
            "The program `everos` is not on the PATH. Install it with "
            "`uv tool install --python 3.12 everos`, or turn everos_start off."
        )
    address = ["--host", str(parts.hostname), "--port", str(parts.port or 80)]
    return [program, "server", "start", *address, "--log-level", "WARNING"]


class Launcher:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._keeper: subprocess.Popen[bytes] | None = None
        self._url = ""
        self._backoff = Backoff(10, 900)
        self._fault = ""
        # Held while the server is ours, so that no other Lan starts a second before it listens.
        self._owning = FileLock(
            files.root / "run" / "everos.lock", 0, 0o600, thread_local=False, fallback_to_soft=False
        )

    @property
    def is_running(self) -> bool:
        return self._keeper is not None and self._keeper.poll() is None

    def follow(self, url: str) -> None:
        """Have a server at `url`, or, when that is empty, none of our own."""
        if url != self._url:
            self.stop()
            self._url, self._fault = url, ""
            self._backoff.note(failed=False)
        if not url:
            return
        if self._keeper and not self.is_running:
            self.stop()
            self._fault = f"EverOS stopped by itself. See {self._files.root / LOG_FILE}."
            self._backoff.note(failed=True)
        command = start_command(url)
        if _is_listening(url):
            self._fault = ""
        elif not self._keeper and self._backoff.is_over:
            with suppress(TimeoutError):
                self._start(command)
        if self._fault:
            raise EverosError(self._fault)

    def stop(self) -> None:
        keeper, self._keeper = self._keeper, None
        if keeper and keeper.stdin:
            keeper.stdin.close()
            with suppress(subprocess.TimeoutExpired):  # The keeper finishes the job by itself.
                keeper.wait(_STOP_SECONDS)
        self._owning.release(force=True)

    def _start(self, command: list[str]) -> None:
        make_folder(self._files.root / "run")
        self._owning.acquire()
        self._files.write_text(LOG_FILE, "")
        path = self._files.root / LOG_FILE
        with explained("start EverOS and write", path), path.open("ab") as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", _KEEPER, *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=path.parent,
                # On Windows, output to a file is in a code page that cannot hold all text.
                env={"PYTHONIOENCODING": "utf-8", **os.environ},
                # Ctrl+C is for Lan, which still has turns to send.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )


def _is_listening(url: str) -> bool:
    parts = urlsplit(url)
    with suppress(OSError), socket.create_connection((parts.hostname, parts.port or 80), 0.2):
        return True
    return False
