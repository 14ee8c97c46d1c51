"""Reads the facts in a model's answer. It proposes, and the user's words decide what is kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from lan_memory.caller import GLOBAL_SCOPE, is_story
from lan_memory.chats.turn import Turn
from lan_memory.clock import epoch_seconds
from lan_memory.learning import grounding
from lan_memory.learning.asking import objects_in, text_in, texts_in
from lan_memory.learning.question import numbered
from lan_memory.memory.fields import MAX_CUE_CHARACTERS, MAX_CUES, Fields
from lan_memory.memory.origins import shares_words
from lan_memory.store.entry import KINDS, Entry, Row
from lan_memory.text.dates import is_day, is_when
from lan_memory.text.encoding import one_line, well_formed
from lan_memory.text.secrets import MASK_PREFIX

MAX_FACTS_PER_MESSAGE = 8
MAX_FACT_CHARACTERS = 600

_DAYS_BACK = 7

Doubt = Literal["", "unsure", "pin", "borrowed", "older", "unrelated"]
"""Why a fact waits for the user."""


@dataclass(frozen=True)
class Fact:
    turn: Turn
    fields: Fields
    replaces: Entry | None = None
    doubt: Doubt = ""


def verified_facts(
    answer: Row, turns: Sequence[Turn], known: Mapping[str, Entry]
) -> Iterator[Fact]:
    """`known` has the entries that the model was shown, by the ids that it was given."""
    by_number = numbered(turns)
    for item in objects_in(answer, "facts")[: MAX_FACTS_PER_MESSAGE * len(turns)]:
        turn = by_number.get(str(item.get("message")))
        content, quoted = one_line(text_in(item, "content")), text_in(item, "quote")
        if not turn or not content or MASK_PREFIX in content:
            continue
        if max(len(content), len(quoted)) > MAX_FACT_CHARACTERS:
            continue
        quote = grounding.find_quote(quoted, turn.user, content)
        if quote and not quote.only_asks and not grounding.is_no_statement(content):
            said = [each.user for each in turns]
            fact = _checked(item, turn, content, quote, said, known)
            if MASK_PREFIX not in (fact.fields.content or ""):
                yield fact


def described(item: Row) -> Fields:
    """A model's kind and cues, as far as they are usable."""
    kind = text_in(item, "kind").lower()
    cues = (one_line(well_formed(cue)) for cue in texts_in(item, "cues"))
    usable = dict.fromkeys(cue for cue in cues if 0 < len(cue) <= MAX_CUE_CHARACTERS)
    return Fields(kind=kind if kind in KINDS else "note", cues=list(usable)[:MAX_CUES] or None)


def _checked(
    item: Row,
    turn: Turn,
    content: str,
    quote: grounding.Quote,
    said: list[str],
    known: Mapping[str, Entry],
) -> Fact:
    on, until = text_in(item, "on"), text_in(item, "until")
    on, until = on if is_when(on) else "", until if is_day(until) else ""
    project = turn.project.rpartition("-")[0]
    sources = [*said, project, on, until, *(entry.content for entry in known.values())]
    wording = content
    if grounding.reverses(content, quote):
        wording = one_line(quote.clause)
    elif grounding.invents(
        _undated(content, turn), sources, is_dated=bool(on or until)
    ) or grounding.strays(content, quote, sources):
        wording = one_line(quote.clause if grounding.reverses(quote.text, quote) else quote.text)
    about, scope = described(item), text_in(item, "scope")
    is_local = scope == "project" or (about.kind == "project" and scope != GLOBAL_SCOPE)
    fields = Fields(
        wording,
        scope=turn.project if is_local else GLOBAL_SCOPE,
        kind=about.kind,
        cues=about.cues,
        on=on or None,
        until=until or None,
        quote=quote.text,
    )
    replaces = known.get(text_in(item, "replaces"))
    return Fact(turn, fields, replaces, _doubt(item, turn, quote, replaces, fields))


def _undated(content: str, turn: Turn) -> str:
    """Without the day of the message or one just before it, which "yesterday" becomes."""
    for days in range(_DAYS_BACK + 1):
        content = content.replace(str(turn.at.date() - timedelta(days=days)), "")
    return content


def _doubt(
    item: Row, turn: Turn, quote: grounding.Quote, replaces: Entry | None, new: Fields
) -> Doubt:
    if item.get("unsure") in (True, "true"):
        return "unsure"
    if quote.may_be_borrowed and not is_story(turn.project):
        return "borrowed"
    if not replaces:
        return ""
    if replaces.layer == "pinned":
        return "pin"
    # An imported chat, or a batch that was put off, must not undo what was said after it.
    if (epoch_seconds(replaces.stated_at) or 0) > turn.at.timestamp() + 1:
        return "older"
    # A slip in an id must not overwrite another fact. Cues show it, and so does a failed check.
    can_tell = (new.cues and replaces.cues) or new.content != one_line(text_in(item, "content"))
    about = " ".join([quote.text, new.content or "", *(new.cues or [])])
    is_related = shares_words(about, replaces.content, *replaces.cues)
    return "unrelated" if can_tell and not is_related else ""
