"""Keeps a side job's failure from failing the main one, and in sight of every process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from pydantic import AwareDatetime, BaseModel, ValidationError

from lan_memory.clock import Clock
from lan_memory.errors import LanError, StorageError
from lan_memory.ids import short_hash
from lan_memory.store.files import Files
from lan_memory.text.encoding import well_formed

FAULTS_FOLDER = "run/faults"

# A job that is never tried again, because it was switched off, must not stand as failed for ever.
_STANDS = timedelta(days=1)
_RENEWED = timedelta(hours=1)

_log = logging.getLogger("lan_memory")


class _Fault(BaseModel, defer_build=True):
    text: str
    at: AwareDatetime


def failure(job: str, error: Exception) -> str:
    return f"{job} failed: {error if isinstance(error, LanError) else repr(error)}"


class Faults:
    """The latest failure of each job, a file each. A success in any process clears it."""

    def __init__(self, files: Files, clock: Clock) -> None:
        self._files, self._clock = files, clock
        self._unwritten: dict[str, _Fault] = {}

    @contextmanager
    def catching(self, job: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - a defect in one part must not fail a turn
            self.report(job, failure(job, error), is_defect=not isinstance(error, LanError))
        else:
            self.clear(job)

    def report(self, job: str, text: str, *, is_defect: bool = False) -> None:
        name, fault = _name(job), _Fault(text=well_formed(text), at=self._clock())
        known = self._read(name)
        if not known or known.text != fault.text:
            _log.warning(text, exc_info=is_defect)
        elif abs(fault.at - known.at) < _RENEWED:
            return
        self._unwritten[name] = fault
        with suppress(StorageError):  # On a full disk, at least this process knows.
            self._files.write_text(name, fault.model_dump_json(), sync=False)
            self._unwritten.pop(name, None)

    def clear(self, job: str) -> None:
        self._unwritten.pop(name := _name(job), None)
        with suppress(OSError):
            (self._files.root / name).unlink(missing_ok=True)

    def all(self) -> list[str]:
        """Oldest first."""
        paths = (self._files.root / FAULTS_FOLDER).glob("*.json")
        names = {*self._unwritten, *(f"{FAULTS_FOLDER}/{path.name}" for path in paths)}
        faults = sorted(filter(None, map(self._read, names)), key=lambda f: (f.at, f.text))
        return [fault.text for fault in faults if abs(self._clock() - fault.at) < _STANDS]

    def _read(self, name: str) -> _Fault | None:
        with suppress(ValidationError, StorageError):
            text = self._files.read_text(name) or ""
            return self._unwritten.get(name) or _Fault.model_validate_json(text)
        return self._unwritten.get(name)


def _name(job: str) -> str:
    return f"{FAULTS_FOLDER}/{short_hash(job)}.json"
