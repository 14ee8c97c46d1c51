"""All background work.

A process takes a task's lease for one run, and only when it can do that task. So of the processes
that share a data directory, the one that has a model does the model's work.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from lan_memory.clock import Clock
from lan_memory.errors import ConflictError, CutShortError
from lan_memory.ids import short_hash
from lan_memory.runtime.faults import Faults
from lan_memory.store.files import explained, file_lock, make_folder

HOUR = 3600.0
DAY = 24 * HOUR

_TICK_SECONDS = 2.0
_STOP_SECONDS = 3.0


@dataclass
class Backoff:
    """The one retry policy: the wait, in seconds, doubles with each failure in a row."""

    first: float = 30
    longest: float = HOUR
    clock: Callable[[], float] = time.monotonic
    _wait: float = 0.0
    _since: float = 0.0

    @property
    def is_over(self) -> bool:
        return not 0 <= self.clock() - self._since < self._wait

    def note(self, *, failed: bool) -> None:
        self._wait = min(self._wait * 2 or self.first, self.longest) if failed else 0.0
        self._since = self.clock()


@dataclass(frozen=True)
class Task:
    """`name` begins its fault's sentence. `is_ready` must be quick: it is asked at every tick."""

    name: str
    run: Callable[[], object]
    every_seconds: float = 0.0
    is_ready: Callable[[], bool] = lambda: True
    first_retry_seconds: float = 30.0


@dataclass
class _Slot:
    task: Task
    backoff: Backoff
    last_run: float | None = None
    running: threading.Lock = field(default_factory=threading.Lock)


class Scheduler:
    def __init__(
        self, data_dir: Path, faults: Faults, clock: Clock, tasks: Callable[[], list[Task]]
    ) -> None:
        self._leases, self._faults = data_dir / "run" / "leases", faults
        self._seconds: Callable[[], float] = lambda: clock().timestamp()
        self._tasks = tasks
        self._under_way: set[threading.Event] = set()
        self._is_started = False
        self.stopping = threading.Event()
        """Long work polls this, and gives up when it is set."""

    def start(self, only: Callable[[], list[Task]] | None = None) -> None:
        if not self._is_started:
            self._is_started, self._tasks = True, only or self._tasks
            self.spawn("Background work", self._loop)

    def stop(self) -> None:
        """All work is safe to cut short, so slow work is not waited for."""
        self.stopping.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for ended in list(self._under_way):
            ended.wait(max(deadline - time.monotonic(), 0))

    def tick(self) -> None:
        """Run the tasks that are due, here and now."""
        for slot in filter(self._is_due, self._slots):
            self._run(slot)

    def spawn(self, name: str, work: Callable[[], object]) -> threading.Event:
        """Do something once, beside the caller. The event is set at its end."""
        ended = threading.Event()

        def run() -> None:
            try:
                with self._faults.catching(name):
                    work()
            finally:
                self._under_way.discard(ended)
                ended.set()

        self._under_way.add(ended)
        threading.Thread(target=run, name=f"lan: {name}", daemon=True).start()
        return ended

    @contextmanager
    def lease(self, name: str, wait_seconds: float) -> Iterator[None]:
        """Be the only one at this task. The system ends the lease of a process that dies."""
        path = self._leases / f"{short_hash(name)}.lock"
        with ExitStack() as held:
            with explained("write", path):
                make_folder(path.parent)
                try:
                    held.enter_context(file_lock(path, 0).acquire(wait_seconds))
                except TimeoutError as error:
                    raise LeaseTakenError(f"{name} is under way. Try again soon.") from error
            yield

    @cached_property
    def _slots(self) -> list[_Slot]:
        return [
            _Slot(t, Backoff(t.first_retry_seconds, HOUR, self._seconds)) for t in self._tasks()
        ]

    def _loop(self) -> None:
        while not self.stopping.wait(_TICK_SECONDS):
            for slot in filter(self._is_due, self._slots):
                self.spawn("Background work", partial(self._run, slot))

    def _is_due(self, slot: _Slot) -> bool:
        task, last = slot.task, slot.last_run
        # By distance, so that a clock set back does not hold a task until it catches up.
        is_time = last is None or abs(self._seconds() - last) >= task.every_seconds
        if is_time and slot.backoff.is_over and not slot.running.locked():
            with self._faults.catching(f"{task.name}, which Lan was about to start,"):
                return not self.stopping.is_set() and task.is_ready()
        return False

    def _run(self, slot: _Slot) -> None:
        task, failed = slot.task, True
        with slot.running, ExitStack() as held:
            with self._faults.catching("Starting background work"):
                try:
                    held.enter_context(self.lease(task.name, 0))
                except LeaseTakenError:
                    return
                slot.last_run = self._seconds()
                with self._faults.catching(task.name), suppress(CutShortError):
                    task.run()
                    failed = False
            slot.backoff.note(failed=failed)


class LeaseTakenError(ConflictError):
    """Another thread or process is at the task."""
