"""Keeps a side job's failure from failing the main one, and keeps it in sight."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from lan_memory.errors import LanError

_log = logging.getLogger("lan_memory")


class Faults:
    """The latest failure of each job. A success clears it."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    @contextmanager
    def catching(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - a defect in one part must not fail a turn
            is_explained = isinstance(error, LanError)
            fault = f"{job} failed: {error if is_explained else repr(error)}"
            if self._latest.get(job) != fault:
                _log.warning(fault, exc_info=not is_explained)
            self._latest[job] = fault
        else:
            self._latest.pop(job, None)

    def all(self) -> list[str]:
        return list(self._latest.values())
