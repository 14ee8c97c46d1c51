"""Writes the turns that the history lacks into staged journal files, a few megabytes each."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from lan_memory.chats.journal import Journal
from lan_memory.chats.journal_format import JournalEntry
from lan_memory.chats.turn import MAX_SIDE_CHARACTERS, Turn, capped
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Reach
from lan_memory.text.encoding import well_formed
from lan_memory.text.secrets import SecretPolicy, screen_all
from lan_memory.transfer.items import FoundTurns, Skip
from lan_memory.transfer.report import Report

_FILE_BYTES = 2 * 2**20
_TITLE_CHARACTERS = 200


class NewTurns:
    """`stage` is given each file's bytes. Only hashes of the turns stay in memory."""

    def __init__(
        self,
        journal: Journal,
        forgotten: Reach,
        report: Report,
        stage: Callable[[list[bytes]], None],
    ) -> None:
        self._journal, self._report, self._stage = journal, report, stage
        self._forgotten = forgotten
        self._written: set[int] = set()
        self._chats: set[int] = set()
        self._pending: list[bytes] = []
        self._pending_bytes = 0

    def take(self, found: FoundTurns, policy: SecretPolicy, exact: bool) -> Iterator[Turn]:
        """Yields what the user said in the new turns."""
        entries = found.entries
        if not all(map(self._is_stored, entries)):
            entries = self._masked(entries, policy)
        for original, entry in zip(found.entries, entries, strict=True):
            pieces, label = list(_pieces(entry)), entry.title or entry.text
            if self._is_stored(original) or self._is_stored(pieces[0]):
                self._report.skip(Skip("present", label))
            elif self._forgotten.turns and entry.trace.is_in(self._forgotten):
                self._report.skip(Skip("forgotten", f"{entry.at:%Y-%m-%d}"))
            elif not exact and _whole_key(entry) in self._written:
                self._report.skip(Skip("repeated", label))
            else:
                self._write(entry, pieces, label)
                if found.propose and entry.user:
                    yield entry.as_turn()

    def flush(self) -> None:
        if self._pending:
            self._stage(self._pending)
        self._pending, self._pending_bytes = [], 0

    def _masked(self, entries: list[JournalEntry], policy: SecretPolicy) -> list[JournalEntry]:
        """All at once, since a later turn may repeat a password that an earlier one stated."""
        sides = (text for e in entries for text in (e.title, e.user, e.reply, e.notes))
        distinct = list(dict.fromkeys(sides))
        texts, kinds = screen_all(list(map(well_formed, distinct)), policy)
        self._report.secrets |= dict.fromkeys(kinds)
        safe = dict(zip(distinct, texts, strict=True))
        return [
            replace(
                entry,
                title=safe[entry.title][:_TITLE_CHARACTERS],
                user=safe[entry.user],
                reply=safe[entry.reply],
                notes=safe[entry.notes],
            )
            for entry in entries
        ]

    def _write(self, entry: JournalEntry, pieces: list[JournalEntry], label: str) -> None:
        self._written.add(_whole_key(entry))
        self._report.add("turns")
        if (chat := _number(entry.session or str(entry.at.date()))) not in self._chats:
            self._chats.add(chat)
            self._report.add("chats", label)
        for piece in pieces:
            self._pending.append(self._journal.render(piece).encode())
            self._pending_bytes += len(self._pending[-1])
            if self._pending_bytes >= _FILE_BYTES:
                self.flush()

    def _is_stored(self, entry: JournalEntry) -> bool:
        return _key(entry) in self._stored

    @cached_property
    def _stored(self) -> set[int]:
        paths = self._journal.files()
        return {_key(entry) for path in paths for entry in self._journal.entries(path)}


def _pieces(entry: JournalEntry) -> Iterator[JournalEntry]:
    """The journal cuts a long side short, so the rest goes into further entries of the turn."""
    (*before, user), (reply, *replies), (notes, *more_notes) = map(
        _split, (entry.user, entry.reply, entry.notes)
    )
    blank = replace(entry, user="", reply="", notes="")
    yield from (replace(blank, user=text) for text in before)
    yield replace(blank, user=user, reply=reply, notes=notes)
    yield from (replace(blank, reply=text) for text in replies)
    yield from (replace(blank, notes=text) for text in more_notes)


def _split(text: str) -> list[str]:
    if capped(text) == text:
        return [text]
    parts, start = [], 0
    while (end := start + MAX_SIDE_CHARACTERS) < len(text):
        cuts = (text.rfind(mark, end - MAX_SIDE_CHARACTERS // 4, end) + 1 for mark in "\n。 ")
        end = next(filter(None, cuts), end)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def _key(entry: JournalEntry) -> int:
    """By its id where it has one, so that a turn from which text was purged is still known."""
    if entry.session and entry.turn:
        return _number(f"{entry.session}\n{entry.turn}")
    return _whole_key(entry)


def _whole_key(entry: JournalEntry) -> int:
    words = " ".join(entry.text.replace("\0", "").split())
    return _number(f"{entry.session}\n{entry.turn}\n{entry.at:%Y%m%d%H%M}\n{words}")


def _number(text: str) -> int:
    return int(short_hash(well_formed(text)), 16)
