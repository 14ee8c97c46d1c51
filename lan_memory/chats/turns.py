"""The one way of a turn: its start, the tools in its middle, and its end.

A turn gets its id at its start, so that what a tool saves and what the end keeps share an origin.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from lan_memory.caller import GLOBAL_SCOPE, Caller, Origin, is_same_world, is_story
from lan_memory.chats import courses
from lan_memory.chats.chats import Chats
from lan_memory.chats.privacy import request_in
from lan_memory.chats.state import Chat, Course, Heard, Lapses
from lan_memory.chats.turn import ToolCalls, Turn, capped, own_words, prepare
from lan_memory.chats.under_way import UnderWay, is_unwanted, without_unwanted
from lan_memory.clock import timestamp
from lan_memory.errors import InvalidInputError, StorageError
from lan_memory.mood import Moods, Observed, is_cut_in_mood, read_replies
from lan_memory.persona.casting import Casting
from lan_memory.projects import Projects
from lan_memory.runtime.faults import Faults
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text import speech
from lan_memory.text.budget import both_ends
from lan_memory.text.secrets import screen_turn

Privacy = Literal["chat", "turn", ""]
"""What is off the record."""

MAX_OBSERVED_CHARACTERS = 10_000_000
"""Several times the longest answer that any model gives."""

_EARLIER_MESSAGES = 3
_REPLY_CHARACTERS = 4000
_SECRETS_FILE = "run/last-secrets.json"


class Listener(NamedTuple):
    """Hears each kept turn, under the lock of the turns. It may write notes on its chat."""

    name: str
    hear: Callable[[Turn, Chat], object]


@dataclass(frozen=True)
class Opening:
    """What the prompt needs of a turn that has begun. `earlier` is oldest first."""

    caller: Caller
    message: str
    earlier: Sequence[str] = ()
    privacy: Privacy = ""
    lapses: Lapses = field(default_factory=Lapses)
    last_reply: str = ""


class Turns:
    def __init__(
        self,
        store: Store,
        config: Config,
        faults: Faults,
        chats: Chats,
        moods: Moods,
        casting: Casting,
        projects: Projects,
        listeners: Callable[[], Sequence[Listener]],
        on_private: Callable[[list[str]], object],
    ) -> None:
        """`on_private` hears of chats that go off the record."""
        self._store, self._config, self._faults, self._chats = store, config, faults, chats
        self._moods, self._casting, self._projects = moods, casting, projects
        self._listeners, self._on_private = listeners, on_private
        self._courses = courses.Courses(config, faults, chats)
        self.under_way = UnderWay(chats, self._courses, store.clock)

    @property
    def last_secrets(self) -> object:
        """On the disk, since each hook may be a process of its own."""
        with suppress(ValueError, StorageError):
            return json.loads(self._store.files.read_text(_SECRETS_FILE) or "")
        return None

    def begin(
        self, caller: Caller, message: str, *, continues: bool = False, hold_as: str | None = None
    ) -> Opening:
        """With `continues`, or with no message, a turn that is under way goes on.

        With `hold_as`, the host's name for the turn, its message is `held` until its end.
        """
        if caller.subagent:
            return Opening(self.placed(caller), message, privacy=self.privacy(caller))
        is_private, cast = self._hear_request(caller, message), self._cast(caller)
        with self._courses.changing(caller) as course:
            text, secrets = self._masked(course, own_words(message))
            heard = courses.beginning(
                course, text, continues=continues, may_be_again=hold_as is None
            )
            if hold_as is not None:
                heard.host_id, heard.message = hold_as, capped(f"{heard.message}\n\n{text}".strip())
                heard.secrets += secrets
            heard.private |= is_private
            if not continues:  # A prompt that is asked for anew follows a change of persona.
                heard.persona = ""
            heard.project = caller.project
            caller = _in_turn(cast, heard)
        others = (each for each in course.turns if each.story == heard.story and each is not heard)
        earlier = [each.text for each in others if each.text]
        privacy = self._privacy(caller, heard)
        earlier = earlier[-_EARLIER_MESSAGES:]
        reply = "".join(each.reply for each in course.turns if each.story == heard.story)
        return Opening(caller, message or heard.text, earlier, privacy, course.lapses, reply)

    def held(self, caller: Caller) -> Heard | None:
        """The turn under way, if its message is held."""
        heard = self._courses.under_way(caller.session or "")
        return heard if heard and heard.host_id is not None else None

    def picture(self, caller: Caller, message: str) -> Opening:
        """As `begin` would have it, with nothing stored."""
        request = request_in(own_words(message))
        asked: Privacy = "chat" if request == "chat" else "turn" if request == "turn" else ""
        return Opening(self._cast(caller), message, (), self._privacy(caller, None) or asked)

    def placed(self, caller: Caller) -> Caller:
        """The caller of a tool that only reads. With no chat, it is the user, in no story."""
        if caller.subagent and caller.parent:
            caller = replace(caller, parent=self._courses.starter(caller).chat)
        return self._cast(caller) if caller.session else self._projects.placed(caller)

    def during(self, caller: Caller) -> Caller:
        """The caller of a tool that writes, with the turn that it is in, or works for."""
        if caller.subagent and caller.parent:
            chat, turn = self._courses.starter(caller)
            return replace(self.placed(caller), session=chat, turn=turn or None)
        if caller.subagent or not caller.session:
            return self.placed(caller)
        self._inherit(caller)
        cast = self._cast(caller)
        with self._courses.changing(caller) as course:
            return _in_turn(cast, courses.calling(course))

    def privacy(self, caller: Caller) -> Privacy:
        """A subagent shares that of the chat which started it."""
        session = self._courses.starter(caller).chat if caller.subagent else caller.session or ""
        return self._privacy(replace(caller, session=session), self._courses.under_way(session))

    def keep_out(self, caller: Caller, *, or_the_next: bool = False) -> None:
        """Keep nothing of the turn that is under way."""
        with self._courses.changing(caller, sync=True) as course:
            heard = courses.calling(course)
            heard.private, heard.by_tool = True, heard.by_tool and not or_the_next

    def branch(self, caller: Caller, was_off_record: Callable[[], bool]) -> None:
        """A chat was branched just now, perhaps at a turn that was off the record."""
        if (session := caller.session) and not self._chats.get(session).parent:
            if was_off_record():
                self.set_off_record(session, True)
            self._inherit(caller)

    def set_off_record(self, session: str, off_record: bool) -> None:
        """What the chat already wrote to the journal and the inbox stays until it is erased."""
        with self._chats.marking(session, off_record), self._store.lock(), self._store.turns_lock():
            sessions = self._chats.set_off_record(session, off_record)
            if off_record:
                self._on_private(sessions)

    def observe(self, caller: Caller, reply: str) -> Observed:
        """Keep a reply's mood alone, for a program that reports no whole turns."""
        if len(reply) > MAX_OBSERVED_CHARACTERS:
            raise InvalidInputError(
                f"A reply has at most {MAX_OBSERVED_CHARACTERS:,} characters. Pass one reply at a "
                "time."
            )
        observed, cast = read_replies([reply]), self._cast(caller)
        with self._courses.changing(caller) as course:
            begun = courses.under_way(course)
            is_first_word, heard = begun and not begun.answered, begun or courses.new_turn()
            heard.answered = True
            mood, _ = self._masked(course, self._moods.stored_text(observed.mood))
        if self._privacy(caller, heard):
            return observed
        if is_first_word and not is_cut_in_mood(reply):
            self._count_reply(caller, observed)
        if mood and not is_unwanted(mood, heard):
            caller = _in_turn(replace(cast, project=cast.project or heard.project), heard)
            with self._faults.catching("Saving the mood"):
                self._moods.keep(mood, caller.persona or "", caller)
        return observed

    def end(
        self,
        caller: Caller,
        host_id: str | int | None,
        message: str,
        replies: Sequence[str],
        seq: int | None = None,
        tool_calls: ToolCalls = (),
        *,
        stopped: bool = False,
    ) -> Turn | None:
        """Keep a finished turn, once. It never raises and never waits for a model.

        `stopped` says that the last reply was cut short, by the user, an error or a limit.
        """
        if caller.subagent:
            return None
        with self._faults.catching("Capturing the last turn"):
            settings = self._config.current
            if replies and is_cut_in_mood(replies[-1], stopped=stopped):
                replies, stopped = replies[:-1], True
            observed = read_replies(replies)
            mood = self._moods.stored_text(observed.mood)
            calls = tool_calls if settings.journal_tool_calls else ()
            with self._courses.changing(caller) as course:
                sides = message, replies[-1] if replies else "", mood
                now = self._store.clock()
                turn = prepare(caller, host_id, sides, calls, course, settings.secrets, now)
                is_repeat = any(each.report == turn.report for each in course.turns)
                is_news = not courses.heard_before(course, turn)
            # An end that comes late must not overrule what the user has asked for since.
            is_private = self._hear_request(caller, message, is_news=is_news)
            with self._courses.changing(caller) as course:
                heard = courses.ending(course, turn)
                heard.private |= is_private
                turn = without_unwanted(turn, heard)
                for each in course.turns:
                    each.reply = both_ends(turn.reply, _REPLY_CHARACTERS) if each is heard else ""
            if self._privacy(caller, heard):
                self._keep_receipt(Origin(turn.session, heard.id), host_id, private=True)
                return None
            if not (stopped or is_repeat or heard.answered):
                self._count_reply(caller, observed)
            caller = _in_turn(self._cast(caller), heard)
            place = {"persona": caller.persona, "project": caller.project or GLOBAL_SCOPE}
            secrets = tuple(dict.fromkeys([*heard.secrets, *turn.secrets]))
            turn = turn.model_copy(update={"id": heard.id, "secrets": secrets} | place)
            with self._store.turns_lock():
                is_new = turn.report not in self._chats.get(turn.session).seen.split()
                kept = self._keep(turn, host_id, seq)
            self._keep_receipt(turn.origin, host_id if is_new else None)
            return kept
        return None

    def _keep_receipt(self, turn: Origin, host: str | int | None, *, private: bool = False) -> None:
        with self._faults.catching("Saving what a turn was given"):
            self._chats.receipts.keep(turn, host, private=private)

    def _count_reply(self, caller: Caller, observed: Observed) -> None:
        told, has_mood = self._chats.told.get(caller.session or ""), bool(observed.mood)
        if told and told.asks_for_mood and (has_mood or observed.text):
            with self._faults.catching("Counting replies with no mood"):
                with self._courses.changing(caller) as course:
                    course.lapses = course.lapses.after(has_mood=has_mood)
                self._moods.count_reply(caller, has_mood=has_mood)

    def _cast(self, caller: Caller) -> Caller:
        return self._casting.placed(self._projects.placed(caller))

    def _keep(self, turn: Turn, host_id: object, seq: int | None) -> Turn | None:
        chat = self._chats.get(turn.session)
        if turn.report in chat.seen.split() or self._chats.is_off_record(turn.session):
            return None
        if turn.mood:
            with self._faults.catching("Saving the mood"):
                self._moods.keep(turn.mood, turn.persona, turn.caller, host_id, seq)
        if not turn.session or speech.is_greeting(turn.user):
            return None
        self._chats.update(turn.session, lambda chat: self._tell_listeners(turn, chat))
        if turn.secrets:
            found = {"session": turn.session, "kinds": turn.secrets, "at": timestamp(turn.at)}
            self._store.files.write_text(_SECRETS_FILE, json.dumps(found), sync=False)
        return turn

    def _tell_listeners(self, turn: Turn, chat: Chat) -> None:
        chat.count_turn(turn.report)
        chat.persona = turn.persona
        if not is_same_world(chat.project, turn.project):  # Its notes would cross over with it.
            chat.title = chat.topic = chat.outcome = chat.summary = None
            chat.next_steps = []
        chat.app, chat.project, chat.updated_at = turn.app, turn.project, timestamp(turn.at)
        for name, hear in self._listeners():
            with self._faults.catching(name):
                hear(turn, chat)

    def _hear_request(self, caller: Caller, message: str, *, is_news: bool = True) -> bool:
        """Act on what the message asks. Returns whether its turn is private."""
        request, session = request_in(own_words(message)), caller.session or ""
        with self._faults.catching("Marking a chat as off the record"):
            self._inherit(caller)
            is_off = self._chats.is_off_record(session)
            if session and is_news and request == ("resume" if is_off else "chat"):
                self.set_off_record(session, not is_off)
            elif self._chats.lacks_its_mark(session):
                self.set_off_record(session, True)
        return request in ("chat", "turn") or self._chats.is_off_record(session)

    def _inherit(self, caller: Caller) -> None:
        """A new branch is off the record if its parent is."""
        session, parent = caller.session, caller.parent
        if session and parent and not self._chats.get(session).parent:
            if self._chats.is_off_record(parent):
                self.set_off_record(session, True)
            self._casting.follow(caller)
            self._chats.update(session, lambda chat: setattr(chat, "parent", parent))

    def _privacy(self, caller: Caller, heard: Heard | None) -> Privacy:
        if self._chats.is_off_record(caller.session or ""):
            return "chat"
        return "turn" if heard and heard.private else ""

    def _masked(self, course: Course, text: str) -> tuple[str, tuple[str, ...]]:
        policy = self._config.current.secrets
        [text], kinds, course.secret_marks = screen_turn([text], policy, course.secret_marks)
        return text, kinds


def _in_turn(cast: Caller, heard: Heard) -> Caller:
    """A turn stays with the persona that began it, and in or out of its story."""
    if not heard.persona:
        heard.persona = cast.persona or ""
        heard.story = (cast.project or "") if is_story(cast.project) else ""
    project = heard.story or (None if is_story(cast.project) else cast.project)
    return replace(cast, turn=heard.id, persona=heard.persona, project=project)
