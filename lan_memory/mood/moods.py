"""Keeps the moods. Each persona has its own latest one, whichever chat it came from."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from lan_memory.errors import StorageError
from lan_memory.models import Row, dump_json, well_formed
from lan_memory.mood.log import MOOD_FILE, MoodRecord, newest_lines, parse_record
from lan_memory.mood.pool import Mood
from lan_memory.mood.reply import Observed, parse_reply
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store import Store
from lan_memory.store.files import encode
from lan_memory.text.secrets import screen

MAX_MOOD_CHARS = 2000

_RECENT_ROWS = 200
"""How far back a repeated report, or a damaged line, is looked for."""
_ROWS_PER_REQUEST = 20_000


class Moods:
    def __init__(self, store: Store, config: Config) -> None:
        self._files = store.files
        self._config = config
        self._latest: dict[str, tuple[str, MoodRecord | None]] = {}

    def observe(
        self,
        replies: str | Sequence[str],
        *,
        persona: str = DEFAULT_PERSONA,
        session: str | None = None,
        seq: int | None = None,
        turn: str | int | None = None,
    ) -> Observed:
        """Store a turn's mood: that of its newest message with one. Reporting twice stores once.

        The result has the text of the last message that says anything.
        """
        texts = [replies] if isinstance(replies, str) else replies
        parsed = [parse_reply(well_formed(text)) for text in reversed(texts)]
        mood = next((one.mood for one in parsed if one.mood), None)
        if mood and self._config.current.mood:
            row = {
                "seq": seq or 0,
                "ts": time.time_ns() // 1_000_000,
                "text": self._stored_text(mood),
                "persona": persona,
                "session": session and well_formed(session),
                "turn": None if turn is None else str(turn),
            }
            self._append({name: value for name, value in row.items() if value is not None})
        return Observed(next((one.text for one in parsed if one.text), ""), mood)

    def latest(self, persona: str = DEFAULT_PERSONA) -> MoodRecord | None:
        """Cached until the file changes: a persona with no mood yet costs one whole read."""
        signature = self._files.signature(MOOD_FILE)
        cached = self._latest.get(persona)
        if cached is None or cached[0] != signature:
            # Parsing is the cost, and only Lan's own rows can lack the persona's name.
            clue = persona.encode() if persona != DEFAULT_PERSONA and persona.isascii() else b""
            records = (parse_record(line) for _, line in newest_lines(self._files) if clue in line)
            found = next(
                (record for record in records if record and record.persona == persona), None
            )
            cached = self._latest[persona] = signature, found
        return cached[1]

    def find(
        self, *, seq: int | None = None, session: str | None = None, persona: str | None = None
    ) -> MoodRecord | None:
        """The newest mood that fits. `seq` restarts in each chat, so give `session` with it."""
        for record in self._recent(_ROWS_PER_REQUEST):
            if _fits(record, persona, session) and seq in (None, record.seq):
                return record
        return None

    def page(
        self,
        limit: int,
        before: int | None = None,
        *,
        persona: str | None = None,
        session: str | None = None,
    ) -> tuple[list[MoodRecord], int | None]:
        """Newest first, with the `before` of the next page. A filtered page may come short."""
        records: list[MoodRecord] = []
        for count, (offset, line) in enumerate(newest_lines(self._files, before)):
            record = parse_record(line)
            wanted = record if record and _fits(record, persona, session) else None
            if count == _ROWS_PER_REQUEST or (wanted and len(records) == limit):
                return records, before
            records += [wanted] if wanted else []
            before = offset
        return records, None

    def erase(self, texts: Iterable[str]) -> None:
        """Drop for good the moods that quote any of these texts."""
        quotes = [text.casefold() for text in texts if text.strip()]
        self._drop(lambda record: any(quote in record.text.casefold() for quote in quotes))

    def erase_chat(self, session: str) -> None:
        self._drop(lambda record: record.session == session)

    def status(self) -> dict[str, object]:
        faults = []
        try:
            lines = islice(newest_lines(self._files), _RECENT_ROWS)
            if damaged := sum(parse_record(line) is None for _, line in lines):
                faults.append(
                    f"{self._files.root / MOOD_FILE} has {damaged} line(s) that are not moods. "
                    "They are kept and passed over: mend or delete them."
                )
        except StorageError as error:
            faults.append(str(error))
        return {"enabled": self._config.current.mood, "faults": faults}

    def _stored_text(self, mood: Mood) -> str:
        text = mood.text if len(mood.text) <= MAX_MOOD_CHARS else mood.within(MAX_MOOD_CHARS)
        text = (text or mood.text[: 2 * MAX_MOOD_CHARS]).replace("\r\n", "\n")
        return screen(text, self._config.current.secrets).text[:MAX_MOOD_CHARS]

    def _append(self, row: Row) -> None:
        # With nothing to name the turn by, only the very last row can be told for a repeat.
        depth = _RECENT_ROWS if row["seq"] or "turn" in row else 1
        marks = ["text", "persona", "session", "turn" if "turn" in row else "seq"]
        turn = encode(dump_json(row["turn"])) if "turn" in row else b""
        with self._files.lock():
            for known in self._recent(depth, turn):
                if all(getattr(known, mark) == row.get(mark) for mark in marks):
                    return
            self._files.append_text(MOOD_FILE, dump_json(row) + "\n")

    def _recent(self, count: int, holding: bytes = b"") -> Iterator[MoodRecord]:
        lines = islice(newest_lines(self._files), count)
        return filter(None, (parse_record(line) for _, line in lines if holding in line))

    def _drop(self, unwanted: Callable[[MoodRecord], bool]) -> None:
        def goes(line: str) -> bool:
            record = parse_record(encode(line))
            return record is not None and unwanted(record)

        with self._files.lock():
            if any(map(goes, self._files.lines(MOOD_FILE))):
                kept = (encode(line) for line in self._files.lines(MOOD_FILE) if not goes(line))
                self._files.install(self._files.stage(MOOD_FILE, kept), MOOD_FILE)


def _fits(record: MoodRecord, persona: str | None, session: str | None) -> bool:
    return persona in (None, record.persona) and session in (None, record.session)
