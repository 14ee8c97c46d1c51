"""Works out which turn a start, a tool's call, a reply or an end belongs to.

A host may leave out any of them, send one twice, or send an end after the next start.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from lan_memory.caller import Caller, Origin
from lan_memory.chats.chats import Chats
from lan_memory.chats.state import Course, Heard
from lan_memory.chats.turn import Turn
from lan_memory.ids import new_id, short_hash
from lan_memory.runtime.faults import Faults
from lan_memory.settings import Config
from lan_memory.text.budget import clip
from lan_memory.text.encoding import well_formed

_TURNS_FOLLOWED = 8
_HEARD_BYTES = 2000


class Courses:
    def __init__(self, config: Config, faults: Faults, chats: Chats) -> None:
        self._config, self._faults, self._chats = config, faults, chats
        self._unnamed = Course(session="")  # Calls that name no chat leave nothing on the disk.

    def under_way(self, session: str) -> Heard | None:
        course = self._chats.courses.get(session) if session else None
        return under_way(course) if course else None

    def starter(self, subagent: Caller) -> Origin:
        """The chat and turn that it works for, through any subagents between."""
        session, parent = subagent.session, well_formed(subagent.parent or "")
        has_own = parent and session and session != parent
        for each in (session if has_own else "", parent):
            course = self._chats.courses.get(each) if each else None
            if origin := course.started_by if course else None:
                break
        else:
            origin = Origin(parent, heard.id if (heard := self.under_way(parent)) else "")
        if has_own:
            with self.changing(subagent) as own:
                own.started_by = origin
        return origin

    @contextmanager
    def changing(self, caller: Caller, *, sync: bool = False) -> Iterator[Course]:
        """Take none of the store's locks inside."""
        session, courses = well_formed(caller.session or ""), self._chats.courses
        with self._chats.courses_mutex:
            saved = courses.get(session) if session else self._unnamed
            parent = None if saved or not caller.parent else courses.get(caller.parent)
            marks = parent.secret_marks if parent else []
            course = (saved or Course(session=session, secret_marks=marks)).model_copy(deep=True)
            yield course
            course.turns = course.turns[-_TURNS_FOLLOWED:]
            if not session:
                self._unnamed = course
            elif course != saved:
                with self._faults.catching("Saving a chat's state"):
                    keeps_words = self._config.current.journal
                    self._chats.save_course(course, keeps_words=keeps_words, sync=sync)


def new_turn() -> Heard:
    return Heard(id=short_hash(new_id(), 10))


def under_way(course: Course) -> Heard | None:
    """A message may get several replies, with tools between them."""
    last = course.turns[-1] if course.turns else None
    return last if last and not last.report and (last.said or not last.answered) else None


def beginning(course: Course, text: str, *, continues: bool, may_be_again: bool) -> Heard:
    """A program may ask for its prompt at each step of a turn, with the same message."""
    heard = under_way(course)
    is_again = heard and may_be_again and heard.said == _said(text)
    is_stray = heard and (heard.by_tool or (text and heard.said)) and not continues
    if not heard or ((heard.answered or is_stray) and not is_again):
        course.turns.append(heard := new_turn())
    if text:
        heard.said, heard.text = _said(text), clip(text, _HEARD_BYTES)
    heard.by_tool = heard.answered = False
    return heard


def calling(course: Course) -> Heard:
    """With no turn under way, the call goes with the next end, unless a start comes first."""
    if not (heard := under_way(course)):
        course.turns.append(heard := new_turn())
        heard.by_tool = True
    return heard


def ending(course: Course, turn: Turn) -> Heard:
    if not (heard := heard_before(course, turn) or under_way(course)):
        course.turns.append(heard := Heard(id=turn.report, text=clip(turn.user, _HEARD_BYTES)))
    heard.report, heard.message = turn.report, ""
    return heard


def heard_before(course: Course, turn: Turn) -> Heard | None:
    """The turn that has had this end already, or that began with this message."""
    again = (heard for heard in course.turns if heard.report == turn.report)
    begun = (h for h in reversed(course.turns) if not h.report and h.said == _said(turn.user))
    return next(again, None) or next(begun, None)


def _said(masked: str) -> str:
    return short_hash(masked[:_HEARD_BYTES], 6)
