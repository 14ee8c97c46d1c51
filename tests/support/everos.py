"""A stand-in for EverOS 1.5 on loopback. `tests/everos/test_real_server.py` runs the real one."""

import json
import re
import secrets
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EMPTY = dict.fromkeys(["episodes", "profiles", "agent_cases", "agent_skills"], ())


def free_port():
    """Below those that the system hands out, one of which another test might get meanwhile."""
    while True:
        port = 20_000 + secrets.randbelow(12_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class JsonServer:
    """`answer(path, body)` gives the status and the JSON. It can stop, and start on its port."""

    def __init__(self, answer, port=None):
        self.answer = answer
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._server = None

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.owner = self
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def stop(self, *_):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        self._server = None

    __enter__, __exit__ = start, stop


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, value = self.server.owner.answer(self.path, json.loads(raw or "{}"))
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

    do_GET = do_POST  # noqa: N815 - the base class looks it up by this name

    def log_message(self, *_):
        pass


class FakeEveros(JsonServer):
    """It validates and drops repeats as EverOS does. A search returns `found`, whatever is asked.

    `meddle(action, body)` runs after a request has had its effect, and may give another answer.
    """

    def __init__(self, port=None):
        super().__init__(self._answer, port)
        self.requests = []
        self.buffers = {}
        self.extracted = []
        self.found = {"user_id": {}, "agent_id": {}}
        self.has_embeddings = False
        self.meddle = lambda action, body: None

    def bodies(self, action):
        return [body for name, body in self.requests if name == action]

    def texts(self):
        """Every message that it holds, extracted or not."""
        buffered = [message for buffer in self.buffers.values() for message in buffer.values()]
        return [message["content"] for message in self.extracted + buffered]

    def _answer(self, path, body):
        if path == "/health":
            return 200, {"status": "ok", "version": "1.5.1", "capabilities": {"llm": True}}
        action = path.removeprefix("/api/v2/memory/")
        self.requests.append((action, body))
        answer = getattr(self, f"_{action}")(body)
        return self.meddle(action, body) or answer

    def _add(self, body):
        messages = body["messages"]
        ids = [body["app_id"], body["project_id"], *(m["sender_id"] for m in messages)]
        is_valid = all(re.fullmatch(r"[A-Za-z0-9_.@+-]{1,128}", each) for each in ids)
        if not is_valid or not 1 <= len(messages) <= 500 or len(body["session_id"]) > 128:
            return failure(422, "INVALID_INPUT")
        buffer = self.buffers.setdefault(body["session_id"], {})
        for position, message in enumerate(messages):
            buffer.setdefault((message["timestamp"], position), message)
        return 200, {"data": {"message_count": len(messages), "status": "accumulated"}}

    def _flush(self, body):
        self.extracted += self.buffers.pop(body["session_id"], {}).values()
        return 200, {"data": {"status": "extracted"}}

    def _search(self, body):
        (owner,) = {"user_id", "agent_id"} & set(body)
        if body["method"] != "keyword" and not self.has_embeddings:
            return failure(422, "PROVIDER_NOT_CONFIGURED")
        return 200, {"data": EMPTY | self.found[owner]}


def failure(status, code):
    return status, {"error": {"code": code, "message": f"scripted {code}"}}


def episode(text, **fields):
    known = {"id": "ep1", "subject": "", "timestamp": "2026-03-01T12:00:00Z", "session_id": "old"}
    return known | {"episode": text, "summary": text, "score": 1.0} | fields
