"""Finds lasting facts in a message by rule. A fact is always a stretch of the user's own words.

A wrong proposal costs the user a click and some trust, and a missed one can still be saved by the
assistant, so every doubt is settled by proposing nothing.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from lan_memory.learning import signals
from lan_memory.learning.fact_patterns import FACT_PATTERNS
from lan_memory.text import speech
from lan_memory.text.secrets import MASK_PREFIX

MAX_MESSAGE_CHARACTERS = 4000
MAX_FACT_CHARACTERS = 300
MAX_FACTS_PER_MESSAGE = 5


class Statement(NamedTuple):
    """`kind` is profile, preference, instruction, project or note."""

    text: str
    kind: str


class _Clause(NamedTuple):
    """`start` and `core` leave out the lead-in. `kind` is empty where no fact begins."""

    start: int
    end: int
    whole: str
    core: str
    kind: str
    asks: bool


def extract(message: str) -> list[Statement]:
    own = speech.without_pasted(message)
    # Text this long is mostly pasted, and its "I" is not the user.
    if len(own) > MAX_MESSAGE_CHARACTERS or re.search(signals.RETRACTED, speech.plain(own)):
        return []
    return list(islice(dict.fromkeys(_own_facts(own)), MAX_FACTS_PER_MESSAGE))


def names_project(text: str) -> bool:
    return re.search(signals.PROJECT, speech.plain(text)) is not None


def _own_facts(text: str) -> Iterator[Statement]:
    """Any sentence in another voice may introduce pasted text. After one, only an aside counts,
    or a single closing fact, as in "Find me a recipe. I'm vegan."
    """
    unsure: list[Statement] = []
    since_other_voice = 0
    for sentence in _own_sentences(text):
        facts, folded = list(_facts_in(sentence)), speech.plain(sentence)
        if not since_other_voice or re.match(signals.ASIDE, folded):
            yield from facts
        else:
            unsure += facts
        is_own = facts or re.match(signals.OWN_VOICE, folded) or speech.is_greeting(sentence)
        since_other_voice += bool(since_other_voice or not is_own)
    if len(unsure) == 1 and since_other_voice == 2:
        yield from unsure


def _own_sentences(text: str) -> Iterator[str]:
    for sentence in speech.sentences(speech.without_quotations(text)):
        if re.search(signals.BORROWED, speech.plain(sentence)):
            return
        heading, *introduced = re.split(signals.COLON, sentence, maxsplit=1)
        if introduced and not re.search(signals.OWN_HEADING, speech.plain(heading)):
            return
        yield sentence


def _facts_in(sentence: str) -> Iterator[Statement]:
    clauses = list(_clauses(sentence))
    if len(clauses) > 1 and re.match(signals.DISOWNS, clauses[-1].core):
        return
    stated_until = 0
    for position, clause in enumerate(clauses):
        if re.search(signals.UNASSERTED, clause.core):
            return
        if clause.kind and not clause.asks and not re.search(signals.PASSING, clause.core):
            last = [clause, *takewhile(_continues, clauses[position + 1 :])][-1]
            text = sentence[clause.start : last.end].rstrip(" .!。！~～*_")
            if len(text) <= MAX_FACT_CHARACTERS and "\0" not in text and MASK_PREFIX not in text:
                yield Statement(text, clause.kind)
                stated_until = last.end
        if clause.end > stated_until and not _is_harmless(clause):
            return


def _is_harmless(clause: _Clause) -> bool:
    """A clause that is not understood may be a frame, as "in my campaign" is for what follows."""
    return bool(
        clause.kind
        or speech.is_greeting(clause.whole)
        or re.match(signals.MOVES_ON, clause.whole)
        or re.search(signals.OWN_HEADING, clause.whole)
    )


def _continues(clause: _Clause) -> bool:
    """Whether the clause belongs to the fact before it, as a limit or an item of a list."""
    if clause.kind or clause.asks or re.search(signals.PASSING, clause.core):
        return False
    if re.match(signals.MOVES_ON, clause.whole):
        return False
    is_short = speech.word_count(clause.core) <= 3 and not re.search(
        signals.UNASSERTED, clause.core
    )
    return is_short or re.match(signals.QUALIFIES, clause.whole) is not None


def _clauses(sentence: str) -> Iterator[_Clause]:
    breaks = list(re.finditer(signals.CLAUSE_BREAK, sentence))
    starts = [0, *(found.end() for found in breaks)]
    ends = [*(found.start() for found in breaks), len(sentence)]
    asked_to_keep = False
    for start, end in zip(starts, ends, strict=True):
        opening = _opening().match(sentence, start, end + 1)
        assert opening  # Every part of it is optional.
        asked_to_keep = asked_to_keep or bool(opening["keep"])
        text = sentence[opening.end() : end]
        if core := speech.plain(text).rstrip(" .!?。~*_啊呀哦啦"):
            kind = _kind(core) or ("note" if asked_to_keep and speech.word_count(core) > 1 else "")
            whole = speech.plain(sentence[start:end])
            yield _Clause(opening.end(), end, whole, core, kind, speech.is_question(text))
            asked_to_keep = False


@cache
def _opening() -> re.Pattern[str]:
    return re.compile(
        f"{signals.LEAD_IN}(?P<keep>{signals.ASKED_TO_KEEP})?{signals.LEAD_IN}", re.IGNORECASE
    )


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile("|".join(patterns)) for kind, patterns in FACT_PATTERNS.items()}


def _kind(clause: str) -> str:
    return next((kind for kind, pattern in _patterns().items() if pattern.match(clause)), "")
