"""Decides what reads each turn, the rules or a model, and when the model is called."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from lan_memory.caller import Origin
from lan_memory.chats.journal import Journal
from lan_memory.chats.state import Chat
from lan_memory.chats.turn import Turn
from lan_memory.errors import ConflictError, ModelError
from lan_memory.learning.asking import Asker, BudgetSpentError
from lan_memory.learning.backlog import LEARNING_FOLDER, Backlog, Pending, is_due, next_batch
from lan_memory.learning.describing import Describer
from lan_memory.learning.imported import ImportedChats
from lan_memory.learning.inbox import Inbox, by_rules
from lan_memory.learning.journal_summaries import summarise_turns
from lan_memory.learning.question import readable
from lan_memory.learning.reading import Reader
from lan_memory.learning.topics import note_turn
from lan_memory.llm import ANY_ROUTE, NO_MODEL, Model, Models
from lan_memory.llm.answers import UnusableAnswerError
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.scheduler import Scheduler, Task
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.files import GaveUpError, after_a_moment

LEARNING = "Learning from chats"
SUMMARISING = "Summarising the journal"
DESCRIBING = "Giving older memories their kind and cues"

_ATTEMPTS_BEFORE_RULES = 3
_ATTEMPTS_UNASKED = 5
_QUIET_START_SECONDS = 120
_ANNOUNCED_FILE = f"{LEARNING_FOLDER}/announced"

Work = Callable[[Sequence[Pending], Model], Counter[str]]


@dataclass
class Learner:
    store: Store
    config: Config
    faults: Faults
    scheduler: Scheduler
    forgotten: Forgotten
    models: Models
    journal: Journal
    inbox: Inbox
    asker: Asker
    reader: Callable[[], Reader]
    backlog: Backlog = field(init=False)

    def __post_init__(self) -> None:
        self.backlog = Backlog(self.store, "waiting")
        self.imported = ImportedChats(self.store, self.journal, self.backlog)
        self._to_summarise = Backlog(self.store, "to-summarise")
        self._describer = Describer(self.store, self.asker)
        self._began = self.store.clock()

    def hear(self, turn: Turn, chat: Chat) -> None:
        """Nothing here waits for a model."""
        settings = self.config.current
        if settings.focus:
            note_turn(turn, chat)
        if settings.journal and settings.journal_summaries:
            self._to_summarise.add(turn.model_copy(update={"user": "", "reply": "", "mood": ""}))
        if settings.inbox == "off" or not (short := readable(turn)).user:
            return
        if not (self.is_for_a_model(turn.route) and self.backlog.add(short)):
            self._by_rules_unless_busy(turn, short)

    def _by_rules_unless_busy(self, turn: Turn, short: Turn) -> None:
        """While the entries are being changed, the turn waits for the rules in the backlog."""
        if not any(by_rules(turn)):
            return
        try:
            with self.store.lock(give_up=after_a_moment()):
                self._hand_over_to_rules()
                self._by_rules([turn])
        except GaveUpError as error:
            if not self.backlog.add(short):
                raise ConflictError("Too many messages wait. Run `lan-memory learn`.") from error

    def is_for_a_model(self, route: str | None) -> bool:
        mode = self.config.current.inbox
        return mode == "model" or (mode == "auto" and bool(route or self.models.chosen()))

    def is_news(self, route: str | None) -> bool:
        """True once, for someone who used Lan before it learned by default."""
        files = self.store.files
        if "inbox" in self.config.current.model_fields_set or not self.is_for_a_model(route):
            return False
        if files.signature(_ANNOUNCED_FILE):
            return False
        files.write_text(_ANNOUNCED_FILE, "")
        return bool(
            self.store.count("pinned") or self.store.count("memory") or self.journal.files()
        )

    def tasks(self) -> list[Task]:
        return [
            Task(LEARNING, self._learn_in_background, is_ready=self._has_work),
            Task(SUMMARISING, self._summarise, is_ready=lambda: self._is_due(self._to_summarise)),
            Task(DESCRIBING, self._describe_in_background, 60, self._may_describe),
        ]

    def learn(self) -> dict[str, Any]:
        """Do at once all that is waiting. A failure is among the `faults`, and loses nothing."""
        counts, before = Counter[str](), self.asker.usage().tokens
        steps: dict[str, Callable[[], object]] = {
            LEARNING: partial(self._learn_all, counts),
            SUMMARISING: partial(self._work_through, self._to_summarise, self._summarised, counts),
            DESCRIBING: partial(self._describe_all, counts),
        }
        one_call = self.config.current.learning_timeout_ms / 1000
        for name, step in steps.items():
            with self.faults.catching(name), self.scheduler.lease(name, one_call):
                step()
        status = self.status()
        names = ("messages", "saved", "corrected", "proposed", "described")
        failed = [fault for fault in self.faults.all() if fault.startswith(tuple(steps))]
        return {name: counts[name] for name in names} | {
            "tokens": status["tokensToday"] - before,
            "waiting": status["waitingForModel"],
            "faults": [*failed, *status["faults"]],
        }

    def erase(self, reach: Reach) -> None:
        self.backlog.erase(reach)
        self._to_summarise.erase(reach)

    def traces(self, sought: Sought) -> Iterator[Trace]:
        """With the journal off, nothing else has their words."""
        for turn in self.backlog.turns():
            at = turn.at.timestamp()
            yield Trace("turn", turn.origin, at, turn.user, turn.reply, project=turn.project)

    def expire(self, before: datetime) -> None:
        """An imported turn is old by nature, and waits because the user asked for it."""
        for backlog in (self.backlog, self._to_summarise):
            backlog.rewrite(lambda turn: turn if turn.at >= before or not turn.report else None)

    def status(self) -> dict[str, Any]:
        waiting, usage = (
            self._waiting(self.backlog) + self._waiting(self._to_summarise),
            self.asker.usage(),
        )
        faults = []
        for_rules = {turn.origin for turn in self._left_to_rules()}
        unrouted = (turn for turn in waiting if not turn.route and turn.origin not in for_rules)
        if not self.models.chosen() and any(unrouted):
            faults.append(f"{LEARNING} is waiting for a model. {NO_MODEL}")
        if dropped := self.models.dropped(turn.route for turn in waiting):
            faults.append(
                f"Messages said to {', '.join(dropped)} wait for it, and DSH no longer has it. "
                "Add it again, or let another model read them: `lan-memory config model NAME`."
            )
        if unread := sum(turn.attempts > 0 for turn in waiting):
            faults.append(
                f"The model has not given a usable answer for {unread} message(s). They are kept: "
                "`lan-memory learn` tries again, and the setting `model` chooses another model."
            )
        return {
            "waitingForModel": len(waiting),
            "tokensToday": usage.tokens,
            "tokensInAll": usage.tokens + usage.earlier,
            "dailyTokens": self.config.current.learning_daily_tokens,
            "learningFromImports": self.imported.is_waiting,
            "faults": faults,
        }

    def _waiting(self, backlog: Backlog) -> list[Pending]:
        return [turn for turn in backlog.turns() if turn.origin not in self.forgotten.reach.turns]

    def _readable_now(self, backlog: Backlog, most_attempts: float) -> list[Pending]:
        turns = (turn for turn in self._waiting(backlog) if turn.attempts < most_attempts)
        return [turn for turn in turns if self.models.for_route(turn.route)]

    def _is_due(self, backlog: Backlog) -> bool:
        if not (turns := self._readable_now(backlog, _ATTEMPTS_UNASKED)):
            return False
        return is_due(turns, self.store.clock(), is_thrifty=not self.asker.has_spare())

    def _has_work(self) -> bool:
        return bool(self._left_to_rules() or self._is_due(self.backlog) or self._may_feed())

    def _may_feed(self) -> bool:
        return bool(
            self.imported.is_waiting
            and self.models.has_been_picked
            and self.models.for_route(ANY_ROUTE)
            and self.asker.has_spare()
        )

    def _learn_in_background(self) -> None:
        self._hand_over_to_rules()
        if self._is_due(self.backlog):
            self._one_batch(
                self.backlog, self._readable_now(self.backlog, _ATTEMPTS_UNASKED), self._read
            )
        elif self._may_feed():
            self.imported.feed()

    def _learn_all(self, counts: Counter[str]) -> None:
        self._hand_over_to_rules()
        self._work_through(self.backlog, self._read, counts)
        while self.models.for_route(ANY_ROUTE) and self.imported.feed():
            self._work_through(self.backlog, self._read, counts)

    def _work_through(self, backlog: Backlog, work: Work, counts: Counter[str]) -> None:
        """One batch that fails, perhaps for its model alone, does not hold up the others."""
        tried = set[Origin]()
        failure: ModelError | None = None
        while turns := [
            t for t in self._readable_now(backlog, float("inf")) if t.origin not in tried
        ]:
            tried.update(turn.origin for turn in next_batch(turns))
            try:
                counts.update(self._one_batch(backlog, turns, work))
            except UnusableAnswerError as error:
                failure = error
            except ModelError as error:
                route, failure = next_batch(turns)[0].route, error
                tried.update(t.origin for t in turns if t.route == route or self.models.chosen())
        if failure:
            raise failure

    def _one_batch(self, backlog: Backlog, turns: Sequence[Pending], work: Work) -> Counter[str]:
        batch = next_batch(turns)
        model = self.models.for_route(batch[0].route)
        try:
            return work(batch, model) if model else Counter()
        except ModelError as error:
            self._put_off(backlog, batch, is_counted=isinstance(error, UnusableAnswerError))
            raise

    def _put_off(self, backlog: Backlog, batch: Sequence[Pending], *, is_counted: bool) -> None:
        """Behind the turns for other models, which may well be up."""
        origins, attempts = {turn.origin for turn in batch}, batch[0].attempts + is_counted
        with self.store.lock(), self.store.turns_lock():
            route = [t for t in backlog.turns() if t.route == batch[0].route]
            later = [
                t.model_copy(update={"attempts": attempts}) if t.origin in origins else t
                for t in route
            ]
            backlog.replace([*(t for t in backlog.turns() if t not in route), *later])
            if is_counted and attempts == _ATTEMPTS_BEFORE_RULES and backlog is self.backlog:
                self._by_rules([turn for turn in later if turn.origin in origins])

    def _read(self, batch: Sequence[Pending], model: Model) -> Counter[str]:
        return self.reader().read(batch, model, self.backlog)

    def _summarise(self) -> None:
        if turns := self._readable_now(self._to_summarise, _ATTEMPTS_UNASKED):
            self._one_batch(self._to_summarise, turns, self._summarised)

    def _summarised(self, batch: Sequence[Pending], model: Model) -> Counter[str]:
        if (settings := self.config.current).journal_summaries:
            summarise_turns(batch, model, self.asker, self.journal, settings.secrets)
        self._to_summarise.remove(batch)
        return Counter()

    def _left_to_rules(self) -> list[Pending]:
        """Those that met a busy store, or were queued for a model that is now switched off."""
        turns = self._waiting(self.backlog)
        return [turn for turn in turns if turn.report and not self.is_for_a_model(turn.route)]

    def _hand_over_to_rules(self) -> None:
        if not self._left_to_rules():
            return
        with self.store.lock():  # Or one might be erased after it is read, and still be proposed.
            turns = self._left_to_rules()
            self._by_rules(turns if self.config.current.inbox != "off" else [])
            self.backlog.remove(turns)

    def _by_rules(self, turns: Sequence[Turn]) -> None:
        for turn in turns:
            if turn.origin not in self.forgotten.reach.turns:
                self.inbox.propose(turn)

    def _may_describe(self) -> bool:
        """Not while the host starts."""
        is_settled = abs(self.store.clock() - self._began).total_seconds() >= _QUIET_START_SECONDS
        return (
            is_settled
            and self.models.has_been_picked
            and bool(self._describing_model())
            and self.asker.has_spare()
        )

    def _describing_model(self) -> Model | None:
        return self.models.for_route(ANY_ROUTE) if self.is_for_a_model(ANY_ROUTE) else None

    def _describe_in_background(self) -> int:
        model = self._describing_model()
        with suppress(BudgetSpentError):
            return self._describer.describe(model) if model else 0
        return 0

    def _describe_all(self, counts: Counter[str]) -> None:
        while done := self._describe_in_background():
            counts["described"] += done
