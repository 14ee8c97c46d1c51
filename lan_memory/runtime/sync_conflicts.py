"""Finds the copies that a file-syncing service leaves when two machines changed one file."""

import re
from collections.abc import Iterable
from pathlib import Path

_MOST_NAMED = 5
# Syncthing, Dropbox and Nextcloud say so in the name. iCloud and Google Drive add a number, and
# OneDrive the machine's name.
_SUFFIX = re.compile(
    r"(?:\.sync-conflict-.*|_conflict-.*| ?[(（].*(?:conflict|冲突|衝突).*[)）]| ?\(\d+\)| \d+"
    r"|-(?-i:[A-Z][\w-]*))$",
    re.IGNORECASE,
)


def conflict_faults(folders: Iterable[Path]) -> list[str]:
    paths = (path for folder in dict.fromkeys(folders) for path in folder.glob("[!.]*.*"))
    copies = sorted(str(path) for path in paths if _is_copy(path))
    if not copies:
        return []
    more = f" and {len(copies) - _MOST_NAMED} more" if len(copies) > _MOST_NAMED else ""
    return [
        f"A syncing service seems to have left a conflict copy: {', '.join(copies[:_MOST_NAMED])}"
        f"{more}. A copy of a layer is not read, and a copy of a journal day is searched twice. "
        "Move what you need into the original, or import the copy, and then delete it."
    ]


def _is_copy(path: Path) -> bool:
    suffix = _SUFFIX.search(path.stem)
    if not suffix or not suffix.start():
        return False
    return path.with_name(path.stem[: suffix.start()] + path.suffix).is_file()
