"""What stands under each reply: what Lan remembered from that turn, and what she was given.

It is a view of the receipts, the change record and the store. Only live entries show.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lan_memory.caller import Origin
from lan_memory.chats.receipts import Receipt
from lan_memory.learning.keeping import LEARN
from lan_memory.store.change import Change
from lan_memory.store.database import LISTED
from lan_memory.store.entry import MEMORY_LAYERS, Entry, Row
from lan_memory.text.budget import clip
from lan_memory.text.encoding import dump_json
from lan_memory.wiring import Core

_SAVING = ("pin", "remember", "record", "update", "propose", LEARN)
_SHOWN_BYTES = 2000
_MOST_ANCESTORS = 10
_MOST_RENAMES = 20


def chat_view(core: Core, session: str) -> Row:
    """A branch shows its ancestors' turns too, which the host knows by the same names."""
    # In the order in which a turn passes through them, so that it cannot slip between two reads.
    is_under_way = core.chats.receipts.is_under_way(session)
    is_learning = any(turn.session == session for turn in core.learner.backlog.turns())
    turns = [turn for chat in _with_ancestors(core, session) for turn in _turns(core, chat)]
    return {
        "offRecord": core.chats.is_off_record(session),
        "waiting": is_learning or is_under_way,
        "turns": turns,
    }


def _with_ancestors(core: Core, session: str) -> list[str]:
    chats = [session]
    while len(chats) <= _MOST_ANCESTORS and (parent := core.chats.get(chats[0]).parent):
        if parent in chats:
            break
        chats.insert(0, parent)
    return chats


def _turns(core: Core, session: str) -> Iterator[Row]:
    if not (receipts := core.chats.receipts.of(session)):
        return
    changes, is_on = _changes_by_turn(core, session), core.config.current.memory_line
    live = _live(core, (key for r in receipts for key in (*r.recalled, *r.profile) if is_on))
    saved_here = {change.id for own in changes.values() for change in own}
    for receipt in receipts:
        remembered = _remembered(core, Origin(session, receipt.turn), changes[receipt.turn])
        line = {"remembered": [item for item in remembered if is_on or item["standing"]]}
        line |= _given(receipt, live, saved_here)
        if any(line.values()) or (is_on and receipt.private):
            yield {"turn": receipt.host, "private": is_on and receipt.private} | line


def _given(receipt: Receipt, live: dict[str, Entry], saved_here: set[str]) -> dict[str, list[Row]]:
    """What this chat saved itself is shown where it was saved, and not again as news."""
    profile = (key for key in receipt.profile if key not in saved_here)
    lists = {
        "recalled": receipt.recalled,
        "profile": [key for key in profile if key not in receipt.recalled],
    }
    return {name: [_item(live[k]) for k in ids if k in live] for name, ids in lists.items()}


def _live(core: Core, ids: Iterable[str]) -> dict[str, Entry]:
    wanted = set(ids)
    clauses = f"WHERE layer {LISTED} "
    clauses += f"AND id {LISTED}"
    found = core.store.select(clauses, [json.dumps(MEMORY_LAYERS), json.dumps(list(wanted))])
    live = {entry.id: entry for entry in found}
    return live | {key: pin for key in wanted - live.keys() if (pin := _edited_pin(core, key))}


def _edited_pin(core: Core, key: str) -> Entry | None:
    """A pin's key follows its text."""
    for _ in range(_MOST_RENAMES):
        edits = core.changes.record.changes("WHERE was = ? ORDER BY number DESC LIMIT 1", [key])
        if not edits:
            break
        if pin := core.store.get("pinned", key := edits[0].id):
            return pin
    return None


def _changes_by_turn(core: Core, session: str) -> dict[str, list[Change]]:
    clauses = f"WHERE action {LISTED} AND instr(line, ?) ORDER BY number"
    values = [json.dumps(_SAVING), dump_json(session).encode()]
    by_turn = defaultdict[str, list[Change]](list)
    for change in core.changes.record.changes(clauses, values):
        if change.by.get("session") == session and change.entry_layer:
            by_turn[str(change.by.get("turn"))].append(change)
    return by_turn


def _remembered(core: Core, turn: Origin, changes: list[Change]) -> Iterator[Row]:
    by_entry = defaultdict[tuple[str, str], list[Change]](list)
    for change in changes:
        if change.after:
            by_entry[change.layer, change.id].append(change)
    for own in by_entry.values():
        first, entry = own[0], _as_it_stands(core, own[0])
        if not entry or all(map(_keeps_the_words, own)):
            continue
        if entry.layer != "pinned" and turn not in entry.origins:
            continue  # Its wording is no longer this turn's.
        before = str((first.before or {}).get("content", ""))
        is_standing = entry.layer == "pinned" or entry.kind == "instruction"
        yield _item(entry) | {
            "how": _how(entry, first, changes),
            "before": clip(before, _SHOWN_BYTES) if before in entry.wordings[1:] else "",
            "standing": is_standing and entry.layer != "inbox",
            "undo": _undoing(entry, own, changes),
        }


def _as_it_stands(core: Core, change: Change) -> Entry | None:
    layer = change.entry_layer or "memory"
    if entry := core.store.get(layer, change.id):
        return entry
    if layer == "inbox" and (accepted := core.changes.revisions(layer, change.id)[0].into):
        return core.memories.find(accepted)
    return _edited_pin(core, change.id) if layer == "pinned" else None


def _keeps_the_words(change: Change) -> bool:
    return (change.before or {}).get("content") == (change.after or {}).get("content")


def _how(entry: Entry, first: Change, changes: list[Change]) -> str:
    if entry.layer == "inbox":
        return "waiting"
    if first.before or any(each.op == first.op and not each.after for each in changes):
        return "corrected"
    return "learned" if first.by.get("automatic") else "saved"


def _undoing(entry: Entry, own: list[Change], changes: list[Change]) -> list[Row]:
    """The requests that take back this turn's work on the entry. None, once it has changed."""
    described = {name: entry.row[name] for name in ("kind", "cues") if name in entry.row}
    if entry.layer != own[-1].layer or entry.row != described | (own[-1].after or {}):
        return []

    def ids(op: str) -> list[str]:
        is_shared = any(c.op == op and c.after and c.id != entry.id for c in changes)
        return [entry.id] if is_shared else []

    return [{"operation": change.op, "ids": ids(change.op)} for change in reversed(own)]


def _item(entry: Entry) -> Row:
    content = clip(entry.content, _SHOWN_BYTES)
    return {
        "layer": entry.layer,
        "id": entry.id,
        "content": content,
        "cut": content != entry.content,
        "saidAt": entry.stated_at,
    }
