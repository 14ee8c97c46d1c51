"""Consolidation: the model proposes, code and a tested audit check, and the user has the rest."""

from lan_memory.dream.dreams import Dreams
from lan_memory.dream.records import Change, Progress, Report

__all__ = ["Change", "Dreams", "Progress", "Report"]
