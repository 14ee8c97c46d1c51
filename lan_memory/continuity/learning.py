"""The background model calls: facts for the inbox, and summaries for the journal."""

import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from lan_memory.continuity.answers import listed, supported_facts
from lan_memory.continuity.backlog import Backlog, Job, Spending
from lan_memory.continuity.inbox import Inbox, Said, by_rules
from lan_memory.continuity.journal import Journal
from lan_memory.continuity.journal_format import JournalEntry
from lan_memory.errors import ModelError
from lan_memory.llm import NO_MODEL, Models, ModelTimeoutError
from lan_memory.models import Caller, Row, dump_json, timestamp
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.budget import byte_size, clip
from lan_memory.text.secrets import screen
from lan_memory.text.templates import Templates

CALL_SECONDS = 90
ANSWER_TOKENS = 4000
SUMMARY_BYTES = 1500
_BAD_ANSWERS = 3
_FIRST_PAUSE_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 3600
_LEARNER = Caller("lan", automatic=True)

Items = list[dict[str, Any]]


class _LaterError(Exception):
    """The batch stays in its backlog."""


class Learner:
    def __init__(
        self,
        store: Store,
        config: Config,
        models: Models,
        templates: Templates,
        inbox: Inbox,
        journal: Journal,
    ) -> None:
        self._store, self._config, self._models, self._templates = store, config, models, templates
        self._inbox, self._journal = inbox, journal
        self.facts, self.summaries = Backlog(store, "facts"), Backlog(store, "summaries")
        self.spending = Spending(store)
        self.fault = ""
        self.stopping = threading.Event()
        self._failures = self._bad_answers = 0
        self._failed_at = 0.0

    def is_due(self, now: datetime) -> bool:
        pause = min(_FIRST_PAUSE_SECONDS * 2 ** (self._failures - 1), _LONGEST_PAUSE_SECONDS)
        if self._failures and 0 <= now.timestamp() - self._failed_at < pause:
            return False
        return any(backlog.due(now.timestamp()) for backlog in (self.facts, self.summaries))

    def learn(self, now: datetime) -> None:
        """Send one batch of each kind, if one is due."""
        try:
            if batch := self.facts.due(now.timestamp()):
                self._extract(batch, now)
            if batch := self.summaries.due(now.timestamp()):
                self._summarise(batch, now)
        except _LaterError as reason:
            self.fault = str(reason)

    def drop(self, matches: Callable[[Job], bool]) -> None:
        self.facts.remove(matches)
        self.summaries.remove(matches)

    def _extract(self, batch: list[Job], now: datetime) -> None:
        """The rules take over if the user went back to them, or the model keeps answering badly."""
        mode, messages = self._config.current.inbox, [self._said(job) for job in batch]
        numbered = [{"id": number, "text": said.text} for number, said in enumerate(messages, 1)]
        items = (
            self._ask("extract", {"messages": numbered}, "facts", now) if mode == "model" else None
        )
        with self._store.lock():
            # A chat may have been erased, or gone off the record, during the call.
            waiting = {job.id for job in self.facts.jobs()}
            messages = [
                said for job, said in zip(batch, messages, strict=True) if job.id in waiting
            ]
            rows: list[Row] = [row for said in messages for row in by_rules(said)]
            if items is not None:
                rows = list(supported_facts(items, messages))
            self._inbox.propose([] if mode == "off" else rows, _LEARNER)
            self.facts.remove(batch.__contains__)

    def _summarise(self, batch: list[Job], now: datetime) -> None:
        """A turn keeps its own words until a summary has come."""
        keys = {(job.session, job.turn) for job in batch}
        paths = {self._journal.path_for(datetime.fromtimestamp(job.at).date()) for job in batch}
        entries = [
            entry
            for path in sorted(paths)
            for entry in self._journal.entries(path)
            if (entry.session, entry.turn) in keys and entry.user
        ]
        if entries and self._config.current.journal_summaries:
            turns = [
                {"id": number, "user": self._masked(entry.user), "reply": self._masked(entry.reply)}
                for number, entry in enumerate(entries, 1)
            ]
            items = self._ask("summarise", {"turns": turns}, "summaries", now) or []
            texts = {str(item.get("id")): item.get("text") for item in items}
            written = {entry: texts.get(str(number)) for number, entry in enumerate(entries, 1)}
            self._journal.rewrite(paths, lambda entry: self._summed_up(entry, written.get(entry)))
        self.summaries.remove(batch.__contains__)

    def _summed_up(self, entry: JournalEntry, summary: object) -> JournalEntry:
        if not isinstance(summary, str) or not summary.strip():
            return entry
        notes = f"{clip(self._masked(summary.strip()), SUMMARY_BYTES)}\n{entry.notes}"
        return replace(entry, user="", reply="", notes=notes)

    def _ask(self, template: str, question: Row, key: str, now: datetime) -> Items | None:
        """`None` once the model has answered badly too often for this batch to be worth more."""
        system, user = self._templates.render(template), dump_json(question)
        try:
            items = listed(self._complete(system, user, now), key)
        except ModelError as error:
            raise self._failed(f"Learning from chats is paused: {error}", now) from error
        self.fault = "" if items is not None else "The model's answer was not the JSON asked for."
        self._bad_answers = 0 if items is not None else (self._bad_answers + 1) % _BAD_ANSWERS
        if self._bad_answers:
            raise self._failed(f"{self.fault} Lan will ask again.", now)
        self._failures = 0
        return items

    def _complete(self, system: str, user: str, now: datetime) -> str:
        """The cost is booked before the call, so that a crash cannot get round the budget."""
        if not (model := self._models.current()):
            raise _LaterError(f"Learning from chats is waiting for a model. {NO_MODEL}")
        day, question_tokens = now.date(), byte_size(system + user) // 3
        left = self._config.current.learning_daily_tokens - self.spending.on(day) - question_tokens
        if left < ANSWER_TOKENS // 4:
            raise _LaterError(
                "Learning from chats has used today's tokens, and goes on tomorrow. "
                "To go on now, raise `learning_daily_tokens`."
            )
        max_tokens = min(ANSWER_TOKENS, left)
        booked = question_tokens + max_tokens
        self.spending.add(day, booked)
        try:
            answer = model.complete(
                system,
                user,
                max_tokens=max_tokens,
                timeout=CALL_SECONDS,
                cancelled=self.stopping.is_set,
                as_json=True,
            )
        except ModelError as error:
            self.spending.add(day, 0 if isinstance(error, ModelTimeoutError) else -booked)
            raise
        estimate = question_tokens + byte_size(answer.text) // 3
        self.spending.add(day, (answer.input_tokens + answer.output_tokens or estimate) - booked)
        return answer.text

    def _failed(self, reason: str, now: datetime) -> _LaterError:
        self._failures, self._failed_at = min(self._failures + 1, 20), now.timestamp()
        return _LaterError(reason)

    def _said(self, job: Job) -> Said:
        at = timestamp(datetime.fromtimestamp(job.at, UTC))
        return Said(self._masked(job.text), job.app, job.session, job.project, at)

    def _masked(self, text: str) -> str:
        """Again, since the policy may have changed while the text waited."""
        return screen(text, self._config.current.secrets).text
