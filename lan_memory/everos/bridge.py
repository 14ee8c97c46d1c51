"""Sends captured turns to EverOS and searches it. No failure of EverOS reaches a caller."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from lan_memory.continuity.erasing import eraser
from lan_memory.continuity.turn import Turn, own_words
from lan_memory.everos.client import Client, Owner
from lan_memory.everos.delivery import Delivery
from lan_memory.everos.findings import Finding
from lan_memory.everos.launcher import Launcher
from lan_memory.everos.outbox import Outbox, Queued
from lan_memory.everos.search import Searches
from lan_memory.faults import Faults
from lan_memory.models import Caller
from lan_memory.settings import Config
from lan_memory.store.files import Files, explained, file_lock

_SHUTDOWN_SECONDS = 2.0


class Everos:
    """`is_private(session, message)` says whether a message must stay off the record."""

    def __init__(
        self,
        files: Files,
        config: Config,
        is_private: Callable[[str, str], bool],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._config, self._is_private = config, is_private
        self.outbox = Outbox(files)
        self._delivery = Delivery(self.outbox, clock)
        self._searches = Searches()
        self._launcher = Launcher(files)
        self._faults = Faults()
        self._sender: threading.Thread | None = None
        self._mutex = threading.Lock()
        self._is_closed = False

    @property
    def client(self) -> Client | None:
        settings = self._config.current
        return Client.of(settings) if settings.everos_url else None

    def enqueue(self, turn: Turn) -> None:
        """The turn is on the disk when this returns. It is sent in the background."""
        if self.client and (turn.user or turn.reply):
            with self._faults.catching("Queueing a turn for EverOS"):
                at = int(turn.at.timestamp() * 1000)
                self.outbox.add(
                    Queued(session=turn.session, at=at, user=turn.user, reply=turn.reply)
                )
                self._send_in_background()

    def search(
        self, query: str, caller: Caller, limit: int, owners: Sequence[Owner] = ("user", "agent")
    ) -> list[Finding]:
        with self._faults.catching("Preparing a search of EverOS"):
            if (client := self.client) and self._may_send(query, caller):
                policy = self._config.current.secrets
                return self._searches.asked(client, query, policy, limit, owners)
        return []

    def for_turn(self, message: str, caller: Caller) -> list[Finding]:
        with self._faults.catching("Preparing a search of EverOS"):
            settings, client = self._config.current, self.client
            if client and settings.auto_recall and self._may_send(own_words(message), caller):
                session = caller.session or ""
                return self._searches.for_turn(
                    client, own_words(message), settings.secrets, session
                )
        return []

    def send(self, *, at_once: bool = False, wait_seconds: float = 0) -> None:
        """Send what waits and flush what is due, unless another thread or process is at it."""
        client = self.client
        if client is None or not self.outbox.folder.is_dir():
            return
        with (
            self._faults.catching("Sending to EverOS"),
            explained("write to", self.outbox.folder),
            suppress(TimeoutError),
            file_lock(self.outbox.folder / ".lock", 0).acquire(wait_seconds),
        ):
            self._delivery.run(client, at_once=at_once)

    def work(self) -> None:
        settings = self._config.current
        with self._faults.catching("Starting EverOS"), self._mutex:
            wanted = settings.everos_start and not self._is_closed
            self._launcher.follow(settings.everos_url if wanted else "")
        if settings.everos_url:
            self._send_in_background()

    def erase(self, texts: Iterable[str]) -> None:
        erase = eraser(texts)
        self.outbox.rewrite(
            lambda t: t.model_copy(update={"user": erase(t.user), "reply": erase(t.reply)})
        )

    def erase_chat(self, session: str) -> None:
        self.outbox.rewrite(lambda turn: None if turn.session == session else turn)

    def status(self) -> dict[str, Any]:
        if (client := self.client) is None:
            return {"url": None, "faults": []}
        return {
            "url": client.url,
            "queued": len(self.outbox.names()),
            "unflushed": len(self.outbox.state().unflushed),
            "startedByLan": self._launcher.is_running,
            "faults": [*self._faults.all(), *self.outbox.faults(), *self._searches.faults.all()],
        }

    def close(self) -> None:
        """Send and flush the rest. What does not go in time stays queued for the next start."""
        with self._mutex:
            has_sent, self._is_closed = self._sender and not self._is_closed, True
        if has_sent:
            options = {"at_once": True, "wait_seconds": _SHUTDOWN_SECONDS}
            last = threading.Thread(target=self.send, kwargs=options, daemon=True)
            last.start()
            last.join(_SHUTDOWN_SECONDS)
        self._launcher.stop()

    def _may_send(self, text: str, caller: Caller) -> bool:
        return bool(text.strip()) and not self._is_private(caller.session or "", text)

    def _send_in_background(self) -> None:
        """A flush waits for EverOS's model, which must not hold up Lan's other work."""
        with self._mutex:
            if not self._is_closed and not (self._sender and self._sender.is_alive()):
                self._sender = threading.Thread(target=self.send, name="lan-everos", daemon=True)
                self._sender.start()
