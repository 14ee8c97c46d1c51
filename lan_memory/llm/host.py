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
    HostClosedError,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.routes import ANY_ROUTE, Route, route_name

LONGEST_POLL_SECONDS = 15.0
_LEASE_SECONDS = 2 * LONGEST_POLL_SECONDS
_CHECK_SECONDS = 0.1
_KEY_SECONDS = 20.0
_SETUP_CODES = {
    "ACCOUNT_QUOTA",
    "AUTH",
    "INVALID_CREDENTIAL",
    "MISSING_CREDENTIAL",
    "NO_ADAPTER",
    "QUOTA",
    "UNKNOWN_MODEL",
}


@dataclass(frozen=True)
class Offer:
    """What an adapter says that its host has. One that names no place takes any job."""

    place: str = ""
    providers: Collection[str] = ()
    lends_key: bool = False

    def serves(self, route: str) -> bool:
        if route == ANY_ROUTE or not self.place:
            return True
        known = Route.read(route)
        return bool(known and known.place == self.place and known.provider in self.providers)


_ANYTHING = Offer()


@dataclass
class Job:
    system: str = ""
    user: str = ""
    max_tokens: int = 0
    temperature: float | None = None
    route: str = ANY_ROUTE
    may_reason: bool = True
    wants_key: bool = False
    """Its answer is the host's key, and no model is called."""
    id: str = field(default_factory=new_id)
    adapter: str | None = None
    outcome: Completion | ModelError | None = None

    def suits(self, offer: Offer) -> bool:
        return offer.lends_key if self.wants_key else offer.serves(self.route)


@dataclass(frozen=True)
class RoutedModel:
    name: str
    complete: Callable[..., Completion]


class HostModel:
    """A queue of jobs. One that an adapter took, then lost or vanished with, is offered again."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._jobs: dict[str, Job] = {}
        self._last_polls: dict[str, tuple[float, Offer]] = {}
        self._closed = False

    @property
    def attached(self) -> bool:
        return bool(self._offers())

    def offers(self, route: str) -> bool:
        return any(offer.serves(route) for offer in self._offers())

    def has_dropped(self, route: str) -> bool:
        known = Route.read(route)
        is_running = known and any(offer.place == known.place for offer in self._offers())
        return bool(is_running) and not self.offers(route)

    def on(self, route: str, *, may_reason: bool = True) -> RoutedModel:
        """One of the host's models, by the name that the host gave it."""
        name = "the DSH model" if route == ANY_ROUTE else route_name(route)
        return RoutedModel(name, partial(self.complete, route=route, may_reason=may_reason))

    def borrow_key(self) -> str:
        """The key of the host that started this process, or nothing. It is not kept."""
        job = Job(wants_key=True)
        if not any(map(job.suits, self._offers())):
            return ""
        return self._run(job, _KEY_SECONDS, None).text

    def complete(
        self,
        system: str,
        user: str,
        *,
        max_tokens: int,
        timeout: float,
        cancelled: Callable[[], bool] | None = None,
        as_json: bool = False,
        route: str = ANY_ROUTE,
        may_reason: bool = True,
    ) -> Completion:
        job = Job(system, user, max_tokens, 0.1 if as_json else None, route, may_reason)
        return self._run(job, timeout, cancelled)

    def _run(self, job: Job, timeout: float, cancelled: Callable[[], bool] | None) -> Completion:
        deadline = self._clock() + timeout
        with self._changed:
            self._jobs[job.id] = job
            self._changed.notify_all()
        try:
            while (outcome := self._await_outcome(job)) is None:
                if cancelled and cancelled():
                    raise ModelCancelledError("The model call was cancelled.")
                if not any(map(job.suits, self._offers())):
                    raise HostClosedError("DSH closed before its model answered. Try again.")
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
        self, adapter: str, running: Collection[str], wait: float, offer: Offer = _ANYTHING
    ) -> tuple[Job | None, list[str]]:
        """Wait for a job to start, or for running ones that are no longer wanted."""

        def unwanted() -> list[str]:
            return [job_id for job_id in running if job_id not in self._jobs]

        def free() -> Job | None:
            others = self._adapters() - {adapter}
            waiting = (
                job for job in self._jobs.values() if job.outcome is None and job.suits(offer)
            )
            return next(
                (job for job in waiting if job.id not in running and job.adapter not in others),
                None,
            )

        with self._changed:
            self._last_polls = {name: self._last_polls[name] for name in self._adapters()}
            self._last_polls[adapter] = self._clock(), offer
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

    def _offers(self) -> list[Offer]:
        with self._changed:
            return [] if self._closed else [self._last_polls[name][1] for name in self._adapters()]

    def _adapters(self) -> set[str]:
        oldest = self._clock() - _LEASE_SECONDS
        return {adapter for adapter, (polled, _) in self._last_polls.items() if polled > oldest}
