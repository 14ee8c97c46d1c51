"""Short ways to write and read entries in tests."""

import json

from lan_memory import Caller

LAYER_FILES = ("pinned.md", "memory.jsonl", "experience.jsonl")


def remember(lan, content, **arguments):
    return lan.call("lan_remember", {"content": content, **arguments})["id"]


def pin(lan, tag, content):
    return lan.call("lan_pin", {"tag": tag, "content": content})


def add_many(lan, contents, layer="memory"):
    with lan.store.change(Caller(), "import") as draft:
        return [draft.add(layer, {"content": content}) for content in contents]


def contents(lan, layer="memory"):
    return [entry.content for entry in lan.store.entries(layer)]


def rows_on_disk(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def layer_bytes(data_dir):
    paths = [data_dir / name for name in LAYER_FILES]
    return {path.name: path.read_bytes() if path.exists() else b"" for path in paths}


def purge(lan, *ids, trash=False):
    return lan.purging.apply(lan.purging.plan.entries(ids, trash=trash), Caller())


def erase_chat(lan, session, *, memories=False):
    return lan.purging.apply(lan.purging.plan.chat(session, memories=memories), Caller())


def restore(lan, path, **options):
    return lan.restores.restore(path, Caller(), **options)
