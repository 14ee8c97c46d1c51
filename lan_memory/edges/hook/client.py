"""Hands an event to a Lan that is running. It imports next to nothing, and parses nothing.

Each listener has a private file with its port and three secrets of its own. The hook knocks with
the first. Only if the second comes back does it send the third and the event. So a stranger who
has taken over a dead Lan's port gets only a knock that opens nothing any more.
"""

import _socket  # `socket` would add a third to the start of Python.
import os

LISTENERS_FOLDER = "run/listeners"
SECRET_BYTES = 32
ANSWERED = b"+"
MOST_SECONDS = 15
MOST_EVENT_BYTES = 64 << 20

_GREETING_SECONDS = 1.0


def ask(data_dir: str, app: str, workspace: str, event: bytes) -> bytes | None:
    """`None` if no Lan took it. One that took it and then hangs raises `TimeoutError`."""
    folder = os.path.join(data_dir, LISTENERS_FOLDER)
    try:
        names = sorted(name for name in os.listdir(folder) if name[0] != ".")
    except OSError:
        return None
    for name in names:
        connection = _socket.socket()
        try:
            if token := _greet(connection, os.path.join(folder, name)):
                parts = token, os.fsencode(app), os.fsencode(workspace), event
                if (answer := _exchange(connection, b"\0".join(parts))).startswith(ANSWERED):
                    return answer.removeprefix(ANSWERED)
        finally:
            connection.close()
    return None


def _greet(connection: _socket.socket, path: str) -> bytes | None:
    """A file that leads nowhere is deleted. If its Lan was only busy, it writes it again."""
    try:
        with open(path, "rb") as file:
            port, knock, proof, token = file.read(1000).split()
        connection.settimeout(_GREETING_SECONDS)
        connection.connect(("127.0.0.1", int(port)))
        connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        connection.sendall(knock)
        if connection.recv(SECRET_BYTES) == proof:
            return token
    except (OSError, ValueError, OverflowError):
        pass
    try:
        os.remove(path)
    except OSError:
        pass
    return None


def _exchange(connection: _socket.socket, request: bytes) -> bytes:
    answer = b""
    try:
        connection.settimeout(MOST_SECONDS)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        while chunk := connection.recv(65_536):
            answer += chunk
    except TimeoutError:
        raise
    except OSError:  # It has just ended.
        return b""
    return answer
