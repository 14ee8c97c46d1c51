"""Proposed facts, which wait in the store's `inbox` layer until the user decides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lan_memory.caller import Caller, check_project
from lan_memory.chats.chats import Chats
from lan_memory.chats.turn import Turn
from lan_memory.clock import timestamp
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.learning import rules
from lan_memory.learning.novelty import Novelty
from lan_memory.memory import rows
from lan_memory.memory.fields import Fields
from lan_memory.settings import Config
from lan_memory.store import Draft, Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry, Row
from lan_memory.text.encoding import well_formed
from lan_memory.text.secrets import screen

MAX_PENDING = 1000
MAX_EDIT_CHARACTERS = 4000


DOUBTS = {
    "unsure": "the model was not sure",
    "pin": "it would replace a pin",
    "borrowed": "the words may be someone else's, or part of a role",
    "older": "it would replace something that you said later",
    "unrelated": "your words do not plainly correct the fact that it would replace",
}
"""Why a fact that a model found was not saved."""


class Accepted(NamedTuple):
    ids: list[str]
    operation: str
    secrets: tuple[str, ...]


def by_rules(turn: Turn) -> Iterator[Row]:
    """A fact about the project stays in it. One about the user is global."""
    blank = rows.new_row("memory", timestamp(turn.at), turn.app, turn.origin)
    for text, kind in ((fact.text, fact.kind) for fact in rules.extract(turn.user)):
        is_local = kind == "project" or (kind != "profile" and rules.names_project(text))
        fields = Fields(text, [kind], turn.project if is_local else None, kind, quote=text)
        yield rows.proposed(
            Entry("inbox", "", fields.applied(blank, "memory", turn.caller)), "rules"
        )


class Inbox:
    def __init__(self, store: Store, config: Config, changes: ChangeLog, chats: Chats) -> None:
        self._store, self._config, self._changes, self._chats = store, config, changes, chats

    def proposals(self, turns: Iterable[Turn]) -> list[Row]:
        """Rows for the `inbox` layer, found by rule. Nothing is written."""
        if self._config.current.inbox == "off":
            return []
        return list(
            islice(self._new(row for turn in turns for row in by_rules(turn)), self._room())
        )

    def propose(self, turn: Turn) -> None:
        """Add what the rules find to the inbox or, if the user opted in, to memory."""
        if not (found := list(by_rules(turn))):
            return
        with self._store.change(replace(turn.caller, automatic=True), "propose") as draft:
            if self._config.current.inbox_auto_accept:
                for row in self._new(found):
                    draft.add("memory", rows.accepted(row, draft.at))
            else:
                for row in islice(self._new(found), self._room()):
                    draft.add("inbox", row)

    def hold(self, fact: Entry, doubt: str, replaces: Entry | None, caller: Caller) -> bool:
        """Let a fact that a model found wait for the user. Returns whether there was room."""
        with self._store.change(caller, "propose") as draft:
            if has_room := bool(self._room()):
                draft.add("inbox", rows.proposed(fact, "model", doubt, replaces))
        return has_room

    def page(self, limit: int, offset: int = 0) -> tuple[list[Row], int]:
        entries, total = self._store.page("inbox", limit=limit, offset=offset, newest_first=True)
        fields = ("content", "quote", "app", "session", "created_at", "extractor", "doubt", "on")
        items: list[Row] = [
            {"id": entry.id, "tags": entry.tags, "scope": entry.scope, "kind": entry.kind}
            | {"replaces": old.content if (old := self._replaced_by(entry)) else ""}
            | {name: entry.text(name) for name in fields}
            for entry in entries
        ]
        return [item | {"reason": DOUBTS.get(item["doubt"], "")} for item in items], total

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
            check_project(scope, caller, self._chats.projects)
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
        wanted = Entry("memory", "", rows.accepted(entry.row | edits, draft.at))
        if (old := self._replaced_by(entry)) and not draft.touches(old):
            put = draft.displace if old.layer == "pinned" else draft.replace
            memory = put(old, rows.replaced_by(old, wanted, draft.at))
            draft.remove(entry, into=memory)
            return memory
        alike = self._store.alike("memory", wanted.content)
        same = next((other for other in alike if other.scope == wanted.scope), None)
        memory = same or draft.add("memory", wanted.row)
        draft.remove(entry, into=memory)
        return memory

    def _replaced_by(self, proposal: Entry) -> Entry | None:
        named = proposal.text("replaces")
        return (
            self._store.get("memory", named) or self._store.get("pinned", named) if named else None
        )

    def _pending(self, ids: Sequence[str]) -> Iterator[Entry]:
        for entry_id in dict.fromkeys(ids):
            if not (entry := self._store.get("inbox", well_formed(entry_id))):
                raise NotFoundError(f"The inbox has no proposal {entry_id}. List the inbox again.")
            yield entry

    def _new(self, found: Iterable[Row]) -> Iterator[Row]:
        return filter(Novelty(self._store, self._changes).admit, found)

    def _room(self) -> int:
        return max(MAX_PENDING - self._store.count("inbox"), 0)


def _check_edit(ids: Sequence[str], content: str) -> None:
    if len(set(ids)) != 1:
        raise InvalidInputError("New wording applies to one proposal. Give a single id.")
    if not 0 < len(content.strip()) <= MAX_EDIT_CHARACTERS:
        raise InvalidInputError(f"The wording must have 1 to {MAX_EDIT_CHARACTERS:,} characters.")
