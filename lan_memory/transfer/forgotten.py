"""Keeps what was forgotten or erased from moving in or out with Lan's own data."""

from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from lan_memory.backup.removals import Removals
from lan_memory.chats.bond import BOND_FOLDER, Bond
from lan_memory.chats.focus import FOCUS_FILE, FocusNotes, without_notes
from lan_memory.chats.state import Chat
from lan_memory.mood.log import record_of
from lan_memory.runtime.erasure import Reach
from lan_memory.store.entry import Entry
from lan_memory.store.formats import row_id
from lan_memory.text.encoding import dump_json, json_file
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


def without_removed(item: Item, removals: Removals) -> Item:
    """For an older copy. A mood or note that is only forgotten may come: it stays hidden."""
    if isinstance(item, FoundEntry):
        rest = removals.rest_of(Entry(item.layer, row_id(*item), item.row))
        return FoundEntry(item.layer, rest.row) if rest else Skip("forgotten", item.row["content"])
    reach = removals.erasures.reach
    if phrases := Phrases(removals.erasures.phrases_in(_words_of(item))):
        reach = replace(reach, phrases=phrases)
    return without(item, reach) or Skip("forgotten")


def without(item: Item, reach: Reach) -> Item | None:
    """What is left of a turn, a mood, a chat or a file of notes."""
    match item:
        case FoundTurns([turn]):
            return FoundTurns([left]) if (left := turn.without(reach)) else None
        case FoundMood(row) if (mood := record_of(row)) and mood.is_in(reach):
            return None
        case FoundChat(row):
            if str(row.get("session")) in reach.chats and row.get("off_record") is not True:
                return None
            with suppress(ValidationError):  # The plan reports it.
                chat = Chat.model_validate_json(dump_json(row))
                return FoundChat(chat.without(reach).model_dump())
        case FoundFile(name, text):
            return FoundFile(name, notes_without(name, text, reach))
    return item


def notes_without(name: str, text: str, reach: Reach) -> str:
    """A file's text. Only the focus and the bonds have notes."""
    with suppress(ValidationError):
        if name == FOCUS_FILE:
            notes = FocusNotes.validate_json(text)
            if (rest := without_notes(notes, reach)) != notes:
                return json_file(FocusNotes.dump_python(rest))
        elif name.startswith(f"{BOND_FOLDER}/"):
            bond = Bond.model_validate_json(text)
            if (left := bond.without(reach)).notes != bond.notes:
                return json_file(left.model_dump())
    return text


def _words_of(item: Item) -> str:
    if isinstance(item, FoundTurns):
        return "\n".join(f"{turn.title}\n{turn.text}" for turn in item.entries)
    if isinstance(item, FoundChat | FoundMood):
        return dump_json(item.row)
    return item.text if isinstance(item, FoundFile) else ""
