"""When something is old enough to delete. Everything that expires asks here."""

from datetime import datetime, timedelta
from typing import Literal

from lan_memory.settings import Config
from lan_memory.store import Store

Period = Literal["journal_days", "mood_days", "trash_days"]


class Retention:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config

    def cutoff(self, setting: Period) -> datetime | None:
        """`None` keeps all: the user chose that, or their choice could not be read."""
        days: int = getattr(self._config.current, setting)
        return self.days_ago(days) if days and not self._config.is_in_doubt(setting) else None

    def days_ago(self, days: int) -> datetime:
        return self._store.clock() - timedelta(days=days)
