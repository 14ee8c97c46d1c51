"""Makes the Python environment of the DSH plugin: `python -I bootstrap.py FOLDER EDITION [UV]`.

It runs before Lan's dependencies exist, so it uses the standard library alone. It prints the name
of each step, and on failure exits with the remedy. `EDITION` names this copy of Lan's sources.

The environment is changed in place, as connected apps start Lan by its path. Its record is removed
before each change and written after it, so one that was cut short is made anew.
"""

import errno
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RECORD, LOG, _LOCK = "ready.json", "setup.log", "setup.lock"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")

_SOURCE = Path(__file__).parents[3]
_CHECK = "import lan_memory.edges.web.server"
# As uv and pip word it. Neither has an exit code for this.
_NO_NETWORK = re.compile(
    r"Failed to (fetch|download)|Network connectivity is disabled|Could not fetch URL|"
    r"connection broken by|timed out|HTTP error \d|from versions: none"
)
_NO_WHEEL = re.compile(r"no usable wheels|has no wheels|No matching distribution|No solution found")
_WRONG_HASH = re.compile(r"Hash mismatch|DO NOT MATCH THE HASHES")
_NO_SPACE = re.compile(r"No space left|not enough space|quota exceeded", re.IGNORECASE)


class SetupError(Exception):
    """Its text ends in the remedy."""


class DownloadError(SetupError):
    """Both installers download everything first, so the environment is as it was."""


def script_in(folder: Path, name: str) -> Path:
    """Where an environment keeps a command."""
    scripts = sysconfig.get_path("scripts", "venv", {"base": str(folder), "platbase": str(folder)})
    return Path(scripts, f"{name}.exe" if os.name == "nt" else name)


def read_record(folder: Path) -> dict[str, str] | None:
    """The `lock` and the `edition` that are installed, or `None` if nothing can be relied on."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / RECORD).read_bytes()))
    return None


class Setup:
    def __init__(self, folder: Path, uv: str | None, held: int) -> None:
        self._folder, self._uv, self._held = folder, uv, held
        self._python, self._log = script_in(folder, "python"), folder / LOG

    def bring_to(self, edition: str) -> None:
        lock = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()
        record = read_record(self._folder)
        is_current = record == {"lock": lock, "edition": edition}
        if record is None or not self._runs(_CHECK if is_current else ""):
            _announce("environment")
            record = self._start_anew()
        elif is_current:
            return
        self._log.write_bytes(b"")
        if record.get("lock") != lock:
            _announce("packages")
            with self._changing(record, lock=lock):
                self._install("--require-hashes", "--only-binary", ":all:", "-r", str(REQUIREMENTS))
        _announce("lan")
        with self._changing(record, edition=edition):
            self._install("--no-index", "--no-build-isolation", "--force-reinstall", str(_SOURCE))
            self._run(str(self._python), "-I", "-c", _CHECK)

    def _start_anew(self) -> dict[str, str]:
        record: dict[str, str] = {}
        with self._changing(record):
            for path in self._folder.iterdir():
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                elif path.name not in (_LOCK, LOG):
                    path.unlink()
            venv.create(self._folder, symlinks=os.name != "nt")
        return record

    @contextmanager
    def _changing(self, record: dict[str, str], **gained: str) -> Iterator[None]:
        path = self._folder / RECORD
        path.unlink(missing_ok=True)
        try:
            yield
        except DownloadError:
            path.write_text(json.dumps(record), "utf-8")
            raise
        record |= gained
        path.write_text(json.dumps(record), "utf-8")

    def _install(self, *arguments: str) -> None:
        python = str(self._python)
        if self._uv:
            self._run(self._uv, "pip", "install", "--python", python, "--no-deps", *arguments)
            return
        if not self._runs("import pip"):
            self._run(python, "-I", "-m", "ensurepip")
        quick = ["--no-compile", "--no-input", "--disable-pip-version-check", "--retries", "2"]
        self._run(
            python, "-I", "-m", "pip", "install", "--no-user", "--no-deps", *quick, *arguments
        )

    def _runs(self, code: str) -> bool:
        try:
            return not subprocess.run(
                [self._python, "-I", "-c", code], capture_output=True
            ).returncode
        except OSError:
            return False

    def _run(self, *command: str) -> None:
        with self._log.open("a+b") as log:
            start = log.tell()
            # The installer holds the lock too, in case it outlives this process.
            held = () if os.name == "nt" else (self._held,)
            done = subprocess.run(command, cwd=self._folder, stdout=log, stderr=log, pass_fds=held)
            if done.returncode:
                log.seek(start)
                raise self._explained(log.read().decode("utf-8", "replace"))

    def _explained(self, output: str) -> SetupError:
        details = f"The details are in {self._log}."
        if _NO_SPACE.search(output):
            return _no_space(self._folder)
        mirror = "UV_DEFAULT_INDEX" if self._uv else "PIP_INDEX_URL"
        if _WRONG_HASH.search(output):
            return DownloadError(
                "A package that Lan downloaded was not the one in its lock file, so it was not "
                f"installed. If you use a mirror of PyPI, set {mirror} to another. {details}"
            )
        if _NO_NETWORK.search(output):
            return DownloadError(
                "Lan could not download its Python packages. Connect to the internet. If you need "
                f"a proxy or a mirror of PyPI, set HTTPS_PROXY or {mirror} to its address and "
                f"restart DSH. {details}"
            )
        if _NO_WHEEL.search(output):
            return SetupError(
                "One of Lan's packages is not on offer for this system. If you use a mirror of "
                f"PyPI, set {mirror} to a newer one. Lan needs glibc 2.28, macOS 11 or 64-bit "
                f"Windows. {details}"
            )
        lines = [line.strip() for line in output.splitlines() if line.strip()] or ["it was stopped"]
        cause = next((line for line in lines if line.lower().startswith("error")), lines[-1])
        return SetupError(
            f"Lan's set-up failed: {cause[:300].rstrip('.')}. Close any other app that uses Lan, "
            f"and try again. {details}"
        )


def _no_space(folder: Path) -> SetupError:
    return SetupError(f"The disk is full. Lan needs about 1 GB free to set up {folder}.")


def _announce(step: str) -> None:
    with suppress(OSError):  # DSH has closed. The set-up goes on, so that the next start is quick.
        os.write(1, f"{step}\n".encode())


@contextmanager
def _alone_in(folder: Path) -> Iterator[int]:
    """The system frees this lock however its holder ends."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _LOCK).open("ab") as file:
        if not _try_lock(file.fileno()):
            _announce("waiting")
            while not _try_lock(file.fileno()):
                time.sleep(0.2)
        yield file.fileno()


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def main(folder: Path, edition: str, uv: str | None = None) -> None:
    try:
        with _alone_in(folder) as held:
            Setup(folder, uv, held).bring_to(edition)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise _no_space(folder) from error
        raise SetupError(
            f"Lan cannot write {error.filename or folder}: {error.strerror}. Make it writable, "
            "close any other app that uses Lan, and try again."
        ) from error


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), *sys.argv[2:])
    except SetupError as error:
        sys.exit(str(error))
