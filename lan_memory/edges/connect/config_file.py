"""Another app's settings file: read as it was saved, and replaced only after a backup."""

import codecs
import glob
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from lan_memory.edges.connect.entry import NAME
from lan_memory.errors import ConflictError, InvalidInputError
from lan_memory.store.files import Files, explained

MOST_CONFIG_BYTES = 64 << 20


class ConfigFile:
    """`None` stands for a file that is not there."""

    def __init__(self, path: Path, app_title: str) -> None:
        self.path, self._app_title, self._files = path, app_title, Files(path.parent)

    def read(self) -> bytes | None:
        return read_bytes(self.path)

    def newest_backup(self, is_wanted: Callable[[bytes | None], bool]) -> bytes | None:
        pattern = f"{glob.escape(self.path.name)}.{NAME}-*.bak"
        for path in sorted(self.path.parent.glob(pattern), reverse=True):
            with suppress(ValueError):
                if is_wanted(data := read_bytes(path)):
                    return data
        return None

    def check_writable(self) -> None:
        with explained("read", self.path), suppress(FileNotFoundError):
            if not self.path.stat().st_mode & stat.S_IWUSR or not os.access(self.path, os.W_OK):
                raise InvalidInputError(
                    f"{self.path} is read-only. Make it writable and try again."
                )

    def replace(
        self, before: bytes | None, after: bytes | None, *, private: bool = False
    ) -> Path | None:
        """Returns the backup, if there was a file and it was changed."""
        path, backup, mode = self.path, None, 0o600
        if after == before:
            return None
        if before is not None:
            self.check_writable()
            with explained("read", path):
                mode = stat.S_IMODE(path.stat().st_mode)
            stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}"
            backup = path.with_name(f"{path.name}.{NAME}-{stamp}.bak")
            self._files.write(backup, [before])
        if after is None:
            self._files.remove(path)
            return backup
        staged = self._files.stage(path, [after])
        if self.read() != before:
            self._files.remove(staged)
            raise ConflictError(f"{self._app_title} changed {path} just now. Try again.")
        with suppress(OSError):  # Some disks have no modes.
            staged.chmod(0o600 if private else mode)
        self._files.install(staged, path)
        return backup

    @contextmanager
    def parsing(self) -> Iterator[None]:
        try:
            yield
        except InvalidInputError:
            raise
        except (ValueError, RecursionError, TOMLKitError) as error:
            cause = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            raise InvalidInputError(
                f"{self.path} cannot be used: {cause}. Mend it, then try again."
            ) from error


def read_bytes(path: Path) -> bytes | None:
    with explained("read", path), suppress(FileNotFoundError):
        if path.stat().st_size > MOST_CONFIG_BYTES:
            raise InvalidInputError(
                f"{path} is over {MOST_CONFIG_BYTES >> 20} MiB. Add the entry that "
                "`lan-memory connect other` prints by hand."
            )
        return path.read_bytes()
    return None


def text_of(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig").replace("\r\n", "\n")


def edited(data: bytes | None, edit: Callable[[str], str]) -> bytes | None:
    """With the BOM and the line endings that the file has."""
    text, raw = text_of(data), data or b""
    if (changed := edit(text)) == text:
        return data
    changed = changed.replace("\n", "\r\n") if b"\r\n" in raw else changed
    return changed.encode("utf-8-sig" if raw.startswith(codecs.BOM_UTF8) else "utf-8")
