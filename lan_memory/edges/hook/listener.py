"""Answers hooks inside a Lan that is running. `client` describes the exchange."""

import hmac
import os
import secrets
import socket
import threading
from contextlib import suppress
from functools import partial
from typing import Self

from lan_memory.edges.hook.client import ANSWERED, LISTENERS_FOLDER, MOST_SECONDS, SECRET_BYTES
from lan_memory.edges.hook.leftovers import sweep
from lan_memory.errors import StorageError
from lan_memory.wiring import Core

_IDLE_SECONDS = 5.0


class Listener:
    """Where it cannot listen or write its file, each hook does the work itself."""

    def __init__(self, core: Core, *, is_lasting: bool) -> None:
        """One that `is_lasting` is asked before one that ends with an app's chat."""
        self._core, self._closing = core, threading.Event()
        self._knock, self._proof, self._token = (
            secrets.token_hex(SECRET_BYTES // 2).encode() for _ in range(3)
        )
        name = f"{'a' if is_lasting else 'b'}-{secrets.token_hex(8)}"
        self._path = core.data_dir / LISTENERS_FOLDER / name
        self._socket = socket.socket()
        self._thread = threading.Thread(target=self._serve, name="lan: hooks", daemon=True)
        with suppress(OSError, StorageError):
            self._socket.bind(("127.0.0.1", 0))
            self._socket.listen()
            self._publish()
            self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        with self._socket, suppress(OSError):
            if self._thread.is_alive():
                socket.create_connection(self._socket.getsockname(), _IDLE_SECONDS).close()
                self._thread.join(_IDLE_SECONDS)
        with suppress(OSError):
            self._path.unlink()

    def _publish(self) -> None:
        port = str(self._socket.getsockname()[1]).encode()
        line = b" ".join([port, self._knock, self._proof, self._token]).decode()
        self._core.store.files.write_text(self._path, line + "\n", sync=False)

    def _serve(self) -> None:
        sweep(self._core, LISTENERS_FOLDER)  # Those of Lans that were killed. A live one's returns.
        self._socket.settimeout(_IDLE_SECONDS)
        while not self._closing.is_set():
            try:
                connection = self._socket.accept()[0]
            except TimeoutError:
                with suppress(OSError, StorageError):
                    if self._path.parent.is_dir() and not self._path.exists():
                        self._publish()
            except OSError:  # Such as too many open files.
                self._closing.wait(_IDLE_SECONDS)
            else:
                self._core.scheduler.spawn("Hearing a hook", partial(self._answer, connection))

    def _answer(self, connection: socket.socket) -> None:
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            connection.settimeout(MOST_SECONDS)
            if not hmac.compare_digest(stream.read(SECRET_BYTES), self._knock):
                return
            connection.sendall(self._proof)
            if not hmac.compare_digest(stream.read(SECRET_BYTES + 1), self._token + b"\0"):
                return
            from lan_memory.edges.hook.answering import answer_raw

            app, workspace, event = stream.read().split(b"\0", 2)
            answer = answer_raw(self._core, os.fsdecode(app), os.fsdecode(workspace), event)
            connection.sendall(ANSWERED + answer)
