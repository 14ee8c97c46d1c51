"""Lan's hooks in Claude Code's or Codex's settings. Every other hook stays where it is."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from lan_memory.edges.connect import json_text
from lan_memory.edges.connect.config_file import ConfigFile, edited, text_of
from lan_memory.edges.connect.entry import RUN_LAN, variables_of
from lan_memory.edges.hook.client import MOST_SECONDS
from lan_memory.edges.hook.event import EVENT_NAMES
from lan_memory.store.entry import Row

_START = " ".join(["", *RUN_LAN, "hook", "--app", ""])
# Codex writes the server's name with an underscore.
_MATCHERS = {"PreToolUse": {"matcher": "mcp__lan.memory__.*"}}
_SECONDS = {"SessionEnd": 3}
"""The most that Codex allows."""

Place = tuple[str, int, int]
"""A handler's event, its group's position there, and its own in the group."""


def hook_command(entry: Row, app_id: str, platform: str = sys.platform) -> str:
    """For the same Python and the same Lan as the app's MCP entry."""
    variables, quoted = variables_of(entry), _for_windows if platform == "win32" else shlex.quote
    if url := variables.get("DSH_LAN_URL"):
        lan = f"--url {quoted(url)}"
    else:
        lan = f"--data-dir {quoted(variables['DSH_LAN_DATA_DIR'])}"
    return f"{quoted(entry['command'])}{_START}{app_id} {lan}"


class Hooks:
    """A `command` of `None` stands for no hooks of Lan's."""

    def __init__(self, file: ConfigFile) -> None:
        self._file, self.path = file, file.path

    def commands(self) -> dict[str, str]:
        """Lan's, by event."""
        with self._file.parsing():
            return _commands_in(text_of(self._file.read()))

    def preview(self, command: str | None) -> list[str]:
        """Lan's own alone: the rest of the file may hold secrets."""
        before, now = self._file.read(), self.commands()
        if self._with(before, command) == before:
            return []
        self._file.check_writable()
        lines = []
        for old in dict.fromkeys(now.values()):
            lines += [f"- On {', '.join(e for e in now if now[e] == old)}:", f"-   {old}"]
        return lines + ([f"+ On {', '.join(EVENT_NAMES)}:", f"+   {command}"] if command else [])

    def set(self, command: str | None) -> Path | None:
        """Returns the backup, if a file was changed."""
        before = self._file.read()
        after = self._with(before, command)
        if command is None and after != before:
            original = self._file.newest_backup(lambda old: not _commands_in(text_of(old)))
            if self._with(original, next(iter(self.commands().values()))) == before:
                after = original
        return self._file.replace(before, after)

    def _with(self, data: bytes | None, command: str | None) -> bytes | None:
        with self._file.parsing():
            return edited(data, lambda text: _put(text, command))


def _put(text: str, command: str | None) -> str:
    """Ours go last, and change in place: Codex knows an approved hook by its position."""
    changed = text if text.strip() or not command else "{}\n"
    kept = {place[0]: place for place, _ in _ours(changed) if command and place[0] in EVENT_NAMES}
    for event, group, handler in kept.values():
        changed = json_text.put(
            changed, ["hooks", event, group, "hooks", handler, "command"], command
        )
    for place, _ in reversed(list(_ours(changed))):
        changed = changed if place in kept.values() else _without(changed, place)
    for event in reversed(EVENT_NAMES):  # Each new one is written first.
        changed = _added(changed, event, command) if command and event not in kept else changed
    wanted = dict.fromkeys(EVENT_NAMES, command) if command else {}
    if _commands_in(changed) != wanted or _the_rest(changed) != _the_rest(text):
        raise ValueError("its layout cannot take the hooks without other changes")
    return changed


def _added(text: str, event: str, command: str) -> str:
    handler = {
        "type": "command",
        "command": command,
        "timeout": _SECONDS.get(event, MOST_SECONDS + 5),
    }
    group, events = _MATCHERS.get(event, {}) | {"hooks": [handler]}, _events(text)
    if groups := events.get(event):
        return json_text.put(text, ["hooks", event, len(groups)], group)
    if events:
        return json_text.put(text, ["hooks", event], [group])
    return json_text.put(text, ["hooks"], {event: [group]})


def _without(text: str, place: Place) -> str:
    """What the handler leaves empty goes with it."""
    (event, group, handler), events = place, _events(text)
    path: list[str | int] = ["hooks", event, group, "hooks", handler]
    sizes = {5: len(events[event][group]["hooks"]), 3: len(events[event]), 2: len(events)}
    depth = next((depth for depth, size in sizes.items() if size > 1), 1)
    return json_text.put(text, path[:depth], None)


def _events(text: str) -> Row:
    events = json_text.read(text).get("hooks")
    if events is None:
        return {}
    if not isinstance(events, dict) or any(
        not isinstance(events.get(event), list | None) for event in EVENT_NAMES
    ):
        raise ValueError("hooks must hold a list for each event's name")
    return events


def _handlers(text: str) -> Iterator[tuple[Place, object]]:
    for event, groups in _events(text).items():
        for position, group in enumerate(groups if isinstance(groups, list) else []):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for own, handler in enumerate(handlers if isinstance(handlers, list) else []):
                yield (event, position, own), handler


def _ours(text: str) -> Iterator[tuple[Place, str]]:
    for place, handler in _handlers(text):
        if isinstance(handler, dict) and _START in (command := str(handler.get("command"))):
            yield place, command


def _commands_in(text: str) -> dict[str, str]:
    return {place[0]: command for place, command in _ours(text)}


def _the_rest(text: str) -> tuple[Row, list[str]]:
    """The other settings, and the other hooks."""
    ours = dict(_ours(text))
    others = [f"{place[0]} {handler}" for place, handler in _handlers(text) if place not in ours]
    return json_text.read(text) | {"hooks": None}, others


def _for_windows(word: str) -> str:
    """The shell may be Git Bash, cmd or PowerShell. All three read a bare path with slashes."""
    word = word.replace("\\", "/")
    return word if re.fullmatch(r"[\w:/.-]+", word) else f'"{word}"'
