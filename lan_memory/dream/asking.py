"""Puts batches to the model, within the dream's limits on time and failures."""

import time
from collections.abc import Callable, Sequence

from lan_memory.dream.answer import Answer, parse_answer
from lan_memory.dream.grouping import similar_groups
from lan_memory.dream.judging import proposals
from lan_memory.dream.records import Change, Report
from lan_memory.errors import ModelError
from lan_memory.llm import Model, ModelCancelledError, ModelSetupError
from lan_memory.llm.answers import CutOffError, UnusableAnswerError
from lan_memory.settings.schema import Settings
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.encoding import dump_json
from lan_memory.text.secrets import mask_secrets

BACKOFF_SECONDS = (0.5, 2.0)
"""The waits before the second and third attempts at a batch."""
_MAX_FAILURES_IN_A_ROW = 8
_POLL_SECONDS = 0.05


class StoppedError(Exception):
    """No further batch is worth trying. The message says why."""


def request_text(batch: Sequence[Entry], *, mask: bool = False) -> str:
    """An entry that was imported or typed into a file may still hold a secret."""
    rows = [
        {
            "id": entry.id,
            "content": mask_secrets(entry.content).text if mask else entry.content,
            "created_at": entry.created_at,
        }
        for entry in batch
    ]
    return dump_json({"entries": rows})


class Asker:
    """Adds the tokens used and the problems met to the report."""

    def __init__(
        self,
        model: Model,
        system: str,
        settings: Settings,
        report: Report,
        *,
        deadline: float,
        cancelled: Callable[[], bool],
    ) -> None:
        self._model, self._system, self._settings, self._report = model, system, settings, report
        self._deadline, self._cancelled = deadline, cancelled
        self._failures = 0
        self.unusable_answer: str | None = None

    def ask(self, layer: MemoryLayer, batch: Sequence[Entry], found: list[Change]) -> bool:
        """Add the batch's proposals to `found`. False if some of it went unanswered."""
        for wait in (0, *BACKOFF_SECONDS):
            self._wait(wait)
            try:
                found += proposals(layer, batch, self._attempt(batch))
            except ModelCancelledError:
                raise
            except ModelSetupError as error:
                raise StoppedError(str(error)) from error
            except ModelError as error:
                self._note(error)
                if isinstance(error, CutOffError) and len(batch) > 2:
                    answered = [self.ask(layer, half, found) for half in _halves(batch)]
                    return all(answered)
            else:
                self._failures = 0
                return True
        return False

    def _attempt(self, batch: Sequence[Entry]) -> Answer:
        settings = self._settings
        completion = self._model.complete(
            self._system,
            request_text(batch, mask=settings.secrets != "off"),
            max_tokens=settings.dream_max_tokens,
            timeout=min(settings.stage_timeout_ms / 1000, self._deadline - time.monotonic()),
            cancelled=self._cancelled,
            as_json=True,
        )
        self._report.tokens.input += completion.input_tokens
        self._report.tokens.output += completion.output_tokens
        try:
            if completion.truncated:
                raise CutOffError(completion.text)
            return parse_answer(completion.text)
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
            if time.monotonic() >= self._deadline:
                raise StoppedError(
                    "The dream reached its time limit (`lan-memory config dream_timeout_ms`). "
                    "Dream again to go on from there."
                )
            if time.monotonic() >= until:
                return
            time.sleep(_POLL_SECONDS)


def _halves(batch: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Split with look-alikes side by side. The halves share the entry at the cut."""
    groups = similar_groups([entry.content for entry in batch])
    order = dict.fromkeys([*(at for group in groups for at in group), *range(len(batch))])
    entries, middle = [batch[at] for at in order], len(batch) // 2
    return entries[: middle + 1], entries[middle:]
