import base64

import pytest

from lan_memory.caller import Caller
from lan_memory.persona.packs import pack
from tests.persona.cards import as_png, card, entry, text_chunk
from tests.support.scripted_model import Reply, ScriptedModel


def upload(api, data):
    return api.post("/persona/import", json={"data": base64.b64encode(data).decode()})


def user_files(data_dir):
    files = (path for path in data_dir.rglob("*") if path.is_file() and "index" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_the_old_plugins_calls_work_on_its_data(legacy_dir, api, lan):
    before = api.get("/persona").json()
    assert before["soul"].startswith("## 阿砚")

    answer = api.put("/persona", json={"soul": "Hi {{guest}}", "moodContract": 7})

    assert answer.json()["ok"] is True
    assert api.get("/persona").json()["moodContract"] == before["moodContract"]
    assert lan.prompt().startswith("Hi {{guest}}")


def test_bad_requests_change_nothing(api):
    headers = {"Content-Type": "application/json"}
    for body in ("{", "null", "[]"):
        assert api.put("/persona", content=body, headers=headers).status_code == 400
    assert api.put("/persona", json={"soul": "x", "revision": "stale"}).status_code == 409
    assert api.put("/persona", json={"soul": "x", "id": "nobody"}).status_code == 404
    assert api.post("/persona", json={}).status_code == 405
    assert api.post("/persona/import", json={"data": "不是"}).status_code == 400
    assert "no character card" in upload(api, as_png()).json()["error"]

    assert api.get("/persona").json()["soul"] == pack("lan", "en").soul


def test_a_personas_life_from_creation_to_an_undone_deletion(api, lan, cli):
    made = api.post("/personas", json={"name": "阿砚", "soul": "one"}).json()["persona"]
    api.post("/persona/use", json={"id": made["id"]})
    api.put("/persona", json={"soul": "two", "revision": made["revision"]})
    assert [old["soul"] for old in api.get("/persona/versions").json()["items"]] == ["one"]
    assert api.post("/persona/reset").status_code == 400

    api.delete("/personas", params={"id": made["id"]})
    listing = api.get("/personas").json()
    assert (listing["active"], len(listing["items"]), listing["faults"]) == ("lan", 2, [])

    cli("undo")
    assert api.get("/persona", params={"id": "阿砚"}).json()["soul"] == "two"


def test_a_large_card_is_imported_and_its_lore_comes_once_a_chat(api, lan):
    book = {"entries": [entry(["reef"], "A boat lies on the reef.")]}
    picture = as_png((b"prVt", bytes(3_000_000)), text_chunk(card(character_book=book)))

    mira = upload(api, picture).json()["persona"]
    api.post("/persona/use", json={"id": mira["id"]})

    chat = Caller(session="a")
    turns = [lan.begin_turn(chat, text) for text in ("hello", "the reef?", "that reef again")]
    assert "Mira keeps the lighthouse for User." in turns[0].head
    assert ["A boat lies" in turn.note for turn in turns] == [False, True, False]
    assert len({(turn.head, turn.tail) for turn in turns}) == 1
    assert api.get("/persona/export").json()["data"]["scenario"] == "A storm is near."


def test_try_shows_the_exact_prompt_and_why_each_memory_is_in_it(api, lan):
    lan.config.save({"profile_bytes": 0})
    lan.call("lan_pin", {"tag": "名字", "content": "叫我小满"})
    lan.call("lan_pin", {"tag": "long", "content": "长" * 1500})
    lan.call("lan_remember", {"content": "The staging database listens on port 8443"})
    message = "Which port does the staging database use?"

    tried = api.post("/persona/try", json={"message": message}).json()

    assert tried["prompt"] == lan.prompt(message)
    assert tried["bytes"] == len(tried["prompt"].encode())
    assert all(part["bytes"] == len(part["text"].encode()) for part in tried["parts"])
    assert [line[:8] for line in tried["leftOut"]] == ["- [long]"]
    [memory] = tried["memories"]
    assert "8443" in memory["content"] and "staging" in memory["reason"]
    assert (tried["model"], tried["reply"], tried["error"]) == (None, None, None)


@pytest.mark.parametrize("status", [200, 500])
def test_try_asks_the_model_with_the_draft_and_stores_nothing(status, api, lan, data_dir):
    reply = Reply("<mood>\nVibe: calm\n</mood>\nAhoy.", status=status)
    with ScriptedModel(fallback=lambda _: reply) as model:
        lan.config.save({"model": "openai/scripted", "api_base": model.url})
        before = user_files(data_dir)

        tried = api.post("/persona/try", json={"message": "Hi", "soul": "A pirate."}).json()

    assert tried["prompt"].startswith("A pirate.")
    assert (model.requests[0].system, model.requests[0].tool_names) == (tried["prompt"], [])
    assert user_files(data_dir) == before
    if status == 200:
        assert (tried["reply"]["text"], tried["reply"]["mood"]["vibe"]) == ("Ahoy.", "calm")
    else:
        assert tried["reply"] is None and "failed" in tried["error"]
