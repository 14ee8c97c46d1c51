"""Puts batches to the model, within the dream's limits on time and failures."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from lan_memory.dream.records import Report
from lan_memory.errors import ModelError
from lan_memory.llm import Model, ModelCancelledError, ModelSetupError
from lan_memory.llm.answers import CutOffError, UnusableAnswerError
from lan_memory.settings.schema import Settings

BACKOFF_SECONDS = (0.5, 2.0)
"""The waits before the second and third attempts at a batch."""
_MAX_FAILURES_IN_A_ROW = 8
_POLL_SECONDS = 0.05

Item = TypeVar("Item")
Parsed = TypeVar("Parsed")


class StoppedError(Exception):
    """No further batch is worth trying. The message says why."""


class Asker:
    """Adds the tokens used and the problems met to the report."""

    def __init__(
        self,
        model: Model,
        settings: Settings,
        report: Report,
        *,
        deadline: float,
        cancelled: Callable[[], bool],
    ) -> None:
        self._model, self._settings, self._report = model, settings, report
        self.deadline, self._cancelled = deadline, cancelled
        self._failures = 0
        self.unusable_answer: str | None = None

    def persist(
        self,
        batch: Sequence[Item],
        ask: Callable[[Sequence[Item]], None],
        halves: Callable[[Sequence[Item]], list[Sequence[Item]]],
    ) -> bool:
        """Retry, in halves if the answer is cut off. False if some of it went unanswered."""
        for wait in (0, *BACKOFF_SECONDS):
            self._wait(wait)
            try:
                ask(batch)
            except ModelCancelledError:
                raise
            except ModelSetupError as error:
                raise StoppedError(str(error)) from error
            except ModelError as error:
                self._note(error)
                if isinstance(error, CutOffError) and (parts := halves(batch)):
                    answered = [self.persist(part, ask, halves) for part in parts]
                    return all(answered)
            else:
                self._failures = 0
                return True
        return False

    def complete(self, system: str, user: str, parse: Callable[[str], Parsed]) -> Parsed:
        settings = self._settings
        completion = self._model.complete(
            system,
            user,
            max_tokens=settings.dream_max_tokens,
            timeout=min(settings.stage_timeout_ms / 1000, self.deadline - time.monotonic()),
            cancelled=self._cancelled,
            as_json=True,
        )
        self._report.tokens.input += completion.input_tokens
        self._report.tokens.output += completion.output_tokens
        try:
            if completion.truncated:
                raise CutOffError(completion.text)
            return parse(completion.text)
        except UnusableAnswerError:
            self.unusable_answer = completion.text
            raise

    def _note(self, error: ModelError) -> None:
        problem = str(error)
        if isinstance(error, CutOffError):
            problem += " If this repeats, raise the limit: `lan-memory config dream_max_tokens N`."
        if problem not in self._report.problems:
            self._report.problems.append(problem)
        self._failures += 1
        if self._failures >= _MAX_FAILURES_IN_A_ROW:
            raise StoppedError(f"The dream stopped after {self._failures} failed calls in a row.")

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while True:
            if self._cancelled():
                raise ModelCancelledError
            if time.monotonic() >= self.deadline:
                raise StoppedError(
                    "The dream reached its time limit (`lan-memory config dream_timeout_ms`). "
                    "Dream again to go on from there."
                )
            if time.monotonic() >= until:
                return
            time.sleep(_POLL_SECONDS)
