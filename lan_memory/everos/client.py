"""The four requests of EverOS's HTTP API that Lan uses."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Self

from lan_memory.errors import LanError
from lan_memory.ids import short_hash
from lan_memory.network import http_client, request_errors
from lan_memory.settings.schema import Settings
from lan_memory.store.entry import Row

MOST_MESSAGES = 500
_MOST_ANSWER_BYTES = 8 << 20
_RESERVED_IDS = {".", "..", "default_app", "default_project"}

Owner = Literal["user", "agent"]


class EverosError(LanError):
    """EverOS answered, but not with what was asked for. `code` is its own name for the cause."""

    status = 502

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class EverosDownError(EverosError):
    """EverOS did not answer."""


def everos_id(name: str) -> str:
    """EverOS makes folders of its ids, so it refuses most characters, Chinese among them."""
    plain = re.sub(r"[^A-Za-z0-9_.@+-]", "", name)
    if plain == name and len(name) <= 128 and name not in _RESERVED_IDS:
        return name
    return f"{plain[:100] or 'id'}-{short_hash(name, 12)}"


@dataclass(frozen=True)
class Client:
    url: str
    app_id: str
    project_id: str
    user_id: str
    agent_id: str

    @classmethod
    def of(cls, settings: Settings) -> Self:
        names = (
            settings.everos_app_id,
            settings.everos_project_id,
            settings.everos_user_id,
            settings.everos_agent_id,
        )
        return cls(settings.everos_url, *map(everos_id, names))

    def health(self, seconds: float) -> Row:
        answer = self._request("/health", None, seconds)
        if "capabilities" not in answer:
            raise self._stranger()
        return answer

    def add(self, session: str, messages: Sequence[Row], seconds: float) -> None:
        """Buffer the messages. EverOS calls no model until the flush."""
        body = {"session_id": everos_id(session), "messages": messages, "defer_extraction": True}
        self._memory("add", body, seconds)

    def flush(self, session: str, seconds: float) -> None:
        self._memory("flush", {"session_id": everos_id(session)}, seconds)

    def search(self, owner: Owner, query: str, method: str, limit: int, seconds: float) -> Row:
        whose: Row = {"agent_id": self.agent_id}
        if owner == "user":
            whose = {"user_id": self.user_id, "include_profile": True}
        return self._memory(
            "search", whose | {"query": query, "method": method, "top_k": limit}, seconds
        )

    def _memory(self, action: str, body: Row, seconds: float) -> Row:
        scope = {"app_id": self.app_id, "project_id": self.project_id}
        data = self._request(f"/api/v2/memory/{action}", scope | body, seconds).get("data")
        if not isinstance(data, dict):
            raise self._stranger()
        return data

    def _request(self, path: str, body: Row | None, seconds: float) -> Row:
        deadline, received = time.monotonic() + seconds, bytearray()
        with (
            self._reaching(),
            http_client(self.url, seconds) as http,
            http.stream("POST" if body else "GET", path, json=body) as response,
        ):
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > _MOST_ANSWER_BYTES:
                    raise self._stranger()
                if time.monotonic() > deadline:  # The library's own limit is for each read.
                    raise TimeoutError(f"over {seconds:g} s")
        answer = _object(received)
        if not response.is_success:
            raise self._refusal(response.status_code, answer.get("error"))
        return answer

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except request_errors() as error:
            raise EverosDownError(
                f"EverOS at {self.url} does not answer ({str(error) or type(error).__name__}). "
                "Start it with `everos server start`, or check everos_url."
            ) from error

    def _refusal(self, status: int, error: Any) -> EverosError:
        if not isinstance(error, dict):
            return self._stranger(f" (HTTP {status})")
        cause = " ".join(str(error.get("message")).split())[:300]
        return EverosError(
            f"EverOS at {self.url} answered {status}: {cause.rstrip('.')}. See its log.",
            str(error.get("code")),
        )

    def _stranger(self, detail: str = "") -> EverosError:
        return EverosError(
            f"{self.url} does not answer as EverOS 1.5 does{detail}. Check everos_url."
        )


def _object(text: bytearray) -> Row:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
