"""The language model behind dreams, learning and the terminal chat."""

from collections.abc import Iterable

from lan_memory.llm.base import (
    Completion,
    Model,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.direct import DirectModel
from lan_memory.llm.host import HostModel
from lan_memory.llm.routes import ANY_ROUTE, Habits, route_name
from lan_memory.settings import Config
from lan_memory.store.files import Files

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
        self.habits = Habits(Files(config.data_dir))

    def current(self) -> Model | None:
        """For work that the user asked for: their chosen model, else the one they chat with."""
        if chosen := self.chosen():
            return chosen
        latest = self.habits.latest
        route = latest if latest and self._host.offers(latest) else ANY_ROUTE
        return self._host.on(route) if self._host.attached else None

    def for_route(self, route: str) -> Model | None:
        """For background work, which needs no reasoning.

        Words go only to the model that they were said to, or to one that the user chose. Those
        that were said to none go to the model that the user chats with most.
        """
        if chosen := self.given or self.direct(may_reason=False):
            return chosen
        if route == ANY_ROUTE:
            route = self.habits.usual or ANY_ROUTE
        is_at_hand = route and self._host.offers(route)
        return self._host.on(route, may_reason=False) if is_at_hand else None

    @property
    def has_been_picked(self) -> bool:
        """Until then there is only the host's default, which the user may never mean to use."""
        return bool(self.chosen() or self.habits.usual)

    def dropped(self, routes: Iterable[str]) -> list[str]:
        """The names of those whose host is running, but no longer has their provider."""
        gone = [] if self.chosen() else filter(self._host.has_dropped, set(routes))
        return sorted(map(route_name, gone))

    def chosen(self) -> Model | None:
        return self.given or self.direct()

    def direct(self, *, may_reason: bool = True) -> DirectModel | None:
        """The model that the user set, which can also stream and call tools."""
        settings = self._config.current
        if not settings.model:
            return None
        return DirectModel(settings.model, settings.api_base, may_reason, self._host.borrow_key)
