"""Reads what a search of EverOS returns."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, TypeVar

from lan_memory.clock import Zone, epoch_seconds, local_moment
from lan_memory.ids import short_hash
from lan_memory.store.entry import Row
from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line, well_formed
from lan_memory.text.fences import neutralised
from lan_memory.text.secrets import SecretPolicy, screen
from lan_memory.text.tokens import index_terms

Kind = Literal["episode", "profile", "case", "skill"]
Item = TypeVar("Item")

FINDING_BYTES = 600
_READ_CHARACTERS = 8000
_MOST_ITEMS = 100
_SOURCES: dict[Kind, tuple[str, tuple[str, ...]]] = {
    "episode": ("episodes", ("subject", "episode")),
    "case": ("agent_cases", ("task_intent", "key_insight", "approach")),
    "skill": ("agent_skills", ("name", "description", "content")),
}


@dataclass(frozen=True)
class Finding:
    """`content` is one short line that cannot close a fence. `terms` are the whole text's."""

    id: str
    kind: Kind
    content: str
    terms: frozenset[str]
    created_at: str = ""
    session: str = ""
    zone: Zone = None

    @property
    def date(self) -> str:
        moment = local_moment(self.created_at, self.zone)
        return moment.date().isoformat() if moment and moment.year >= 1970 else ""

    @property
    def line(self) -> str:
        return f"- [{', '.join(filter(None, [f'EverOS {self.kind}', self.date]))}] {self.content}"

    def as_row(self) -> Row:
        """Shaped like a recalled memory."""
        return {
            "id": self.id,
            "source": "everos",
            "tags": [self.kind],
            "content": f"<lan-everos>{self.content}</lan-everos>",
            "date": self.date,
            "created_at": self.created_at,
        }


def read_findings(data: Row, wanted: Collection[str], policy: SecretPolicy) -> list[Finding]:
    """Each kind in turn, best first. A profile comes whole, so only its `wanted` parts count."""
    ranked = [
        [
            _finding(kind, [item.get(name) for name in fields], item, policy)
            for item in _objects(data.get(key))
        ]
        for kind, (key, fields) in _SOURCES.items()
    ]
    profile = [_finding("profile", [part], {}, policy) for part in _profile_parts(data)]
    ranked.append([part for part in profile if not part.terms.isdisjoint(wanted)])
    return [finding for finding in interleaved(*ranked) if finding.content]


def interleaved(*rankings: list[Item]) -> list[Item]:
    """Scores from different searches cannot be compared, but ranks can."""
    return [item for rank in zip_longest(*rankings) for item in rank if item is not None]


def _profile_parts(data: Row) -> Iterator[Any]:
    for profile in _objects(data.get("profiles"))[:1]:
        fields = profile.get("profile_data")
        for value in fields.values() if isinstance(fields, dict) else ():
            for part in value[:_MOST_ITEMS] if isinstance(value, list) else [value]:
                yield part.get("description") if isinstance(part, dict) else part


def _finding(kind: Kind, parts: list[Any], item: Row, policy: SecretPolicy) -> Finding:
    whole = " — ".join(dict.fromkeys(filter(None, map(_text, parts))))
    text = one_line(screen(whole[:_READ_CHARACTERS], policy).text)
    created_at = _text(item.get("timestamp"))[:40]
    return Finding(
        id=f"everos:{short_hash(text, 10)}",
        kind=kind,
        content=neutralised(clip(text, FINDING_BYTES)),
        terms=frozenset(index_terms(text)),
        created_at=created_at if epoch_seconds(created_at) else "",
        session=_text(item.get("session_id")),
    )


def _objects(value: object) -> list[Row]:
    items = value[:_MOST_ITEMS] if isinstance(value, list) else []
    return [item for item in items if isinstance(item, dict)]


def _text(value: object) -> str:
    return well_formed(value.strip()) if isinstance(value, str) else ""
