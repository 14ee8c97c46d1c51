"""Turns the messages of any program's chat into turns, and counts what is left out."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.ids import short_hash
from lan_memory.store.entry import Row
from lan_memory.text.encoding import well_formed
from lan_memory.transfer.items import FoundTurns, Item, Remark, Skip

_MAX_ID_CHARACTERS = 200


class Message(NamedTuple):
    """`role` is `user`, `assistant`, or empty for what is not dialogue.

    `attached` is the text of its files. `left_out` has a skip's code for each part not kept.
    """

    id: str
    role: str
    text: str
    at: datetime | None
    attached: str = ""
    left_out: tuple[str, ...] = ()


class Node(NamedTuple):
    parent: str
    messages: list[Message]


def from_tree(file: str, start: JournalEntry, nodes: dict[str, Node], leaf: str) -> Iterator[Item]:
    thread = _visible_thread(nodes, leaf)
    in_all = sum(len(node.messages) for node in nodes.values())
    yield Skip("abandoned", start.title, in_all - len(thread))
    yield from from_thread(file, start, thread)


def from_thread(
    file: str, start: JournalEntry, thread: list[Message], character: str = ""
) -> Iterator[Item]:
    """`start` holds what the turns share. Nothing said to a `character` is taken for a fact."""
    label = start.title or f"{start.at:%Y-%m-%d}"
    spoken = [message for message in thread if message.role and (message.text or message.attached)]
    for message in thread:
        if not message.role:
            yield Skip("hidden", label)
        elif message.left_out:
            yield from (Skip(code, label) for code in message.left_out)
        elif not (message.text or message.attached):
            yield Skip("empty", label)
    if not spoken:
        yield Skip("empty", label, int(not thread))
        return
    if len(roles := {message.role for message in spoken}) == 1:
        yield Remark("no_replies" if "user" in roles else "no_user", {"file": file})
    opening = well_formed(f"{start.app}{character}{[message[:4] for message in spoken[:2]]}")
    session = start.session[:_MAX_ID_CHARACTERS] or short_hash(opening)
    turns = list(_turns(replace(start, session=session), spoken))
    yield FoundTurns(turns, propose=not character, character=character)


def numbered_id(number: int, text: str) -> str:
    """For a message that has no id. Two chats that begin alike then share only that beginning."""
    return short_hash(well_formed(f"{number} {text}"))


def _visible_thread(nodes: dict[str, Node], leaf: str) -> list[Message]:
    name = leaf if leaf in nodes else _newest_leaf(nodes)
    path: dict[str, Node] = {}
    while name in nodes and name not in path:
        path[name] = nodes[name]
        name = nodes[name].parent
    return [message for node in reversed(path.values()) for message in node.messages]


def _newest_leaf(nodes: dict[str, Node]) -> str:
    def time_of(name: str) -> float:
        lineage = (nodes[name], nodes.get(nodes[name].parent))
        messages = [message for node in lineage if node for message in node.messages]
        return next((message.at.timestamp() for message in messages if message.at), 0)

    parents = {node.parent for node in nodes.values()}
    leaves = [name for name in nodes if name not in parents] or list(nodes)
    return max(reversed(leaves), key=time_of, default="")


def _turns(start: JournalEntry, messages: list[Message]) -> Iterator[JournalEntry]:
    """A turn is a message of the user and the replies to it. Its id outlasts a newer export."""
    groups: list[list[Message]] = []
    for message in messages:
        if message.role == "user" or not groups:
            groups.append([])
        groups[-1].append(message)
    at = start.at
    for group in groups:
        at = next((message.at for message in group if message.at), at)
        yield replace(
            start,
            at=at,
            user=group[0].text if group[0].role == "user" else "",
            reply="\n\n".join(message.text for message in group if message.role != "user"),
            notes="\n\n".join(message.attached for message in group if message.attached),
            turn=short_hash(" ".join(message.id for message in group), 12),
        )


def attached_files(files: list[Any], text_field: str) -> tuple[str, tuple[str, ...]]:
    """The text of the files that have any, each under its name, and a skip for each other."""
    rows = [as_object(file) for file in files]
    texts = [(text_in(row, "file_name"), text_in(row, text_field).strip()) for row in rows]
    read = {name for name, text in texts if text}
    unread = [name for name, text in texts if not text and (not name or name not in read)]
    shown = (f"{name}:\n{text}" if name else text for name, text in texts if text)
    return "\n\n".join(shown), ("attachment",) * len(unread)


def as_object(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def array_in(row: Row, name: str) -> list[Any]:
    return value if isinstance(value := row.get(name), list) else []


def text_in(row: Row, name: str) -> str:
    value = row.get(name)
    return str(value) if isinstance(value, str | int) else ""
