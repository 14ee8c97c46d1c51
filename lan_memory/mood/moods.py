"""Keeps the moods. Each persona has its own latest one, whichever chat it came from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from lan_memory.caller import GLOBAL_SCOPE, Caller
from lan_memory.errors import StorageError
from lan_memory.llm import ANY_ROUTE
from lan_memory.mood.days import Day, by_day
from lan_memory.mood.fading import Carried, carried
from lan_memory.mood.lapses import ModelLapses
from lan_memory.mood.log import MOOD_FILE, MoodRecord, newest_lines, parse_record
from lan_memory.mood.pool import Mood
from lan_memory.mood.reply import Observed, parse_reply
from lan_memory.mood.sifting import candidates, drop_before, drop_in_reach
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.retention import Retention
from lan_memory.settings import Config
from lan_memory.settings.persona import DEFAULT_PERSONA
from lan_memory.store import Store
from lan_memory.store.entry import Row
from lan_memory.store.files import encode
from lan_memory.text.encoding import dump_json, well_formed

MAX_MOOD_CHARS = 2000

_RECENT_ROWS = 200
"""How far back a repeated report, or a damaged line, is looked for."""
_ROWS_PER_REQUEST = 20_000


def read_replies(replies: Sequence[str]) -> Observed:
    """A turn's mood is that of its newest message with one, and its text that of the last."""
    parsed = [parse_reply(well_formed(text)) for text in reversed(replies)]
    mood = next((one.mood for one in parsed if one.mood), None)
    return Observed(next((one.text for one in parsed if one.text), ""), mood)


class Moods:
    def __init__(
        self, store: Store, config: Config, forgotten: Forgotten, retention: Retention
    ) -> None:
        self._files, self._clock, self._config = store.files, store.clock, config
        self._forgotten, self._retention = forgotten, retention
        self._store, self._lapses = store, ModelLapses(store)
        self._latest: dict[str, tuple[str, Reach, MoodRecord | None]] = {}

    def stored_text(self, mood: Mood | None) -> str:
        """What would be kept of it, still unmasked. Nothing, while moods are off."""
        if not mood or not self._config.current.mood:
            return ""
        text = mood.text if len(mood.text) <= MAX_MOOD_CHARS else mood.within(MAX_MOOD_CHARS)
        return (text or mood.text[: 2 * MAX_MOOD_CHARS]).replace("\r\n", "\n")

    def keep(
        self,
        text: str,
        persona: str,
        caller: Caller,
        host_id: object = None,
        seq: int | None = None,
    ) -> None:
        """Store a turn's mood, which is masked by now. Reporting twice stores once."""
        row = {
            "seq": seq or 0,
            "ts": int(self._clock().timestamp() * 1000),
            "text": text[:MAX_MOOD_CHARS],
            "persona": persona,
            "session": caller.session and well_formed(caller.session),
            "turn": None if host_id is None else str(host_id),
            "project": well_formed(caller.project or GLOBAL_SCOPE),
            "turn_id": caller.turn,
        }
        self._append({name: value for name, value in row.items() if value is not None})

    def count_reply(self, caller: Caller, *, has_mood: bool) -> None:
        """For a finished reply that was asked for a mood."""
        model = "" if caller.route == ANY_ROUTE else well_formed(caller.route or "")
        self._lapses.count(model, has_mood=has_mood)

    def latest(self, persona: str = DEFAULT_PERSONA) -> MoodRecord | None:
        """Cached until the file changes: a persona with no mood yet costs one whole read."""
        signature, forgotten = self._files.signature(MOOD_FILE), self._forgotten.reach
        cached = self._latest.get(persona)
        if cached is None or cached[0] != signature or cached[1] is not forgotten:
            # Parsing is the cost, and only Lan's own rows can lack the persona's name.
            clue = persona.encode() if persona != DEFAULT_PERSONA and persona.isascii() else b""
            records = (parse_record(line) for _, line in newest_lines(self._files) if clue in line)
            found = next((r for r in records if r and self._fits(r, persona, None)), None)
            cached = self._latest[persona] = signature, forgotten, found
        return cached[2] if self._is_within(cached[2], self._config.current.mood_days) else None

    def to_send(self, persona: str, caller: Caller) -> Carried | None:
        """A mood retells its turn, so it is not sent once the journal would have dropped that."""
        settings = self._config.current
        latest = self.latest(persona) if settings.mood else None
        if not latest or not self._is_within(latest, settings.journal_days):
            return None
        return carried(latest, self.moment(latest), caller, self._clock())

    def find(
        self, *, seq: int | None = None, session: str | None = None, persona: str | None = None
    ) -> MoodRecord | None:
        """The newest mood that fits. `seq` restarts in each chat, so give `session` with it."""
        for record in self._recent(_ROWS_PER_REQUEST):
            if self._fits(record, persona, session) and seq in (None, record.seq):
                return record
        return None

    def still_has(self, latest: MoodRecord) -> bool:
        """For one that was its persona's latest a moment ago."""
        return latest == self.latest(latest.persona) or latest in self._recent(_RECENT_ROWS)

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
            wanted = record if record and self._fits(record, persona, session) else None
            if count == _ROWS_PER_REQUEST or (wanted and len(records) == limit):
                return records, before
            records += [wanted] if wanted else []
            before = offset
        return records, None

    def days(self, limit: int, *, persona: str | None = None) -> list[Day]:
        """The latest days that have a mood."""

        def dated() -> Iterator[tuple[datetime, MoodRecord, int | None]]:
            before = None
            for offset, line in islice(newest_lines(self._files), _ROWS_PER_REQUEST):
                record = parse_record(line)
                if record and self._fits(record, persona, None) and (at := self.moment(record)):
                    yield at, record, before
                before = offset

        return by_day(dated(), limit)

    def moment(self, record: MoodRecord) -> datetime | None:
        """In the user's time zone. `None` for a row with no time, or an impossible one."""
        with suppress(OverflowError, OSError, ValueError):
            if record.ts:
                return datetime.fromtimestamp(record.ts / 1000, UTC).astimezone(self._store.zone)
        return None

    def traces(self, sought: Sought) -> Iterator[Trace]:
        return (record.trace for record in candidates(self._files, sought))

    def erase(self, reach: Reach) -> None:
        drop_in_reach(self._store, reach)

    def expire(self) -> None:
        if cutoff := self._retention.cutoff("mood_days"):
            drop_before(self._store, cutoff.timestamp())

    def status(self) -> dict[str, Any]:
        faults = []
        try:
            lines = islice(newest_lines(self._files), _RECENT_ROWS)
            if damaged := sum(parse_record(line) is None for _, line in lines):
                faults.append(
                    f"{self._files.root / MOOD_FILE} has {damaged} line(s) that are not moods. "
                    "They are kept and passed over: mend or delete them."
                )
            if self._config.current.mood:
                faults += self._lapses.faults()
        except StorageError as error:
            faults.append(str(error))
        return {"enabled": self._config.current.mood, "faults": faults}

    def _fits(self, record: MoodRecord, persona: str | None, session: str | None) -> bool:
        is_asked_for = persona in (None, record.persona) and session in (None, record.session)
        return is_asked_for and record.origin not in self._forgotten.reach.turns

    def _is_within(self, record: MoodRecord | None, days: int) -> bool:
        oldest = self._clock() - timedelta(days=days)
        return not (days and record and record.ts and record.ts / 1000 < oldest.timestamp())

    def _append(self, row: Row) -> None:
        # With nothing to name the turn by, only the very last row can be told for a repeat.
        depth = _RECENT_ROWS if row["seq"] or "turn" in row else 1
        marks = ["text", "persona", "session", "turn" if "turn" in row else "seq"]
        turn = encode(dump_json(row["turn"])) if "turn" in row else b""
        with self._store.turns_lock():
            for known in self._recent(depth, turn):
                if all(getattr(known, mark) == row.get(mark) for mark in marks):
                    return
            self._files.append_text(MOOD_FILE, dump_json(row) + "\n")

    def _recent(self, count: int, holding: bytes = b"") -> Iterator[MoodRecord]:
        lines = islice(newest_lines(self._files), count)
        return filter(None, (parse_record(line) for _, line in lines if holding in line))
