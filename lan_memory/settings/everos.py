"""Settings of the bridge to an EverOS server."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field


def server_url(text: str) -> str:
    """A server's address, without the slash at its end. Empty means none."""
    url = text.strip().rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
        raise ValueError("write a whole address, such as http://127.0.0.1:8000")
    if "@" in parts.netloc or re.search(r"[?#\s\x00-\x1f]", url):
        raise ValueError("write the address without a password, a query or spaces")
    return url


_Id = Annotated[str, Field(min_length=1, max_length=200)]


class EverosSettings(BaseModel, frozen=True, defer_build=True):
    everos_url: Annotated[str, AfterValidator(server_url)] = Field(
        default="",
        max_length=2000,
        description="An EverOS server, such as `http://127.0.0.1:8000`. Lan sends it every "
        "captured turn and searches it. Unset means off.",
    )
    everos_start: bool = Field(
        default=False,
        description="Start the installed `everos` program when a loopback `everos_url` does not "
        "answer, and stop it on exit.",
    )
    everos_app_id: _Id = Field(default="default", description="The `app_id` in EverOS.")
    everos_project_id: _Id = Field(default="default", description="The `project_id` in EverOS.")
    everos_user_id: _Id = Field(default="user", description="The user's id in EverOS.")
    everos_agent_id: _Id = Field(default="lan", description="The assistant's id in EverOS.")
