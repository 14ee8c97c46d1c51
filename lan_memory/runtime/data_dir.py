"""The table of the data directory. Backups, restores, exports and erasure all read it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from lan_memory.store.files import is_inside


@dataclass(frozen=True)
class Place:
    """`pattern` is a path under the data directory, in which `*` also crosses folders."""

    pattern: str
    owner: str
    backed_up: bool = True
    exported: bool = False
    holds_words: bool = True
    """Whether it can hold what the user said, and so is searched after an erasure."""
    outlasts_restore: bool = False
    """Whether a restore leaves it where the backup lacks it."""


def _derived(pattern: str, owner: str, *, holds_words: bool = True) -> Place:
    return Place(pattern, owner, backed_up=False, holds_words=holds_words)


# The first that fits counts.
PLACES = (
    Place("pinned.md", "memory", exported=True),
    Place("memory.jsonl", "memory", exported=True),
    Place("experience.jsonl", "memory", exported=True),
    Place("inbox.jsonl", "memory", exported=True),
    Place("forgotten.jsonl", "memory"),
    Place("history.jsonl", "store", outlasts_restore=True),
    Place("config.toml", "settings", holds_words=False, outlasts_restore=True),
    Place("mood.jsonl", "mood", exported=True),
    Place("persona.json", "persona", exported=True),
    Place("personas/pictures/*", "persona", holds_words=False),
    Place("personas/*", "persona", exported=True),
    Place("casting.json", "persona", exported=True, holds_words=False),
    Place("bond/*", "chats", exported=True),
    Place("prompts/*", "text"),
    Place("journal/*", "chats", exported=True),
    Place("imported/*", "chats", exported=True),
    Place("summaries/*", "chats", exported=True),
    Place("focus.json", "chats", exported=True),
    _derived("chats/prompts/*", "chats"),
    _derived("chats/turns/*", "chats"),
    _derived("chats/receipts/*", "chats", holds_words=False),
    _derived("chats/host/*", "edges"),
    Place("chats/*.off-record", "chats", exported=True, holds_words=False, outlasts_restore=True),
    Place("chats/*.json", "chats", exported=True),
    Place("projects/attached.json", "projects", exported=True, holds_words=False),
    Place("projects/*", "projects", holds_words=False),
    Place("learning/*", "learning"),
    Place("dream-state.json", "dream"),
    Place("dream-reviews.json", "dream"),
    _derived("dream-debug.txt", "dream"),
    _derived("unfinished-purge.json", "memory"),
    _derived("everos-queue/*", "everos"),
    _derived("backups/*", "backup", holds_words=False),  # Each is opened and searched as a backup.
    _derived("agenda.json", "prompt", holds_words=False),
    _derived("time-zone.json", "runtime", holds_words=False),
    _derived("store.json", "backup", holds_words=False),
    _derived("token", "edges", holds_words=False),
    _derived("index/*.sqlite*", "store", holds_words=False),  # An erasure scrubs each.
    _derived("index/*", "store"),
    _derived("run/dream-*", "dream"),
    _derived("run/*", "runtime"),
)

_HIDDEN = _derived(".*", "store", holds_words=False)
"""Locks, unfinished writes, and other programs' folders such as `.git`."""
_THE_USERS = Place("*", "user")
"""A file that someone else put here, such as a copy made by hand."""


@lru_cache(maxsize=4096)
def listed_place(name: str) -> Place | None:
    """`None` for a path that Lan does not write."""
    if any(part.startswith(".") for part in name.split("/")):
        return _HIDDEN
    return next((place for place in PLACES if fnmatchcase(name.lower(), place.pattern)), None)


def place_of(name: str) -> Place:
    return listed_place(name) or _THE_USERS


def is_backed_up(name: str) -> bool:
    return is_inside(name) and place_of(name).backed_up


def file_names(root: Path, *, leaving_out: Path | None = None) -> Iterator[str]:
    """Every file that is not hidden, by its path under `root`."""
    for folder, subfolders, files in os.walk(root, onerror=_raise_unless_missing):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        subfolders[:] = [s for s in subfolders if s[0] != "." and Path(folder, s) != leaving_out]
        yield from (prefix + f for f in files if f[0] != "." and Path(folder, f).is_file())


def _raise_unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
