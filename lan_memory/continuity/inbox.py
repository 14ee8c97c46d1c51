"""Proposed facts, which wait in the store's `inbox` layer until the user decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from lan_memory.continuity import rules
from lan_memory.continuity.chats import Chats
from lan_memory.continuity.novelty import Novelty
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.models import GLOBAL_SCOPE, Caller, Entry, Row, now, well_formed
from lan_memory.settings import Config
from lan_memory.store import Draft, Store
from lan_memory.store.history import History
from lan_memory.text.secrets import screen

MAX_PENDING = 1000
MAX_EDIT_CHARACTERS = 4000


class Said(NamedTuple):
    """A message of the user, already masked, and where it was said."""

    text: str
    app: str = ""
    session: str = ""
    project: str = ""
    at: str = ""


class Accepted(NamedTuple):
    ids: list[str]
    operation: str
    secrets: tuple[str, ...]


def proposal(
    said: Said, content: str, quote: str, kind: str, extractor: Literal["rules", "model"]
) -> Row:
    """A fact about the project stays in it. One about the user is global."""
    is_local = kind == "project" or (kind != "profile" and rules.names_project(quote))
    origin = {"scope": said.project if is_local else "", "app": said.app, "session": said.session}
    row = {"content": content, "quote": quote, "tags": [kind], "created_at": said.at or now()}
    stated = {name: value for name, value in origin.items() if value not in ("", GLOBAL_SCOPE)}
    return {**row, **stated, "extractor": extractor}


def by_rules(said: Said) -> Iterator[Row]:
    for fact in rules.extract(said.text):
        yield proposal(said, fact.text, fact.text, fact.kind, "rules")


class Inbox:
    def __init__(self, store: Store, config: Config, history: History, chats: Chats) -> None:
        self._store, self._config, self._history, self._chats = store, config, history, chats

    def proposals(self, messages: Iterable[Said]) -> list[Row]:
        """Rows for the `inbox` layer, found by rule. Nothing is written."""
        if self._config.current.inbox == "off":
            return []
        rows = (row for said in messages for row in by_rules(said))
        return list(islice(self._new(rows), self._room()))

    def propose(self, rows: Sequence[Row], caller: Caller) -> None:
        """Add those that are new to the inbox or, if the user opted in, to memory."""
        if not rows:
            return
        with self._store.change(replace(caller, automatic=True), "propose") as draft:
            if self._config.current.inbox_auto_accept:
                for row in self._new(rows):
                    draft.add("memory", _as_memory(row))
            else:
                for row in islice(self._new(rows), self._room()):
                    draft.add("inbox", row)

    def page(self, limit: int, offset: int = 0) -> tuple[list[Row], int]:
        entries, total = self._store.page("inbox", limit=limit, offset=offset, newest_first=True)
        fields = ("content", "quote", "app", "session", "created_at", "extractor")
        items = [
            {"id": entry.id, "tags": entry.tags, "scope": entry.scope}
            | {name: entry.text(name) for name in fields}
            for entry in entries
        ]
        return items, total

    def accept(
        self,
        ids: Sequence[str],
        caller: Caller,
        *,
        content: str | None = None,
        scope: str | None = None,
    ) -> Accepted:
        """Move proposals to memory, all or none. `content` is the user's own wording of one."""
        edits: Row = {}
        secrets: tuple[str, ...] = ()
        if scope is not None:
            self._chats.check_project(scope, caller)
            edits["scope"] = scope
        if content is not None:
            _check_edit(ids, content)
            edits["content"], secrets = screen(content.strip(), self._config.current.secrets)
        with self._store.change(caller, "accept") as draft:
            kept = [self._keep(draft, entry, edits) for entry in self._pending(ids)]
        return Accepted([entry.id for entry in kept], draft.op, secrets)

    def reject(self, ids: Sequence[str], caller: Caller) -> str:
        """Returns the operation. The change record keeps the facts from being proposed again."""
        with self._store.change(caller, "reject") as draft:
            for entry in self._pending(ids):
                draft.remove(entry)
        return draft.op

    def faults(self) -> list[str]:
        full = f"The inbox is full at {MAX_PENDING:,} proposals. Accept or reject some to get more."
        return [] if self._room() else [full]

    def _keep(self, draft: Draft, entry: Entry, edits: Row) -> Entry:
        wanted = Entry("memory", "", _as_memory(entry.row | edits))
        alike = self._store.alike("memory", wanted.content)
        same = next((other for other in alike if other.scope == wanted.scope), None)
        memory = same or draft.add("memory", wanted.row)
        draft.remove(entry, into=memory)
        return memory

    def _pending(self, ids: Sequence[str]) -> Iterator[Entry]:
        for entry_id in dict.fromkeys(ids):
            if not (entry := self._store.get("inbox", well_formed(entry_id))):
                raise NotFoundError(f"The inbox has no proposal {entry_id}. List the inbox again.")
            yield entry

    def _new(self, rows: Iterable[Row]) -> Iterator[Row]:
        return filter(Novelty(self._store, self._history).admit, rows)

    def _room(self) -> int:
        return max(MAX_PENDING - self._store.count("inbox"), 0)


def _check_edit(ids: Sequence[str], content: str) -> None:
    if len(set(ids)) != 1:
        raise InvalidInputError("New wording applies to one proposal. Give a single id.")
    if not 0 < len(content.strip()) <= MAX_EDIT_CHARACTERS:
        raise InvalidInputError(f"The wording must have 1 to {MAX_EDIT_CHARACTERS:,} characters.")


def _as_memory(row: Row) -> Row:
    memory = {name: value for name, value in row.items() if name not in ("id", "extractor")}
    if memory.get("scope") in ("", GLOBAL_SCOPE):
        del memory["scope"]
    return {"tags": [], "created_at": now()} | memory | {"updated_at": now(), "source": "user"}
