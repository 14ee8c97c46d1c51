"""What waits for the model, and what the model may still spend today. Both outlast a restart."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date

from pydantic import BaseModel, Field, ValidationError

from lan_memory.continuity.batching import BATCH_BYTES, BATCH_MESSAGES, Waiting, flush_reason
from lan_memory.models import new_id
from lan_memory.store import Store

LEARNING_FOLDER = "learning"
MAX_WAITING = 200


class Job(BaseModel, defer_build=True):
    """A turn that waits. `at` is in epoch seconds, and `size` is the bytes that it will send."""

    id: str = Field(default_factory=new_id)
    session: str
    turn: str
    at: float
    size: int
    app: str = ""
    project: str = ""
    text: str = ""


class Backlog:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._file = store, f"{LEARNING_FOLDER}/{name}.jsonl"

    def jobs(self) -> list[Job]:
        return list(self._read())

    def add(self, job: Job) -> bool:
        """Hold the lock. Returns false when the backlog is full."""
        has_room = sum(1 for _ in self._store.files.lines(self._file)) < MAX_WAITING
        if has_room:
            self._store.files.append_text(self._file, job.model_dump_json() + "\n")
        return has_room

    def due(self, now: float) -> list[Job]:
        """The oldest batch, if it is time to send one."""
        jobs = self.jobs()
        if not flush_reason([Waiting(job.session, job.at, job.size) for job in jobs], now):
            return []
        batch = jobs[:BATCH_MESSAGES]
        while len(batch) > 1 and sum(job.size for job in batch) > BATCH_BYTES:
            batch.pop()
        return batch

    def remove(self, matches: Callable[[Job], bool]) -> None:
        with self._store.lock():
            jobs = self.jobs()
            kept = [job for job in jobs if not matches(job)]
            if not kept:
                self._store.files.remove(self._file)
            elif len(kept) < len(jobs):
                lines = "".join(job.model_dump_json() + "\n" for job in kept)
                self._store.files.write_text(self._file, lines)

    def _read(self) -> Iterator[Job]:
        for line in self._store.files.lines(self._file):
            with suppress(ValidationError):  # A crash can tear the last line.
                yield Job.model_validate_json(line)


class _Usage(BaseModel, defer_build=True):
    day: date
    tokens: int


class Spending:
    def __init__(self, store: Store) -> None:
        self._files, self._file = store.files, f"{LEARNING_FOLDER}/usage.json"

    def on(self, day: date) -> int:
        with suppress(ValidationError):
            usage = _Usage.model_validate_json(self._files.read_text(self._file) or "")
            return usage.tokens if usage.day == day else 0
        return 0

    def add(self, day: date, tokens: int) -> None:
        with self._files.lock():
            usage = _Usage(day=day, tokens=max(self.on(day) + tokens, 0))
            self._files.write_text(self._file, usage.model_dump_json() + "\n")
