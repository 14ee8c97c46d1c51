"""The list of chats: those that Lan followed, and those that were imported."""

from typing import Any

from lan_memory.chats.chats import Chats
from lan_memory.chats.history import History
from lan_memory.errors import NotFoundError


class ChatList:
    def __init__(self, chats: Chats, history: History) -> None:
        self._chats, self._history = chats, history

    def page(self, limit: int, offset: int = 0) -> tuple[list[dict[str, Any]], int]:
        """Newest first. An erased chat is left out, unless it is still off the record."""
        items = {item["session"]: item for item in self._history.chats()}
        for chat in self._chats.newest_first():
            if chat.turns or self._chats.is_off_record(chat.session):
                journaled = items.get(chat.session, {})
                items[chat.session] = chat.model_dump(
                    include={"session", "app", "project", "persona", "turns"}
                ) | {
                    "title": chat.title.text if chat.title else journaled.get("title", ""),
                    "updatedAt": chat.updated_at,
                    "imported": False,
                }
        ordered = sorted(items.values(), key=lambda item: item["updatedAt"], reverse=True)
        shown = ordered[offset : offset + limit]
        return [i | {"offRecord": self._chats.is_off_record(i["session"])} for i in shown], len(
            items
        )

    def check(self, session: str) -> None:
        """A mistyped id must not pass for a chat that is now private, or erased."""
        is_followed = self._chats.get(session).updated_at or self._chats.courses.get(session)
        if not is_followed and not self._history.search(session=session, limit=0).total:
            raise NotFoundError(f"There is no chat {session}. `lan-memory chats` lists them.")
