"""What the commands share: opening Lan, saying who calls, and printing."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated
from unicodedata import east_asian_width

from cyclopts import Parameter, validators

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_story, project_id
from lan_memory.clock import Zone, local_moment, system_clock, zone_of
from lan_memory.edges.wording import secrets_found
from lan_memory.errors import ConflictError, InvalidInputError, LanError
from lan_memory.ids import SHORT_ID_CHARACTERS, short_id
from lan_memory.memory.rows import DEFAULT_PIN_TAG
from lan_memory.runtime.time_zone import TimeZone
from lan_memory.settings import Config
from lan_memory.store.entry import Entry
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Yes = Annotated[bool, Parameter(name=["--yes", "-y"], help="Do not ask first.")]
Count = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10**9))]
Token = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # One in 64 begins with one.

# As on the page.
_LAYER_NAMES = {
    "pinned": "Pinned",
    "memory": "Recallable",
    "experience": "Experience",
    "inbox": "Inbox",
    "forgotten": "Forgotten",
    "file": "File",
}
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


def whole_id(core: Core, given: str) -> str:
    """Of a live or trashed entry, from the short id that the agenda and a chat show."""
    if len(given := typed(given)) != SHORT_ID_CHARACTERS:
        return given
    ids = {change.id for change in core.trash.items() if short_id(change.id) == given}
    if live := core.memories.find(given):
        ids.add(live.id)
    if len(ids) > 1 and given not in ids:
        raise ConflictError(f"Two ids end in {given}. Find the whole one by a search.")
    return ids.pop() if len(ids) == 1 else given


def printable(text: str) -> str:
    """Stored text must not be able to send commands to the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def translated(message: str) -> str:
    """One of Lan's own messages, in the user's language."""
    if not _is_chinese():
        return message
    from lan_memory.edges.chinese import in_chinese

    return in_chinese(message)


@cache
def _is_chinese() -> bool:
    try:
        return Config().current.language == "zh"
    except (LanError, OSError):  # This may be the very failure that is being reported.
        return False


def say(*messages: str) -> None:
    """Lan's own words. A line that begins with the user's text goes to `show`."""
    show(*map(translated, messages))


def warn(*messages: str) -> None:
    show(*map(translated, messages), aside=True)


def show(*lines: str, aside: bool = False) -> None:
    """Lines as they are, whatever the language."""
    for line in lines:
        print(printable(line), file=sys.stderr if aside else sys.stdout)


def column(label: str, width: int) -> str:
    """A label of Lan's, padded. A Chinese character takes two cells."""
    label = translated(label)
    return label + " " * (width - sum(1 + (east_asian_width(c) in "WF") for c in label))


def layer_name(layer: str) -> str:
    return translated(_LAYER_NAMES.get(layer, layer))


def print_json(value: object) -> None:
    print(dump_json(value, indent=2))


def entry_line(entry: Entry) -> str:
    place = entry.scope if is_story(entry.scope) else translated(f"project {entry.scope}")
    project = [] if entry.scope == GLOBAL_SCOPE else [place]
    is_untagged = entry.layer == "pinned" and list(entry.tags) == [DEFAULT_PIN_TAG]
    labels = [*([] if is_untagged else entry.tags), *project]
    label = f"[{', '.join(labels)}] " if labels else ""
    return f"{entry.id}  {label}{entry.content}".replace("\n", "\n    ")


def show_entries(entries: Iterable[Entry]) -> None:
    show(*(f"  {entry_line(entry)}" for entry in entries))


def local_time(stamp: str) -> str:
    moment = local_moment(stamp, _users_zone())
    return f"{moment:%Y-%m-%d %H:%M}" if moment else stamp


@cache
def _users_zone() -> Zone:
    return zone_of(TimeZone(Config(), system_clock).now)


def warn_of_secrets(core: Core, kinds: Sequence[str]) -> None:
    if kinds:
        warn(secrets_found(kinds, core.config.current.secrets))


def confirm(question: str, yes: bool) -> None:
    """Go on only if the user agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInputError(f"{question} Nothing was changed. Add --yes to go ahead.")
    show(f"{translated(question)} [y/N]", aside=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes", "是"):
        raise InvalidInputError("Nothing was changed.")
