"""Lets forgetting and purging reach the turns that have begun and are not kept yet.

Their messages are traces like any other. Their replies are still to come, from a model that may
have been told the very thing, so each such turn is given hashes of the words to look out for.
"""

from collections.abc import Iterator, Set

from lan_memory.caller import Caller, Origin
from lan_memory.chats.chats import Chats
from lan_memory.chats.courses import Courses
from lan_memory.chats.state import Course, Heard, Unwanted
from lan_memory.chats.turn import Turn
from lan_memory.clock import Clock
from lan_memory.ids import short_hash
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.text import speech
from lan_memory.text.phrases import ERASED, is_phrase
from lan_memory.text.retelling import telling_words, word_count

_MOST_UNWANTED = 200
_HASH_DIGITS = 4
"""So few that each hash fits many words, and gives none away."""


class UnderWay:
    def __init__(self, chats: Chats, courses: Courses, clock: Clock) -> None:
        self._chats, self._courses, self._clock = chats, courses, clock

    def traces(self, sought: Sought) -> Iterator[Trace]:
        now = self._clock().timestamp()
        for course in self._begun():
            for heard in _unfinished(course):
                if said := heard.message or heard.text:
                    origin = Origin(course.session, heard.id)
                    yield Trace("turn", origin, now, said, project=heard.story)

    def erase(self, reach: Reach) -> None:
        self.warn(reach)
        self._chats.erase_courses(reach)

    def warn(self, reach: Reach) -> None:
        """A turn that is in reach itself needs no warning: it is hidden whole, or never kept."""
        if not reach.phrases or not (begun := self._begun()):
            return
        unwanted = [
            Unwanted(sorted(_hashed(words)), is_phrase(form) and word_count(words) >= 2)
            for form in reach.phrases.forms[:_MOST_UNWANTED]
            if (words := telling_words(form))
        ]
        for session in (course.session for course in begun):
            with self._courses.changing(Caller(session=session)) as course:
                for heard in _unfinished(course):
                    if not reach.takes(session, [heard.id]):
                        heard.unwanted = [*heard.unwanted, *unwanted][-_MOST_UNWANTED:]

    def _begun(self) -> list[Course]:
        return [course for _, course in self._chats.courses.all() if course and _unfinished(course)]


def without_unwanted(turn: Turn, heard: Heard) -> Turn:
    """The message loses a sentence that states a forgotten fact. An answer goes whole.

    A mere keyword that the user brought up themselves may be about something else, and stays.
    """
    for unwanted in heard.unwanted:
        said = _sentences_with(unwanted, turn.user)
        if said and not unwanted.is_statement:
            continue
        for sentence in said:
            turn = turn.model_copy(update={"user": turn.user.replace(sentence, ERASED)})
        if said or _sentences_with(unwanted, turn.reply, turn.mood, turn.tools):
            turn = turn.model_copy(update={"reply": "", "mood": "", "tools": ""})
    return turn


def is_unwanted(mood: str, heard: Heard) -> bool:
    return any(_sentences_with(unwanted, mood) for unwanted in heard.unwanted)


def _unfinished(course: Course) -> list[Heard]:
    return [heard for heard in course.turns if not heard.report and not heard.private]


def _sentences_with(unwanted: Unwanted, *texts: str) -> list[str]:
    sentences = (sentence for text in texts for sentence in speech.sentences(text))
    return [each for each in sentences if _hashed(telling_words(each)).issuperset(unwanted.words)]


def _hashed(words: Set[str]) -> set[str]:
    return {short_hash(word, _HASH_DIGITS) for word in words}
