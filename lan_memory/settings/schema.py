"""Every setting, as one flat model. `foo_bar` is also `DSH_LAN_FOO_BAR`."""

from lan_memory.settings.continuity import ContinuitySettings
from lan_memory.settings.core import CoreSettings
from lan_memory.settings.model import ModelSettings
from lan_memory.settings.persona import PersonaSettings


class Settings(
    ContinuitySettings,
    PersonaSettings,
    ModelSettings,
    CoreSettings,
    frozen=True,
):
    pass
