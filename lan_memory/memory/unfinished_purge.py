"""Lets a purge that a kill or a full disk cut short be finished, once its entries are gone."""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from lan_memory.caller import Origin
from lan_memory.runtime.erasure import UNFINISHED_PURGE, Reach
from lan_memory.store import Draft
from lan_memory.store.files import Files, encode
from lan_memory.text.phrases import Phrases


class _Saved(BaseModel, defer_build=True):
    """It names no whole chat, which may have gone on by the time that this is read."""

    turns: list[Origin]
    fingerprints: list[str]
    phrases: list[str]


def stage_unfinished(files: Files, draft: Draft, reach: Reach) -> None:
    saved = _Saved(
        turns=sorted(reach.turns),
        fingerprints=sorted(reach.fingerprints),
        phrases=list(reach.phrases.forms),
    )
    draft.stage(UNFINISHED_PURGE, files.stage(UNFINISHED_PURGE, [encode(saved.model_dump_json())]))


def with_unfinished(files: Files, reach: Reach) -> Reach:
    """`reach`, and all that an earlier purge has still to erase."""
    with suppress(ValidationError):
        saved = _Saved.model_validate_json(files.read_text(UNFINISHED_PURGE) or "")
        return Reach(
            reach.turns.union(saved.turns),
            reach.chats,
            reach.fingerprints.union(saved.fingerprints),
            Phrases([*reach.phrases.forms, *saved.phrases]),
        )
    return reach
