"""The journals of memsearch, and the store of Shared Memory."""

from collections.abc import Iterator
from dataclasses import replace

from lan_memory.chats.journal_format import JournalEntry, day_of, read_blocks
from lan_memory.clock import system_clock, timestamp
from lan_memory.store.entry import Row
from lan_memory.transfer.dates import moment
from lan_memory.transfer.items import FoundEntry, FoundTurns, Item, Skip
from lan_memory.transfer.json_stream import json_rows
from lan_memory.transfer.records import ORIGIN, tags_of
from lan_memory.transfer.sources import Source


def read_memsearch(source: Source) -> Iterator[Item]:
    entries = []
    for found in journal_entries(source):
        if isinstance(found, Skip):
            yield found
        else:
            entries.append(replace(found, app=found.app or "memsearch"))
    if entries:
        yield FoundTurns(entries, propose=True)


def journal_entries(source: Source) -> Iterator[JournalEntry | Skip]:
    text, _ = source.saved_text()
    day, line = day_of(source.path.name), 1
    for block in read_blocks(text, day):
        place = f"{source.name}, line {line}"
        line += block.raw.count("\n")
        if block.entry:
            yield block.entry
        elif not block.raw.startswith("### "):
            if any(part.strip() and part[0] != "#" for part in block.raw.splitlines()):
                yield Skip("unreadable", f"{place}: the text is under no `### HH:MM` heading")
        elif day:
            yield Skip("empty", place)
        else:
            yield Skip("unreadable", f"{place}: it has no date. Name the file YYYY-MM-DD.md")


def read_shared_memory(source: Source) -> Iterator[Item]:
    for row in json_rows(source):
        if isinstance(row, Skip):
            yield row
        elif not isinstance(row.get("text"), str):
            yield Skip("unreadable", f'{source.name}: {row.get("id", "a row")} has no "text"')
        elif row.get("deletedAt"):
            yield Skip("trashed", str(row.get("id", "")))
        elif row.get("kind") == "message":
            yield Skip("not_a_fact", str(row.get("id", "")))
        else:
            yield FoundEntry("memory", _shared_memory(row))


def _shared_memory(row: Row) -> Row:
    created = _stamp(row.get("createdAt")) or timestamp(system_clock())
    origin = row["source"] if isinstance(row.get("source"), dict) else {}
    stated = {"app": origin.get("app"), "session": origin.get("sessionId")}
    revisions = row["revisions"] if isinstance(row.get("revisions"), list) else []
    history = [
        {"content": old["text"], "created_at": _stamp(old.get("updatedAt")) or created}
        for old in revisions
        if isinstance(old, dict) and isinstance(old.get("text"), str) and old["text"] != row["text"]
    ]
    return {
        "id": row.get("id"),
        "tags": list(dict.fromkeys([*tags_of(row.get("tags")), *tags_of(row.get("kind"))])),
        "content": row["text"].strip(),
        "created_at": created,
        "updated_at": _stamp(row.get("updatedAt")) or created,
        **ORIGIN,
        **{name: value for name, value in stated.items() if value and isinstance(value, str)},
        **({"history": history} if history else {}),
    }


def _stamp(value: object) -> str:
    return timestamp(at) if (at := moment(value)) else ""
