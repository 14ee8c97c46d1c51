"""Changes that wait for the user's word, and the record of those already settled."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lan_memory.caller import Caller
from lan_memory.dream.merging import Merger
from lan_memory.dream.records import Change
from lan_memory.dream.state import DreamFiles
from lan_memory.errors import (
    ConflictError,
    InvalidInputError,
    NotFoundError,
    StorageError,
    describe,
)
from lan_memory.runtime.erasure import Reach
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.files import encode
from lan_memory.text.encoding import json_file
from lan_memory.text.secrets import screen

REVIEWS_FILE = "dream-reviews.json"
MAX_EDIT_CHARACTERS = 20_000


class Ledger(BaseModel):
    """`rejected` holds each change's `key`, and none of its text."""

    model_config = ConfigDict(extra="allow")

    pending: list[Change] = []
    rejected: list[str] = []


class Accepted(BaseModel):
    ok: bool = True
    operation: str
    accepted: list[str]
    skipped: list[str] = Field(description="Not applied, as one of their entries had changed.")
    secrets: list[str] = []


class Reviews:
    def __init__(self, store: Store, config: Config, files: DreamFiles) -> None:
        self._store, self._config, self._files = store, config, files

    def waiting(self) -> list[Change]:
        """Held changes and those of the last preview, while their entries are unchanged."""
        merger = Merger(self._store)
        return [change for change in self._offered(self.ledger()) if merger.sources(change)]

    def accept(self, caller: Caller, *ids: str, content: str | None = None) -> Accepted:
        """Apply changes as one operation. A single one may have the user's own wording."""
        if not ids or (content is not None and len(ids) > 1):
            raise InvalidInputError("Name the changes to accept, and only one if you reword it.")
        secrets: Sequence[str] = ()
        applied: dict[str, Change] = {}
        with self._store.lock():
            chosen, merger = self._find(ids, self.ledger()), Merger(self._store)
            if content is not None and content != chosen[0].content:
                _check_edit(chosen[0], content)
                content, secrets = screen(content.strip(), self._config.current.secrets)
                chosen = [chosen[0].model_copy(update={"content": content})]
            # They stay in the ledger, hidden while their entries are gone, for an undo to offer.
            with self._store.change(caller, "accept") as draft:
                for change in sorted(chosen, key=_in_turn):
                    if entries := merger.sources(change):
                        result = merger.apply(change, entries, draft)
                        applied[change.key] = change.applied(draft.op, result)
                if not applied:
                    raise ConflictError(
                        "An entry has changed since this was proposed. Dream again."
                    )
            self._note_in_reports(applied)
        return Accepted(
            operation=draft.op,
            accepted=[change.id for change in chosen if change.key in applied],
            skipped=[change.id for change in chosen if change.key not in applied],
            secrets=list(secrets),
        )

    def reject(self, change_id: str) -> None:
        with self._store.lock():
            ledger = self.ledger()
            key = self._find([change_id], ledger)[0].key
            ledger.pending = [change for change in ledger.pending if change.key != key]
            ledger.rejected.append(key)
            self.save(ledger)

    def erase(self, reach: Reach) -> None:
        ledger = self.ledger()
        kept = [change for change in ledger.pending if not change.is_in(reach)]
        if len(kept) < len(ledger.pending):
            self.save(ledger.model_copy(update={"pending": kept}))

    def ledger(self) -> Ledger:
        text = self._store.files.read_text(REVIEWS_FILE) or ""
        try:
            return Ledger.model_validate_json(text.strip() or "{}")
        except ValidationError as error:
            raise StorageError(
                f"{self._store.root / REVIEWS_FILE} is damaged ({describe(error)}). Mend it, or "
                "delete it to forget the waiting and rejected proposals."
            ) from error

    def save(self, ledger: Ledger) -> None:
        self._store.files.install(self.stage(ledger), REVIEWS_FILE)

    def stage(self, ledger: Ledger) -> Path:
        return self._store.files.stage(REVIEWS_FILE, [encode(json_file(ledger.model_dump()))])

    def _offered(self, ledger: Ledger) -> list[Change]:
        """A preview's change that was accepted is offered again once that is undone."""
        previewed = [
            c for report in self._files.reports() if report.dry_run for c in report.changes
        ]
        offers = [
            *ledger.pending,
            *(c for c in previewed if c.status in ("planned", "held")),
            *(c.undone() for c in previewed if c.status == "applied"),
        ]
        rejected = set(ledger.rejected)
        return list({c.key: c for c in offers if c.key not in rejected}.values())

    def _find(self, ids: Sequence[str], ledger: Ledger) -> list[Change]:
        offered = {change.id: change for change in self._offered(ledger)}
        if unknown := [change_id for change_id in ids if change_id not in offered]:
            raise NotFoundError(
                f"No change with the id {unknown[0][:40]!r} is waiting, so nothing was done. "
                "`lan-memory dream reviews` lists them."
            )
        return [offered[change_id] for change_id in dict.fromkeys(ids)]

    def _note_in_reports(self, applied: dict[str, Change]) -> None:
        for report in self._files.reports():
            if any(change.key in applied for change in report.changes):
                report.changes = [applied.get(change.key, change) for change in report.changes]
                with suppress(StorageError):  # The changes stand, and show as no longer waiting.
                    self._files.keep(report)


def _in_turn(change: Change) -> tuple[bool, str]:
    """The oldest entry goes first, so that three addresses end as one with its history."""
    return change.kind == "retire", change.sources[0].created_at


def _check_edit(change: Change, content: str) -> None:
    if change.kind in ("supersede", "retire"):
        raise InvalidInputError("Only a merge has a text to reword. Edit the entry instead.")
    if not content.strip() or len(content) > MAX_EDIT_CHARACTERS:
        raise InvalidInputError(
            f"Give the merged text, of up to {MAX_EDIT_CHARACTERS:,} characters."
        )
