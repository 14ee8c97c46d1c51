"""Tells whether a rewording asserts what its source negates, or the other way round."""

import re
from dataclasses import dataclass, field
from itertools import chain

from lan_memory.learning.novelty import words
from lan_memory.text import speech

CLAUSE_END = (
    r"[,;!?，。；：！？、\n]|[.:](?=\s|$)| [-–—]+ "
    r"|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])"  # In Chinese, people type a space for a comma.
)

_NEGATOR = (
    r"\b(?:not|no|never|cannot|without|neither|nor"
    r"|(?:wo|does|did|is|are|was|were|have|has|had|should|would|could)nt)\b"
    r"|(?<![差要])不(?![管论错过然仅但少断])|没(?![事错准])|(?<![特分区级类性识告])别(?![人的])"
)
# Where a negation stops, with no punctuation: at a conjunction, a change of script or a subject.
_NEXT_CLAUSE = (
    r"\b(?:but|and|so|because|cos|though|just|only)\b|但|不过|而是|所以|因为|只|[()]"
    r"|(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff]{2})| (?=(?:i|we|you|he|she|they|it is)\b)"
    r"| (?=this \w+ (?:is|has|uses)\b)"
)
_GOVERNED_WORDS = 4
_TOPIC_WORDS = 3
_SPEAKER = {"user", "用", "户"}


@dataclass
class _Stance:
    """`governed` has the words after each negation, and `denied` those around it."""

    asserted: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    governed: list[set[str]] = field(default_factory=list)


def contradicts(claim: str, source: str) -> bool:
    claimed, said = _stance(claim), _stance(source)
    turned = (claimed.asserted & said.denied) - said.asserted - claimed.denied
    if turned and len(turned) >= len(claimed.asserted & said.asserted):
        return True
    return _asserts_denied(claimed, said) or _asserts_denied(said, claimed)


def _asserts_denied(one: _Stance, other: _Stance) -> bool:
    """Whether `one` asserts most of something that `other` negates, and nowhere negates it too."""
    plainly = one.asserted - one.denied - other.asserted
    return any(2 * len(scope & plainly) >= len(scope) > 0 for scope in other.governed)


def _stance(text: str) -> _Stance:
    stance = _Stance()
    for clause in re.split(f"{CLAUSE_END}|{_NEXT_CLAUSE}", speech.plain(text)):
        before, *after = (words(part) for part in re.split(_NEGATOR, clause))
        topic = len(before) - _TOPIC_WORDS * bool(after)  # As in "tea is not my thing".
        stance.asserted.update(set(before[: max(topic, 0)]) - _SPEAKER)
        stance.denied.update({*before[max(topic, 0) :], *chain(*after)} - _SPEAKER)
        stance.governed += [set(rest[:_GOVERNED_WORDS]) for rest in after]
    return stance
