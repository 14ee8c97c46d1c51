"""Tells whether a rewording asserts what its source negates, or the other way round."""

import re
from dataclasses import dataclass, field

from lan_memory.learning.novelty import words
from lan_memory.text import speech

CLAUSE_END = r"[,;:!?，。；：！？、\n]|\.(?=\s|$)| [-–—]+ "

_NEGATOR = (
    r"\b(?:not|no|never|cannot|without|neither|nor"
    r"|(?:wo|does|did|is|are|was|were|have|has|had|should|would|could)nt)\b"
    r"|(?<![差要])不(?![管论错过然仅但少断])|没(?![事错准])|(?<![特分区级类性识告])别(?![人的])"
)
# People type clauses with no commas. In Chinese a space ends one, and in English a new subject.
_NEXT_CLAUSE = (
    r"\b(?:but|and|so|because|cos|though|just|only)\b|但|不过|而是|所以|因为|只"
    r"|(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff]{2})| (?=(?:i|we|you|he|she|they|it is)\b)"
    r"| (?=this \w+ (?:is|has|uses)\b)"
)
_GOVERNED_WORDS = 4


@dataclass
class _Stance:
    """`governed` has the words after each negation, and `denied` all the words of its clause."""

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
        _, *negated = re.split(_NEGATOR, clause)
        terms = set(words(re.sub(_NEGATOR, " ", clause))) - {"user", "用", "户"}
        (stance.denied if negated else stance.asserted).update(terms)
        stance.governed += [set(words(rest)[:_GOVERNED_WORDS]) for rest in negated]
    return stance
