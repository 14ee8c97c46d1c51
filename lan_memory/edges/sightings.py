"""When Lan last heard from a hook or an app. The time of an empty file is the record."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from lan_memory.clock import timestamp
from lan_memory.store.files import make_folder


def note_sighting(path: Path) -> None:
    with suppress(OSError):  # A disk that refuses this is reported by the writes that matter.
        make_folder(path.parent)
        path.touch(0o600)


def last_sighting(path: Path) -> str | None:
    with suppress(OSError):
        return timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    return None
