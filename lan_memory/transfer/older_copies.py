"""Keeps an older export or backup from bringing back what was forgotten or erased here since."""

from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from lan_memory.backup.removals import Removals
from lan_memory.chats.state import Chat
from lan_memory.mood.log import record_of
from lan_memory.runtime.erasure import Reach
from lan_memory.store.entry import Entry
from lan_memory.store.formats import row_id
from lan_memory.text.encoding import dump_json
from lan_memory.text.phrases import Phrases
from lan_memory.transfer.items import (
    FoundChat,
    FoundEntry,
    FoundFile,
    FoundMood,
    FoundTurns,
    Item,
    Skip,
)
from lan_memory.transfer.own_formats import without_forgotten


def without_removed(item: Item, removals: Removals) -> Item:
    """A forgotten mood or note may come, since it keeps its origin and so stays hidden."""

    def erased_in(text: str) -> Reach:
        phrases = Phrases(removals.erasures.phrases_in(text))
        reach = removals.erasures.reach
        return replace(reach, phrases=phrases) if phrases else reach

    match item:
        case FoundEntry(layer, row):
            rest = removals.rest_of(Entry(layer, row_id(layer, row), row))
            return FoundEntry(layer, rest.row) if rest else Skip("forgotten", row["content"])
        case FoundTurns([turn]):
            left = turn.without(erased_in(f"{turn.title}\n{turn.text}"))
            return FoundTurns([left]) if left else Skip("forgotten", f"{turn.at:%Y-%m-%d}")
        case FoundMood(row) if (mood := record_of(row)) and mood.is_in(erased_in(mood.text)):
            return Skip("forgotten")
        case FoundChat(row):
            reach = erased_in(dump_json(row))
            if str(row.get("session")) in reach.chats and row.get("off_record") is not True:
                return Skip("forgotten")
            with suppress(ValidationError):  # The plan reports it.
                return FoundChat(
                    Chat.model_validate_json(dump_json(row)).without(reach).model_dump()
                )
        case FoundFile(name, text):
            return FoundFile(name, without_forgotten(name, text, erased_in(text)))
    return item
