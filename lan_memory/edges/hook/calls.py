"""Ties a tool call over MCP, which names no chat, to the chat whose hook has just announced it."""

import json
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from lan_memory.caller import Caller
from lan_memory.edges.hook.leftovers import sweep
from lan_memory.errors import StorageError
from lan_memory.ids import short_hash
from lan_memory.wiring import Core

_FOLDER = "run/calls"


class _Announced(BaseModel, defer_build=True):
    session: str
    subagent: bool


def call_key(app: str, tool: str, arguments: object) -> str:
    return short_hash(json.dumps([app, tool, arguments or {}], sort_keys=True), 32)


def announce(core: Core, key: str, session: str, *, subagent: bool) -> None:
    sweep(core, _FOLDER)  # A call that the user refuses never comes.
    announced = _Announced(session=session, subagent=subagent).model_dump_json()
    core.store.files.write_text(_name(key), announced, sync=False)


def in_its_chat(core: Core, caller: Caller, tool: str, arguments: object) -> Caller:
    """The caller as it is, unless this very call was announced."""
    name, files = _name(call_key(caller.app, tool, arguments)), core.store.files
    with suppress(ValidationError, StorageError):
        if not caller.session and (text := files.read_text(name)):
            announced = _Announced.model_validate_json(text)
            caller = replace(caller, session=announced.session, guest=True)
            if announced.subagent:
                caller = replace(caller, subagent=True, parent=announced.session)
            files.remove(name)
    return caller


def _name(key: str) -> str:
    """Hashed again, since a key may come from another machine."""
    return f"{_FOLDER}/{short_hash(key, 32)}"
