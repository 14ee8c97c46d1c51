"""The model proposes, and this decides: apply, hold for review, or refuse."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lan_memory.dream.answer import Answer
from lan_memory.dream.check import check_merge
from lan_memory.dream.merging import by_age
from lan_memory.dream.records import Change, ChangeKind, ChangeStatus
from lan_memory.ids import fingerprint
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.encoding import well_formed

_SLACK_CHARACTERS = 200


def exact_duplicates(layer: MemoryLayer, entries: Sequence[Entry]) -> list[Change]:
    """Changes that need no model. The entries are of one scope."""
    alike: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        alike[fingerprint(entry.content), _label(entry)].append(entry)
    changes = []
    for candidates in alike.values():
        while len(candidates) > 1:
            oldest, *others = by_age(candidates)
            same = {text for text in {e.content for e in others} if _is_same(oldest.content, text)}
            copies = [entry for entry in others if entry.content in same]
            candidates = [entry for entry in others if entry.content not in same]
            if copies:
                change = Change.of("duplicate", layer, [oldest, *copies], oldest.content)
                changes.append(change.decided("planned", "duplicate", "The text is the same."))
    return changes


def _is_same(one: str, other: str) -> bool:
    """Case is nothing in a sentence, and everything in `git push -f` or a path."""
    return one.split() == other.split() or check_merge([one, other], one) is None


def _label(entry: Entry) -> str:
    """A pin has one tag and an experience one category, so a merge cannot keep two."""
    return "" if entry.layer == "memory" else "".join(entry.tags)


def proposals(layer: MemoryLayer, batch: Sequence[Entry], answer: Answer) -> list[Change]:
    """The answer as changes. Those with unknown, repeated or overlapping ids come refused."""
    entries = {entry.id: entry for entry in batch}
    named: list[tuple[ChangeKind, list[str], str]] = [
        ("merge", merge.ids, well_formed(merge.content).strip()) for merge in answer.merges
    ]
    named += [("supersede", [pair.old, pair.new], "") for pair in answer.supersedes]
    uses = Counter(entry_id for _, ids, _ in named for entry_id in set(ids))
    merged = {entry_id for merge in answer.merges for entry_id in merge.ids}
    changes = {}
    for kind, ids, content in named[: len(batch) * 2]:
        sources = [entries[entry_id] for entry_id in dict.fromkeys(ids) if entry_id in entries]
        if kind == "supersede" and sources:
            content = sources[-1].content
        room = sum(len(entry.content) for entry in sources) * 2 + _SLACK_CHARACTERS
        change = Change.of(kind, layer, sources, content[:room])
        if any(entry_id not in entries for entry_id in ids):
            change = change.decided("refused", "bad_ids", "It names an id that was not sent.")
        elif len(set(ids)) < max(len(ids), 2):
            change = change.decided("refused", "bad_ids", "It needs two or more different ids.")
        elif any(uses[entry_id] > 1 and entry_id in merged for entry_id in ids):
            change = change.decided("refused", "bad_ids", "Another proposal names the same entry.")
        elif not content or len(content) > room:
            change = change.decided("refused", "bad_content", "Its text is empty or far too long.")
        changes[change.id] = change
    return list(changes.values())


def judge(change: Change, entries: Sequence[Entry]) -> Change:
    """Decide on a well-formed proposal, given its sources as they are stored."""
    if change.kind == "supersede":
        reason = "The model takes the second entry to replace the first. Only you can confirm that."
        if change.layer != "pinned" and by_age(entries)[0] is not entries[0]:
            reason += " Note that the second is the older one."
        return change.decided("held", "supersession", reason)
    if doubt := check_merge([entry.content for entry in entries], change.content):
        status: ChangeStatus = "refused" if doubt.code == "unrelated" else "held"
        return change.decided(status, doubt.code, doubt.reason)
    if len({_label(entry) for entry in entries}) > 1:
        labels = "tags" if change.layer == "pinned" else "categories"
        return change.decided("held", "binding", f"The entries have different {labels}.")
    return change.decided("planned", "checked", "It keeps all that the entries say, and no more.")
