"""The journals of memsearch, and the stores of Shared Memory and the MCP memory server."""

from collections.abc import Iterator
from dataclasses import replace

from lan_memory.chats.journal_format import JournalEntry, day_of, read_blocks
from lan_memory.clock import timestamp
from lan_memory.store.entry import Row
from lan_memory.transfer.dates import moment
from lan_memory.transfer.items import FoundEntry, FoundTurns, Item, Place, Skip, unreadable
from lan_memory.transfer.json_stream import json_rows
from lan_memory.transfer.records import memory_row, tags_of
from lan_memory.transfer.saved_json import saved_values
from lan_memory.transfer.sources import Source
from lan_memory.transfer.talks import array_in, as_object, text_in


def read_memsearch(source: Source) -> Iterator[Item]:
    yield from source.encoding_remarks()
    entries = []
    for found in journal_entries(source):
        if isinstance(found, Skip):
            yield found
        else:
            entries.append(replace(found, app=found.app or "memsearch"))
    if entries:
        yield FoundTurns(entries, propose=True)


def journal_entries(source: Source) -> Iterator[JournalEntry | Skip]:
    text = source.saved_text()
    day, line = day_of(source.path.name), 1
    for block in read_blocks(text, day):
        place = Place(source.name, line)
        line += block.raw.count("\n")
        if block.entry:
            yield block.entry
        elif not block.raw.startswith("### "):
            if any(part.strip() and part[0] != "#" for part in block.raw.splitlines()):
                yield unreadable(place, "loose_text")
        elif day:
            yield Skip("empty", place)
        else:
            yield unreadable(place, "no_day")


def read_shared_memory(source: Source) -> Iterator[Item]:
    for row in json_rows(source):
        if isinstance(row, Skip):
            yield row
        elif not isinstance(row.get("text"), str):
            yield unreadable(f"{source.name} {row.get('id', '')}", "no_content")
        elif row.get("deletedAt"):
            yield Skip("trashed", str(row.get("id", "")))
        elif row.get("kind") == "message":
            yield Skip("not_a_fact", str(row.get("id", "")))
        else:
            yield FoundEntry("memory", _shared_memory(row, timestamp(source.now)))


def read_mcp_memory(source: Source) -> Iterator[Item]:
    """Its file, or the graph that its `read_graph` tool gives."""
    yield from source.encoding_remarks()
    now = timestamp(source.now)
    for place, value in saved_values(source.name, source.saved_text()):
        graph = as_object(value)
        listed = [*array_in(graph, "entities"), *array_in(graph, "relations")]
        for row in map(as_object, listed or [graph]):
            facts, tags = _graph_facts(row), tags_of(row.get("entityType"))
            yield from (FoundEntry("memory", memory_row(fact, tags, now)) for fact in facts)
            if not facts:
                yield unreadable(place, "unknown_row" if row else "not_json")
            elif not all(isinstance(each, str) for each in array_in(row, "observations")):
                yield unreadable(place, "no_content")


def _graph_facts(row: Row) -> list[str]:
    relation = [text_in(row, field) for field in ("from", "relationType", "to")]
    if all(relation):
        return [" ".join(relation)]
    name, stated = text_in(row, "name"), row.get("observations")
    listed = stated if isinstance(stated, list) else [stated]
    observations = [each for each in listed if isinstance(each, str) and each.strip()]
    facts = filter(None, observations or [text_in(row, "entityType")])
    return [f"{name}: {fact}" for fact in facts] if name else []


def _shared_memory(row: Row, now: str) -> Row:
    created = _stamp(row.get("createdAt")) or now
    origin = row["source"] if isinstance(row.get("source"), dict) else {}
    stated = {"app": origin.get("app"), "session": origin.get("sessionId")}
    revisions = row["revisions"] if isinstance(row.get("revisions"), list) else []
    history = [
        {"content": old["text"], "created_at": _stamp(old.get("updatedAt")) or created}
        for old in revisions
        if isinstance(old, dict) and isinstance(old.get("text"), str) and old["text"] != row["text"]
    ]
    tags = list(dict.fromkeys([*tags_of(row.get("tags")), *tags_of(row.get("kind"))]))
    return {
        "id": row.get("id"),
        **memory_row(row["text"], tags, created, _stamp(row.get("updatedAt"))),
        **{name: value for name, value in stated.items() if value and isinstance(value, str)},
        **({"history": history} if history else {}),
    }


def _stamp(value: object) -> str:
    return timestamp(at) if (at := moment(value)) else ""
