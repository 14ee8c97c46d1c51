"""Reads the notes for a persona's bond out of the learning call's answer."""

from collections.abc import Iterator, Sequence

from lan_memory.chats.bond import BOND_KINDS, MAX_NOTE_CHARACTERS, BondNote
from lan_memory.chats.turn import Turn
from lan_memory.clock import timestamp
from lan_memory.learning import grounding, rules
from lan_memory.learning.asking import objects_in, text_in
from lan_memory.learning.novelty import gist, mostly_shares
from lan_memory.learning.question import numbered
from lan_memory.store.entry import Row
from lan_memory.text.encoding import one_line
from lan_memory.text.phrases import Phrases
from lan_memory.text.secrets import MASK_PREFIX

MOST_AT_ONCE = 3


def bond_notes(
    answer: Row, batch: Sequence[Turn], facts: Sequence[str], standing: Sequence[BondNote]
) -> Iterator[BondNote]:
    """`facts` are about the user: known, or found just now. No note may restate one."""
    by_number = numbered(batch)
    taken = [*facts, *(note.text for note in standing)]
    for item in objects_in(answer, "bond")[:MOST_AT_ONCE]:
        turn, text = by_number.get(str(item.get("message"))), one_line(text_in(item, "content"))
        kind = next((kind for kind in BOND_KINDS if kind == item.get("kind")), None)
        if not turn or not kind or not 0 < len(text) <= MAX_NOTE_CHARACTERS or MASK_PREFIX in text:
            continue
        # What she promised or likes can only rest on her own words.
        sides = [turn.reply] if kind in ("promise", "taste") else [turn.reply, turn.user]
        quote = _quote_in(sides, text_in(item, "quote"))
        if not quote or grounding.invents(text, [turn.user, turn.reply], is_dated=False):
            continue
        is_users_fact = quote.message is turn.user and rules.extract(quote.clause)
        if is_users_fact or grounding.reverses(text, quote):
            continue
        if not any(mostly_shares(gist(other), gist(text)) for other in taken):
            taken.append(text)
            said = {
                "quote": quote.text,
                "session": turn.session,
                "project": turn.project,
                "turns": [turn.id],
            }
            yield BondNote.model_validate(
                {"text": text, "kind": kind, "at": timestamp(turn.at)} | said
            )


def _quote_in(sides: list[str], words: str) -> grounding.Quote | None:
    found = (
        grounding.Quote(side, *span) for side in sides for span in Phrases([words]).spans_in(side)
    )
    return next(found, None)
