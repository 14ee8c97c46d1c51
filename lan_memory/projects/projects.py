"""Gives a caller every id of its project, lists the projects, and attaches one that has moved."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lan_memory.caller import (
    GLOBAL_SCOPE,
    Caller,
    ProjectId,
    check_project,
    folder_id,
    id_name,
    is_story,
)
from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError, StorageError
from lan_memory.ids import short_hash
from lan_memory.projects.links import ATTACHED_FILE, FOUND_FILE, Found, Links, read_links
from lan_memory.repository import folders_of, main_root
from lan_memory.store import Store
from lan_memory.store.formats import LAYER_FILES
from lan_memory.text.encoding import json_file

_COUNTS = f"SELECT scope, count(*) FROM entries WHERE scope != '{GLOBAL_SCOPE}' GROUP BY 1"


class Project(NamedTuple):
    """`path` is empty until a chat or a command has run there."""

    id: str
    path: str
    found: bool
    """Whether that folder is on this machine."""
    entries: int
    chats: int
    aliases: list[str]


class Projects:
    def __init__(
        self,
        store: Store,
        of_chats: Callable[[], Iterable[str]],
        of_notes: Callable[[], Iterable[str]],
    ) -> None:
        """The functions give the project of each chat, and of each focus note."""
        self._store, self._of_chats, self._of_notes = store, of_chats, of_notes
        self._links: tuple[list[str], Links] | None = None
        self._counts: tuple[list[str], dict[str, int]] | None = None

    def placed(self, caller: Caller) -> Caller:
        """The caller with its project's other ids, which are looked for the first time."""
        if not caller.project or caller.project == GLOBAL_SCOPE:
            return caller
        if isinstance(caller.project, ProjectId):
            with suppress(StorageError):  # Whoever reads the entries next reports it.
                self._notice(caller.project, in_chat=bool(caller.session))
        return replace(caller, aliases=tuple(self.family(caller.project)[1:]))

    def family(self, project: str) -> list[str]:
        """Every id of the project, this one first."""
        return self._read().family(project)

    def all(self) -> list[Project]:
        """Those that have anything filed under them."""
        links, entries, chats = self._read(), self._entry_counts(), Counter(self._of_chats())
        projects = []
        for head in sorted(set(map(links.head, self._in_use()))):
            family, path = links.family(head), links.found.get(head, Found()).path
            kept, held = (
                sum(counts.get(each, 0) for each in family) for counts in (entries, chats)
            )
            projects.append(Project(head, path, os.path.isdir(path), kept, held, family[1:]))  # noqa: PTH112
        return projects

    def attach(self, old: str, new: str, caller: Caller) -> tuple[Project, str]:
        """From now on the two are one project. Returns it, and the operation."""
        for each in (old, new):
            if each == GLOBAL_SCOPE or is_story(each):
                raise InvalidInputError(f"{each} is not a project. Edit an entry to move it there.")
        self.placed(Caller(project=new))
        with self._store.change(caller, "attach project") as draft:
            links, in_use = self._sound_links(), self._in_use()
            check_project(new, caller, lambda: in_use)
            if links.head(old) == links.head(new):
                raise ConflictError(f"{old} and {new} are one project already.")
            if in_use.isdisjoint(links.family(old)):
                raise NotFoundError(
                    f"Nothing is filed under {old[:200]}. `lan-memory project` lists the ids."
                )
            draft.put_file(ATTACHED_FILE, json_file({**links.attached, links.head(old): new}))
        return next(each for each in self.all() if new in (each.id, *each.aliases)), draft.op

    def detach(self, old: str, caller: Caller) -> str:
        """Each keeps what is filed under its own id. Returns the operation."""
        with self._store.change(caller, "detach project") as draft:
            attached = dict(self._sound_links().attached)
            if not attached.pop(old, None):
                known = f"These are: {', '.join(attached)}." if attached else "None is."
                raise NotFoundError(f"{old[:200]} is not attached to another project. {known}")
            draft.put_file(ATTACHED_FILE, json_file(attached))
        return draft.op

    def faults(self) -> list[str]:
        return list(filter(None, [self._read().fault]))

    def _notice(self, project: ProjectId, *, in_chat: bool) -> None:
        links = self._read()
        known = links.found.get(project, Found())
        searched = short_hash(" ".join(self._entry_counts()), 8) if project.is_repository else ""
        folders = [*known.folders, project.folder]
        if project.is_repository and searched != known.searched:
            folders += _ids_within(Path(project.path), self._in_use() - {project, *folders})
        now = Found(
            path=project.path or known.path,
            folders=tuple(dict.fromkeys(each for each in folders if each != project)),
            searched=searched or known.searched,
        )
        if _with(links, project, now) != links.found and (in_chat or self._in_use()):
            self._keep(project, now)

    def _keep(self, project: ProjectId, now: Found) -> None:
        links = self._read()
        try:
            with self._store.turns_lock():
                links = self._read()
                meanwhile = links.found.get(project, now).folders
                now = now.model_copy(update={"folders": (*dict.fromkeys(meanwhile + now.folders),)})
                rows = {name: f.model_dump() for name, f in _with(links, project, now).items()}
                self._store.files.write_text(FOUND_FILE, json_file(rows))
        except StorageError:
            self._links = self._signatures(), replace(links, found=_with(links, project, now))

    def _in_use(self) -> set[str]:
        scopes = {*self._entry_counts(), *self._of_chats(), *self._of_notes()}
        return {each for each in scopes if each != GLOBAL_SCOPE and not is_story(each)}

    def _entry_counts(self) -> dict[str, int]:
        state = list(map(self._store.version, LAYER_FILES))
        if not self._counts or self._counts[0] != state:
            rows = self._store.read(lambda db: db.execute(_COUNTS).fetchall()) if any(state) else []
            self._counts = state, dict(rows)
        return self._counts[1]

    def _sound_links(self) -> Links:
        if (links := self._read()).fault:
            raise ConflictError(links.fault)
        return links

    def _read(self) -> Links:
        state = self._signatures()
        if not self._links or self._links[0] != state:
            self._links = state, read_links(self._store.files)
        return self._links[1]

    def _signatures(self) -> list[str]:
        return list(map(self._store.files.signature, (ATTACHED_FILE, FOUND_FILE)))


def _with(links: Links, project: ProjectId, now: Found) -> dict[str, Found]:
    """A folder leaves its repository when it is seen in another, or to have become one itself."""
    taken = {*now.folders, *([project] if os.path.isdir(project.path) else [])}  # noqa: PTH112
    return {
        name: found
        if taken.isdisjoint(found.folders)
        else found.model_copy(update={"folders": tuple(f for f in found.folders if f not in taken)})
        for name, found in links.found.items()
    } | {str(project): now}


def _ids_within(root: Path, sought: set[str]) -> list[str]:
    """An id is a hash of a path, so the only way back to its folder is to try those of its name."""
    names = {each.rpartition("-")[0] for each in sought}
    return [
        own
        for folder in (folders_of(root) if sought else ())
        if id_name(folder.name) in names and (own := folder_id(folder)) in sought
        if not folder.exists() or folder_id(main_root(folder) or folder) == folder_id(root)
    ]
