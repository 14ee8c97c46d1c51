"""The backup format: a zip of the data files, with a manifest that holds their checksums."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lan_memory.errors import InvalidInputError
from lan_memory.store.entry import Entry, Layer
from lan_memory.store.files import encoding_of, explained, is_inside
from lan_memory.store.formats import LAYER_FILES, read_blocks

FORMAT = 2
MANIFEST = "manifest.json"
MAX_BYTES = 16 * 2**30
_MAX_MANIFEST_BYTES = 64 * 2**20


class Member(BaseModel):
    sha256: str
    size: int


class Manifest(BaseModel):
    format: int = FORMAT
    created_at: str
    kind: str
    store: str = ""
    counts: dict[str, int] = {}
    files: dict[str, Member] = {}


def write_member(archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes]) -> Member:
    digest, size = hashlib.sha256(), 0
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            size += member.write(chunk)
    return Member(sha256=digest.hexdigest(), size=size)


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._zip = archive
        if archive.getinfo(MANIFEST).file_size > _MAX_MANIFEST_BYTES:
            raise zipfile.BadZipFile("its manifest is too large")
        self.manifest = Manifest.model_validate_json(archive.read(MANIFEST))
        if self.manifest.format > FORMAT:
            raise InvalidInputError(f"{archive.filename} is from a newer Lan. Upgrade, then retry.")

    def chunks(self, name: str) -> Iterator[bytes]:
        with self._zip.open(name) as member:
            yield from iter(partial(member.read, 1 << 20), b"")

    def entries(self, layer: Layer) -> Iterator[Entry]:
        if (name := LAYER_FILES[layer]) in self.manifest.files:
            with self._zip.open(name) as member:
                encoding = encoding_of(member.read(4))
            with io.TextIOWrapper(self._zip.open(name), encoding, "replace", "") as lines:
                for block in read_blocks(layer, lines):
                    if block.row is not None:
                        yield Entry(layer, block.id, block.row)

    def verify(self) -> None:
        if sum(member.file_size for member in self._zip.infolist()) > MAX_BYTES:
            raise zipfile.BadZipFile(f"it unpacks to over {MAX_BYTES >> 30} GiB")
        for name, member in self.manifest.files.items():
            if not is_inside(name):
                raise zipfile.BadZipFile(f"{name!r} points outside the data directory")
            digest = hashlib.sha256()
            for chunk in self.chunks(name):
                digest.update(chunk)
            if digest.hexdigest() != member.sha256:
                raise zipfile.BadZipFile(f"{name} does not match its checksum")


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    damage = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError)
    try:
        with explained("read", path), zipfile.ZipFile(path) as archive:
            yield Archive(archive)
    except (*damage, ValidationError) as error:
        cause = "its manifest is not Lan's" if isinstance(error, ValidationError) else error
        raise InvalidInputError(
            f"{path} is damaged or is not a Lan backup ({cause}). Nothing was changed; "
            "choose another."
        ) from error
