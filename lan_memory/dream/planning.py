"""Works out what needs no model, what was judged before, and which batches are left to ask."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from lan_memory.dream.grouping import fits_one_batch, pack, related_groups
from lan_memory.dream.judging import exact_duplicates, retirement
from lan_memory.dream.proposing import described
from lan_memory.dream.records import Change
from lan_memory.dream.state import Judged
from lan_memory.ids import short_hash
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.encoding import dump_json

if TYPE_CHECKING:
    from lan_memory.dream.grouping import Vectors

MAX_ENTRY_CHARACTERS = 3_000
"""Two of the longest entries still fit one batch."""

Embed = Callable[[list[str]], "Vectors | None"]


@dataclass
class Batch:
    """Groups of one layer and one scope, each under the key by which its answer is kept."""

    layer: MemoryLayer
    groups: dict[str, list[Entry]]

    @property
    def entries(self) -> list[Entry]:
        return list({e.id: e for group in self.groups.values() for e in group}.values())


@dataclass
class Plan:
    duplicates: list[Change] = field(default_factory=list)
    retirements: list[Change] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    remembered: dict[str, list[Change]] = field(default_factory=dict)
    too_long: int = 0


@dataclass
class Planner:
    """`judge` names the model and its prompt, whose answers another's do not stand in for."""

    judge: str | None
    judged: Judged
    embed: Embed
    today: date
    plan: Plan = field(default_factory=Plan)

    def add_layer(self, layer: MemoryLayer, entries: Sequence[Entry]) -> None:
        scopes: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if ended := retirement(layer, entry, self.today):
                self.plan.retirements.append(ended)  # Merged, it would end what is still true.
            elif entry.content.strip():
                scopes[entry.scope].append(entry)
        for scoped in scopes.values():
            duplicates = exact_duplicates(layer, scoped)
            self.plan.duplicates += duplicates
            copies = {source.id for change in duplicates for source in change.sources[1:]}
            if self.judge:
                self._add_batches(layer, [entry for entry in scoped if entry.id not in copies])

    def _add_batches(self, layer: MemoryLayer, distinct: list[Entry]) -> None:
        entries = [entry for entry in distinct if len(entry.content) <= MAX_ENTRY_CHARACTERS]
        self.plan.too_long += len(distinct) - len(entries)
        texts = [entry.content for entry in entries]
        if len(texts) < 2:
            return
        if fits_one_batch(texts):
            groups = [list(range(len(texts)))]
        else:
            groups = related_groups(entries, self.embed(texts))
        fresh = {}
        for group in groups:
            members = sorted(list(described(entries[at]).values()) for at in group)
            key = short_hash(dump_json([self.judge, layer, entries[0].scope, members]))
            if key in self.judged.groups:
                self.plan.remembered[key] = self.judged.groups[key]
            else:
                fresh[key] = group
        keys = list(fresh)
        for packed in pack(list(fresh.values()), texts):
            chosen = {keys[n]: [entries[at] for at in fresh[keys[n]]] for n in packed}
            self.plan.batches.append(Batch(layer, chosen))
