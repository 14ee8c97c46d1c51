"""The daily Markdown files of memsearch: reads both of its dialects, and writes what both read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from lan_memory.caller import Origin
from lan_memory.chats.turn import Turn, capped
from lan_memory.clock import Zone, epoch_seconds
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Reach, Trace
from lan_memory.text.encoding import well_formed

_BANNER = "=== Final exchange, authoritative for outcome ==="
_ANCHOR_FIELDS = ("session", "turn", "app", "project", "title", "sources")
_SIDES = {"User": "user", "DSH": "reply", "Assistant": "reply", "Notes": "notes"}
_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)", re.ASCII)
_ENTRY_HEADING = r"### ([01]?\d|2[0-3]):([0-5]\d)"
_SECTION_HEADING = r"## Session \d\d?:\d\d|# \d{4}-\d\d-\d\d"
_HEADING = re.compile(
    rf"(?<![^\r\n])\ufeff?(?:{_ENTRY_HEADING}|{_SECTION_HEADING})[ \t]*(?![^\r\n])"
)
_ANCHOR = re.compile(r"\s*+<!--([^\r\n]*)-->")
_LABEL = re.compile(rf"\[({'|'.join(_SIDES)})\]: ?")
# Every heading, since memsearch starts a new chunk at each, and comments, which it drops.
_SPECIAL = re.compile(rf"\\*[\s\ufeff]*(?:#{{1,6}}(?:\s|$)|<!--|===|{_LABEL.pattern})")


@dataclass(frozen=True)
class JournalEntry:
    """One turn. `notes` holds a summary, tool calls, or the free text of another writer."""

    at: datetime
    user: str = ""
    reply: str = ""
    notes: str = ""
    session: str = ""
    turn: str = ""
    app: str = ""
    project: str = ""
    title: str = ""
    sources: str = ""
    """For a summary, the turns that it was made from, split by spaces."""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.user, self.reply, self.notes)))

    @property
    def trace(self) -> Trace:
        """An entry of another writer may name no turn, and is then known by its text."""
        origin = Origin(self.session, self.turn or short_hash(f"{self.at:%F %R}{self.text}", 10))
        answered = "\n".join(filter(None, (self.reply, self.notes, self.title)))
        at = epoch_seconds(self.at.isoformat()) or 0
        sources = tuple(self.sources.split())
        kind: Literal["note", "turn"] = "note" if sources else "turn"
        return Trace(kind, origin, at, self.user, answered, sources, project=self.project)

    def without(self, reach: Reach) -> "JournalEntry | None":
        if self.trace.is_in(reach):
            return None
        texts = self.user, self.reply, self.notes, self.title
        user, reply, notes, title = map(reach.phrases.erased_from, texts)
        return replace(self, user=user, reply=reply, notes=notes, title=title)

    def as_turn(self) -> Turn:
        trace = self.trace
        return Turn(
            session=well_formed(self.session),
            id=well_formed(trace.origin.turn),
            app=well_formed(self.app),
            at=datetime.fromtimestamp(max(trace.at, 86_400), UTC).astimezone(self.at.tzinfo),
            user=well_formed(self.user),
            reply=well_formed(self.reply),
        )


class Block(NamedTuple):
    """An entry's text as it stands in the file, or the text between entries."""

    raw: str
    entry: JournalEntry | None = None
    by_lan: bool = False


def day_of(file_name: str) -> date | None:
    if found := _DAY.match(file_name):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def render(entry: JournalEntry, zone: Zone = None) -> str:
    """The entry, ending in a blank line. No text in it can begin another entry or side."""
    at = entry.at.astimezone(zone) if entry.at.tzinfo else entry.at
    # A time with no offset is read as the machine's.
    offset = f" offset:{at:%z}" if zone and at.tzinfo else ""
    lines = [f"### {at:%H:%M}", f"<!-- {anchor(entry)} date:{at.date()}{offset} by:lan -->"]
    if entry.user or entry.reply:
        lines.append(_BANNER)
    speaker = "DSH" if entry.app == "dsh" else "Assistant"
    for label, text in (("User", entry.user), (speaker, entry.reply), ("Notes", entry.notes)):
        if text := well_formed(text).replace("\0", "").strip():
            first, *rest = capped("\n".join(text.splitlines())).split("\n")
            lines += [f"[{label}]: {first}", *map(_escaped, rest)]
    return "\n".join(lines) + "\n\n"


def anchor(entry: JournalEntry) -> str:
    values = ((name, getattr(entry, name)) for name in _ANCHOR_FIELDS)
    return " ".join(f"{name}:{_encoded(value)}" for name, value in values if value)


def parse(text: str, day: date | None) -> list[JournalEntry]:
    """`day` is the file's, for entries that do not state their own."""
    return [block.entry for block in read_blocks(text, day) if block.entry]


def read_blocks(text: str, day: date | None) -> Iterator[Block]:
    """Joined again, the blocks are the text."""
    headings = list(_HEADING.finditer(text))
    starts = [heading.start() for heading in headings] + [len(text)]
    if starts[0]:
        yield Block(text[: starts[0]])
    for heading, end in zip(headings, starts[1:], strict=True):
        raw = text[heading.start() : end]
        if heading[1]:
            clock = time(int(heading[1]), int(heading[2]))
            yield _read_entry(raw, text[heading.end() : end], day, clock)
        else:
            day = day_of(heading[0].lstrip("\ufeff# ")) or day
            yield Block(raw)


def _read_entry(raw: str, body: str, day: date | None, clock: time) -> Block:
    fields: dict[str, str] = {}
    if comment := _ANCHOR.match(body):
        pairs = (word.partition(":") for word in comment[1].split())
        fields = {name: unquote(value) for name, _, value in pairs}
        body = body[comment.end() :]
    by_lan = fields.get("by") == "lan"
    day = day_of(fields.get("date", "")) or day
    sides = _read_sides(body, by_lan)
    if day is None or not any(sides.values()):
        return Block(raw)
    stated = {name: fields.get(name, "") for name in _ANCHOR_FIELDS}
    at = datetime.combine(day, clock, _zone(fields.get("offset", "")))
    return Block(raw, JournalEntry(at, **sides, **stated), by_lan)


def _zone(offset: str) -> Zone:
    with suppress(ValueError):
        return time.fromisoformat(f"00:00{offset}").tzinfo if offset else None
    return None


def _read_sides(body: str, escaped: bool) -> dict[str, str]:
    """Other writers do not escape, so a label counts only the first time, and only in order."""
    sides: dict[str, list[str]] = {"user": [], "reply": [], "notes": []}
    side, to_come = "notes", list(sides)
    for line in re.split(r"\r\n?|\n", body):
        label = _LABEL.match(line)
        if label and _SIDES[label[1]] in to_come:
            side = _SIDES[label[1]]
            to_come = to_come[to_come.index(side) + 1 :]
            sides[side].append(line[label.end() :])
        elif line.split() != _BANNER.split():
            sides[side].append(_unescaped(line) if escaped else line)
    return {name: "\n".join(lines).strip() for name, lines in sides.items()}


def _encoded(value: str) -> str:
    """Percent-encode only what would end the field or the comment, so Chinese stays readable."""
    return re.sub(r"[\s%<>\0]", lambda found: quote(found[0]), well_formed(value))


def _escaped(line: str) -> str:
    return "\\" + line if _SPECIAL.match(line) else line


def _unescaped(line: str) -> str:
    return line.removeprefix("\\") if _SPECIAL.match(line) else line
