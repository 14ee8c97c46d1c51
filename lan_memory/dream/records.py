"""What a dream proposes and reports. REST returns these records as they are."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, Field

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.ids import fingerprint, short_hash
from lan_memory.runtime.erasure import Reach
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.encoding import dump_json

ChangeKind = Literal["duplicate", "merge", "supersede", "retire"]
ChangeStatus = Literal["applied", "planned", "held", "refused", "dropped", "undone", "rejected"]
Stage = Literal["backup", "grouping", "asking", "auditing", "applying"]


class Source(BaseModel):
    """An entry as it was when the change was proposed."""

    id: str
    content: str
    created_at: str = ""
    on: str = ""
    until: str = ""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        dates = {"created_at": entry.stated_at, "on": entry.on, "until": entry.until}
        return cls(id=entry.id, content=entry.content, **dates)


class Change(BaseModel):
    id: str
    kind: ChangeKind
    layer: MemoryLayer
    scope: str = GLOBAL_SCOPE
    sources: list[Source] = Field(description="For a supersession, the old and then the new.")
    content: str
    status: ChangeStatus = "planned"
    code: str = Field(default="", description="The kind of reason, for programs.")
    reason: str = ""
    operation: str | None = Field(default=None, description="The one that applied it.")
    result: str | None = Field(default=None, description="The id of the entry that it left.")

    @classmethod
    def of(
        cls, kind: ChangeKind, layer: MemoryLayer, entries: Sequence[Entry], content: str
    ) -> Self:
        sources = [Source.of(entry) for entry in entries]
        scope = entries[0].scope if entries else GLOBAL_SCOPE
        change = cls(id="", kind=kind, layer=layer, scope=scope, sources=sources, content=content)
        change.id = short_hash(change.key + content, 8)
        return change

    @property
    def key(self) -> str:
        """The same for every wording of one proposal, so that a rejection covers them all."""
        sources = [(source.id, source.content) for source in self.sources]
        ordered = sources if self.kind == "supersede" else sorted(sources)
        dates = [(s.on, s.until) for s in self.sources] if self.kind == "retire" else []
        return short_hash(dump_json([self.kind, self.layer, ordered + dates]))

    @property
    def texts(self) -> list[str]:
        return [*(source.content for source in self.sources), *filter(None, [self.content])]

    @property
    def removes(self) -> int:
        """How many entries fewer it leaves."""
        return len(self.sources) - (self.kind != "retire")

    def decided(self, status: ChangeStatus, code: str, reason: str) -> Self:
        return self.model_copy(update={"status": status, "code": code, "reason": reason})

    def applied(self, operation: str, result: Entry | None) -> Self:
        done = {"status": "applied", "operation": operation, "result": result and result.id}
        return self.model_copy(update=done)

    def undone(self) -> Self:
        change = self.model_copy(update={"operation": None, "result": None})
        return change.decided("held", "undone", "It was applied once, and then undone.")

    def dropped(self) -> Self:
        """Without its text, which the user may just have erased."""
        sources = [source.model_copy(update={"content": ""}) for source in self.sources]
        change = self.model_copy(update={"sources": sources, "content": ""})
        return change.decided("dropped", "stale", "An entry changed after this was proposed.")

    def is_in(self, reach: Reach) -> bool:
        is_known = not reach.fingerprints.isdisjoint(map(fingerprint, self.texts))
        return is_known or reach.phrases.stand_in(*self.texts)


class Counts(BaseModel):
    pinned: int = 0
    memory: int = 0
    experience: int = 0


class Stats(BaseModel):
    before: Counts = Field(default_factory=Counts)
    after: Counts = Field(default_factory=Counts)
    tookMs: int = 0  # noqa: N815 - the stored name


class Batches(BaseModel):
    total: int = 0
    asked: int = Field(default=0, description="Batches that the model answered.")
    failed: int = 0
    remembered: int = Field(
        default=0, description="Groups that were judged before, and not sent again."
    )


class Audit(BaseModel):
    calls: int = 0
    controls: int = Field(default=0, description="Known bad merges that the model was shown.")
    controls_passed: int = Field(default=0, description="With any, the model is not trusted.")


class Tokens(BaseModel):
    input: int = 0
    output: int = 0


class Report(BaseModel):
    id: str
    started_at: str
    dry_run: bool = False
    outcome: Literal["done", "partial", "cancelled", "failed"] = "done"
    summary: str = ""
    model: bool = Field(
        default=False, description="False if there was none: only duplicates and dates are read."
    )
    stats: Stats = Field(default_factory=Stats)
    changes: list[Change] = []
    problems: list[str] = []
    batches: Batches = Field(default_factory=Batches)
    audit: Audit = Field(default_factory=Audit)
    tokens: Tokens = Field(default_factory=Tokens)
    operation: str | None = Field(
        default=None, description="Give it to undo to revert the dream, while any of that stands."
    )
    backup: str | None = None

    def count(self, status: ChangeStatus) -> int:
        return sum(change.status == status for change in self.changes)


class Progress(BaseModel):
    running: bool = False
    id: str | None = None
    dry_run: bool = False
    stage: Stage | None = None
    done: int = Field(default=0, description="Batches finished, of `total`.")
    total: int = 0
    started_at: str | None = None
