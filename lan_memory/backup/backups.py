"""Makes, lists and rotates backups of the data directory."""

import codecs
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Literal

from lan_memory.backup.archive import MANIFEST, Manifest, open_archive, write_member
from lan_memory.backup.identity import claim_identity, identity
from lan_memory.clock import timestamp
from lan_memory.errors import LanError, NotFoundError
from lan_memory.runtime.data_dir import file_names, is_backed_up
from lan_memory.settings.config import CONFIG_FILE, Config, is_credential
from lan_memory.store.entry import MEMORY_LAYERS
from lan_memory.store.files import checksum, chunks, encode, explained
from lan_memory.store.store import Store
from lan_memory.text.phrases import Phrases

Kind = Literal["dream", "daily", "manual", "restore"]
KEPT = 7
"""Of each kind. Manual backups are never rotated."""
MOST_SOUGHT = 500
"""Each text that is looked for in the files costs a pass over them."""

_STAMP = r"(?P<stamp>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z)"
_STAMP_FORMAT = "%Y-%m-%dT%H-%M-%S-%f%z"
_OWN_NAME = re.compile(
    rf"(?P<kind>dream|daily|manual|restore)-{_STAMP}"
    r"(?:-(?P<number>[0-9]{1,9})(?:-(?P<store>[0-9a-f]{8}))?)?\.zip"
)
LEGACY_NAME = re.compile(rf"(?:\.trash-)*(?P<layer>memory|pinned)-{_STAMP}\.(?:jsonl|md)")


@dataclass(frozen=True)
class Backup:
    """`kind` is "legacy" for a file that the JavaScript plugin wrote.

    A store numbers its backups, as no clock can be trusted to order them. Format 1 did not, nor
    did it say whose a backup is: in a folder that may be shared, its `owner` is "unknown".
    """

    path: Path
    kind: str
    at: datetime
    number: int = 0
    owner: Literal["this", "other", "unknown"] = "this"

    @property
    def name(self) -> str:
        return self.path.name

    def as_dict(self) -> dict[str, object]:
        return {
            "name": self.name,
            "path": str(self.path),
            "kind": self.kind,
            "owner": self.owner,
            "createdAt": timestamp(self.at),
            "bytes": self.path.stat().st_size,
        }


class Backups:
    """`needed` names the backups that must not be rotated away, or gives `None` for all."""

    def __init__(
        self, store: Store, config: Config, needed: Callable[[], Collection[str] | None]
    ) -> None:
        self._store, self._config, self._needed = store, config, needed

    @property
    def folder(self) -> Path:
        return self._config.folder(self._config.current.backup_dir, "backups")

    def all(self) -> list[Backup]:
        """Newest first, from the backup folder and from `backups` in the data directory."""
        return [backup for backup in self._found() if backup.owner != "other"]

    def own(self) -> list[Backup]:
        """Those that are known to be of this store, less the JavaScript plugin's."""
        return [each for each in self._found() if each.owner == "this" and each.kind != "legacy"]

    def of_other_stores(self) -> list[Backup]:
        return [backup for backup in self._found() if backup.owner == "other"]

    def find(self, name: str) -> Backup:
        """Of any store."""
        for backup in self._found():
            if backup.name == name:
                return backup
        raise NotFoundError(f"There is no backup {name}. `lan-memory backups` lists them.")

    def create(self, kind: Kind = "manual") -> Backup:
        """Write a synced backup, or raise. Then drop the oldest of its kind."""
        needed = None
        with suppress(LanError):  # Asked first, since a loss is found against the last backup.
            needed = self._needed()
        store, own, at = claim_identity(self._store.files), self.own(), self._store.clock()
        number = max((backup.number for backup in own), default=0) + 1
        # In the data directory it needs no name, and so stays this store's whatever else is lost.
        owner = f"-{store}" if store and self.folder != self._store.root / "backups" else ""
        path = self.folder / f"{kind}-{re.sub('[:.]', '-', timestamp(at))}-{number}{owner}.zip"
        staged = self._store.files.stage(path, [])
        try:
            with explained("back up to", path):
                self._write(staged, kind, store)
            self._store.files.install(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        if kind != "manual" and needed is not None:
            older = [each for each in own if each.kind == kind and each.name not in needed]
            for backup in older[KEPT - 1 :]:
                with suppress(OSError):  # It is tried again next time.
                    backup.path.unlink()
        return Backup(path, kind, at, number)

    def create_daily(self) -> Backup | None:
        """Back up if none was made in the last day, and something has changed since."""
        last = next((backup for backup in self.own() if backup.kind == "daily"), None)
        names = [name for name in self.data_files() if name != CONFIG_FILE]
        if last:
            if abs(self._store.clock() - last.at) < timedelta(days=1):
                return None
            with suppress(LanError), open_archive(last.path) as archive:
                saved = {name: member.sha256 for name, member in archive.manifest.files.items()}
                saved.pop(CONFIG_FILE, None)
                if saved == {name: checksum(self._store.root / name) for name in names}:
                    return None
        return self.create("daily") if names else None

    def holding(self, phrases: Phrases) -> list[Backup]:
        """The backups in which one of the phrases can still be read, or that cannot be checked."""
        is_too_many = len(phrases.forms) > MOST_SOUGHT
        return [each for each in self.all() if phrases and (is_too_many or _holds(each, phrases))]

    def data_files(self) -> list[str]:
        names = file_names(self._store.root, leaving_out=self.folder)
        data = (n for n in names if is_backed_up(n) and not _OWN_NAME.fullmatch(Path(n).name))
        return sorted(set(data) - {MANIFEST})

    def _found(self) -> list[Backup]:
        found, home, store = [], self._store.root / "backups", identity(self._store.files)
        for folder in {self.folder, home}:
            for path in folder.glob("*"):
                if match := _OWN_NAME.fullmatch(path.name) or LEGACY_NAME.fullmatch(path.name):
                    with suppress(ValueError):
                        found.append(_named(path, match, store, is_at_home=folder == home))
        now = self._store.clock() + timedelta(days=1)

        def age(backup: Backup) -> tuple[object, ...]:
            number = 0 if backup.owner == "other" else backup.number
            return number, backup.at <= now, backup.at, backup.name

        return sorted(found, key=age, reverse=True)

    def _write(self, staged: Path, kind: Kind, store: str) -> None:
        manifest = Manifest(created_at=self._store.now(), kind=kind, store=store)
        with ExitStack() as held:
            # The top-level files must agree with each other, so writers wait while they are
            # copied, but not while they are packed. Each file of a folder stands alone.
            with self._store.settled():
                sources = {name: self._read(name) for name in self.data_files()}
                manifest.counts = {layer: self._store.count(layer) for layer in MEMORY_LAYERS}
                for name in [name for name in sources if "/" not in name]:
                    with suppress(FileNotFoundError):
                        sources[name] = _copied(sources.pop(name), staged.parent, held)
            file = held.enter_context(staged.open("wb"))
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name, source in sources.items():
                    with suppress(FileNotFoundError):
                        manifest.files[name] = write_member(archive, name, source)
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


def _copied(source: Iterable[bytes], folder: Path, held: ExitStack) -> Iterator[bytes]:
    """The system deletes the copy when `held` closes it, or the process dies."""
    copy = held.enter_context(tempfile.TemporaryFile(prefix=".", dir=folder))  # noqa: SIM115
    copy.writelines(source)
    copy.seek(0)
    return iter(partial(copy.read, 1 << 20), b"")


def _named(path: Path, match: re.Match[str], store: str, *, is_at_home: bool) -> Backup:
    parts = match.groupdict()
    at = datetime.strptime(match["stamp"], _STAMP_FORMAT)
    backup = Backup(path, parts.get("kind", "legacy"), at, int(parts.get("number") or 0))
    if parts.get("store"):
        return backup if parts["store"] == store else replace(backup, owner="other")
    return backup if is_at_home else replace(backup, owner="unknown")


def _holds(backup: Backup, phrases: Phrases) -> bool:
    def stand_in(pieces: Iterable[bytes]) -> bool:
        return phrases.stand_in_file(codecs.iterdecode(pieces, "utf-8", "replace"))

    try:
        if backup.kind == "legacy":
            return stand_in(chunks(backup.path))
        with open_archive(backup.path) as archive:
            return any(stand_in(archive.chunks(name)) for name in archive.manifest.files)
    except (LanError, OSError):
        return True
