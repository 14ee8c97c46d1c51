"""Tells from its content what a file, a folder or a zip holds, and picks the readers."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lan_memory.chats.journal_format import day_of
from lan_memory.errors import InvalidInputError
from lan_memory.persona.cards import MAX_CARD_BYTES, looks_like_card, read_card
from lan_memory.transfer import own_formats
from lan_memory.transfer.chats import read_chats
from lan_memory.transfer.items import Item, Skip
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.lists import open_list
from lan_memory.transfer.other_tools import read_memsearch, read_shared_memory
from lan_memory.transfer.sources import (
    MAX_IMPORT_BYTES,
    Source,
    file_source,
    folder_members,
    reading,
    zip_members,
)

FORMATS = {
    "chatgpt": "ChatGPT export",
    "claude": "Claude export",
    "memsearch": "memsearch journal",
    "shared_memory": "Shared Memory store",
    "lan_directory": "Lan data",
    "lan_export": "Lan export",
    "json": "JSON list",
    "csv": "CSV list",
    "markdown": "Markdown list",
    "text": "text list",
    "card": "character card",
}
EXPECTED = (
    "Expected a ChatGPT or Claude export, memsearch journals, a Shared Memory store, a Lan data "
    "directory or export, a character card, or one list: JSONL or CSV with a `content` field, "
    "Markdown, or text with one entry a line."
)
_READ_ALONE = ("pinned.md", "mood.jsonl", "persona.json")
_DIRECTORY_MARKS = ("memory.jsonl", "experience.jsonl", *_READ_ALONE)
_CHAT_KEY = re.compile(r'"(mapping)"\s*:\s*\{|"chat_messages"\s*:\s*\[')
_JOURNAL_HEADING = re.compile(r"^### \d\d?:\d\d\s*$", re.MULTILINE)
_JOURNAL_MARK = re.compile(r"^(?:\[User\]:|<!-- session:|## Session \d)", re.MULTILINE)
_NOT_A_LIST = {
    "it is empty": r"\A\Z",
    "it is a document or a program": r"(?i)\A(?:<\?xml|<!doctype|<html|%PDF-|\{\\rtf|#!/)",
    "it is binary, or holds a NUL or another control character": r"[\x00-\x08\x0e-\x19]",
}


class Part(NamedTuple):
    """A file to read. `code` is a key of `FORMATS`, and is empty for a file that is left out."""

    code: str
    source: Source
    read: Callable[[Source], Iterator[Item]]


def detect(path: Path, name: str, held: ExitStack) -> list[Part]:
    """`name` is what the user calls the file. `held` keeps archives open for the readers."""
    if path.is_dir():
        parts = _collection(folder_members(path, held))
    else:
        parts = _file(path, file_source(path, name), held)
    if not any(part.code for part in parts):
        raise nothing_recognised(name)
    if sum(part.source.size for part in parts if part.code) > MAX_IMPORT_BYTES:
        raise InvalidInputError(
            f"{name} holds over {MAX_IMPORT_BYTES >> 30} GB to read. Import its files one by one."
        )
    return parts


def nothing_recognised(name: str, cause: str = "") -> InvalidInputError:
    cause = f" ({cause})" if cause else ""
    return InvalidInputError(f"Nothing in {name} was recognised{cause}. {EXPECTED}")


def _file(path: Path, source: Source, held: ExitStack) -> list[Part]:
    with reading(source.name):
        may_be_card = looks_like_card(path)
    if source.is_zip and not may_be_card:
        members = zip_members(source, held)
        if any(member.name == "xl/workbook.xml" for member in members):
            raise InvalidInputError(f"{source.name} is an Excel workbook. Save it as CSV.")
        return _collection(members)
    if part := _written_by_program(source):
        return [part]
    # A list may have a tag called "personality", as a card has a field.
    if may_be_card and not _is_list_row(source):
        return [Part("card", source, _read_card)]
    if source.head.startswith(own_formats.MARKDOWN_MARK):
        raise InvalidInputError(f"{source.name} is for reading. Export as JSONL, and import that.")
    if source.path.name.lower() in _READ_ALONE:
        source = replace(source, name=source.path.name.lower())
        return [Part("lan_directory", source, own_formats.read_directory_file)]
    for cause, pattern in _NOT_A_LIST.items():
        if re.search(pattern, source.head):
            raise nothing_recognised(source.name, cause)
    code, items = open_list(source)
    return [Part(code, source, lambda _: items)]


def _collection(members: list[Source]) -> list[Part]:
    """Loose lists are left out: a folder holds many a text that is no list of memories."""
    folders = [
        member.path.parent.parts for member in members if member.path.name in _DIRECTORY_MARKS
    ]
    root = "".join(f"{part}/" for part in min(folders, key=len)) if folders else None
    return [_member_part(member, root) or _left_out(member) for member in members]


def _member_part(member: Source, root: str | None) -> Part | None:
    """`root` is where a Lan data directory begins, if there is one."""
    if root is None or not member.name.startswith(root):
        return _written_by_program(member) if _is_worth_opening(member) else None
    if own_formats.is_directory_file(name := member.name.removeprefix(root)):
        return Part("lan_directory", replace(member, name=name), own_formats.read_directory_file)
    return None


def _is_worth_opening(member: Source) -> bool:
    """Shared Memory keeps its API token in `runtime.json`."""
    path = member.path
    return path.suffix.lower() in (".json", ".jsonl", ".md") and path.name != "runtime.json"


def _left_out(member: Source) -> Part:
    return Part("", member, lambda source: iter([Skip("other_file", source.name)]))


def _written_by_program(source: Source) -> Part | None:
    head = source.head
    if head.startswith(("[", "{")):
        rows = [row for line in head.split("\n")[:20] if isinstance(row := parse_line(line), dict)]
        if head.startswith(f'{{"{own_formats.KIND}"') or any(own_formats.KIND in r for r in rows):
            return Part("lan_export", source, own_formats.read_export)
        if any(row.keys() >= {"id", "kind", "text"} for row in rows):
            return Part("shared_memory", source, read_shared_memory)
        if (key := _CHAT_KEY.search(head)) and not any("content" in row for row in rows):
            return Part("chatgpt" if key[1] else "claude", source, read_chats)
    if _JOURNAL_HEADING.search(head) and (day_of(source.path.name) or _JOURNAL_MARK.search(head)):
        is_export = head.startswith(own_formats.MARKDOWN_MARK)
        return None if is_export else Part("memsearch", source, read_memsearch)
    return None


def _is_list_row(source: Source) -> bool:
    row = parse_line(source.head.partition("\n")[0])
    return isinstance(row, dict) and bool(row.keys() & {"content", "text", "memory", "memories"})


def _read_card(source: Source) -> Iterator[Item]:
    yield read_card(source.whole(MAX_CARD_BYTES), source.name)
