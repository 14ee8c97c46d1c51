"""What the user can set, and where it is read from."""

from lan_memory.settings.config import Config
from lan_memory.settings.schema import Settings

__all__ = ["Config", "Settings"]
