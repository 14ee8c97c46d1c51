"""The moods of each day, at a glance."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from lan_memory.mood.log import MoodRecord
from lan_memory.store.entry import Row


@dataclass
class Day:
    """`last` closed the day, and `before` is the timeline's cursor that starts there."""

    day: date
    last: MoodRecord
    before: int | None
    hours: list[int] = field(default_factory=lambda: [0] * 24)

    def as_json(self) -> Row:
        closing = {"vibe": self.last.mood.vibe, "persona": self.last.persona}
        counts = {"count": sum(self.hours), "hours": self.hours}
        return {"day": self.day.isoformat(), **closing, **counts, "before": self.before}


def by_day(moods: Iterable[tuple[datetime, MoodRecord, int | None]], limit: int) -> list[Day]:
    """From moods with their local times and cursors, newest first. Empty days are left out."""
    days: dict[date, Day] = {}
    for at, record, before in moods:
        if at.date() not in days and len(days) == limit:
            break
        days.setdefault(at.date(), Day(at.date(), record, before)).hours[at.hour] += 1
    return sorted(days.values(), key=lambda each: each.day, reverse=True)
