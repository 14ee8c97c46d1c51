"""The user's time zone, which need not be that of the machine that Lan runs on."""

import threading
from contextlib import suppress
from datetime import datetime, tzinfo

from pydantic import BaseModel, ValidationError

from lan_memory.clock import Clock, named_zone
from lan_memory.errors import StorageError
from lan_memory.settings import Config
from lan_memory.store.files import Files

ZONE_FILE = "time-zone.json"

_MACHINES = ""
_MOST_APPS = 20
_UNSET = ("UTC", "UCT", "GMT", "Universal", "Zulu")
"""What a server or a container says when nobody gave it a zone."""


class _Heard(BaseModel, defer_build=True):
    zone: str = _MACHINES
    apps: dict[str, str] = {}
    """What each app said last."""


class TimeZone:
    """The setting, else what an app last reported, else the machine's. All processes share it."""

    def __init__(self, config: Config, clock: Clock) -> None:
        self._config, self._files, self._clock = config, Files(config.data_dir), clock
        self._read: tuple[str, _Heard | None] = "", None
        self._mutex = threading.Lock()

    @property
    def name(self) -> str:
        """Empty for the machine's."""
        if stated := self._config.current.time_zone:
            return stated
        heard = self._heard()
        return heard.zone if heard and named_zone(heard.zone) else _MACHINES

    def now(self) -> datetime:
        zone = named_zone(self.name)
        return self._clock().astimezone(zone) if zone else self._clock()

    def hear(self, app: str, name: str | None) -> None:
        """Only a change counts, so that two apps which disagree do not take turns."""
        if not name or name.removeprefix("Etc/") in _UNSET or not (zone := named_zone(name)):
            return
        # Not stored by name, or a laptop that travels would stay in the zone that it left.
        name = _MACHINES if self._is_machines(zone) else name
        with self._mutex:
            apps = (self._heard() or _Heard()).apps
            if apps.get(app, _MACHINES) != name:
                heard = _Heard(zone=name, apps=dict([*apps.items(), (app, name)][-_MOST_APPS:]))
                self._files.write_text(ZONE_FILE, heard.model_dump_json() + "\n", sync=False)

    def _is_machines(self, zone: tzinfo) -> bool:
        now = self._clock()
        moments = now, *(now.replace(month=month, day=15) for month in (1, 7))
        return all(m.astimezone(zone).utcoffset() == m.astimezone().utcoffset() for m in moments)

    def _heard(self) -> _Heard | None:
        """A damaged file counts as none: the next report writes it again."""
        signature, read = self._files.signature(ZONE_FILE), self._read
        if signature != read[0]:
            read = signature, None
            with suppress(ValidationError, StorageError):
                read = signature, _Heard.model_validate_json(self._files.read_text(ZONE_FILE) or "")
            self._read = read
        return read[1]
