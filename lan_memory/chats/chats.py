"""Reads and writes each chat's state, and its mark for being off the record."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lan_memory.caller import Origin
from lan_memory.chats.receipts import Receipts
from lan_memory.chats.shelf import Shelf
from lan_memory.chats.state import Chat, Course, Told
from lan_memory.clock import timestamp
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.runtime.retention import Retention
from lan_memory.store import Store
from lan_memory.text.encoding import well_formed

MAX_CHATS = 1000
PROMPT_DAYS = 90
"""Providers drop their caches long before this, so an older prompt is worth nothing."""
COURSE_DAYS = 7

_CHATS_FOLLOWED = 200


class Chats:
    def __init__(self, store: Store, forgotten: Forgotten, retention: Retention) -> None:
        self._store, self._files = store, store.files
        self._forgotten, self._retention = forgotten, retention
        self._chats = Shelf(store.files, "chats", Chat, 16, 2 * MAX_CHATS)
        self.courses = Shelf(store.files, "chats/turns", Course, 32, _CHATS_FOLLOWED)
        self.courses_mutex = threading.Lock()
        self._unmarked: set[str] = set()
        self.told = Shelf(store.files, "chats/prompts", Told, 32, _CHATS_FOLLOWED)
        self.receipts = Receipts(store.files)
        # The DSH adapter's copies, for the time that Lan is down. It names them as `told` does.
        self._host_copies = Shelf(store.files, "chats/host", Told, 32, 0)

    def get(self, session: str) -> Chat:
        """With its forgotten notes, which come back when their turns do."""
        return self._chats.get(session) or Chat(session=well_formed(session))

    def update(self, session: str, edit: Callable[[Chat], object]) -> None:
        with self._store.turns_lock():
            chat = self.get(session).model_copy(deep=True)
            edit(chat)
            self._save(chat)

    def newest_first(self) -> list[Chat]:
        """Without their forgotten notes."""
        reach = self._forgotten.reach
        chats = (c.without(reach) if c.session in reach.touched_chats else c for c in self._all())
        return sorted(chats, key=lambda chat: chat.updated_at, reverse=True)

    def projects(self) -> list[str]:
        """That of each chat, the latest first."""
        return [chat.project for chat in self.newest_first()]

    def is_off_record(self, session: str) -> bool:
        return bool(
            session in self._unmarked or (session and self._files.signature(self._mark(session)))
        )

    def lacks_its_mark(self, session: str) -> bool:
        return session in self._unmarked

    @contextmanager
    def marking(self, session: str, off_record: bool) -> Iterator[None]:
        """A chat whose mark the disk refuses is still off the record in this process."""
        if off_record:
            self._unmarked.add(session)
        yield
        self._unmarked.discard(session)

    def set_off_record(self, session: str, off_record: bool) -> list[str]:
        """Going off the record takes the chat's branches along. Returns the chats that it took."""
        with self._store.turns_lock():
            sessions, chats = [session], self._all() if off_record else []
            for each in sessions:
                sessions += [
                    c.session for c in chats if c.parent == each and c.session not in sessions
                ]
                if off_record:
                    self._files.write_text(self._mark(each), "")
                else:
                    self._files.remove(self._mark(each))
                chat = self.get(each).without(Reach(chats=frozenset([each] * off_record)))
                self._save(chat.model_copy(update={"updated_at": self._store.now()}))
        return sessions

    def file_names(self, session: str) -> tuple[str, str]:
        """Of its state and of its mark, under the data directory."""
        state, mark = self._chats.path(session), self._mark(session)
        return f"chats/{state.name}", f"chats/{mark.name}"

    def traces(self, sought: Sought) -> Iterator[Trace]:
        return (
            note.trace(chat.session, chat.project) for chat in self._all() for note in chat.notes
        )

    def erase(self, reach: Reach) -> None:
        with self._store.turns_lock():
            for path, chat in self._chats.all():
                if chat and chat.session in reach.chats:
                    # Its turns' names stay, so that one which the host reports again is not kept.
                    self._save(Chat(session=chat.session, seen=chat.seen, parent=chat.parent))
                elif chat and (rest := chat.without(reach)) is not chat:
                    self._save(rest)
                elif not chat and path in map(self._chats.path, reach.touched_chats):
                    self._chats.remove(path)
        self._erase_prompts(reach)
        self.receipts.erase(reach)

    def erase_courses(self, reach: Reach) -> None:
        """A turn in reach that is still under way will not be kept."""
        with self.courses_mutex:
            self._erase_courses(reach)

    def hide(self, reach: Reach) -> None:
        """The adapter falls back on its copies without asking Lan, so these cannot wait."""
        tails = {told.tail for _, told in self.told.all() if told and told.rests_on(reach, set())}
        for path, copy in self._host_copies.all() if tails else ():
            if copy and copy.tail in tails:
                self._host_copies.remove(path)

    def drop_rolled_back(self) -> None:
        """After a restore: the words of the ended turns that their chats no longer count."""
        with self.courses_mutex:
            gone = frozenset(
                Origin(course.session, heard.id)
                for _, course in self.courses.all()
                if course
                for heard in course.turns
                if (heard.report or heard is not course.turns[-1])
                and heard.report not in self.get(course.session).seen.split()
            )
            self._erase_courses(Reach(gone))

    def expire(self) -> None:
        cutoff = self._retention.cutoff("journal_days")
        for position, chat in enumerate(self.newest_first()):
            is_old = position >= MAX_CHATS or (cutoff and chat.updated_at < timestamp(cutoff))
            if is_old and not self.is_off_record(chat.session):
                with self._store.turns_lock():
                    if self.get(chat.session).updated_at == chat.updated_at:
                        self._chats.remove(self._chats.path(chat.session))
        self.courses.expire(max(filter(None, [cutoff, self._retention.days_ago(COURSE_DAYS)])))
        for shelf in (self.told, self._host_copies, self.receipts):
            shelf.expire(self._retention.days_ago(PROMPT_DAYS))

    def _erase_courses(self, reach: Reach) -> None:
        for path, course in self.courses.all():
            if not course:
                self.courses.remove(path)
                continue
            rest = course.model_copy(deep=True)
            for heard in rest.turns:
                if reach.takes(course.session, [heard.id]):
                    heard.text, heard.private = "", heard.private or not heard.report
                    heard.message = heard.reply = ""
                heard.text = reach.phrases.erased_from(heard.text)
                heard.message = reach.phrases.erased_from(heard.message)
                heard.reply = reach.phrases.erased_from(heard.reply)
            rest.secret_marks = [] if course.session in reach.chats else rest.secret_marks
            if rest != course:
                self.save_course(rest, keeps_words=False, sync=True)

    def save_course(self, course: Course, *, keeps_words: bool, sync: bool = False) -> None:
        """A private turn's words stay in this process, and so do all unless it `keeps_words`."""
        blank = {"text": "", "message": "", "reply": ""}
        turns = [
            t if keeps_words and not t.private else t.model_copy(update=blank) for t in course.turns
        ]
        shown = course.model_copy(update={"turns": turns})
        self.courses.save(self.courses.path(course.session), course, sync=sync, shown=shown)

    def _erase_prompts(self, reach: Reach) -> None:
        """A chat whose prompt is emptied gets a new one at its next turn."""
        erased, intact = set(map(self.told.path, reach.chats)), set[str]()
        for path, told in self.told.all():
            if not told or path in erased:
                self.told.remove(path)
                continue
            rest = told.without(reach)
            if rest != told:
                self.told.save(path, rest, sync=True)
            intact.add(rest.tail)
        for path, copy in self._host_copies.all():
            if not copy or (copy.tail and copy.tail not in intact):
                self._host_copies.remove(path)

    def _all(self) -> list[Chat]:
        return [chat for _, chat in self._chats.all() if chat]

    def _save(self, chat: Chat) -> None:
        self._chats.save(self._chats.path(chat.session), chat, sync=True)

    def _mark(self, session: str) -> Path:
        """A file of its own, so that damage to the chat's file cannot lift it."""
        return self._chats.path(session).with_suffix(".off-record")
