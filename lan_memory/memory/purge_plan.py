"""Works out all that a purge or a chat's erasure will take, before anything is touched."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from lan_memory.caller import Origin
from lan_memory.clock import timestamp
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.ids import fingerprint
from lan_memory.memory import rows
from lan_memory.memory.forgetting import traces_around
from lan_memory.memory.origins import Lineage, is_proposed_again, turns_behind, with_old_moods
from lan_memory.memory.restating import brought_up
from lan_memory.memory.trash import Trash, wording_owner
from lan_memory.runtime.erasure import Erasure, Reach, Sought, Trace
from lan_memory.runtime.forgotten import reach_of
from lan_memory.store import Store
from lan_memory.store.change import Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.database import LISTED
from lan_memory.store.entry import ENTRY_LAYERS, Entry, Row
from lan_memory.text.budget import clip
from lan_memory.text.encoding import dump_json, one_line
from lan_memory.text.phrases import Phrases, is_phrase

MOST_NAMED = 200
_EXCERPT_BYTES = 200


@dataclass(frozen=True)
class Cut:
    """An entry that loses the wordings in `lineage`, and the rows that are left of it."""

    lineage: Lineage
    rest: list[Row]
    is_live: bool


@dataclass
class Plan:
    whole: list[Lineage] = field(default_factory=list)
    """Entries, proposals and marks that go with all their revisions."""
    cuts: list[Cut] = field(default_factory=list)
    chat: str = ""
    takes_memories: bool = False
    kept: list[Entry] = field(default_factory=list)
    """Saved from the chat, and staying."""
    reach: Reach = field(default_factory=Reach)
    traces: list[Trace] = field(default_factory=list)

    @property
    def lineages(self) -> list[Lineage]:
        return [*self.whole, *(cut.lineage for cut in self.cuts)]

    @property
    def texts(self) -> list[str]:
        """What must not be left elsewhere. A proposal's words go with their turn, or not at all.

        Words that another chat said too stay with the wording that an entry falls back to.
        """
        own = (each for each in self.lineages if each.entry.layer != "inbox" or not self.chat)
        texts = dict.fromkeys(text for lineage in own for text in lineage.texts)
        rest = (Entry("memory", "", row) for cut in self.cuts if self.chat for row in cut.rest)
        staying = [t for each in rest for w in rows.wordings(each) for t in (w.content, w.quote)]
        return [text for text in texts if not (staying and Phrases([text]).stand_in(*staying))]

    def entries(self, *, proposals: bool = False) -> list[Entry]:
        entries = (lineage.entry for lineage in self.whole if lineage.entry.content)
        return [entry for entry in entries if (entry.layer == "inbox") == proposals]

    def count(self, kind: str) -> int:
        taken = (trace for trace in self.traces if trace.is_in(self.reach))
        return len({trace.origin for trace in taken if trace.kind == kind})

    def as_dict(self) -> Row:
        """Each list has its first 200 items."""
        traces = {(trace.kind, trace.origin): trace for trace in self.traces}.values()
        taken = [trace for trace in traces if trace.is_in(self.reach)]
        others = [trace for trace in traces if not trace.is_in(self.reach)]
        edited = [t for t in others if self.reach.phrases.stand_in(t.said, t.answered)]
        words = Phrases(text for text in self.texts if not is_phrase(text))
        lists: dict[str, list[Any]] = {
            "entries": [_named(entry) for entry in self.entries()],
            "proposals": [_named(entry) for entry in self.entries(proposals=True)],
            "fallBack": [
                _named(cut.lineage.entry) | {"becomes": [_excerpt(r["content"]) for r in cut.rest]}
                for cut in self.cuts
            ],
            "traces": list(map(_shown, taken)),
            "phrases": [_excerpt(text) for text in self.texts if is_phrase(text)],
            "repeats": list(map(_shown, edited)),
            "kept": list(map(_named, self.kept)),
            "mentions": [_shown(t) for t in others if words.stand_in(t.said, t.answered)],
        }
        counts = {name: len(items) for name, items in lists.items()}
        return {name: items[:MOST_NAMED] for name, items in lists.items()} | {"counts": counts}


class Planner:
    def __init__(self, store: Store, changes: ChangeLog, trash: Trash, erasure: Erasure) -> None:
        self._store, self._changes, self._trash, self._erasure = store, changes, trash, erasure

    def entries(self, ids: Iterable[str] = (), *, trash: bool = False) -> Plan:
        """The live or removed entries with these ids, and the whole trash if asked."""
        in_trash = [change.entry for change in self._trash.items() if change.entry]
        gone, chosen = [*self._gone(), *in_trash], in_trash if trash else []
        for entry_id in dict.fromkeys(ids):
            live = (self._store.get(layer, entry_id) for layer in ENTRY_LAYERS)
            found = [*filter(None, live), *(entry for entry in gone if entry.id == entry_id)]
            if not found:
                raise NotFoundError(f"No entry, live or in the trash, has the id {entry_id}.")
            chosen = [*chosen, *found]
        plan = Plan()
        for entry in {(entry.layer, entry.id): entry for entry in chosen}.values():
            self._add_whole(plan, entry)
        return self._completed(plan)

    def chat(self, session: str, *, memories: bool) -> Plan:
        """What one chat left behind. What was saved from it stays, unless `memories`."""
        if not session:
            raise InvalidInputError("Name the chat to erase. `lan-memory chats` lists them.")
        plan = Plan(chat=session, takes_memories=memories)
        for entry, is_live in self._touched_by(session):
            lineage = Lineage(entry, self._changes.lineage([entry]))

            def goes(wording: Entry, lineage: Lineage = lineage) -> bool:
                return all(origin.chat == session for origin in lineage.origins_of(wording))

            rest = rows.falling_back(entry, goes)
            if rest == [entry.row]:
                continue
            if entry.layer == "pinned" or not (memories or entry.layer == "inbox"):
                plan.kept += [entry] * is_live
            elif not rest:
                self._add_whole(plan, entry)
            else:
                left = {text for row in rest for text in Entry(entry.layer, "", row).wordings}
                lost = [w for w in rows.wordings(entry) if w.content not in left]
                plan.cuts.append(Cut(Lineage(entry, lineage.changes, lost), rest, is_live))
        self._add_marks(plan, memories=memories)
        return self._completed(plan)

    def _add_marks(self, plan: Plan, *, memories: bool) -> None:
        """One that was lifted still has its word in the record, and no longer names any turn."""
        for mark in self._store.entries("forgotten"):
            if mark.content and self._is_of_chat(mark, plan.chat, memories=memories):
                plan.whole.append(Lineage(mark, [], []))
        for lifted in filter(None, (change.entry for change in self._changes.gone("forgotten"))):
            if lifted.content and self._is_of_chat(lifted, plan.chat, memories=memories):
                plan.whole.append(Lineage(Entry("forgotten", lifted.id, {}), [], []))

    def _is_of_chat(self, mark: Entry, session: str, *, memories: bool) -> bool:
        """A forgotten word or wording repeats the chat, so it does not outlast it."""
        asking = {(c.by.get("session"), c.by.get("turn")) for c in self._forgettings(mark)}
        chats = {origin.chat for origin in set(mark.origins) - asking or mark.origins}
        return (memories or "of" not in mark.row) and chats == {session}

    def _forgettings(self, mark: Entry) -> list[Change]:
        return [c for c in self._changes.revisions("forgotten", mark.id) if c.action == "forget"]

    def _add_whole(self, plan: Plan, entry: Entry) -> None:
        if entry.layer != "forgotten":
            plan.whole.append(Lineage(entry, self._changes.lineage([entry])))
            for mark in self._store.select(
                "WHERE layer = 'forgotten' AND instr(row, ?)", [entry.id]
            ):
                of = mark.row.get("of")
                if mark.id == entry.id or (isinstance(of, dict) and of.get("id") == entry.id):
                    plan.whole.append(Lineage(mark, [], _wordings_in(mark)))
            return
        plan.whole.append(Lineage(entry, [], _wordings_in(entry)))
        if owner := wording_owner(self._store, entry):  # Its revisions still hold the wording.
            lineage = Lineage(owner, self._changes.lineage([owner]), _wordings_in(entry))
            plan.cuts.append(Cut(lineage, [owner.row], is_live=True))

    def _completed(self, plan: Plan) -> Plan:
        """Add the turns behind the entries, and the proposals that those turns made."""
        words = [text for text in plan.texts if not is_phrase(text)]
        own = [each for each in plan.lineages if each.entry.layer not in ("inbox", "forgotten")]
        plan.traces = traces_around(self._erasure, plan.lineages, *words)
        if plan.chat:
            of_chat = self._erasure.traces(Sought([plan.chat], Phrases()))
            plan.traces = list(dict.fromkeys([*of_chat, *plan.traces]))
        # What is in the trash has a mark, which names the turns that brought it up.
        live = (
            e for e in plan.entries() if e.layer != "forgotten" and self._store.get(e.layer, e.id)
        )
        going = [] if plan.chat else list(live)
        echoes = [echo for entry in going for echo in brought_up(self._erasure, entry)]
        plan.traces = list(dict.fromkeys([*plan.traces, *(trace for trace, _ in echoes)]))
        literal = Phrases(plan.texts)
        retold = [sentence for _, sentence in echoes if not literal.stand_in(sentence)]
        marks = [lineage.entry for lineage in plan.whole if lineage.entry.layer == "forgotten"]
        turns = set[Origin]().union(*(turns_behind(each, plan.traces) for each in own))
        if plan.chat:  # A merged wording also names the other chats that it came from.
            turns = {turn for turn in turns if turn.chat == plan.chat}
        plan.reach = Reach(
            turns=frozenset(with_old_moods(turns, plan.traces) | reach_of(marks).turns),
            chats=frozenset(filter(None, [plan.chat])),
            fingerprints=frozenset(map(fingerprint, plan.texts)),
            phrases=Phrases(filter(is_phrase, [*plan.texts, *retold])),
        )
        named = {(each.entry.layer, each.entry.id) for each in plan.whole}
        facts = [each for each in plan.lineages if each.entry.layer != "inbox" and each.texts]
        operations = {c.op for mark in marks if mark.row for c in self._forgettings(mark)}
        along = {change.id for op in operations for change in self._changes.changes_of(op)}
        for proposal in [*self._store.entries("inbox"), *self._gone("inbox")]:
            if ("inbox", proposal.id) not in named and (
                plan.reach.phrases.stand_in(proposal.content, proposal.quote)
                or (proposal.id in along and not self._store.get("inbox", proposal.id))
                or is_proposed_again(proposal, facts, plan.reach.turns)
            ):
                plan.whole.append(Lineage(proposal, self._changes.revisions("inbox", proposal.id)))
        return plan

    def _touched_by(self, session: str) -> list[tuple[Entry, bool]]:
        """Entries that may hold something from the chat, each with whether it is live."""
        spelled = dump_json(session)
        clauses = "WHERE instr(line, ?) AND layer != 'forgotten'"
        changes = self._changes.record.changes(clauses, [spelled.encode()])
        ids = {change.id for change in changes} | {change.into for change in changes}
        live = self._store.select(
            f"WHERE layer != 'forgotten' AND (instr(row, ?) OR id {LISTED})",
            [spelled, dump_json(list(ids))],
        )
        removed = [entry for entry in self._gone() if entry.id in ids]
        return [*((entry, True) for entry in live), *((entry, False) for entry in removed)]

    def _gone(self, *layers: str) -> list[Entry]:
        """What a merge took in is left out: it goes, or stays, with the entry that holds it."""
        wanted = (layer for layer in ENTRY_LAYERS if not layers or layer in layers)
        gone = (change for layer in wanted for change in self._changes.gone(layer))
        return [change.entry for change in gone if change.entry and not change.into]


def _wordings_in(mark: Entry) -> list[Entry]:
    of = mark.row.get("of")
    if isinstance(of, dict):
        return rows.wordings(Entry("memory", mark.id, of | {"content": ""}))[1:]
    return [Entry("memory", mark.id, {"content": mark.content, "origins": []})]


def _excerpt(text: str) -> str:
    return clip(one_line(text), _EXCERPT_BYTES)


def _named(entry: Entry) -> Row:
    return {"layer": entry.layer, "id": entry.id, "content": _excerpt(entry.content)}


def _shown(trace: Trace) -> Row:
    return {
        "kind": trace.kind,
        "session": trace.origin.chat,
        "at": timestamp(datetime.fromtimestamp(trace.at, UTC)) if trace.at > 0 else "",
        "text": _excerpt(trace.said or trace.answered),
    }
