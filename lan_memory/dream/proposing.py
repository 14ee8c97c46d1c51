"""Asks the model what to merge or supersede in one batch."""

from collections.abc import Sequence

from lan_memory.dream.answer import parse_answer
from lan_memory.dream.asking import Asker
from lan_memory.dream.grouping import similar_groups
from lan_memory.dream.judging import proposals
from lan_memory.dream.records import Change
from lan_memory.store.entry import Entry, MemoryLayer
from lan_memory.text.encoding import dump_json
from lan_memory.text.outgoing import masked_result
from lan_memory.text.secrets import SecretPolicy


def described(entry: Entry) -> dict[str, str]:
    """All that the model is told of an entry. Never its cues."""
    optional = {
        "kind": entry.kind if entry.kind != "note" else "",
        "on": entry.on,
        "until": entry.until,
        "tag": "".join(entry.tags) if entry.layer != "memory" else "",
    }
    stated = {name: value for name, value in optional.items() if value}
    return {"id": entry.id, "content": entry.content, "created_at": entry.stated_at} | stated


def request_text(batch: Sequence[Entry], secrets: SecretPolicy = "off") -> str:
    """An entry that was imported or typed into a file may still hold a secret."""
    rows = [masked_result(described(entry), secrets) | {"id": entry.id} for entry in batch]
    return dump_json({"entries": rows})


class Proposer:
    """`found` gathers the proposals of every batch."""

    def __init__(self, asker: Asker, system: str, secrets: SecretPolicy) -> None:
        self._asker, self._system, self._secrets = asker, system, secrets
        self.found: list[Change] = []

    def ask(self, layer: MemoryLayer, batch: Sequence[Entry]) -> bool:
        """False if some of the batch went unanswered."""

        def ask(part: Sequence[Entry]) -> None:
            request = request_text(part, self._secrets)
            answer = self._asker.complete(self._system, request, parse_answer)
            self.found += proposals(layer, part, answer)

        return self._asker.persist(batch, ask, _halves)


def _halves(batch: Sequence[Entry]) -> list[Sequence[Entry]]:
    """Split with look-alikes side by side. The halves share the entry at the cut."""
    groups = similar_groups([entry.content for entry in batch])
    order = dict.fromkeys([*(at for group in groups for at in group), *range(len(batch))])
    entries, middle = [batch[at] for at in order], len(batch) // 2
    return [entries[: middle + 1], entries[middle:]] if len(batch) > 2 else []
