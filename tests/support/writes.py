"""Interrupts an operation at each of its writes: by SIGKILL, or by a disk that fills.

python -m tests.support.writes MODULE OPERATION FOLDER
"""

import errno
import importlib
import itertools
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from lan_memory.store.files import Files

SMALL_DISK = os.environ.get("LAN_TEST_SMALL_DISK")
"""A file system of a few megabytes, which is then really filled."""


def killed_copies(folder, operation):
    """Copies of the folder, each as a kill after one more write left it. The last was spared.

    `operation` takes a Lan, which the function `opened` of its module makes from a folder.
    """
    command = [sys.executable, "-m", __name__, operation.__module__, operation.__name__, folder]
    last = int(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    return [Path(f"{folder}-{step}") for step in range(last + 1)]


@contextmanager
def disk_with_room_for(writes):
    """Yields a list, which is empty as long as the disk has not filled."""
    left, real_open, filled = iter(range(writes)), os.open, []

    def open_while_there_is_room(path, flags, *more, **options):
        is_written = flags & (os.O_EXCL | os.O_APPEND) and not str(path).endswith(".lock")
        if is_written and next(left, None) is None:
            filled.append(path)
            if not SMALL_DISK:
                raise OSError(errno.ENOSPC, "No space left on device")
            _fill(Path(SMALL_DISK, "filler"))
        return real_open(path, flags, *more, **options)

    try:
        with patch("os.open", open_while_there_is_room):
            yield filled
    finally:
        if SMALL_DISK:
            Path(SMALL_DISK, "filler").unlink(missing_ok=True)


def _fill(path):
    assert shutil.disk_usage(path.parent).total <= 64 << 20, f"{path.parent} is not a small disk."
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while file.write(bytes(1 << 16)):
            pass


def _die_after(writes):
    left = iter(range(writes))

    def counted(function):
        def call(*arguments, **options):
            result = function(*arguments, **options)
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    os.replace, os.unlink, Files.append = map(counted, (os.replace, os.unlink, Files.append))


def _kill_at_each_write(module, name, folder):
    """Forks a victim for each step, since starting Python anew would be slow."""
    os.fsync = lambda _: None  # What a killed process has written stays, synced or not.
    operation = getattr(module, name)
    with module.opened(shutil.copytree(folder, Path(f"{folder}-warm-up"))) as lan:
        operation(lan)
    for step in itertools.count():
        copy = shutil.copytree(folder, Path(f"{folder}-{step}"))
        if not os.fork():
            _die_after(step)
            operation(module.opened(copy))
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            print(step)
            sys.exit(status)


if __name__ == "__main__":
    _kill_at_each_write(importlib.import_module(sys.argv[1]), *sys.argv[2:])
