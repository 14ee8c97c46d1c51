"""Finds where an entry is said again in other words, when no keyword tells what to look for."""

from collections.abc import Iterator

from lan_memory.caller import is_same_world
from lan_memory.clock import epoch_seconds
from lan_memory.memory.origins import SAME_TURN_SECONDS
from lan_memory.runtime.erasure import Erasure, Reach, Sought, Trace
from lan_memory.store.entry import Entry
from lan_memory.text import speech
from lan_memory.text.lexicon import FUNCTION_CHARACTERS
from lan_memory.text.phrases import Phrases, is_phrase
from lan_memory.text.plurals import in_either_number
from lan_memory.text.retelling import telling_words, without_subject, word_count
from lan_memory.text.tokens import pieces, word_terms

_CLUES = 3
_MOST_WORDS = 16


def brought_up(erasure: Erasure, entry: Entry) -> Iterator[tuple[Trace, str]]:
    """Each later sentence of a reply, mood or note that has every word of the entry.

    Where the user's message has one of them too, the turn may only be about the same subject.
    """
    words = telling_words(entry.content)
    if not is_phrase(entry.content) or not 2 <= word_count(words) <= _MOST_WORDS:
        return
    since = (epoch_seconds(entry.stated_at) or 0) - SAME_TURN_SECONDS
    clues = Phrases(_clues(without_subject(entry.content)))
    later = (trace for trace in erasure.traces(Sought((), clues)) if trace.at >= since)
    traces = [trace for trace in later if is_same_world(trace.project, entry.scope)]
    asked = Reach(frozenset(trace.origin for trace in traces if clues.stand_in(trace.said)))
    for trace in traces:
        if not trace.is_in(asked):
            sentences = speech.sentences(trace.answered)
            yield from ((trace, each) for each in sentences if words <= telling_words(each))


def _clues(text: str) -> list[str]:
    """A few of its longest words, to search by."""
    words = [word for _, word in pieces(text) if word and word_terms(word)]
    pairs = [run[at : at + 2] for run, _ in pieces(text) for at in range(len(run) - 1)]
    longest = sorted(words, key=len, reverse=True)[:_CLUES]
    plain = [pair for pair in pairs if FUNCTION_CHARACTERS.isdisjoint(pair)]
    return [*(form for word in longest for form in in_either_number(word)), *plain[-_CLUES:]]
