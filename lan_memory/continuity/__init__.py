"""The automatic side of memory: journal, focus and inbox."""

from lan_memory.continuity.continuity import Continuity
from lan_memory.continuity.turn import Turn

__all__ = ["Continuity", "Turn"]
