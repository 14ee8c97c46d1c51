"""Reads `mood.jsonl` from its end, so that a long history costs nothing until it is asked for."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

from lan_memory.caller import Origin
from lan_memory.ids import short_hash
from lan_memory.mood.pool import Mood, parse_mood
from lan_memory.runtime.erasure import Reach, Trace
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store.entry import Row
from lan_memory.store.files import Files, explained
from lan_memory.text.encoding import well_formed

MOOD_FILE = "mood.jsonl"

_BLOCK_BYTES = 64 * 1024
_MAX_WHOLE_NUMBER = 2**53


@dataclass(frozen=True)
class MoodRecord:
    """A row of the file. Rows from the JavaScript plugin name no chat, and belong to Lan."""

    id: str
    text: str
    persona: str
    session: str | None
    turn: str | None
    seq: int | None
    ts: int | None
    project: str = ""
    """Empty in older rows, which so belong to no chat's project."""
    turn_id: str = ""
    """Lan's own id for the turn. `turn` is the host's."""

    @property
    def origin(self) -> Origin:
        return Origin(self.session or "", self.turn_id or self.id)

    @property
    def trace(self) -> Trace:
        at = (self.ts or 0) / 1000
        return Trace("mood", self.origin, at, "", self.text, (), bool(self.turn_id), self.project)

    def is_in(self, reach: Reach) -> bool:
        return self.trace.is_in(reach) or reach.phrases.stand_in(self.text)

    @cached_property
    def mood(self) -> Mood:
        return parse_mood(self.text) or Mood(text=self.text)

    def as_json(self) -> Row:
        place = {"persona": self.persona, "session": self.session, "seq": self.seq}
        return {"id": self.id, "ts": self.ts, **place, **self.mood.as_json(), "text": self.text}


def parse_record(line: bytes) -> MoodRecord | None:
    try:
        return record_of(json.loads(line))
    except (ValueError, RecursionError):
        return None


def record_of(row: object) -> MoodRecord | None:
    if not isinstance(row, dict) or not (text := _text(row, "text")):
        return None
    return MoodRecord(
        id=short_hash(f"{row.get('ts')}:{row.get('session')}:{text}"),
        text=text,
        persona=_text(row, "persona") or DEFAULT_PERSONA,
        session=_text(row, "session"),
        turn=_text(row, "turn"),
        seq=_whole_number(row, "seq"),
        ts=_whole_number(row, "ts"),
        project=_text(row, "project") or "",
        turn_id=_text(row, "turn_id") or "",
    )


def newest_lines(files: Files, before: int | None = None) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, last first, with the offset at which it starts."""
    with (
        explained("read", files.root / MOOD_FILE),
        suppress(FileNotFoundError),
        _open(files) as file,
    ):
        size = file.seek(0, io.SEEK_END)
        end, unfinished = min(size, size if before is None else before), b""
        while end > 0:
            start = file.seek(max(end - _BLOCK_BYTES, 0))
            block = file.read(end - start) + unfinished
            lines, offset = block.split(b"\n"), start + len(block) + 1
            # No row is longer than a block, so the rest of such a line is not worth holding.
            unfinished = lines.pop(0)[:_BLOCK_BYTES] if start else b""
            for line in reversed(lines):
                offset -= len(line) + 1
                if line.strip():
                    yield offset, line
            end = start


def _open(files: Files) -> BinaryIO:
    if files.encoding(MOOD_FILE).startswith("utf-8"):
        return (files.root / MOOD_FILE).open("rb")
    return io.BytesIO(well_formed(files.read_text(MOOD_FILE) or "").encode())


def _text(row: Row, field: str) -> str | None:
    value = row.get(field)
    return well_formed(value) if isinstance(value, str) else None


def _whole_number(row: Row, field: str) -> int | None:
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        if abs(number := int(row[field])) < _MAX_WHOLE_NUMBER:
            return number
    return None
