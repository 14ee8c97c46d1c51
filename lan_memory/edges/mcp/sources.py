"""Where an MCP server gets its answers: the Lan in this process, or one on another machine."""

from contextlib import suppress
from typing import Any, Protocol

from lan_memory.caller import Caller
from lan_memory.edges.hook.calls import in_its_chat
from lan_memory.edges.tools import TOOLS, find_tool
from lan_memory.errors import InvalidInputError, LanError
from lan_memory.network import PREFIX, ZONE_HEADER, http_client, request_errors
from lan_memory.settings.everos import server_url
from lan_memory.store.entry import Row
from lan_memory.wiring import Core

_QUICK_SECONDS = 5.0
_MOST_TOKEN_CHARACTERS = 1000


class Source(Protocol):
    def tools(self) -> list[Row]: ...

    def call(self, name: str, arguments: Row, caller: Caller) -> Row: ...

    def briefing(self) -> dict[str, str]:
        """`persona`, `pins` and `agenda`, as text for a model."""


class LocalLan:
    def __init__(self, core: Core) -> None:
        self._core = core

    def tools(self) -> list[Row]:
        return [tool.as_dict() for tool in TOOLS]

    def call(self, name: str, arguments: Row, caller: Caller) -> Row:
        if not find_tool(name).read_only:
            # Background work is left to DSH, which has the model. It may be closed for weeks.
            with self._core.faults.catching("The daily backup"):
                self._core.backups.create_daily()
        caller = in_its_chat(self._core, caller, name, arguments)
        return find_tool(name).run(self._core, arguments, caller)

    def briefing(self) -> dict[str, str]:
        return self._core.prompts.briefing()


class RemoteLan:
    """Nothing is kept on this machine, and a write is never sent twice."""

    def __init__(self, url: str, token: str | None) -> None:
        try:
            self.url = server_url(url.partition("#")[0]).removesuffix(PREFIX).removesuffix("/mcp")
        except ValueError as error:
            raise InvalidInputError(
                "Write the other Lan's whole address, such as https://lan.example.org, "
                "without a password or a query."
            ) from error
        self.token = (token or "").strip()
        is_plain = self.token.isascii() and self.token.isprintable()
        if not is_plain or not 0 < len(self.token) <= _MOST_TOKEN_CHARACTERS:
            raise InvalidInputError(
                "A Lan elsewhere needs its token, in plain ASCII. Give --token or set "
                "DSH_LAN_API_TOKEN. `lan-memory serve` prints it on that machine."
            )

    def tools(self) -> list[Row]:
        """Apps ask once, at their start. If the other Lan is down then, calls say so later."""
        with suppress(LanError):
            return list(self._request("/tools", "items")["items"])
        return [tool.as_dict() for tool in TOOLS]

    def call(self, name: str, arguments: Row, caller: Caller) -> Row:
        timeouts = {tool.name: tool.timeout_ms for tool in TOOLS}
        seconds = timeouts.get(name, max(timeouts.values())) / 1000
        body = {"name": name, "arguments": arguments, "app": caller.app, "project": caller.project}
        if caller.projects and caller.projects[0] != caller.project:
            body["folder"] = caller.projects[0]
        return self._request("/tools/call", body=body, seconds=seconds)

    def briefing(self) -> dict[str, str]:
        return self._request("/briefing", "pins")

    def hook(self, event: Row) -> str:
        return str(self._request("/host/hook", "context", event)["context"])

    def _request(
        self, path: str, field: str = "", body: Row | None = None, seconds: float = _QUICK_SECONDS
    ) -> Row:
        import httpx2

        headers = {"Authorization": f"Bearer {self.token}", ZONE_HEADER: _machine_zone()}
        try:
            with http_client(self.url + PREFIX, seconds) as http:
                response = http.request("POST" if body else "GET", path, json=body, headers=headers)
        except request_errors() as error:
            remedy = "Check that `lan-memory serve` runs there."
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                remedy = (
                    "Set SSL_CERT_FILE to the certificate of the authority that signed its own."
                )
            elif body and not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                remedy += " The call may have run: check before a retry."
            cause = str(error) or type(error).__name__
            raise LanError(f"The Lan at {self.url} does not answer ({cause}). {remedy}") from error
        answer: Any = None
        with suppress(ValueError):
            answer = response.json()
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            raise LanError(f"The Lan at {self.url} refused the token. Give the one that it prints.")
        if isinstance(answer, dict) and response.is_success and (not field or field in answer):
            return answer
        if isinstance(answer, dict) and isinstance(answer.get("error"), str):
            raise LanError(answer["error"])
        raise LanError(
            f"{self.url} does not answer as Lan does (HTTP {response.status_code}). "
            "Check the address, and the proxy if there is one."
        )


def _machine_zone() -> str:
    with suppress(Exception):  # However this machine's zone is set amiss, the call must go out.
        from tzlocal import get_localzone_name

        return get_localzone_name() or ""
    return ""
