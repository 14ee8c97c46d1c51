"""Decides whether a message calls for memories that nobody asked for, and which ones.

A score cannot decide that: it grows with the store, and the best of many poor matches scores
well. The gate looks at how much of the message an entry accounts for.
"""

import math
import re
from collections.abc import Iterable

from lan_memory.recall.query import Query, Word, is_plain
from lan_memory.recall.ranking import Scored
from lan_memory.recall.vocabulary import TASK_VERBS
from lan_memory.text.tokens import normalize

_LONGEST_FOLLOW_UP = 8
_WORDS_PER_CHANCE_MATCH = 40

# "Help me" and "帮我" say nothing about the user.
_PERSONAL = re.compile(
    r"\b(?:i|my|mine|we|our|myself|about me|remember|remind|recall)\b|(?<![帮给替让教诉])我|咱|记得"
    r"|\b(?:я|мы|меня|мо[йяеи])\b|私|僕|\b(?:내|내가|제|제가|나는|나의|저는|우리)\b"
)
_QUESTION = re.compile(
    r"\?|\b(?:what|which|who|whose|when|where|why|how|remind)\b|^(?:do|did|am|was|have|is|are)\b"
    r"|什么|怎么|[吗呢哪谁啥几]|多[少大久]|来着|(\w)[不没]\1"
)
_REQUEST = re.compile(
    r"^(?:(?:please|now|ok|okay|just|then|(?:can|could|would|will) you|let's)[ ,]+)*"
    rf"(?:{'|'.join(sorted(TASK_VERBS))}|make|give|tell me a|[请帮把给再用])(?![a-z])"
)
_FOLLOW_UP = re.compile(
    r"^(?:and|what about|how about|also)\b|\b(?:he|she|they|him|her|his|them|their|its?|there)\b"
    r"|^(?:那|还有)|(?<![其吉])[他她它]|那[边里儿]|呢\W*$"
)


def is_follow_up(query: Query) -> bool:
    """Whether a message leans on the ones before it, as "and her birthday?" does."""
    text = normalize(query.text)
    is_short = _length(query.words) <= _LONGEST_FOLLOW_UP
    return bool(is_short and _FOLLOW_UP.search(text) and _QUESTION.search(text))


class Gate:
    def __init__(self, query: Query) -> None:
        text = normalize(query.text)
        own = [word for word in query.words if not word.earlier]
        self._query = query
        self._personal = bool(_PERSONAL.search(text))
        self._question = bool(_QUESTION.search(text))
        self._request = bool(_REQUEST.match(text))
        self._follow_up = len(own) < len(query.words)
        self._topics = _length(word for word in own if word.kind == "topic")
        self._substance = _length(word for word in own if word.kind in ("topic", "task"))
        self._near_enough = self._needed_nearness(own)

    @property
    def is_shut(self) -> bool:
        """Whether no entry could pass, so that there is no need to search."""
        return not (self._topics or self._follow_up or (self._personal and self._question))

    def passes(self, result: Scored) -> bool:
        if result.nearness >= self._near_enough:
            return True
        own = [word for word in result.words if not word.earlier]
        related = [word for word in result.related if not word.earlier]
        if self._follow_up and _whole_topics(word for word in result.words if word.earlier):
            return bool(own or related) or not self._substance
        if self._personal and self._question and self._answers(result, own, related):
            return True
        return self._shares_topics(own, related)

    def _needed_nearness(self, own: list[Word]) -> float:
        """Short remarks seem close to many entries, and a long message to none."""
        telling = _length(word for word in _whole_topics(own) if not is_plain(word))
        if self._request or not self._topics:
            return math.inf
        if self._personal and telling >= 3:
            return 0.25
        if telling >= 2 or (self._question and (telling or self._personal)):
            return 0.4
        return 0.55 if telling else math.inf

    def _answers(self, result: Scored, own: list[Word], related: list[Word]) -> bool:
        """People ask about themselves in few and plain words: "我姓什么", "what do I like"."""
        matched = own + related
        if "time" in result.parts and self._topics <= 1:
            return True
        if not self._substance:
            return any(word.related for word in matched)
        substance = _length(word for word in matched if word.kind in ("topic", "task"))
        if substance == self._substance or substance >= max(2, self._substance * 2 / 3):
            return True
        whole = _length(_whole_topics(matched))
        return whole > 0 and whole >= self._topics / (4 if own else 2)

    def _shares_topics(self, own: list[Word], related: list[Word]) -> bool:
        topics = _whole_topics(own)
        related = [word for word in related if word.kind == "topic"]
        telling = [word for word in topics if not is_plain(word)]
        hinted = [word for word in related if not is_plain(word)]
        covered = _length(topics + related)
        chance = self._topics // _WORDS_PER_CHANCE_MATCH
        if (covered if topics else _length(hinted)) >= 2 + chance:
            return True
        if not telling:
            is_asked = self._question and not self._request
            return bool(hinted) and is_asked and covered > self._topics / 2
        if chance:
            return False
        if self._personal or any(word.kind == "task" and len(word.places) > 1 for word in own):
            return True
        if self._request:
            return covered == self._topics
        return covered >= self._topics / 3 or any(map(self._is_name, telling))

    def _is_name(self, word: Word) -> bool:
        return word.text != word.text.lower() and not self._query.text.startswith(word.text)


def _whole_topics(words: Iterable[Word]) -> list[Word]:
    """Leave out single characters, but for those known to be words, such as 猫."""
    return [w for w in words if w.kind == "topic" and (len(w.places) > 1 or w.related)]


def _length(words: Iterable[Word]) -> float:
    """How many words of the message these cover. Two Chinese characters count as one."""
    return len({place for word in words for place in word.places}) / 2
