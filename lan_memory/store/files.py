"""Private, durable files under one root, and the locks that writers share."""

import errno
import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from lan_memory.errors import StorageError

if TYPE_CHECKING:
    from filelock import BaseFileLock

Name = str | Path
"""Relative to the root. An absolute path is taken as it is."""
Result = TypeVar("Result")

MAX_LINE_CHARACTERS = 64_000_000
LOCK_SECONDS = 60
_RUN_CHARACTERS = 1 << 16
TEMPORARY_PATTERN = ".*.lan-tmp"
_REFUSED_SECONDS = 2.0
_MOMENT_SECONDS = 0.03
# Windows refuses to open a file while it is being replaced. Elsewhere a refusal does not pass.
_OPENING_SECONDS = 0.5 if os.name == "nt" else 0.0
_REMEDIES = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some disk space and try again.",
    errno.EROFS: "Make the folder writable, or set DSH_LAN_DATA_DIR to another.",
    errno.EACCES: "Check its permissions, and close any program that holds it open.",
}


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn an `OSError` into a `StorageError` that names the file, the cause and the remedy."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Check the path and the disk, then try again.")
        raise StorageError(f"Cannot {verb} {path}: {error.strerror or error}. {remedy}") from error


class GaveUpError(Exception):
    """A lock was in other hands, and the caller had said when to do without it."""


def after_a_moment() -> Callable[[], bool]:
    """A `give_up` for a turn: it outwaits a small change, and no more."""
    deadline = time.monotonic() + _MOMENT_SECONDS
    return lambda: time.monotonic() > deadline


class Files:
    def __init__(self, root: Path) -> None:
        self.root, self._prefix = root, f"{root}{os.sep}"

    def lock(self, give_up: Callable[[], bool] | None = None) -> AbstractContextManager[None]:
        """Exclude other threads and processes. Re-entrant. Never hold it over a model call."""
        return self._holding(self._lock, give_up)

    def turns_lock(self) -> AbstractContextManager[None]:
        """Likewise, for the files that the end of a turn writes. Take `lock` first, if both."""
        return self._holding(self._turns_lock, None)

    @property
    def holds_turns_lock(self) -> bool:
        """In this thread."""
        return self._turns_lock.is_locked

    @contextmanager
    def _holding(self, lock: "BaseFileLock", give_up: Callable[[], bool] | None) -> Iterator[None]:
        with explained("write to", self.root):
            make_folder(self.root)
            began = time.monotonic()
            try:
                lock.acquire(cancel_check=give_up)
            except TimeoutError as error:
                if give_up and time.monotonic() - began < LOCK_SECONDS:
                    raise GaveUpError from error
                raise StorageError(
                    f"Another Lan process has kept {self.root} locked for {LOCK_SECONDS} s. "
                    "Try again, or end that process."
                ) from error
        try:
            yield
        finally:
            lock.release()

    @cached_property
    def _lock(self) -> "BaseFileLock":
        return file_lock(self.root / ".lock", LOCK_SECONDS)

    @cached_property
    def _turns_lock(self) -> "BaseFileLock":
        return file_lock(self.root / ".turns.lock", LOCK_SECONDS)

    def signature(self, name: Name) -> str:
        """Changes whenever the file does. Empty for a missing file."""
        # A turn asks this some hundred times, and joining a `Path` costs more than the call.
        path = name if os.path.isabs(name) else f"{self._prefix}{name}"  # noqa: PTH117
        try:
            stat = os.stat(path)  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError as error:
            return f"0:{error}"  # Reading it then says why.
        return f"{stat.st_size}:{stat.st_ino}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"

    def size(self, name: Name) -> int:
        return int(self.signature(name).partition(":")[0] or 0)

    def encoding(self, name: Name) -> str:
        """UTF-8, unless the file's first bytes say that an editor saved it otherwise."""
        path = self.root / name
        with explained("read", path), suppress(FileNotFoundError), _open(path, "rb") as file:
            return encoding_of(file.read(4))
        return "utf-8"

    def lines(self, name: Name) -> Iterator[str]:
        """Each line with its ending. Undecodable bytes become surrogates, and so survive."""
        return self._read(name, 0)

    def runs(self, name: Name) -> Iterator[str]:
        """As `lines`, with some hundreds of them joined."""
        return self._read(name, _RUN_CHARACTERS)

    def _read(self, name: Name, at_least: int) -> Iterator[str]:
        path = self.root / name
        with explained("read", path), suppress(FileNotFoundError):
            try:
                with _open(
                    path, encoding=self.encoding(name), errors="surrogateescape", newline=""
                ) as file:
                    while text := file.read(at_least) + file.readline(MAX_LINE_CHARACTERS + 1):
                        if len(text) > MAX_LINE_CHARACTERS:
                            raise StorageError(
                                f"{path} is not used: a line has over {MAX_LINE_CHARACTERS:,} "
                                "characters. Mend it in an editor, or restore a backup."
                            )
                        yield text
            except UnicodeError as error:
                raise _not_utf8(path) from error

    def read_text(self, name: Name) -> str | None:
        """The text without a BOM and with `\\n` endings, or `None` for a missing file."""
        path = self.root / name
        with explained("read", path), suppress(FileNotFoundError, NotADirectoryError):
            try:
                with _open(path, encoding=self.encoding(name)) as file:
                    text: str = file.read()
                return text
            except UnicodeError as error:
                raise _not_utf8(path) from error
        return None

    def write(self, name: Name, chunks: Iterable[bytes], *, sync: bool = True) -> None:
        """Replace the file atomically, and sync it, unless it is one that can be made again."""
        self.install(self.stage(name, chunks, sync=sync), name, sync=sync)

    def write_text(self, name: Name, text: str, *, sync: bool = True) -> None:
        self.write(name, [encode(text)], sync=sync)

    def stage(self, name: Name, chunks: Iterable[bytes], *, sync: bool = True) -> Path:
        """Write a synced temporary file beside `name`, for `install` to move into place."""
        path = (self.root / name).resolve()  # A symbolic link stays a link.
        with explained("write", path):
            make_folder(path.parent)
            handle, temporary = tempfile.mkstemp(".lan-tmp", f".{path.name}.", path.parent)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.writelines(chunks)
                    if sync:
                        file.flush()
                        os.fsync(file.fileno())
            except BaseException:
                Path(temporary).unlink(missing_ok=True)
                raise
        return Path(temporary)

    def install(self, staged: Path, name: Name, *, sync: bool = True) -> None:
        path = (self.root / name).resolve()
        with explained("write", path):
            try:
                rename(staged, path, sync=sync)
            finally:
                staged.unlink(missing_ok=True)

    def append_text(self, name: Name, text: str) -> None:
        """Add whole lines and sync them, or leave the file as it was. Hold the lock."""
        if self.encoding(name).startswith("utf-8"):
            self.append(name, self.on_new_line(name, encode(text)))
        else:
            self.write_text(name, (self.read_text(name) or "").rstrip("\n") + "\n" + text)

    def on_new_line(self, name: Name, data: bytes) -> bytes:
        """Prefix a line break if the file's last line is torn or simply lacks one."""
        path = self.root / name
        with explained("read", path), suppress(FileNotFoundError), _open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            return data if file.read(1) in (b"", b"\n") else b"\n" + data
        return data

    def append(self, name: Name, data: bytes) -> int:
        """Returns the offset at which `data` begins."""
        path = self.root / name
        with explained("write", path):
            make_folder(path.parent)
            with _open(path, "ab", buffering=0, opener=_open_private) as file:
                start = file.tell()
                with suppress(OSError):  # The JavaScript plugin left its files open to all users.
                    if os.name == "posix" and os.fstat(file.fileno()).st_mode & 0o077:
                        path.chmod(0o600)
                try:
                    rest = memoryview(data)
                    while rest:
                        rest = rest[file.write(rest) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(start)
                    raise
            if start == 0:
                sync_folder(path.parent)
        return start

    def remove(self, name: Name) -> None:
        path = self.root / name
        with explained("delete", path), suppress(FileNotFoundError):
            _insisting(path.unlink, _REFUSED_SECONDS)
            sync_folder(path.parent)

    def sweep(self, older_than_seconds: float, *, deep: bool = True) -> None:
        """Delete the temporary files of writers that were killed."""
        for path in (self.root.rglob if deep else self.root.glob)(TEMPORARY_PATTERN):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime >= older_than_seconds:
                    path.unlink()


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def encoding_of(start: bytes) -> str:
    """Zeros at the start are what a power cut leaves, not UTF-32."""
    return "utf-8" if start.startswith(b"\0") else json.detect_encoding(start)


def chunks(path: Path) -> Iterator[bytes]:
    with _open(path, "rb") as file:
        yield from iter(partial(file.read, 1 << 20), b"")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_inside(name: str) -> bool:
    """Whether a name from a file or an archive stays under the root on every platform."""
    parts = name.split("/")
    return all(part.strip(". ") for part in parts) and not any(char in name for char in "\\:\0")


def file_lock(path: Path, timeout: float) -> "BaseFileLock":
    """A lock that the system releases when its holder dies."""
    from filelock import FileLock

    return FileLock(
        path, timeout, 0o600, is_singleton=True, poll_interval=0.003, fallback_to_soft=False
    )


def make_folder(path: Path) -> None:
    """Create the folder and its missing parents, each private to the user."""
    if not path.is_dir():
        if path.parent != path:
            make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)


def rename(source: Path, target: Path, *, sync: bool = True) -> None:
    _insisting(lambda: source.replace(target), _REFUSED_SECONDS)
    if sync:
        sync_folder(target.parent)


def _open(path: Path, mode: str = "r", **options: Any) -> IO[Any]:
    return _insisting(partial(open, path, mode, **options), _OPENING_SECONDS)


def _insisting(action: Callable[[], Result], seconds: float) -> Result:
    """Windows refuses to replace or delete a file while a reader or a virus scanner has it open."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def sync_folder(path: Path) -> None:
    """Make a new name durable. Windows and some network disks cannot open or sync a folder."""
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _not_utf8(path: Path) -> StorageError:
    return StorageError(f"{path} is not valid UTF-8. Open it in an editor and save it as UTF-8.")
