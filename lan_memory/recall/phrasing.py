"""How a message is put: whether it asks, whom it is about, and which part is the user's own."""

import re
from collections.abc import Iterator

from lan_memory.text.tokens import normalize

_LONGEST_PASSAGE = 200
_END = 80
_CLOSING_PASSAGES = 3  # A question may have a "thanks" after it.

_PERSONAL = re.compile(
    r"\b(?:i|im|ive|my|mine|we|our|myself|(?:about|for) (?:me|us)|remember|remind|recall)\b"
    r"|(?<![帮给替让教诉])我|咱|记得"  # "Help me" and "帮我" say nothing about the user.
    r"|\b(?:я|мы|меня|мо[йяеи])\b|私|僕|\b(?:내|내가|제|제가|나는|나의|저는|우리)\b"
)
_QUESTION = re.compile(
    r"\?|\b(?:whats?|which|who|whose|when|where|why|how|remind)\b"
    r"|^(?:do|did|am|was|have|is|are|can|could|should|any|anything)\b"
    r"|什么|怎么|[吗呢哪谁啥几咋]|多[少大久]|来着|(\w)[不没]\1"
)
_LEANING = re.compile(
    r"^(?:and|what about|how about|also)\b|\b(?:he|she|they|him|her|his|them|their|its?|there)\b"
    r"|^(?:那|还有)|(?<![其吉])[他她它]|那[边里儿]|呢\W*$"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(normalize(text)))


def is_personal(text: str) -> bool:
    """Whether the user speaks of themselves."""
    return bool(_PERSONAL.search(normalize(text)))


def leans_back(text: str) -> bool:
    """Whether it points at something that was said before, as "and her birthday?" does."""
    return bool(_LEANING.search(normalize(text)))


def own_words(text: str, *, is_huge: bool) -> list[str]:
    """People put their request before or after the text that they paste. The last comes first."""
    lines = (
        _sentences(line) if len(line) > _LONGEST_PASSAGE else [line] for line in text.split("\n")
    )
    passages = [passage for line in lines for passage in line if passage.strip()]
    if len(passages) < 2:
        return []
    ending = passages[:0:-1][:_CLOSING_PASSAGES]
    closing = [passage for passage in ending if "?" in normalize(passage)]
    if is_huge or is_question(ending[0]) or len(text) <= _LONGEST_PASSAGE // 2:
        closing.append(ending[0])
    return [*closing[:1], passages[0]]


def _sentences(line: str) -> Iterator[str]:
    """Where a paste runs into the request with no stop, the two ends must do."""
    for sentence in _SENTENCE_END.split(line):
        is_endless = len(sentence) > _LONGEST_PASSAGE
        yield from (sentence[:_END], sentence[-_END:]) if is_endless else (sentence,)
