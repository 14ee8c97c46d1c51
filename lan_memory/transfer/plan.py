"""All that an import would add. It is built without the lock, and is its own preview."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from lan_memory.backup.removals import Removals
from lan_memory.caller import story_scope
from lan_memory.chats.bond import BOND_FOLDER
from lan_memory.chats.chats import Chats
from lan_memory.chats.focus import FOCUS_FILE
from lan_memory.chats.journal import IMPORTED_FOLDER, Journal
from lan_memory.chats.state import Chat
from lan_memory.chats.turn import Turn
from lan_memory.errors import InvalidInputError
from lan_memory.ids import new_id
from lan_memory.memory.rows import DEFAULT_PIN_TAG
from lan_memory.mood.log import MOOD_FILE, newest_lines, parse_record, record_of
from lan_memory.persona.cards import Card
from lan_memory.persona.editor import PersonaEditor, checked_edits
from lan_memory.projects.links import ATTACHED_FILE
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.preparing import state_of
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.entry import Entry, Row
from lan_memory.text.encoding import dump_json, json_file
from lan_memory.text.secrets import SecretPolicy
from lan_memory.transfer.forgotten import without_removed
from lan_memory.transfer.items import (
    FoundChat,
    FoundEntry,
    FoundFile,
    FoundMood,
    FoundPersona,
    FoundTurns,
    Item,
    Remark,
    Skip,
    unreadable,
)
from lan_memory.transfer.json_stream import parse_line
from lan_memory.transfer.masking import TooDeepError, masked_row
from lan_memory.transfer.new_entries import NewEntries
from lan_memory.transfer.new_turns import NewTurns
from lan_memory.transfer.profile_room import ProfileRoom
from lan_memory.transfer.records import check_count
from lan_memory.transfer.report import Report

_DECLINED = ("trashed", "not_a_fact", "private", "no_project")
_COPIED_WHOLE = ("lan_export", "lan_directory")

STAGING = "run/import"
MAX_FILES_BYTES = 256 * 2**20
"""Of the personas and moods of one import, which wait in memory."""


class Plan:
    """Chats wait in temporary files under the data directory: `discard` deletes them."""

    def __init__(
        self,
        store: Store,
        changes: ChangeLog,
        journal: Journal,
        chats: Chats,
        editor: PersonaEditor,
        room: ProfileRoom,
        policy: SecretPolicy,
    ) -> None:
        self.report = Report()
        self.entries: list[tuple[Entry, bool]] = []
        """Each with whether it is exact."""
        self.texts: dict[str, str] = {}
        self.staged: dict[str, Path] = {}
        self.card: Card | None = None
        self.personas: list[FoundPersona] = []
        self.recognised = False
        self._chats, self._editor, self._room = chats, editor, room
        self._store, self._changes, self._policy = store, changes, policy
        self._entries = NewEntries(store, changes)
        self._turns = NewTurns(journal, Forgotten(store).reach, self.report, self._stage_turns)
        self._moods: list[bytes] = []
        self._held_bytes = 0
        self._name, self._format = new_id(), ""
        self._layers_then, self._imports_then = state_of(store), self._imported_files()

    def take(self, code: str, item: Item) -> Iterator[Turn]:
        """`code` names the item's format. Yields the user's messages, to search for facts."""
        exact = code == "lan_export"
        if code not in ("", self._format):
            self._turns.flush()
            self._format = code
        is_declined = isinstance(item, Skip) and item.code in _DECLINED
        self.recognised |= is_declined or not isinstance(item, Skip | Remark)
        if code in _COPIED_WHOLE:
            item = without_removed(item, self._removals)
        if isinstance(item, FoundTurns):
            yield from self._turns.take(self._placed(item), "off" if exact else self._policy, exact)
            return
        try:
            self._take(item, exact)
        except TooDeepError:
            self.report.skip(unreadable("", "too_deep"))

    def finish(self, proposals: Iterable[Row]) -> None:
        for row in proposals:
            self._take_entry(FoundEntry("inbox", {"id": new_id()} | row), exact=True)
        self._turns.flush()
        if self._moods:
            self._stage(MOOD_FILE, self._moods)
        if self.report.secrets and self._policy == "warn":
            self.report.note("unmasked")

    def is_outdated(self) -> bool:
        """Whether chats, moods or personas arrived that this plan might repeat. Hold the lock."""
        has_chats = any(name.startswith(IMPORTED_FOLDER) for name in self.staged)
        is_taken = any(map(self._store.files.size, [*self.texts, *self.staged]))
        return is_taken or (has_chats and bool(self._imported_files() - self._imports_then))

    def recheck(self) -> None:
        """Leave out the entries that were stored since the preview."""
        if (state := state_of(self._store)) == self._layers_then:
            return
        sieve, previewed = NewEntries(self._store, self._changes), self.entries
        self.entries, self._layers_then = [], state
        for entry, exact in previewed:
            if isinstance(verdict := sieve.admit(entry.layer, entry.row, exact), Skip):
                self.report.added[entry.layer] -= 1
                self.report.skip(verdict)
            else:
                self.entries.append((verdict, exact))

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
            case FoundChat():
                self._take_chat(item.row)
            case FoundPersona():
                self._take_persona(FoundPersona(**self._masked(item._asdict(), exact)))
            case Card():
                self.card = replace(item, data=self._masked(item.data, exact))
            case Skip():
                self.report.skip(item)
            case Remark():
                self.report.note(item.code, **item.values)

    def _take_entry(self, found: FoundEntry, exact: bool) -> None:
        if found.layer == "pinned" and not found.row["content"].strip():
            return self.report.skip(Skip("empty"))
        entry = self._entries.admit(found.layer, self._masked(found.row, exact), exact)
        if isinstance(entry, Skip):
            return self.report.skip(entry)
        if self._format not in _COPIED_WHOLE and not self._room.take(entry):
            entry.row["kind"] = "note"
            self.report.note("profile_full", bytes=self._room.budget)
        self.entries.append((entry, exact))
        check_count(len(self.entries))
        self.report.add(entry.layer, entry.content)
        tag = "".join(entry.tags) if entry.layer == "pinned" else ""
        if tag not in ("", DEFAULT_PIN_TAG) and self._store.page("pinned", tag=tag, limit=0).total:
            self.report.note("same_tag", tag=tag)
        return None

    def _take_mood(self, row: Row) -> None:
        """Two logs are not mixed: the last row is the present mood, and undo takes a whole file."""
        line = f"{dump_json(row)}\n".encode()
        if not self._store.files.size(MOOD_FILE):
            self._hold(len(line))
            self._moods.append(line)
            self.report.add("moods")
        elif (record := record_of(row)) and record.id in self._stored_moods:
            self.report.skip(Skip("present", MOOD_FILE))
        else:
            self.report.skip(Skip("conflict", cause="has_moods"))

    def _take_file(self, found: FoundFile, exact: bool) -> None:
        name, text = found
        value = parse_line(text)
        if (masked := self._masked(value, exact)) != value:
            text = json_file(masked)
        if name.lower() in map(str.lower, [*self.texts, *self.staged]):  # Most disks ignore case.
            self.report.skip(Skip("repeated", name))
        elif stored := self._store.files.read_text(name):
            self.report.skip(Skip("present" if parse_line(stored) == masked else "conflict", name))
        elif name == FOCUS_FILE or name.startswith(f"{BOND_FOLDER}/"):
            # These retell chats, so the record must not get a copy that outlasts an erasure.
            self._stage(name, [text.encode("utf-8", "backslashreplace")])
            self.report.add("focus" if name == FOCUS_FILE else "bonds", name)
        else:
            self._hold(len(text))
            self.texts[name] = text.encode("utf-8", "backslashreplace").decode()
            self.report.add("projects" if name == ATTACHED_FILE else "personas", name)
            if name == "persona.json":
                self.report.note("default_persona")

    def _take_chat(self, row: Row) -> None:
        is_off_record = row.pop("off_record", None) is True
        try:
            chat = Chat.model_validate_json(dump_json(self._masked(row, exact=True)))
        except ValidationError:
            return self.report.skip(unreadable(str(row.get("session", "")), "unknown_row"))
        name, mark = self._chats.file_names(chat.session)
        if name in self.staged:
            return self.report.skip(Skip("repeated", chat.subject))
        if self._store.files.size(name):
            is_same = self._chats.get(chat.session) == chat
            return self.report.skip(Skip("present" if is_same else "conflict", chat.subject))
        self._stage(name, [f"{dump_json(chat.model_dump())}\n".encode()])
        if is_off_record:
            self._stage(mark, [])
        return self.report.add("topics", chat.subject)

    def _take_persona(self, found: FoundPersona) -> None:
        try:
            checked_edits(name=found.name, soul=found.soul)
        except InvalidInputError:
            return self.report.skip(Skip("too_long", found.name, cause="long_soul"))
        if known := self._editor.with_soul(found.soul):
            is_same = known.soul == found.soul
            return self.report.skip(Skip("present" if is_same else "conflict", known.name))
        self.personas.append(found)
        self.report.add("personas", found.name)
        return self.report.note("shares_memory", name=found.name)

    def _placed(self, found: FoundTurns) -> FoundTurns:
        if not found.character:
            return found
        self.report.note("story", name=found.character[:100])
        story = story_scope(self._editor.id_for(found.character))
        return found._replace(entries=[replace(entry, project=story) for entry in found.entries])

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

    def _imported_files(self) -> set[Path]:
        return set((self._store.root / IMPORTED_FOLDER).rglob("*.md"))

    @cached_property
    def _removals(self) -> Removals:
        return Removals(self._store, self._changes)

    @cached_property
    def _stored_moods(self) -> set[str]:
        records = (parse_record(line) for _, line in newest_lines(self._store.files))
        return {record.id for record in records if record}
