"""The host's model. Its adapter opens every connection, so it collects jobs by long poll."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from lan_memory.errors import ModelError
from lan_memory.ids import new_id
from lan_memory.llm.base import (
    Completion,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)

LONGEST_POLL_SECONDS = 15.0
_LEASE_SECONDS = 2 * LONGEST_POLL_SECONDS
_CHECK_SECONDS = 0.1
_SETUP_CODES = {
    "ACCOUNT_QUOTA",
    "AUTH",
    "INVALID_CREDENTIAL",
    "MISSING_CREDENTIAL",
    "NO_ADAPTER",
    "QUOTA",
    "UNKNOWN_MODEL",
}


@dataclass
class Job:
    system: str
    user: str
    max_tokens: int
    temperature: float | None
    route: str | None
    id: str = field(default_factory=new_id)
    adapter: str | None = None
    outcome: Completion | ModelError | None = None


@dataclass(frozen=True)
class RoutedModel:
    name: str
    complete: Callable[..., Completion]


class HostModel:
    """A queue of jobs. One that an adapter took, then lost or vanished with, is offered again."""

    name = "the DSH model"

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._jobs: dict[str, Job] = {}
        self._last_polls: dict[str, float] = {}
        self._closed = False

    @property
    def attached(self) -> bool:
        with self._changed:
            return not self._closed and bool(self._adapters())

    def on(self, route: str) -> "RoutedModel":
        """One of the host's models, by the name that the host gave it."""
        return RoutedModel(route, partial(self.complete, route=route))

    def complete(
        self,
        system: str,
        user: str,
        *,
        max_tokens: int,
        timeout: float,
        cancelled: Callable[[], bool] | None = None,
        as_json: bool = False,
        route: str | None = None,
    ) -> Completion:
        job = Job(system, user, max_tokens, 0.1 if as_json else None, route)
        deadline = self._clock() + timeout
        with self._changed:
            self._jobs[job.id] = job
            self._changed.notify_all()
        try:
            while (outcome := self._await_outcome(job)) is None:
                if cancelled and cancelled():
                    raise ModelCancelledError("The model call was cancelled.")
                if not self.attached:
                    raise ModelSetupError("DSH closed before its model answered. Try again.")
                if self._clock() >= deadline:
                    raise ModelTimeoutError(f"The DSH model did not answer in {timeout:g} s.")
        finally:
            with self._changed:
                del self._jobs[job.id]
                self._changed.notify_all()
        if isinstance(outcome, ModelError):
            raise outcome
        return outcome

    def poll(
        self, adapter: str, running: Collection[str], wait: float
    ) -> tuple[Job | None, list[str]]:
        """Wait for a job to start, or for running ones that are no longer wanted."""

        def unwanted() -> list[str]:
            return [job_id for job_id in running if job_id not in self._jobs]

        def free() -> Job | None:
            others = self._adapters() - {adapter}
            waiting = (job for job in self._jobs.values() if job.outcome is None)
            return next(
                (job for job in waiting if job.id not in running and job.adapter not in others),
                None,
            )

        with self._changed:
            self._last_polls = {name: self._last_polls[name] for name in self._adapters()}
            self._last_polls[adapter] = self._clock()
            self._changed.wait_for(lambda: self._closed or free() or unwanted(), wait)
            if job := free():
                job.adapter = adapter
            return job, unwanted()

    def succeed(self, job_id: str, completion: Completion) -> None:
        self._settle(job_id, completion)

    def fail(self, job_id: str, message: str, code: str | None) -> None:
        problem = f"The DSH model failed: {message.rstrip('.')}."
        if code in _SETUP_CODES:
            self._settle(job_id, ModelSetupError(f"{problem} Check the model and key in DSH."))
        else:
            self._settle(job_id, ModelError(problem))

    def close(self) -> None:
        """End every poll and every wait for an answer."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _settle(self, job_id: str, outcome: Completion | ModelError) -> None:
        with self._changed:
            if (job := self._jobs.get(job_id)) and job.outcome is None:
                job.outcome = outcome
                self._changed.notify_all()

    def _await_outcome(self, job: Job) -> Completion | ModelError | None:
        with self._changed:
            return self._changed.wait_for(lambda: job.outcome, _CHECK_SECONDS)

    def _adapters(self) -> set[str]:
        oldest = self._clock() - _LEASE_SECONDS
        return {adapter for adapter, polled in self._last_polls.items() if polled > oldest}
