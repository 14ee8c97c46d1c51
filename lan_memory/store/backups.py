"""Makes, lists and rotates backups of the data directory."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from lan_memory.errors import LanError, NotFoundError
from lan_memory.models import MEMORY_LAYERS, now, stored_forms, timestamp
from lan_memory.settings.config import CONFIG_FILE, Config, is_credential
from lan_memory.store.archive import MANIFEST, Manifest, open_archive, write_member
from lan_memory.store.files import checksum, chunks, encode, explained, is_inside
from lan_memory.store.store import Store

Kind = Literal["dream", "daily", "manual", "restore"]
KEPT = 7
"""Of each kind. Manual backups are never rotated."""
MOST_SOUGHT = 500
"""Each text that is looked for in the files costs a pass over them."""

_NOT_DATA = {"backups", "chats", "everos-queue", "index", "run", "token"}
_STAMP = r"(?P<stamp>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z)"
_STAMP_FORMAT = "%Y-%m-%dT%H-%M-%S-%f%z"
_OWN_NAME = re.compile(rf"(?P<kind>dream|daily|manual|restore)-{_STAMP}\.zip")
LEGACY_NAME = re.compile(rf"(?:\.trash-)*(?P<layer>memory|pinned)-{_STAMP}\.(?:jsonl|md)")


@dataclass(frozen=True)
class Backup:
    """`kind` is "legacy" for a file that the JavaScript plugin wrote."""

    path: Path
    kind: str
    at: datetime

    @property
    def name(self) -> str:
        return self.path.name

    def as_dict(self) -> dict[str, object]:
        return {
            "name": self.name,
            "path": str(self.path),
            "kind": self.kind,
            "createdAt": timestamp(self.at),
            "bytes": self.path.stat().st_size,
        }


def is_data(name: str) -> bool:
    """False for what is derived, temporary, secret, or another program's (such as `.git`)."""
    parts = name.split("/")
    is_hidden = any(part.startswith(".") for part in parts)
    return is_inside(name) and parts[0].lower() not in _NOT_DATA and not is_hidden


class Backups:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config

    @property
    def folder(self) -> Path:
        return self._config.folder(self._config.current.backup_dir, "backups")

    def all(self) -> list[Backup]:
        """Newest first, from the backup folder and from `backups` in the data directory."""
        found = []
        for folder in {self.folder, self._store.root / "backups"}:
            for path in folder.glob("*"):
                if match := _OWN_NAME.fullmatch(path.name) or LEGACY_NAME.fullmatch(path.name):
                    with suppress(ValueError):
                        at = datetime.strptime(match["stamp"], _STAMP_FORMAT)
                        found.append(Backup(path, match.groupdict().get("kind", "legacy"), at))
        return sorted(found, key=lambda backup: (backup.at, backup.name), reverse=True)

    def find(self, name: str) -> Backup:
        for backup in self.all():
            if backup.name == name:
                return backup
        raise NotFoundError(f"There is no backup {name}. `lan-memory backups` lists them.")

    def create(self, kind: Kind = "manual") -> Backup:
        """Write a synced backup, or raise. Then drop the oldest of its kind."""
        older = [backup for backup in self.all() if backup.kind == kind]
        # Names must keep rising when the clock jumps back, or rotation would drop the newest.
        at = max([datetime.now(UTC), *(b.at + timedelta(milliseconds=1) for b in older)])
        path = self.folder / f"{kind}-{re.sub('[:.]', '-', timestamp(at))}.zip"
        staged = self._store.files.stage(path, [])
        try:
            with explained("back up to", path):
                self._write(staged, kind)
            self._store.files.install(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        for backup in [] if kind == "manual" else older[KEPT - 1 :]:
            with suppress(OSError):  # It is tried again next time.
                backup.path.unlink()
        return Backup(path, kind, at)

    def create_daily(self) -> Backup | None:
        """Back up if none was made in the last day, and something has changed since."""
        last = next((backup for backup in self.all() if backup.kind == "daily"), None)
        names = [name for name in self.data_files() if name != CONFIG_FILE]
        if last:
            made = datetime.fromtimestamp(last.path.stat().st_mtime, UTC)
            if abs(datetime.now(UTC) - made) < timedelta(days=1):
                return None
            with suppress(LanError), open_archive(last.path) as archive:
                saved = {name: member.sha256 for name, member in archive.manifest.files.items()}
                saved.pop(CONFIG_FILE, None)
                if saved == {name: checksum(self._store.root / name) for name in names}:
                    return None
        return self.create("daily") if names else None

    def holding(self, texts: Iterable[str]) -> list[Backup]:
        """The backups in which any of the texts can still be read, or that cannot be checked."""
        forms = set(map(encode, stored_forms(texts)))
        is_too_many = len(forms) > MOST_SOUGHT
        return [backup for backup in self.all() if is_too_many or _holds(backup, forms)]

    def data_files(self) -> list[str]:
        root, backups, names = self._store.root, self.folder, []
        for folder, subfolders, files in os.walk(root, onerror=_raise_unless_missing):
            prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
            subfolders[:] = [
                sub for sub in subfolders if is_data(prefix + sub) and Path(folder, sub) != backups
            ]
            names += [
                prefix + file
                for file in files
                if is_data(prefix + file)
                and not _OWN_NAME.fullmatch(file)
                and Path(folder, file).is_file()
            ]
        return sorted(set(names) - {MANIFEST})

    def _write(self, staged: Path, kind: Kind) -> None:
        manifest = Manifest(created_at=now(), kind=kind)
        with staged.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

                def add(names: Iterable[str]) -> None:
                    for name in names:
                        with suppress(FileNotFoundError):
                            manifest.files[name] = write_member(archive, name, self._read(name))

                # The top-level files must agree with each other. Folders can be large, and each
                # of their files stands alone, so they are copied without keeping writers waiting.
                with self._store.settled():
                    names = self.data_files()
                    manifest.counts = {layer: self._store.count(layer) for layer in MEMORY_LAYERS}
                    add(name for name in names if "/" not in name)
                add(name for name in names if "/" in name)
                archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
            file.flush()
            os.fsync(file.fileno())

    def _read(self, name: str) -> Iterator[bytes]:
        if name != CONFIG_FILE:
            return chunks(self._store.root / name)
        return (
            encode(line)
            for line in self._store.files.lines(name)
            if not is_credential(line.partition("=")[0].strip("#\"' \t").lower().replace("-", "_"))
        )


def _raise_unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _holds(backup: Backup, forms: set[bytes]) -> bool:
    try:
        if backup.kind == "legacy":
            return _contains(chunks(backup.path), forms)
        with open_archive(backup.path) as archive:
            return any(_contains(archive.chunks(name), forms) for name in archive.manifest.files)
    except (LanError, OSError):
        return True


def _contains(pieces: Iterable[bytes], forms: set[bytes]) -> bool:
    overlap, window = max(map(len, forms), default=1), b""
    for piece in pieces:
        window = window[-overlap:] + piece
        if any(form in window for form in forms):
            return True
    return False
