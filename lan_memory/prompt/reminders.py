"""Reminds the model who it is, and of the mood block. Weaker models heed only what is near."""

from lan_memory.chats.state import Lapses, Told
from lan_memory.persona import Persona
from lan_memory.prompt.parts import Parts
from lan_memory.text.encoding import one_line
from lan_memory.text.fences import neutralised

_REPLIES_HELPED = 10
"""A model that has dropped the block once is likely to drop it again when it is not reminded."""


def mood_reminder(
    chat: Told, persona: Persona, lapses: Lapses, parts: Parts, *, repeat: bool
) -> str:
    """Due at the start, after a compaction or a change of persona, and when the block is lost.

    A model that ignores it is reminded less and less: after 1, 2, 4, 8… replies in a row.
    With `repeat` no note is kept, so it stands for just as long as the block is lost.
    """
    is_shaky = lapses.kept_since is not None and 0 < lapses.kept_since < _REPLIES_HELPED
    needs_help = is_shaky or lapses.in_a_row.bit_count() == 1
    is_due = needs_help and lapses.replies != chat.reminded_after
    is_due |= chat.reminded_as != persona.revision
    if not chat.asks_for_mood or not (lapses.in_a_row if repeat else is_due):
        return ""
    chat.reminded_as, chat.reminded_after = persona.revision, lapses.replies
    return parts.render("mood_reminder", name=neutralised(one_line(persona.name)))
