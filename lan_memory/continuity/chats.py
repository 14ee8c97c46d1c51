"""What Lan knows of each chat's activity: one small file a chat, of bounded size."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.models import GLOBAL_SCOPE, PROJECT_ID, Caller, now, short_hash, well_formed
from lan_memory.store import Store

ACTIVITY_FOLDER = "activity"
OFF_RECORD_FOLDER = "off-record"
MAX_CHATS = 1000
REMEMBERED_TURNS = 200


class Chat(BaseModel, extra="allow", defer_build=True):
    """`topic` is the latest substantive message, and `outcome` how the reply to it began."""

    session: str
    app: str = ""
    project: str = GLOBAL_SCOPE
    turns: int = 0
    updated_at: str = ""
    title: str = ""
    topic: str = ""
    topic_at: str = ""
    outcome: str = ""
    next_steps: list[str] = []
    steps_turn: int = 0
    """The count of turns when the next steps were named."""
    seen: str = ""
    """The ids of the latest turns, split by spaces."""

    def count_turn(self, turn_id: str) -> None:
        self.turns += 1
        self.seen = " ".join([*self.seen.split(), turn_id][-REMEMBERED_TURNS:])


class Chats:
    def __init__(self, store: Store) -> None:
        self._store, self._files = store, store.files
        self._cache: dict[Path, tuple[str, Chat | None]] = {}

    def get(self, session: str) -> Chat:
        return self._read(self._path(session)) or Chat(session=well_formed(session))

    def save(self, chat: Chat) -> None:
        self._files.write_text(self._path(chat.session), chat.model_dump_json(indent=1) + "\n")

    def newest_first(self) -> list[Chat]:
        cache = {}
        for path in (self._store.root / ACTIVITY_FOLDER).glob("*.json"):
            signature, known = self._files.signature(path), self._cache.get(path)
            cache[path] = (
                known if known and known[0] == signature else (signature, self._read(path))
            )
        self._cache = cache
        chats = [chat for _, chat in cache.values() if chat]
        return sorted(chats, key=lambda chat: chat.updated_at, reverse=True)

    def page(self, limit: int, offset: int = 0) -> tuple[list[dict[str, Any]], int]:
        """An erased chat is left out, unless it is still off the record."""
        chats = [c for c in self.newest_first() if c.turns or self.is_off_record(c.session)]
        items = [
            chat.model_dump(include={"session", "app", "project", "title", "turns"})
            | {"updatedAt": chat.updated_at, "offRecord": self.is_off_record(chat.session)}
            for chat in chats[offset : offset + limit]
        ]
        return items, len(chats)

    def check_project(self, project: str, caller: Caller) -> None:
        """No chat would ever see what is filed under a folder's name or a slip of the hand."""
        if project in (GLOBAL_SCOPE, caller.project) or PROJECT_ID.fullmatch(project):
            return
        # A host may make up its own ids.
        known = dict.fromkeys(chat.project for chat in self.newest_first())
        if project not in known:
            recent = [name for name in known if name != GLOBAL_SCOPE][:5]
            ids = f"one of {', '.join(recent)}" if recent else "an id such as shop-1a2b3c4d"
            raise InvalidInputError(
                f"{project[:100]!r} is not a project's id. Use `{GLOBAL_SCOPE}`, or {ids}."
            )

    def is_off_record(self, session: str) -> bool:
        return bool(self._files.signature(self._marker(session)))

    def set_off_record(self, session: str, off_record: bool) -> None:
        """The mark is a file of its own, so that damage to the chat's file cannot lift it."""
        with self._store.lock():
            if off_record:
                self._files.write_text(self._marker(session), "")
            else:
                self._files.remove(self._marker(session))
            self.save(self.get(session).model_copy(update={"updated_at": now()}))

    def erase_chat(self, session: str) -> None:
        """Only the turns' ids stay, so that a turn which the host reports again is not written."""
        if chat := self._read(self._path(session)):
            self.save(Chat(session=chat.session, seen=chat.seen, updated_at=chat.updated_at))
        self._cache = {}

    def erase_text(self, erase: Callable[[str], str]) -> None:
        """Drop a chat's notes whole: with a hole in them they would mislead the next chat."""
        for chat in self.newest_first():
            notes = [chat.title, chat.topic, chat.outcome, *chat.next_steps]
            if any(erase(note) != note for note in notes):
                self.drop_notes(chat.session)

    def drop_notes(self, session: str) -> None:
        if chat := self._read(self._path(session)):
            blank = {"title": "", "topic": "", "outcome": "", "next_steps": []}
            self.save(chat.model_copy(update=blank))

    def expire(self, before: str) -> None:
        for position, chat in enumerate(self.newest_first()):
            is_old = position >= MAX_CHATS or chat.updated_at < before
            if is_old and not self.is_off_record(chat.session):
                with self._store.lock():
                    if self.get(chat.session).updated_at == chat.updated_at:
                        self._files.remove(self._path(chat.session))

    def _path(self, session: str) -> Path:
        return self._store.root / ACTIVITY_FOLDER / f"{short_hash(well_formed(session))}.json"

    def _marker(self, session: str) -> Path:
        return self._store.root / OFF_RECORD_FOLDER / short_hash(well_formed(session))

    def _read(self, path: Path) -> Chat | None:
        """A damaged file counts as none: the chat's next turn fills it again."""
        try:
            return Chat.model_validate_json(self._files.read_text(path) or "")
        except (ValidationError, StorageError):
            return None
