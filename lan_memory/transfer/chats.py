"""The exports of ChatGPT, Claude and DeepSeek. None has a schema, so any field may be odd."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lan_memory.chats.journal_format import JournalEntry
from lan_memory.store.entry import Row
from lan_memory.transfer.dates import moment
from lan_memory.transfer.items import Item, Place, Skip, unreadable
from lan_memory.transfer.json_stream import json_values, parse_line
from lan_memory.transfer.sources import Source
from lan_memory.transfer.talks import (
    Message,
    Node,
    array_in,
    as_object,
    attached_files,
    from_tree,
    text_in,
)

_EDITED_BYTES = 8 * 2**20
"""A larger export is taken to be as its program wrote it, and is never read at once."""
_ROLES = {"user": "user", "human": "user", "assistant": "assistant"}
_SPOKEN_TYPES = ("", "text", "multimodal_text", "code")
# ChatGPT marks a name, a link, a citation or a widget with private-use characters.
_MARK = re.compile("\ue200([^\ue200\ue201]{0,20000})\ue201|[\ue200-\ue206]")
_TITLED_MARKS = ("url", "video", "navlist", "link_title")
_FRAGMENT_ROLES = {"REQUEST": "user", "RESPONSE": "assistant", "TEMPLATE_RESPONSE": "assistant"}


def read_chats(source: Source) -> Iterator[Item]:
    may_be_edited = source.size <= _EDITED_BYTES
    yield from source.encoding_remarks() if may_be_edited else ()
    values = json_values(source, source.encoding if may_be_edited else "")
    for number, value in enumerate(values, 1):
        chat, place = as_object(value), Place(source.name, number, "item")
        mapping = {name: as_object(node) for name, node in as_object(chat.get("mapping")).items()}
        if chat.get("is_do_not_remember") is True:
            yield Skip("private", place)
        elif any("fragments" in as_object(node.get("message")) for node in mapping.values()):
            yield from _deepseek(source, chat, mapping)
        elif isinstance(chat.get("mapping"), dict):
            yield from _chatgpt(source, chat, mapping)
        elif isinstance(chat.get("chat_messages"), list):
            yield from _claude(source, chat)
        else:
            yield unreadable(place, "no_messages")


def _chatgpt(source: Source, chat: Row, mapping: dict[str, Row]) -> Iterator[Item]:
    nodes = {
        name: Node(text_in(node, "parent"), _chatgpt_messages(name, node.get("message")))
        for name, node in mapping.items()
    }
    start = JournalEntry(
        at=moment(chat.get("create_time")) or moment(chat.get("update_time")) or source.now,
        session=text_in(chat, "conversation_id") or text_in(chat, "id"),
        app="chatgpt",
        title=text_in(chat, "title"),
    )
    yield from from_tree(source.name, start, nodes, text_in(chat, "current_node"))


def _chatgpt_messages(name: str, message: object) -> list[Message]:
    if not isinstance(message, dict):
        return []
    content, metadata = as_object(message.get("content")), as_object(message.get("metadata"))
    is_dialogue = (
        text_in(message, "recipient") in ("", "all")
        and not metadata.get("is_visually_hidden_from_conversation")
        and text_in(content, "content_type") in _SPOKEN_TYPES
    )
    role = _ROLES.get(text_in(as_object(message.get("author")), "role"), "") if is_dialogue else ""
    parts = array_in(content, "parts") or [text_in(content, "text")]
    texts = [part if isinstance(part, str) else text_in(as_object(part), "text") for part in parts]
    marked = "\n".join(filter(None, texts))
    images = sum(text_in(as_object(part), "content_type").startswith("image") for part in parts)
    left_out = ["attachment"] * max(images, len(array_in(metadata, "attachments")))
    left_out += ["markup" for mark in _MARK.finditer(marked) if mark[1] and not _words_of(mark)]
    text, at = _MARK.sub(_words_of, marked).strip(), moment(message.get("create_time"))
    return [Message(name, role, text, at, left_out=tuple(left_out))]


def _words_of(mark: re.Match[str]) -> str:
    """What the reader saw in the sentence at this place."""
    kind, *values = (mark[1] or "").split("\ue202")
    if kind.endswith("entity") and values:
        listed = parse_line(values[0])
        names = listed[1:2] or listed if isinstance(listed, list) else values
        return next((name for name in names if isinstance(name, str)), "")
    if kind in _TITLED_MARKS and values:
        return " ".join([values[0], *(f"({v})" for v in values[1:] if v.startswith("http"))])
    return ""


def _claude(source: Source, chat: Row) -> Iterator[Item]:
    nodes: dict[str, Node] = {}
    rows = [as_object(row) for row in chat["chat_messages"]]
    names = {text_in(row, "uuid") for row in rows} - {""}
    is_tree = any(text_in(row, "parent_message_uuid") in names for row in rows)
    previous = ""
    for position, row in enumerate(rows):
        name = text_in(row, "uuid")
        name = name if name and name not in nodes else f"#{position}"
        parent = text_in(row, "parent_message_uuid") if is_tree else ""
        is_linked = is_tree and "parent_message_uuid" in row
        nodes[name] = Node(parent if is_linked else previous, [_claude_message(name, row)])
        previous = name
    start = JournalEntry(
        at=moment(chat.get("created_at")) or moment(chat.get("updated_at")) or source.now,
        session=text_in(chat, "uuid"),
        app="claude",
        title=text_in(chat, "name"),
    )
    yield from from_tree(source.name, start, nodes, text_in(chat, "current_leaf_message_uuid"))


def _claude_message(name: str, row: Row) -> Message:
    blocks = [as_object(block) for block in array_in(row, "content")]
    texts = [text_in(block, "text") for block in blocks if block.get("type") == "text"]
    # Beside blocks, the flat text is mixed with reasoning and placeholders.
    text = "\n\n".join(filter(None, texts)) if blocks else text_in(row, "text")
    role = "" if blocks and not texts else _ROLES.get(text_in(row, "sender"), "")
    files = [*array_in(row, "attachments"), *array_in(row, "files")]
    attached, left_out = attached_files(files, "extracted_content")
    left_out += ("hidden",) * (len(blocks) - len(texts))
    return Message(name, role, text.strip(), moment(row.get("created_at")), attached, left_out)


def _deepseek(source: Source, chat: Row, mapping: dict[str, Row]) -> Iterator[Item]:
    """It does not say which branch was in view, so the newest is taken."""
    parents = {str(child): name for name, n in mapping.items() for child in array_in(n, "children")}
    parents |= {name: parent for name, n in mapping.items() if (parent := text_in(n, "parent"))}
    parents = parents or {name: above for above, name in pairwise(mapping)}
    nodes = {
        name: Node(parents.get(name, ""), _deepseek_messages(name, as_object(node.get("message"))))
        for name, node in mapping.items()
    }
    start = JournalEntry(
        at=moment(chat.get("inserted_at")) or moment(chat.get("updated_at")) or source.now,
        session=text_in(chat, "id"),
        app="deepseek",
        title=text_in(chat, "title"),
    )
    yield from from_tree(source.name, start, nodes, "")


def _deepseek_messages(name: str, message: Row) -> list[Message]:
    at, files = moment(message.get("inserted_at")), list(array_in(message, "files"))
    messages = []
    for fragment in map(as_object, array_in(message, "fragments")):
        if (kind := text_in(fragment, "type")) == "FILE":
            files += array_in(fragment, "files") or [fragment]
        else:
            text = text_in(fragment, "content").strip()
            messages.append(Message(name, _FRAGMENT_ROLES.get(kind, ""), text, at))
    if files:
        attached, left_out = attached_files(files, "content")
        is_asked = bool(messages) and messages[0].role == "user"
        asked = messages.pop(0) if is_asked else Message(name, "user", "", at)
        messages.insert(0, asked._replace(attached=attached, left_out=left_out))
    return messages
