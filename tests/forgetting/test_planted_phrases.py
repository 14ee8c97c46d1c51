"""Plants marked phrases by every way in, forgets or erases some, and then looks everywhere."""

import json
import random
from dataclasses import dataclass

import pytest

from lan_memory import Caller
from lan_memory.runtime.data_dir import file_names, listed_place
from tests.forgetting.test_erasing import merge
from tests.support.entries import erase_chat, purge, remember

# The record of a merge goes when one of its sources does, and the trash is in the record.
MAY_CHANGE = {"kept": {"history.jsonl"}, "forgotten": {"memory.jsonl"}}


def originals(bench, word):
    """The files that hold it, but for copies, which an erasure may have made again."""
    copies = ("chats/prompts/", "index/", "backups/")
    return {name for name in bench.holding(word) if not name.startswith(copies)}


@dataclass
class Planted:
    """`words` are the marks that must go together. `entry` or `chat` is what takes them."""

    words: list[str]
    chat: str = ""
    entry: str = ""
    is_searchable: bool = True


class Garden:
    def __init__(self, bench, seed, folder):
        self.bench, self.random, self.folder, self.count = bench, random.Random(seed), folder, 0

    def mark(self):
        self.count += 1
        return f"zq{''.join(self.random.choices('bcdfghjklm', k=6))}{self.count}x"

    def phrase(self, mark):
        form = self.random.choice(
            ["The locker holds {} now", "我的柜子里放着 {} 这件东西", '"{}" is kept\nsafe']
        )
        return form.format(mark)

    def chat(self):
        return f"chat {self.count}"

    def by_turn(self):
        said, felt = self.mark(), self.mark()
        self.bench.turn(self.phrase(said), chat=self.chat(), mood=f"curious about {felt}")
        return [Planted([said, felt], self.chat())]

    def by_tool(self):
        said, saved, felt, focus = (self.mark() for _ in range(4))
        fact = {"content": self.phrase(saved), "kind": self.random.choice(["profile", "note"])}
        calls = ("lan_remember", fact), ("lan_focus", {"text": focus})
        chat = self.chat()
        _, results = self.bench.turn(
            self.phrase(said), "Kept.", *calls, chat=chat, project=chat, mood=felt
        )
        return [Planted([said, saved, felt, focus], chat, results[0]["id"])]

    def by_learning(self):
        said, summed, shared = self.mark(), self.mark(), self.mark()
        text = f"My bicycle is named {said}"
        fact = {"message": 1, "quote": text, "content": text, "kind": "profile"}
        bond = {"message": 1, "kind": "promise", "quote": shared, "content": f"{shared} later"}
        self.bench.lan.learn()
        self.bench.use_model({"facts": [fact], "summary": summed, "bond": [bond]})
        self.bench.turn(text, f"{shared} later", chat=self.chat())
        self.bench.lan.learn()
        self.bench.lan.models.given = None
        [entry] = (e for e in self.bench.store.entries("memory") if said in e.content)
        return [Planted([said, summed, shared], self.chat(), entry.id)]

    def by_merge(self):
        mine, theirs = self.mark(), self.mark()
        save = ("lan_remember", {"content": self.phrase(theirs)})
        ids = [remember(self.bench.lan, self.phrase(mine))]
        ids.append(self.bench.turn("News", "Kept.", save, chat=self.chat())[1][0]["id"])
        merge(self.bench, self.random.sample(ids, 2), f"Both {mine} and {theirs} are there")
        return [Planted([mine]), Planted([theirs], self.chat(), is_searchable=False)]

    def by_update(self):
        first, added = self.mark(), self.mark()
        update = {
            "id": remember(self.bench.lan, self.phrase(first)),
            "content": f"{first} and {added} too",
        }
        self.bench.turn("More news", "Kept.", ("lan_update", update), chat=self.chat())
        return [Planted([first]), Planted([added], self.chat(), is_searchable=False)]

    def by_import(self):
        said = self.mark()
        message = {"sender": "human", "uuid": said[:-1], "text": self.phrase(said)}
        chat = {"uuid": self.chat(), "name": "Old", "created_at": "2025-01-02T03:04:05Z"}
        path = self.folder / "conversations.json"
        path.write_text(json.dumps([chat | {"chat_messages": [message]}]), "utf-8")
        importer = self.bench.lan.importer
        importer.apply(importer.preview(path), Caller())
        return [Planted([said], self.bench.search(said)[0]["session"])]

    def by_branch(self):
        [parent], said = self.by_turn(), self.mark()
        self.bench.turn(self.phrase(said), chat=self.chat(), parent=parent.chat)
        return [parent, Planted([said], self.chat())]

    def plant(self):
        ways = [getattr(self, name) for name in dir(self) if name.startswith("by_")]
        ways += self.random.choices(ways, k=4)
        self.random.shuffle(ways)
        return [planted for way in ways for planted in way()]

    def settle(self, planted):
        """Keep, forget or erase it. Returns which, and the backups that the result names."""
        lan, fate = self.bench.lan, self.random.choice(["kept", "forgotten", "erased"])
        if (
            fate == "kept"
            or not planted.chat
            or (fate == "forgotten" and not planted.is_searchable)
        ):
            return "kept", []
        if fate == "erased" and (not planted.is_searchable or self.random.random() < 0.5):
            return fate, erase_chat(lan, planted.chat, memories=True)["backups"]
        keyword = planted.entry or planted.words[0]
        call = ("lan_forget", {"keyword": keyword})
        _, [result] = self.bench.turn(
            f"Drop {planted.words[0]}", "Gone.", call, chat=f"ask {keyword[-4:]}"
        )
        return fate, purge(lan, *result["trashIds"])["backups"] if fate == "erased" else []


@pytest.mark.parametrize("seed", range(4))
def test_each_phrase_meets_its_fate_and_no_other(bench, tmp_path, seed):
    garden = Garden(bench, seed, tmp_path)
    planted = garden.plant()
    backup = bench.lan.backups.create()
    open_chat = "open"
    bench.told("locker 柜子 bicycle", chat=open_chat)
    everything = {word: originals(bench, word) for each in planted for word in each.words}
    fates = [(each, *garden.settle(each)) for each in planted]
    files = {word: set(bench.holding(word)) for word in everything}  # Before they are asked for.

    for each, fate, backups in fates:
        project = each.chat if each.entry else None
        prompts = bench.told(" ".join(each.words), project=project) + bench.told(
            "locker", open_chat
        )
        for word in each.words:
            holding = {name for name in files[word] if not name.startswith("backups/")}
            if fate == "erased":
                assert (holding, backups) == (set(), [backup.name]), word
            else:
                assert everything[word] - MAY_CHANGE[fate] <= holding, (fate, word)
            assert fate == "kept" or word not in prompts, (fate, word)
        assert fate != "kept" or each.words[0] in prompts, each
    assert {fate for _, fate, _ in fates} == {"kept", "forgotten", "erased"}
    assert [name for name in file_names(bench.root) if not listed_place(name)] == []
    assert bench.lan.faults.all() == []
