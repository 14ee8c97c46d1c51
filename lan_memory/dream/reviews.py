"""Changes that wait for the user's word, and the record of those already settled."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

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
from lan_memory.text.secrets import screen

REVIEWS_FILE = "dream-reviews.json"
MAX_EDIT_CHARACTERS = 20_000


class Ledger(BaseModel):
    """`rejected` and `applied` hold each change's `key`, and none of its text."""

    model_config = ConfigDict(extra="allow")

    pending: list[Change] = []
    rejected: list[str] = []
    applied: list[str] = []


class Accepted(BaseModel):
    ok: bool = True
    operation: str
    secrets: list[str] = []


class Reviews:
    def __init__(self, store: Store, config: Config, files: DreamFiles) -> None:
        self._store, self._config, self._files = store, config, files

    def waiting(self) -> list[Change]:
        """Held changes and those of the last preview, while their entries are unchanged."""
        merger = Merger(self._store)
        return [change for change in self._offered(self.ledger()) if merger.sources(change)]

    def accept(self, caller: Caller, change_id: str, content: str | None = None) -> Accepted:
        """Apply one change, with the user's own wording if given."""
        with self._store.change(caller, "accept") as draft:
            change, merger = self._find(change_id, self.ledger()), Merger(self._store)
            secrets: Sequence[str] = ()
            if content is not None and content != change.content:
                _check_edit(change, content)
                content, secrets = screen(content.strip(), self._config.current.secrets)
                change = change.model_copy(update={"content": content})
            if not (entries := merger.sources(change)):
                raise ConflictError("An entry has changed since this was proposed. Dream again.")
            # It stays in the ledger, hidden while its entries are gone, so an undo offers it again.
            merger.apply(change, entries, draft)
        return Accepted(operation=draft.op, secrets=list(secrets))

    def reject(self, change_id: str) -> None:
        with self._store.lock():
            ledger = self.ledger()
            key = self._find(change_id, ledger).key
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
        text = json.dumps(ledger.model_dump(), ensure_ascii=False, indent=2) + "\n"
        return self._store.files.stage(REVIEWS_FILE, [encode(text)])

    def _offered(self, ledger: Ledger) -> list[Change]:
        report = self._files.report()
        previewed = report.changes if report and report.dry_run else []
        offers = [*ledger.pending, *(c for c in previewed if c.status in ("planned", "held"))]
        rejected = set(ledger.rejected)
        return list({c.id: c for c in offers if c.key not in rejected}.values())

    def _find(self, change_id: str, ledger: Ledger) -> Change:
        for change in self._offered(ledger):
            if change.id == change_id:
                return change
        raise NotFoundError(
            f"No change with the id {change_id[:40]!r} is waiting. "
            "`lan-memory dream reviews` lists them."
        )


def _check_edit(change: Change, content: str) -> None:
    if change.kind == "supersede":
        raise InvalidInputError(
            "A supersession has no text to edit. Accept it, then edit the entry."
        )
    if not content.strip() or len(content) > MAX_EDIT_CHARACTERS:
        raise InvalidInputError(
            f"Give the merged text, of up to {MAX_EDIT_CHARACTERS:,} characters."
        )
