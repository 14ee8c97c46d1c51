"""The data directory: its files, lock, index, change record and backups."""

from lan_memory.store.draft import Draft
from lan_memory.store.store import Page, Store

__all__ = ["Draft", "Page", "Store"]
