"""What all chats share of the agenda: which items were brought up, and the day of the last chat."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from pydantic import BaseModel, ValidationError

from lan_memory.errors import StorageError
from lan_memory.store.files import Files

AGENDA_FILE = "agenda.json"

_KEPT = timedelta(days=30)


class Logged(BaseModel, frozen=True, defer_build=True):
    """It holds no words. The chats' own files expire, so a long absence shows only here."""

    raised: dict[str, date] = {}
    last_chats: dict[str, date] = {}
    """For each story's scope, and under `global` for the rest."""


class AgendaLog:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._held = "", Logged()
        self.mutex = threading.Lock()
        """Hold it from `read` to `add`, so that two chats do not both ask."""

    def read(self) -> Logged:
        """A damaged file counts as none, which costs a question asked twice."""
        signature, held = self._files.signature(AGENDA_FILE), self._held
        if signature != held[0]:
            held = signature, Logged()
            with suppress(ValidationError, StorageError):
                text = self._files.read_text(AGENDA_FILE) or "{}"
                held = signature, Logged.model_validate_json(text)
            self._held = held
        return held[1]

    def add(self, today: date, raised: Iterable[str], side: str | None) -> None:
        old = self.read()
        recent = {key: day for key, day in old.raised.items() if today - day <= _KEPT}
        new = Logged(
            raised=recent | dict.fromkeys(raised, today),
            last_chats=old.last_chats | ({side: today} if side else {}),
        )
        if new != old:
            try:
                self._files.write_text(AGENDA_FILE, new.model_dump_json() + "\n", sync=False)
            finally:  # On a full disk, at least this process knows.
                self._held = self._files.signature(AGENDA_FILE), new
