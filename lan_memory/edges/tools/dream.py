"""The tool that consolidates memory."""

from collections.abc import Iterable

from pydantic import Field

from lan_memory.caller import Caller, is_same_world
from lan_memory.dream import Change
from lan_memory.edges.tools.table import Arguments, Labels, Result, start_of, tool
from lan_memory.errors import NotFoundError
from lan_memory.settings.dream import MAX_LIMIT
from lan_memory.wiring import Core

_MOST_PROBLEMS = 5
_MOST_LISTED = 20
_MOST_SOURCES = 12
_EXCERPT_BYTES = 400
# A host reads this once, so it must outlast any limit that the user may later set. The dream
# stops itself at that limit, and then needs a moment to apply its changes.
_TIMEOUT_MS = MAX_LIMIT + 60_000


class Dream(Arguments):
    accept: Labels = Field([], description="Ids from `waiting`, once the user has agreed")


@tool(Dream, "destroys", timeout_ms=_TIMEOUT_MS)
def lan_dream(core: Core, arguments: Dream, caller: Caller) -> Result:
    """Merge duplicate memories and find outdated ones. Only when the user asks. Can be undone."""
    result = _accept(core, arguments.accept, caller) if arguments.accept else _dream(core, caller)
    everything = core.dreams.reviews.waiting()
    waiting = _within_reach(everything, caller)[:_MOST_LISTED]
    result["waiting"] = [_shown(core, change) | {"why": change.reason} for change in waiting]
    if unlisted := len(everything) - len(waiting):
        result["moreWaiting"] = unlisted
    if waiting:
        result["next"] = "Show the user what waits. Pass only what they agree to as `accept`."
    return result


def _dream(core: Core, caller: Caller) -> Result:
    report = core.dreams.run(caller)
    applied = _within_reach((c for c in report.changes if c.status == "applied"), caller)
    return {
        "ok": report.outcome in ("done", "partial"),
        **report.stats.model_dump(),
        "summary": report.summary,
        "applied": report.count("applied"),
        "held": report.count("held"),
        "refused": report.count("refused"),
        "changes": [_shown(core, change) for change in applied[:_MOST_LISTED]],
        "problems": report.problems[:_MOST_PROBLEMS],
        "tokens": report.tokens.model_dump(),
        "operation": report.operation,
    }


def _accept(core: Core, ids: list[str], caller: Caller) -> Result:
    waiting = {change.id for change in _within_reach(core.dreams.reviews.waiting(), caller)}
    if unknown := [change_id for change_id in ids if change_id not in waiting]:
        raise NotFoundError(
            f"No change with the id {unknown[0][:40]!r} is waiting, so nothing was done. "
            "Call with no arguments to see what waits."
        )
    return core.dreams.reviews.accept(caller, *ids).model_dump(exclude={"secrets"})


def _within_reach(changes: Iterable[Change], caller: Caller) -> list[Change]:
    """A story stays its persona's own, and a subagent has no user to ask."""
    return [c for c in changes if is_same_world(c.scope, caller.project) and not caller.subagent]


def _shown(core: Core, change: Change) -> Result:
    before = [start_of(core, s.content, _EXCERPT_BYTES) for s in change.sources[:_MOST_SOURCES]]
    after = {"after": start_of(core, change.content, _EXCERPT_BYTES)} if change.content else {}
    return {"id": change.id, "kind": change.kind, "before": before} | after
