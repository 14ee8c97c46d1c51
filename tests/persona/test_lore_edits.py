"""Reading, editing and removing lore, and importing over what is there."""

import base64

import pytest

from lan_memory.caller import Caller
from tests.persona.cards import as_json, card, entry, world

MIRA = card(character_book={"entries": [entry(["reef"], "A boat. " * 1500, comment="Reef")]})
ISLES = world({"key": ["tide"], "content": "It turns at six."}, {"key": ["灯"], "content": "鲸油"})


def upload(api, value, **fields):
    data = base64.b64encode(as_json(value)).decode()
    return api.post("/persona/import", json={"data": data, **fields}).raise_for_status().json()


def listed(api, persona="mira", **query):
    return api.get("/persona/lore", params={"id": persona, **query}).json()["items"]


def target(item):
    return {"id": "mira", "entry": item["entry"], "revision": item["revision"]}


@pytest.fixture(autouse=True)
def mira(api):
    upload(api, MIRA)


def test_a_lorebook_joins_the_persona_that_is_named_and_can_be_taken_away(api, lan):
    added = upload(api, ISLES, id="mira")

    assert (added["lorebook"], added["known"], added["persona"]["loreCount"]) == (True, False, 3)
    assert listed(api, "lan") == []
    assert [item["content"] for item in listed(api, query="燈")] == ["鲸油"]
    again = upload(api, ISLES, id="mira")
    assert (again["known"], again["operation"]) == (True, None)

    removed = api.delete("/persona/lorebooks", params={"id": "mira"}).json()
    assert [item["title"] for item in listed(api)] == ["Reef"]
    assert api.delete("/persona/lorebooks", params={"id": "mira"}).status_code == 404
    lan.changes.undo(removed["operation"])
    assert len(listed(api)) == 3


def test_a_newer_copy_of_a_lorebook_brings_its_entries_new_options(api):
    for chance in (10, 90):
        upload(api, world({"key": ["tide"], "content": "Six.", "probability": chance}))

    assert [item["probability"] for item in listed(api, "lan")] == [90]


def test_an_edit_reaches_the_chat_the_export_and_a_copy_and_records_little(api, lan):
    [item], record = listed(api), lan.data_dir / "history.jsonl"
    size, changes = record.stat().st_size, {"content": "A wreck.", "keys": ["shoal", " "]}

    edit = api.patch("/persona/lore", json=target(item) | changes).json()

    lan.personas.use("mira")
    assert "A wreck." in lan.prompt("the shoal") and "A wreck." not in lan.prompt("the reef")
    [row] = api.get("/persona/export").json()["data"]["character_book"]["entries"]
    assert (row["content"], row["keys"], row["comment"]) == ("A wreck.", ["shoal"], "Reef")
    assert record.stat().st_size - size < 1000
    lan.persona_editor.copy(Caller(), "mira", "Nora")
    lan.changes.undo(edit["operation"])
    assert listed(api) == [item]
    assert listed(api, "nora")[0]["content"] == "A wreck."


def test_a_stale_or_useless_edit_is_refused(api):
    [item] = listed(api)
    for changes in ({"content": " "}, {"keys": []}, {"content": "x" * 70_000}):
        assert api.patch("/persona/lore", json=target(item) | changes).status_code == 400
    assert api.patch("/persona/lore", json=target(item) | {"entry": "x"}).status_code == 404
    assert listed(api) == [item]

    api.patch("/persona/lore", json=target(item) | {"enabled": False}).raise_for_status()

    assert api.patch("/persona/lore", json=target(item) | {"title": "x"}).status_code == 409
    assert api.delete("/persona/lore", params=target(item)).status_code == 409


def test_a_removed_entry_stays_out_through_the_trash_until_its_book_is_imported_again(api, lan):
    upload(api, ISLES, id="mira")
    reef, tide, lamp = listed(api)
    api.patch("/persona/lore", json=target(lamp) | {"content": "煤油"})
    for item in (reef, tide):
        api.delete("/persona/lore", params=target(item)).raise_for_status()

    lan.persona_editor.delete(Caller(), "mira")
    lan.persona_trash.restore(Caller(), "mira")

    assert [item["content"] for item in listed(api)] == ["煤油"]
    assert "A boat" not in api.get("/persona/export", params={"id": "mira"}).text
    upload(api, ISLES, id="mira")
    assert [item["content"] for item in listed(api)] == ["It turns at six.", "煤油"]


@pytest.mark.parametrize("part", ["soul", "lore"])
def test_a_card_imported_over_its_edited_copy_says_so_and_can_be_reset(api, cli, tmp_path, part):
    before = listed(api)
    assert upload(api, MIRA)["note"] == ""
    if part == "soul":
        api.put("/persona", json={"id": "mira", "soul": "mine"})
    else:
        api.delete("/persona/lore", params=target(before[0]))
    (tmp_path / "mira.json").write_bytes(as_json(MIRA))

    again, said = upload(api, MIRA), cli("import", "mira.json", "--yes")

    assert (again["known"], again["operation"], again["persona"]["edited"]) == (True, None, True)
    assert "persona reset mira" in again["note"]
    assert "persona reset mira" in said.stdout + said.stderr
    reset = api.post("/persona/reset", json={"id": "mira"}).json()
    assert reset["operation"] and not reset["persona"]["edited"]
    assert listed(api) == before
