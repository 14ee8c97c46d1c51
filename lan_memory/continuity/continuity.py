"""Passes each finished turn to the journal, the focus note and the inbox."""

import re
import threading
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from lan_memory.continuity import rules, speech, topics
from lan_memory.continuity.backlog import Job
from lan_memory.continuity.chats import Chat, Chats
from lan_memory.continuity.erasing import eraser
from lan_memory.continuity.focus import Focus
from lan_memory.continuity.history import ChatHistory
from lan_memory.continuity.inbox import Inbox, Said, by_rules
from lan_memory.continuity.journal import Journal
from lan_memory.continuity.journal_format import JournalEntry
from lan_memory.continuity.learning import Learner
from lan_memory.continuity.memsearch import MemsearchIndexer
from lan_memory.continuity.turn import ToolCalls, Turn, own_words, prepare
from lan_memory.faults import Faults
from lan_memory.llm import Models
from lan_memory.models import Caller, timestamp
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.history import History
from lan_memory.text.budget import byte_size, clip
from lan_memory.text.templates import Templates

_TITLE_BYTES = 120
_STEPS_LAST_TURNS = 10
_INDEX_EVERY = timedelta(minutes=1)
_EXPIRE_EVERY = timedelta(hours=1)
_OFF_RECORD = (
    r"\W*(?:(?:please|ok|okay|let'?s|go|going|keep|take|this|chat|conversation|is|we are),? )*"
    r"off[ -]the[ -]record\b(?! mean)|\W*(?:please )?do not (?:record|log) this (?:chat"
    r"|conversation)"
    r"|\W*(?:请|这[段次个]?(?:对话|聊天)?|以下内容|接下来的?话?)*(?:不要|别|不|停止)记录"
    r"(?:这[段次个](?:对话|聊天))?[了啊哦]?(?:\W|$)"
)
_ON_RECORD = (
    r"\W*(?:(?:ok|okay|we are|go),? )*back on the record\b|\W*(?:好了?,|请)?恢复记录(?:\W|$)"
)


def local_now() -> datetime:
    return datetime.now().astimezone()


class Continuity:
    def __init__(
        self,
        store: Store,
        config: Config,
        models: Models,
        templates: Templates,
        history: History,
        clock: Callable[[], datetime] = local_now,
    ) -> None:
        self._store, self._config, self.clock = store, config, clock
        self.journal = Journal(store, config)
        self.history = ChatHistory(store, self.journal)
        self.chats = Chats(store)
        self.focus = Focus(store, config, templates, self.chats)
        self.inbox = Inbox(store, config, history, self.chats)
        self._learner = Learner(store, config, models, templates, self.inbox, self.journal)
        self._memsearch = MemsearchIndexer(store.files, self.journal)
        self._faults = Faults()
        self._last_done: dict[str, datetime] = {}
        self._slow_work: threading.Thread | None = None
        self._last_secrets: dict[str, object] | None = None

    def capture(
        self,
        caller: Caller,
        turn_id: str | int | None,
        user_text: str,
        reply: str,
        tool_calls: ToolCalls = (),
    ) -> Turn | None:
        """Keep a finished turn, once. It never raises and never waits for a model."""
        with self._faults.catching("Capturing the last turn"):
            message, settings = own_words(user_text), self._config.current
            if (
                caller.subagent
                or not caller.session
                or self._stays_private(caller.session, message)
            ):
                return None
            if speech.is_greeting(message):
                return None
            calls = tool_calls if settings.journal_tool_calls else ()
            turn = prepare(caller, turn_id, message, reply, calls, settings.secrets, self.clock())
            with self._store.lock():
                chat = self.chats.get(turn.session)
                if turn.id in chat.seen.split() or self.chats.is_off_record(turn.session):
                    return None
                with self._faults.catching("Writing the journal"):
                    self._write_journal(turn)
                with self._faults.catching("Proposing facts"):
                    self._propose(turn, caller)
                self._note_activity(chat, turn)
            if turn.secrets:
                found = {"session": turn.session, "kinds": list(turn.secrets)}
                self._last_secrets = found | {"at": timestamp(turn.at)}
            return turn
        return None

    def digest(self, caller: Caller) -> str:
        """What a new chat should know of the project's other chats. It never raises."""
        with self._faults.catching("Writing the digest"):
            if self._config.current.focus and not caller.subagent:
                return self.focus.digest(caller)
        return ""

    def set_off_record(self, session: str, off_record: bool) -> None:
        """What the chat already wrote to the journal and the inbox stays until it is erased."""
        with self._store.lock():
            self.chats.set_off_record(session, off_record)
            if off_record:
                self.chats.drop_notes(session)
                self._learner.drop(lambda job: job.session == session)

    def is_private(self, session: str, message: str) -> bool:
        """Whether the chat is off the record, or this message is about to take it off."""
        asks = re.match(_OFF_RECORD, speech.plain(message[:200]))
        return bool(asks or (session and self.chats.is_off_record(session)))

    def erase_chat(self, session: str) -> int:
        """Erase a chat from the journal, the focus and the backlog. Returns how many turns went."""
        with self._store.lock():
            self._learner.drop(lambda job: job.session == session)
            self.chats.erase_chat(session)
            self.focus.erase_chat(session)
        turns = self.journal.rewrite(
            self.journal.files(), lambda entry: None if entry.session == session else entry
        )
        self.history.discard()
        return turns

    def erase(self, texts: Iterable[str]) -> None:
        erase = eraser(texts)
        with self._store.lock():
            self._learner.drop(lambda job: erase(job.text) != job.text)
            self.chats.erase_text(erase)
            self.focus.erase_text(erase)
        self.journal.erase_text(erase)
        self.history.discard()

    def work(self) -> None:
        """One background tick. The model and memsearch are waited for on a thread of their own."""
        now = self.clock()
        if self._is_time("expire", _EXPIRE_EVERY, now):
            with self._faults.catching("Applying the journal's retention"):
                self._expire(now)
        if self._is_time("index", _INDEX_EVERY, now):
            with self._faults.catching("Indexing the history"):
                if not self.history.refresh(seconds=1):
                    del self._last_done["index"]
        if self.wait(0) and (self._learner.is_due(now) or self._is_memsearch_due()):
            self._slow_work = threading.Thread(target=self._work_slowly, args=[now], daemon=True)
            self._slow_work.start()

    def wait(self, seconds: float) -> bool:
        """Whether the slow part of the background work is over."""
        if self._slow_work:
            self._slow_work.join(seconds)
        return not (self._slow_work and self._slow_work.is_alive())

    def status(self) -> dict[str, Any]:
        settings, learner = self._config.current, self._learner
        waiting = len(learner.facts.jobs()) + len(learner.summaries.jobs())
        faults = [
            *self._faults.all(),
            learner.fault if waiting else "",
            self._memsearch.fault if settings.memsearch_index else "",
            *self.focus.faults(),
            *self.inbox.faults(),
            *self.history.faults(),
        ]
        return {
            "journal": str(self.journal.folder) if settings.journal else None,
            "inbox": self._store.count("inbox"),
            "waitingForModel": waiting,
            "tokensToday": learner.spending.on(self.clock().date()),
            "lastSecrets": self._last_secrets,
            "faults": list(filter(None, faults)),
        }

    def close(self) -> None:
        self._learner.stopping.set()
        self.wait(5)
        self.history.close()

    def _stays_private(self, session: str, message: str) -> bool:
        """A chat can be taken off the record, and put back, by saying so at a message's start."""
        opening = speech.plain(message[:200])
        if re.match(_OFF_RECORD, opening):
            self.set_off_record(session, True)
        elif re.match(_ON_RECORD, opening) and self.chats.is_off_record(session):
            self.set_off_record(session, False)
        return self.chats.is_off_record(session)

    def _write_journal(self, turn: Turn) -> None:
        settings = self._config.current
        if not settings.journal:
            return
        origin = turn.session, turn.id, turn.app, turn.project
        self.journal.append(JournalEntry(turn.at, turn.user, turn.reply, turn.tools, *origin))
        if settings.journal_summaries:
            self._learner.summaries.add(_job(turn, "", byte_size(turn.user + turn.reply)))

    def _propose(self, turn: Turn, caller: Caller) -> None:
        mode = self._config.current.inbox
        text = speech.without_pasted(turn.user)[: rules.MAX_MESSAGE_CHARACTERS].strip()
        if mode == "off" or not text:
            return
        if mode == "model" and self._learner.facts.add(_job(turn, text, byte_size(text))):
            return
        said = Said(turn.user, turn.app, turn.session, turn.project, timestamp(turn.at))
        self.inbox.propose(list(by_rules(said)), caller)

    def _note_activity(self, chat: Chat, turn: Turn) -> None:
        chat.count_turn(turn.id)
        chat.app, chat.project, chat.updated_at = turn.app, turn.project, timestamp(turn.at)
        topic = topics.topic(turn.user, rules.extract(turn.user))
        if topic and self._config.current.focus:
            chat.title = chat.title or clip(topic, _TITLE_BYTES)
            chat.topic, chat.topic_at = topic, chat.updated_at
            chat.outcome = topics.outcome(turn.reply)
        if chat.topic and self._config.current.focus:
            _note_steps(chat, turn)
        self.chats.save(chat)

    def _expire(self, now: datetime) -> None:
        days = 0 if self._config.is_in_doubt("journal_days") else self._config.current.journal_days
        cutoff = now - timedelta(days=days)
        self.chats.expire(timestamp(cutoff) if days else "")
        if days:
            self._learner.drop(lambda job: job.at < cutoff.timestamp())
            self.journal.expire(cutoff.date())

    def _work_slowly(self, now: datetime) -> None:
        with self._faults.catching("Learning from chats"):
            if self._learner.is_due(now):
                self._learner.learn(now)
        with self._faults.catching("Running memsearch"):
            if self._is_memsearch_due():
                self._memsearch.index(self._learner.stopping)

    def _is_memsearch_due(self) -> bool:
        return self._config.current.memsearch_index and self._memsearch.is_due()

    def _is_time(self, chore: str, interval: timedelta, now: datetime) -> bool:
        is_time = chore not in self._last_done or abs(now - self._last_done[chore]) >= interval
        if is_time:
            self._last_done[chore] = now
        return is_time


def _note_steps(chat: Chat, turn: Turn) -> None:
    """Steps outlast the turns that name none, but not for so long that they are likely done."""
    if steps := topics.next_steps(turn.user, turn.reply):
        chat.next_steps, chat.steps_turn = steps, chat.turns
    elif chat.turns - chat.steps_turn > _STEPS_LAST_TURNS:
        chat.next_steps = []
    else:
        chat.next_steps = topics.steps_left(chat.next_steps, turn.user)


def _job(turn: Turn, text: str, size: int) -> Job:
    return Job(
        session=turn.session,
        turn=turn.id,
        at=turn.at.timestamp(),
        size=size,
        app=turn.app,
        project=turn.project,
        text=text,
    )
