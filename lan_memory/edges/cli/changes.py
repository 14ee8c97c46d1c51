"""Commands on the change record: undo and the trash."""

from collections.abc import Iterator
from dataclasses import replace

from lan_memory.edges.cli.common import (
    AsJson,
    Count,
    caller,
    entry_line,
    layer_name,
    local_time,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
    whole_id,
)
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.memory.losses import Loss
from lan_memory.store.change import Change
from lan_memory.store.entry import ENTRY_LAYERS
from lan_memory.text.budget import clip

_SHOWN = 5
_LOSSES_SHOWN = 20


def undo(operation: str | None = None, /, *, as_json: AsJson = False) -> None:
    """Revert the last operation, a whole dream or import included. Later writes stay.

    Parameters
    ----------
    operation
        Another one, as `changes` shows it.
    """
    with open_core() as core:
        undone = core.changes.undo(operation and typed(operation), caller())
    if as_json:
        print_json({"ok": True} | undone.as_dict())
        return
    verb = "Partly undid" if undone.kept or undone.note else "Undid"
    say(f'{verb} "{undone.action}": {counted(len(undone.reverted), "change", "changes")} reverted.')
    reverted = [replace(c, before=c.after, after=c.before) for c in undone.reverted[:_SHOWN]]
    show(*map(_change_line, reverted))
    if more := len(undone.reverted) - len(reverted):
        say(f"  and {more:,} more")
    if undone.kept:
        say("Left alone, because it was changed again since:")
        show(*map(_change_line, undone.kept))
    say(*filter(None, [undone.note]))


def changes(entry_id: str | None = None, /, *, limit: Count = 20, as_json: AsJson = False) -> None:
    """Show who changed what, newest first.

    Parameters
    ----------
    entry_id
        Show this entry's revisions.
    limit
        How many operations.
    """
    if entry_id:
        _revisions(entry_id, as_json)
        return
    with open_core() as core:
        operations, total = core.changes.operations(limit, shown=_SHOWN)
    if as_json:
        print_json({"count": total, "items": [operation.as_dict() for operation in operations]})
        return
    for each in operations:
        undone = ", partly undone" if each.partly else ", undone" if each.undone else ""
        action, app = translated(each.action), each.by.get("app", "lan")
        show(f"{each.id}  {local_time(each.at)}  {action} ({app}{translated(undone)})")
        show(*(_change_line(change) for change in each.changes if change.layer != "note"))
        say(*([f"  and {each.count - _SHOWN:,} more"] if each.count > _SHOWN else []))
    say(*([] if operations else ["Nothing has been changed yet."]))


def trash(*, as_json: AsJson = False) -> None:
    """List the trash. `restore ID` brings an entry back."""
    with open_core() as core:
        gone, personas = core.trash.items(), core.persona_trash.items()
    if as_json:
        others = {"personas": [each.as_json() for each in personas]} if personas else {}
        print_json({"count": len(gone), "items": [change.as_trash() for change in gone]} | others)
        return
    lines = [
        f"{local_time(c.at)}  {layer_name(c.layer)}  {entry_line(c.entry)}" for c in gone if c.entry
    ]
    lines += [
        f"{local_time(each.at)}  {translated('Persona')}  {each.name} "
        f"(`lan-memory persona restore {each.id}`)"
        for each in personas
    ]
    show(*(lines or [translated("The trash is empty.")]))


def losses(*, take_back: bool = False, dismiss: bool = False, as_json: AsJson = False) -> None:
    """Show the entries that a file lost outside Lan, as when an editor saved an old copy.

    Parameters
    ----------
    take_back
        Put them all back. What was written since stays.
    dismiss
        You meant it: stop reporting them. They stay in the trash for its time.
    """
    if take_back and dismiss:
        raise InvalidInputError("Choose --take-back or --dismiss, not both.")
    result: dict[str, object]
    listed: list[str] = []
    with open_core() as core:
        if take_back:
            count, operation = core.losses.take_back(caller())
            result = {"ok": True, "restored": count, "operation": operation}
            outcome = f"Took back {counted(count)}."
        elif dismiss:
            count = core.losses.dismiss(caller())
            result, outcome = {"ok": True, "dismissed": count}, f"Dismissed {counted(count)}."
        else:
            found = core.losses.open()
            result = {"items": [loss.as_dict(len(loss.changes)) for loss in found]}
            listed = [line for loss in found for line in _loss_lines(loss)]
            outcome = "Add --take-back, or --dismiss." if found else "Nothing is missing."
    if as_json:
        print_json(result)
    else:
        show(*listed, translated(outcome))


def _loss_lines(loss: Loss) -> Iterator[str]:
    kept = f". {loss.backup} is kept." if loss.backup else ""
    yield translated(f"Noticed {local_time(loss.at)}: {counted(len(loss.changes))}{kept}")
    for change in loss.changes[:_LOSSES_SHOWN]:
        yield _change_line(replace(change, after=None))
        if change.after:
            yield _change_line(replace(change, before=None))
    if len(loss.changes) > _LOSSES_SHOWN:
        yield translated(f"  and {len(loss.changes) - _LOSSES_SHOWN:,} more, which --json lists")


def _revisions(entry_id: str, as_json: bool) -> None:
    with open_core() as core:
        entry_id = whole_id(core, entry_id)
        found = [c for layer in ENTRY_LAYERS for c in core.changes.revisions(layer, entry_id)]
    if not found:
        raise NotFoundError(
            f"No change to {entry_id} is recorded. `lan-memory list` shows the ids."
        )
    if as_json:
        print_json({"items": [change.as_dict() for change in found]})
        return
    for change in found:
        show(f"{change.op}  {local_time(change.at)}  {translated(change.action)}")
        show(_change_line(change))


def _change_line(change: Change) -> str:
    sign = "+" if change.before is None else "-" if change.after is None else "~"
    text = " ".join(change.entry.content.split()) if change.entry else change.id
    return f"  {sign} {layer_name(change.layer)}: {clip(text, 160)}"
