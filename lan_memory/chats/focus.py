"""Each project's note of what the user is working on, and the digest that a new chat gets.

Only a note that someone set is stored here. Otherwise the note is the latest topic among the
project's chats, so it follows when one of them is erased or goes off the record.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from lan_memory.caller import GLOBAL_SCOPE, Caller, check_project
from lan_memory.chats.chats import Chats
from lan_memory.chats.state import Chat, Note
from lan_memory.clock import Zone, local_moment, timestamp
from lan_memory.errors import (
    ConflictError,
    InvalidInputError,
    StorageError,
    checking_input,
    describe,
)
from lan_memory.projects import Projects
from lan_memory.runtime.erasure import Reach, Sought, Trace
from lan_memory.runtime.forgotten import Forgotten
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.budget import byte_size, clip
from lan_memory.text.encoding import one_line, well_formed
from lan_memory.text.fences import neutralised
from lan_memory.text.secrets import screen_all
from lan_memory.text.templates import Templates

FOCUS_FILE = "focus.json"
DIGEST_BYTES = 1536
DIGEST_CHATS = 3

NoteText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Steps = Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=5)]


class FocusNote(BaseModel, extra="allow", defer_build=True):
    """A stored note with no text marks when the focus was cleared."""

    text: str = ""
    next_steps: list[str] = []
    auto: bool = False
    updated_at: str = ""
    app: str = ""
    session: str = ""
    turn: str = ""

    @property
    def as_note(self) -> Note:
        """One that was typed, or is from format 1, belongs to no turn and goes with none."""
        text = "\n".join([self.text, *self.next_steps])
        return Note(text=text, at=self.updated_at, turns=[self.turn or "set"])

    def as_dict(self, project: str) -> dict[str, object]:
        same = self.model_dump(include={"text", "auto", "app", "session"})
        return {
            "project": project,
            "nextSteps": self.next_steps,
            "updatedAt": self.updated_at,
        } | same


FocusNotes = TypeAdapter(dict[str, FocusNote], config=ConfigDict(defer_build=True))


class _Input(BaseModel, defer_build=True):
    text: NoteText
    next_steps: Steps


class Focus:
    def __init__(
        self,
        store: Store,
        config: Config,
        templates: Templates,
        chats: Chats,
        forgotten: Forgotten,
        projects: Projects,
    ) -> None:
        self._forgotten, self._projects = forgotten, projects
        self._store, self._config, self._templates, self._chats = store, config, templates, chats

    def notes(self, project: str | None = None) -> dict[str, FocusNote]:
        """Every project's note, or those under this project's ids, newest first."""
        stored = self._remembered()
        notes = {project: note for project, note in stored.items() if note.text}
        for chat in self._active(stored):
            if notes.keys().isdisjoint(self._projects.family(chat.project)):
                notes[chat.project] = _note_of(chat)
        ids = self._projects.family(project) if project else notes
        own = [(name, note) for name, note in notes.items() if name in ids]
        return dict(sorted(own, key=lambda item: item[1].updated_at, reverse=True))

    def note(self, caller: Caller) -> FocusNote | None:
        """Of several that were set before their folders were one project, its own folder's."""
        notes = self.notes(caller.project or GLOBAL_SCOPE)
        return _first_of(notes, caller.projects or [GLOBAL_SCOPE])

    def set(
        self, caller: Caller, project: str, text: str, next_steps: Sequence[str] = ()
    ) -> tuple[FocusNote, tuple[str, ...]]:
        """Fix the note until it is cleared. Returns it, and the kinds of secret found."""
        if not self._config.current.focus:
            raise ConflictError("The focus note is switched off. Turn on the `focus` setting.")
        if not text.strip():
            raise InvalidInputError("The note is blank. Say what the work is, or clear the note.")
        self.check_project(project, caller)
        with checking_input():
            given = _Input(text=well_formed(text), next_steps=list(map(well_formed, next_steps)))
        texts = [given.text, *filter(None, map(one_line, given.next_steps))]
        (text, *steps), secrets = screen_all(texts, self._config.current.secrets)
        note = FocusNote(text=text, next_steps=steps, updated_at=self._store.now(), app=caller.app)
        note.session, note.turn = caller.origin
        ids = self._projects.family(project)
        self._update(
            lambda notes: (
                {k: n for k, n in notes.items() if not (n.text and k in ids)} | {project: note}
            )
        )
        return note, secrets

    def clear(self, project: str) -> None:
        """Later messages fill the note again, without the steps that were cleared."""
        with self._store.lock():
            ids, cleared = self._projects.family(project), FocusNote(updated_at=self._store.now())
            self._update(lambda notes: notes | dict.fromkeys(ids, cleared))
            for chat in self._chats.newest_first():
                if chat.project in ids and chat.next_steps:
                    self._chats.update(chat.session, lambda chat: chat.next_steps.clear())

    def check_project(self, project: str, caller: Caller) -> None:
        """A note that is already stored can be edited and cleared, whatever it is filed under."""
        if project not in self._read()[0]:
            check_project(project, caller, self._chats.projects)

    def digest(self, caller: Caller) -> str:
        """The project's note and its other chats, dropping the least needed until it fits."""
        if not self._config.current.focus or caller.subagent:
            return ""
        ids, stored = caller.projects or [GLOBAL_SCOPE], self._remembered()
        chats = [c for c in self._active(stored, ids) if c.session != caller.session][:DIGEST_CHATS]
        note = _first_of(stored, ids) or FocusNote()
        note = note if note.text or not chats else _note_of(chats[0])
        steps = note.next_steps[:5]
        while note.text:
            text = self._render(note, steps, chats)
            if byte_size(text) <= DIGEST_BYTES or not (chats or steps):
                return clip(text, DIGEST_BYTES)
            (chats if len(chats) > 1 or not steps else steps).pop()
        return ""

    def traces(self, sought: Sought) -> Iterator[Trace]:
        return (n.as_note.trace(n.session, name) for name, n in self._read()[0].items() if n.text)

    def erase(self, reach: Reach) -> None:
        if (notes := self._read()[0]) != without_notes(notes, reach):
            self._update(lambda notes: without_notes(notes, reach))

    def faults(self) -> list[str]:
        return list(filter(None, [self._read()[1]]))

    def _remembered(self) -> dict[str, FocusNote]:
        return without_notes(self._read()[0], self._forgotten.reach)

    def _active(self, stored: dict[str, FocusNote], projects: Sequence[str] = ()) -> list[Chat]:
        """The chats with a subject that was not cleared and has not expired, the latest first."""
        settings = self._config.current
        if not settings.focus:
            return []
        days = settings.journal_days
        oldest = timestamp(self._store.clock() - timedelta(days=days)) if days else ""
        cleared = {project: note.updated_at for project, note in stored.items() if not note.text}
        chats = [
            (at, chat)
            for chat in self._chats.newest_first()
            if (not projects or chat.project in projects) and chat.subject
            if (at := chat.subject_at) > max(cleared.get(chat.project, ""), oldest)
        ]
        return [chat for _, chat in sorted(chats, key=lambda each: each[0], reverse=True)]

    def _render(self, note: FocusNote, steps: list[str], chats: list[Chat]) -> str:
        activity = [_activity(chat, note.text, self._store.zone) for chat in chats]
        return self._templates.render(
            "digest",
            language=self._config.current.language,
            focus=_data(clip(note.text, 700)),
            time=_local_time(note.updated_at, self._store.zone),
            next_steps=[_data(step) for step in steps],
            chats=[
                chat
                for chat in activity
                if any(text for key, text in chat.items() if key != "time")
            ],
        )

    def _read(self) -> tuple[dict[str, FocusNote], str]:
        """The stored notes, and why there are none if the file is damaged."""
        try:
            text = (self._store.files.read_text(FOCUS_FILE) or "").strip()
            return FocusNotes.validate_json(text or "{}"), ""
        except ValidationError as error:
            path = self._store.root / FOCUS_FILE
            return {}, f"{path} is not used ({describe(error)}). Mend it or delete it."
        except StorageError as error:
            return {}, str(error)

    def _update(self, edit: Callable[[dict[str, FocusNote]], dict[str, FocusNote]]) -> None:
        with self._store.lock():
            notes, fault = self._read()
            if fault:
                raise ConflictError(fault)
            rows = {name: note.model_dump(exclude={"auto"}) for name, note in edit(notes).items()}
            text = json.dumps(rows, ensure_ascii=False, indent=2)
            self._store.files.write_text(FOCUS_FILE, well_formed(text) + "\n")


def without_notes(notes: dict[str, FocusNote], reach: Reach) -> dict[str, FocusNote]:
    return {name: n for name, n in notes.items() if not n.as_note.is_in(n.session, reach)}


def _first_of(notes: dict[str, FocusNote], ids: list[str]) -> FocusNote | None:
    return next((notes[name] for name in ids if name in notes and notes[name].text), None)


def _note_of(chat: Chat) -> FocusNote:
    return FocusNote(
        text=chat.subject,
        next_steps=[step.text for step in chat.next_steps],
        auto=True,
        updated_at=chat.subject_at,
        app=chat.app,
        session=chat.session,
    )


def _activity(chat: Chat, focus: str, zone: Zone) -> dict[str, str]:
    """A chat's lines, less what the focus says already. A summary stands in for its beginning."""
    notes = chat.title, chat.summary, chat.topic, chat.outcome
    title, summary, topic, outcome = (note.text if note else "" for note in notes)
    return {
        "time": _local_time(chat.subject_at, zone),
        "title": "" if summary or topic.startswith(title.rstrip("…")) else _data(title),
        "summary": "" if summary == focus else _data(clip(summary, 400)),
        "topic": "" if topic == focus else _data(clip(topic, 200)),
        "outcome": _data(outcome),
    }


def _local_time(stamp: str, zone: Zone) -> str:
    moment = local_moment(stamp, zone)
    return f"{moment:%Y-%m-%d %H:%M}" if moment else ""


def _data(text: str) -> str:
    """One line, in which nothing can pass for a fence."""
    return neutralised(one_line(text))
