"""Writes everything out: as JSONL, which an import restores exactly, or as Markdown to read."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pydantic import ValidationError

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.chats.bond import BOND_FOLDER, Bond
from lan_memory.chats.chats import Chats
from lan_memory.chats.focus import FOCUS_FILE, FocusNotes
from lan_memory.chats.journal import Journal
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.mood.log import MOOD_FILE, record_of
from lan_memory.runtime.data_dir import file_names, place_of
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.preparing import prepared
from lan_memory.store import Store
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Layer, Row
from lan_memory.store.formats import row_id
from lan_memory.text.encoding import dump_json, json_file, well_formed
from lan_memory.transfer.forgotten import notes_without
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.own_formats import KIND, MARKDOWN_MARK, TURN_TEXTS, is_carried_file

Format = Literal["jsonl", "markdown"]

_TITLES: dict[Layer, str] = {
    "pinned": "Pins",
    "memory": "Memories",
    "experience": "Experience",
    "inbox": "Proposals in the inbox",
}
_CHUNK_CHARACTERS = 2**16
_INLINE_MARKUP = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"^([ \t]*(?:\d+(?=[.)](?:\s|$)))?)([#>+=|-]|(?<=\d)[.)])", re.MULTILINE)


class Exporter:
    def __init__(self, store: Store, journal: Journal, chats: Chats, forgotten: Forgotten) -> None:
        self._chats = chats
        self._store, self._journal, self._forgotten = store, journal, forgotten

    def export(self, form: Format = "jsonl", *, chats: bool = True) -> Iterator[bytes]:
        """The entries are those of one moment. Chats are streamed after them, with no lock held."""
        store = self._store
        with prepared(store, lambda: {n: list(store.entries(n)) for n in ENTRY_LAYERS}) as entries:
            pass
        if form == "jsonl":
            return _chunks(self._jsonl(entries, chats))
        return _chunks(_markdown(entries, self._turns() if chats else iter(())))

    def _jsonl(self, entries: dict[Layer, list[Entry]], chats: bool) -> Iterator[str]:
        for layer, listed in entries.items():
            for entry in listed:
                is_known_by_row = row_id(layer, entry.row) == entry.id or layer == "pinned"
                yield _line(layer, entry.row if is_known_by_row else entry.as_row())
        for name in self._carried_files():
            stored = self._store.files.read_text(name) or ""
            text = notes_without(name, stored, self._forgotten.reach)
            if text := text if chats else _without_chats(name, text):
                yield _line("file", {"name": name, "text": text})
        if chats:
            yield from self._of_chats()

    def _of_chats(self) -> Iterator[str]:
        for line in self._store.files.lines(MOOD_FILE):
            record = record_of(row := parse_line(line))
            is_forgotten = record and record.trace.is_in(self._forgotten.reach)
            if isinstance(row, dict) and not is_forgotten:
                yield _line("mood", row)
        for chat in sorted(self._chats.newest_first(), key=lambda chat: chat.session):
            if (is_off_record := self._chats.is_off_record(chat.session)) or chat.turns:
                yield _line("chat", chat.model_dump() | {"off_record": is_off_record})
        for turn in self._turns():
            texts = {name: text for name in TURN_TEXTS if (text := getattr(turn, name))}
            yield _line("turn", {"at": turn.at.isoformat(timespec="minutes"), **texts})

    def _carried_files(self) -> list[str]:
        names = (name for name in file_names(self._store.root) if place_of(name).exported)
        return sorted(filter(is_carried_file, names))

    def _turns(self) -> Iterator[JournalEntry]:
        daily = self._journal.daily_files()
        imported = [path for path in self._journal.files() if path not in daily]
        for path in [*imported, *reversed(daily)]:
            entries, forgotten = self._journal.entries(path), self._forgotten.reach
            yield from (entry for entry in entries if not entry.trace.is_in(forgotten))


def _without_chats(name: str, text: str) -> str:
    """A bond keeps its first day, and the focus only the notes that were made in no chat."""
    try:
        if name == FOCUS_FILE:
            notes = FocusNotes.validate_json(text).items()
            typed = {project: note for project, note in notes if not (note.session or note.auto)}
            return json_file(FocusNotes.dump_python(typed)) if typed else ""
        if name.startswith(f"{BOND_FOLDER}/"):
            return json_file(Bond(met=Bond.model_validate_json(text).met).model_dump())
    except ValidationError:
        return ""
    return text


def _line(kind: str, row: Row) -> str:
    return dump_json({KIND: kind} | row | {KIND: kind}) + "\n"


def _chunks(texts: Iterator[str]) -> Iterator[bytes]:
    pending = ""
    for text in texts:
        pending += text
        if len(pending) >= _CHUNK_CHARACTERS:
            yield well_formed(pending).encode()
            pending = ""
    yield well_formed(pending).encode()


def _markdown(entries: dict[Layer, list[Entry]], turns: Iterator[JournalEntry]) -> Iterator[str]:
    yield f"{MARKDOWN_MARK}\n\n# Lan memory\n"
    for layer, listed in entries.items():
        if listed:
            yield f"\n## {_TITLES[layer]} ({len(listed):,})\n\n"
            yield from map(_bullet, listed)
    for number, (_, chat) in enumerate(groupby(turns, lambda turn: turn.session)):
        for position, turn in enumerate(chat):
            if not position:
                title = _text(" ".join((turn.title or turn.app or "Chat").split()))
                yield "\n## Chats\n" * (not number) + f"\n### {turn.at:%Y-%m-%d} {title}\n"
            sides = {f"User, {turn.at:%H:%M}": turn.user, "Reply": turn.reply, "Notes": turn.notes}
            yield from (f"\n**{who}:** {_text(text)}\n" for who, text in sides.items() if text)


def _bullet(entry: Entry) -> str:
    project = "" if entry.scope == GLOBAL_SCOPE else f"project {entry.scope}"
    details = "; ".join(filter(None, [", ".join(entry.tags), project, entry.created_at[:10]]))
    line = _text(entry.content).replace("\n", "\n  ")
    line += f" *({_text(' '.join(details.split()))})*" if details else ""
    earlier = [_text(" ".join(wording.split())) for wording in entry.wordings[1:]]
    return f"- {line}\n" + "".join(f"  - Earlier: {wording}\n" for wording in earlier)


def _text(text: str) -> str:
    """Stored text must show as text: no HTML, no image that loads, no heading of its own."""
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", "\n".join(text.strip().splitlines()))
    return _BLOCK_MARKUP.sub(r"\1\\\2", escaped)
