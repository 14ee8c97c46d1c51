"""Reads and sets one server in a configuration file's text. Bad text raises `ValueError`."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import tomlkit

from lan_memory.edges.connect import json_text
from lan_memory.store.entry import Row


class Document(Protocol):
    @property
    def key(self) -> str:
        """The name of the table of servers."""

    def read(self, text: str) -> Row: ...

    def put(self, text: str, name: str, entry: Row | None) -> str:
        """The text with this server set, or removed for `None`."""


@dataclass(frozen=True)
class JsonDocument:
    allows_comments: bool = False
    key: str = "mcpServers"

    def read(self, text: str) -> Row:
        return json_text.read(json_text.without_comments(text) if self.allows_comments else text)

    def put(self, text: str, name: str, entry: Row | None) -> str:
        text = text if json_text.without_comments(text).strip() else text + "{}\n"
        if entry is not None and self.read(text).get(self.key) is None:
            return json_text.put(text, [self.key], {name: entry})
        return json_text.put(text, [self.key, name], entry)


@dataclass(frozen=True)
class TomlDocument:
    key: str = "mcp_servers"

    def read(self, text: str) -> Row:
        return tomllib.loads(text)

    def put(self, text: str, name: str, entry: Row | None) -> str:
        if entry is not None:
            # At the end, it parts no comment from its table. TOML refuses it there if the entry
            # exists, or if the servers are an inline table.
            appended = text + ("\n" if text else "") + tomlkit.dumps({self.key: {name: entry}})
            with suppress(tomllib.TOMLDecodeError):
                tomllib.loads(appended)
                return appended
        document = tomlkit.parse(text)
        if entry is None:
            del document[self.key][name]
        else:
            document[self.key][name] = entry
        return tomlkit.dumps(document)


def read_entry(document: Document, text: str, name: str) -> Row | None:
    servers = document.read(text).get(document.key)
    if servers is None:
        return None
    if not isinstance(servers, dict) or not isinstance(servers.get(name, {}), dict):
        raise ValueError(f"{document.key} must hold a table of settings for each server's name")
    return servers.get(name)


def put_entry(document: Document, text: str, name: str, entry: Row | None) -> str:
    """The result is read back, and refused unless the entry is all that differs."""
    if read_entry(document, text, name) == entry:
        return text
    changed = document.put(text, name, entry)
    is_set = read_entry(document, changed, name) == entry
    if not is_set or _the_rest(document, changed, name) != _the_rest(document, text, name):
        raise ValueError("its layout cannot take the entry without other changes")
    return changed


def _the_rest(document: Document, text: str, name: str) -> tuple[Row, Row]:
    """The other settings, and the other servers."""
    settings = document.read(text)
    servers = settings.pop(document.key, None) or {}
    return settings, {key: value for key, value in servers.items() if key != name}
