"""Each chat's saved system prompt, and what it has been told since."""

import time
from collections.abc import Iterable
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from lan_memory.errors import StorageError
from lan_memory.models import dump_json, short_hash
from lan_memory.store.files import Files, explained
from lan_memory.text.fences import neutralised

FOLDER = "chats"
KEPT_DAYS = 90
"""Providers drop their caches long before this, so an older prompt is worth nothing."""
_MOST_REMEMBERED = 500


class Chat(BaseModel):
    persona: str = ""
    """The revision that `head` was rendered from."""
    head: str = ""
    tail: str = ""
    pins: dict[str, str] = {}
    mood: str = ""
    recalled: list[str] = []
    lore: list[str] = []
    briefed: bool = False
    """Whether it has had the digest of other chats."""


class SavedChats:
    def __init__(self, files: Files) -> None:
        self._files = files

    def load(self, session: str) -> Chat | None:
        with suppress(ValidationError, StorageError):  # It is derived, and is simply made again.
            return Chat.model_validate_json("".join(self._files.lines(_name(session))))
        return None

    def save(self, session: str, chat: Chat) -> None:
        chat.recalled, chat.lore = chat.recalled[-_MOST_REMEMBERED:], chat.lore[-_MOST_REMEMBERED:]
        # A turn is waiting, and a power cut would cost only the provider's cache.
        self._files.write_text(_name(session), dump_json(chat.model_dump()), sync=False)

    def remove(self, session: str) -> None:
        self._files.remove(_name(session))

    def erase(self, texts: Iterable[str]) -> None:
        """Delete every saved prompt that holds a text, the adapter's copies too."""
        # In any case, as a mood may quote it.
        spellings = [form.casefold() for text in texts for form in (text, neutralised(text))]
        forms = {dump_json(form)[1:-1] for form in spellings}
        for path in (self._files.root / FOLDER).glob("*/*.json"):
            saved = "".join(self._files.lines(path)).casefold()
            if any(form in saved for form in forms):
                self._files.remove(path)

    def expire(self) -> None:
        for path in (self._files.root / FOLDER).glob("*/*.json"):
            with explained("delete", path), suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    path.unlink()


def _name(session: str) -> str:
    return f"{FOLDER}/prompts/{short_hash(session, 32)}.json"
