"""Lets a purge that a kill or a failure cut short be finished, once its entries are gone."""

from contextlib import suppress
from typing import Self

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from lan_memory.caller import Origin
from lan_memory.runtime.erasure import UNFINISHED_PURGE, Reach
from lan_memory.store import Draft
from lan_memory.store.files import Files
from lan_memory.text.phrases import Phrases


class Unfinished(BaseModel, defer_build=True):
    """It names no whole chat, which may have gone on by the time that this is read."""

    turns: list[Origin]
    fingerprints: list[str]
    phrases: list[str]
    resume_at: str = ""
    """The first holder that failed. Those before it are done, and keep what was said since."""

    @classmethod
    def of(cls, reach: Reach) -> Self:
        turns, fingerprints = sorted(reach.turns), sorted(reach.fingerprints)
        return cls(turns=turns, fingerprints=fingerprints, phrases=reach.phrases.forms)

    @property
    def reach(self) -> Reach:
        turns, fingerprints = frozenset(self.turns), frozenset(self.fingerprints)
        return Reach(turns, fingerprints=fingerprints, phrases=Phrases(self.phrases))


_Listed = TypeAdapter(list[Unfinished], config=ConfigDict(defer_build=True))


class UnfinishedPurges:
    """Hold the lease `PURGING`."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def all(self) -> list[Unfinished]:
        with suppress(ValidationError):
            return _Listed.validate_json(self._files.read_text(UNFINISHED_PURGE) or "[]")
        return []

    def stage(self, draft: Draft, purge: Unfinished) -> None:
        data = _Listed.dump_json([*self.all(), purge])
        draft.stage(UNFINISHED_PURGE, self._files.stage(UNFINISHED_PURGE, [data]))

    def settle(self, purge: Unfinished, failed_at: str) -> None:
        """With no `failed_at`, it is finished."""
        rest = [purge.model_copy(update={"resume_at": failed_at})] if failed_at else []
        self.keep([*(each for each in self.all() if each != purge), *rest])

    def keep(self, purges: list[Unfinished]) -> None:
        if purges:
            self._files.write(UNFINISHED_PURGE, [_Listed.dump_json(purges)])
        else:
            self._files.remove(UNFINISHED_PURGE)
