"""Background work. Of the processes that share a data directory, one at a time does it."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lan_memory.faults import Faults
from lan_memory.store.files import file_lock, make_folder

_TICK_SECONDS = 2.0
_STOP_SECONDS = 2.0


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[], object]
    every_seconds: float = 0.0


class Worker:
    def __init__(self, data_dir: Path, jobs: Callable[[], Iterable[Job]]) -> None:
        self._lock_path = data_dir / "run" / "worker.lock"
        self._jobs = jobs
        self._last_run: dict[str, float] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._loop, name="lan-worker", daemon=True)
        self.faults = Faults()

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        """Every job is safe to cut short, so a slow one is not waited for."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)

    def tick(self) -> None:
        """Run the jobs that are due."""
        for job in self._jobs():
            last = self._last_run.get(job.name)
            is_due = last is None or time.monotonic() - last >= job.every_seconds
            if is_due and not self._stopping.is_set():
                self._last_run[job.name] = time.monotonic()
                with self.faults.catching(job.name):
                    job.run()

    def _loop(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            with self.faults.catching("Background work"), suppress(TimeoutError):
                make_folder(self._lock_path.parent)
                with file_lock(self._lock_path, 0):
                    self.tick()
                    while not self._stopping.wait(_TICK_SECONDS):
                        self.tick()
