"""Who asks, and from which project."""

import os
import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from lan_memory.errors import InvalidInputError
from lan_memory.ids import short_hash
from lan_memory.text.encoding import well_formed

GLOBAL_SCOPE = "global"
STORY_PREFIX = "story:"
PROJECT_ID = re.compile(r".+-[0-9a-f]{8}")
MAX_PATH_CHARACTERS = 4096


class Origin(NamedTuple):
    """Where a text was said. With no chat it was typed, and a format 1 row knows no turn."""

    chat: str = ""
    turn: str = ""


@dataclass(frozen=True)
class Caller:
    """Who asks for an operation. `project` is a `project_id`; a bare undo skips `automatic`.

    `parent` is the chat that this one branched from, and `route` the host's name for the model
    that it talks to. Lan itself fills in `turn`, and `persona` unless it is given.
    """

    app: str = "python"
    session: str | None = None
    project: str | None = None
    subagent: bool = False
    automatic: bool = False
    parent: str | None = None
    route: str | None = None
    turn: str | None = None
    persona: str | None = None

    @property
    def origin(self) -> Origin:
        return Origin(well_formed(self.session or ""), self.turn or "")


LAN_ITSELF = Caller("lan", automatic=True)


def story_scope(persona: str) -> str:
    """Stands for the project in the chats of a persona that keeps its own memory."""
    return f"{STORY_PREFIX}{persona}"


def is_story(scope: str | None) -> bool:
    return bool(scope and scope.startswith(STORY_PREFIX))


def is_same_world(one: str | None, other: str | None) -> bool:
    """All of the user's projects are one world, and each story is another."""
    return one == other or not (is_story(one) or is_story(other))


def caseless_path(path: str) -> str:
    """Equal for the spellings that macOS takes for one name: any case, accents composed or not."""
    return unicodedata.normalize("NFC", path).lower()


def project_id(workspace: str | os.PathLike[str]) -> str:
    """A workspace's name, plus a hash of its path to tell namesakes apart."""
    if len(text := os.fspath(workspace)) > MAX_PATH_CHARACTERS or "\0" in text:
        raise InvalidInputError(
            f"A workspace is a folder's path, of at most {MAX_PATH_CHARACTERS:,} characters."
        )
    if PureWindowsPath(workspace).drive and not Path(workspace).is_absolute():
        path = str(PureWindowsPath(workspace)).lower()  # From Windows, to a Lan elsewhere.
        name = PureWindowsPath(path).name
    else:
        path = os.path.normcase(os.path.realpath(workspace))
        path = caseless_path(path) if sys.platform == "darwin" else path
        name = Path(path).name
    return f"{well_formed(name) or 'root'}-{short_hash(path, 8)}"
