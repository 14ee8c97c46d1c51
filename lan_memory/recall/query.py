"""Reads a message: the words to search for, how much each says, and the times that it names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Literal

from lan_memory.clock import Zone
from lan_memory.recall import phrasing, thesaurus
from lan_memory.recall.periods import Period, find_periods
from lan_memory.recall.vocabulary import FILLER, SMALL_TALK, TASK_NOUNS, TASK_VERBS
from lan_memory.text.budget import both_ends
from lan_memory.text.lexicon import FUNCTION_CHARACTERS
from lan_memory.text.tokens import english_stems, normalize, pieces, run_terms, word_terms

Kind = Literal["topic", "task", "filler", "talk"]

MOST_CHARACTERS = 2_000
_OPENING_CHARACTERS = 150
_MOST_WORDS = 240
_WEIGHTS: dict[Kind, float] = {"topic": 1.0, "task": 1.0, "filler": 0.35, "talk": 0.7}
# A Chinese word matches three times, as a pair and as two characters.
_UNSPACED_SHARE = 0.5
_KNOWN_WORD_SHARE = 0.75  # Any other pair may straddle two words.
_EARLIER_WEIGHT = 0.6


@dataclass(slots=True, eq=False)  # A frozen one takes four times as long to make.
class Word:
    """A search term. `places` locate it in the message: one for a character, two for a word."""

    text: str
    term: str
    kind: Kind
    weight: float
    places: range
    related: tuple[thesaurus.Spelling, ...] = ()
    share: float = 1.0
    """How much of a word the term is."""
    earlier: bool = False
    """Whether it comes from an earlier message."""


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[Word, ...]
    periods: tuple[Period, ...]
    today: date
    is_personal: bool
    is_question: bool
    zone: Zone = None

    def following(self, earlier: "Query", age: int) -> "Query":
        """This query, helped by the topics of the message that came `age` messages before."""
        known = {word.term for word in self.words}
        borrowed = [
            replace(word, weight=word.weight * _EARLIER_WEIGHT**age, earlier=True)
            for word in earlier.words
            if word.kind == "topic" and word.term not in known
        ]
        return replace(self, words=(*self.words, *borrowed)[:_MOST_WORDS])


def read_query(message: str, today: date, zone: Zone = None) -> Query:
    text = both_ends(message.strip(), MOST_CHARACTERS)
    periods = find_periods(normalize(text), today)
    time_words = " ".join(period.words for period in periods if not period.may_be_literal)
    words: dict[str, Word] = {}
    for word in _words(text):
        if time_words and word.text.casefold() in time_words:
            word = replace(word, kind="filler", weight=word.weight / 2, related=())
        if word.term not in words or word.weight > words[word.term].weight:
            words[word.term] = word
    kept = list(words.values())
    if len(kept) > _MOST_WORDS:
        kept = kept[: _MOST_WORDS // 2] + kept[-_MOST_WORDS // 2 :]
    # An "I" or a "?" further on may be somebody else's.
    own = text[:_OPENING_CHARACTERS].partition("\n")[0]
    manner = phrasing.is_personal(own), phrasing.is_question(own)
    return Query(text, tuple(kept), tuple(periods), today, *manner, zone)


def length(words: Iterable[Word]) -> float:
    """How many words of the message these cover. Two Chinese characters count as one."""
    return len({place for word in words for place in word.places}) / 2


def _words(text: str) -> Iterator[Word]:
    place = 0
    for run, spelled in pieces(text):
        words = list(_unspaced_words(run, place) if run else _spelled_words(spelled, place))
        place = max((word.places.stop for word in words), default=place)
        yield from words


def _spelled_words(spelled: str, offset: int) -> Iterator[Word]:
    """A word, or an identifier and then its parts."""
    terms = word_terms(spelled)
    for number, term in enumerate(terms):
        is_small_number = term.isdecimal() and len(term) < 3
        kind = "filler" if is_small_number else _kinds().get(term, "topic")
        end = offset + 2 * (number or max(len(terms) - 1, 1))
        places = range(end - 2 if number else offset, end)
        text = term if number else spelled
        yield Word(text, term, kind, _WEIGHTS[kind], places, thesaurus.related(term))


def _unspaced_words(run: str, offset: int) -> Iterator[Word]:
    kinds: list[Kind] = ["filler" if grammar else "topic" for grammar in _grammar_flags(run)]
    listed = dict(_listed_words(run))
    for start, word in listed.items():
        kinds[start : start + len(word)] = [_kinds().get(word, "topic")] * len(word)
    for term in dict.fromkeys(run_terms(run)):
        start = run.index(term)
        first, last = kinds[start], kinds[start + len(term) - 1]
        kind = first if first == last else "filler"
        # A longer word's relations ride on its first pair.
        whole = listed.get(start, "")
        related = thesaurus.related(whole) if whole[:2] == term else ()
        places = range(offset + start, offset + start + len(term))
        share = _KNOWN_WORD_SHARE if related else _UNSPACED_SHARE
        yield Word(term, term, kind, _WEIGHTS[kind], places, related, share)


def _grammar_flags(run: str) -> list[bool]:
    """Korean particles end a word. Hiragana spells endings, unless the run starts with it."""
    flags, is_start = [], True
    for place, char in enumerate(run, 1):
        is_hiragana = "ぁ" <= char <= "ゖ"
        is_start = is_start and is_hiragana
        is_inner_hangul = char >= "가" and place < len(run)
        is_function = char in FUNCTION_CHARACTERS and not is_inner_hangul
        flags.append(is_function or (is_hiragana and not is_start))
    return flags


def _listed_words(run: str) -> Iterator[tuple[int, str]]:
    """The words of the vocabulary and the thesaurus in a run, taking the longest at each place."""
    start, listed = 0, _listed()
    while start < len(run):
        for length in range(thesaurus.LONGEST_CHINESE_WORD, 0, -1):
            if (word := run[start : start + length]) in listed:
                yield start, word
                break
        start += len(word)


@cache
def _listed() -> frozenset[str]:
    return frozenset([*_kinds(), *thesaurus.words()])


@cache
def _kinds() -> dict[str, Kind]:
    lists: dict[Kind, frozenset[str]] = {
        "task": TASK_VERBS | TASK_NOUNS,
        "filler": FILLER,
        "talk": SMALL_TALK,
    }
    return {stem: kind for kind, words in lists.items() for stem in english_stems(list(words))}
