"""All that an import would add. It is built without the lock, and is its own preview."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lan_memory.chats.focus import FOCUS_FILE
from lan_memory.chats.journal import IMPORTED_FOLDER, Journal
from lan_memory.chats.turn import Turn
from lan_memory.errors import InvalidInputError
from lan_memory.ids import new_id
from lan_memory.memory.rows import DEFAULT_PIN_TAG
from lan_memory.mood.log import MOOD_FILE, newest_lines, parse_record
from lan_memory.persona.cards import Card
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry, Row
from lan_memory.store.formats import LAYER_FILES
from lan_memory.text.encoding import dump_json
from lan_memory.text.secrets import SecretPolicy
from lan_memory.transfer.items import (
    FoundEntry,
    FoundFile,
    FoundMood,
    FoundTurns,
    Item,
    Remark,
    Skip,
)
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.masking import TooDeepError, masked_row
from lan_memory.transfer.new_entries import NewEntries
from lan_memory.transfer.new_turns import NewTurns
from lan_memory.transfer.records import check_count
from lan_memory.transfer.report import Report

STAGING = "run/import"
MAX_FILES_BYTES = 256 * 2**20
"""Of the personas and moods of one import, which wait in memory."""


class Plan:
    """Chats wait in temporary files under the data directory: `discard` deletes them."""

    def __init__(
        self, store: Store, changes: ChangeLog, journal: Journal, policy: SecretPolicy
    ) -> None:
        self.report = Report()
        self.entries: list[tuple[Entry, bool]] = []
        """Each with whether it is exact."""
        self.texts: dict[str, str] = {}
        self.staged: dict[str, Path] = {}
        self.card: Card | None = None
        self.recognised = False
        self._store, self._changes, self._policy = store, changes, policy
        self._entries = NewEntries(store, changes)
        self._turns = NewTurns(journal, Forgotten(store).reach, self.report, self._stage_turns)
        self._moods: list[bytes] = []
        self._held_bytes = 0
        self._name, self._format = new_id(), ""
        self._layers_then, self._imports_then = self._layer_signatures(), self._imported_files()

    def take(self, code: str, item: Item) -> Iterator[Turn]:
        """`code` names the item's format. Yields the user's messages, to search for facts."""
        exact = code == "lan_export"
        if code not in ("", self._format):
            self._turns.flush()
            self._format = code
        is_declined = isinstance(item, Skip) and item.code in ("trashed", "not_a_fact", "private")
        self.recognised |= is_declined or not isinstance(item, Skip | Remark)
        if isinstance(item, FoundTurns):
            yield from self._turns.take(item, "off" if exact else self._policy, exact)
            return
        try:
            self._take(item, exact)
        except TooDeepError:
            self.report.skip(Skip("unreadable", "a row is nested too deeply"))

    def finish(self, proposals: Iterable[Row]) -> None:
        for row in proposals:
            self._take_entry(FoundEntry("inbox", {"id": new_id()} | row), exact=True)
        self._turns.flush()
        if self._moods:
            self._stage(MOOD_FILE, self._moods)
        if self.report.secrets and self._policy == "warn":
            self.report.note("The secrets are stored unmasked, since `secrets` is set to warn.")

    def is_outdated(self) -> bool:
        """Whether chats, moods or personas arrived that this plan might repeat. Hold the lock."""
        has_chats = any(name.startswith(IMPORTED_FOLDER) for name in self.staged)
        is_taken = any(map(self._store.files.size, [*self.texts, *self.staged]))
        return is_taken or (has_chats and bool(self._imported_files() - self._imports_then))

    def still_new(self) -> Iterator[Entry]:
        """The entries, less any that were stored since the preview. Hold the lock."""
        is_unchanged = self._layer_signatures() == self._layers_then
        sieve = NewEntries(self._store, self._changes)
        for entry, exact in self.entries:
            verdict = entry if is_unchanged else sieve.admit(entry.layer, entry.row, exact)
            if isinstance(verdict, Skip):
                self.report.added[entry.layer] -= 1
                self.report.skip(verdict)
            else:
                yield verdict

    def discard(self) -> None:
        for path in self.staged.values():
            path.unlink(missing_ok=True)

    def _take(self, item: Item, exact: bool) -> None:
        match item:
            case FoundEntry():
                self._take_entry(item, exact)
            case FoundMood():
                self._take_mood(self._masked(item.row, exact))
            case FoundFile():
                self._take_file(item, exact)
            case Card():
                self.card = replace(item, data=self._masked(item.data, exact))
            case Skip():
                self.report.skip(item)
            case Remark():
                self.report.note(item.text)

    def _take_entry(self, found: FoundEntry, exact: bool) -> None:
        if found.layer == "pinned" and not found.row["content"].strip():
            return self.report.skip(Skip("empty", "a pin"))
        entry = self._entries.admit(found.layer, self._masked(found.row, exact), exact)
        if isinstance(entry, Skip):
            return self.report.skip(entry)
        self.entries.append((entry, exact))
        check_count(len(self.entries))
        self.report.add(entry.layer, entry.content)
        tag = "".join(entry.tags) if entry.layer == "pinned" else ""
        if tag not in ("", DEFAULT_PIN_TAG) and self._store.page("pinned", tag=tag, limit=0).total:
            self.report.note(f"You have a pin tagged {tag} already. Both are kept: compare them.")
        return None

    def _take_mood(self, row: Row) -> None:
        """Two logs are not mixed: the last row is the present mood, and undo takes a whole file."""
        line = f"{dump_json(row)}\n".encode()
        if not self._store.files.size(MOOD_FILE):
            self._hold(len(line))
            self._moods.append(line)
            self.report.add("moods")
        elif (record := parse_record(line)) and record.id in self._stored_moods:
            self.report.skip(Skip("present", "a mood"))
        else:
            self.report.skip(Skip("conflict", "moods, which go only into a Lan that has none"))

    def _take_file(self, found: FoundFile, exact: bool) -> None:
        name, text = found
        value = parse_line(text)
        if (masked := self._masked(value, exact)) != value:
            text = json.dumps(masked, ensure_ascii=False, indent=2) + "\n"
        if name.lower() in map(str.lower, self.texts):  # Most disks ignore case.
            self.report.skip(Skip("repeated", name))
        elif stored := self._store.files.read_text(name):
            self.report.skip(Skip("present" if parse_line(stored) == masked else "conflict", name))
        else:
            self._hold(len(text))
            self.texts[name] = text.encode("utf-8", "backslashreplace").decode()
            self.report.add("focus" if name == FOCUS_FILE else "personas", name)
            if name == "persona.json":
                self.report.note("persona.json takes the place of the default persona's text.")

    def _masked(self, row: Row, exact: bool) -> Row:
        masked, kinds = masked_row(row, "off" if exact else self._policy)
        self.report.secrets |= dict.fromkeys(kinds)
        return masked

    def _hold(self, size: int) -> None:
        self._held_bytes += size
        if self._held_bytes > MAX_FILES_BYTES:
            raise InvalidInputError(
                f"One import takes {MAX_FILES_BYTES >> 20} MB of personas and moods. Split it up."
            )

    def _stage_turns(self, chunks: list[bytes]) -> None:
        folder = self._format.partition("_")[0]
        self._stage(f"{IMPORTED_FOLDER}/{folder}/{self._name}-{len(self.staged) + 1:04}.md", chunks)

    def _stage(self, name: str, chunks: list[bytes]) -> None:
        self.staged[name] = self._store.files.stage(STAGING, chunks)

    def _layer_signatures(self) -> list[str]:
        return list(map(self._store.files.signature, LAYER_FILES.values()))

    def _imported_files(self) -> set[Path]:
        return set((self._store.root / IMPORTED_FOLDER).rglob("*.md"))

    @cached_property
    def _stored_moods(self) -> set[str]:
        records = (parse_record(line) for _, line in newest_lines(self._store.files))
        return {record.id for record in records if record}
