"""The tools that search what is stored."""

import re
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from pydantic import Field

from lan_memory.caller import GLOBAL_SCOPE, Caller, is_same_world, is_story
from lan_memory.edges.tools.table import Arguments, Result, masked, start_of, tool
from lan_memory.recall.outside import Source
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Layer, Row
from lan_memory.text.budget import byte_size, fit
from lan_memory.wiring import Core

if TYPE_CHECKING:
    from lan_memory.recall import Hit

_RESULT_BYTES = 2048
_EXCERPT_BYTES = 500
_EARLIER_BYTES = 300
_START_BYTES = 120
_USUAL_RESULTS = 5
_MOST_RESULTS = 10
_EXPERIENCE_RESULTS = 8


class Question(Arguments):
    query: str = Field(description="Words or a question; may name a time")


class RankedQuestion(Question):
    top_k: int = Field(_USUAL_RESULTS, description="1-10, default 5")
    all_projects: bool = False


@tool(RankedQuestion, "reads")
def lan_recall(core: Core, arguments: RankedQuestion, caller: Caller) -> Result:
    """Search memories, pins and lessons. Use it before saying you do not know about the user."""
    wanted = min(max(arguments.top_k or _USUAL_RESULTS, 1), _MOST_RESULTS)
    layers = _layers(core, caller)
    search = partial(core.recall.search, arguments.query, caller, layers=layers, limit=wanted)
    hits = search(all_projects=arguments.all_projects)
    if entry := _named(core, arguments.query, caller, is_a_word=bool(hits)):
        row = _whole(entry, entry.has_ended(core.store.clock().date()))
        return _given(core, caller, {"results": [row] if entry.layer in layers else []})
    rows = _fitted(core, hits)
    source = _outside(core, caller)
    found = source.search(arguments.query, caller, wanted) if source else []
    room = _RESULT_BYTES - sum(map(_size, rows))
    others, _ = fit([finding.as_row() for finding in found], room, _size)
    result = _given(core, caller, _merged(rows, others, wanted, source))
    kept = {(row["layer"], row["id"]) for row in rows}
    if left_out := [hit for hit in hits if (hit.entry.layer, hit.entry.id) not in kept]:
        result["leftOut"] = [
            {"id": hit.entry.id, "start": start_of(core, hit.entry.content, _START_BYTES)}
            for hit in left_out
        ]
    if left_out or any("excerpt" in row for row in rows):
        result["notice"] = "Not all of it fitted. To read an entry whole, give its id as the query."
    if not arguments.all_projects and (projects := core.recall.other_projects(caller)):
        result |= _hint([hit for hit in search(all_projects=True) if hit.entry.scope in projects])
    return result


@tool(Question, "reads")
def lan_exp_recall(core: Core, arguments: Question, caller: Caller) -> Result:
    """Search lessons from earlier work. Use it before a task you may have done."""
    hits = core.recall.search(
        arguments.query, caller, layers=["experience"], limit=_EXPERIENCE_RESULTS
    )
    source, query = _outside(core, caller), arguments.query
    found = source.search(query, caller, _EXPERIENCE_RESULTS, lessons_only=True) if source else []
    result = _merged(
        [{"category": hit.entry.text("category")} | _row(hit) for hit in hits],
        [{"category": finding.kind} | finding.as_row() for finding in found],
        _EXPERIENCE_RESULTS,
        source,
    )
    return _given(core, caller, result)


def _given(core: Core, caller: Caller, result: Result) -> Result:
    """Notes what was found, for the line under the reply."""
    ids = (row["id"] for row in result["results"] if "id" in row)
    core.chats.receipts.give_latest(caller.origin.chat, ids)
    return result


def _outside(core: Core, caller: Caller) -> Source | None:
    """A query repeats the chat, so none leaves Lan while that is off the record."""
    return None if core.turns.privacy(caller) else core.outside()


def _merged(own: list[Row], others: list[Row], limit: int, source: Source | None) -> Result:
    """By rank, with Lan's own first, as the two scores cannot be compared."""
    rows = [row for rank in zip_longest(own, others) for row in rank if row][:limit]
    note = {source.name: source.caution} if source and any(row in others for row in rows) else {}
    return {"results": rows} | note


def _layers(core: Core, caller: Caller) -> tuple[Layer, ...]:
    is_denied_pins = caller.subagent and not core.config.current.subagent_pins
    hidden = "pinned" if is_denied_pins or is_story(caller.project) else ""
    return tuple(layer for layer in MEMORY_LAYERS if layer != hidden)


def _named(core: Core, query: str, caller: Caller, *, is_a_word: bool) -> Entry | None:
    """The entry whose id is the query. An id that is also a word of some entry is searched for."""
    name = query.strip().strip("[]")
    if not re.fullmatch(r"[\w-]+", name, re.ASCII) or (is_a_word and name.isalpha()):
        return None
    entry = core.memories.find(name)
    return entry if entry and is_same_world(entry.scope, caller.project) else None


def _hint(elsewhere: list["Hit"]) -> Result:
    if not elsewhere:
        return {}
    projects = ", ".join(dict.fromkeys(hit.entry.scope for hit in elsewhere))
    return {
        "otherProjects": f"{len(elsewhere)} more in {projects}. They may not hold here. "
        "To see them, call again with all_projects: true."
    }


def _fitted(core: Core, hits: list["Hit"]) -> list[Row]:
    """An entry that is too long for the room comes as an excerpt, so that it blocks no other."""
    rows, room = [], _RESULT_BYTES
    for hit in hits:
        row = _whole(hit.entry, hit.has_ended) | _row(hit)
        for old in row.get("earlier", ()):
            old["content"] = hit.excerpt(masked(core, old["content"]), _EARLIER_BYTES)
        if _size(row) > room and byte_size(row["content"]) > _EXCERPT_BYTES:
            row["content"] = hit.excerpt(masked(core, row["content"]), _EXCERPT_BYTES)
            row["excerpt"] = True
        if _size(row) <= room:
            rows.append(row)
            room -= _size(row)
    return rows


def _whole(entry: Entry, has_ended: bool) -> Row:
    row = {"id": entry.id, "layer": entry.layer, "content": entry.content, "tags": entry.tags}
    optional = {
        "scope": entry.scope != GLOBAL_SCOPE and entry.scope,
        "on": entry.on,
        "until": entry.until,
        "ended": has_ended,
    }
    return row | {"created_at": entry.created_at} | {k: v for k, v in optional.items() if v}


def _row(hit: "Hit") -> Row:
    row: Row = {"id": hit.entry.id, "content": hit.entry.content, "date": hit.date}
    optional = {"earlier": hit.earlier[:2], "ended": hit.has_ended}
    return row | {name: value for name, value in optional.items() if value}


def _size(row: Row) -> int:
    earlier = [old["content"] for old in row.get("earlier", [])]
    return sum(map(byte_size, [row["content"], *row["tags"], *earlier]))
