"""What the commands share: opening Lan, saying who calls, and printing."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lan_memory.caller import GLOBAL_SCOPE, Caller, project_id
from lan_memory.clock import Zone, local_moment, system_clock, zone_of
from lan_memory.errors import InvalidInputError
from lan_memory.runtime.time_zone import TimeZone
from lan_memory.settings import Config
from lan_memory.store.entry import Entry
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Yes = Annotated[bool, Parameter(name=["--yes", "-y"], help="Do not ask first.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def open_core(*, background: bool = False) -> Core:
    """A command that ends soon leaves background work to others."""
    return Core(Config(), background=background)


def caller() -> Caller:
    """The working directory is the project."""
    return Caller("cli", project=project_id(Path.cwd()))


def typed(*words: str) -> str:
    """Arguments as one text. Bytes that the locale could not decode must be UTF-8."""
    try:
        return " ".join(words).encode("utf-8", "surrogateescape").decode()
    except UnicodeError as error:
        raise InvalidInputError("The text is not UTF-8. Set the terminal to UTF-8.") from error


def printable(text: str) -> str:
    """Stored text must not be able to send commands to the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def print_json(value: object) -> None:
    print(dump_json(value, indent=2))


def entry_line(entry: Entry) -> str:
    labels = [*entry.tags, *([] if entry.scope == GLOBAL_SCOPE else [f"project {entry.scope}"])]
    label = f"[{', '.join(labels)}] " if labels else ""
    return f"{entry.id}  {label}{entry.content}".replace("\n", "\n    ")


def show_entries(entries: Iterable[Entry]) -> None:
    say(*(f"  {entry_line(entry)}" for entry in entries))


def local_time(stamp: str) -> str:
    moment = local_moment(stamp, _users_zone())
    return f"{moment:%Y-%m-%d %H:%M}" if moment else stamp


@cache
def _users_zone() -> Zone:
    return zone_of(TimeZone(Config(), system_clock).now)


def counted(count: int, one: str = "entry", many: str = "entries") -> str:
    return f"{count:,} {one if count == 1 else many}"


def confirm(question: str, yes: bool) -> None:
    """Go on only if the user agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInputError(f"{question} Nothing was changed. Add --yes to go ahead.")
    warn(f"{question} [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
        raise InvalidInputError("Nothing was changed.")
