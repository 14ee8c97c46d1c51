import pytest

from lan_memory import Caller
from lan_memory.memory.fields import Fields
from tests.support.entries import contents, layer_bytes


def save(lan, content, chat, **fields):
    return lan.call("lan_remember", {"content": content, **fields}, session=chat)["id"]


def assert_one_entry_of_both(lan):
    (entry,) = lan.store.entries("memory")
    assert (entry.content, set(entry.tags), entry.cues) == ("Likes tea", {"a", "b"}, ["茶"])
    assert {origin.chat for origin in entry.origins} == {"first", "second"}


@pytest.mark.parametrize("way", ["trash", "undo"])
def test_an_entry_that_comes_back_joins_the_one_saved_meanwhile(lan, data_dir, way):
    old = save(lan, "Likes tea", "first", tags=["a"])
    forgetting = lan.forgetting.remove("memory", old, Caller()).operation
    save(lan, "Likes tea", "second", tags=["b"], cues=["茶"])
    before = layer_bytes(data_dir)
    back = (
        lan.trash.restore([old], Caller())[1]
        if way == "trash"
        else lan.changes.undo(forgetting).operation
    )
    assert_one_entry_of_both(lan)
    assert lan.trash.items() == []
    lan.changes.undo(back)
    assert layer_bytes(data_dir) == before


def test_two_equal_entries_in_the_trash_come_back_as_one(lan):
    for chat, fields in [("first", {"tags": ["a"]}), ("second", {"tags": ["b"], "cues": ["茶"]})]:
        lan.forgetting.remove("memory", save(lan, "Likes tea", chat, **fields), Caller())
    assert lan.call("lan_restore", {"keyword": "tea"})["restored"] == 1
    assert_one_entry_of_both(lan)


@pytest.mark.parametrize("correction", [True, False])
def test_an_entry_that_is_edited_to_equal_another_joins_it(lan, data_dir, correction):
    save(lan, "Likes tea", "first", tags=["a"], cues=["茶"])
    other, caller = save(lan, "Likes coffee", "second", tags=["b"]), Caller(session="second")
    before = layer_bytes(data_dir)
    saved = lan.memories.edit("memory", other, Fields("Likes tea"), caller, correction=correction)
    assert_one_entry_of_both(lan)
    assert (saved.duplicate, lan.trash.items()) == (True, [])
    lan.changes.undo()
    assert layer_bytes(data_dir) == before


def test_the_same_text_in_another_project_is_no_twin(lan):
    lan.memories.add("memory", Fields("Uses pnpm", scope="shop-1a2b3c4d"), Caller())
    lan.memories.edit("memory", save(lan, "Uses npm", "chat"), Fields("Uses pnpm"), Caller())
    assert contents(lan) == ["Uses pnpm", "Uses pnpm"]
