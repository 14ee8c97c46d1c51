"""Previews an import, then commits it as one operation, which one undo reverts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

from lan_memory.caller import Caller
from lan_memory.chats.chats import Chats
from lan_memory.chats.history import History
from lan_memory.chats.journal import IMPORTED_FOLDER, Journal
from lan_memory.chats.turn import Turn
from lan_memory.errors import ConflictError, InvalidInputError, StorageError
from lan_memory.learning.inbox import MAX_PENDING, Inbox
from lan_memory.memory.profile import Profile
from lan_memory.persona import Personas
from lan_memory.persona.cards import Card
from lan_memory.persona.cautions import cautions
from lan_memory.persona.editor import PersonaEditor, already_here
from lan_memory.runtime.preparing import prepared
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.change import Change
from lan_memory.store.change_log import ChangeLog
from lan_memory.store.database import LISTED
from lan_memory.store.files import explained, make_folder
from lan_memory.text.encoding import dump_json
from lan_memory.transfer.detection import detect, nothing_recognised
from lan_memory.transfer.items import Skip
from lan_memory.transfer.plan import Plan
from lan_memory.transfer.profile_room import ProfileRoom
from lan_memory.transfer.report import Report
from lan_memory.transfer.sources import Part
from lan_memory.transfer.wording import FORMATS

Stage = Literal["reading", "saving", "indexing"]
Progress = Callable[[Stage, int, int], None]
"""Hears the stage, how much of it is done and its total. While reading, it may raise to stop."""


_IMPORTS = f"""SELECT op, min(at), sum(layer NOT IN ('file', 'note')),
    sum(layer = 'file' AND id LIKE 'imported/%'), sum(layer = 'file' AND id LIKE 'persona%')
    FROM changes WHERE action LIKE 'import%' AND op NOT {LISTED}
    GROUP BY op ORDER BY max(number) DESC LIMIT ?"""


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
        chats: Chats,
        profile: Profile,
    ) -> None:
        self._chats, self._profile = chats, profile
        self._store, self._config, self._changes = store, config, changes
        self._journal, self._history, self._inbox = journal, history, inbox
        self._personas, self._editor = personas, editor

    def preview(
        self, path: Path, progress: Progress = _unheard, name: str = "", project: str | None = None
    ) -> Plan:
        """Changes no data. Give the plan to `apply`, or `discard` it.

        An upload has a `name`. `project` is for instructions, in place of their folder's.
        """
        is_local, name = not name, name or path.name or str(path)
        if path.is_dir() and path.resolve() == self._store.root.resolve():
            raise InvalidInputError(f"{path} is Lan's own data directory. Name another.")
        settings = self._config.current
        room = ProfileRoom(self._profile, settings.profile_bytes)
        parts = self._store, self._changes, self._journal, self._chats, self._editor
        plan = Plan(*parts, room, settings.secrets)
        try:
            with ExitStack() as held:
                files = detect(path, name, held, project, is_local=is_local)
                said = self._read(plan, files, progress)
                proposals = self._inbox.proposals(said)
                for _ in said:  # The inbox stops listening once it is full.
                    pass
            plan.finish(proposals)
            if not plan.recognised:
                causes = plan.report.examples.get("unreadable", [])
                raise nothing_recognised(name, causes[0] if causes else "it holds no entries")
            self._describe(plan)
            if project and {"project", "every_project"}.isdisjoint(
                r["code"] for r in plan.report.remarks
            ):
                plan.report.note("unused_project")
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
                with prepared(self._store, plan.recheck):
                    plan.report.operation = save(plan, caller)
        finally:
            plan.discard()
        if plan.report.added["turns"]:
            try:
                self._history.refresh(lambda *done: progress("indexing", *done))
            except StorageError as error:
                plan.report.note("not_indexed", error=str(error))
        return plan.report

    def undoable(self, limit: int) -> list[dict[str, object]]:
        """The latest imports that stand, each with what it added."""
        undone = dump_json(list(self._changes.undone()))
        return [
            {
                "operation": op,
                "at": at,
                "entries": entries,
                "chats": bool(chats),
                "personas": bool(personas),
            }
            for op, at, entries, chats, personas in self._changes.record.rows(
                _IMPORTS, [undone, limit]
            )
        ]

    def _read(self, plan: Plan, parts: list[Part], progress: Progress) -> Iterator[Turn]:
        total, done = sum(part.source.size for part in parts if part.code), 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            progress("reading", min(done, total), total)

        for code, source, read in parts:
            if code:
                plan.report.formats[code] = FORMATS[code]
            end = done + (source.size if code else 0)
            for item in read(replace(source, advance=advance, clock=self._store.clock)):
                advance(0)  # A list is read at once, and can still be cancelled here.
                yield from plan.take(code, item)
            advance(max(end - done, 0))

    def _describe(self, plan: Plan) -> None:
        report = plan.report
        if plan.card:
            self._describe_card(plan.card, report)
        if (
            report.added["turns"]
            and self._store.count("inbox") + report.added["inbox"] >= MAX_PENDING
        ):
            report.note("inbox_full", limit=MAX_PENDING)

    def _describe_card(self, card: Card, report: Report) -> None:
        holder = self._editor.holder_of(card)
        if holder and not self._editor.would_change(holder, card):
            report.skip(Skip("present", card.name))
        else:
            report.add("personas", card.name)
            for caution in cautions(card):
                report.note("card", caution=caution.code, names=caution.names, text=str(caution))
        if card.is_lorebook:
            report.note("lorebook", name=self._personas.get().name)
        elif not holder:
            report.note("keeps_apart")
        elif holder.edited:
            report.note("card_edited", name=holder.name, text=already_here(holder))

    def _save(self, plan: Plan, caller: Caller) -> str | None:
        of_turns = not all(name.startswith(IMPORTED_FOLDER) for name in [*plan.staged, *plan.texts])
        with self._store.change(caller, "import", of_turns=of_turns) as draft:
            has_soul = any(self._editor.with_soul(persona.soul) for persona in plan.personas)
            if (
                has_soul
                or plan.is_outdated()
                or not all(path.exists() for path in plan.staged.values())
            ):
                raise ConflictError("The preview is out of date. Nothing was added: import again.")
            for entry, _ in plan.entries:  # Known to be new, so none is looked up again.
                draft.record(Change(entry.layer, entry.id, after=entry.row))
            for name, text in plan.texts.items():
                draft.put_file(name, text)
            for name, soul in plan.personas:
                persona_id = self._editor.create_in(draft, name, soul)
                plan.report.note("use_persona", name=name, id=persona_id)
            for name, staged in plan.staged.items():
                target = self._store.root / name
                with explained("write", target):
                    make_folder(target.parent)
                    target.unlink(missing_ok=True)  # An empty `mood.jsonl`, at most.
                draft.add_file(name, staged)
        return draft.op if plan.report.total else None

    def _save_card(self, plan: Plan, caller: Caller) -> str | None:
        """Hold the lock."""
        assert plan.card
        before = self._editor.last_operation()
        persona = self._editor.import_card(plan.card, caller)
        operation = self._editor.last_operation()
        if not plan.card.is_lorebook:
            plan.report.note("use_persona", name=persona.name, id=persona.id)
        return None if operation == before else operation
