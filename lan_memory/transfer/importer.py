"""Previews an import, then commits it as one operation, which one undo reverts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

from lan_memory.caller import Caller
from lan_memory.chats.history import History
from lan_memory.chats.journal import Journal
from lan_memory.chats.turn import Turn
from lan_memory.errors import ConflictError, InvalidInputError, StorageError
from lan_memory.learning.inbox import MAX_PENDING, Inbox
from lan_memory.persona import Personas
from lan_memory.persona.cards import Card
from lan_memory.persona.cautions import cautions
from lan_memory.persona.editor import KEEPS_APART, PersonaEditor, already_here
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.files import explained, make_folder
from lan_memory.transfer.detection import FORMATS, Part, detect, nothing_recognised
from lan_memory.transfer.items import Skip
from lan_memory.transfer.plan import Plan
from lan_memory.transfer.report import Report

Stage = Literal["reading", "saving", "indexing"]
Progress = Callable[[Stage, int, int], None]
"""Hears the stage, how much of it is done and its total. While reading, it may raise to stop."""


def _unheard(stage: Stage, done: int, total: int) -> None:
    """For a caller that shows no progress."""


class Importer:
    def __init__(
        self,
        store: Store,
        config: Config,
        changes: ChangeLog,
        journal: Journal,
        history: History,
        inbox: Inbox,
        personas: Personas,
        editor: PersonaEditor,
    ) -> None:
        self._store, self._config, self._changes = store, config, changes
        self._journal, self._history, self._inbox = journal, history, inbox
        self._personas, self._editor = personas, editor

    def preview(self, path: Path, progress: Progress = _unheard, name: str = "") -> Plan:
        """Changes no data. Give the plan to `apply`, or `discard` it."""
        name = name or path.name or str(path)
        if path.is_dir() and path.resolve() == self._store.root.resolve():
            raise InvalidInputError(f"{path} is Lan's own data directory. Name another.")
        journal, policy = self._journal, self._config.current.secrets
        plan = Plan(self._store, self._changes, journal, policy)
        try:
            with ExitStack() as held:
                said = self._read(plan, detect(path, name, held), progress)
                proposals = self._inbox.proposals(said)
                for _ in said:  # The inbox stops listening once it is full.
                    pass
            plan.finish(proposals)
            if not plan.recognised:
                causes = plan.report.examples.get("unreadable", [])
                raise nothing_recognised(name, causes[0] if causes else "it holds no entries")
            self._describe(plan)
        except BaseException:
            plan.discard()
            raise
        return plan

    def apply(self, plan: Plan, caller: Caller, progress: Progress = _unheard) -> Report:
        """All of the plan lands, or none of it."""
        try:
            if plan.report.total:
                progress("saving", 0, 0)
                save = self._save_card if plan.card else self._save
                plan.report.operation = save(plan, caller)
        finally:
            plan.discard()
        if plan.report.added["turns"]:
            try:
                self._history.refresh(lambda *done: progress("indexing", *done))
            except StorageError as error:
                plan.report.note(f"The chats are saved, but cannot be searched yet. {error}")
        return plan.report

    def _read(self, plan: Plan, parts: list[Part], progress: Progress) -> Iterator[Turn]:
        total, done = sum(part.source.size for part in parts if part.code), 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            progress("reading", min(done, total), total)

        for code, source, read in parts:
            if code:
                plan.report.formats[code] = FORMATS[code]
            for item in read(replace(source, advance=advance)):
                advance(0)  # A list is read at once, and can still be cancelled here.
                yield from plan.take(code, item)

    def _describe(self, plan: Plan) -> None:
        report = plan.report
        if plan.card:
            self._describe_card(plan.card, report)
        if (
            report.added["turns"]
            and self._store.count("inbox") + report.added["inbox"] >= MAX_PENDING
        ):
            report.note(f"The inbox holds {MAX_PENDING:,} proposals, so no more are made.")

    def _describe_card(self, card: Card, report: Report) -> None:
        holder = self._editor.holder_of(card)
        if holder and not self._editor.would_change(holder, card):
            report.skip(Skip("present", card.name))
        else:
            report.add("personas", card.name)
            report.notes += map(str, cautions(card))
        if card.is_lorebook:
            name = self._personas.get().name
            report.note(f"This is a lorebook. Its entries join {name}, the persona in use.")
        elif not holder:
            report.note(KEEPS_APART)
        elif holder.edited:
            report.note(already_here(holder))

    def _save(self, plan: Plan, caller: Caller) -> str | None:
        with self._store.change(caller, "import") as draft:
            if plan.is_outdated() or not all(path.exists() for path in plan.staged.values()):
                raise ConflictError("The preview is out of date. Nothing was added: import again.")
            for entry in plan.still_new():
                draft.restore(entry, None)
            for name, text in plan.texts.items():
                draft.put_file(name, text)
            for name, staged in plan.staged.items():
                target = self._store.root / name
                with explained("write", target):
                    make_folder(target.parent)
                    target.unlink(missing_ok=True)  # An empty `mood.jsonl`, at most.
                draft.add_file(name, staged)
        return draft.op if plan.report.total else None

    def _save_card(self, plan: Plan, caller: Caller) -> str | None:
        assert plan.card
        with self._store.lock():
            before = self._editor.last_operation()
            persona = self._editor.import_card(plan.card, caller)
            operation = self._editor.last_operation()
        if not plan.card.is_lorebook:
            plan.report.note(f"To talk to {persona.name}: lan-memory persona use {persona.id}")
        return None if operation == before else operation
