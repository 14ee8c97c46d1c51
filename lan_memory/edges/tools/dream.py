"""The tool that consolidates memory."""

from lan_memory.caller import Caller
from lan_memory.edges.tools.table import Arguments, Result, tool
from lan_memory.settings.dream import MAX_LIMIT
from lan_memory.wiring import Core

_MOST_PROBLEMS = 5
# A host reads this once, so it must outlast any limit that the user may later set. The dream
# stops itself at that limit, and then needs a moment to apply its changes.
_TIMEOUT_MS = MAX_LIMIT + 60_000


@tool(Arguments, "destroys", timeout_ms=_TIMEOUT_MS)
def lan_dream(core: Core, _: Arguments, caller: Caller) -> Result:
    """Merge duplicate memories, after a backup. Only when the user asks. Doubtful changes wait
    for the user's review, and the whole dream can be undone."""
    report = core.dreams.run(caller)
    return {
        "ok": report.outcome in ("done", "partial"),
        **report.stats.model_dump(),
        "summary": report.summary,
        "applied": report.count("applied"),
        "held": report.count("held"),
        "refused": report.count("refused"),
        "problems": report.problems[:_MOST_PROBLEMS],
        "tokens": report.tokens.model_dump(),
        "operation": report.operation,
    }
