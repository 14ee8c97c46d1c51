"""Who asks, and from which project."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from lan_memory.errors import InvalidInputError
from lan_memory.ids import short_hash
from lan_memory.repository import main_root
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
    that it talks to. Lan itself fills in `turn`, the project's other ids as `aliases`, and
    `persona` unless it is given. A `guest` chat is in another app, where no story is told.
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
    aliases: tuple[str, ...] = ()
    guest: bool = False

    @property
    def projects(self) -> list[str]:
        """Every id that its project's things are filed under, that of its own folder first."""
        if not self.project or is_story(self.project):
            return [self.project] if self.project else []
        folder = self.project.folder if isinstance(self.project, ProjectId) else ""
        return list(dict.fromkeys([folder or self.project, self.project, *self.aliases]))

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


class ProjectId(str):
    """An id that knows where it came from, so that Lan can find the ids of the other folders."""

    folder = ""
    """The id that the folder which was asked about has by itself."""
    path = ""
    """Of the repository's main root, or else of that folder."""
    is_repository = False


def project_id(workspace: str | os.PathLike[str]) -> str:
    """The id of the folder's git repository, worktrees included, or else of the folder."""
    if len(text := os.fspath(workspace)) > MAX_PATH_CHARACTERS or "\0" in text:
        raise InvalidInputError(
            f"A workspace is a folder's path, of at most {MAX_PATH_CHARACTERS:,} characters."
        )
    path = text if _is_from_windows(text) else os.path.realpath(text)
    root = None if _is_from_windows(text) else main_root(Path(path))
    project = ProjectId(folder_id(root or path))
    project.folder, project.path = folder_id(path), well_formed(str(root or path))
    project.is_repository = root is not None
    return project


def folder_id(folder: str | os.PathLike[str]) -> str:
    """A folder's name, plus a hash of its path to tell namesakes apart."""
    if _is_from_windows(folder):
        path = str(PureWindowsPath(folder)).lower()
        name = PureWindowsPath(path).name
    else:
        path = _as_compared(os.path.realpath(folder))
        name = Path(path).name
    return f"{well_formed(name) or 'root'}-{short_hash(path, 8)}"


def id_name(name: str) -> str:
    """How a local folder's name stands in its id."""
    return well_formed(_as_compared(name))


def check_project(project: str, caller: Caller, in_use: Callable[[], Iterable[str]] = list) -> None:
    """No chat would ever see what is filed under a folder's name or a slip of the hand."""
    if project in (GLOBAL_SCOPE, *caller.projects) or PROJECT_ID.fullmatch(project):
        return
    known = dict.fromkeys(in_use())  # A host may make up its own ids.
    if project not in known:
        recent = [name for name in known if name != GLOBAL_SCOPE][:5]
        ids = f"one of {', '.join(recent)}" if recent else "an id such as shop-1a2b3c4d"
        raise InvalidInputError(
            f"{project[:100]!r} is not a project's id. Use `{GLOBAL_SCOPE}`, or {ids}."
        )


def _is_from_windows(folder: str | os.PathLike[str]) -> bool:
    """To a Lan on another system."""
    return bool(PureWindowsPath(folder).drive) and not Path(folder).is_absolute()


def _as_compared(path: str) -> str:
    return caseless_path(path) if sys.platform == "darwin" else os.path.normcase(path)
