"""The language model behind dreams, learning and the terminal chat."""

from lan_memory.llm.base import (
    Completion,
    Model,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.direct import DirectModel
from lan_memory.llm.host import HostModel
from lan_memory.settings import Config

__all__ = [
    "ANY_ROUTE",
    "NO_MODEL",
    "Completion",
    "DirectModel",
    "Model",
    "ModelCancelledError",
    "ModelSetupError",
    "ModelTimeoutError",
    "Models",
]

ANY_ROUTE = "any"
"""Whichever of its models the host is using."""

NO_MODEL = (
    "No model is set. Give a litellm name, as in `lan-memory config model "
    "deepseek/deepseek-v4-flash`, and set its provider's key, here DEEPSEEK_API_KEY. For a local "
    "server, run `lan-memory config model openai/MODEL` and `lan-memory config api_base URL`."
)


class Models:
    """Chooses the model anew for each use, as settings change and hosts come and go."""

    def __init__(self, config: Config, host: HostModel, given: Model | None = None) -> None:
        """A `given` model stands in for the one that the settings name."""
        self._config, self._host, self.given = config, host, given

    def current(self) -> Model | None:
        """For work that the user asked for: their chosen model, else the host's, else none."""
        return self.for_route(ANY_ROUTE)

    def for_route(self, route: str) -> Model | None:
        """Words go only to the model that they were said to, or to one that the user chose."""
        if chosen := self.chosen():
            return chosen
        if not route or not self._host.attached:
            return None
        return self._host if route == ANY_ROUTE else self._host.on(route)

    def chosen(self) -> Model | None:
        return self.given or self.direct()

    def direct(self) -> DirectModel | None:
        """The model that the user set, which can also stream and call tools."""
        settings = self._config.current
        return DirectModel(settings.model, settings.api_base) if settings.model else None
