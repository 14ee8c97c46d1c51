"""The entries that every chat is told of. It is a view of the store, with no copy to keep true."""

import json
from collections.abc import Sequence

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.memory.memories import visible_scopes
from lan_memory.store import Store
from lan_memory.store.database import LISTED
from lan_memory.store.entry import Entry, Kind

GROUPS: tuple[Kind, ...] = ("profile", "person", "preference", "instruction", "project", "note")

_MOST_READ = 400
_MOST_PLANS = 30
_SMALL_STORE = 200
_VISIBLE = f"layer = 'memory' AND scope {LISTED}"
_CURRENT = f"{_VISIBLE} AND (until = '' OR until >= ?)"


class Profile:
    def __init__(self, store: Store) -> None:
        self._store = store

    def entries(self, caller: Caller) -> list[Entry]:
        """In the order in which they get room: health, safety and instructions, then the newest.

        A subagent gets the project's instructions, and nothing personal.
        """
        entries = self._select(
            caller, "kind NOT IN ('note', 'plan') ORDER BY vital DESC, stated DESC, position DESC"
        )
        if not caller.subagent:
            return entries
        local = (entry for entry in entries if entry.scope != GLOBAL_SCOPE)
        return [entry for entry in local if entry.kind in ("instruction", "project")]

    def notes(self, caller: Caller) -> list[Entry]:
        """All of them, newest first, unless the store is plainly too large to be told whole."""
        if caller.subagent:
            return []
        notes = self._select(caller, "kind = 'note' ORDER BY stated DESC", _SMALL_STORE + 1)
        return notes if len(notes) <= _SMALL_STORE else []

    def plans(self, caller: Caller) -> list[Entry]:
        return self._select(caller, "kind = 'plan' ORDER BY stated DESC", _MOST_PLANS)

    def projects(self) -> list[str]:
        """Those that have memories of their own."""
        select = f"SELECT DISTINCT scope FROM entries WHERE scope != '{GLOBAL_SCOPE}' ORDER BY 1"
        return [scope for (scope,) in self._store.read(lambda db: db.execute(select).fetchall())]

    def still_true(self, caller: Caller, ids: Sequence[str]) -> list[Entry]:
        """Those of these entries that are live and have not ended, whatever their kind."""
        values = [*self._place(caller), json.dumps(list(ids))]
        return self._store.select(f"WHERE {_CURRENT} AND id {LISTED}", values) if ids else []

    def _select(self, caller: Caller, clauses: str, limit: int = _MOST_READ) -> list[Entry]:
        source = (
            "INDEXED BY entries_by_kind" if "kind =" in clauses else "INDEXED BY entries_in_profile"
        )
        sql = f"{source} WHERE {_CURRENT} AND {clauses} LIMIT {limit}"
        return self._store.select(sql, self._place(caller))

    def _place(self, caller: Caller) -> list[str]:
        return [json.dumps(visible_scopes(caller)), self._store.clock().date().isoformat()]
