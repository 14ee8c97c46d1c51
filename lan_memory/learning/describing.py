"""Gives a kind and cues to the memories that lack them. Their text is never touched."""

from lan_memory.caller import LAN_ITSELF
from lan_memory.ids import fingerprint
from lan_memory.learning.asking import Asker, objects_in
from lan_memory.learning.backlog import LEARNING_FOLDER
from lan_memory.learning.facts import described
from lan_memory.llm import Model
from lan_memory.memory import rows
from lan_memory.store import Store
from lan_memory.store.database import LISTED
from lan_memory.store.entry import Entry
from lan_memory.text.budget import clip
from lan_memory.text.encoding import dump_json

BATCH = 25

_ASKED_FILE = f"{LEARNING_FOLDER}/described.txt"
_READ_BYTES = 400
_LACKING = f"""WHERE layer = 'memory' AND json_extract(row, '$.source') IS NOT 'learned'
    AND (json_type(row, '$.kind') IS NULL OR json_type(row, '$.cues') IS NULL)
    AND fingerprint NOT {LISTED} ORDER BY position DESC LIMIT ?"""


class Describer:
    def __init__(self, store: Store, asker: Asker) -> None:
        self._store, self._asker = store, asker
        self._complete_at: str | None = None

    def describe(self, model: Model) -> int:
        """One batch. Returns how many memories gained something."""
        if not (entries := self._lacking()):
            return 0
        listed = [
            {"id": n, "content": clip(e.content, _READ_BYTES)} for n, e in enumerate(entries, 1)
        ]
        question = {"messages": [], "known": [], "entries": listed}
        answer = self._asker.ask(model, "describe", question, ["entries", "facts"])
        items = {str(item.get("id")): item for item in objects_in(answer, "entries")}
        passed_over, done = [], 0
        with self._store.change(LAN_ITSELF, "describe") as draft:
            for number, entry in enumerate(entries, 1):
                item = items.get(str(number))
                if item and self._store.get("memory", entry.id) == entry:
                    about = described(item)
                    draft.replace(entry, rows.described(entry, about.kind, about.cues), exact=True)
                    done += 1
                elif not item:
                    passed_over.append(f"{fingerprint(entry.content)}\n")
            if passed_over:
                self._store.files.append_text(_ASKED_FILE, "".join(passed_over))
        return done

    def _lacking(self) -> list[Entry]:
        """Newest first. One that a model passed over is not paid for again.

        To find none takes a pass over all entries, so that is not done again until they change.
        """
        state = self._store.version("memory")
        if state == self._complete_at:
            return []
        asked = (self._store.files.read_text(_ASKED_FILE) or "").split()
        entries = self._store.select(_LACKING, [dump_json(asked), BATCH])
        self._complete_at = None if entries else state
        return entries
