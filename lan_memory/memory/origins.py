"""Works out which turns an entry came from, and which others retell it."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from lan_memory.caller import Origin, is_same_world
from lan_memory.clock import epoch_seconds
from lan_memory.memory import rows
from lan_memory.runtime.erasure import Trace
from lan_memory.store.change import Change
from lan_memory.store.entry import Entry
from lan_memory.text.phrases import Phrases, is_phrase
from lan_memory.text.plurals import in_either_number
from lan_memory.text.retelling import beginning_of, telling_words, word_count
from lan_memory.text.tokens import index_terms, is_unspaced

SAME_TURN_SECONDS = 61  # The journal's times are whole minutes.
_LONGEST_TURN_SECONDS = 1800


@dataclass(frozen=True)
class Lineage:
    """Some wordings of an entry, with the recorded changes that tell where they came from."""

    entry: Entry
    changes: Sequence[Change]
    only: Sequence[Entry] | None = None

    @cached_property
    def wordings(self) -> list[Entry]:
        """Those on the row, and those of its revisions. A pin that it displaced is another fact."""
        if self.only is not None:
            return list(self.only)
        versions = [self.entry]
        for change in self.changes:
            displaced = change.action == "pin" and change.before is not None
            versions += change.versions[displaced:]
            if displaced:
                break
        every = [wording for version in versions for wording in rows.wordings(version)]
        return list({(w.content, *w.origins): w for w in reversed(every)}.values())[::-1]

    @property
    def texts(self) -> list[str]:
        texts = (text for wording in self.wordings for text in (wording.content, wording.quote))
        return list(dict.fromkeys(filter(None, texts)))

    @cached_property
    def origins(self) -> set[Origin]:
        return {origin for w in self.wordings for origin in self.origins_of(w) if origin.chat}

    @property
    def names(self) -> list[str]:
        """Its texts, and the cues by which a turn in the other language may be known."""
        return [*self.texts, *(cue for wording in self.wordings for cue in wording.cues)]

    @cached_property
    def words(self) -> tuple[Set[str], Set[str]]:
        """Those of its present wording, and those of all its names."""
        return telling_words(self.entry.content), telling_words(" ".join(self.names))

    def could_reach(self, trace: Trace) -> bool:
        """A story cannot retell what it was never told, and nor can a chat outside it."""
        is_own = any(origin.chat == trace.origin.chat for origin in self.origins)
        return is_own or is_same_world(trace.project, self.entry.scope)

    def origins_of(self, wording: Entry) -> list[Origin]:
        """A pin and a format 1 correction do not say who made them, but the record does."""
        if "origins" in wording.row:
            return wording.origins
        for change in reversed(self.changes):
            texts = [row and row.get("content") for row in (change.before, change.after)]
            if texts[0] == wording.content or texts[1] != wording.content:
                continue
            if change.action in ("pin", "update"):
                return [Origin(str(change.by.get("session", "")), str(change.by.get("turn", "")))]
            return wording.origins if wording.text("session") else change.versions[-1].origins
        is_own_past = wording.row.get("id") == self.entry.id and not wording.text("session")
        return [Origin(self.entry.text("session"))] if is_own_past else wording.origins


def turns_behind(lineage: Lineage, traces: Sequence[Trace]) -> set[Origin]:
    """`traces` must hold everything of the chats that the entry came from."""
    turns = set()
    for wording in lineage.wordings:
        for origin in filter(lambda origin: origin.chat, lineage.origins_of(wording)):
            chat = [t for t in traces if t.origin.chat == origin.chat and t.kind == "turn"]
            stating = _stating(wording, chat)
            turns |= {origin} if origin.turn else set() if stating else _around(wording, chat)
            turns |= stating
    return turns


def retellings(lineage: Lineage, keyword: str, traces: Iterable[Trace]) -> set[Origin]:
    """Of the traces with the keyword, those that are about this entry and not a namesake."""
    wordings = [wording for wording in lineage.wordings if is_phrase(wording.content)]
    chats, sought = {origin.chat for origin in lineage.origins}, Phrases(in_either_number(keyword))
    others = _terms(*(wording.content for wording in wordings)) - _terms(keyword)
    saved_at = epoch_seconds(lineage.entry.created_at) or 0

    def retells(trace: Trace) -> bool:
        is_brought_up = trace.at + SAME_TURN_SECONDS >= saved_at and not sought.stand_in(trace.said)
        return (
            trace.origin.chat in chats
            or is_brought_up
            or not others.isdisjoint(_terms(trace.said, trace.answered))
        )

    holding = (t for t in traces if wordings and sought.stand_in(t.said, t.answered))
    return {trace.origin for trace in holding if is_phrase(keyword) or retells(trace)}


def is_proposed_again(proposal: Entry, lineages: Sequence[Lineage], turns: Set[Origin]) -> bool:
    """Whether it says what one of the entries does. `turns` are those that go with them.

    Across languages only cues can tell. Without any, one from a turn that goes is taken to.
    """
    is_from_turn = not turns.isdisjoint(proposal.origins)
    own, cues = telling_words(proposal.content), telling_words(" ".join(proposal.cues))
    script = _is_mostly_unspaced(own)
    for lineage in lineages:
        if is_from_turn and shares_words(proposal.content, *lineage.names):
            return True
        stated, named = lineage.words
        if _is_mostly_unspaced(stated) == script:
            continue
        if is_from_turn and script not in (_is_mostly_unspaced({w}) for w in named - stated):
            return True
        is_near = is_from_turn or is_same_world(proposal.scope, lineage.entry.scope)
        if is_near and (_are_among(own, named) or _are_among(stated, cues)):
            return True
    return False


def with_old_moods(turns: set[Origin], traces: Sequence[Trace]) -> set[Origin]:
    """A format 1 mood knows its chat and time, but not its turn."""
    chosen = [trace for trace in traces if trace.origin in turns and trace.kind == "turn"]
    return turns | {
        trace.origin
        for trace in traces
        if not trace.knows_its_turn
        and any(
            turn.origin.chat == trace.origin.chat and 0 <= trace.at - turn.at < SAME_TURN_SECONDS
            for turn in chosen
        )
    }


def shares_words(text: str, *others: str) -> bool:
    return not _terms(text).isdisjoint(_terms(*others))


def has_words(text: str, keyword: str) -> bool:
    """In any form and order: "allergic to walnuts" has "walnut allergy"."""
    return bool(wanted := _terms(keyword)) and wanted <= _terms(text)


def _is_mostly_unspaced(words: Set[str]) -> bool:
    return 2 * sum(map(is_unspaced, words)) > len(words)


def _are_among(words: Set[str], others: Set[str]) -> bool:
    return words <= others and word_count(words) >= 2


def _stating(wording: Entry, chat: Sequence[Trace]) -> set[Origin]:
    """Where the user said it, which is not the turn that saved it after a "remember that"."""
    terms = _terms(wording.content) if is_phrase(wording.content) else set()
    shares = {trace.origin: len(terms & _terms(trace.said)) for trace in chat}
    most = max(shares.values(), default=0)
    best = {origin for origin, share in shares.items() if share == most}
    is_plain = most == len(terms) or (len(best) == 1 and most > 1 and 2 * most >= len(terms))
    return best if most and is_plain else set()


def _around(wording: Entry, chat: Sequence[Trace]) -> set[Origin]:
    """A turn is written at its end, so the one that saved an entry is the first to end after it."""
    saved_at = epoch_seconds(wording.created_at) or 0
    after = [t for t in chat if -SAME_TURN_SECONDS < t.at - saved_at < _LONGEST_TURN_SECONDS]
    terms = _terms(wording.content)
    after.sort(key=lambda trace: (terms.isdisjoint(_terms(trace.said, trace.answered)), trace.at))
    return {trace.origin for trace in after[:1]}


def _terms(*texts: str) -> set[str]:
    terms = (term for text in texts for term in index_terms(text))
    words = (term for term in terms if len(term) > 1 or not is_unspaced(term))
    return set(map(beginning_of, words)) - {"user", "用户"}
