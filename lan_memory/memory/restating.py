"""Finds where an entry is said again in other words, when no keyword tells what to look for."""

import re
from collections.abc import Iterator

from lan_memory.caller import is_same_world
from lan_memory.clock import epoch_seconds
from lan_memory.memory.origins import SAME_TURN_SECONDS, beginning_of
from lan_memory.runtime.erasure import Erasure, Reach, Sought, Trace
from lan_memory.store.entry import Entry
from lan_memory.text import speech
from lan_memory.text.lexicon import FUNCTION_CHARACTERS
from lan_memory.text.phrases import Phrases, is_phrase
from lan_memory.text.plurals import in_either_number
from lan_memory.text.tokens import index_terms, is_unspaced, pieces, word_terms

_SUBJECT = r"(?i)\buser\b|用户"
_CLUES = 3
_MOST_WORDS = 16


def brought_up(erasure: Erasure, entry: Entry) -> Iterator[tuple[Trace, str]]:
    """Each later sentence of a reply, mood or note that has every word of the entry.

    Where the user's message has one of them too, the turn may only be about the same subject.
    """
    text = re.sub(_SUBJECT, " ", entry.content)
    words = _words(text)
    # Two Chinese characters count as one word.
    count = sum(0.5 if is_unspaced(word) else 1 for word in words)
    if not is_phrase(entry.content) or not 2 <= count <= _MOST_WORDS:
        return
    since = (epoch_seconds(entry.stated_at) or 0) - SAME_TURN_SECONDS
    clues = Phrases(_clues(text))
    later = (trace for trace in erasure.traces(Sought((), clues)) if trace.at >= since)
    traces = [trace for trace in later if is_same_world(trace.project, entry.scope)]
    asked = Reach(frozenset(trace.origin for trace in traces if clues.stand_in(trace.said)))
    for trace in traces:
        if not trace.is_in(asked):
            sentences = speech.sentences(trace.answered)
            yield from ((trace, each) for each in sentences if words <= _words(each))


def _words(text: str) -> set[str]:
    """Single Chinese characters, since their pairs change with the order of words."""
    terms = index_terms(text)
    return {beginning_of(term) for term in terms if len(term) == 1 or not is_unspaced(term)}


def _clues(text: str) -> list[str]:
    """A few of its longest words, to search by."""
    words = [word for _, word in pieces(text) if word and word_terms(word)]
    pairs = [run[at : at + 2] for run, _ in pieces(text) for at in range(len(run) - 1)]
    longest = sorted(words, key=len, reverse=True)[:_CLUES]
    plain = [pair for pair in pairs if FUNCTION_CHARACTERS.isdisjoint(pair)]
    return [*(form for word in longest for form in in_either_number(word)), *plain[-_CLUES:]]
