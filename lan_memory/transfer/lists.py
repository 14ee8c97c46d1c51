"""A file that a person saved: JSON, JSONL, CSV, Markdown or plain text, in any usual encoding."""

import json
import re
from collections.abc import Iterator

from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import Layer
from lan_memory.transfer.items import Item, Remark, Skip
from lan_memory.transfer.json_stream import DECODER, parse_line
from lan_memory.transfer.outlines import has_markup, read_outline
from lan_memory.transfer.records import MAX_VALUES, Record, check_count, field_of, to_entries
from lan_memory.transfer.sources import Source
from lan_memory.transfer.tables import find_header, read_table

_OPENS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?\d+\s*,|null|true|false))')
_JSON_LINE = re.compile(r'^\s?\{\s*"', re.MULTILINE)
_FENCED = re.compile(r"\A(\s*)```\w*[ \t]*(\n.*\n)```\s*\Z", re.DOTALL)
_WRAPPERS = ("memories", "items", "entries", "results", "facts", "notes", "data")


def open_list(source: Source) -> tuple[str, Iterator[Item]]:
    """The format's code, and its items."""
    text, encoding = source.saved_text()
    # A list copied from a chat comes in a code fence.
    code, items = _read(source, _FENCED.sub(r"\1\2", text.removesuffix("\x1a")))
    return code, _with_encoding(items, encoding)


def _read(source: Source, text: str) -> tuple[str, Iterator[Item]]:
    name, suffix = source.name, source.path.suffix.lower()
    is_json = _OPENS_JSON.match(text) or len(_JSON_LINE.findall(text[:10_000])) > 1
    is_markdown = suffix in (".md", ".markdown") or has_markup(text)
    if suffix in (".json", ".jsonl", ".ndjson") or (is_json and _has_json(text)):
        return "json", _read_json(source, text)
    is_table = suffix in (".csv", ".tsv") or _is_tabbed(text)
    header = find_header(text, is_table) if is_table or not is_markdown else None
    if header or is_table:
        return "csv", read_table(name, text, header)
    return "markdown" if is_markdown else "text", read_outline(name, text, is_markdown=is_markdown)


def _has_json(text: str) -> bool:
    """A text list may begin with `[[Alice]] likes tea`."""
    return not text.lstrip().startswith("[[") or parse_line(text) is not None


def _is_tabbed(text: str) -> bool:
    """Cells pasted from a spreadsheet, or its "Unicode text"."""
    lines = [line.strip() for line in text[:10_000].split("\n")[:20] if line.strip()]
    return len(lines) > 1 and all(re.match(r"(?![-*•]|\d+[.)]).+\t", line) for line in lines)


def _with_encoding(items: Iterator[Item], encoding: str) -> Iterator[Item]:
    if not encoding.startswith(("utf", "ascii")):
        yield Remark(f"The file was read as {encoding}. If its text looks wrong, save it as UTF-8.")
    yield from items


def _read_json(source: Source, text: str) -> Iterator[Item]:
    if sum(map(text.count, ",[{\n")) > MAX_VALUES:
        raise InvalidInputError(f"{source.name} has over {MAX_VALUES:,} values. Split it up.")
    records: list[Record] = []
    for place, value in _json_values(source.name, text):
        check_count(len(records))
        if isinstance(value, str):
            records.append(Record(place, {"content": value}))
        elif isinstance(value, dict):
            records.append(Record(place, value))
        else:
            yield Skip("unreadable", f"{place}: not a valid JSON object or string")
    layer: Layer = "experience" if source.path.stem.lower() == "experience" else "memory"
    yield from to_entries(records, layer, keep_others=True)


def _json_values(name: str, text: str) -> Iterator[tuple[str, object]]:
    """One document, or one value a line. Only in the latter can a damaged part be passed over."""
    try:
        whole = DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        lines = list(enumerate(text.split("\n"), 1))
        if not any(line.strip()[:1] == "{" and parse_line(line) for _, line in lines):
            _refuse_unless_strings(name, text, error)
        for number, line in lines:
            if line.strip(" \t[]"):
                yield f"{name}, line {number}", parse_line(line)
        return
    yield from ((f"{name}, item {n}", value) for n, value in enumerate(_unwrapped(whole), 1))


def _refuse_unless_strings(name: str, text: str, error: Exception) -> None:
    if not text.lstrip().startswith('"'):
        place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InvalidInputError(
            f"{name} is not valid JSON{place}. Expected an array, or one object a line, such as "
            '{"content": "…", "tags": ["…"]}.'
        ) from error


def _unwrapped(whole: object) -> list[object]:
    if isinstance(whole, list):
        return whole
    if not isinstance(whole, dict):
        return [whole]
    if any(isinstance(whole[key], str) for key in whole if key.lower() == "content"):
        return [whole]
    if lists := [whole[key] for key in whole if key.lower() in _WRAPPERS]:
        return [row for rows in lists for row in (rows if isinstance(rows, list) else [None])]
    # By itself, a "description" or a "value" is more likely a program's settings than a memory.
    named = (key for key in whole if key.lower() not in ("description", "value", "body"))
    return [whole if any(field_of(key) == "content" for key in named) else None]
