"""The optional bridge to an EverOS server."""

from lan_memory.everos.bridge import Everos
from lan_memory.everos.findings import Finding

__all__ = ["Everos", "Finding"]
