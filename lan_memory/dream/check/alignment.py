"""Finds where the words of an entry's clause may stand in the merged text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise

from lan_memory.dream.check.words import Kind, Word

MAX_ALIGNMENTS = 24

Alignment = dict[Word, Word]
"""Each word of a clause, in the clause's order, with its place in the merged text."""


def alignments(words: list[Word], merged: list[Word]) -> Iterator[Alignment]:
    """Ways to find every word, matching the longest shared runs first."""
    places: dict[str, list[Word]] = defaultdict(list)
    for word in merged:
        places[word.key].append(word)
    options = [[place for place in places[word.key] if is_same(word, place)] for word in words]
    wanted = [word.key for word in words]
    if not all(options) or any(wanted.count(key) > len(places[key]) for key in set(wanted)):
        return
    for found in islice(_tilings(options, {}), MAX_ALIGNMENTS):
        yield {word: found[index] for index, word in enumerate(words)}


def is_same(word: Word, other: Word) -> bool:
    """Equal keys are not enough for Jan and Jane, or for Andrew and Andrews."""
    if word.key != other.key:
        return False
    if word.kind is Kind.NAME and other.kind is Kind.NAME:
        return word.text.casefold() == other.text.casefold()
    has_letters = word.kind not in (Kind.NUMBER, Kind.TIME, Kind.IDENTIFIER)
    return not has_letters or bool(word.ending or other.ending) or word.base == other.base


def _tilings(options: list[list[Word]], found: dict[int, Word]) -> Iterator[dict[int, Word]]:
    if len(found) == len(options):
        yield found
        return
    taken = set(found.values())
    runs: dict[tuple[int, int], tuple[Word, ...]] = {}
    for index in reversed(range(len(options))):
        for place in () if index in found else options[index]:
            if place not in taken:
                runs[index, place.position] = (
                    place,
                    *runs.get((index + 1, place.position + 1), ()),
                )
    if not runs:
        yield dict(enumerate(found.get(index, places[0]) for index, places in enumerate(options)))
        return
    longest = max(len(run) for run in runs.values())
    best = sorted(start for start, run in runs.items() if len(run) == longest)
    for index, position in best:
        # Runs that do not compete for a word give the same result in any order.
        if index < best[0][0] + longest:
            yield from _tilings(options, found | dict(enumerate(runs[index, position], index)))


def split_moved(alignment: Alignment) -> tuple[list[Word], list[list[Word]]] | None:
    """The words that kept their order, and the phrases that moved harmlessly.

    None if the order changed in any other way, as in "Bob manages Alice".
    """
    phrases = _phrases(alignment)
    kept = [word for phrase in phrases if not _can_move(phrase) for word in phrase]
    if not _in_order(kept, alignment):
        return None
    moved, order = [], list(alignment)
    for phrase in filter(_can_move, phrases):
        together = sorted(kept + phrase, key=order.index)
        if _in_order(together, alignment):
            kept = together
        else:
            moved.append(phrase)
    sorts = [_sort(phrase) for phrase in phrases if _can_move(phrase)]
    people = sum(word.is_someone and not word.role for word in alignment)
    for phrase in moved:
        # With two days, two places or two people, position tells which goes with which.
        if sorts.count(_sort(phrase)) > 1 or (people > 1 and not phrase[0].is_adverbial):
            return None
    return kept, moved


def _in_order(words: list[Word], alignment: Alignment) -> bool:
    return all(alignment[a].position < alignment[b].position for a, b in pairwise(words))


def _phrases(alignment: Alignment) -> list[list[Word]]:
    phrases: list[list[Word]] = []
    for word, place in alignment.items():
        last = phrases[-1][-1] if phrases else None
        starts = word.role or word.is_naming or word.is_adverbial or word.kind is Kind.VERB
        follows = last and not last.is_adverbial and alignment[last].position + 1 == place.position
        if follows and not starts:
            phrases[-1].append(word)
        else:
            phrases.append([word])
    return phrases


def _can_move(phrase: list[Word]) -> bool:
    first = phrase[0]
    if first.is_adverbial or (first.is_naming and len(phrase) > 1):
        return True
    return first.role not in ("", "of", "than") and first.kind is not Kind.VERB


def _sort(phrase: list[Word]) -> str:
    first = phrase[0]
    if first.unit == "period" or first.kind is Kind.ADVERB:
        return first.key
    return first.unit or first.marks.preposition or first.base
