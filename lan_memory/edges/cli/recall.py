"""Searching from the terminal."""

from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    column,
    entry_line,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
    warn,
)
from lan_memory.errors import InvalidInputError
from lan_memory.recall import Hit, Recall
from lan_memory.store.entry import MEMORY_LAYERS, MemoryLayer

_PROGRESS_SECONDS = 5


def recall(
    *words: str,
    limit: int = 5,
    layer: MemoryLayer | None = None,
    all_projects: bool = False,
    why: bool = False,
    as_json: AsJson = False,
) -> None:
    """Search pins, memories and experience, best match first.

    Parameters
    ----------
    words
        Words or a question. It may name a time, such as "last week".
    limit
        How many results to show, up to 200.
    layer
        Search only this layer.
    all_projects
        Search every project, not only that of the working directory.
    why
        Explain each score.
    """
    if not (query := typed(*words).strip()):
        raise InvalidInputError('Say what to look for, as in: lan-memory recall "my allergies"')
    with open_core() as core:
        _wait_for_vectors(core.recall)
        layers = [layer] if layer else MEMORY_LAYERS
        hits = core.recall.search(
            query,
            core.projects.placed(caller()),
            layers=layers,
            limit=limit,
            all_projects=all_projects,
        )
        source = None if layer else core.outside()
        found = source.search(query, caller(), limit) if source else []
        warn(*core.store.faults(), *core.recall.status()["faults"])
        warn(*(fault for fault in core.faults.all() if source and source.title in fault))
    if as_json:
        others = {source.name: [finding.as_row() for finding in found]} if source and found else {}
        print_json({"items": [hit.as_dict() for hit in hits]} | others)
        return
    for hit in hits:
        _show(hit, why)
    for each in found if source else ():
        show(f"{_day(each.date)}  [{source and source.title} {each.kind}] {each.content}")
    if not hits and not found:
        warn(f"Nothing matches. Try other words{'' if all_projects else ', or --all-projects'}.")


def _wait_for_vectors(recall: Recall) -> None:
    """A command has no background to leave the work to. Ctrl-C keeps what is done."""
    while not recall.vectors.wait(_PROGRESS_SECONDS):
        semantic = recall.status()["semantic"]
        if semantic["state"] == "loading":
            warn(f"Loading {semantic['model']}…")
        else:
            warn(f"Embedded {semantic['done']:,} of {semantic['total']:,} entries…")


def _day(date: str | None) -> str:
    return date or column("undated", 10)


def _show(hit: Hit, why: bool) -> None:
    ended = f"  (ended {hit.entry.until})" if hit.has_ended else ""
    when = f"  (on {hit.entry.on})" if hit.entry.on else ""
    show(f"{_day(hit.date)}  {entry_line(hit.entry)}{translated(when)}{translated(ended)}")
    for old in hit.earlier:
        state = ", no longer true" if old.get("replaced") else ""
        earlier = translated(f"earlier, {_day(old['date']).strip()}") + translated(state)
        show(f"    {earlier}: {old['content']}")
    if why:
        parts = ", ".join(f"{part} {value:.2f}" for part, value in hit.why["parts"].items())
        say(f"    score {hit.score:.2f} ({parts}): {hit.reason}")
