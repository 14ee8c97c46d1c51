"""A recalled entry, with the reasons for its score."""

from dataclasses import dataclass
from typing import Any

from lan_memory.clock import Zone, local_moment
from lan_memory.recall.query import Word
from lan_memory.recall.ranking import Scored
from lan_memory.store.entry import Entry, Row
from lan_memory.text.encoding import well_formed
from lan_memory.text.excerpts import excerpt
from lan_memory.text.tokens import index_terms

_PHRASES = {
    "meaning": "is close in meaning",
    "cues": "has them as cues",
    "happens": "happens at the time asked about",
    "newer": "is newer than a like match",
    "time": "dates from the time asked about",
    "subject": "is about that subject",
    "context": "was written beside a match",
    "dated": "says when",
}


@dataclass(frozen=True)
class Hit:
    entry: Entry
    scored: Scored
    zone: Zone = None
    has_ended: bool = False
    """Whether its `until` has passed."""

    @property
    def score(self) -> float:
        """Comparable only with the other scores of the same search."""
        return round(self.scored.score, 3)

    @property
    def date(self) -> str:
        """The local day on which the entry was written, or last corrected. Empty if unknown."""
        return self._day(self.entry.stated_at) or self._day(self.entry.created_at)

    @property
    def earlier(self) -> list[Row]:
        """The entry's merged or corrected wordings that match where its content does not.

        `replaced` marks those that are no longer true.
        """
        corrected, sources = self.entry.earlier("history"), self.entry.earlier("merged_from")
        if not corrected and not sources:
            return []
        outdated = (
            corrected if self.entry.row.get("merged") or not corrected else corrected + sources
        )
        lacking = {word.term for word in self.scored.words} - set(index_terms(self.entry.content))
        return [
            {"content": well_formed(row["content"]), "date": self._day(str(row.get("created_at")))}
            | ({"replaced": True} if row in outdated else {})
            for row in corrected + sources
            if lacking.intersection(index_terms(row["content"]))
        ]

    def excerpt(self, text: str, budget: int) -> str:
        """The stretch of one of its wordings that has the query's words. Mask the text first."""
        related = (term for word in self.scored.related for terms in word.related for term in terms)
        return excerpt(text, " ".join([*(w.text for w in self.scored.words), *related]), budget)

    @property
    def why(self) -> dict[str, Any]:
        """The query's words that matched, and the parts that add up to the score."""
        return {
            "words": _spelled(self.scored.words),
            "related": _spelled(self.scored.related),
            "parts": {part: round(value, 3) for part, value in self.scored.parts.items()},
        }

    @property
    def reason(self) -> str:
        why = self.why
        phrases = [
            *([f"has {', '.join(why['words'])}"] if why["words"] else []),
            *([f"has a word related to {', '.join(why['related'])}"] if why["related"] else []),
            *(phrase for part, phrase in _PHRASES.items() if part in why["parts"]),
        ]
        return "; ".join(phrases)

    def as_dict(self) -> dict[str, Any]:
        entry = self.entry
        return {
            "id": entry.id,
            "layer": entry.layer,
            "tags": entry.tags,
            "content": entry.content,
            "created_at": entry.created_at,
            "date": self.date,
            "scope": entry.scope,
            "on": entry.on,
            "until": entry.until,
            "ended": self.has_ended,
            "earlier": self.earlier,
            "score": self.score,
            "why": self.why,
            "reason": self.reason,
        }

    def _day(self, stamp: str) -> str:
        moment = local_moment(stamp, self.zone)
        return moment.date().isoformat() if moment else ""


def _spelled(words: list[Word]) -> list[str]:
    """Leave out a character that is also shown as part of a pair."""
    texts = list(dict.fromkeys(word.text for word in words))
    paired = "".join(text for text in texts if len(text) == 2 and not text.isascii())
    return [text for text in texts if len(text) > 1 or text not in paired]
