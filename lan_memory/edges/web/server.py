"""Runs the application on a socket."""

import secrets
import socket

import uvicorn

from lan_memory.edges.hook.listener import Listener
from lan_memory.edges.web.app import create_app
from lan_memory.edges.web.guard import allowed_name
from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.network import is_loopback
from lan_memory.wiring import Core

TOKEN_FILE = "token"
MIN_NETWORK_TOKEN = 16


def stored_token(core: Core) -> str:
    """The token that the user set, or one that is made once and kept."""
    if token := core.config.current.api_token:
        return token
    token = secrets.token_urlsafe(32)
    try:
        with core.store.lock():
            if saved := (core.store.files.read_text(TOKEN_FILE) or "").strip():
                return saved
            core.store.files.write_text(TOKEN_FILE, f"{token}\n")
    except StorageError:
        return token  # In a directory that cannot be written, it lasts for this run.
    return token


class _Uvicorn(uvicorn.Server):
    """Ends the adapter's long poll first, or stopping would wait for it."""

    def __init__(self, core: Core, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._core = core

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._core.host_model.close()
        await super().shutdown(sockets)


class Server:
    """Listening from the moment it is made, so its URL can be handed out before `run`."""

    def __init__(self, core: Core, token: str, host: str = "127.0.0.1", port: int = 0) -> None:
        named = core.config.current.allowed_hosts
        if not is_loopback(host) and (not named or len(token) < MIN_NETWORK_TOKEN):
            raise InvalidInputError(
                "Serving other machines needs `lan-memory config allowed_hosts NAMES`, with the "
                "names that they will use, and `lan-memory config api_token TOKEN`, with at least "
                f"{MIN_NETWORK_TOKEN} characters."
            )
        self._socket = _listen(host, port)
        self.port: int = self._socket.getsockname()[1]
        name = host if is_loopback(host) else allowed_name(named[0])
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{self.port}"
        self._server = _Uvicorn(
            core,
            uvicorn.Config(
                create_app(core, token),
                log_level="warning",
                access_log=False,
                proxy_headers=False,
                ws="none",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=2,
            ),
        )
        self._hooks = Listener(core, is_lasting=True)

    def run(self) -> None:
        """Serve until `stop`, or, on the main thread, until a signal."""
        with self._socket, self._hooks:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, UnicodeError, TypeError) as error:
        raise InvalidInputError(
            f"Cannot listen on {host} port {port}: {error}. Choose another with --port."
        ) from error
    # Connections inherit it. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
