"""What the learning call is shown: a batch of messages, and what is known that bears on them."""

from collections.abc import Sequence

from lan_memory.caller import GLOBAL_SCOPE, is_story
from lan_memory.chats.bond import Bond
from lan_memory.chats.state import Chat
from lan_memory.chats.turn import Turn
from lan_memory.ids import short_id
from lan_memory.memory.memories import Memories
from lan_memory.memory.profile import Profile
from lan_memory.projects import Projects
from lan_memory.recall import Recall
from lan_memory.store import Store
from lan_memory.store.entry import Entry, Row
from lan_memory.text import speech
from lan_memory.text.budget import both_ends, byte_size, clip, fit
from lan_memory.text.dates import WEEKDAYS
from lan_memory.text.encoding import one_line

KNOWN_BYTES = 12_000

_MESSAGE_CHARACTERS = 4000
_REPLY_CHARACTERS = 500
_RELATED = 4
_BOND_NOTES = 8
_ENTRY_BYTES = 400


def readable(turn: Turn) -> Turn:
    """Without code blocks, which are nobody's word, and with just enough of the reply."""
    user = both_ends(speech.without_pasted(turn.user).strip(), _MESSAGE_CHARACTERS)
    reply = both_ends(one_line(speech.without_pasted(turn.reply)), _REPLY_CHARACTERS)
    return turn.model_copy(update={"user": user, "reply": reply, "mood": "", "tools": ""})


class Questions:
    def __init__(
        self, store: Store, memories: Memories, recall: Recall, profile: Profile, projects: Projects
    ) -> None:
        self._store, self._recall, self._profile = store, recall, profile
        self._memories, self._projects = memories, projects

    def known(self, batch: Sequence[Turn]) -> dict[str, Entry]:
        """By short id. What is likeliest to be repeated or corrected comes first."""
        caller = self._projects.placed(batch[0].caller)
        entries = [
            *(entry for turn in batch for entry in self._memories.saved_in(turn.origin)),
            *(h.entry for t in batch for h in self._recall.search(t.user, caller, limit=_RELATED)),
            *self._profile.plans(caller),
            *(() if is_story(caller.project) else self._store.entries("pinned")),
            *self._profile.entries(caller),
        ]
        distinct = {(entry.layer, entry.id): entry for entry in entries}.values()
        kept, _ = fit(distinct, KNOWN_BYTES, lambda e: min(byte_size(e.content), _ENTRY_BYTES) + 30)
        known: dict[str, Entry] = {}
        for entry in kept:
            known[entry.id if short_id(entry.id) in known else short_id(entry.id)] = entry
        return known


def numbered(batch: Sequence[Turn]) -> dict[str, Turn]:
    """By the ids that `question` gives them, as text: a model answers with 1 or with "1"."""
    return {str(number): turn for number, turn in enumerate(batch, 1)}


def question(batch: Sequence[Turn], known: dict[str, Entry], so_far: Chat, bond: Bond) -> Row:
    messages = [
        {
            "id": number,
            "text": turn.user,
            "at": f"{turn.at:%Y-%m-%dT%H:%M} {WEEKDAYS[turn.at.weekday()]}",
        }
        | ({"reply": turn.reply} if turn.reply else {})
        for number, turn in enumerate(batch, 1)
    ]
    shown = [
        {"id": key, "content": clip(entry.content, _ENTRY_BYTES)}
        | ({"on": entry.on} if entry.on else {})
        for key, entry in known.items()
    ]
    project, story = batch[0].project, is_story(batch[0].project)
    further = {
        "project": ""
        if story or project == GLOBAL_SCOPE
        else project.rpartition("-")[0] or project,
        "story": story,
        "bond_so_far": [note.text for note in bond.notes[-_BOND_NOTES:]],
        "summary_so_far": so_far.summary and so_far.summary.text,
        "steps_so_far": [step.text for step in so_far.next_steps],
    }
    return {"messages": messages, "known": shown} | {k: v for k, v in further.items() if v}
