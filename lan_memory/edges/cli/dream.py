"""`lan-memory dream`, and the commands that follow one up."""

import sys
from typing import Annotated

from cyclopts import App, Parameter

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.dream import Change, Progress, Report
from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    layer_name,
    open_core,
    print_json,
    say,
    show,
    translated,
    warn,
    warn_of_secrets,
)
from lan_memory.errors import InvalidInputError, LanError, NotFoundError

app = App(name="dream", help="Merge duplicate memories. Doubtful changes wait for your review.")


@app.default
def dream(*, dry_run: bool = False, as_json: AsJson = False) -> None:
    """Back up, merge duplicate memories, and wait for the result.

    Parameters
    ----------
    dry_run
        Show the plan, and change nothing.
    """
    with open_core() as core:
        result = core.dreams.run(caller(), dry_run=dry_run, on_progress=_show_progress)
    is_ok = result.outcome in ("done", "partial")
    if as_json:
        print_json({"ok": is_ok, "stats": result.stats.model_dump(), "report": result.model_dump()})
    elif is_ok:
        _show_report(result)
    if not is_ok:
        raise LanError(result.summary)


@app.command
def reviews(*, as_json: AsJson = False) -> None:
    """List the changes that wait for you."""
    with open_core() as core:
        waiting = core.dreams.reviews.waiting()
    if as_json:
        print_json({"items": [change.model_dump() for change in waiting]})
        return
    for change in waiting:
        _show_change(change)
    say(_HOW_TO_REVIEW if waiting else "Nothing is waiting for review.")


@app.command
def accept(
    *ids: str,
    everything: Annotated[bool, Parameter(name="--all", negative=())] = False,
    content: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Apply waiting changes, as one operation.

    Parameters
    ----------
    ids
        From `dream reviews` or a dry run.
    everything
        All that `dream reviews` lists.
    content
        Your own wording of a single merge.
    """
    if everything == bool(ids):
        raise InvalidInputError("Give ids from `lan-memory dream reviews`, or else --all.")
    with open_core() as core:
        waiting = core.dreams.reviews.waiting()
        if everything and not waiting:
            raise NotFoundError("Nothing is waiting for review.")
        chosen = ids or [change.id for change in waiting]
        result = core.dreams.reviews.accept(caller(), *chosen, content=content)
    if as_json:
        print_json(result.model_dump())
        return
    warn_of_secrets(core, result.secrets)
    if result.skipped:
        warn(f"Not applied, as an entry had changed: {', '.join(result.skipped)}.")
    say(f"Applied {len(result.accepted)} of {len(set(chosen))}. `lan-memory undo` reverts that.")


@app.command
def reject(change_id: str, /) -> None:
    """Reject a waiting change. It is not offered again."""
    with open_core() as core:
        core.dreams.reviews.reject(change_id)
    say("Rejected.")


@app.command
def report(*, as_json: AsJson = False) -> None:
    """Show the running dream's progress, or the last one's report."""
    with open_core() as core:
        progress, last = core.dreams.progress(), core.dreams.report()
    if as_json:
        print_json({"progress": progress.model_dump(), "report": last and last.model_dump()})
    elif progress.running:
        say(f"A dream is running. {_progress_line(progress)}")
    elif last:
        _show_report(last)
    else:
        raise NotFoundError("There is no report yet. `lan-memory dream` makes one.")


@app.command
def cancel() -> None:
    """Stop the running dream, wherever it was started. It then changes nothing."""
    with open_core() as core:
        say("The dream is stopping." if core.dreams.cancel() else "No dream is running.")


_HOW_TO_REVIEW = (
    "Settle each with `lan-memory dream accept ID [--content TEXT]` or `reject ID`, "
    "or take them all with `accept --all`."
)
_STAGES = {
    "backup": "Backing up.",
    "grouping": "Looking for duplicates.",
    "auditing": "Auditing the merges.",
}


def _progress_line(progress: Progress) -> str:
    if progress.stage == "asking":
        return f"Asking the model: batch {progress.done + 1} of {progress.total}."
    return _STAGES.get(progress.stage or "", "Finishing.")


def _show_progress(progress: Progress) -> None:
    if progress.stage in ("asking", "auditing") and sys.stderr.isatty():
        warn(_progress_line(progress))


def _show_report(result: Report) -> None:
    for change in result.changes:
        _show_change(change)
    say(result.summary, *(problem for problem in result.problems if problem not in result.summary))
    if result.model:
        say(f"Tokens: {result.tokens.input:,} in, {result.tokens.output:,} out.")
    if result.count("held") or result.count("planned"):
        say(_HOW_TO_REVIEW)
    if result.operation:
        say(f"`lan-memory undo {result.operation}` reverts the whole dream.")


def _show_change(change: Change) -> None:
    place = layer_name(change.layer) + f", {change.scope}" * (change.scope != GLOBAL_SCOPE)
    status, kind, reason = map(translated, (change.status, change.kind, change.reason))
    show(f"{change.id}  {status}: {kind} ({place}). {reason}")
    replaced = change.sources[:1] if change.kind == "supersede" else change.sources
    lines = [*(("-", source.content) for source in replaced), ("+", change.content)]
    show(*(f"  {sign} {text}".replace("\n", "\n    ") for sign, text in lines if text), "")
