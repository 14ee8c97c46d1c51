"""Changes several files so that all of them change, or none.

Before anything moves, the old files are copied to `.pending/` and a plan is written there.
Deleting the plan is the commit. While it exists, `roll_back` can undo every step, whether one
failed just now or the process died. Hold the store's lock throughout, and `tidy` afterwards.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from lan_memory.errors import StorageError
from lan_memory.store.files import Files, chunks, explained

PENDING = ".pending"
PLAN = f"{PENDING}/plan.json"
_OF_TURNS = f"{PENDING}/of-turns"


class EditedMeanwhileError(Exception):
    """An editor saved a file after it was read. Nothing has changed; read it and try again."""


class Transaction:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._replacements: dict[str, Path | None] = {}
        self._appends: dict[str, bytes] = {}
        self._expected: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for name, staged in self._replacements.items():
            # A retry stages the edited files again, and still needs the others.
            if staged and (kind is not EditedMeanwhileError or name in self._expected):
                staged.unlink(missing_ok=True)

    def replace(self, name: str, staged: Path | None, expected: str | None = None) -> None:
        """Move `staged` into place, or delete for `None`, if the signature is still `expected`."""
        self._replacements[name] = staged
        if expected is not None:
            self._expected[name] = expected

    def append(self, name: str, data: bytes) -> None:
        self._appends[name] = data

    def commit(self) -> None:
        try:
            self._write_plan()
            for name, staged in self._replacements.items():
                if name in self._expected and self._files.signature(name) != self._expected[name]:
                    raise EditedMeanwhileError(name)
                if staged:
                    self._files.install(staged, name)
                else:
                    self._files.remove(name)
            for name, data in self._appends.items():
                self._files.append(name, data)
            self._files.remove(PLAN)
        except BaseException:
            # If this fails too, the plan stays, and the next holder of the lock rolls back.
            with suppress(StorageError):
                roll_back(self._files, after_crash=False)
            raise

    def _write_plan(self) -> None:
        files, steps = self._files, list[dict[str, Any]]()
        for name, staged in self._replacements.items():
            path, copy = files.root / name, f"{PENDING}/{len(steps)}"
            steps.append({"name": name, "copy": copy, "old": _mark(path), "new": _mark(staged)})
            if path.exists():
                files.write(copy, chunks(path))
        for name, data in self._appends.items():
            copy = f"{PENDING}/{len(steps)}"
            steps.append({"name": name, "copy": copy, "start": files.size(name)})
            files.write(copy, [data])
        if files.holds_turns_lock:
            files.write_text(_OF_TURNS, "", sync=False)
        files.write_text(PLAN, json.dumps(steps))


def has_left_turns_half_done(files: Files) -> bool:
    """For one who has just got the lock of the turns, which a live writer would still hold."""
    return bool(files.signature(PLAN) and files.signature(_OF_TURNS))


def roll_back(files: Files, *, after_crash: bool = True) -> None:
    """Undo an unfinished transaction, if there is one. It can be repeated after another crash."""
    if not files.signature(PENDING):
        return
    steps = []
    with suppress(ValueError):  # It is written whole, so only the disk can have damaged it.
        steps = json.loads("".join(files.lines(PLAN)))
    for step in steps:
        path, copy = files.root / step["name"], files.root / step["copy"]
        with explained("restore", path), files.turns_lock():
            if "start" in step:
                take_back(path, step["start"], copy.read_bytes())
            elif _mark(path) == step["new"]:
                _put_back(files, step, copy)
            elif after_crash and step["old"] and _mark(path) != step["old"]:
                # Edited by hand since the crash. That edit stays, and the old text beside it.
                spare = f"{step['name']}.before-crash"
                files.write(spare, chunks(copy))
    files.remove(PLAN)
    tidy(files)


def tidy(files: Files) -> None:
    """Until then, the folder tells readers that a writer is bringing the index up to date."""
    shutil.rmtree(files.root / PENDING, ignore_errors=True)


def take_back(path: Path, start: int, data: bytes) -> None:
    """Cut off an append, whole or partial, unless someone else's text follows it."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        file.seek(start)
        tail = file.read(len(data) + 1)
        if tail and data.startswith(tail):
            file.truncate(start)
            os.fsync(file.fileno())


def _put_back(files: Files, step: dict[str, Any], copy: Path) -> None:
    if not step["old"]:
        files.remove(step["name"])
        return
    staged = files.stage(step["name"], chunks(copy))
    os.utime(staged, ns=(step["old"][1], step["old"][1]))
    files.install(staged, step["name"])


def _mark(path: Path | None) -> list[int] | None:
    """Size and modification time, which a rename keeps."""
    if path is None or not path.exists():
        return None
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]
