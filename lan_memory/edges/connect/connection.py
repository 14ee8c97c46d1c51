"""One app's entry and skill: reading them, adding them after a backup, and undoing that."""

import codecs
import difflib
import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from lan_memory.edges.connect.apps import App
from lan_memory.edges.connect.documents import put_entry, read_entry
from lan_memory.edges.connect.entry import (
    NAME,
    TOKEN_VARIABLE,
    is_written_by_lan,
    merged,
    variables_of,
    without_secrets,
)
from lan_memory.errors import ConflictError, InvalidInputError
from lan_memory.store.entry import Row
from lan_memory.store.files import Files, explained

SKILL = Path(__file__).with_name("SKILL.md")
MOST_CONFIG_BYTES = 64 << 20


class Connection:
    """Apps rewrite their files often, so every method reads the file again."""

    def __init__(self, app: App) -> None:
        self.app = app
        self._files = Files(app.config.parent)
        self.skill = app.skills / NAME / SKILL.name if app.skills else None

    def entry(self) -> Row | None:
        with self._parsing():
            return self._entry_in(_read(self.app.config))

    def lacks_skill(self) -> bool:
        """A skill that is there may hold the user's edits, and is left alone."""
        return self.skill is not None and not self.skill.exists()

    def preview(self, entry: Row) -> list[str]:
        """The lines of a diff of Lan's entry alone: the rest of the file may hold secrets."""
        existing = self.entry()
        wanted = merged(entry, existing)
        with self._parsing():
            self._with_entry(_read(self.app.config), wanted)
        if wanted == existing:
            return []
        lines = difflib.unified_diff(self._shown(existing), self._shown(wanted), n=100)
        return list(lines)[3:] or ["(a hidden value changes)"]

    def connect(self, entry: Row) -> Path | None:
        """Returns the backup, if a file was changed."""
        before = _read(self.app.config)
        with self._parsing():
            after = self._with_entry(before, merged(entry, self._entry_in(before)))
        backup = self._replace(before, after, private=TOKEN_VARIABLE in variables_of(entry))
        if self.skill and self.lacks_skill():
            self._files.write_text(self.skill, SKILL.read_text("utf-8"))
        return backup

    def can_undo(self) -> bool:
        return is_written_by_lan(self.entry())

    def undo(self) -> None:
        """Put Lan's entry back as it was before, and keep every other change made since."""
        now, original = _read(self.app.config), self._original()
        with self._parsing():
            entry = self._entry_in(now)
            if self._with_entry(original, entry) == now:
                restored = original
            else:
                restored = self._with_entry(now, self._entry_in(original))
        self._replace(now, restored)
        self._remove_skill()

    def _original(self) -> bytes | None:
        """The newest backup from before Lan's entry was written."""
        pattern = f"{glob.escape(self.app.config.name)}.{NAME}-*.bak"
        for path in sorted(self.app.config.parent.glob(pattern), reverse=True):
            with suppress(ValueError):
                if not is_written_by_lan(self._entry_in(data := _read(path))):
                    return data
        return None

    def _replace(
        self, before: bytes | None, after: bytes | None, *, private: bool = False
    ) -> Path | None:
        path, backup, mode = self.app.config, None, 0o600
        if after == before:
            return None
        if before is not None:
            with explained("read", path):
                mode = stat.S_IMODE(path.stat().st_mode)
            if not mode & stat.S_IWUSR or not os.access(path, os.W_OK):
                raise InvalidInputError(f"{path} is read-only. Make it writable and try again.")
            stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
            backup = path.with_name(f"{path.name}.{NAME}-{stamp}.bak")
            self._files.install(self._files.stage(backup, [before]), backup)
        if after is None:
            self._files.remove(path)
            return backup
        staged = self._files.stage(path, [after])
        if _read(path) != before:
            self._files.remove(staged)
            raise ConflictError(f"{self.app.title} changed {path} just now. Try again.")
        with suppress(OSError):  # Some disks have no modes.
            staged.chmod(0o600 if private else mode)
        self._files.install(staged, path)
        return backup

    def _remove_skill(self) -> None:
        if self.skill and _read(self.skill) == SKILL.read_text("utf-8").encode():
            self._files.remove(self.skill)
            with suppress(OSError):
                self.skill.parent.rmdir()

    def _entry_in(self, data: bytes | None) -> Row | None:
        return read_entry(self.app.document, _text(data), NAME)

    def _with_entry(self, data: bytes | None, entry: Row | None) -> bytes | None:
        """With the BOM and the line endings that the file has."""
        text, raw = _text(data), data or b""
        changed = put_entry(self.app.document, text, NAME, entry)
        if changed == text:
            return data
        changed = changed.replace("\n", "\r\n") if b"\r\n" in raw else changed
        return changed.encode("utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8")

    def _shown(self, entry: Row | None) -> list[str]:
        return self.app.document.put("", NAME, without_secrets(entry)).splitlines() if entry else []

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError, TOMLKitError) as error:
            cause = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            raise InvalidInputError(
                f"{self.app.config} cannot be used: {cause}. Mend it, then try again."
            ) from error


def _read(path: Path) -> bytes | None:
    with explained("read", path), suppress(FileNotFoundError):
        if path.stat().st_size > MOST_CONFIG_BYTES:
            raise InvalidInputError(
                f"{path} is over {MOST_CONFIG_BYTES >> 20} MiB. Add the entry that "
                "`lan-memory connect other` prints by hand."
            )
        return path.read_bytes()
    return None


def _text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig").replace("\r\n", "\n")
