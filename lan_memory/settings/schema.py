"""Every setting, as one flat model. `foo_bar` is also `DSH_LAN_FOO_BAR`."""

from lan_memory.settings.continuity import ContinuitySettings
from lan_memory.settings.core import CoreSettings
from lan_memory.settings.dream import DreamSettings
from lan_memory.settings.everos import EverosSettings
from lan_memory.settings.model import ModelSettings
from lan_memory.settings.persona import PersonaSettings
from lan_memory.settings.recall import RecallSettings


class Settings(
    EverosSettings,
    ContinuitySettings,
    DreamSettings,
    RecallSettings,
    PersonaSettings,
    ModelSettings,
    CoreSettings,
    frozen=True,
):
    pass
