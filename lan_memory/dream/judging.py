"""What code decides by itself: what needs no model, what is malformed, and what must wait."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from lan_memory.dream.answer import Answer
from lan_memory.dream.literals import missing, spelling
from lan_memory.dream.merging import by_age
from lan_memory.dream.records import Change, ChangeKind
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.dates import is_day
from lan_memory.text.encoding import well_formed
from lan_memory.text.outgoing import masked_for_model
from lan_memory.text.secrets import SecretPolicy
from lan_memory.text.tokens import index_terms

PLAN_IS_OVER_AFTER = timedelta(days=30)
_SLACK_CHARACTERS = 200

Doubt = tuple[str, str]
"""A code and a reason."""


def retirement(layer: MemoryLayer, entry: Entry, today: date) -> Change | None:
    """An offer to retire the entry, if it has ended."""
    day, long_ago = entry.on.partition("T")[0], (today - PLAN_IS_OVER_AFTER).isoformat()
    if entry.has_ended(today):
        doubt = "ended", f"It was true until “{entry.until}”."
    elif entry.kind == "plan" and not entry.until and is_day(day) and day < long_ago:
        doubt = "past", f"It was planned for “{day}”."
    else:
        return None
    return Change.of("retire", layer, [entry], "").decided("held", *doubt)


def exact_duplicates(layer: MemoryLayer, entries: Sequence[Entry]) -> list[Change]:
    """Changes that need no model. The entries are of one scope."""
    alike: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        alike[_label(entry), *spelling(entry.content)].append(entry)
    groups = (by_age(copies) for copies in alike.values() if len(copies) > 1)
    changes = (Change.of("duplicate", layer, copies, copies[0].content) for copies in groups)
    return [change.decided("planned", "duplicate", "The text is the same.") for change in changes]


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
        terms = _terms(sources)
        if any(entry_id not in entries for entry_id in ids):
            change = change.decided("refused", "bad_ids", "It names an id that was not sent.")
        elif len(set(ids)) < max(len(ids), 2):
            change = change.decided("refused", "bad_ids", "It needs two or more different ids.")
        elif any(uses[entry_id] > 1 and entry_id in merged for entry_id in ids):
            change = change.decided("refused", "bad_ids", "Another proposal names the same entry.")
        elif not content or len(content) > room:
            change = change.decided("refused", "bad_content", "Its text is empty or far too long.")
        elif kind == "merge" and terms and terms.isdisjoint(index_terms(content)):
            change = change.decided("refused", "unrelated", "It shares no word with the entries.")
        changes[change.id] = change
    return list(changes.values())


def screened(change: Change, entries: Sequence[Entry], secrets: SecretPolicy) -> Change:
    """Held if code has a doubt, given the sources as they are stored. Otherwise as it came."""
    doubt = next(_doubts(change, entries, secrets), None)
    return change.decided("held", *doubt) if doubt else change


def _doubts(change: Change, entries: Sequence[Entry], secrets: SecretPolicy) -> Iterator[Doubt]:
    if change.kind == "supersede":
        reason = "The model takes the second entry to replace the first. Only you can confirm that."
        if "" < entries[1].stated_at < entries[0].stated_at:
            reason += " Note that the second is the older one."
        yield "supersession", reason
    if change.kind == "merge":
        yield from _text_doubts(change, secrets)
    yield from _field_doubts(by_age(entries))
    if change.kind == "merge" and (
        change.layer == "pinned" or any(entry.kind == "instruction" for entry in entries)
    ):
        yield "protected", "A pin or an instruction is reworded only when you agree."


def _text_doubts(change: Change, secrets: SecretPolicy) -> Iterator[Doubt]:
    if any(masked_for_model(text, secrets) != text for text in change.texts):
        yield "secret", "It involves a secret, which the model is not shown."
    said = "\n".join(source.content for source in change.sources)
    if lost := missing(said, change.content):
        yield "lost", f"It drops {_quoted(lost)}."
    if added := missing(change.content, said):
        yield "added", f"It adds {_quoted(added)}, which no entry says."


def _field_doubts(entries: Sequence[Entry]) -> Iterator[Doubt]:
    """Oldest first, as that is whose field a merge keeps."""
    for code, values in (
        ("kinds", [entry.kind for entry in entries if entry.kind != "note"]),
        ("dates", [entry.on for entry in entries if entry.on]),
        ("dates", [entry.until for entry in entries if entry.until]),
    ):
        if len(set(values)) > 1:
            yield code, f"The entries' {code} differ: {_quoted(values)}. The first would be kept."
    ending = [entry for entry in entries if entry.until]
    lasting = [entry for entry in entries if not entry.until and entry.kind != "plan"]
    if ending and not _terms(lasting) <= _terms(ending):
        yield "would_end", f"A fact with no end would be true only until “{ending[0].until}”."
    if len(set(map(_label, entries))) > 1:
        labels = "tags" if entries[0].layer == "pinned" else "categories"
        yield "labels", f"The entries have different {labels}."


def _label(entry: Entry) -> str:
    """A pin has one tag and an experience one category, so a merge cannot keep two."""
    return "" if entry.layer == "memory" else "".join(entry.tags)


def _terms(entries: Sequence[Entry]) -> set[str]:
    return {term for entry in entries for term in index_terms(entry.content)}


def _quoted(words: Sequence[str]) -> str:
    return ", ".join(f"“{word[:60]}”" for word in list(dict.fromkeys(words))[:5])
