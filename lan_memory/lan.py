"""Wires the parts together. Each is imported and made on first use, so a command starts fast."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from lan_memory.errors import InvalidInputError
from lan_memory.faults import Faults
from lan_memory.models import MAX_ID_CHARACTERS, Caller, project_id
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.text.templates import Templates
from lan_memory.worker import Worker

if TYPE_CHECKING:
    from lan_memory.continuity import Continuity, Turn
    from lan_memory.dream import Dreams
    from lan_memory.everos import Everos, Finding
    from lan_memory.everos.client import Owner
    from lan_memory.importers.exporter import Exporter
    from lan_memory.importers.importer import Importer
    from lan_memory.importers.jobs import ImportJobs
    from lan_memory.llm import Models
    from lan_memory.llm.host import HostModel
    from lan_memory.memory import Memories
    from lan_memory.memory.samples import Samples
    from lan_memory.mood import Moods, Observed
    from lan_memory.persona import Personas
    from lan_memory.persona.editor import PersonaEditor
    from lan_memory.prompt import Parts, Prompts, TurnPrompt
    from lan_memory.recall import Recall
    from lan_memory.store.backups import Backups
    from lan_memory.store.history import History
    from lan_memory.upkeep import Upkeep

Folder = str | os.PathLike[str]

FEATURES = ("dreams", "personas", "moods", "recall", "continuity", "prompts", "everos")
"""Each may define `status()`, `work()`, `erase(texts)`, `erase_chat(session)` and `close()`."""


class Lan:
    """One data directory. Any thread may use it, and any number of processes may share it.

    Keyword arguments are settings, and win over variables and `config.toml`. Inside a `with`
    block Lan also does its background work, unless `background` is false.
    """

    def __init__(
        self, data_dir: Folder | None = None, *, background: bool = True, **settings: object
    ) -> None:
        self.config = Config(data_dir, **settings)
        self.data_dir = self.config.data_dir
        self.store = Store(self.data_dir)
        self.templates = Templates(self.data_dir)
        self.worker = Worker(self.data_dir, lambda: self.upkeep.jobs())
        self.faults = Faults()
        self._background = background

    def __enter__(self) -> Self:
        if self._background:
            self.features()  # Made now, so that no two threads each make their own.
            self.worker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        name: str,
        arguments: Mapping[str, object] | None = None,
        caller: Caller | None = None,
        *,
        session: str | None = None,
        workspace: Folder | None = None,
    ) -> dict[str, Any]:
        """Run a `lan_*` tool. A failure raises a `LanError`."""
        from lan_memory.tools import find_tool

        arguments = {} if arguments is None else arguments
        return find_tool(name).run(self, arguments, caller or _caller(session, workspace))

    def prompt(
        self, message: str = "", *, session: str | None = None, workspace: Folder | None = None
    ) -> str:
        """The whole system prompt. With a `session`, its start stays the same from turn to turn."""
        caller = _caller(session, workspace)
        if session is None:
            return self.prompts.preview(message, caller).text
        return "\n\n".join(filter(None, self.prompts.begin_turn(caller, message, repeat=True)))

    def observe(self, reply: str, *, session: str | None = None) -> Observed:
        """Store the reply's mood, and return the reply without it."""
        _check_session(session)
        return self.moods.observe(reply, persona=self.personas.get().id, session=session)

    def begin_turn(self, caller: Caller, message: str, compacted: bool = False) -> TurnPrompt:
        """For a host that keeps the chat's history, and appends the note to it."""
        return self.prompts.begin_turn(caller, message, compacted=compacted)

    def end_turn(
        self,
        caller: Caller,
        turn_id: str | int | None,
        user_text: str,
        replies: str | Sequence[str],
        seq: int | None = None,
        tool_calls: Sequence[Mapping[str, Any]] = (),
    ) -> Turn | None:
        """Keep a finished turn's mood and words. A failure shows in `status`.

        Returns the turn as it was kept, with the kinds of secret found in it, or `None`.
        """
        if caller.subagent:
            return None
        replies = [replies] if isinstance(replies, str) else replies
        final_reply = replies[-1] if replies else ""
        turn = self.continuity.capture(caller, turn_id, user_text, final_reply, tool_calls)
        if turn:
            self.everos.enqueue(turn)
        with self.faults.catching("Saving the mood"):
            # A mood retells the message, and would carry it into other chats.
            if not (caller.session and self.continuity.chats.is_off_record(caller.session)):
                persona = self.personas.get().id
                self.moods.observe(
                    replies, persona=persona, session=caller.session, seq=seq, turn=turn_id
                )
        return turn

    def search_everos(
        self, query: str, caller: Caller, limit: int, *, lessons_only: bool = False
    ) -> list[Finding]:
        """While EverOS is off, its code is not even loaded."""
        if not self.config.current.everos_url:
            return []
        owners: list[Owner] = ["agent"] if lessons_only else ["user", "agent"]
        return self.everos.search(query, caller, limit, owners)

    def status(self) -> dict[str, Any]:
        from lan_memory.status import report

        return report(self)

    def features(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in FEATURES}

    def close(self) -> None:
        self.worker.stop()
        for name in ("import_jobs", "host_model", *reversed(FEATURES), "history", "store"):
            if hasattr(vars(self).get(name), "close"):
                vars(self)[name].close()

    @cached_property
    def history(self) -> History:
        from lan_memory.store.history import History

        return History(self.store)

    @cached_property
    def backups(self) -> Backups:
        from lan_memory.store.backups import Backups

        return Backups(self.store, self.config)

    @cached_property
    def upkeep(self) -> Upkeep:
        from lan_memory.upkeep import Upkeep

        return Upkeep(self.store, self.config, self.history, self.backups, self.features)

    @cached_property
    def host_model(self) -> HostModel:
        from lan_memory.llm.host import HostModel

        return HostModel()

    @cached_property
    def models(self) -> Models:
        from lan_memory.llm import Models

        return Models(self.config, self.host_model)

    @cached_property
    def memories(self) -> Memories:
        from lan_memory.memory import Memories

        return Memories(self.store, self.config)

    @cached_property
    def samples(self) -> Samples:
        from lan_memory.memory.samples import Samples

        return Samples(self.store, self.history)

    @cached_property
    def recall(self) -> Recall:
        from lan_memory.recall import Recall

        return Recall(self.store, self.config)

    @cached_property
    def dreams(self) -> Dreams:
        from lan_memory.dream import Dreams

        return Dreams(
            self.store, self.config, self.models, self.backups, self.recall, self.templates
        )

    @cached_property
    def moods(self) -> Moods:
        from lan_memory.mood import Moods

        return Moods(self.store, self.config)

    @cached_property
    def personas(self) -> Personas:
        from lan_memory.persona import Personas

        return Personas(self.store, self.config, self.templates)

    @cached_property
    def persona_editor(self) -> PersonaEditor:
        from lan_memory.persona.editor import PersonaEditor

        return PersonaEditor(self.store, self.config, self.personas, self.history.record)

    @cached_property
    def continuity(self) -> Continuity:
        from lan_memory.continuity import Continuity

        return Continuity(self.store, self.config, self.models, self.templates, self.history)

    @cached_property
    def everos(self) -> Everos:
        from lan_memory.everos import Everos

        return Everos(self.store.files, self.config, self.continuity.is_private)

    @cached_property
    def importer(self) -> Importer:
        from lan_memory.importers.importer import Importer

        features = self.continuity, self.personas, self.persona_editor
        return Importer(self.store, self.config, self.history, *features)

    @cached_property
    def import_jobs(self) -> ImportJobs:
        from lan_memory.importers.jobs import ImportJobs

        return ImportJobs(self.store.files, self.importer)

    @cached_property
    def exporter(self) -> Exporter:
        from lan_memory.importers.exporter import Exporter

        return Exporter(self.store, self.continuity.journal)

    @cached_property
    def parts(self) -> Parts:
        from lan_memory.prompt import Parts

        return Parts(self.store, self.history, self.config, self.templates)

    @cached_property
    def prompts(self) -> Prompts:
        from lan_memory.prompt import Prompts

        def digest(caller: Caller) -> str:
            return self.continuity.digest(caller)

        def findings(message: str, caller: Caller) -> list[Finding]:
            return self.everos.for_turn(message, caller) if self.config.current.everos_url else []

        return Prompts(
            self.config, self.parts, self.personas, self.moods, self.recall, digest, findings
        )


def _check_session(session: str | None) -> None:
    if len(session or "") > MAX_ID_CHARACTERS:
        raise InvalidInputError(f"A session's id has at most {MAX_ID_CHARACTERS:,} characters.")


def _caller(session: str | None, workspace: Folder | None) -> Caller:
    _check_session(session)
    return Caller(session=session, project=project_id(workspace) if workspace else None)
