"""What every model offers, whoever runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from lan_memory.errors import CutShortError, ModelError

INTERRUPTIONS = ("insufficient_system_resource", "network_error")
"""The finish reasons by which a provider says that it stopped for a trouble of its own."""


class ModelSetupError(ModelError):
    """The name, key or endpoint is wrong, so trying again cannot help."""


class ModelTimeoutError(ModelError):
    """The whole answer did not arrive in time."""


class HostClosedError(ModelSetupError, CutShortError):
    """The host that was lending its model has gone."""


class ModelCancelledError(ModelError, CutShortError):
    """The caller gave up on the answer."""


@dataclass(frozen=True)
class Completion:
    """A model's answer, without its reasoning. Token counts are 0 when unknown."""

    text: str
    finish_reason: str = "stop"
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def truncated(self) -> bool:
        """Whether the token limit cut the answer off, or went wholly on reasoning."""
        return self.finish_reason == "length"


class Model(Protocol):
    @property
    def name(self) -> str:
        """What status and reports call this model."""

    def complete(
        self,
        system: str,
        user: str,
        *,
        max_tokens: int,
        timeout: float,
        cancelled: Callable[[], bool] | None = None,
        as_json: bool = False,
    ) -> Completion:
        """Make one attempt, or raise a `ModelError`. Retries belong to the caller.

        `timeout` is in seconds and covers the whole call. `cancelled` is polled while waiting.
        `as_json` asks for one JSON object at a low temperature: the prompt must contain the
        word "JSON", and the answer still needs checking, as not every model obeys.
        """
