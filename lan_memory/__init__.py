"""Lan: a lasting character, a visible mood and a memory that its user can trust."""

from lan_memory.caller import Caller, project_id
from lan_memory.errors import LanError
from lan_memory.lan import Lan

__all__ = ["Caller", "Lan", "LanError", "project_id"]
