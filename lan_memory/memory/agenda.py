"""What falls around today. Like the profile, it is a view of the entries."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

from lan_memory.clock import Zone, local_moment
from lan_memory.store import Store
from lan_memory.store.calendar import HAPPENS, between
from lan_memory.store.entry import Entry, Row
from lan_memory.text.dates import is_day, is_when, is_yearly, next_day

Stage = Literal["passed", "today", "ongoing", "ahead", "undated"]

DAYS_AHEAD = 6
"""So that a weekday's name can mean only one day."""
DAYS_BEHIND = 6

_LASTS = timedelta(hours=3)
"""How long something with a time of day is taken to go on."""
_MOST_UNDATED = 100
_VISIBLE = "layer = 'memory' AND (?1 = 'null' OR scope IN (SELECT value FROM json_each(?1)))"
_DATED = f"NOT INDEXED WHERE {_VISIBLE} AND {HAPPENS} ORDER BY on_day, until"
_OTHER_PLANS = (
    f"INDEXED BY entries_undated WHERE kind = 'plan' AND {_VISIBLE} AND on_day = '' "
    "AND (until = '' OR until BETWEEN ?2 AND ?3) "
    f"ORDER BY until = '', stated DESC, position DESC LIMIT {_MOST_UNDATED}"
)


@dataclass(frozen=True)
class Item:
    """One occurrence of an entry. `days` counts from today to its start, or back to its end."""

    entry: Entry
    stage: Stage
    first: date | None = None
    last: date | None = None
    time: str = ""
    days: int = 0
    said: date | None = None
    is_foreseen: bool = False
    """Whether it was said beforehand. If it was not, the user has told how it went."""

    def as_dict(self) -> Row:
        entry, days = self.entry, {"day": self.first, "lastDay": self.last, "said": self.said}
        return {
            "id": entry.id,
            "content": entry.content,
            "kind": entry.kind,
            "scope": entry.scope,
            "stage": self.stage,
            **{name: day and day.isoformat() for name, day in days.items()},
            "time": self.time or None,
            "daysAway": self.days if self.first else None,
            "yearly": bool(self.first) and is_yearly(entry.on),
            "entry": entry.as_row(),
        }


class Agenda:
    def __init__(self, store: Store) -> None:
        self._store = store

    def items(self, scopes: Sequence[str] | None, ahead: int = DAYS_AHEAD) -> list[Item]:
        """In the order of time, then the plans with no date, newest first. `None` is all scopes."""
        now = self._store.clock().replace(tzinfo=None)
        start, end = now.date() - timedelta(DAYS_BEHIND), now.date() + timedelta(ahead)
        visible, zone = json.dumps(scopes), self._store.zone
        entries = [
            *self._store.select(_DATED, [visible, *between(start, end)]),
            *self._store.select(_OTHER_PLANS, [visible, start.isoformat(), end.isoformat()]),
        ]
        items = filter(None, (self._item(entry, now, zone, start, end) for entry in entries))
        return sorted(items, key=lambda item: (not item.first, item.days, item.time))

    def _item(self, entry: Entry, now: datetime, zone: Zone, start: date, end: date) -> Item | None:
        stated = local_moment(entry.stated_at, zone)
        said = stated and stated.date()
        until = date.fromisoformat(entry.until) if is_day(entry.until) else None
        when = entry.on if is_when(entry.on) else until and entry.until
        if not when:
            return Item(entry, "undated", said=said)
        first = last = next_day(when, start)
        if until and (until < first or (until < now.date() and entry.kind != "plan")):
            return None  # Called off, or no longer true.
        if until and entry.kind == "plan" and not is_yearly(when):
            last = until
        if last < start or first > end:
            return None
        at = when.partition("T")[2]
        begins = datetime.combine(first, time.fromisoformat(at)) if at and first == last else None
        is_over = now >= begins + _LASTS if begins else now.date() > last
        stage, days = _stage(first, last, now.date(), is_over)
        is_foreseen = not stated or stated < (begins or datetime.combine(last, time.max))
        return Item(entry, stage, first, last, at, days, said, is_foreseen)


def _stage(first: date, last: date, today: date, is_over: bool) -> tuple[Stage, int]:
    if is_over:
        return "passed", (last - today).days
    if first > today:
        return "ahead", (first - today).days
    return "today" if first == today else "ongoing", 0
