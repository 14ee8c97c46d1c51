"""The exports of ChatGPT and Claude. Neither has a schema, so any field may be missing or odd."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.ids import short_hash
from lan_memory.store.entry import Row
from lan_memory.transfer.dates import moment
from lan_memory.transfer.items import FoundTurns, Item, Skip
from lan_memory.transfer.json_stream import json_values
from lan_memory.transfer.sources import Source

_ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
_SPOKEN_TYPES = ("", "text", "multimodal_text", "code")
# ChatGPT marks a citation or a widget with private-use characters.
_CITATION = re.compile("\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue206]")
_MAX_ID_CHARACTERS = 200


class _Message(NamedTuple):
    """`role` is empty for what is not dialogue."""

    id: str
    role: str
    text: str
    at: datetime | None
    attachments: int


class _Node(NamedTuple):
    parent: str
    message: _Message | None


def read_chats(source: Source) -> Iterator[Item]:
    for number, value in enumerate(json_values(source), 1):
        chat = _object(value)
        if chat.get("is_do_not_remember") is True:
            yield Skip("private", f"{source.name}, conversation {number}")
        elif isinstance(chat.get("mapping"), dict):
            yield from _chatgpt(chat)
        elif isinstance(chat.get("chat_messages"), list):
            yield from _claude(chat)
        else:
            yield Skip("unreadable", f"{source.name}, conversation {number}: it has no messages")


def _chatgpt(chat: Row) -> Iterator[Item]:
    nodes = {
        name: _Node(_text(node, "parent"), _chatgpt_message(name, node.get("message")))
        for name, node in chat["mapping"].items()
        if isinstance(node, dict)
    }
    start = JournalEntry(
        at=moment(chat.get("create_time")) or moment(chat.get("update_time")) or datetime.now(UTC),
        session=_text(chat, "conversation_id") or _text(chat, "id"),
        app="chatgpt",
        title=_text(chat, "title"),
    )
    yield from _conversation(start, nodes, _text(chat, "current_node"))


def _chatgpt_message(name: str, message: object) -> _Message | None:
    if not isinstance(message, dict):
        return None
    content, metadata = _object(message.get("content")), _object(message.get("metadata"))
    is_dialogue = (
        _text(message, "recipient") in ("", "all")
        and not metadata.get("is_visually_hidden_from_conversation")
        and _text(content, "content_type") in _SPOKEN_TYPES
    )
    role = _ROLES.get(_text(_object(message.get("author")), "role"), "") if is_dialogue else ""
    parts = _array(content, "parts") or [_text(content, "text")]
    texts = [part if isinstance(part, str) else _text(_object(part), "text") for part in parts]
    text = _CITATION.sub("", "\n".join(filter(None, texts)))
    images = sum(_text(_object(part), "content_type").startswith("image") for part in parts)
    attachments = max(images, len(_array(metadata, "attachments")))
    return _Message(name, role, text.strip(), moment(message.get("create_time")), attachments)


def _claude(chat: Row) -> Iterator[Item]:
    nodes: dict[str, _Node] = {}
    rows = [_object(row) for row in chat["chat_messages"]]
    names = {_text(row, "uuid") for row in rows} - {""}
    is_tree = any(_text(row, "parent_message_uuid") in names for row in rows)
    previous = ""
    for position, row in enumerate(rows):
        name = _text(row, "uuid")
        name = name if name and name not in nodes else f"#{position}"
        parent = _text(row, "parent_message_uuid") if is_tree else ""
        is_linked = is_tree and "parent_message_uuid" in row
        nodes[name] = _Node(parent if is_linked else previous, _claude_message(name, row))
        previous = name
    start = JournalEntry(
        at=moment(chat.get("created_at")) or moment(chat.get("updated_at")) or datetime.now(UTC),
        session=_text(chat, "uuid"),
        app="claude",
        title=_text(chat, "name"),
    )
    yield from _conversation(start, nodes, _text(chat, "current_leaf_message_uuid"))


def _claude_message(name: str, row: Row) -> _Message:
    blocks = [_object(block) for block in _array(row, "content")]
    texts = [_text(block, "text") for block in blocks if block.get("type") == "text"]
    # Beside blocks, the flat text is mixed with reasoning and placeholders.
    text = "\n\n".join(filter(None, texts)) if blocks else _text(row, "text")
    role = "" if blocks and not texts else _ROLES.get(_text(row, "sender"), "")
    attachments = max(len(_array(row, "attachments")), len(_array(row, "files")))
    return _Message(name, role, text.strip(), moment(row.get("created_at")), attachments)


def _conversation(start: JournalEntry, nodes: dict[str, _Node], leaf: str) -> Iterator[Item]:
    thread = _visible_thread(nodes, leaf)
    spoken = [message for message in thread if message.role and message.text]
    if not spoken:
        yield Skip("empty", start.title or f"a chat of {start.at:%Y-%m-%d}")
        return
    in_all = sum(node.message is not None for node in nodes.values())
    yield Skip("abandoned", start.title, in_all - len(thread))
    yield Skip("hidden", start.title, sum(not message.role for message in thread))
    yield Skip("attachment", start.title, sum(m.attachments for m in thread if m.role))
    blank = sum(bool(m.role) and not m.text and not m.attachments for m in thread)
    yield Skip("empty", f"a message in {start.title or 'a chat'}", blank)
    session = start.session[:_MAX_ID_CHARACTERS] or short_hash(f"{start.title}{spoken[0]}")
    yield FoundTurns(list(_turns(replace(start, session=session), spoken)), propose=True)


def _visible_thread(nodes: dict[str, _Node], leaf: str) -> list[_Message]:
    name = leaf if leaf in nodes else _newest_leaf(nodes)
    path: dict[str, _Node] = {}
    while name in nodes and name not in path:
        path[name] = nodes[name]
        name = nodes[name].parent
    return [node.message for node in reversed(path.values()) if node.message]


def _newest_leaf(nodes: dict[str, _Node]) -> str:
    def time_of(name: str) -> float:
        lineage = (nodes[name], nodes.get(nodes[name].parent))
        messages = [node.message for node in lineage if node and node.message]
        return next((message.at.timestamp() for message in messages if message.at), 0)

    parents = {node.parent for node in nodes.values()}
    leaves = [name for name in nodes if name not in parents] or list(nodes)
    return max(reversed(leaves), key=time_of, default="")


def _turns(start: JournalEntry, messages: list[_Message]) -> Iterator[JournalEntry]:
    """A turn is a message of the user and the replies to it. Its id outlasts a newer export."""
    groups: list[list[_Message]] = []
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
            turn=short_hash(" ".join(message.id for message in group), 12),
        )


def _object(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def _array(row: Row, name: str) -> list[Any]:
    return value if isinstance(value := row.get(name), list) else []


def _text(row: Row, name: str) -> str:
    value = row.get(name)
    return str(value) if isinstance(value, str | int) else ""
