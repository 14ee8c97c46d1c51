"""Decides whether a message calls for memories that nobody asked for, and which ones.

A score cannot decide that: it grows with the store, and the best of many poor matches scores
well. The gate counts the words of the message that an entry accounts for. A longer message shares
more words by chance, so it needs more.
"""

import math
from collections.abc import Iterable

from lan_memory.recall.phrasing import leans_back
from lan_memory.recall.query import Query, Word, length
from lan_memory.recall.ranking import Scored

_FLOOR = 0.4
"""The share of the best score that an entry needs."""
_LONGEST_FOLLOW_UP = 8
_LONGEST_AGENDA_QUESTION = 3

# The words needed for a message of one word, and the power by which they grow with its length.
_NEEDED = 0.7
_GROWTH = 0.6
# What that is multiplied by.
_IF_PERSONAL = 0.35
_IF_ASKED = 0.6
_IF_SEVERAL_LINES = 1.5
_IF_PERHAPS_PASTED = 1.7

# What a matching word counts for. A plain match is 1.
_CUE = 1.25
_BESIDE_CUES = 0.75  # The cues say when the entry matters, and this word is not one of them.
_RELATED = 0.65
_TASK = 0.25


def is_follow_up(query: Query) -> bool:
    """Whether a message leans on the ones before it, as "and her birthday?" does."""
    is_short = length(query.words) <= _LONGEST_FOLLOW_UP
    return is_short and query.is_question and leans_back(query.text)


class Gate:
    def __init__(self, query: Query, *, may_be_pasted: bool = False) -> None:
        self.query = query
        own = [word for word in query.words if not word.earlier]
        self._personal, self._question = query.is_personal, query.is_question
        self._follow_up = len(own) < len(query.words)
        self._names_a_time = bool(query.periods)
        self._topics = length(word for word in own if word.kind == "topic")
        self._substance = self._topics + length(word for word in own if word.kind == "task") / 2
        self._needed = math.prod(
            [
                _NEEDED * max(self._substance, 0.5) ** _GROWTH,
                _IF_PERSONAL if self._personal else 1,
                _IF_ASKED if self._question else 1,
                _IF_SEVERAL_LINES if "\n" in query.text else 1,
                _IF_PERHAPS_PASTED if may_be_pasted else 1,
            ]
        )
        self._near_enough = self._needed_nearness(own)

    @property
    def is_shut(self) -> bool:
        """Whether no entry could pass, so that there is no need to search."""
        asks_of_self = self._personal and self._question
        return not (self._substance or self._follow_up or self._names_a_time or asks_of_self)

    @property
    def heeds_meaning(self) -> bool:
        """A stock request is not worth the wait for its vector."""
        return bool(self._topics or self._follow_up or (self._personal and self._question))

    def admitted(self, ranked: list[Scored]) -> list[Scored]:
        passed = list(filter(self._passes, ranked))
        return [each for each in passed if each.score >= _FLOOR * passed[0].score]

    def _passes(self, result: Scored) -> bool:
        if result.nearness >= self._near_enough or self._is_of_the_time_asked(result):
            return True
        matched = [word for word in (*result.words, *result.related) if not word.earlier]
        if self._follow_up and _whole_topics(word for word in result.words if word.earlier):
            return bool(matched) or not self._substance
        if not self._substance:  # People ask about themselves in few words: "what do I like".
            return self._personal and self._question and any(word.related for word in matched)
        return _evidence(result) >= self._needed

    def _is_of_the_time_asked(self, result: Scored) -> bool:
        if "happens" in result.parts:
            is_asked = self._question or self._personal
            return self._substance <= (_LONGEST_AGENDA_QUESTION if is_asked else 0)
        return "time" in result.parts and self._personal and self._question and self._topics <= 1

    def _needed_nearness(self, own: list[Word]) -> float:
        """Short remarks seem close to many entries, and a long message to none."""
        topics = length(_whole_topics(own))
        if not topics or own[0].kind == "task":
            return math.inf
        if self._personal and topics >= 4:
            return 0.25
        if topics >= 3 or (self._question and (topics >= 2 or self._personal)):
            return 0.4
        return 0.55 if topics >= 2 or self._question else math.inf


def _evidence(result: Scored) -> float:
    """How many of the message's words the entry accounts for, each at its best value."""
    candidate = result.candidate
    is_on_work = candidate.layer == "experience" or candidate.kind in ("instruction", "project")
    task = _TASK * (2 if is_on_work else 1)
    sources = (
        (result.cued, _CUE, 2 * task),
        (result.words, _BESIDE_CUES if candidate.cues else 1.0, task),
        (result.related, _RELATED, task),
    )
    places: dict[int, float] = {}
    for words, value, task_share in sources:
        for word in (word for word in words if not word.earlier):
            share = {"topic": 1.0, "task": task_share}.get(word.kind, 0.0)
            if len(word.places) == 1:  # One character: a word such as 猫, or a part of any word.
                share *= 2 if word.related or words is result.cued else 0.5
            for place in word.places:
                places[place] = max(places.get(place, 0.0), value * share / 2)
    return sum(places.values()) + ("happens" in result.parts)


def _whole_topics(words: Iterable[Word]) -> list[Word]:
    """Leave out single characters, but for those known to be words, such as 猫."""
    return [w for w in words if w.kind == "topic" and (len(w.places) > 1 or w.related)]
