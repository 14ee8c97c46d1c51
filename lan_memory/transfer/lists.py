"""A file that a person saved: JSON, JSONL, CSV, Markdown or plain text, in any usual encoding."""

import re
from collections.abc import Iterator
from itertools import chain

from lan_memory.store.entry import Layer
from lan_memory.transfer.items import Item, Place, Skip, unreadable
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.markdown import SEPARATOR, has_markup, read_markdown
from lan_memory.transfer.records import Record, check_count, field_of, to_entries
from lan_memory.transfer.saved_json import saved_values, unfenced
from lan_memory.transfer.sources import Part, Source
from lan_memory.transfer.tables import find_header, read_table
from lan_memory.transfer.transcripts import is_transcript, read_transcript, thread_in

_OPENS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?\d+\s*,|null|true|false))')
_JSON_LINE = re.compile(r'^\s?\{\s*"', re.MULTILINE)
_WRAPPERS = ("memories", "items", "entries", "results", "facts", "notes", "data")


def open_list(source: Source) -> Part:
    """Only its rows tell whether it lists memories or the messages of a chat."""
    code, rows = _read(source, unfenced(source.saved_text()))
    records, skips = list[Record](), list[Skip]()
    for row in rows:
        if isinstance(row, Skip):
            skips.append(row)
        else:
            records.append(row)
        check_count(len(records))
    is_chat, remarks = is_transcript(records), list(source.encoding_remarks())
    layer: Layer = "experience" if code == "json" and _is_experience(source) else "memory"

    def read(timed: Source) -> Iterator[Item]:
        if is_chat:
            return chain(remarks, skips, read_transcript(timed, records))
        return chain(remarks, skips, to_entries(timed, records, layer, keep_others=code == "json"))

    return Part("messages" if is_chat else code, source, read)


def _is_experience(source: Source) -> bool:
    return source.path.stem.lower() == "experience"


def _read(source: Source, text: str) -> tuple[str, Iterator[Record | Skip]]:
    name, suffix = source.name, source.path.suffix.lower()
    is_markdown = suffix in (".md", ".markdown") or has_markup(text) or bool(SEPARATOR.search(text))
    has_json_lines = not is_markdown and len(_JSON_LINE.findall(text[:10_000])) > 1
    is_json = _OPENS_JSON.match(text) or has_json_lines
    if suffix in (".json", ".jsonl", ".ndjson") or (is_json and _has_json(text)):
        return "json", _read_json(name, text)
    is_table = suffix in (".csv", ".tsv") or _is_tabbed(text)
    header = find_header(text, is_table) if is_table or not is_markdown else None
    if header or is_table:
        return "csv", read_table(name, text, header)
    return "markdown" if is_markdown else "text", read_markdown(name, text, is_markdown=is_markdown)


def _has_json(text: str) -> bool:
    """A text list may begin with `[[Alice]] likes tea`."""
    return not text.lstrip().startswith("[[") or parse_line(text) is not None


def _is_tabbed(text: str) -> bool:
    """Cells pasted from a spreadsheet, or its "Unicode text"."""
    lines = [line.strip() for line in text[:10_000].split("\n")[:20] if line.strip()]
    return len(lines) > 1 and all(re.match(r"(?![-*•]|\d+[.)]).+\t", line) for line in lines)


def _read_json(name: str, text: str) -> Iterator[Record | Skip]:
    values = list(saved_values(name, text))
    if len(values) == 1 and text.lstrip()[:1] == "{" and isinstance(whole := values[0][1], dict):
        values = [(Place(name, n, "item"), row) for n, row in enumerate(_unwrapped(whole), 1)]
    for place, value in values:
        if isinstance(value, str):
            yield Record(place, {"content": value})
        elif isinstance(value, dict):
            yield Record(place, value)
        else:
            yield unreadable(place, "not_json")


def _unwrapped(whole: dict[str, object]) -> list[object]:
    has_text = any(isinstance(whole[key], str) for key in whole if key.lower() == "content")
    if has_text or thread_in(whole):
        return [whole]
    if lists := [whole[key] for key in whole if key.lower() in _WRAPPERS]:
        return [row for rows in lists for row in (rows if isinstance(rows, list) else [None])]
    # By itself, a "description" or a "value" is more likely a program's settings than a memory.
    named = (key for key in whole if key.lower() not in ("description", "value", "body"))
    return [whole if any(field_of(key) == "content" for key in named) else None]
