"""What an import would add, or did add, and what it left out and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from lan_memory.text.budget import clip
from lan_memory.text.encoding import one_line, well_formed
from lan_memory.text.secrets import mask_secrets
from lan_memory.transfer.items import Place, Skip
from lan_memory.transfer.wording import CAUSES, KINDS, REASONS, REMARKS, WARNINGS

_SHOWN = 3
_MOST_OF_A_REMARK = 20

_Values = tuple[tuple[str, str | int], ...]


@dataclass
class Report:
    formats: dict[str, str] = field(default_factory=dict)
    added: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[str]] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    secrets: dict[str, None] = field(default_factory=dict)
    operation: str | None = None
    _skips: dict[str, list[Skip]] = field(default_factory=dict)
    _remarks: dict[str, Counter[_Values]] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return self.added.total() - self.added["chats"]  # A chat is counted by its turns.

    @property
    def examples(self) -> dict[str, list[str]]:
        return {code: list(map(_worded, skips)) for code, skips in self._skips.items()}

    @property
    def remarks(self) -> list[dict[str, Any]]:
        """Among a remark's values, `n` is how often it was made."""
        return [
            {"code": code, "values": values, "warning": code in WARNINGS}
            | {"text": REMARKS[code].format(**values)}
            for code, made in self._remarks.items()
            for values in (dict(each, n=n) for each, n in made.items())
        ]

    @property
    def notes(self) -> list[str]:
        return [remark["text"] for remark in self.remarks]

    def add(self, kind: str, sample: str = "") -> None:
        self.added[kind] += 1
        shown = self.samples.setdefault(kind, [])
        if len(shown) < _SHOWN and (line := _shortened(sample)) and line not in shown:
            shown.append(line)

    def skip(self, skip: Skip) -> None:
        if not skip.times:
            return
        self.skipped[skip.code] += skip.times
        if len(shown := self._skips.setdefault(skip.code, [])) < _SHOWN:
            example = skip.example if isinstance(skip.example, Place) else _shortened(skip.example)
            if (example or skip.cause) and (one := Skip("", example, 1, skip.cause)) not in shown:
                shown.append(one)

    def note(self, code: str, /, **values: str | int) -> None:
        made = self._remarks.setdefault(code, Counter())
        key = tuple((k, well_formed(v) if isinstance(v, str) else v) for k, v in values.items())
        if key in made or len(made) < _MOST_OF_A_REMARK:
            made[key] += 1

    def as_dict(self) -> dict[str, Any]:
        return {
            "formats": [{"code": code, "label": label} for code, label in self.formats.items()],
            "added": {kind: self.added[kind] for kind in KINDS},
            "total": self.total,
            "samples": [
                {"kind": kind, "text": text}
                for kind in KINDS
                for text in self.samples.get(kind, [])
            ],
            "skipped": [
                {"code": code, "reason": REASONS[code], "count": n, "examples": self.examples[code]}
                | {"details": list(map(_detail, self._skips[code]))}
                for code, n in self.skipped.most_common()
            ],
            "secrets": list(self.secrets),
            "notes": self.notes,
            "remarks": self.remarks,
            "operation": self.operation,
        }


def _shortened(text: str) -> str:
    return clip(one_line(mask_secrets(well_formed(text[:4000])).text), 160)


def _worded(skip: Skip) -> str:
    return ": ".join(filter(None, [well_formed(str(skip.example)), CAUSES.get(skip.cause)]))


def _detail(skip: Skip) -> dict[str, object]:
    if isinstance(place := skip.example, Place):
        return {"text": well_formed(place.file), place.unit: place.number, "cause": skip.cause}
    return {"text": place, "cause": skip.cause}
