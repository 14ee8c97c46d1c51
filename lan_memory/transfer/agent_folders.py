"""Tells which files of an agent's folder are what, and which project they belong to."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from lan_memory.caller import GLOBAL_SCOPE, project_id
from lan_memory.chats.journal_format import day_of
from lan_memory.transfer import agent_files
from lan_memory.transfer.sources import Part, Reader, Source

_ROLES = {
    "soul.md": "soul",
    "identity.md": "identity",
    "user.md": "profile",
    "memory.md": "agent_memory",
    **dict.fromkeys(["claude.md", "claude.local.md", "agents.md"], "instructions"),
}
_MEMORY_FOLDERS = ("memory", "memories")
_INNER_FOLDERS = (*_MEMORY_FOLDERS, ".claude")
_USER_WIDE_FOLDERS = (".claude", ".codex")


def agent_parts(
    members: list[Source], folder: Path | None, project: str | None, *, is_alone: bool = False
) -> list[Part]:
    """`folder` is where the members are on this machine, and `project` the user's choice."""
    texts = [member for member in members if member.path.suffix.lower() == ".md"]
    if is_alone:  # An upload's name may come with a path.
        texts = [replace(text, name=text.path.name) for text in texts]
    root = _root(texts)
    roles = {member: role for member in texts if (role := _role(member, root))}
    roles |= dict.fromkeys(_topics(texts, roles, root, folder), "agent_memory")
    first = {role: member for member, role in reversed(roles.items())}
    home = (folder / root).resolve() if folder else None
    # An agent that has a soul or a profile keeps memories of its user, and not of one project.
    is_personal = bool(first.keys() & {"soul", "profile"})
    topics = {member.path.name for member in roles}
    readers: dict[str, Reader] = {
        "soul": partial(
            agent_files.read_soul,
            identity=first.get("identity"),
            folder=home.name if home else root.name,
        ),
        "profile": agent_files.read_profile,
        "instructions": partial(
            agent_files.read_instructions, project=project or _own_project(home)
        ),
        "agent_memory": partial(
            agent_files.read_memory,
            project=None if is_personal else project or _remembered_project(home),
            topics=topics,
        ),
        "daily_notes": agent_files.read_daily_notes,
    }
    parts = [
        Part(code, m, read) for code, read in readers.items() for m in roles if roles[m] == code
    ]
    if "soul" in first and "identity" in first:
        parts.append(Part("soul", first["identity"], lambda _: iter(())))  # Read with the soul.
    return parts


def _root(texts: list[Source]) -> PurePosixPath:
    """Below the top, `docs/memory.md` is not an agent's, as `MEMORY.md` is."""
    marks = [
        path.parent
        for path in (text.path for text in texts)
        if path.name.lower() in _ROLES and (path.stem.isupper() or len(path.parts) == 1)
    ]
    homes = (folder.parent if folder.name in _INNER_FOLDERS else folder for folder in marks)
    return min(homes, key=lambda folder: len(folder.parts), default=PurePosixPath())


def _role(member: Source, root: PurePosixPath) -> str | None:
    if not member.path.is_relative_to(root):
        return None
    *folders, name = member.path.relative_to(root).parts
    if day_of(name):
        return "daily_notes" if not folders or folders[0] in _MEMORY_FOLDERS else None
    return _ROLES.get(name.lower()) if "/".join(folders) in ("", *_INNER_FOLDERS) else None


def _topics(
    texts: list[Source], roles: dict[Source, str], root: PurePosixPath, folder: Path | None
) -> Iterator[Source]:
    """The other files of a memory folder. Elsewhere, one that is marked or linked as a memory."""
    index = "".join(member.head for member, role in roles.items() if role == "agent_memory")
    is_memory_folder = bool(index and folder and folder.resolve().name in _MEMORY_FOLDERS)
    for member in texts:
        if member in roles or not member.path.is_relative_to(root):
            continue
        *folders, name = member.path.relative_to(root).parts
        if folders:
            if roles and folders[0] in _MEMORY_FOLDERS:
                yield member
        elif is_memory_folder or f"]({name})" in index or _is_topic(member):
            yield member


def _is_topic(member: Source) -> bool:
    return bool(agent_files.topic_type(agent_files.topic_parts(member.head)[0]))


def _own_project(folder: Path | None) -> str | None:
    if not folder:
        return None
    if folder.name not in _USER_WIDE_FOLDERS:
        return project_id(folder)
    is_user_wide = folder.parent == Path(os.path.expanduser("~")).resolve()  # noqa: PTH111
    return GLOBAL_SCOPE if is_user_wide else project_id(folder.parent)


def _remembered_project(folder: Path | None) -> str | None:
    """Claude Code's memories of a project are in `projects/NAME/memory`, named after its path."""
    if not folder:
        return None
    named = folder.parent if folder.name == "memory" else folder
    if named.parent.name != "projects" or not named.name.startswith(_dashed(folder.anchor)):
        return None
    found = next(_folders_named(Path(folder.anchor), named.name), None)
    return project_id(found) if found else None


def _folders_named(folder: Path, name: str) -> Iterator[Path]:
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            if (dashed := _dashed(str(child))) == name and child.is_dir():
                yield child
            elif name.startswith(f"{dashed}-"):
                yield from _folders_named(child, name)


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)
