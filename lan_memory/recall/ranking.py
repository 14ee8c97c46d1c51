"""Scores entries against a query.

Every entry that shares a word gets a rough score. The best of them, with their neighbours, are
then read and scored in full.
"""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Protocol

from lan_memory.recall.happenings import happening
from lan_memory.recall.periods import midnight
from lan_memory.recall.query import Query, Word, length
from lan_memory.store.bitsets import Bits, bits_of, by_total, members, union, without
from lan_memory.store.search import Candidate, Search
from lan_memory.text.tokens import word_terms

_SHORTLIST = 16
_LEADERS = 6
"""How many of the shortlist bring their neighbours with them."""
_ROUGH_POINTS = 24
_PREFIX_LENGTH = 6
_SITTING_SECONDS = 30 * 60
_DAY_SECONDS = 24 * 60 * 60
_LONGEST_PLAIN_QUESTION = 3
_BREVITY = 0.15
_FLOOR = 0.2
"""A result needs this share of the best result's score."""
_LEAST_NEARNESS = 0.15
"""What a result needs if it is found by meaning alone."""
_MEANING = 1.6

# Shares of a word's own value.
_RELATED = 0.5
_CONTEXT = {-1: 0.35, -2: 0.25, 1: 0.3, 2: 0.1}
_REPLY = 0.7
# Shares of the value of a word that only one entry has.
_PERIOD = 0.5
_SHORT_PERIOD = 1.0
_HAPPENS = 1.2
_SOON = 0.3
_SUBJECT = 0.5
_CUE = 0.2
_DATED = 0.35
_QUESTION = -0.15

_FIRST_WORD = re.compile(r"\W*([A-Za-zÀ-ɏА-я]+)")
_ASKS_WHEN = re.compile(r"\b(?:when|how long|what (?:date|day|month|year))\b|么时候|哪天|几月|多久")
_SAYS_WHEN = (
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|since|recently|weekend|weeks?|months?"
    r"|years?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july"
    r"|august|september|october|november|december|(?:19|20)\d\d)\b|[昨今明前]天|[去今明\d]年|月|周|星期"
)


class Meaning(Protocol):
    """How near each entry is to the query in meaning: 0 for unrelated, 1 for the same."""

    def nearest(self, search: Search, among: Bits, count: int) -> list[int]: ...

    def of(self, candidates: Collection[Candidate]) -> Mapping[int, float]: ...


@dataclass(slots=True)
class Scored:
    candidate: Candidate
    words: list[Word] = field(default_factory=list)
    related: list[Word] = field(default_factory=list)
    """The query's words that the entry has only in another form, or as a word of like meaning."""
    cued: list[Word] = field(default_factory=list)
    """Those of either list that make up a whole cue."""
    parts: dict[str, float] = field(default_factory=dict)
    nearness: float = 0.0

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class _Match(NamedTuple):
    """The entries that hold a word, or else a related one, and what that is worth."""

    word: Word
    holders: Bits
    value: float
    exact: bool


def rank(
    search: Search, query: Query, among: Bits, limit: int, meaning: Meaning | None = None
) -> list[Scored]:
    """The best entries of those that the mask `among` lets through."""
    return _Ranking(search, query).best(among, limit, meaning) if search.size else []


class _Ranking:
    def __init__(self, search: Search, query: Query) -> None:
        self._search = search
        self._query = query
        self._unit = self._rarity(1)
        self._matches = [match for word in query.words for match in self._match(word)]
        self._spans = [
            (midnight(start, query.zone), midnight(end, query.zone))
            for period in query.periods
            for start, end in period.spans
            if not period.is_ahead
        ]
        self._happening = happening(search, query.periods, query.today)

    def best(self, among: Bits, limit: int, meaning: Meaning | None) -> list[Scored]:
        count = max(_SHORTLIST, 2 * limit)
        shortlist = self._shortlist(among, count) | self._soonest(among, count)
        if meaning:
            shortlist |= bits_of(meaning.nearest(self._search, among, count))
        if not shortlist:
            return []
        results = {n: Scored(c) for n, c in self._search.candidates(members(shortlist)).items()}
        self._score_words(results, shortlist)
        self._score_cues(results.values())
        self._score_context(results)
        self._score_traits(results.values())
        if meaning:
            self._score_meaning(results, meaning)
        if self._asks_how_things_stand():
            _favour_the_newer(results.values())
        ranked = sorted(results.values(), key=_standing, reverse=True)[:limit]
        return [each for each in ranked if each.score > max(_FLOOR * ranked[0].score, 0)]

    def _rarity(self, holders: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (self._search.size - holders + 0.5) / (holders + 0.5))

    def _match(self, word: Word) -> list[_Match]:
        holders, count = self._search.holding(((word.term,),))
        value = word.share * word.weight * self._rarity(count)
        matches = [_Match(word, holders, value, True)] if count else []
        # A stemmer keeps "mentor" from "mentorship"; their first letters do not.
        is_long = len(word.term) >= _PREFIX_LENGTH and word.term.isalpha()
        prefix = word.term[:_PREFIX_LENGTH] if is_long and word.kind == "topic" else ""
        if (prefix or word.related) and (
            others := without(self._search.holding(word.related, prefix).bits, holders)
        ):
            value = _RELATED * word.weight * self._rarity(count + others.bit_count())
            matches.append(_Match(word, others, value, False))
        return matches

    def _shortlist(self, among: Bits, count: int) -> Bits:
        gains = [(match.holders, match.value / self._unit) for match in self._matches]
        gains += [(self._search.created_between(*span), _PERIOD) for span in self._spans]
        gains.append((bits_of(self._happening), _HAPPENS))
        points = [(bits, math.ceil(share * _ROUGH_POINTS)) for bits, share in gains]
        best = list(islice(by_total(points, among), count))
        matched = union(match.holders for match in self._matches)
        neighbours = [n + step for n in best[:_LEADERS] for step in _CONTEXT if n + step > 0]
        return bits_of(best) | (bits_of(neighbours) & matched & among)

    def _soonest(self, among: Bits, count: int) -> Bits:
        nearest = sorted(self._happening, key=self._happening.__getitem__)
        return bits_of(list(islice((number for number in nearest if among >> number & 1), count)))

    def _asks_how_things_stand(self) -> bool:
        query = self._query
        is_plain = not query.periods and length(query.words) <= _LONGEST_PLAIN_QUESTION
        return query.is_personal and query.is_question and is_plain

    def _score_words(self, results: dict[int, Scored], shortlist: Bits) -> None:
        """BM25 with each word counted once, since a short entry seldom repeats one."""
        for word, holders, value, exact in self._matches:
            part = "words" if exact else "related"
            for number in members(holders & shortlist):
                result = results[number]
                (result.words if exact else result.related).append(word)
                result.parts[part] = result.parts.get(part, 0.0) + value
        usual = sum(len(each.candidate.content) for each in results.values()) / len(results)
        for result in results.values():
            brevity = min(((usual + 1) / (len(result.candidate.content) + 1)) ** _BREVITY, 1.5)
            result.parts = {part: value * brevity for part, value in result.parts.items()}

    def _score_cues(self, results: Collection[Scored]) -> None:
        for result in results:
            if result.candidate.cues and (cued := _cued(result)):
                result.cued = cued
                result.parts["cues"] = _CUE * self._unit * length(cued)

    def _score_context(self, results: dict[int, Scored]) -> None:
        """Entries written in one sitting lend each other words, as a question does to its reply."""
        borrowers = (n for n, each in results.items() if each.parts and not each.candidate.cues)
        around = bits_of([n + step for n in borrowers for step in _CONTEXT if n + step > 0])
        if not around:
            return
        offers = [
            (match, list(members(match.holders & around)))
            for match in self._matches
            if match.exact and match.word.kind in ("topic", "task")
        ]
        wanted = {number for _, numbers in offers for number in numbers}
        lenders = self._search.candidates(wanted - results.keys())
        lenders |= {number: results[number].candidate for number in wanted & results.keys()}
        shares = {number: _shares_lent(lender, results) for number, lender in lenders.items()}
        for match, numbers in offers:
            lent: dict[int, float] = {}
            for number in numbers:
                for borrower, share in shares[number]:
                    lent[borrower] = max(share, lent.get(borrower, 0.0))
            for borrower, share in lent.items():
                result = results[borrower]
                if match.word not in result.words:
                    result.parts["context"] = result.parts.get("context", 0.0) + share * match.value

    def _score_traits(self, results: Collection[Scored]) -> None:
        asks_when = _ASKS_WHEN.search(self._query.text.lower())
        for result in results:
            candidate = result.candidate
            shares = {"time": self._timeliness(candidate.created)}
            if (distance := self._happening.get(candidate.number)) is not None:
                shares = {"happens": _HAPPENS + _SOON / (1 + distance)}
            if result.words:
                shares["subject"] = _SUBJECT * _opens_with(candidate.content, result.words)
                shares["question"] = _QUESTION * _is_question(candidate)
                if asks_when and re.search(_SAYS_WHEN, candidate.content.lower()):
                    shares["dated"] = _DATED
            result.parts |= {part: share * self._unit for part, share in shares.items() if share}

    def _timeliness(self, created: float | None) -> float:
        share = 0.0
        for start, end in self._spans if created else ():
            if created and start <= created < end:
                share = max(share, _SHORT_PERIOD if end - start < 8 * _DAY_SECONDS else _PERIOD)
            elif created and end <= created < end + 5 * _DAY_SECONDS:  # People tell things late.
                share = max(share, _PERIOD)
        return share

    def _score_meaning(self, results: dict[int, Scored], meaning: Meaning) -> None:
        nearness = meaning.of([result.candidate for result in results.values()])
        scale = _MEANING * max(self._unit, *(result.score for result in results.values()))
        for number, result in results.items():
            result.nearness = nearness[number]
            if result.nearness > (0 if result.parts else _LEAST_NEARNESS):
                result.parts["meaning"] = scale * result.nearness


def _standing(result: Scored) -> tuple[float, float, int]:
    return round(result.score, 6), result.candidate.stated or 0.0, result.candidate.number


def _favour_the_newer(results: Collection[Scored]) -> None:
    """Of entries that answer to the same words, the newer may have put an end to the older.

    "I moved to Graz" then comes before "I live in Porto", though its word is only a related one.
    """
    rivals: dict[frozenset[str], list[Scored]] = {}
    for result in sorted(results, key=lambda each: each.candidate.stated or 0):
        matched = (*result.words, *result.related)
        terms = frozenset(word.term for word in matched if word.kind in ("topic", "task"))
        if not terms or not (stated := result.candidate.stated):
            continue
        group = rivals.setdefault(terms, [])
        older = [e.score for e in group if (e.candidate.stated or 0) < stated - _DAY_SECONDS]
        if (lead := max(older, default=0) - result.score) > 0:
            result.parts["newer"] = lead
        group.append(result)


def _cued(result: Scored) -> list[Word]:
    """A cue counts only whole: "open" is not "open world", nor 餐 餐厅."""
    cues = [set(cue.split()) for cue in result.candidate.cues.split(",")]
    said = {word.term for word in result.words}
    whole = {term for cue in cues if cue <= said for term in cue}
    return [word for word in result.words if word.term in whole]


def _shares_lent(lender: Candidate, results: dict[int, Scored]) -> list[tuple[int, float]]:
    """Only an entry that matches by itself can borrow."""
    return [
        (borrower.candidate.number, _REPLY if step == -1 and _is_question(lender) else share)
        for step, share in _CONTEXT.items()
        if (borrower := results.get(lender.number - step))
        and borrower.parts
        and not borrower.candidate.cues
        and _in_one_sitting(lender, borrower.candidate)
    ]


def _in_one_sitting(one: Candidate, other: Candidate) -> bool:
    if one.created is None or other.created is None:
        return False
    is_alike = one.layer == other.layer and one.scope == other.scope
    return is_alike and abs(one.created - other.created) <= _SITTING_SECONDS


def _is_question(candidate: Candidate) -> bool:
    return candidate.content.endswith(("?", "？"))


def _opens_with(content: str, words: list[Word]) -> bool:
    """An entry usually starts by naming whom or what it is about."""
    first = _FIRST_WORD.match(content)
    terms = word_terms(first[1]) if first else ()
    return bool(terms) and any(word.term in terms and word.kind == "topic" for word in words)
