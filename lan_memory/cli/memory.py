"""The everyday commands on the three layers."""

from typing import Annotated

from cyclopts import Parameter, validators

from lan_memory.cli.common import (
    AsJson,
    Yes,
    caller,
    confirm,
    counted,
    entry_line,
    open_lan,
    print_json,
    say,
    show_entries,
    typed,
    warn,
)
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.lan import Lan
from lan_memory.memory import Fields, Saved
from lan_memory.models import MEMORY_LAYERS, MemoryLayer

Count = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10**9))]


def pin(*words: str, tag: str | None = None, as_json: AsJson = False) -> None:
    """Pin a rule or fact, which every chat then sees.

    Parameters
    ----------
    words
        The text.
    tag
        A short topic. It replaces the pin that has the same tag.
    """
    with open_lan() as lan:
        saved = lan.memories.add(
            "pinned", Fields(typed(*words), [typed(tag)] if tag else None), caller()
        )
        _report(lan, "Pinned", saved, as_json)
        if left_out := lan.parts.pins().left_out:
            warn("These pins are saved but do not fit the prompt:", *left_out.values())


def remember(
    *words: str,
    tag: list[str] | None = None,
    category: str | None = None,
    project: bool = False,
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
    tags = list(map(typed, (tag or []) if category is None else [category]))
    with open_lan() as lan:
        fields = Fields(typed(*words), tags, "project" if project else None)
        _report(lan, "Remembered", lan.memories.add(layer, fields, caller()), as_json)


def edit(
    entry_id: str, content: str, /, *, tag: list[str] | None = None, as_json: AsJson = False
) -> None:
    """Change an entry's text. The earlier version is kept.

    Parameters
    ----------
    entry_id
        As `list` shows it.
    content
        The whole new text.
    tag
        New tags, or the new category.
    """
    with open_lan() as lan:
        entry = lan.memories.find(typed(entry_id))
        if entry is None or entry.layer not in MEMORY_LAYERS:
            raise NotFoundError(f"No entry has the id {entry_id}. `lan-memory list` shows the ids.")
        fields = Fields(typed(content), tag and list(map(typed, tag)))
        saved = lan.memories.edit(entry.layer, entry.id, fields, caller())
        _report(lan, "Saved", saved, as_json)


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
    with open_lan() as lan:
        pages = {
            name: lan.store.page(name, limit=limit or None, tag=tag, query=query, newest_first=True)
            for name in ([layer] if layer else MEMORY_LAYERS)
        }
        warn(*lan.store.faults())
    if as_json:
        items = [e.as_row() | {"layer": e.layer} for page in pages.values() for e in page.entries]
        print_json({"count": sum(page.total for page in pages.values()), "items": items})
        return
    for name, (entries, total) in pages.items():
        cut = f", the newest {len(entries)}; --limit 0 lists all" if total > len(entries) else ""
        say(f"{name}: {counted(total)}{cut}")
        show_entries(reversed(entries))


def forget(
    *words: str, layer: MemoryLayer = "memory", yes: Yes = False, as_json: AsJson = False
) -> None:
    """Move entries to the trash.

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
    with open_lan() as lan:
        if (entry := lan.memories.find(keyword)) and entry.layer in MEMORY_LAYERS:
            layer = entry.layer
        gone = lan.memories.forget(layer, keyword, caller(), confirmed=yes)
        if gone.matches and not gone.operation:
            warn(*map(entry_line, gone.matches))
            confirm(f"Move these {len(gone.matches)} entries to the trash?", yes)
            gone = lan.memories.forget(layer, keyword, caller(), confirmed=True)
        if not gone.matches and not as_json:
            raise _no_match(lan, layer, keyword)
    if as_json:
        items = [entry.as_row() for entry in gone.matches]
        print_json({"removed": len(items), "items": items, "operation": gone.operation})
    else:
        say(f"Moved {counted(len(gone.matches))} to the trash; `lan-memory undo` reverts that.")
        show_entries(gone.matches)


def unpin(*words: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Move pins to the trash.

    Parameters
    ----------
    words
        A pin's key, or whole words to look for.
    """
    forget(*words, layer="pinned", yes=yes, as_json=as_json)


def _no_match(lan: Lan, layer: MemoryLayer, keyword: str) -> NotFoundError:
    remedy = "`lan-memory list` shows it."
    for other in MEMORY_LAYERS:
        if lan.memories.matching(other, keyword, caller()):
            remedy = f"Something in {other} does: use `lan-memory forget --layer {other}`."
    return NotFoundError(f"Nothing in the {layer} layer matches. {remedy}")


def _report(lan: Lan, verb: str, saved: Saved, as_json: bool) -> None:
    if saved.secrets:
        fate = "masked" if lan.config.current.secrets == "redact" else "stored unmasked"
        warn(f"A secret ({', '.join(saved.secrets)}) was {fate}.")
    if as_json:
        print_json({"ok": True, "id": saved.entry.id, "operation": saved.operation})
        return
    say(f"{'Already there' if saved.duplicate else verb}: {entry_line(saved.entry)}")
    if saved.replaced:
        say(f"It replaces: {saved.replaced.content}")
