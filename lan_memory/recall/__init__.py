"""Finds the memories that bear on a message, by keyword and optionally by meaning."""

from lan_memory.recall.hits import Hit
from lan_memory.recall.recall import Recall

__all__ = ["Hit", "Recall"]
