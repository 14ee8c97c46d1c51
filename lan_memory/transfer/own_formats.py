"""Lan's own data: a data directory (the JavaScript plugin's too), and the JSONL export."""

import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime

from lan_memory.chats.focus import FOCUS_FILE
from lan_memory.chats.journal import IMPORTED_FOLDER, JOURNAL_FOLDER, SUMMARIES_FOLDER
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.mood.log import MOOD_FILE
from lan_memory.projects.links import ATTACHED_FILE
from lan_memory.runtime.erasure import Reach
from lan_memory.runtime.forgotten import reach_of
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Layer, Row, has_content
from lan_memory.store.formats import LAYER_FILES, read_blocks
from lan_memory.transfer.forgotten import without
from lan_memory.transfer.items import (
    FoundChat,
    FoundEntry,
    FoundFile,
    FoundMood,
    FoundTurns,
    Item,
    Place,
    Skip,
    unreadable,
)
from lan_memory.transfer.json_stream import json_rows, parse_line
from lan_memory.transfer.other_tools import journal_entries
from lan_memory.transfer.sources import Source

KIND = "lan_export"
"""The field that says what a line of the export is. The rest of the line is the stored row."""
MARKDOWN_MARK = "<!-- Exported by Lan for reading. Export as JSONL to import. -->"
TURN_TEXTS = [field.name for field in fields(JournalEntry) if field.name != "at"]

_LAYERS: dict[str, Layer] = {LAYER_FILES[layer]: layer for layer in ENTRY_LAYERS}
_PERSONA_FILE = re.compile(
    r"(?:persona|casting)\.json|(?:personas/(?:cards/|lore/|lore-edits/)?|bond/)"
    r'(?!\.)[^/\\:*?"<>|\x00-\x1f\ud800-\udfff]{1,100}\.json'
)
_JOURNAL_FILE = re.compile(rf"(?:{JOURNAL_FOLDER}|{IMPORTED_FOLDER}|{SUMMARIES_FOLDER})/.+\.md")


def is_carried_file(name: str) -> bool:
    """The only names that an import takes from its source, so none can lead anywhere else."""
    return name in (FOCUS_FILE, ATTACHED_FILE) or bool(_PERSONA_FILE.fullmatch(name))


def is_directory_file(name: str) -> bool:
    is_journal = bool(_JOURNAL_FILE.fullmatch(name))
    return name in _LAYERS or name == MOOD_FILE or is_journal or is_carried_file(name)


def forgotten_in(marks: Source) -> Reach:
    rows = (row for row in json_rows(marks) if not isinstance(row, Skip))
    return reach_of([Entry("forgotten", "", row) for row in rows])


def read_directory_file(forgotten: Reach, source: Source) -> Iterator[Item]:
    """`source.name` is relative to the data directory."""
    for item in _directory_items(source):
        yield without(item, forgotten) or Skip("forgotten_there", source.name)


def _directory_items(source: Source) -> Iterator[Item]:
    name = source.name
    if _LAYERS.get(name) == "pinned":
        yield from read_pins(source)
    elif is_carried_file(name):
        yield _file(name, source.saved_text() if source.size else "")
    elif name.endswith(".md"):
        for found in journal_entries(source):
            yield found if isinstance(found, Skip) else FoundTurns([found])
    else:
        for row in json_rows(source):
            yield row if isinstance(row, Skip) else _row(_LAYERS.get(name, "mood"), row, name)


def read_pins(source: Source) -> Iterator[Item]:
    yield from source.encoding_remarks()
    text, line = source.saved_text(), 1
    for block in read_blocks("pinned", re.findall(r".*\n|.+", text)):
        if block.row:
            yield FoundEntry("pinned", block.row)
        elif block.problem:
            yield unreadable(Place(source.name, line), "bad_pin")
        elif block.raw.strip():
            yield Skip("heading", block.raw)
        line += block.raw.count("\n")


def read_export(source: Source) -> Iterator[Item]:
    for row in json_rows(source):
        yield row if isinstance(row, Skip) else _row(str(row.pop(KIND, "")), row, source.name)


def _row(kind: str, row: Row, place: str) -> Item:
    if kind == "pinned" and has_content(row):
        return FoundEntry("pinned", {"tag": row.get("tag") or "", "content": row["content"]})
    if kind in ENTRY_LAYERS and has_content(row):
        return FoundEntry(kind, row)
    if kind == "mood" and isinstance(row.get("text"), str) and row["text"]:
        return FoundMood(row)
    if kind == "file" and isinstance(row.get("text"), str):
        return _file(str(row.get("name")), row["text"])
    if kind == "turn":
        return _turn(row, place)
    return FoundChat(row) if kind == "chat" else unreadable(place, "unknown_row")


def _file(name: str, text: str) -> Item:
    if not is_carried_file(name):
        return Skip("other_file", name)
    if not isinstance(parse_line(text), dict):
        return unreadable(name, "not_json")
    return FoundFile(name, text)


def _turn(row: Row, place: str) -> Item:
    texts = {name: row[name] for name in TURN_TEXTS if isinstance(row.get(name), str)}
    try:
        at = datetime.fromisoformat(str(row.get("at")))
    except ValueError:
        return unreadable(place, "no_time")
    entry = JournalEntry(at, **texts)
    return FoundTurns([entry]) if entry.text.strip() else Skip("empty", place)
