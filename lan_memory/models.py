"""The records that every part shares."""

import hashlib
import json
import os
import re
import secrets
import string
import sys
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from lan_memory.errors import InvalidInputError

MemoryLayer = Literal["pinned", "memory", "experience"]
Layer = Literal["pinned", "memory", "experience", "inbox"]
MEMORY_LAYERS: tuple[MemoryLayer, ...] = ("pinned", "memory", "experience")
Row = dict[str, Any]
GLOBAL_SCOPE = "global"
PROJECT_ID = re.compile(r".+-[0-9a-f]{8}")
MAX_ID_CHARACTERS = 1000
MAX_PATH_CHARACTERS = 4096

_BASE_36 = string.digits + string.ascii_lowercase


@dataclass(frozen=True)
class Caller:
    """Who asks for an operation. `project` is a `project_id`; a bare undo skips `automatic`."""

    app: str = "python"
    session: str | None = None
    project: str | None = None
    subagent: bool = False
    automatic: bool = False


@dataclass(frozen=True)
class Entry:
    """A stored row, exactly as its file has it. The properties forgive hand edits."""

    layer: Layer
    id: str
    row: Row

    @property
    def content(self) -> str:
        return self.text("content")

    @property
    def tags(self) -> list[str]:
        """A memory's tags, a pin's tag or an experience's category."""
        tags = self.row.get({"pinned": "tag", "experience": "category"}.get(self.layer, "tags"))
        listed = tags if isinstance(tags, list) else [tags]
        return [well_formed(str(tag)) for tag in listed if tag not in (None, "")]

    @property
    def scope(self) -> str:
        return self.text("scope") or GLOBAL_SCOPE

    @property
    def created_at(self) -> str:
        return self.text("created_at")

    @property
    def wordings(self) -> list[str]:
        """The content, then what it said before a merge or a correction."""
        earlier = [*self.earlier("merged_from"), *self.earlier("history")]
        return list(dict.fromkeys([self.content, *(well_formed(r["content"]) for r in earlier)]))

    def earlier(self, field: Literal["merged_from", "history"]) -> list[Row]:
        rows = self.row.get(field)
        return [row for row in rows if has_content(row)] if isinstance(rows, list) else []

    def text(self, field: str) -> str:
        value = self.row.get(field)
        return well_formed(value) if isinstance(value, str) else ""

    def as_row(self) -> Row:
        """The row with the id that Lan knows it by, which a hand-written row may lack."""
        return {"id": self.id} | self.row | {"id": self.id}


def has_content(row: object) -> bool:
    return isinstance(row, dict) and isinstance(row.get("content"), str)


def well_formed(text: str) -> str:
    """Replace half an emoji, which JavaScript leaves behind when it cuts a string."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def dump_json(value: object, indent: int | None = None) -> str:
    """JSON that UTF-8 can always encode: half an emoji stays an escape. Compact by default."""
    separators = None if indent else (",", ":")
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    return text.encode("utf-8", "backslashreplace").decode()


def stored_forms(texts: Iterable[str]) -> set[str]:
    """How the texts are spelled in a file: as they are, and inside a JSON string."""
    return {form for text in texts for form in (text, dump_json(text)[1:-1])}


def short_hash(text: str, length: int = 16) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def fingerprint(content: str) -> str:
    """Equal for texts that differ only in case or spacing."""
    return short_hash(" ".join(content.casefold().split()))


def caseless_path(path: str) -> str:
    """Equal for the spellings that macOS takes for one name: any case, accents composed or not."""
    return unicodedata.normalize("NFC", path).lower()


def project_id(workspace: str | os.PathLike[str]) -> str:
    """A workspace's name, plus a hash of its path to tell namesakes apart."""
    if len(text := os.fspath(workspace)) > MAX_PATH_CHARACTERS or "\0" in text:
        raise InvalidInputError(
            f"A workspace is a folder's path, of at most {MAX_PATH_CHARACTERS:,} characters."
        )
    if PureWindowsPath(workspace).drive and not Path(workspace).is_absolute():
        path = str(PureWindowsPath(workspace)).lower()  # From Windows, to a Lan elsewhere.
        name = PureWindowsPath(path).name
    else:
        path = os.path.normcase(os.path.realpath(workspace))
        path = caseless_path(path) if sys.platform == "darwin" else path
        name = Path(path).name
    return f"{well_formed(name) or 'root'}-{short_hash(path, 8)}"


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_seconds(stamp: str) -> float | None:
    """`None` for a missing or garbled time. One typed without a zone is local."""
    try:
        return datetime.fromisoformat(stamp.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def local_moment(stamp: str) -> datetime | None:
    """`None` too for a time that this system cannot show: on Windows, any before 1970."""
    seconds = epoch_seconds(stamp)
    try:
        return None if seconds is None else datetime.fromtimestamp(seconds)
    except (ValueError, OverflowError, OSError):
        return None


def now() -> str:
    return timestamp(datetime.now(UTC))


def new_id() -> str:
    """Epoch milliseconds in base 36, a hyphen and six random characters."""
    milliseconds, digits = time.time_ns() // 1_000_000, ""
    while milliseconds:
        milliseconds, digit = divmod(milliseconds, 36)
        digits = _BASE_36[digit] + digits
    return f"{digits}-{''.join(secrets.choice(_BASE_36) for _ in range(6))}"
