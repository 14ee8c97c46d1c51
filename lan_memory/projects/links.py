"""The two files that say which ids belong together. What is filed under an id is never moved."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, TypeAdapter, ValidationError

from lan_memory.errors import StorageError, describe
from lan_memory.store.files import Files

# Apart, so that what Lan finds by itself never stands in the way of an undo.
ATTACHED_FILE = "projects/attached.json"
FOUND_FILE = "projects/found.json"


class Found(BaseModel, frozen=True, defer_build=True):
    """Where a project was last seen, and the ids that its other folders have by themselves."""

    path: str = ""
    folders: tuple[str, ...] = ()
    searched: str = ""
    """A hash of the ids that had entries when its folders were last searched."""


@dataclass(frozen=True)
class Links:
    found: Mapping[str, Found]
    attached: Mapping[str, str]
    """Each old id, with the one that the user attached it to."""
    fault: str = ""

    def head(self, project: str) -> str:
        """The id that the project goes by now."""
        passed = [project]
        while (following := self._next.get(passed[-1])) and following not in passed:
            passed.append(following)
        return min(passed[passed.index(following) :]) if following else passed[-1]

    def family(self, project: str) -> list[str]:
        """Every id of the project, this one first."""
        return list(dict.fromkeys([project, *self._families.get(self.head(project), ())]))

    @cached_property
    def _next(self) -> dict[str, str]:
        roots = {folder: root for root, found in self.found.items() for folder in found.folders}
        return roots | dict(self.attached)

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for project in self._next:
            families.setdefault(head := self.head(project), [head]).append(project)
        return families


def read_links(files: Files) -> Links:
    try:
        found = TypeAdapter(dict[str, Found]).validate_json(files.read_text(FOUND_FILE) or "{}")
    except (ValidationError, StorageError):
        found = {}  # The next search writes it again.
    try:
        text = files.read_text(ATTACHED_FILE) or "{}"
        return Links(found, TypeAdapter(dict[str, str]).validate_json(text))
    except ValidationError as error:
        path = files.root / ATTACHED_FILE
        return Links(found, {}, f"{path} is not used ({describe(error)}). Mend it or delete it.")
    except StorageError as error:
        return Links(found, {}, str(error))
