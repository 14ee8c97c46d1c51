"""Chats that are a flat list of messages: SillyTavern's, and rows with a role and a content."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.store.entry import Row
from lan_memory.transfer.dates import DateColumn, moment
from lan_memory.transfer.items import Item, Place, Skip, unreadable
from lan_memory.transfer.records import Record, field_of
from lan_memory.transfer.saved_json import saved_values
from lan_memory.transfer.sources import Source
from lan_memory.transfer.talks import (
    Message,
    array_in,
    as_object,
    from_thread,
    numbered_id,
    text_in,
)

_ROLES = {
    **dict.fromkeys(["user", "human", "用户"], "user"),
    **dict.fromkeys(["assistant", "ai", "bot", "gpt", "model", "助手"], "assistant"),
    **dict.fromkeys(["system", "developer", "tool", "function"], ""),
}
_ROLE_FIELDS = ("role", "sender", "from", "speaker", "角色")
_THREAD_FIELDS = ("messages", "conversation", "conversations")
_TAVERN_TIME = re.compile(r" ?@(\d\d?)h ?(\d\d?)m ?(\d\d?)s.*")
_TAVERN_FILES = ("image", "file", "video", "media", "files")


def is_transcript(records: Sequence[Record]) -> bool:
    rows = [row for record in records for row in thread_in(record.cells) or [record.cells]]
    return 2 * sum(_role_of(row) is not None and "memory" not in row for row in rows) > len(rows)


def read_transcript(source: Source, records: Sequence[Record]) -> Iterator[Item]:
    """A row is a message, or else a whole chat that has its own list of them."""
    loose = [record.cells for record in records if not thread_in(record.cells)]
    chats = [(record.cells, thread_in(record.cells)) for record in records]
    for chat, rows in [*chats, ({}, loose)]:
        if rows:
            dates = DateColumn(map(_time_in, rows), source.zone)
            thread = [_message(source, dates, *numbered) for numbered in enumerate(rows)]
            at = moment(_time_in(chat), source.zone) or source.now
            start = JournalEntry(at, app="import", title=text_in(chat, "title"))
            yield from from_thread(source.name, start, thread)


def thread_in(row: Row) -> list[Row]:
    return [as_object(each) for name in _THREAD_FIELDS for each in array_in(row, name)]


def _role_of(row: Row) -> str | None:
    stated = (str(value) for name, value in row.items() if name.strip().lower() in _ROLE_FIELDS)
    return _ROLES.get(next(stated, "").strip().lower())


def _time_in(row: Row) -> object:
    return next((value for name, value in row.items() if field_of(name) == "created_at"), "")


def _message(source: Source, dates: DateColumn, number: int, row: Row) -> Message:
    said = (v for name, v in row.items() if v and (field_of(name) == "content" or name == "parts"))
    content = next(said, "")
    parts = content if isinstance(content, list) else [content]
    texts = [text_in(p, "text") if isinstance(p, dict) else str(p or "") for p in parts]
    text = "\n\n".join(filter(None, texts)).strip()
    others = [
        str(part.get("type")) for part in parts if isinstance(part, dict) and "text" not in part
    ]
    left_out = ["attachment" if re.search("image|file|audio", o) else "hidden" for o in others]
    left_out += ["hidden" for name in ("reasoning_content", "tool_calls") if row.get(name)]
    at = dates.read(_time_in(row), Place(source.name, number + 1, "item"))
    return Message(numbered_id(number, text), _role_of(row) or "", text, at, "", tuple(left_out))


def read_sillytavern(source: Source) -> Iterator[Item]:
    yield from source.encoding_remarks()
    header: Row = {}
    rows: list[Row] = []
    for place, value in saved_values(source.name, source.saved_text()):
        if "mes" in (row := as_object(value)):
            rows.append(row)
        elif row.keys() & {"chat_metadata", "user_name", "character_name"}:
            header = row
        else:
            yield unreadable(place, "no_content" if row else "not_json")
    replies = (row for row in rows if not row.get("is_user") and not row.get("is_system"))
    cast = list(dict.fromkeys(text_in(row, "name") for row in replies))
    named = text_in(header, "character_name").removeprefix("unused")
    character = named or next(filter(None, cast), source.path.stem)
    thread = [_tavern_message(source, number, row, cast) for number, row in enumerate(rows)]
    at = _tavern_time(source, header.get("create_date")) or source.now
    yield Skip("abandoned", character, sum(len(array_in(row, "swipes")[1:]) for row in rows))
    yield from from_thread(
        source.name, JournalEntry(at, app="sillytavern", title=character), thread, character
    )


def _tavern_message(source: Source, number: int, row: Row, cast: list[str]) -> Message:
    """`is_system` also marks a player's message that was only hidden from the model."""
    name, extra = text_in(row, "name"), as_object(row.get("extra"))
    role = "user" if row.get("is_user") else "assistant" if name in cast else ""
    text = (text_in(row, "mes") or text_in(as_object(row["mes"]), "message")).strip()
    left_out = ["attachment" for field in _TAVERN_FILES if extra.get(field)]
    left_out += ["hidden"] * bool(extra.get("reasoning"))
    said = f"{name}: {text}" if text and role == "assistant" and len(cast) > 1 else text
    at = _tavern_time(source, row.get("send_date"))
    return Message(numbered_id(number, text), role, said, at, "", tuple(left_out))


def _tavern_time(source: Source, value: object) -> datetime | None:
    """ISO, milliseconds, `June 1, 2024 3:10pm` or `2024-6-1 @15h 10m 00s`, by its version."""
    text = _TAVERN_TIME.sub(r" \1:\2:\3", str(value or ""))
    return DateColumn(["1/31/2000"], source.zone).read(text, source.name)
