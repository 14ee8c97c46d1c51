"""The language model behind dreams, learning and the terminal chat."""

from lan_memory.llm.base import (
    AttachableModel,
    Completion,
    Model,
    ModelCancelledError,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.direct import DirectModel
from lan_memory.settings import Config

__all__ = [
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
    "No model is set. Set DSH_LAN_MODEL to a litellm name, and its provider's key: for example "
    "DSH_LAN_MODEL=deepseek/deepseek-v4-flash and DEEPSEEK_API_KEY=your key. For a local server, "
    "set DSH_LAN_MODEL=openai/MODEL and DSH_LAN_API_BASE=its URL."
)


class Models:
    """Chooses the model anew for each use, as settings change and hosts come and go."""

    def __init__(self, config: Config, host: AttachableModel | None = None) -> None:
        self._config = config
        self._host = host

    def current(self) -> Model | None:
        """The model that the user set, else the attached host's, else none."""
        if direct := self.direct():
            return direct
        return self._host if self._host and self._host.attached else None

    def direct(self) -> DirectModel | None:
        """The model that the user set, which can also stream and call tools."""
        settings = self._config.current
        return DirectModel(settings.model, settings.api_base) if settings.model else None
