"""When each of the host's hooks last reached Lan. The time of an empty file is the record."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, get_args

from lan_memory.clock import timestamp
from lan_memory.store.files import make_folder

Hook = Literal["start", "prompt", "turn-end", "tool", "model"]
_FOLDER = Path("run", "hooks")


def record_hook(data_dir: Path, hook: Hook) -> None:
    with suppress(OSError):  # A disk that refuses this is reported by the writes that matter.
        make_folder(data_dir / _FOLDER)
        (data_dir / _FOLDER / hook).touch(0o600)


def hook_times(data_dir: Path) -> dict[str, str | None]:
    times: dict[str, str | None] = dict.fromkeys(get_args(Hook))
    for hook in times:
        with suppress(OSError):
            seconds = (data_dir / _FOLDER / hook).stat().st_mtime
            times[hook] = timestamp(datetime.fromtimestamp(seconds, UTC))
    return times
