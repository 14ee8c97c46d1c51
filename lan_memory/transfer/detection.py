"""Tells from its content what a file, a folder or a zip holds, and picks the readers."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from lan_memory.chats.journal_format import day_of
from lan_memory.errors import InvalidInputError
from lan_memory.persona.cards import MAX_CARD_BYTES, looks_like_card, read_card
from lan_memory.runtime.erasure import Reach
from lan_memory.store.formats import LAYER_FILES
from lan_memory.transfer import own_formats
from lan_memory.transfer.agent_folders import agent_parts
from lan_memory.transfer.chats import read_chats
from lan_memory.transfer.items import Item, Skip
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.lists import open_list
from lan_memory.transfer.other_tools import read_mcp_memory, read_memsearch, read_shared_memory
from lan_memory.transfer.sources import (
    MAX_IMPORT_BYTES,
    Part,
    Source,
    file_source,
    folder_members,
    reading,
    zip_members,
)
from lan_memory.transfer.transcripts import read_sillytavern

EXPECTED = (
    "Expected a ChatGPT, Claude or DeepSeek export, a SillyTavern chat, an agent's folder or its "
    "SOUL.md, USER.md, MEMORY.md, CLAUDE.md or AGENTS.md, the store of memsearch, Shared Memory or "
    "the MCP memory server, a Lan data directory or export, a character card, or one list: JSONL "
    "or CSV with a `content` field, Markdown, or text with one entry a line."
)
_READ_ALONE = ("pinned.md", "mood.jsonl", "persona.json")
_DIRECTORY_MARKS = ("memory.jsonl", "experience.jsonl", *_READ_ALONE)
_CHAT_KEY = re.compile(r'"(mapping)"\s*:\s*\{|"chat_messages"\s*:\s*\[')
_DEEPSEEK_KEY = re.compile(r'"fragments"\s*:\s*\[')
_TAVERN_KEYS = [re.compile(rf'"{key}"\s*:') for key in ("is_user", "mes")]
_TAVERN_HEADER = re.compile(r'\{\s*"(?:user_name|chat_metadata)"\s*:')
_GRAPH_KEY = re.compile(r'"(?:observations|relationType)"\s*:')
_GRAPH_ROW = re.compile(r'"type"\s*:\s*"(?:entity|relation)"|"entityType"\s*:')
_OPENS_WITH_TIME = re.compile(r"(?:#{1,2} .*\n|\s)*+### \d\d?:\d\d\s*\n")
_JOURNAL_HEADING = re.compile(r"^### \d\d?:\d\d\s*$", re.MULTILINE)
_JOURNAL_MARK = re.compile(r"^(?:\[User\]:|<!-- session:|## Session \d)", re.MULTILINE)
_NOT_A_LIST = {
    "it is empty": r"\A\Z",
    "it is a document or a program": r"(?i)\A(?:<\?xml|<!doctype|<html|%PDF-|\{\\rtf|#!/)",
    "it is binary, or holds a NUL or another control character": r"[\x00-\x08\x0e-\x19]",
}


def detect(
    path: Path, name: str, held: ExitStack, project: str | None, *, is_local: bool
) -> list[Part]:
    """`name` is what the user calls the file. `held` keeps archives open for the readers.

    Where a file `is_local`, and no upload, its folder says which project it belongs to.
    """
    if path.is_dir():
        parts = _collection(folder_members(path, held), path, project)
    else:
        source = file_source(path, name)
        parts = (
            _file(path, source, held, project)
            or agent_parts([source], path.parent if is_local else None, project, is_alone=True)
            or [open_list(source)]
        )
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


def _file(path: Path, source: Source, held: ExitStack, project: str | None) -> list[Part]:
    """Empty for a text that is known only by its name, or is a list."""
    with reading(source.name):
        may_be_card = looks_like_card(path)
    if source.is_zip and not may_be_card:
        members = zip_members(source, held)
        if any(member.name == "xl/workbook.xml" for member in members):
            raise InvalidInputError(f"{source.name} is an Excel workbook. Save it as CSV.")
        return _collection(members, None, project)
    if part := _written_by_program(source):
        return [part]
    # A list may have a tag called "personality", as a card has a field.
    if may_be_card and not _is_list_row(source):
        return [Part("card", source, _read_card)]
    if source.head.startswith(own_formats.MARKDOWN_MARK):
        raise InvalidInputError(f"{source.name} is for reading. Export as JSONL, and import that.")
    if source.path.name.lower() in _READ_ALONE:
        source = replace(source, name=source.path.name.lower())
        return [Part("lan_directory", source, partial(own_formats.read_directory_file, Reach()))]
    for cause, pattern in _NOT_A_LIST.items():
        if re.search(pattern, source.head):
            raise nothing_recognised(source.name, cause)
    return []


def _collection(members: list[Source], folder: Path | None, project: str | None) -> list[Part]:
    """Loose lists are left out: a folder holds many a text that is no list of memories."""
    marks = (m for m in members if m.path.name in _DIRECTORY_MARKS and not _is_graph(m))
    folders = [member.path.parent.parts for member in marks]
    root = "".join(f"{part}/" for part in min(folders, key=len)) if folders else None
    marks_file = next((m for m in members if m.name == f"{root}{LAYER_FILES['forgotten']}"), None)
    forgotten = own_formats.forgotten_in(marks_file) if marks_file else Reach()
    known = {member: part for member in members if (part := _member_part(member, root, forgotten))}
    rest = [member for member in members if member not in known]
    known |= {part.source: part for part in agent_parts(rest, folder, project)}
    return [*known.values(), *(_left_out(member) for member in rest if member not in known)]


def _member_part(member: Source, root: str | None, forgotten: Reach) -> Part | None:
    """`root` is where a Lan data directory begins, if there is one."""
    if root is None or not member.name.startswith(root):
        return _written_by_program(member) if _is_worth_opening(member) else None
    if own_formats.is_directory_file(name := member.name.removeprefix(root)):
        read = partial(own_formats.read_directory_file, forgotten)
        return Part("lan_directory", replace(member, name=name), read)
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
        if not _is_list_row(source) and (part := _known_by_keys(source, head)):
            return part
    is_timed = day_of(source.path.name) and _OPENS_WITH_TIME.match(head)
    if is_timed or (_JOURNAL_HEADING.search(head) and _JOURNAL_MARK.search(head)):
        is_export = head.startswith(own_formats.MARKDOWN_MARK)
        return None if is_export else Part("memsearch", source, read_memsearch)
    return None


def _known_by_keys(source: Source, head: str) -> Part | None:
    if key := _CHAT_KEY.search(head):
        code = "deepseek" if _DEEPSEEK_KEY.search(head) else "chatgpt"
        return Part(code if key[1] else "claude", source, read_chats)
    is_tavern_file = source.path.suffix == ".jsonl" and _TAVERN_HEADER.match(head)
    if is_tavern_file or all(key.search(head) for key in _TAVERN_KEYS):
        return Part("sillytavern", source, read_sillytavern)
    return Part("mcp_memory", source, read_mcp_memory) if _is_graph(source) else None


def _is_graph(source: Source) -> bool:
    """The MCP memory server's file is called `memory.jsonl`, as Lan's is."""
    head = source.head
    return bool(_GRAPH_KEY.search(head) and _GRAPH_ROW.search(head)) and not _is_list_row(source)


def _is_list_row(source: Source) -> bool:
    row = parse_line(source.head.partition("\n")[0])
    return isinstance(row, dict) and bool(row.keys() & {"content", "text", "memory", "memories"})


def _read_card(source: Source) -> Iterator[Item]:
    yield read_card(source.whole(MAX_CARD_BYTES), source.name)
