import json
import tracemalloc
from datetime import UTC, date, datetime

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import InvalidInputError
from lan_memory.transfer import json_stream
from tests.support.entries import purge
from tests.transfer.exports import (
    START,
    chatgpt,
    chatgpt_tree,
    claude,
    claude_message,
    node,
    write_zip,
)

BRANCHED = [
    node("ask", "root", "user", "Which moss likes shade?"),
    node("new", "ask", "assistant", "Fern moss.", START + 90),
    node("old", "ask", "assistant", "A first attempt.", START + 30),
]


def sides(entries):
    return [(entry.user, entry.reply) for entry in entries]


def local_minute(seconds):
    return datetime.fromtimestamp(seconds).replace(second=0, microsecond=0)


def test_the_visible_thread_is_rebuilt_from_parents_with_its_dates(bring, save, turns):
    later = [
        node("thanks", "new", "user", "And in the sun?", START + 86_400),
        node("end", "thanks", "assistant", "银叶真藓。", None),
    ]
    report = bring(save([chatgpt_tree([*later, *BRANCHED], current_node="end")]))
    assert sides(turns()) == [
        ("Which moss likes shade?", "Fern moss."),
        ("And in the sun?", "银叶真藓。"),
    ]
    assert [turn.at for turn in turns()] == [local_minute(START), local_minute(START + 86_400)]
    assert (report.added["chats"], report.added["turns"]) == (1, 2)
    assert report.skipped == {"abandoned": 1}
    assert list(report.formats) == ["chatgpt"]


@pytest.mark.parametrize("current", [None, "gone"])
def test_with_no_current_node_the_newest_leaf_is_taken(bring, save, turns, current):
    bring(save([chatgpt_tree(BRANCHED, current_node=current)]))
    assert [turn.reply for turn in turns()] == ["Fern moss."]


def test_a_cycle_ends_the_thread(bring, save, turns):
    bring(save([chatgpt_tree([node("a", "b", "user", "Q"), node("b", "a", "assistant", "A")])]))
    assert sides(turns()) == [("Q", "A")]


def test_only_dialogue_is_kept(bring, save, turns):
    voice = {"content_type": "audio_transcription", "text": "What is this plant?"}
    nodes = [
        node("0", "root", "system", "Be helpful."),
        node("1", "0", "user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        node("2", "1", "user", "", content={"content_type": "user_editable_context"}),
        node("3", "2", "user", [{"content_type": "image_asset_pointer"}, voice]),
        node("4", "3", "assistant", "search()", recipient="web"),
        node("5", "4", "tool", "Results"),
        node("6", "5", "assistant", "A fern.\ue200cite\ue202turn0search1\ue201"),
    ]
    private = chatgpt("Keep this out", chat="private", is_do_not_remember=True)
    report = bring(save([chatgpt_tree(nodes), private, 7]))
    assert sides(turns()) == [("What is this plant?", "A fern.")]
    assert report.skipped == {
        "hidden": 5,
        "attachment": 1,
        "private": 1,
        "unreadable": 1,
        "markup": 1,
    }


def test_claude_joins_text_blocks_and_leaves_out_reasoning(bring, save, turns):
    blocks = [
        {"type": "thinking", "thinking": "Hmm"},
        {"type": "text", "text": "Take the train."},
        {"type": "tool_use", "name": "search"},
        {"type": "text", "text": "It takes two hours."},
    ]
    messages = [
        claude_message("1", "human", "How do I get to Graz?", content=[]),
        claude_message("2", "assistant", "Hmm. Not supported.", content=blocks, created_at=None),
    ]
    report = bring(save([claude(*messages)], "conversations.json"))
    assert sides(turns()) == [("How do I get to Graz?", "Take the train.\n\nIt takes two hours.")]
    assert turns()[0].at == local_minute(datetime(2026, 3, 1, 9, 30, tzinfo=UTC).timestamp())
    assert list(report.formats) == ["claude"]


def test_claude_follows_the_current_leaf(bring, save, turns):
    messages = [
        claude_message("1", "human", "Q", parent_message_uuid="00000000-0000"),
        claude_message("2", "assistant", "Kept", parent_message_uuid="1"),
        claude_message("3", "assistant", "Dropped", parent_message_uuid="1"),
    ]
    bring(save([claude(*messages, current_leaf_message_uuid="2")]))
    assert sides(turns()) == [("Q", "Kept")]


def test_split_files_are_searchable_and_propose_facts(lan, bring, tmp_path):
    members = {
        "export/conversations-000.json": [chatgpt("I am allergic to peanuts.", "I live in Oslo.")],
        "export/conversations-001.json": [chatgpt("季度预算怎么做", "先列支出", chat="chat-2")],
        "export/user.json": {"email": "someone@example.org"},
        "export/chat.html": "<html>",
    }
    report = bring(write_zip(tmp_path / "download", members))
    assert (report.added["chats"], report.skipped["other_file"]) == (2, 2)
    (hit,) = lan.history.search("预算", limit=5).items
    assert (hit["reply"], hit["imported"]) == ("先列支出", True)
    assert [entry.content for entry in lan.store.entries("inbox")] == ["I am allergic to peanuts"]
    assert lan.store.count("memory") == 0


def test_a_folder_of_zips_is_one_import(bring, tmp_path):
    for number in range(2):
        chat = claude(claude_message("1", "human", "Q"), uuid=f"chat-{number}")
        write_zip(tmp_path / "zips" / f"conversations-00{number}.zip", {"c.json": [chat]})
    assert bring(tmp_path / "zips").added["chats"] == 2


def test_a_repeat_adds_nothing_and_a_newer_export_adds_only_new_turns(bring, save, turns, snapshot):
    first = save([chatgpt("I live in Porto.", "Noted.")])
    bring(first)
    before = snapshot()
    again = bring(first)
    assert (again.total, again.operation, again.skipped) == (0, None, {"present": 1})
    assert snapshot() == before
    bring(save([chatgpt("I live in Porto.", "Noted.", "Any parks?", "Serralves.")]))
    assert [turn.user for turn in turns()] == ["I live in Porto.", "Any parks?"]


def test_one_undo_takes_back_history_and_proposals(lan, bring, save, snapshot):
    path = save([chatgpt("I live in Porto.", "Noted.")])
    added = bring(path).added
    lan.changes.undo()
    assert snapshot() == {}
    assert lan.history.search("Porto", limit=5).total == 0
    assert bring(path).added == added == {"turns": 1, "chats": 1, "inbox": 1}


def test_imported_chats_outlast_retention(lan, bring, save, turns):
    bring(save([chatgpt("An old question", "An old answer")]))
    lan.config.save({"journal_days": 1})
    lan.journal.expire(date.max)
    assert len(turns()) == 1


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_repeat_does_not_bring_back_purged_text(lan, bring, save, snapshot, is_accepted):
    path = save([chatgpt("I live in Porto.", "Noted.")])
    bring(path)
    ids = list(lan.store.ids("inbox"))
    purge(lan, *(lan.inbox.accept(ids, Caller()).ids if is_accepted else ids))
    assert bring(path).total == 0
    assert not any(b"Porto" in data for data in snapshot().values())


def test_a_long_message_is_kept_whole(lan, bring, save, turns):
    reply = " ".join(f"word{number}" for number in range(5000))
    path = save([chatgpt("苔" * 20_000, reply)])
    assert bring(path).added["turns"] == 1
    assert "".join(turn.user for turn in turns()) == "苔" * 20_000
    assert " ".join(turn.reply for turn in turns()).strip() == reply
    assert lan.history.search("4999", limit=5).total == 1
    assert bring(path).total == 0


def test_secrets_are_masked_in_every_turn_and_in_the_preview(bring, save, data_dir):
    texts = "My password is hunter2x9", "OK", "Is it strong?", "hunter2x9 is weak."
    report = bring(save([chatgpt(*texts, title="About hunter2x9")]))
    assert list(report.secrets) == ["password"]
    assert "hunter2x9" not in json.dumps(report.as_dict())
    assert not any(b"hunter2x9" in p.read_bytes() for p in data_dir.rglob("*") if p.is_file())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_across_windows(bring, save, turns, monkeypatch, encoding):
    monkeypatch.setattr(json_stream, "_WINDOW", 7)
    chats = [chatgpt(f"问题 {n} ] \ude00", "好 😀", chat=f"c{n}") for n in range(5)]
    bring(save(json.dumps(chats, indent=1).encode(encoding)))
    assert sides(turns()) == [(f"问题 {n} ] ?", "好 😀") for n in range(5)]


@pytest.mark.parametrize("cut", [1, 40])
def test_an_export_that_is_cut_short_adds_nothing(bring, save, snapshot, cut):
    text = json.dumps([chatgpt("Q", "A"), chatgpt("Q", "A", chat="chat-2")])
    with pytest.raises(InvalidInputError, match="cut short"):
        bring(save(text[:-cut]))
    assert snapshot() == {}


def test_memory_does_not_grow_with_the_export(lan, save):
    lan.config.save({"secrets": "off", "inbox": "off"})
    path = save([chatgpt("Q", ("w" * 999 + " ") * 100, chat=f"c{n}") for n in range(300)])
    importer, heard = lan.importer, []
    tracemalloc.start()
    try:
        plan = importer.preview(path, lambda *progress: heard.append(progress))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    size = path.stat().st_size
    assert plan.report.added["chats"] == 300
    assert peak < size / 3
    assert heard == sorted(heard) and heard[0][1] < size and heard[-1] == ("reading", size, size)
