"""The rules of the three layers: adding, correcting and forgetting."""

from lan_memory.memory.fields import Fields
from lan_memory.memory.memories import Forgotten, Memories, Saved, visible_scopes

__all__ = ["Fields", "Forgotten", "Memories", "Saved", "visible_scopes"]
