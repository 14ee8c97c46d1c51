"""Consolidation: the model proposes, code checks, and the user decides what code cannot."""

from lan_memory.dream.dreams import Dreams
from lan_memory.dream.records import Change, Progress, Report

__all__ = ["Change", "Dreams", "Progress", "Report"]
