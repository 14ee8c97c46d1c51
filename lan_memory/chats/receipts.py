"""For each turn, the host's name for it and the ids of the entries that it was given.

No text is kept here, so what is forgotten or purged has no second copy.
"""

import threading
from collections.abc import Iterable
from datetime import datetime

from pydantic import BaseModel

from lan_memory.caller import Origin
from lan_memory.chats.shelf import Shelf
from lan_memory.runtime.erasure import Reach
from lan_memory.store.files import Files
from lan_memory.text.encoding import well_formed

MOST_TURNS = 200
MOST_IDS = 3000
"""In one chat's file. The oldest turns lose theirs first."""

_MOST_IN_A_LIST = 300
_MOST_UNDER_WAY = 50


class Receipt(BaseModel, frozen=True, defer_build=True):
    turn: str
    host: str = ""
    private: bool = False
    recalled: list[str] = []
    """Found for this turn, by recall, the agenda or a tool."""
    profile: list[str] = []
    """The pins and profile lines that the chat first heard of in this turn."""


class ChatReceipts(BaseModel, defer_build=True):
    session: str
    turns: list[Receipt] = []


class Receipts:
    """A turn's ids stay in memory until it ends, since it may yet go off the record."""

    def __init__(self, files: Files) -> None:
        self._shelf = Shelf(files, "chats/receipts", ChatReceipts, 32, 20)
        self._under_way: dict[Origin, Receipt] = {}
        self._mutex = threading.Lock()

    def of(self, session: str) -> list[Receipt]:
        """Oldest first."""
        return saved.turns if (saved := self._shelf.get(session)) else []

    def is_under_way(self, session: str) -> bool:
        """Whether a turn of the chat has begun, and has no receipt yet."""
        return self._latest(session) is not None

    def give(self, turn: Origin, recalled: Iterable[str] = (), profile: Iterable[str] = ()) -> None:
        if not turn.chat or not turn.turn:
            return
        with self._mutex:
            so_far = self._under_way.pop(turn, None) or Receipt(turn=turn.turn)
            self._under_way[turn] = Receipt(
                turn=turn.turn,
                recalled=_each_once(so_far.recalled, recalled),
                profile=_each_once(so_far.profile, profile),
            )
            if len(self._under_way) > _MOST_UNDER_WAY:
                del self._under_way[next(iter(self._under_way))]

    def give_latest(self, session: str, recalled: Iterable[str]) -> None:
        """For a tool that only reads, and so is not told which turn it is in."""
        if turn := self._latest(session):
            self.give(turn, recalled)

    def keep(self, turn: Origin, host_id: str | int | None, *, private: bool = False) -> None:
        """Of a private turn, only that it was one. Without the host's id, nothing could ask."""
        with self._mutex:
            begun = [each for each in self._under_way if each.chat == turn.chat]
            for abandoned in begun[: begun.index(turn)] if turn in begun else ():
                del self._under_way[abandoned]
            given = self._under_way.pop(turn, None)
            earlier = self.of(turn.chat)
            if host_id is None or not turn.chat or any(r.turn == turn.turn for r in earlier):
                return
            ending = {"host": well_formed(str(host_id)), "private": private}
            receipt = given if given and not private else Receipt(turn=turn.turn)
            turns = _bounded([*earlier, receipt.model_copy(update=ending)])
            state = ChatReceipts(session=turn.chat, turns=turns)
            self._shelf.save(self._shelf.path(turn.chat), state, sync=False)

    def erase(self, reach: Reach) -> None:
        """A host may name a turn by its message."""

        def stays(session: str, receipt: Receipt) -> bool:
            return not (
                reach.takes(session, [receipt.turn]) or reach.phrases.stand_in(receipt.host)
            )

        with self._mutex:
            for path, saved in self._shelf.all():
                rest = [r for r in saved.turns if stays(saved.session, r)] if saved else []
                if not saved or not rest:
                    self._shelf.remove(path)
                elif rest != saved.turns:
                    self._shelf.save(path, saved.model_copy(update={"turns": rest}), sync=True)

    def expire(self, before: datetime) -> None:
        self._shelf.expire(before)

    def _latest(self, session: str) -> Origin | None:
        with self._mutex:
            return next((turn for turn in reversed(self._under_way) if turn.chat == session), None)


def _each_once(earlier: list[str], more: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*earlier, *more]))[:_MOST_IN_A_LIST]


def _bounded(turns: list[Receipt]) -> list[Receipt]:
    kept, room = [], MOST_IDS
    for receipt in reversed(turns[-MOST_TURNS:]):
        room -= len(receipt.recalled) + len(receipt.profile)
        bare: dict[str, list[str]] = {"recalled": [], "profile": []}
        kept.append(receipt if room >= 0 else receipt.model_copy(update=bare))
    return kept[::-1]
