"""The everyday commands on the three layers."""

from typing import Annotated

from cyclopts import Parameter

from lan_memory.edges.cli.common import (
    AsJson,
    Count,
    Yes,
    caller,
    confirm,
    entry_line,
    layer_name,
    open_core,
    print_json,
    say,
    show,
    show_entries,
    translated,
    typed,
    warn,
    warn_of_secrets,
)
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.memory.fields import Fields, split_labels
from lan_memory.memory.forgetting import Forgot
from lan_memory.memory.memories import Saved
from lan_memory.store.entry import MEMORY_LAYERS, Kind, MemoryLayer
from lan_memory.wiring import Core

OfKind = Annotated[
    Kind | None,
    Parameter(help="What sort of fact it is. All but a note and a plan are in the profile."),
]
Cues = Annotated[
    list[str] | None, Parameter(help="A word that should recall it. Repeat it, or use commas.")
]
When = Annotated[
    str | None,
    Parameter(
        help="When it happens: 2027-03-25, 2027-03-25T09:30, or --on=--03-25 for every year.",
        allow_leading_hyphen=True,
    ),
]
Until = Annotated[str | None, Parameter(help="The last day on which it is true.")]


def pin(
    *words: str, tag: str | None = None, replaces: str | None = None, as_json: AsJson = False
) -> None:
    """Pin a rule or fact, which every chat then sees.

    Parameters
    ----------
    words
        The text.
    tag
        A short topic.
    replaces
        The id, text or tag of a pin that this one corrects. It goes to the trash.
    """
    with open_core() as core:
        fields = Fields(typed(*words), [typed(tag)] if tag else None)
        saved = core.memories.add("pinned", fields, caller(), replaces=typed(replaces or ""))
        _report(core, "Pinned", saved, as_json)
        if left_out := core.parts.pins().left_out:
            warn("These pins are saved but do not fit the prompt:")
            show(*left_out.values(), aside=True)


def remember(
    *words: str,
    tag: list[str] | None = None,
    category: str | None = None,
    project: bool = False,
    kind: OfKind = None,
    cue: Cues = None,
    on: When = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """Save a fact, to be recalled when it is relevant.

    Parameters
    ----------
    words
        The text.
    tag
        A tag. Repeat it for more.
    category
        Save it as experience, in this category.
    project
        Recall it only in the project of the working directory.
    """
    layer: MemoryLayer = "memory" if category is None else "experience"
    if tag and category is not None:
        raise InvalidInputError("An experience has a category and no tags. Leave out --tag.")
    tags = (_labels(tag) or []) if category is None else [typed(category)]
    with open_core() as core:
        fields = Fields(
            typed(*words), tags, "project" if project else None, kind, _labels(cue), on, until
        )
        _report(
            core,
            "Remembered",
            core.memories.add(layer, fields, core.projects.placed(caller())),
            as_json,
        )


def edit(
    entry_id: str,
    content: str | None = None,
    /,
    *,
    tag: list[str] | None = None,
    kind: OfKind = None,
    cue: Cues = None,
    on: When = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """Change an entry's text or other fields. The earlier version is kept.

    Parameters
    ----------
    entry_id
        As `list` shows it.
    content
        The whole new text.
    tag
        New tags, or the new category.
    """
    with open_core() as core:
        entry = core.memories.find(typed(entry_id))
        if entry is None or entry.layer not in MEMORY_LAYERS:
            raise NotFoundError(f"No entry has the id {entry_id}. `lan-memory list` shows the ids.")
        tags = _labels(tag) if entry.layer == "memory" else tag and list(map(typed, tag))
        fields = Fields(content and typed(content), tags, None, kind, _labels(cue), on, until)
        if fields == Fields():
            raise InvalidInputError("Give the new text, or a field to change.")
        saved = core.memories.edit(entry.layer, entry.id, fields, caller())
        _report(core, "Saved", saved, as_json)


def list_entries(
    layer: MemoryLayer | None = None,
    *,
    tag: str | None = None,
    query: str = "",
    limit: Count = 50,
    as_json: AsJson = False,
) -> None:
    """List the newest entries of each layer, or of one.

    Parameters
    ----------
    layer
        Only this layer.
    tag
        Only this tag or category.
    query
        Only entries that contain this text.
    limit
        How many of each layer. 0 lists all.
    """
    tag, query = typed(tag or ""), typed(query)
    with open_core() as core:
        pages = {
            name: core.store.page(
                name, limit=limit or None, tag=tag, query=query, newest_first=True
            )
            for name in ([layer] if layer else MEMORY_LAYERS)
        }
        warn(*core.store.faults())
    if as_json:
        items = [e.as_row() | {"layer": e.layer} for page in pages.values() for e in page.entries]
        print_json({"count": sum(page.total for page in pages.values()), "items": items})
        return
    for name, (entries, total) in pages.items():
        cut = f", the newest {len(entries)}; --limit 0 lists all" if total > len(entries) else ""
        show(f"{layer_name(name)}: {translated(counted(total))}{translated(cut)}")
        show_entries(reversed(entries))


def forget(
    *words: str, layer: MemoryLayer = "memory", yes: Yes = False, as_json: AsJson = False
) -> None:
    """Forget entries, or something that was only said, with the turns behind it.

    Parameters
    ----------
    words
        An entry's id, or whole words to look for.
    layer
        The layer in which to look for words.
    """
    keyword = typed(*words).strip()
    if not keyword:
        raise InvalidInputError("Give an entry's id, or words to look for.")
    with open_core() as core:
        here = core.projects.placed(caller())
        gone = core.forgetting.forget(layer, keyword, here, confirmed=yes)
        if not gone.is_empty and not gone.operation:
            entries = [*gone.entries, *(lineage.entry for lineage in gone.wordings)]
            show(*map(entry_line, entries), aside=True)
            what = f"{len(entries)} entries" if entries else f"{gone.turns} turns of past chats"
            confirm(f"Move these {what} to the trash?", yes)
            gone = core.forgetting.forget(layer, keyword, here, confirmed=True)
    if as_json:
        items = [entry.as_row() for entry in gone.entries]
        print_json(gone.as_dict() | {"items": items, "operation": gone.operation})
    elif gone.operation:
        _report_forgotten(gone)
    else:
        raise NotFoundError(f"Nothing in the {layer} layer matches. {_elsewhere(gone)}")


def unpin(*words: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Move pins to the trash.

    Parameters
    ----------
    words
        A pin's key, or whole words to look for.
    """
    forget(*words, layer="pinned", yes=yes, as_json=as_json)


def _report_forgotten(gone: Forgot) -> None:
    counts = gone.as_dict()
    went = [counted(len(gone.entries))] * bool(gone.entries)
    if wordings := counts["earlierWordings"]:
        went.append(counted(wordings, "earlier wording", "earlier wordings"))
    if gone.turns:
        went.append(f"{counted(gone.turns, 'turn', 'turns')} of past chats")
    say(f"Moved {' and '.join(went) or 'a proposal'} to the trash; `lan-memory undo` reverts that.")
    show_entries(gone.entries)
    if left := counts["stillMentioned"]:
        others = counted(left, "other turn has", "other turns have")
        say(f"{others} these words, perhaps in another sense. To forget those too, run this again.")
    if gone.related:
        say("These stay. If one says the same, forget it by its id:")
        show_entries(gone.related)
    say(*[_elsewhere(gone)] * bool(gone.still_in), counts["note"])


def _elsewhere(gone: Forgot) -> str:
    for other in gone.still_in:
        return (
            f"Something in {other.layer} does match: use `lan-memory forget --layer {other.layer}`."
        )
    return "For another project's or a story's entry, give its id from `lan-memory list`."


def _labels(typed_labels: list[str] | None) -> list[str] | None:
    return typed_labels and split_labels(list(map(typed, typed_labels)))


def _report(core: Core, verb: str, saved: Saved, as_json: bool) -> None:
    warn_of_secrets(core, saved.secrets)
    if as_json:
        others = {"sameTag": [pin.as_row() for pin in saved.same_tag]} if saved.same_tag else {}
        print_json({"ok": True, "id": saved.entry.id, "operation": saved.operation} | others)
        return
    if saved.duplicate:
        verb = "Joined with an equal entry" if saved.replaced else "Already there"
    elif not saved.operation:
        verb = "Unchanged"
    show(f"{translated(verb)}: {entry_line(saved.entry)}")
    if saved.replaced and saved.replaced.content != saved.entry.content:
        say(f"It replaces: {saved.replaced.content}")
    if saved.same_tag:
        say("These pins have the same tag, and stay. To correct one, add --replaces ID.")
        show_entries(saved.same_tag)
