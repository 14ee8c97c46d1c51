"""Scores entries against a query.

Every entry that shares a word gets a rough score. The best of them, with their neighbours, are
then read and scored in full.
"""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from lan_memory.models import Layer
from lan_memory.recall.periods import midnight
from lan_memory.recall.query import Query, Word
from lan_memory.store.search import Candidate, Search
from lan_memory.text.tokens import word_terms

_SHORTLIST = 24
_LEADERS = 6
_NEAREST = 1_000
_PERIOD_LIMIT = 1_000
_SITTING_SECONDS = 30 * 60
_DAY_SECONDS = 24 * 60 * 60
_PREFIX_LENGTH = 6
_FLOOR = 0.2
"""A result needs this share of the best result's score."""
_LEAST_NEARNESS = 0.2
"""What a result needs if it is found by meaning alone."""

# Shares of a word's own value.
_RELATED = 0.55
_CONTEXT = {-1: 0.35, -2: 0.25, 1: 0.3, 2: 0.1}
_REPLY = 0.7
_LENGTH = 0.15
# Shares of the value of a word that only one entry has.
_PERIOD = 0.5
_DAY = 0.5
_SUBJECT = 0.5
_DATED = 0.35
_QUESTION = -0.15
_MEANING = 1.6

_FIRST_WORD = re.compile(r"\W*([A-Za-zÀ-ɏА-я]+)")
_ASKS_WHEN = re.compile(
    r"\b(?:when|how long|what (?:date|day|month|year))\b|什么时候|哪天|几月|多久", re.I
)
_SAYS_WHEN = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|since|recently|weekend|(?:week|month|year)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august"
    r"|september|october|november|december|(?:19|20)\d\d)\b|[昨今明前]天|[去今明\d]年|月|周|星期"
)


class Meaning(Protocol):
    """How near each entry is to the query in meaning: 0 for unrelated, 1 for the same."""

    def nearest(self, search: Search, count: int) -> dict[int, float]: ...

    def of(self, candidates: Collection[Candidate]) -> Mapping[int, float]: ...


@dataclass(frozen=True)
class Audience:
    """The entries that a search may return. No `scopes` means every scope."""

    layers: Collection[Layer]
    scopes: Collection[str] | None

    def admits(self, candidate: Candidate) -> bool:
        return candidate.layer in self.layers and (
            not self.scopes or candidate.scope in self.scopes
        )


@dataclass
class Scored:
    candidate: Candidate
    words: list[Word] = field(default_factory=list)
    related: list[Word] = field(default_factory=list)
    """The query's words that the entry has only in another form, or as a word of like meaning."""
    parts: dict[str, float] = field(default_factory=dict)
    nearness: float = 0.0

    @property
    def score(self) -> float:
        return sum(self.parts.values())


@dataclass(frozen=True)
class _Match:
    """The entries that hold a word, or else a related one, and what that is worth."""

    word: Word
    holders: set[int]
    value: float
    exact: bool


def rank(
    search: Search, query: Query, audience: Audience, limit: int, meaning: Meaning | None = None
) -> list[Scored]:
    return _Ranking(search, query, audience).best(limit, meaning)


class _Ranking:
    def __init__(self, search: Search, query: Query, audience: Audience) -> None:
        self._search = search
        self._query = query
        self._audience = audience
        self._size = search.size()
        self._unit = self._rarity(1)
        self._matches = [match for word in query.words for match in self._match(word)]
        self._spans = [
            (midnight(start), midnight(end))
            for period in query.periods
            for start, end in period.spans
        ]
        self._read: dict[int, Candidate] = {}

    def best(self, limit: int, meaning: Meaning | None) -> list[Scored]:
        rough = self._rough_scores()
        count = max(_SHORTLIST, 2 * limit)
        chosen = self._shortlist(rough, count)
        extra = {n + step for n in chosen[:_LEADERS] for step in _CONTEXT} & rough.keys()
        if meaning:
            extra.update(self._shortlist(meaning.nearest(self._search, _NEAREST), count))
        results = {n: Scored(self._read[n]) for n in [*chosen, *self._admitted(extra)]}
        if not results:
            return []
        self._score_words(results)
        self._score_context(results)
        self._score_traits(results.values())
        if meaning:
            self._score_meaning(results, meaning)
        ranked = sorted(results.values(), key=_standing, reverse=True)[:limit]
        return [each for each in ranked if each.score > max(_FLOOR * ranked[0].score, 0)]

    def _rarity(self, holders: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self._size - holders, 0) + 0.5) / (holders + 0.5))

    def _match(self, word: Word) -> list[_Match]:
        holders = set(self._search.holding([(word.term,)]))
        matches = [_Match(word, holders, word.weight * self._rarity(len(holders)), True)]
        # A stemmer keeps "mentor" from "mentorship"; their first letters do not.
        is_long = len(word.term) >= _PREFIX_LENGTH and word.term.isalpha()
        prefix = word.term[:_PREFIX_LENGTH] if is_long and word.kind == "topic" else ""
        if prefix or word.related:
            others = set(self._search.holding(word.related, prefix)) - holders
            value = _RELATED * word.weight * self._rarity(len(others) + len(holders))
            matches.append(_Match(word, others, value, False))
        return [match for match in matches if match.holders]

    def _rough_scores(self) -> dict[int, float]:
        gains: list[tuple[Collection[int], float]] = [(m.holders, m.value) for m in self._matches]
        for start, end in self._spans:
            created = self._search.created_between(start, end, _PERIOD_LIMIT)
            gains.append((created, _PERIOD * self._unit))
        scores: dict[int, float] = {}
        score_of = scores.get
        for numbers, value in gains:
            for number in numbers:
                scores[number] = score_of(number, 0.0) + value
        return scores

    def _shortlist(self, rough: dict[int, float], count: int) -> list[int]:
        """The best entries that the audience may see. Of equals, the newest."""
        order = sorted(sorted(rough, reverse=True), key=rough.__getitem__, reverse=True)
        chosen: list[int] = []
        start, step = 0, count
        while len(chosen) < count and start < len(order):
            chosen += self._admitted(order[start : start + step])
            start, step = start + step, step * 4
        return chosen[:count]

    def _admitted(self, numbers: Collection[int]) -> list[int]:
        self._load(numbers)
        return [n for n in numbers if n in self._read and self._audience.admits(self._read[n])]

    def _load(self, numbers: Collection[int]) -> None:
        if unread := [number for number in numbers if number not in self._read]:
            self._read.update((each.number, each) for each in self._search.candidates(unread))

    def _score_words(self, results: dict[int, Scored]) -> None:
        """BM25 with each word counted once, since a short entry seldom repeats one."""
        numbers = set(results)
        for match in self._matches:
            part = "words" if match.exact else "related"
            for number in numbers & match.holders:
                result = results[number]
                (result.words if match.exact else result.related).append(match.word)
                result.parts[part] = result.parts.get(part, 0.0) + match.value
        usual = sum(len(each.candidate.content) for each in results.values()) / len(results)
        for result in results.values():
            brevity = ((usual + 1) / (len(result.candidate.content) + 1)) ** _LENGTH
            result.parts = {part: value * min(brevity, 1.5) for part, value in result.parts.items()}

    def _score_context(self, results: dict[int, Scored]) -> None:
        """Entries written in one sitting lend each other words, as a question does to its reply."""
        around = {n + step for n in results for step in _CONTEXT}
        offers: list[tuple[Scored, _Match, list[int]]] = []
        for match in self._matches:
            if match.word.kind in ("topic", "task") and match.exact:
                lenders = around & match.holders
                for number in {n - step for n in lenders for step in _CONTEXT} - match.holders:
                    if number in results and results[number].parts:
                        steps = [step for step in _CONTEXT if number + step in lenders]
                        offers.append((results[number], match, steps))
        self._load({result.candidate.number + s for result, _, steps in offers for s in steps})
        for result, match, steps in offers:
            if share := max(self._lent_share(result.candidate, step) for step in steps):
                result.parts["context"] = result.parts.get("context", 0.0) + share * match.value

    def _lent_share(self, borrower: Candidate, step: int) -> float:
        lender = self._read[borrower.number + step]
        if borrower.created is None or lender.created is None:
            return 0.0
        if (lender.layer, lender.scope) != (borrower.layer, borrower.scope):
            return 0.0
        if abs(borrower.created - lender.created) > _SITTING_SECONDS:
            return 0.0
        return _REPLY if step == -1 and _is_question(lender) else _CONTEXT[step]

    def _score_traits(self, results: Collection[Scored]) -> None:
        asks_when = _ASKS_WHEN.search(self._query.text)
        for result in results:
            candidate = result.candidate
            shares = {"time": self._timeliness(candidate.created)}
            if result.words:
                shares["subject"] = _SUBJECT * _opens_with(candidate.content, result.words)
                shares["question"] = _QUESTION * _is_question(candidate)
                if asks_when and _SAYS_WHEN.search(candidate.content.lower()):
                    shares["dated"] = _DATED
            result.parts |= {part: share * self._unit for part, share in shares.items() if share}

    def _timeliness(self, created: float | None) -> float:
        if created is None:
            return 0.0
        share = 0.0
        for start, end in self._spans:
            if start <= created < end:
                share = max(share, _PERIOD + _DAY * (end - start < 8 * _DAY_SECONDS))
            elif end <= created < end + 5 * _DAY_SECONDS:  # Things get told a few days late.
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
    return round(result.score, 6), result.candidate.created or 0.0, result.candidate.number


def _is_question(candidate: Candidate) -> bool:
    return candidate.content.endswith(("?", "？"))


def _opens_with(content: str, words: list[Word]) -> bool:
    """An entry usually starts by naming whom or what it is about."""
    first = _FIRST_WORD.match(content)
    terms = word_terms(first[1]) if first else ()
    return any(word.term in terms and word.kind == "topic" for word in words)
