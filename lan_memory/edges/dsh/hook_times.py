"""When each of the host's hooks last reached Lan."""

from pathlib import Path
from typing import Literal, get_args

from lan_memory.edges.sightings import last_sighting, note_sighting

Hook = Literal["start", "prompt", "turn-end", "tool", "model"]
_FOLDER = "run/hooks"


def record_hook(data_dir: Path, hook: Hook) -> None:
    note_sighting(data_dir / _FOLDER / hook)


def hook_times(data_dir: Path) -> dict[str, str | None]:
    return {hook: last_sighting(data_dir / _FOLDER / hook) for hook in get_args(Hook)}
