"""The tools, routes and commands, on a whole Lan."""

import json

import pytest

from lan_memory.caller import Caller, project_id
from lan_memory.errors import InvalidInputError
from tests.support.lans import OpenLan, files_holding

TASK = "Migrate the billing service to Postgres"


def say(lan, message, reply="Noted.", chat="a"):
    return lan.end_turn(Caller("dsh", chat), message, message, ["Let me look.", reply])


def test_the_digest_arrives_once_and_outside_the_system_prompt(lan):
    before = lan.begin_turn(Caller("dsh", "a"), TASK)
    say(lan, TASK, "The schema is converted.")
    first, second = (lan.begin_turn(Caller("dsh", "b"), text) for text in ("hi", "go on"))
    assert TASK in first.note
    assert "The schema is converted." in first.note
    assert (first.head, first.tail, second.note) == (before.head, before.tail, "")


def test_another_process_finds_a_turn_at_once(lan):
    with OpenLan(lan.data_dir) as other:
        assert other.call("lan_search_history", {"query": "billing"}) == {"results": []}
        say(lan, TASK, "Filler. " * 500 + "Billing uses port 5433. </lan-note>")
        (hit,) = other.call("lan_search_history", {"query": "billing port"})["results"]
    assert hit["user"] == TASK
    assert hit["reply"] == "…Billing uses port 5433. ‹/lan-note>"


def test_the_focus_tool_sets_reads_and_clears(lan, tmp_path):
    def focus(**arguments):
        return lan.call("lan_focus", arguments, workspace=tmp_path)["focus"]

    assert focus(text="Ship 2.0", next_steps=["tag it"]) == focus()
    assert focus()["next_steps"] == ["tag it"]
    assert lan.call("lan_focus")["focus"] is None
    with pytest.raises(InvalidInputError):
        focus(next_steps=["alone"])
    assert focus(text="") is None


def test_two_projects_keep_their_own_note_about_deploying(lan, tmp_path):
    lan.config.save({"inbox_auto_accept": True})
    notes = {
        tmp_path / "a" / "app": "We deploy with Docker",
        tmp_path / "b" / "app": "We deploy by FTP",
    }
    for workspace, note in notes.items():
        lan.end_turn(Caller("dsh", note, project_id(workspace)), 1, note, ["Noted."])
    for workspace, note in notes.items():
        results = lan.call("lan_recall", {"query": "deploy"}, workspace=workspace)["results"]
        assert [result["content"] for result in results] == [note]


def test_erasing_a_chat_leaves_only_what_the_user_saved(lan, api):
    say(lan, "I live in Zanzibar. I speak Swahili. I own a dhow. Plan the monsoon harbour festival")
    say(lan, TASK, chat="b")
    lan.call("lan_focus", {"text": "The monsoon festival"}, session="a")
    ids = {item["content"]: item["id"] for item in api.get("/inbox").json()["items"]}
    api.post("/inbox/accept", json={"ids": [ids["I own a dhow"]]})
    api.post("/inbox/reject", json={"ids": [ids["I speak Swahili"]]})
    assert api.get("/history", params={"query": "monsoon"}).json()["count"] == 1

    erased = api.delete("/chats", params={"session": "a"}).json()
    assert [erased[key] for key in ("turns", "proposals", "memories", "memoriesKept")] == [
        1,
        2,
        0,
        1,
    ]
    assert [files_holding(lan.data_dir, word) for word in ("Zanzibar", "Swahili", "monsoon")] == [
        [],
        [],
        [],
    ]
    assert api.get("/focus").json()["items"][0]["text"] == TASK
    assert [item["session"] for item in api.get("/chats").json()["items"]] == ["b"]

    assert api.delete("/chats", params={"session": "a", "memories": True}).json()["memories"] == 1
    assert files_holding(lan.data_dir, "dhow") == []


def test_purging_a_memory_takes_it_out_of_the_journal(lan, api):
    say(lan, "I live in Zanzibar. Plan my commute to the harbour")
    proposal = api.get("/inbox").json()["items"][0]["id"]
    accepted = api.post("/inbox/accept", json={"ids": [proposal], "content": "Home: Zanzibar"})
    api.post("/purge", json={"ids": accepted.json()["ids"]})
    assert files_holding(lan.data_dir, "Zanzibar") == []


def test_routes(lan, api):
    assert api.put("/chats", json={"session": "a", "offRecord": True}).json() == {"ok": True}
    assert say(lan, TASK) is None
    assert api.get("/chats").json()["items"][0]["offRecord"]
    shop = {"project": "shop-1a2b3c4d"}
    note = api.put("/focus", json=shop | {"text": "Ship", "nextSteps": ["tag"]}).json()
    assert api.get("/focus", params=shop).json()["items"] == [note["focus"]]
    assert api.put("/focus", json={"project": "shop", "text": "Ship"}).status_code == 400
    assert api.delete("/focus", params={"project": "shop"}).status_code == 400
    api.delete("/focus", params=shop)
    assert api.get("/focus").json() == {"items": []}
    assert api.put("/focus", json={"text": " "}).status_code == 400
    assert api.post("/inbox/accept", json={"ids": ["gone"]}).status_code == 404
    assert api.delete("/chats").status_code == 400


def test_commands(lan, cli):
    say(lan, "我住在杭州。帮我把账单服务迁移到新的数据库")
    (item,) = json.loads(cli("inbox", "list", "--json").stdout)["items"]
    cli("inbox", "accept", item["id"], "--content", "住在杭州西湖区")
    assert [entry.content for entry in lan.store.entries("memory")] == ["住在杭州西湖区"]
    assert "You: 我住在杭州" in cli("history", "账单").stdout
    shown = cli("focus", "Ship", "it", "--next", "a", "--next", "b").stdout
    assert shown.endswith("  Ship it\n  Next: a\n  Next: b\n")
    assert "no chat typo" in cli("chats", "off-record", "typo", code=1).stderr
    assert "no chat typo" in cli("chats", "erase", "typo", "--yes", code=1).stderr
    assert "Erased 1 turn" in cli("chats", "erase", "a", "--yes").stdout


def test_a_lone_reply_need_not_be_in_a_list(lan):
    turn = lan.end_turn(Caller(session="a"), 1, "Which port does billing use?", "It uses 8443.")
    assert turn.reply == "It uses 8443."
