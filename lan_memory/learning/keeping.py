"""Saves verified facts, corrects what they replace, and leaves the doubtful ones in the inbox."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.clock import timestamp
from lan_memory.learning.facts import Fact
from lan_memory.learning.inbox import Inbox
from lan_memory.learning.novelty import Novelty
from lan_memory.memory import rows
from lan_memory.memory.memories import Memories
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry

LEARN = "learn"
"""The action under which a learned fact is recorded."""


class Keeper:
    def __init__(
        self, store: Store, config: Config, changes: ChangeLog, memories: Memories, inbox: Inbox
    ) -> None:
        self._store, self._config, self._changes = store, config, changes
        self._memories, self._inbox = memories, inbox

    def keep(self, facts: Iterable[Fact]) -> Counter[str]:
        """Each is an operation of its own, to be undone alone. Counts what became of them."""
        return Counter(self._keep(fact) for fact in facts)

    def _keep(self, fact: Fact) -> str:
        caller, at = replace(fact.turn.caller, automatic=True), timestamp(fact.turn.at)
        fields, _ = fact.fields.screened(self._config.current.secrets)
        blank = rows.new_row("memory", at, caller.app, caller.origin, source="learned")
        new = Entry("memory", "", fields.applied(blank, "memory", caller))
        old = fact.replaces and self._store.get(fact.replaces.layer, fact.replaces.id)
        if old and old.content != (fact.replaces or old).content:
            old = None  # It was corrected while the model read.
        if old and old.layer != "pinned" and old.scope == GLOBAL_SCOPE != new.scope:
            old = None  # One project's exception leaves the rule standing elsewhere.
        novelty = Novelty(self._store, self._changes)
        if novelty.was_dropped_since(new, at):
            return "dropped"
        saved = self._memories.saved_in(fact.turn.origin)
        by_tool = [entry for entry in saved if entry.text("source") != "learned"]
        same = novelty.stored_as(new, by_tool, is_correction=bool(old))
        if same and same.layer == "inbox":
            return "repeated"
        waits = fact.doubt or self._config.current.inbox_auto_accept is False
        if waits and not same:
            return "proposed" if self._inbox.hold(new, fact.doubt, old, caller) else "dropped"
        with self._store.change(caller, LEARN) as draft:
            if same and same.layer == "memory" and not fact.doubt:
                kept = Entry("memory", same.id, rows.repeated(same, new, at, overriding=False))
                if old and old.id != same.id and old.layer == "memory":
                    # The assistant saved the news beside the old fact.
                    draft.remove(old, into=same)
                    kept = Entry("memory", same.id, rows.superseding(old, kept, at))
                draft.replace(same, kept.row)
            elif old and not same:
                draft.replace(old, rows.replaced_by(old, new, at))
            elif not same:
                draft.add("memory", new.row)
        return "repeated" if same else "corrected" if old else "saved"
