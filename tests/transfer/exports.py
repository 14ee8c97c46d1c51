"""Builds chat exports in the shapes that ChatGPT and Claude write."""

import json
import zipfile

START = 1760000000.25


def node(name, parent, role, text, at=START, **fields):
    parts = text if isinstance(text, list) else [text]
    content = {"content_type": "text", "parts": parts}
    message = {"author": {"role": role}, "create_time": at, "content": content} | fields
    return {"id": name, "parent": parent, "message": message}


def chatgpt_tree(nodes, chat="chat-1", **fields):
    root = {"id": "root", "parent": None, "message": None}
    mapping = {each["id"]: each for each in [root, *nodes]}
    known = {"id": chat, "title": "Garden", "create_time": START, "current_node": nodes[-1]["id"]}
    return known | {"mapping": mapping} | fields


def chatgpt(*texts, chat="chat-1", **fields):
    """The texts alternate between the user and the assistant, a minute apart."""
    nodes = [
        node(f"n{n}", f"n{n - 1}" if n else "root", ("user", "assistant")[n % 2], t, START + 60 * n)
        for n, t in enumerate(texts)
    ]
    return chatgpt_tree(nodes, chat, **fields)


def claude_message(name, sender, text, **fields):
    known = {"uuid": name, "sender": sender, "created_at": "2026-03-01T09:30:00.000000Z"}
    return known | {"text": text, "content": [{"type": "text", "text": text}]} | fields


def claude(*messages, **fields):
    known = {"uuid": "claude-1", "name": "Trip", "created_at": "2026-03-01T09:00:00Z"}
    return known | {"chat_messages": list(messages)} | fields


def as_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path
