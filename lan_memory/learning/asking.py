"""One background call to a model, within the day's budget."""

import threading
from collections.abc import Collection
from contextlib import suppress
from datetime import date

from pydantic import BaseModel, ValidationError

from lan_memory.errors import LanError, ModelError
from lan_memory.learning.backlog import LEARNING_FOLDER
from lan_memory.llm import Model, ModelTimeoutError
from lan_memory.llm.answers import CutOffError, answer_object
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size
from lan_memory.text.encoding import dump_json, well_formed
from lan_memory.text.outgoing import masked_result
from lan_memory.text.templates import Templates

ANSWER_TOKENS = 4000
BYTES_PER_TOKEN = 3

_FEWEST_ANSWER_TOKENS = 1000
_USAGE_FILE = f"{LEARNING_FOLDER}/usage.json"


class BudgetSpentError(LanError):
    def __init__(self) -> None:
        super().__init__(
            "Today's tokens are used up, so learning goes on tomorrow. "
            "To go on now, raise `learning_daily_tokens`."
        )


class Usage(BaseModel, defer_build=True):
    """`tokens` were spent on `day`, and `earlier` on all the days before it."""

    day: date
    tokens: int = 0
    earlier: int = 0


class Asker:
    def __init__(
        self, store: Store, config: Config, templates: Templates, stopping: threading.Event
    ) -> None:
        self._store, self._config, self._templates = store, config, templates
        self._stopping = stopping

    def usage(self) -> Usage:
        today = self._store.clock().date()
        with suppress(ValidationError):
            usage = Usage.model_validate_json(self._store.files.read_text(_USAGE_FILE) or "")
            return (
                usage
                if usage.day == today
                else Usage(day=today, earlier=usage.earlier + usage.tokens)
            )
        return Usage(day=today)

    def has_spare(self) -> bool:
        """Whether over half of the day's tokens are left. The rest are for new chats alone."""
        return 2 * self.usage().tokens < self._config.current.learning_daily_tokens

    def ask(self, model: Model, template: str, question: Row, keys: Collection[str]) -> Row:
        """The cost is booked before the call, so that a crash cannot get round the budget."""
        settings, system = self._config.current, self._templates.render(template)
        # Masked again: the policy may have changed, and a file may have been edited by hand.
        user = dump_json(masked_result(question, settings.secrets))
        question_tokens = byte_size(system + user) // BYTES_PER_TOKEN
        left = settings.learning_daily_tokens - self.usage().tokens - question_tokens
        if left < _FEWEST_ANSWER_TOKENS:
            raise BudgetSpentError
        max_tokens = min(ANSWER_TOKENS, left)
        self._book(booked := question_tokens + max_tokens)
        try:
            answer = model.complete(
                system,
                user,
                max_tokens=max_tokens,
                timeout=settings.learning_timeout_ms / 1000,
                cancelled=self._stopping.is_set,
                as_json=True,
            )
        except ModelTimeoutError as error:
            remedy = "If this repeats, raise `learning_timeout_ms`."
            raise ModelTimeoutError(f"{error} {remedy}") from error
        except ModelError:
            self._book(-booked)
            raise
        estimate = question_tokens + byte_size(answer.text) // BYTES_PER_TOKEN
        self._book((answer.input_tokens + answer.output_tokens or estimate) - booked)
        if answer.truncated:
            raise CutOffError(answer.text)
        return answer_object(answer.text, keys)

    def _book(self, tokens: int) -> None:
        with self._store.files.lock():
            usage = self.usage()
            usage.tokens = max(usage.tokens + tokens, 0)
            self._store.files.write_text(_USAGE_FILE, usage.model_dump_json() + "\n")


def objects_in(answer: Row, key: str) -> list[Row]:
    items = answer.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def texts_in(answer: Row, key: str) -> list[str]:
    items = answer.get(key)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def text_in(item: Row, key: str) -> str:
    value = item.get(key)
    return well_formed(value).strip() if isinstance(value, str) else ""
