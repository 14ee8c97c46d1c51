"""Checks a proposed merge against the entries that it would replace.

A merge passes when the entries agree, each of their clauses is found in the merged text with its
meaning intact, and those clauses account for every word of it. Anything else is a doubt.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lan_memory.dream.check import vocabulary as known
from lan_memory.dream.check.alignment import Alignment, alignments, is_same
from lan_memory.dream.check.clauses import Clause, Reading, Shape
from lan_memory.dream.check.conflicts import conflicts
from lan_memory.dream.check.doubt import Doubt, misattached
from lan_memory.dream.check.joins import joined
from lan_memory.dream.check.placement import Placement
from lan_memory.dream.check.words import Kind, Marks, Word, quote

__all__ = ["Doubt", "check_merge"]

MAX_CHARACTERS = 1_000
MAX_ENTRIES = 20
# Matching takes longer the more often words repeat. These keep a check within about a second.
_MAX_CLAUSE_WORDS = 80
_MAX_WORD_MATCHES = 2_500


def check_merge(entries: Sequence[str], proposed: str) -> Doubt | None:
    """Why the proposed text may not say what the entries say, or None if it does."""
    too_long = Doubt("unchecked", "There is too much text to check.")
    entries = list(dict.fromkeys(entries))
    if len(entries) > MAX_ENTRIES or any(
        len(text) > MAX_CHARACTERS for text in (*entries, proposed)
    ):
        return too_long
    sources, merged = [Reading(entry) for entry in entries], Reading(proposed)
    if _is_too_much(sources, merged):
        return too_long
    if not all(text.words for text in (*sources, merged)):
        return Doubt("unchecked", "There are no words to compare.")
    doubt = _wording_doubt(sources, merged)
    if doubt and len(entries) == 2 and any(_restates(merged, text) for text in joined(*entries)):
        doubt = None
    return doubt or _pronoun_doubt(entries, proposed) or next(conflicts(sources), None)


def _restates(merged: Reading, text: str) -> bool:
    source = Reading(text)
    keys, merged_keys = (Counter(word.key for word in one.words) for one in (source, merged))
    return keys == merged_keys and not _wording_doubt([source], merged)


def _wording_doubt(sources: list[Reading], merged: Reading) -> Doubt | None:
    return next(_vocabulary_doubts(sources, merged), None) or _structure_doubt(sources, merged)


def _is_too_much(sources: list[Reading], merged: Reading) -> bool:
    places = Counter(word.key for word in merged.words)
    matches = sum(places[word.key] for source in sources for word in source.words)
    longest = max((len(c.words) for text in (*sources, merged) for c in text.clauses), default=0)
    return matches > _MAX_WORD_MATCHES or longest > _MAX_CLAUSE_WORDS


def _vocabulary_doubts(sources: list[Reading], merged: Reading) -> Iterator[Doubt]:
    said = [word for source in sources for word in source.words]
    added = _missing(merged.words, said)
    lost = next(filter(None, (_missing(source.words, merged.words) for source in sources)), [])
    if len(added) > 0.8 * len(merged.words):
        yield Doubt("unrelated", "The proposed text has almost nothing in common with the entries.")
    if any(word.base == "not" for word in lost + added):
        yield Doubt("negation", f"A negation was {'dropped' if lost else 'added'}.")
    if lost and added:
        yield Doubt("lost", f"It drops {quote(lost)} and adds {quote(added)}.")
    if lost:
        yield Doubt("lost", f"It drops {quote(lost)}.")
    if added:
        yield Doubt("added", f"It adds {quote(added)}, which no entry says.")
    pairs = {(a.key, b.key) for source in sources for a, b in pairwise(source.words)}
    for a, b in pairwise(merged.words):
        is_one_name = a.kind is b.kind is Kind.NAME and b.marks == Marks()
        if is_one_name and (a.key, b.key) not in pairs:
            yield Doubt("added", f"It makes one name of {quote([a, b])}.")


def _missing(words: list[Word], among: list[Word]) -> list[Word]:
    return [word for word in words if not any(is_same(word, other) for other in among)]


def _pronoun_doubt(entries: Sequence[str], proposed: str) -> Doubt | None:
    def genders(text: str) -> set[str]:
        words = re.findall(r"[a-z]+|(?<![其吉])[他她]", text.lower())
        return {known.GENDERS[word] for word in words if word in known.GENDERS}

    before, after = genders(" ".join(entries)), genders(proposed)
    if before and before != after and len(before | after) > 1:
        return Doubt("binding", "“He” and “she” differ between the wordings.")
    return None


def _structure_doubt(sources: list[Reading], merged: Reading) -> Doubt | None:
    supported: set[Word] = set()
    for source in sources:
        found: dict[Clause, list[Alignment]] = {}
        for clause in source.clauses:
            result = _place(clause, source, merged, sources)
            if isinstance(result, Doubt):
                return result
            found[clause] = result
        for clause in source.clauses:
            found[clause] = [
                a for a in found[clause] if _keeps_head(clause, a, found, source, merged)
            ]
            if not found[clause]:
                return misattached(clause.words)
            supported.update(place for option in found[clause] for place in option.values())
        if not _keeps_sequence(source, found):
            return Doubt("binding", "The order of the steps changed.")
    if extra := [word for word in merged.words if word not in supported]:
        return Doubt("added", f"It says {quote(extra)} where no entry does.")
    return None


def _place(
    clause: Clause, source: Reading, merged: Reading, sources: list[Reading]
) -> list[Alignment] | Doubt:
    """Every sound place for the clause in the merged text, or the doubt about the likeliest."""
    sound, doubts = [], []
    for words in _wordings(clause, merged):
        for alignment in alignments(words, merged.words):
            is_turned = words[0] is not clause.words[0]
            if is_turned and len({place.clause for place in alignment.values()}) > 1:
                continue
            if doubt := next(Placement(clause, source, merged, sources, alignment).doubts(), None):
                doubts.append(doubt)
            else:
                sound.append(alignment)
        if sound:
            return sound
    return doubts[0] if doubts else Doubt("lost", f"It drops part of {quote(clause.words)}.")


def _wordings(clause: Clause, merged: Reading) -> Iterator[list[Word]]:
    """The clause's words, and then the other forms in which a merge may keep them."""
    words = clause.words
    yield words
    if clause.shape is not Shape.STATEMENT or any(w.kind is Kind.OPERATOR for w in words):
        return
    for index, word in enumerate(words[1:], 1):
        if (
            word.marks.copula and not word.role and word.kind is not Kind.VERB
        ):  # "the cat is orange" as "an orange cat"
            yield words[index:] + words[:index]
    for before, short in pairwise(merged.clauses):
        if _is_gapped(words, before.words, short.words):
            kept = {word.key for word in short.words}
            yield [word for word in words if word.key in kept]


def _is_gapped(words: list[Word], before: list[Word], short: list[Word]) -> bool:
    """Whether `short` leaves out a middle that `before` supplies: "…, production on 9443"."""
    keys, earlier, rest = ([word.key for word in part] for part in (words, before, short))
    size = len(keys) - len(rest)
    if size < 1 or any(word.kind is Kind.OPERATOR for word in before):
        return False
    return any(
        keys[:cut] + keys[cut + size :] == rest
        and any(
            earlier[at : at + size] == keys[cut : cut + size]
            for at in range(1, len(earlier) - size)
        )
        for cut in range(1, len(rest))
    )


def _keeps_head(
    clause: Clause,
    alignment: Alignment,
    found: dict[Clause, list[Alignment]],
    source: Reading,
    merged: Reading,
) -> bool:
    """Whether a clause without a subject still depends on what it depended on."""
    if clause.shape is Shape.STATEMENT:
        return True
    home = merged.clauses[min(place.clause for place in alignment.values())]
    head = source.head_of(clause)
    if head is None:
        opens_home = home.words[0] in alignment.values()
        if opens_home and merged.introducer_before(home) and not source.introducer_before(clause):
            return False
        if clause.shape is Shape.ITEM and home.link not in ("and", "nor", "who"):
            return True
        is_borrowed = home.is_relative and home.index > 0
        return not is_borrowed and merged.head_of(home, Shape.PREDICATE) in (None, home)
    head_homes = {merged.clause_of(place) for option in found[head] for place in option.values()}
    can_depend = home.shape is not Shape.STATEMENT or not clause.is_fragment
    if home in head_homes or (can_depend and merged.head_of(home, clause.shape) in head_homes):
        return True
    # The list may now start with this item: "Bob and Alice like tea".
    return clause.shape is Shape.ITEM and any(merged.head_of(c) is home for c in head_homes)


def _keeps_sequence(source: Reading, found: dict[Clause, list[Alignment]]) -> bool:
    is_numbered = any(len(c.words) == 1 and c.words[0].key == "1" for c in source.clauses)
    if not is_numbered and not any(word.base in known.SEQUENCE for word in source.words):
        return True
    reached = -1
    for clause in source.clauses:
        spans = [sorted(place.position for place in option.values()) for option in found[clause]]
        ends = [span[-1] for span in spans if span[0] > reached]
        if not ends:
            return False
        reached = min(ends)
    return True
