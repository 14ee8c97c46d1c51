"""Tells a chat what day it is and what falls around it, and has one chat bring each thing up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_story
from lan_memory.chats.chats import Chats
from lan_memory.chats.state import Told
from lan_memory.chats.turns import Opening
from lan_memory.clock import local_moment
from lan_memory.ids import short_hash, short_id
from lan_memory.memory.agenda import Agenda, Item
from lan_memory.memory.memories import visible_scopes
from lan_memory.prompt.agenda_log import AgendaLog
from lan_memory.prompt.parts import Part
from lan_memory.runtime.faults import Faults
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.budget import byte_size, clip
from lan_memory.text.dates import is_yearly
from lan_memory.text.encoding import one_line
from lan_memory.text.fences import neutralised
from lan_memory.text.outgoing import masked_for_model
from lan_memory.text.templates import Templates

_DAYS_KNOWN = 3
"""For how long a thing that has passed stays, once it has been asked about."""
_MOST_UNDATED = 5
_MOST_LINES = 30
_CONTENT_BYTES = 300


@dataclass
class AgendaNotes:
    store: Store
    config: Config
    faults: Faults
    templates: Templates
    chats: Chats
    agenda: Agenda
    log: AgendaLog

    def preview(self, caller: Caller, *, is_followed: bool = True) -> Part:
        """With nothing stored, nothing could be brought up just once, so nothing is marked.

        For an app whose chats Lan does not follow, the day of the last one is not known.
        """
        with self.faults.catching("Reading the agenda"):
            if self._is_for(caller):
                today = self.store.clock().date()
                away = self._days_away(caller, today) if is_followed else None
                return self._part(caller, self._items(caller, today), today, away)
        return Part("agenda")

    def for_turn(self, chat: Told, opening: Opening) -> str:
        """Empty if the chat has had this day's agenda as it stands."""
        with self.faults.catching("Reading the agenda"), self.log.mutex:
            return self._news(chat, opening) if self._is_for(opening.caller) else ""
        return ""

    def _is_for(self, caller: Caller) -> bool:
        return bool(self.config.current.agenda_bytes) and not caller.subagent

    def _news(self, chat: Told, opening: Opening) -> str:
        caller, now = opening.caller, self.store.clock()
        today, raised = now.date(), self.log.read().raised
        items = self._items(caller, today)
        stated = sorted(
            f"{i.entry.id} {i.entry.content} {i.first} {i.last} {i.time}" for i in items
        )
        if (edition := short_hash(f"{today} {stated}", 10)) == chat.agenda:
            return ""
        occasions = {item.entry.id: _occasion(item, today) for item in items}
        due = {entry: key for entry, key in occasions.items() if key and key not in raised}
        part = self._part(caller, items, today, self._days_away(caller, today), due, f"{now:%H:%M}")
        with self.faults.catching("Saving what the agenda has brought up"):
            side = None if opening.privacy else _side(caller.project)
            self.log.add(today, (due[key] for key in due if key in part.shown), side)
        chat.agenda = edition
        self.chats.receipts.give(caller.origin, part.shown)
        return part.text

    def _items(self, caller: Caller, today: date) -> list[Item]:
        """What nobody has asked about yet waits a little longer for the user to come back."""
        raised, items = self.log.read().raised, self.agenda.items(visible_scopes(caller))

        def is_fresh(item: Item) -> bool:
            key = _occasion(item, today)
            return item.days >= -_DAYS_KNOWN or bool(key and raised.get(key, today) == today)

        undated = [item for item in items if not item.first]
        return [*(i for i in items if i.first and is_fresh(i)), *undated[:_MOST_UNDATED]]

    def _part(
        self,
        caller: Caller,
        items: Sequence[Item],
        today: date,
        away: int | None,
        due: Collection[str] = (),
        time: str = "",
    ) -> Part:
        """The date always goes. Of the items, the nearest to today get room first."""
        settings = self.config.current
        kept = sorted(items, key=_distance)[:_MOST_LINES]
        lines = {item.entry.id: self._line(item, due) for item in kept}
        while True:
            shown = {item.entry.id for item in kept}
            text = self.templates.render(
                "agenda",
                language=settings.language,
                today=today,
                time=time,
                away=away,
                in_story=is_story(caller.project),
                items=[lines[item.entry.id] for item in items if item.entry.id in shown],
                more=len(items) - len(kept),
            )
            if not kept or byte_size(text) <= settings.agenda_bytes:
                break
            kept.pop()
        contents = {item.entry.id: self._content(item) for item in items}
        left_out = {key: line for key, line in contents.items() if key not in shown}
        told = {key: line for key, line in contents.items() if key in shown}
        return Part("agenda", text, settings.agenda_bytes, told, left_out)

    def _line(self, item: Item, due: Collection[str]) -> dict[str, object]:
        entry = item.entry
        return {
            "id": neutralised(one_line(short_id(entry.id))),
            "content": self._content(item),
            "stage": item.stage,
            "first": item.first,
            "last": item.last,
            "time": item.time,
            "days": item.days,
            "said": item.said,
            "yearly": is_yearly(entry.on),
            "is_last_day": not entry.on,
            "is_due": entry.id in due,
        }

    def _content(self, item: Item) -> str:
        masked = masked_for_model(item.entry.content, self.config.current.secrets)
        return neutralised(clip(one_line(masked), _CONTENT_BYTES))

    def _days_away(self, caller: Caller, today: date) -> int | None:
        side = _side(caller.project)
        days = [self.log.read().last_chats.get(side)]
        if days[0] != today:
            chats = (c for c in self.chats.newest_first() if c.turns and _side(c.project) == side)
            latest = next((c for c in chats if not self.chats.is_off_record(c.session)), None)
            moment = latest and local_moment(latest.updated_at, self.store.zone)
            days.append(moment.date() if moment else None)
        return min(((today - day).days for day in days if day and day <= today), default=None)


def _side(project: str | None) -> str:
    """A story's time passes apart from the user's own chats, and from other stories."""
    return project if project and is_story(project) else GLOBAL_SCOPE


def _occasion(item: Item, today: date) -> str:
    """Names a reason to bring the item up, if it has one: its eve, its day, or its end."""
    if item.stage == "passed" and item.is_foreseen:
        return short_hash(f"{item.entry.id} after {item.last}", 10)
    if item.stage in ("today", "ahead") and item.days <= 1 and item.said != today:
        return short_hash(f"{item.entry.id} {item.stage} {item.first}", 10)
    return ""


def _distance(item: Item) -> tuple[bool, int, bool]:
    return not item.first, abs(item.days), item.stage == "passed"
