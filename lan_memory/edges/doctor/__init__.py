"""Checks every part of an installation. Each fault comes with its remedy."""

from collections.abc import Callable, Iterator

from lan_memory.edges.doctor import data, services
from lan_memory.edges.doctor.check import Check
from lan_memory.runtime.faults import failure
from lan_memory.wiring import Core

__all__ = ["Check", "examine"]

_CHECKS: dict[str, Callable[[Core, Check], None]] = {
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


def examine(core: Core) -> Iterator[Check]:
    """One at a time, as some take seconds. A check that breaks does not stop the others."""
    seen: set[str] = set()
    for name, run in _CHECKS.items():
        check = Check(name)
        try:
            run(core, check)
        except Exception as error:  # noqa: BLE001 - it is this check's finding
            check.faults.append(failure(f"The {name} check", error))
        check.faults = [f for f in dict.fromkeys(check.faults) if f not in seen]
        seen.update(check.faults)
        yield check
