"""Checks every part of an installation. Each fault comes with its remedy."""

from collections.abc import Callable, Iterator

from lan_memory.doctor import data, services
from lan_memory.doctor.check import Check
from lan_memory.faults import Faults
from lan_memory.lan import Lan

__all__ = ["Check", "examine"]

_CHECKS: dict[str, Callable[[Lan, Check], None]] = {
    "settings": data.settings,
    "data": data.files,
    "index": data.index,
    "backups": data.backups,
    "dsh": services.dsh,
    "hooks": services.hooks,
    "model": services.model,
    "embeddings": services.embeddings,
    "apps": services.apps,
    "everos": services.everos,
}


def examine(lan: Lan) -> Iterator[Check]:
    """One at a time, as some take seconds. A check that breaks does not stop the others."""
    seen: set[str] = set()
    for name, run in _CHECKS.items():
        check, broken = Check(name), Faults()
        with broken.catching(f"The {name} check"):
            run(lan, check)
        check.faults = [f for f in dict.fromkeys(check.faults + broken.all()) if f not in seen]
        seen.update(check.faults)
        yield check
