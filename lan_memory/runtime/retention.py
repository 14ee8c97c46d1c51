"""When something is old enough to delete. Everything that expires asks here.

A clock can be wrong, and a deletion is for good. So ages are counted from the last reading that
another one bears out: it follows closely on a trusted one, or the clock has run on from it for a
day.
"""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from lan_memory.errors import StorageError
from lan_memory.settings import Config
from lan_memory.store import Store

Period = Literal["journal_days", "mood_days", "trash_days"]

_READINGS_FILE = "run/clock.json"
_ORDINARY_STEP = timedelta(days=2)
_BORNE_OUT_AFTER = timedelta(days=1)
_ANOTHER_JUMP = timedelta(days=180)
_SAVED_EVERY = timedelta(hours=1)
_BEFORE_ANY_DATA = datetime(1971, 1, 1, tzinfo=UTC)


class _Readings(BaseModel, defer_build=True):
    trusted: AwareDatetime | None = None
    doubted: AwareDatetime | None = None
    """The first reading after a jump."""

    def after(self, now: datetime) -> "_Readings":
        trusted, doubted = self.trusted, self.doubted
        if doubted and not timedelta(0) <= now - doubted <= _ANOTHER_JUMP:
            doubted = None
        if doubted and now - doubted >= _BORNE_OUT_AFTER:
            trusted, doubted = doubted, None
        if trusted and now - trusted <= _ORDINARY_STEP:  # A clock set back deletes nothing early.
            return _Readings(trusted=now)
        return _Readings(trusted=trusted, doubted=doubted or now)


class Retention:
    def __init__(self, store: Store, config: Config) -> None:
        self._store, self._config = store, config

    def cutoff(self, setting: Period) -> datetime | None:
        """`None` keeps all: the user chose that, or their choice or the clock is in doubt."""
        days: int = getattr(self._config.current, setting)
        now = self._trusted_now()
        if now and days and not self._config.is_in_doubt(setting):
            return now - timedelta(days=days)
        return None

    def days_ago(self, days: int) -> datetime:
        now = self._trusted_now()
        return now - timedelta(days=days) if now else _BEFORE_ANY_DATA

    def _trusted_now(self) -> datetime | None:
        saved = _Readings()
        with suppress(ValidationError, StorageError):  # The clock then has to be borne out again.
            saved = _Readings.model_validate_json(self._store.files.read_text(_READINGS_FILE) or "")
        new = saved.after(self._store.clock())
        has_moved = (
            new.trusted and saved.trusted and abs(new.trusted - saved.trusted) >= _SAVED_EVERY
        )
        if has_moved or new.doubted != saved.doubted:
            with suppress(StorageError):
                self._store.files.write_text(_READINGS_FILE, new.model_dump_json(), sync=False)
        return new.trusted
