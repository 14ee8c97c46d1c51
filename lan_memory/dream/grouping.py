"""Finds entries that may say the same, so that only those are sent to the model.

Similarity only chooses what the model sees. It never decides a merge: a sentence and its
negation are very much alike.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lan_memory.store.entry import Entry
from lan_memory.text.budget import byte_size
from lan_memory.text.keywords import folded
from lan_memory.text.tokens import index_terms, is_unspaced

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

BATCH_ENTRIES = 80
BATCH_BYTES = 24_000
GROUP_ENTRIES = 12

_WORD_SIMILARITY = 0.38
_CHARACTER_SIMILARITY = 0.33
_VECTOR_SIMILARITY = 0.8
_CUE_SIMILARITY = 0.3
# A link this strong gets a group of its own when the size limit would cut it.
_STRONG_SIMILARITY = 0.6
_PAIR_WEIGHT = 0.05
_NEIGHBOURS = 3
# These bound the work for each entry, which keeps the whole linear.
_CANDIDATES = 12
_LOOKUPS = 300
_VECTOR_BLOCK = 2_000
_VECTOR_ROUNDS = 3

Link = tuple[float, int, int]
"""A similarity, and the positions of two texts."""


def fits_one_batch(texts: Sequence[str]) -> bool:
    return len(texts) <= BATCH_ENTRIES and sum(map(byte_size, texts)) <= BATCH_BYTES


def similar_groups(texts: Sequence[str], vectors: "Vectors | None" = None) -> list[list[int]]:
    """Small groups of positions. A text that is like no other is in none."""
    links = set(_word_links(texts))
    if vectors is not None:
        links.update(_vector_links(vectors))
    return _groups(links, texts)


def related_groups(entries: Sequence[Entry], vectors: "Vectors | None") -> list[list[int]]:
    """Look-alikes, and those of one kind with like cues, as an old and a new address are."""
    texts = [entry.content for entry in entries]
    groups = similar_groups(texts, vectors)
    group_of = {position: number for number, group in enumerate(groups) for position in group}
    apart = {
        (similarity, a, b)
        for similarity, a, b in _cue_links(entries)
        if a not in group_of or group_of[a] != group_of.get(b)
    }
    return groups + _groups(apart, texts)


def _groups(links: set[Link], texts: Sequence[str]) -> list[list[int]]:
    group_of = {position: [position] for _, *pair in links for position in pair}
    cut = set()
    for similarity, a, b in sorted(links, reverse=True):
        if group_of[a] is group_of[b]:
            continue
        joined = group_of[a] + group_of[b]
        if len(joined) <= GROUP_ENTRIES and fits_one_batch([texts[at] for at in joined]):
            group_of.update(dict.fromkeys(joined, joined))
        elif similarity >= _STRONG_SIMILARITY:
            cut.add((a, b))
    groups = {min(group): sorted(group) for group in group_of.values() if len(group) > 1}
    return sorted([*groups.values(), *_rescued(sorted(cut))])


def pack(groups: Sequence[Sequence[int]], texts: Sequence[str]) -> list[list[int]]:
    """Fill batches with whole groups. Each batch lists the positions of its groups."""
    batches: list[list[int]] = []
    filling: list[str] = []
    for position, group in enumerate(groups):
        members = [texts[at] for at in group]
        if not batches or not fits_one_batch(filling + members):
            batches.append([])
            filling = []
        batches[-1].append(position)
        filling += members
    return batches


def _rescued(cut: list[tuple[int, int]]) -> Iterator[list[int]]:
    """No text is repeated twice, or a thousand look-alikes would be sent many times over."""
    used: set[int] = set()
    for pair in cut:
        if used.isdisjoint(pair):
            used.update(pair)
            yield list(pair)


def _word_links(texts: Sequence[str]) -> Iterator[Link]:
    """Cosine over rarity-weighted terms, among the texts that share the rarest of them."""
    terms = [frozenset(index_terms(text)) for text in texts]
    for a, scored in enumerate(_neighbours(terms)):
        is_by_character = 2 * sum(map(is_unspaced, terms[a])) > len(terms[a])
        for similarity, b in scored[:_NEIGHBOURS]:
            if similarity >= (_CHARACTER_SIMILARITY if is_by_character else _WORD_SIMILARITY):
                yield similarity, min(a, b), max(a, b)


def _cue_links(entries: Sequence[Entry]) -> Iterator[Link]:
    """A cue that one entry alone has, such as its town, says nothing of what it is about."""
    words = [set(folded(" ".join(entry.cues)).split()) for entry in entries]
    uses = Counter(word for own in words for word in own)
    # The sign keeps a cue of two characters from being weighed as a mere pair of them.
    shared = [frozenset(f"#{word}" for word in own if uses[word] > 1) for own in words]
    for a, scored in enumerate(_neighbours(shared)):
        akin = [(s, b) for s, b in scored if len({entries[a].kind, entries[b].kind} - {"note"}) < 2]
        for similarity, b in akin[:_NEIGHBOURS]:
            if similarity >= _CUE_SIMILARITY:
                yield similarity, min(a, b), max(a, b)


def _neighbours(terms: Sequence[frozenset[str]]) -> Iterator[list[tuple[float, int]]]:
    """For each set of terms, the similarities and positions of its nearest, best first."""
    holders: dict[str, list[int]] = defaultdict(list)
    for position, own in enumerate(terms):
        for term in own:
            holders[term].append(position)
    weight = {term: _weight(term, len(terms) / len(held)) for term, held in holders.items()}
    norms = [math.sqrt(math.fsum(weight[term] for term in own)) for own in terms]
    for a, own in enumerate(terms):
        scored = [
            (math.fsum(weight[term] for term in own & terms[b]) / (norms[a] * norms[b]), b)
            for b in _candidates(a, own, holders)
        ]
        yield sorted(scored, reverse=True)


def _weight(term: str, rarity: float) -> float:
    """Rewording Chinese keeps the characters and breaks up their pairs, so pairs count for less."""
    is_pair = len(term) == 2 and is_unspaced(term)
    return math.log(1 + rarity) * (_PAIR_WEIGHT if is_pair else 1)


def _candidates(position: int, terms: frozenset[str], holders: dict[str, list[int]]) -> list[int]:
    shared: Counter[int] = Counter()
    budget = _LOOKUPS
    for term in sorted(terms, key=lambda term: (len(holders[term]), term)):
        held = holders[term]
        if len(held) > budget:  # Of a common term's holders, try those stored nearby.
            start = max(bisect_left(held, position) - budget // 2, 0)
            shared.update(held[start : start + budget])
            break
        shared.update(held)
        budget -= len(held)
    del shared[position]
    return [other for other, _ in shared.most_common(_CANDIDATES)]


def _vector_links(vectors: "Vectors") -> Iterator[Link]:
    """Compare all pairs within blocks, which random planes cut so that neighbours stay together."""
    import numpy as np

    random = np.random.default_rng(0)
    rounds = 1 if len(vectors) <= _VECTOR_BLOCK else _VECTOR_ROUNDS
    blocks = [np.arange(len(vectors))] * rounds
    while blocks:
        block = blocks.pop()
        if len(block) > _VECTOR_BLOCK:
            heights = vectors[block] @ random.standard_normal(vectors.shape[1], np.float32)
            blocks += np.array_split(block[heights.argsort()], 2)
            continue
        scores = vectors[block] @ vectors[block].T
        np.fill_diagonal(scores, 0)
        for row, column in enumerate(scores.argmax(axis=1)):
            if scores[row, column] >= _VECTOR_SIMILARITY:
                a, b = sorted((int(block[row]), int(block[column])))
                yield float(scores[row, column]), a, b
