"""Forgets entries, earlier wordings, and what was only said. All of it can be restored.

What goes leaves a mark in the `forgotten` layer, in the same operation. The mark names the turns
that no model may be told of again. A mark with `content` stands in the trash by itself.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from lan_memory.caller import Caller, Origin, is_same_world, is_story
from lan_memory.ids import fingerprint
from lan_memory.memory import rows
from lan_memory.memory.memories import Memories, is_in_reach, visible_scopes
from lan_memory.memory.origins import (
    Lineage,
    has_words,
    is_proposed_again,
    retellings,
    shares_words,
    turns_behind,
    with_old_moods,
)
from lan_memory.memory.restating import brought_up
from lan_memory.runtime.erasure import Erasure, Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.store import Draft, Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import MEMORY_LAYERS, Entry, MemoryLayer, Row, origin_rows
from lan_memory.text.budget import clip
from lan_memory.text.phrases import Phrases, is_phrase
from lan_memory.text.plurals import in_either_number

MOST_UNCONFIRMED = 5
"""A keyword that matches more entries than this, or else more turns, takes none unconfirmed."""

_MOST_RELATED = 10
_EXCERPT_BYTES = 200

OUT_OF_REACH = (
    "Lan cannot reach the chats that are open in the host, the host's own log, the model's "
    "provider, or what another memory service has already taken in."
)


@dataclass
class Forgot:
    """With no `operation`, everything is still there."""

    entries: list[Entry] = field(default_factory=list)
    wordings: list[Lineage] = field(default_factory=list)
    """Earlier wordings of entries that stay."""
    traces: list[Trace] = field(default_factory=list)
    left: list[Trace] = field(default_factory=list)
    """They hold the keyword, and seem to be about something else."""
    still_in: list[Entry] = field(default_factory=list)
    """Entries of other layers that hold the keyword."""
    related: list[Entry] = field(default_factory=list)
    """They stay, and may say the same: in the other number, or as saved from a turn that went."""
    operation: str | None = None
    trash_ids: list[str] = field(default_factory=list)

    @property
    def turns(self) -> int:
        own = [trace for trace in self.traces if trace.kind != "note"]
        return len({trace.origin for trace in own if trace.knows_its_turn} or own)

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.wordings or self.traces)

    def as_dict(self) -> Row:
        return {
            "removed": len(self.entries),
            "earlierWordings": sum(len(lineage.wordings) for lineage in self.wordings),
            "turns": self.turns,
            "trashIds": self.trash_ids,
            "stillMentioned": len({trace.origin for trace in self.left}),
            "stillIn": [{"layer": entry.layer, "id": entry.id} for entry in self.still_in],
            "related": [
                {"layer": e.layer, "id": e.id, "content": clip(e.content, _EXCERPT_BYTES)}
                for e in self.related[:_MOST_RELATED]
            ],
            "note": "" if self.is_empty else OUT_OF_REACH,
        }


class _OvertakenError(Exception):
    """What was to be forgotten has changed since it was looked up."""


def mark_row(turns: Iterable[Origin], texts: Iterable[str], at: str) -> Row:
    return {
        "content": "",
        "origins": origin_rows(sorted(turns)),
        "fingerprints": sorted(set(map(fingerprint, texts))),
        "created_at": at,
    }


class Forgetting:
    def __init__(
        self,
        store: Store,
        changes: ChangeLog,
        memories: Memories,
        erasure: Erasure,
        forgotten: Forgotten,
    ) -> None:
        self._store, self._changes, self._memories = store, changes, memories
        self._erasure, self._forgotten = erasure, forgotten

    def remove(self, layer: MemoryLayer, entry_id: str, caller: Caller) -> Forgot:
        entry = self._store.get(layer, entry_id)
        return self._forget([entry], [], "", caller, confirmed=True) if entry else Forgot()

    def forget(
        self, layer: MemoryLayer, keyword: str, caller: Caller, *, confirmed: bool = False
    ) -> Forgot:
        """By an entry's id, or by whole words in any case."""
        named = self._memories.find(keyword)
        if named and named.layer in MEMORY_LAYERS and is_in_reach(named, caller):
            return self.remove(named.layer, named.id, caller)
        version = self._store.version(layer)
        entries = self._memories.matching(layer, keyword, caller)

        def is_overtaken() -> bool:
            """Whether learning has saved it meanwhile, as when it was said a moment ago."""
            if self._store.version(layer) == version:
                return False
            return any(e not in entries for e in self._memories.matching(layer, keyword, caller))

        wordings = self._wordings(layer, [keyword], caller, entries)
        if not entries and not wordings:
            wordings = self._wordings(layer, in_either_number(keyword), caller, entries)
        forgot = Forgot()
        if entries or wordings or layer == "memory":
            try:
                forgot = self._forget(
                    entries, wordings, keyword, caller, is_overtaken, confirmed=confirmed
                )
            except _OvertakenError:
                return self.forget(layer, keyword, caller, confirmed=confirmed)
        if forgot.operation:
            forgot.related += self._memories.in_either_number(layer, keyword, caller)
        others = (other for other in MEMORY_LAYERS if other != layer)
        forgot.still_in = [e for o in others for e in self._memories.matching(o, keyword, caller)]
        return forgot

    def _wordings(
        self, layer: MemoryLayer, forms: list[str], caller: Caller, going: list[Entry]
    ) -> list[Lineage]:
        sought = Phrases(forms)
        return [
            Lineage(entry, self._changes.lineage([entry]), earlier)
            for entry in self._memories.with_a_past(layer, caller)
            if entry not in going
            and (earlier := [w for w in rows.wordings(entry) if sought.stand_in(w.content)])
        ]

    def _forget(
        self,
        entries: list[Entry],
        wordings: list[Lineage],
        keyword: str,
        caller: Caller,
        is_overtaken: Callable[[], bool] = lambda: False,
        *,
        confirmed: bool,
    ) -> Forgot:
        forgot = Forgot(entries, wordings)
        if len(entries) + len(wordings) > MOST_UNCONFIRMED and not confirmed:
            return forgot
        lineages = [*(Lineage(e, self._changes.lineage([e])) for e in entries), *wordings]
        # Found before the lock is taken, since that may mean indexing the journal.
        forms, hidden = in_either_number(keyword), self._forgotten.reach
        echoes = [[t for t, _ in brought_up(self._erasure, entry)] for entry in entries]
        found = chain(traces_around(self._erasure, lineages, *forms), *echoes)
        traces = [
            trace
            for trace in dict.fromkeys(found)
            if not caller.session or is_same_world(trace.project, caller.project)
            if trace.kind != "turn" or trace.origin != caller.origin
        ]
        turns = [turns_of(lineage, traces, keyword) for lineage in lineages]
        for own, echo in zip(turns, echoes, strict=False):
            own.update(trace.origin for trace in echo if trace in traces)
        mentions = _holding(forms, (trace for trace in traces if not trace.is_in(hidden)))
        if not lineages:
            mentioning = _holding([keyword], mentions) or mentions
            saved = self._saved_from(mentioning, caller)
            if worded := [e for e in saved if _is_meant(e, keyword, caller)]:
                return self._forget(worded, [], keyword, caller, is_overtaken, confirmed=confirmed)
            turns, forgot.related = [with_old_moods({t.origin for t in mentioning}, traces)], saved
        taken = set[Origin]().union(*turns)
        forgot.traces = [trace for trace in traces if trace.origin in taken]
        forgot.left = [t for t in mentions if not t.is_in(Reach(frozenset(taken)))]
        proposals = self._proposals(keyword, lineages, taken, caller)
        is_too_wide = not lineages and forgot.turns > MOST_UNCONFIRMED and not confirmed
        if is_too_wide or (forgot.is_empty and not proposals):
            return forgot
        asking = {caller.origin} if caller.turn else set()
        outdated = self._outdated(keyword, caller)
        with self._store.change(caller, "forget") as draft:
            if is_overtaken():
                raise _OvertakenError
            for proposal in proposals:
                draft.remove(proposal)
            for lineage, own in zip(lineages, turns, strict=False):
                forgot.trash_ids.append(self._take(draft, lineage, own | asking, outdated).id)
            if not lineages:
                said = mark_row(taken | asking, outdated, draft.at) | {"content": keyword}
                said |= {"scope": caller.project} if is_story(caller.project) else {}
                forgot.trash_ids.append(draft.add("forgotten", said).id)
        forgot.operation = draft.op
        texts = [*(text for lineage in lineages for text in lineage.texts), *outdated]
        phrases = Phrases([*filter(is_phrase, texts), keyword])
        fingerprints = frozenset(map(fingerprint, texts))
        self._erasure.hide(Reach(frozenset(taken | asking), frozenset(), fingerprints, phrases))
        return forgot

    def _saved_from(self, traces: Sequence[Trace], caller: Caller) -> list[Entry]:
        """A format 1 entry knows only its chat, and is told by its words."""
        turns = {trace.origin for trace in traces}

        def is_from(entry: Entry, origin: Origin) -> bool:
            said = (trace.said for trace in traces if trace.origin.chat == origin.chat)
            return origin in turns if origin.turn else shares_words(entry.content, *said)

        return [
            entry
            for entry in self._memories.saved_from(turn.chat for turn in turns)
            if is_in_reach(entry, caller) and any(is_from(entry, each) for each in entry.origins)
        ]

    def _proposals(
        self, keyword: str, lineages: Sequence[Lineage], taken: set[Origin], caller: Caller
    ) -> list[Entry]:
        """Those with the keyword, and those that say what goes."""
        named = self._memories.matching("inbox", keyword, caller) if keyword else []
        return named + [
            proposal
            for proposal in self._store.entries("inbox")
            if proposal not in named and is_proposed_again(proposal, lineages, taken)
        ]

    def _outdated(self, keyword: str, caller: Caller) -> list[str]:
        """Texts with the keyword that were edited away, and that an open chat may still hold."""
        sought = Phrases(in_either_number(keyword))
        clauses = """INDEXED BY changes_with_a_before WHERE has_before
            AND layer IN ('pinned', 'memory') AND instr(lower(CAST(line AS TEXT)), ?)"""
        changes = (
            c for form in sought.forms for c in self._changes.record.changes(clauses, [form])
        )
        before = (
            Entry(c.entry_layer, c.id, c.before) for c in changes if c.entry_layer and c.before
        )
        return [
            old.content
            for old in before
            if sought.stand_in(old.content)
            and is_in_reach(old, caller)
            and not self._store.alike(old.layer, old.content)
        ]

    def _take(
        self, draft: Draft, lineage: Lineage, turns: set[Origin], outdated: list[str]
    ) -> Entry:
        entry, texts = lineage.entry, [*lineage.texts, *outdated]
        mark = mark_row(turns, texts, draft.at)
        if lineage.only is not None:
            gone = [wording.row for wording in lineage.only]
            draft.replace(entry, rows.without_earlier(entry, lambda wording: wording.row in gone))
            earlier: Row = {p: [r for r in entry.earlier(p) if r in gone] for p in rows.PASTS}
            of: Row = {"layer": entry.layer, "id": entry.id, **earlier}
            return draft.add(
                "forgotten", mark | {"content": gone[0]["content"], "scope": entry.scope, "of": of}
            )
        draft.remove(entry)
        if before := self._store.get("forgotten", entry.id):  # A pin can come back by its text.
            turns = turns | {origin for origin in before.origins if origin.turn}
            return draft.replace(before, mark_row(turns, texts, draft.at))
        return draft.add("forgotten", {"id": entry.id} | mark)


def _holding(forms: list[str], traces: Iterable[Trace]) -> list[Trace]:
    sought = Phrases(forms)
    return [trace for trace in traces if sought.stand_in(trace.said, trace.answered)]


def _is_meant(entry: Entry, keyword: str, caller: Caller) -> bool:
    is_searched = entry.layer == "memory" and entry.scope in visible_scopes(caller)
    return is_searched and has_words(entry.content, keyword)


def traces_around(erasure: Erasure, lineages: Sequence[Lineage], *more: str) -> list[Trace]:
    """Everything of the chats that these came from, or in which one of their texts stands."""
    phrases = Phrases([*(t for each in lineages for t in each.texts if is_phrase(t)), *more])
    chats = {origin.chat for lineage in lineages for origin in lineage.origins}
    traces = list(erasure.traces(Sought(chats, phrases)))
    further = {trace.origin.chat for trace in traces if trace.kind == "turn"} - chats - {""}
    return list(dict.fromkeys([*traces, *erasure.traces(Sought(further, Phrases()))]))


def turns_of(lineage: Lineage, traces: Sequence[Trace], keyword: str) -> set[Origin]:
    """Those that it came from, and those that repeat it."""
    traces = list(filter(lineage.could_reach, traces))
    phrases = Phrases(filter(is_phrase, lineage.texts))
    repeating = {trace.origin for trace in traces if phrases.stand_in(trace.said, trace.answered)}
    retelling = retellings(lineage, keyword, traces) if keyword else set()
    return with_old_moods(turns_behind(lineage, traces) | repeating | retelling, traces)
