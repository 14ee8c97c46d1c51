"""Brings a data directory of an earlier format up to this one.

A step is known to be needed by what it finds, and can be run again after a crash. So it also
mends an old backup that is being restored, and what an older Lan that is still running writes.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from lan_memory.errors import StorageError
from lan_memory.runtime.data_dir import file_names
from lan_memory.store import Store
from lan_memory.store.files import Files
from lan_memory.text.encoding import dump_json


class Migration(NamedTuple):
    """`apply` takes over one file that fits `pattern`. The present format has no such files."""

    name: str
    pattern: str
    apply: Callable[[Files, str], None]


def _move_mark(files: Files, name: str) -> None:
    files.write_text(f"chats/{name}.off-record", "")


def _move_activity(files: Files, name: str) -> None:
    """Each line for the digest becomes a note, which knows no turn."""
    with suppress(ValueError, TypeError, AttributeError):  # Format 1 passed over a damaged one too.
        chat = json.loads("".join(files.lines(f"activity/{name}")))
        at = chat.pop("topic_at", "")
        for field in ("title", "topic", "outcome"):
            chat[field] = {"text": chat[field], "at": at} if chat.get(field) else None
        chat["next_steps"] = [{"text": step, "at": at} for step in chat.get("next_steps", [])]
        files.write_text(f"chats/{name}", dump_json(chat, indent=1) + "\n")


def _move_backlog(files: Files, name: str) -> None:
    """Format 1 sent these to whichever model the host had."""
    turns = []
    for line in files.lines(f"learning/{name}"):
        with suppress(ValueError, TypeError, KeyError, OverflowError, OSError):
            job = json.loads(line)
            at = datetime.fromtimestamp(job["at"]).astimezone().isoformat()
            same = {field: job[field] for field in ("session", "app", "project") if job.get(field)}
            named = {"id": job["turn"], "report": job["turn"], "user": job.get("text", "")}
            turns.append(dump_json(same | named | {"at": at, "route": "any"}) + "\n")
    new_name = "waiting.jsonl" if name == "facts.jsonl" else "to-summarise.jsonl"
    files.append_text(f"learning/{new_name}", "".join(turns))


MIGRATIONS = (
    Migration("2: off-the-record marks join their chats", "off-record/[!.]*", _move_mark),
    Migration(
        "2: a chat's notes say which turns they came from", "activity/*.json", _move_activity
    ),
    Migration("2: messages wait for learning as turns", "learning/facts.jsonl", _move_backlog),
    Migration("2: and so for a summary", "learning/summaries.jsonl", _move_backlog),
)


def migrate(store: Store) -> None:
    for name, pattern, apply in MIGRATIONS:
        if not any(store.root.glob(pattern)):
            continue
        try:
            with store.lock(), store.turns_lock():
                for path in sorted(store.root.glob(pattern)):
                    apply(store.files, path.name)
                    store.files.remove(path)
                    with suppress(OSError):  # It goes with its last file.
                        path.parent.rmdir()
        except StorageError as error:
            raise StorageError(f'The step "{name}" is not done. {error}') from error


def is_outdated(name: str) -> bool:
    return any(fnmatchcase(name, migration.pattern) for migration in MIGRATIONS)


def migrated_copies(store: Store, outdated: Mapping[str, Iterable[bytes]]) -> dict[str, bytes]:
    """What these files become, worked out beside the store's own. Hold its lock."""
    scratch = Store(store.root / "run" / "upgrading")
    shutil.rmtree(scratch.root, ignore_errors=True)
    try:
        for name, data in outdated.items():
            scratch.files.write(name, data, sync=False)
        migrate(scratch)
        return {name: (scratch.root / name).read_bytes() for name in file_names(scratch.root)}
    finally:
        shutil.rmtree(scratch.root, ignore_errors=True)
