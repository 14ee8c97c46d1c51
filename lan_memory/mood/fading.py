"""How much of a mood is left, for a chat in some project at some later time."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_same_world
from lan_memory.mood.log import MoodRecord
from lan_memory.mood.pool import Mood

FRESH = timedelta(days=1)
GONE = timedelta(days=7)


@dataclass(frozen=True)
class Carried:
    """A mood on its way to a chat. Unless it `is_whole`, only its Vibe goes."""

    record: MoodRecord
    at: datetime
    age: timedelta
    is_whole: bool

    @property
    def mood(self) -> Mood:
        return self.record.mood if self.is_whole else self.record.mood.vibe_alone


def carried(
    record: MoodRecord, at: datetime | None, caller: Caller, now: datetime
) -> Carried | None:
    """A mood with no date cannot be told from an old one. Nor can one from the far future."""
    if at is None or not -FRESH < now - at < GONE:
        return None
    if not is_same_world(record.project, caller.project):
        return None
    age = max(now - at, timedelta())
    is_whole = age < FRESH and record.project == (caller.project or GLOBAL_SCOPE)
    return (
        Carried(record, at.astimezone(now.tzinfo), age, is_whole)
        if is_whole or record.mood.vibe
        else None
    )
