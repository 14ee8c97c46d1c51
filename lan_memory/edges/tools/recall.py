"""The tools that search memories and experience."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.tools.table import Arguments, Result, tool
from lan_memory.recall.outside import Source
from lan_memory.store.entry import Row
from lan_memory.text.budget import byte_size, clip, fit
from lan_memory.wiring import Core

if TYPE_CHECKING:
    from lan_memory.recall import Hit

_RESULT_BYTES = 2048
_EXCERPT_BYTES = 120
_USUAL_RESULTS = 5
_MOST_RESULTS = 10
_SPARE_RESULTS = 3  # To stand in for those that do not fit.
_EXPERIENCE_RESULTS = 8


class Question(Arguments):
    query: str = Field(description="Words or a question; may name a time, such as last week")


class RankedQuestion(Question):
    top_k: int = Field(_USUAL_RESULTS, description="1-10, default 5")


@tool(RankedQuestion, "reads")
def lan_recall(core: Core, arguments: RankedQuestion, caller: Caller) -> Result:
    """Search saved memories. Use it before saying that you do not know about the user."""
    wanted = min(max(arguments.top_k or _USUAL_RESULTS, 1), _MOST_RESULTS)
    hits = core.recall.search(arguments.query, caller, limit=wanted + _SPARE_RESULTS)
    rows: list[Row] = [
        _row(hit) | {"tags": hit.entry.tags, "created_at": hit.entry.created_at} for hit in hits
    ]
    kept, too_long = fit(rows, _RESULT_BYTES, _size)
    source = _outside(core, caller)
    found = source.search(arguments.query, caller, wanted) if source else []
    room = _RESULT_BYTES - sum(map(_size, kept[:wanted]))
    others, _ = fit([finding.as_row() for finding in found], room, _size)
    result = _merged(kept, others, wanted, source)
    if left_out := [row for row in rows[:wanted] if row in too_long]:
        result["leftOut"] = [
            {"id": row["id"], "start": clip(row["content"], _EXCERPT_BYTES)} for row in left_out
        ]
        result["notice"] = "These matched but did not fit. lan_list shows them whole."
    return result


@tool(Question, "reads")
def lan_exp_recall(core: Core, arguments: Question, caller: Caller) -> Result:
    """Search lessons from earlier work. Use it before a task that you may have done before."""
    hits = core.recall.search(
        arguments.query, caller, layers=["experience"], limit=_EXPERIENCE_RESULTS
    )
    source, query = _outside(core, caller), arguments.query
    found = source.search(query, caller, _EXPERIENCE_RESULTS, lessons_only=True) if source else []
    return _merged(
        [{"category": hit.entry.text("category")} | _row(hit) for hit in hits],
        [{"category": finding.kind} | finding.as_row() for finding in found],
        _EXPERIENCE_RESULTS,
        source,
    )


def _outside(core: Core, caller: Caller) -> Source | None:
    """A query repeats the chat, so none leaves Lan while that is off the record."""
    return None if core.turns.privacy(caller) else core.outside()


def _merged(own: list[Row], others: list[Row], limit: int, source: Source | None) -> Result:
    """By rank, with Lan's own first, as the two scores cannot be compared."""
    rows = [row for rank in zip_longest(own, others) for row in rank if row][:limit]
    note = {source.name: source.caution} if source and any(row in others for row in rows) else {}
    return {"results": rows} | note


def _row(hit: "Hit") -> Row:
    row: Row = {"id": hit.entry.id, "content": hit.entry.content, "date": hit.date}
    return row | ({"earlier": earlier[:2]} if (earlier := hit.earlier) else {})


def _size(row: Row) -> int:
    earlier = [old["content"] for old in row.get("earlier", [])]
    return sum(map(byte_size, [row["content"], *row["tags"], *earlier]))
