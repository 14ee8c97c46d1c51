"""Counts, for each model and across chats, the replies in a row that came with no mood."""

from contextlib import suppress
from datetime import timedelta

from pydantic import AwareDatetime, BaseModel, ValidationError

from lan_memory.store import Store

LAPSES_FILE = "run/mood-lapses.json"
IGNORED_AFTER = 5

# A model that is no longer used must not stand as a fault for ever.
_STANDS = timedelta(days=1)
_MOST_MODELS = 20


class _Run(BaseModel, defer_build=True):
    replies: int
    at: AwareDatetime


class _Runs(BaseModel, defer_build=True):
    models: dict[str, _Run] = {}


class ModelLapses:
    """`model` is the host's name for it, or empty where the host gives none."""

    def __init__(self, store: Store) -> None:
        self._files, self._clock = store.files, store.clock

    def count(self, model: str, *, has_mood: bool) -> None:
        if has_mood and model not in self._read():
            return
        with self._files.turns_lock():
            runs = self._read()
            before = runs.pop(model, None)
            if not has_mood:
                runs[model] = _Run(replies=before.replies + 1 if before else 1, at=self._clock())
            latest = _Runs(models=dict(list(runs.items())[-_MOST_MODELS:]))
            self._files.write_text(LAPSES_FILE, latest.model_dump_json(), sync=False)

    def faults(self) -> list[str]:
        return [
            f"The chat model{f' {model}' if model else ''} left the mood block out of its last "
            f"{run.replies} replies, though it was reminded. Use a stronger model, or stop asking "
            "for moods with `lan-memory config mood false`."
            for model, run in self._read().items()
            if run.replies >= IGNORED_AFTER and abs(self._clock() - run.at) < _STANDS
        ]

    def _read(self) -> dict[str, _Run]:
        with suppress(ValidationError):
            return _Runs.model_validate_json(self._files.read_text(LAPSES_FILE) or "{}").models
        return {}
