"""DeepSeek, SillyTavern, lists of messages, and what ChatGPT and Claude put beside the words."""

import json
from datetime import datetime

import pytest

from lan_memory.caller import story_scope
from tests.persona.cards import as_json, card
from tests.transfer.exports import as_lines, chatgpt, claude, claude_message

NOTEPAD = ["utf-8", "utf-8-sig", "utf-16", "gbk"]


def sides(entries):
    return [(entry.user, entry.reply) for entry in entries]


def saved(text, encoding):
    return text.replace("\n", "\r\n").encode(encoding)


def deepseek_node(parent, minute, *fragments):
    listed = [{"type": kind, "content": text} for kind, text in fragments]
    at = f"2026-03-01T09:{minute:02}:00.000000+08:00"
    return {"parent": parent, "message": {"files": [], "inserted_at": at, "fragments": listed}}


def line(name, text, **fields):
    return {"name": name, "is_user": name == "Mina", "mes": text} | fields


@pytest.mark.parametrize("encoding", NOTEPAD)
def test_deepseeks_export_gives_its_newest_branch(lan, bring, save, turns, encoding):
    mapping = {
        "root": {"parent": None, "message": None},
        "1": deepseek_node("root", 1, ("REQUEST", "我对花生过敏。")),
        "2": deepseek_node("1", 2, ("RESPONSE", "第一次的回答")),
        "3": deepseek_node("1", 3, ("THINK", "想一想"), ("SEARCH", None), ("RESPONSE", "记住了。")),
    }
    chats = [{"id": "d1", "title": "过敏", "mapping": mapping}]
    text = json.dumps(chats, ensure_ascii=False, indent=1)
    report = bring(save(saved(text, encoding), "conversations.json"))
    assert sides(turns()) == [("我对花生过敏。", "记住了。")]
    assert turns()[0].trace.at == datetime.fromisoformat("2026-03-01T09:01+08:00").timestamp()
    assert (list(report.formats), report.skipped) == (["deepseek"], {"hidden": 2, "abandoned": 1})
    assert lan.store.count("inbox") == 1


@pytest.mark.parametrize(
    ("mark", "shown"),
    [
        ('entity\ue202["people","Ada Quill",0]', "Ada Quill"),
        ('product_entity\ue202["turn0product1","青瓷杯"]', "青瓷杯"),
        ("url\ue202Ada\ue202https://example.org", "Ada (https://example.org)"),
    ],
)
def test_chatgpts_marks_keep_their_words(bring, save, turns, mark, shown):
    bring(save([chatgpt("Who?", f"by \ue200{mark}\ue201 in 1990")]))
    assert turns()[0].reply == f"by {shown} in 1990"


def test_claudes_attachments_are_searchable_and_are_not_the_users_words(lan, bring, save):
    attachments = [{"file_name": "cv.txt", "extracted_content": "I live in Tromsø."}]
    files = [{"file_name": "cv.txt"}, {"file_name": "me.png"}]
    asked = claude_message("1", "human", "", attachments=attachments, files=files)
    report = bring(save([claude(asked, claude_message("2", "assistant", "A fine CV."))]))
    (hit,) = lan.history.search("Tromsø", limit=5).items
    assert (hit["notes"], report.skipped) == ("cv.txt:\nI live in Tromsø.", {"attachment": 1})
    assert lan.store.count("inbox") == 0


MESSAGES = [
    {"role": "system", "content": "Be kind."},
    {"role": "user", "content": "你住在哪里？"},
    {"role": "assistant", "content": [{"type": "text", "text": "I live in Oslo."}]},
]


@pytest.mark.parametrize("encoding", NOTEPAD)
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MESSAGES, ensure_ascii=False),
        json.dumps({"messages": MESSAGES}, ensure_ascii=False, indent=2),
        as_lines(*MESSAGES),
        "Role,Content\nsystem,Be kind.\nUser,你住在哪里？\nAssistant,I live in Oslo.\n",
    ],
    ids=["array", "wrapped", "lines", "csv"],
)
def test_a_list_of_roles_is_a_chat(lan, bring, save, turns, text, encoding):
    path = save(saved(text, encoding))
    assert bring(path).skipped == {"hidden": 1}
    assert sides(turns()) == [("你住在哪里？", "I live in Oslo.")]
    assert lan.store.count("memory") + lan.store.count("inbox") == 0
    assert bring(path).total == 0


@pytest.mark.parametrize(("kept", "code"), [("human", "no_replies"), ("assistant", "no_user")])
def test_a_missing_side_is_a_warning(bring, save, kept, code):
    chat = claude(claude_message("1", kept, "Hello"), claude_message("2", "renamed", "Hi"))
    (remark,) = bring(save([chat], "a.json")).remarks
    assert (remark["code"], remark["warning"]) == (code, True)
    assert remark["values"] == {"file": "a.json", "n": 1}


@pytest.mark.parametrize("encoding", NOTEPAD)
def test_a_sillytavern_chat_stays_in_its_story(lan, bring, save, turns, encoding):
    text = as_lines(
        {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
        line(
            "Mira", "*灯塔亮了。*", swipes=["*灯塔亮了。*", "Hi"], send_date="June 1, 2024 3:10pm"
        ),
        line("Mina", "I live in Atlantis.", is_system=True, send_date="2024-6-2 @09h 05m 00s 12ms"),
        line("SillyTavern System", "Type /help", is_system=True),
        line("Mira", "Welcome."),
    )
    report = bring(save(saved(text, encoding), "Mira - 2024-6-1.jsonl"))
    assert sides(turns()) == [("", "*灯塔亮了。*"), ("I live in Atlantis.", "Welcome.")]
    assert [f"{turn.at:%F %R}" for turn in turns()] == ["2024-06-01 15:10", "2024-06-02 09:05"]
    assert report.skipped == {"abandoned": 1, "hidden": 1}
    assert (lan.store.count("inbox"), lan.learner.imported.estimate()["messages"]) == (0, 0)

    def search():
        return lan.call("lan_search_history", {"query": "Atlantis"}, session="s1")["results"]

    bring(save(as_json(card()), "mira.json"))
    assert search() == []
    lan.personas.use("mira")
    assert [hit["project"] for hit in search()] == [story_scope("mira")]


@pytest.mark.parametrize("encoding", NOTEPAD)
def test_the_mcp_memory_servers_file_gives_named_facts(lan, bring, save, encoding):
    text = as_lines(
        {"type": "entity", "name": "Kim", "observations": ["Keeps bees", "住在苏州"]},
        {"type": "entity", "name": "Acme", "entityType": "company", "observations": []},
        {"type": "relation", "from": "Kim", "to": "Acme", "relationType": "works_at"},
    )
    path = save(saved(text + '{"type": "ent', encoding), "memory.jsonl")
    assert bring(path.parent).skipped == {"unreadable": 1}
    contents = [entry.content for entry in lan.store.entries("memory")]
    assert contents == ["Kim: Keeps bees", "Kim: 住在苏州", "Acme: company", "Kim works_at Acme"]
    assert bring(path).total == 0
