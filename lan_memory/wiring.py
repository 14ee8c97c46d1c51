"""Builds the parts from settings, a clock and a model, and says what each takes part in.

A part is imported and made on first use, so that a command starts fast.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from lan_memory.caller import Caller, is_story
from lan_memory.clock import Clock, system_clock
from lan_memory.runtime.erasure import PURGING, UNFINISHED_PURGE, Holder, Reach
from lan_memory.runtime.faults import Faults
from lan_memory.runtime.migrations import migrate
from lan_memory.runtime.scheduler import DAY, HOUR, LeaseTakenError, Scheduler, Task
from lan_memory.runtime.time_zone import TimeZone
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.templates import Templates

if TYPE_CHECKING:
    from lan_memory.backup.backups import Backups
    from lan_memory.backup.erased import Erased
    from lan_memory.backup.restore import Restores
    from lan_memory.backup.swaps import Swaps
    from lan_memory.chats.bond import Bonds
    from lan_memory.chats.chats import Chats
    from lan_memory.chats.focus import Focus
    from lan_memory.chats.history import History
    from lan_memory.chats.journal import Journal
    from lan_memory.chats.listing import ChatList
    from lan_memory.chats.memsearch import MemsearchIndexer
    from lan_memory.chats.turns import Listener, Turns
    from lan_memory.dream import Dreams
    from lan_memory.everos import Everos
    from lan_memory.learning.asking import Asker
    from lan_memory.learning.inbox import Inbox
    from lan_memory.learning.learner import Learner
    from lan_memory.learning.reading import Reader
    from lan_memory.llm import Model, Models
    from lan_memory.llm.host import HostModel
    from lan_memory.memory.agenda import Agenda
    from lan_memory.memory.forgetting import Forgetting
    from lan_memory.memory.losses import Losses
    from lan_memory.memory.memories import Memories
    from lan_memory.memory.profile import Profile
    from lan_memory.memory.purging import Purging
    from lan_memory.memory.samples import Samples
    from lan_memory.memory.trash import Trash
    from lan_memory.mood import Moods
    from lan_memory.persona import Personas
    from lan_memory.persona.casting import Casting
    from lan_memory.persona.editor import PersonaEditor
    from lan_memory.persona.trash import PersonaTrash
    from lan_memory.projects import Projects
    from lan_memory.prompt import Parts, Prompts
    from lan_memory.prompt.agenda import AgendaNotes
    from lan_memory.prompt.guests import Guests
    from lan_memory.recall import Recall
    from lan_memory.recall.outside import Source
    from lan_memory.runtime.erasure import Erasure
    from lan_memory.runtime.forgotten import Forgotten
    from lan_memory.runtime.retention import Retention
    from lan_memory.store.change_log import ChangeLog
    from lan_memory.transfer.exporter import Exporter
    from lan_memory.transfer.importer import Importer
    from lan_memory.transfer.runs import ImportRuns


class _Closable(Protocol):
    def close(self) -> None: ...


Part = TypeVar("Part")
Closable = TypeVar("Closable", bound=_Closable)


def _part(make: Callable[[Core], Part]) -> cached_property[Part]:
    """Made once, whichever thread asks first."""

    def once(core: Core) -> Part:
        with core.building:
            if make.__name__ not in vars(core):
                vars(core)[make.__name__] = make(core)
        made: Part = vars(core)[make.__name__]
        return made

    return _Unlocked(once)


class _Unlocked(cached_property[Part]):
    """Python 3.11 gives each `cached_property` a lock, which could deadlock with `building`."""

    def __get__(self, core: Any, owner: type | None = None) -> Any:
        return self if core is None else self.func(core)


class Core:
    """`model` stands in for the one that the settings name. Background work needs a `with`."""

    def __init__(
        self,
        config: Config,
        clock: Clock = system_clock,
        model: Model | None = None,
        *,
        background: bool = False,
    ) -> None:
        self.config, self.data_dir = config, config.data_dir
        self.time_zone = TimeZone(config, clock)
        self.store = Store(self.data_dir, self.time_zone.now)
        self.templates = Templates(self.data_dir)
        self.faults = Faults(self.store.files, clock)
        self.scheduler = Scheduler(self.data_dir, self.faults, clock, self.tasks)
        self.building = threading.RLock()
        self._model, self._background = model, background
        self._working, self._open = ExitStack(), ExitStack()
        with self.faults.catching("Upgrading the data directory"):
            migrate(self.store)
        if self._is_purge_unfinished():
            unless_running = suppress(LeaseTakenError)
            with self.faults.catching(PURGING), unless_running, self.scheduler.lease(PURGING, 0):
                self.purging.finish()

    def __enter__(self) -> Self:
        if self._background:
            self.scheduler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._working.close()
        self.scheduler.stop()
        self._open.close()
        self.store.close()

    def hear_time_zone(self, app: str, name: str | None) -> None:
        if name:
            with self.faults.catching("Saving the time zone"):
                self.time_zone.hear(app, name)

    def listeners(self) -> list[Listener]:
        """Those that hear each turn which is kept."""
        from lan_memory.chats.turns import Listener

        listeners = [
            Listener("Writing the journal", lambda turn, _: self.journal.keep(turn)),
            Listener("Noting the first meeting", self.bonds.hear),
            Listener("Proposing facts", self.learner.hear),
        ]
        if self.config.current.everos_url:
            listeners.append(Listener("Queueing a turn for EverOS", self.everos.hear))
        return listeners

    def outside(self) -> Source | None:
        """While EverOS is off, its code is not even loaded."""
        return self.everos if self.config.current.everos_url else None

    def holders(self) -> list[Holder]:
        """Every part that keeps something of a turn or an entry."""
        chats, under_way = self.chats, self.turns.under_way
        return [
            Holder("what a restore would bring back", self.erased.note),
            # Before all that the end of a turn writes to.
            Holder("the turns under way", under_way.erase, under_way.traces, under_way.warn),
            Holder("what waits to be learned", self.learner.erase, self.learner.traces),
            Holder("the journal", self.history.erase, self.history.traces),
            # Until now, learning could take them from the journal again.
            Holder("the imported turns that wait to be learned", self.learner.backlog.erase),
            Holder("the moods", self.moods.erase, self.moods.traces),
            Holder("the focus notes", self.focus.erase, self.focus.traces),
            Holder("the bonds", self.bonds.erase, self.bonds.traces),
            # After the moods and the bonds, from which a prompt could be made again.
            Holder("the chats' notes and prompts", chats.erase, chats.traces, chats.hide),
            Holder("the dream's reports", self.dreams.erase),
            Holder("the vectors", self.recall.vectors.erase),
            Holder("the queue for EverOS", self.everos.erase),
        ]

    def tasks(self) -> list[Task]:
        return [
            Task("Looking for lost entries", self.losses.notice, 60),
            Task("Erasing again", self.erased.erase_again, is_ready=self.erased.is_pending),
            Task(PURGING, lambda: self.purging.finish(), is_ready=self._is_purge_unfinished),
            Task("The daily backup", self.backups.create_daily, HOUR),
            Task("Search by meaning", self.recall.vectors.fill, is_ready=self.recall.vectors.is_on),
            Task("Indexing the history", partial(self.history.refresh, seconds=5), 60),
            *self.learner.tasks(),
            self.memsearch.task(),
            *self.everos.tasks(),
            Task("Applying the journal's retention", self._expire_turns, HOUR),
            Task("Deleting old moods", self.moods.expire, DAY),
            Task("Emptying old trash", self._expire_trash, DAY),
            Task("Deleting leftover files", partial(self.store.files.sweep, HOUR), DAY),
        ]

    def reporters(self) -> dict[str, Callable[[], Mapping[str, object]]]:
        """Each gives its part of the status. Its `faults` are those that it can see for itself."""
        return {
            "files": self._files_status,
            "dreams": self.dreams.status,
            "personas": self.personas.status,
            "stories": lambda: {"faults": [*self.casting.faults(), *self.bonds.faults()]},
            "projects": lambda: {"faults": self.projects.faults()},
            "moods": self.moods.status,
            "recall": self.recall.status,
            "continuity": self._continuity_status,
            "prompts": lambda: {"recalledButLeftOut": list(self.prompts.recaller.left_out)},
            "everos": self.everos.status,
        }

    def _files_status(self) -> dict[str, object]:
        from lan_memory.runtime.sync_conflicts import conflict_faults

        folders = (self.data_dir / name for name in ("", "personas", "bond", "summaries"))
        conflicts = conflict_faults([*folders, self.journal.folder])
        return {"faults": [*self.losses.faults(), *self.changes.record.faults(), *conflicts]}

    def _after_restore(self) -> None:
        """A chat that has gone off the record since does not get its notes or its backlog back."""
        self.losses.notice(after_restore=True)
        self.erased.erase_again()
        self.chats.drop_rolled_back()
        self._hide_forgotten()
        chats = [c for c in self.chats.newest_first() if self.chats.is_off_record(c.session)]
        for chat in chats:
            if chat.notes:
                self.chats.set_off_record(chat.session, True)
        self._drop_waiting([chat.session for chat in chats])

    def _is_purge_unfinished(self) -> bool:
        return bool(self.store.files.signature(UNFINISHED_PURGE))

    def _hide_forgotten(self) -> None:
        self.chats.hide(self.forgotten.reach)

    def _continuity_status(self) -> dict[str, object]:
        learning = self.learner.status()
        seen = [*self.focus.faults(), *self.inbox.faults(), *self.history.faults()]
        return learning | {
            "journal": str(self.journal.folder) if self.config.current.journal else None,
            "inbox": self.store.count("inbox"),
            "lastSecrets": self.turns.last_secrets,
            "faults": [*learning["faults"], *seen],
        }

    def _is_learning_news(self, caller: Caller) -> bool:
        return not is_story(caller.project) and self.learner.is_news(caller.route)

    def _drop_waiting(self, sessions: list[str]) -> None:
        self.learner.erase(Reach(chats=frozenset(sessions)))

    def _expire_turns(self) -> None:
        self.chats.expire()
        if cutoff := self.retention.cutoff("journal_days"):
            self.learner.expire(cutoff)
            self.journal.expire(cutoff.date())

    def _expire_trash(self) -> None:
        if cutoff := self.retention.cutoff("trash_days"):
            self.trash.expire(cutoff, sparing={loss.op for loss in self.losses.open()})
            self.persona_trash.drop_pictures(cutoff)

    def _closed_first(self, part: Closable) -> Closable:
        """For a part with work under way, which must be told to end before it is waited for."""
        self._working.callback(part.close)
        return part

    def _closed_later(self, part: Closable) -> Closable:
        self._open.callback(part.close)
        return part

    @_part
    def changes(self) -> ChangeLog:
        from lan_memory.memory.twins import put_back
        from lan_memory.store.change_log import ChangeLog

        log = ChangeLog(self.store, put_back, lambda: self.swaps, self._hide_forgotten)
        return self._closed_later(log)

    @_part
    def forgotten(self) -> Forgotten:
        from lan_memory.runtime.forgotten import Forgotten

        return Forgotten(self.store)

    @_part
    def retention(self) -> Retention:
        from lan_memory.runtime.retention import Retention

        return Retention(self.store, self.config)

    @_part
    def erasure(self) -> Erasure:
        from lan_memory.runtime.erasure import Erasure

        return Erasure(self.holders)

    @_part
    def backups(self) -> Backups:
        from lan_memory.backup.backups import Backups

        def needed() -> set[str] | None:
            return self.losses.backups_needed()

        return Backups(self.store, self.config, needed)

    @_part
    def erased(self) -> Erased:
        from lan_memory.backup.erased import Erased

        return Erased(self.store, self.changes, self.erasure)

    @_part
    def swaps(self) -> Swaps:
        from lan_memory.backup.swaps import Swaps

        return Swaps(self.store, self.backups, self.erased, self._after_restore)

    @_part
    def restores(self) -> Restores:
        from lan_memory.backup.restore import Restores

        return Restores(self.store, self.changes, self.backups, self.erased, self._after_restore)

    @_part
    def losses(self) -> Losses:
        from lan_memory.memory.losses import Losses

        return Losses(self.store, self.changes, self.backups, self.forgotten, self.retention)

    @_part
    def host_model(self) -> HostModel:
        from lan_memory.llm.host import HostModel

        return self._closed_first(HostModel())

    @_part
    def models(self) -> Models:
        from lan_memory.llm import Models

        return Models(self.config, self.host_model, self._model)

    @_part
    def projects(self) -> Projects:
        from lan_memory.projects import Projects

        return Projects(self.store, lambda: self.chats.projects(), lambda: self.focus.notes())

    @_part
    def memories(self) -> Memories:
        from lan_memory.memory.memories import Memories

        return Memories(self.store, self.config)

    @_part
    def trash(self) -> Trash:
        from lan_memory.memory.trash import Trash

        return Trash(self.store, self.changes)

    @_part
    def forgetting(self) -> Forgetting:
        from lan_memory.memory.forgetting import Forgetting

        return Forgetting(self.store, self.changes, self.memories, self.erasure, self.forgotten)

    @_part
    def purging(self) -> Purging:
        from lan_memory.memory.purging import Purging

        parts = self.trash, self.erasure, self.backups, self.scheduler, self.faults
        return Purging(self.store, self.changes, *parts)

    @_part
    def samples(self) -> Samples:
        from lan_memory.memory.samples import Samples

        return Samples(self.store, self.changes)

    @_part
    def recall(self) -> Recall:
        from lan_memory.recall import Recall

        return self._closed_first(Recall(self.store, self.config, self.scheduler))

    @_part
    def dreams(self) -> Dreams:
        from lan_memory.dream import Dreams

        parts = self.models, self.backups, self.recall, self.templates, self.scheduler
        return self._closed_first(Dreams(self.store, self.config, self.changes, *parts))

    @_part
    def moods(self) -> Moods:
        from lan_memory.mood import Moods

        return Moods(self.store, self.config, self.forgotten, self.retention)

    @_part
    def personas(self) -> Personas:
        from lan_memory.persona import Personas

        return Personas(self.store, self.config, self.templates)

    @_part
    def casting(self) -> Casting:
        from lan_memory.persona.casting import Casting

        return Casting(self.store, self.config, self.personas)

    @_part
    def bonds(self) -> Bonds:
        from lan_memory.chats.bond import Bonds

        return Bonds(self.store, self.config, self.forgotten)

    @_part
    def persona_editor(self) -> PersonaEditor:
        from lan_memory.persona.editor import PersonaEditor

        def has_spoken(persona: str) -> bool:
            return self.bonds.exists(persona) or bool(self.moods.latest(persona))

        ground = self.store, self.config, self.personas, self.changes.record
        return PersonaEditor(*ground, has_spoken)

    @_part
    def persona_trash(self) -> PersonaTrash:
        from lan_memory.persona.trash import PersonaTrash

        return PersonaTrash(self.store, self.config, self.personas, self.changes.record)

    @_part
    def chats(self) -> Chats:
        from lan_memory.chats.chats import Chats

        return Chats(self.store, self.forgotten, self.retention)

    @_part
    def journal(self) -> Journal:
        from lan_memory.chats.journal import Journal

        return Journal(self.store, self.config)

    @_part
    def history(self) -> History:
        from lan_memory.chats.history import History

        return self._closed_later(History(self.store, self.journal, self.forgotten))

    @_part
    def chat_list(self) -> ChatList:
        from lan_memory.chats.listing import ChatList

        return ChatList(self.chats, self.history)

    @_part
    def focus(self) -> Focus:
        from lan_memory.chats.focus import Focus

        ground = self.store, self.config, self.templates, self.chats, self.forgotten
        return Focus(*ground, self.projects)

    @_part
    def memsearch(self) -> MemsearchIndexer:
        from lan_memory.chats.memsearch import MemsearchIndexer

        return MemsearchIndexer(
            self.store.files, self.config, self.journal, self.scheduler.stopping
        )

    @_part
    def turns(self) -> Turns:
        from lan_memory.chats.turns import Turns

        ground = self.store, self.config, self.faults, self.chats, self.moods
        return Turns(*ground, self.casting, self.projects, self.listeners, self._drop_waiting)

    @_part
    def inbox(self) -> Inbox:
        from lan_memory.learning.inbox import Inbox

        return Inbox(self.store, self.config, self.changes, self.chats)

    @_part
    def learner(self) -> Learner:
        from lan_memory.learning.learner import Learner

        ground = self.store, self.config, self.faults, self.scheduler, self.forgotten
        parts = self.models, self.journal, self.inbox, self.asker
        return Learner(*ground, *parts, lambda: self.reader)

    @_part
    def asker(self) -> Asker:
        from lan_memory.learning.asking import Asker

        return Asker(self.store, self.config, self.templates, self.scheduler.stopping)

    @_part
    def reader(self) -> Reader:
        from lan_memory.learning.keeping import Keeper
        from lan_memory.learning.question import Questions
        from lan_memory.learning.reading import Reader
        from lan_memory.learning.summaries import Summaries

        return Reader(
            *(self.store, self.forgotten, self.erasure, self.asker),
            Questions(self.store, self.memories, self.recall, self.profile, self.projects),
            Keeper(self.store, self.config, self.changes, self.memories, self.inbox),
            Summaries(self.config, self.chats, self.journal, self.forgotten),
            self.bonds,
        )

    @_part
    def profile(self) -> Profile:
        from lan_memory.memory.profile import Profile

        return Profile(self.store)

    @_part
    def everos(self) -> Everos:
        from lan_memory.everos import Everos

        ground = self.store, self.config, self.faults, self.scheduler, self.forgotten
        return self._closed_first(Everos(*ground))

    @_part
    def importer(self) -> Importer:
        from lan_memory.transfer.importer import Importer

        parts = self.journal, self.history, self.inbox, self.personas, self.persona_editor
        return Importer(self.store, self.config, self.changes, *parts, self.chats, self.profile)

    @_part
    def imports(self) -> ImportRuns:
        from lan_memory.transfer.runs import ImportRuns

        return self._closed_first(ImportRuns(self.store.files, self.importer, self.scheduler))

    @_part
    def exporter(self) -> Exporter:
        from lan_memory.transfer.exporter import Exporter

        return Exporter(self.store, self.journal, self.chats, self.forgotten)

    @_part
    def parts(self) -> Parts:
        from lan_memory.prompt import Parts

        return Parts(self.store, self.changes, self.config, self.templates, self.profile)

    @_part
    def agenda(self) -> Agenda:
        from lan_memory.memory.agenda import Agenda

        return Agenda(self.store)

    @_part
    def agenda_notes(self) -> AgendaNotes:
        from lan_memory.prompt.agenda import AgendaNotes
        from lan_memory.prompt.agenda_log import AgendaLog

        ground = self.store, self.config, self.faults, self.templates
        return AgendaNotes(*ground, self.chats, self.agenda, AgendaLog(self.store.files))

    @_part
    def guests(self) -> Guests:
        from lan_memory.prompt.guests import Guests

        return Guests(self.prompts, self.casting)

    @_part
    def prompts(self) -> Prompts:
        from lan_memory.prompt import Prompts
        from lan_memory.prompt.mood import MoodTeller
        from lan_memory.prompt.recalling import Recaller

        ground = self.config, self.faults, self.forgotten, self.chats, self.parts
        return Prompts(
            *ground,
            self.personas,
            self.bonds,
            MoodTeller(self.faults, self.moods, self.parts),
            Recaller(self.faults, self.parts, self.recall, self.chats.receipts, self.outside),
            self.focus,
            self.agenda_notes,
            self._is_learning_news,
        )
