"""Feeds imported chats to learning, once the user has seen the cost and asked for it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from pydantic import BaseModel, ValidationError

from lan_memory.caller import is_story
from lan_memory.chats.journal import Journal
from lan_memory.chats.turn import Turn
from lan_memory.learning.asking import BYTES_PER_TOKEN
from lan_memory.learning.backlog import LEARNING_FOLDER, Backlog
from lan_memory.learning.question import readable
from lan_memory.llm import ANY_ROUTE
from lan_memory.runtime.batching import BATCH_MESSAGES
from lan_memory.store import Store
from lan_memory.text.budget import byte_size

_FILE = f"{LEARNING_FOLDER}/imported.json"
_FED_AT_ONCE = 48
_TOKENS_PER_CALL = 2500  # The instructions, the known facts and a usual answer.


class _Progress(BaseModel, defer_build=True):
    """The files that were asked for, and for each file the turns that were taken from it."""

    waiting: list[str] = []
    taken: dict[str, list[str]] = {}


class ImportedChats:
    def __init__(self, store: Store, journal: Journal, backlog: Backlog) -> None:
        self._store, self._journal, self._backlog = store, journal, backlog

    @property
    def is_waiting(self) -> bool:
        return bool(self._progress().waiting)

    def estimate(self) -> dict[str, int]:
        """What learning from the imported turns that it has not read would take."""
        progress, sizes = self._progress(), dict[tuple[str, object], list[int]]()
        for name in self._names():
            for turn in self._unread(name, progress):
                size = byte_size(turn.user + turn.reply)
                sizes.setdefault((turn.session, turn.at.date()), []).append(size)
        calls = sum(-(-len(day) // BATCH_MESSAGES) for day in sizes.values())
        return {
            "chats": len({session for session, _ in sizes}),
            "messages": sum(map(len, sizes.values())),
            "calls": calls,
            "tokens": sum(map(sum, sizes.values())) // BYTES_PER_TOKEN + calls * _TOKENS_PER_CALL,
        }

    def ask_for(self, *, wanted: bool = True) -> None:
        with self._store.lock():
            self._save(self._progress().model_copy(update={"waiting": self._names() * wanted}))

    def feed(self) -> bool:
        """Move the next few turns to the backlog. Returns whether there were any."""
        with self._store.lock():
            progress = self._progress()
            while progress.waiting:
                name = progress.waiting[0]
                turns = list(islice(self._unread(name, progress), _FED_AT_ONCE))
                if turns and not self._backlog.add(*turns):
                    return False
                progress.taken.setdefault(name, []).extend(turn.id for turn in turns)
                progress.waiting = progress.waiting[not turns :]
                self._save(progress)
                if turns:
                    return True
        return False

    def _names(self) -> list[str]:
        paths = sorted(self._journal.imported_folder.rglob("*.md"))
        return [path.relative_to(self._store.root).as_posix() for path in paths]

    def _unread(self, name: str, progress: _Progress) -> Iterator[Turn]:
        taken = set(progress.taken.get(name, []))
        for entry in self._journal.entries(self._store.root / name):
            if entry.user and not is_story(entry.project) and entry.trace.origin.turn not in taken:
                yield readable(entry.as_turn().model_copy(update={"route": ANY_ROUTE}))

    def _progress(self) -> _Progress:
        with suppress(ValidationError):
            return _Progress.model_validate_json(self._store.files.read_text(_FILE) or "{}")
        return _Progress()

    def _save(self, progress: _Progress) -> None:
        self._store.files.write_text(_FILE, progress.model_dump_json() + "\n")
