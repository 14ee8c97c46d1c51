"""The files of an import: one file, or those in a folder or a zip. Nothing is ever unpacked."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from lan_memory.clock import Clock, Zone, zone_of
from lan_memory.errors import InvalidInputError
from lan_memory.text.encoding import well_formed
from lan_memory.transfer.items import Item, Remark

MAX_IMPORT_BYTES = 4 * 2**30
"""Of an upload, and of all the files that are read, once unpacked."""
MAX_FILES = 100_000
MAX_WHOLE_BYTES = 64 * 2**20
"""Of a file that is read at once: a list, or a day of a journal."""

_HEAD_BYTES = 256 * 1024
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
# The other methods of zip can inflate a few bytes into gigabytes in one step.
_STREAMED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_LIST_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", "gb18030", "cp1252"]
# Any bytes pass for Windows-1252, which the library may rank first. Few fit these by chance.
_PREFERRED = ("utf_8", "gb2312")
_HIDDEN_HOMES = (".memsearch", ".dsh", ".claude", ".openclaw", ".hermes")


@dataclass(frozen=True)
class Source:
    """`name` is relative to the folder or zip. `advance` hears of each read, in bytes.

    The importer adds the user's `clock` before a reader is given the source.
    """

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    advance: Callable[[int], None] = lambda _: None
    clock: Clock | None = None

    @cached_property
    def now(self) -> datetime:
        assert self.clock
        return self.clock()

    @property
    def zone(self) -> Zone:
        return zone_of(lambda: self.now)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def first_bytes(self) -> bytes:
        with reading(self.name), self.open() as file:
            return file.read(_HEAD_BYTES)

    @property
    def head(self) -> str:
        """Enough of the text to tell the format by."""
        start = self.first_bytes
        return start.decode(json.detect_encoding(start), "replace").replace("\r", "\n").strip()

    @property
    def is_zip(self) -> bool:
        return self.first_bytes.startswith(_ZIP_SIGNATURES)

    @contextmanager
    def stream(self, encoding: str = "") -> Iterator[IO[str]]:
        """By default the Unicode that a program wrote. Bytes that are not text are surrogates."""
        encoding = encoding or json.detect_encoding(self.first_bytes)
        with reading(self.name), self.open() as file:
            metered = io.BufferedReader(_Metered(file, self.advance), _HEAD_BYTES)
            yield io.TextIOWrapper(metered, encoding, "surrogateescape")

    def whole(self, limit: int = MAX_WHOLE_BYTES) -> bytes:
        if self.size > limit:
            raise InvalidInputError(f"{self.name} is over {limit >> 20} MB. Split it up.")
        with reading(self.name), self.open() as file:
            return file.read(limit)

    @cached_property
    def encoding(self) -> str:
        """That in which an editor or a spreadsheet saved it."""
        from charset_normalizer import from_bytes

        matches = from_bytes(self.whole(), threshold=10, cp_isolation=_LIST_ENCODINGS)
        if not matches:
            raise InvalidInputError(f"{self.name} is not readable text. Save it as UTF-8.")
        match = max(matches, key=lambda m: [e in m.could_be_from_charset for e in _PREFERRED])
        return match.encoding.replace("gb2312", "gb18030")  # Windows maps `—` as the latter.

    def saved_text(self) -> str:
        text = self.whole().decode(self.encoding).removeprefix("\ufeff").removesuffix("\x1a")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def encoding_remarks(self) -> Iterator[Remark]:
        if not self.encoding.startswith(("utf", "ascii")):
            yield Remark("encoding", {"file": self.name, "encoding": self.encoding})


Reader = Callable[[Source], Iterator[Item]]


class Part(NamedTuple):
    """A file to read. `code` is a key of `FORMATS`, and is empty for a file that is left out."""

    code: str
    source: Source
    read: Reader


class _Metered(io.RawIOBase):
    def __init__(self, file: IO[bytes], advance: Callable[[int], None]) -> None:
        self._file, self._advance = file, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._advance(len(data))
        return len(data)


@contextmanager
def reading(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(
            f"Cannot read {name}: {error.strerror or error}. Check the path and its permissions."
        ) from error
    except _DAMAGE as error:
        raise InvalidInputError(
            f"{name} is damaged or cut short ({error}). Download or save it again."
        ) from error


def file_source(path: Path, name: str) -> Source:
    with reading(name):
        size = path.stat().st_size
    if not path.is_file():
        raise InvalidInputError(f"{name} is not a regular file. Save it to a file first.")
    return Source(well_formed(name), size, partial(_open_file, path))


def zip_members(archive: Source, held: ExitStack) -> list[Source]:
    with reading(archive.name):
        opened = held.enter_context(zipfile.ZipFile(held.enter_context(archive.open())))
    members = [info for info in opened.infolist() if not info.filename.endswith("/")]
    _check_count(len(members), archive.name)
    sources = (
        Source(
            info.filename.replace("\\", "/"), info.file_size, partial(_open_member, opened, info)
        )
        for info in members
    )
    wanted = (source for source in sources if not any(map(_is_clutter, source.path.parts)))
    return sorted(wanted, key=lambda source: source.name)


def folder_members(root: Path, held: ExitStack) -> list[Source]:
    """A zip at the top is looked into, since a large export comes as several."""
    sources: list[Source] = []
    with reading(root):
        for folder, subfolders, names in os.walk(root, onerror=_raise):
            subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
            for path in (Path(folder, name) for name in sorted(names) if not _is_clutter(name)):
                if not path.is_file():
                    continue
                source = file_source(path, path.relative_to(root).as_posix())
                if path.parent == root and path.suffix.lower() == ".zip":
                    members = zip_members(source, held)
                    sources += [replace(m, name=f"{source.name}/{m.name}") for m in members]
                else:
                    sources.append(source)
                _check_count(len(sources), str(root))
    return sources


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1 or info.compress_type not in _STREAMED_METHODS:
        raise InvalidInputError(
            f"{info.filename} has a password or an unusual compression. "
            "Unpack the archive, and import the folder."
        )
    return archive.open(info)


def _is_clutter(name: str) -> bool:
    is_hidden = name.startswith(".") and name not in ("..", *_HIDDEN_HOMES)
    return is_hidden or name in ("__MACOSX", "node_modules")


def _check_count(count: int, name: str) -> None:
    if count > MAX_FILES:
        raise InvalidInputError(f"{name} has over {MAX_FILES:,} files. Import a part of it.")


def _raise(error: OSError) -> None:
    raise error
