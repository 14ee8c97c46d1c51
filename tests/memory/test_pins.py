import json

import pytest

from lan_memory import Caller
from lan_memory.errors import ConflictError, NotFoundError
from tests.support.entries import contents, layer_bytes, pin


def replace(lan, tag, content, old):
    return lan.call("lan_pin", {"tag": tag, "content": content, "replaces": old})


def trash(lan):
    return [change.entry.content for change in lan.trash.items()]


def test_a_pin_leaves_the_others_with_its_tag_and_names_them(lan):
    assert pin(lan, "过敏", "青霉素") == {"ok": True, "reason": ""}
    result = pin(lan, "过敏", "女儿对花生过敏")
    assert [other["content"] for other in result["sameTag"]] == ["青霉素"]
    assert "replaces" in result["note"]
    assert "[过敏] 青霉素" in lan.prompt()
    assert "[过敏] 女儿对花生过敏" in lan.prompt()


@pytest.mark.parametrize("name", ["id", "call me sam", "[name] Call me Sam.", "name"])
def test_a_named_pin_gives_up_its_place_and_goes_to_the_trash(lan, data_dir, name):
    pin(lan, "name", "Call me Sam.")
    pin(lan, "units", "Metric")
    before, old = layer_bytes(data_dir), next(lan.store.entries("pinned"))
    result = replace(lan, "name", "Call me Samira.", old.id if name == "id" else name)
    assert result["replaced"] == "Call me Sam."
    assert (contents(lan, "pinned"), trash(lan)) == (["Call me Samira.", "Metric"], [old.content])
    lan.changes.undo()
    assert layer_bytes(data_dir) == before


def test_a_replaced_pin_is_not_forgotten(lan):
    chat = Caller(session="chat")
    lan.begin_turn(chat, "I take my coffee black")
    lan.call("lan_pin", {"tag": "coffee", "content": "Takes coffee black"}, chat)
    lan.end_turn(chat, 1, "I take my coffee black", "Noted.")
    lan.begin_turn(chat, "thanks")
    replace(lan, "coffee", "Takes coffee with milk", "coffee")
    assert lan.history.search("coffee", limit=5).total == 1
    assert not lan.changes.was_removed("Takes coffee black")
    assert "Takes coffee black" in lan.begin_turn(chat, "hello").note
    lan.call("lan_restore", {"keyword": "black"})
    assert sorted(contents(lan, "pinned")) == ["Takes coffee black", "Takes coffee with milk"]


def test_the_model_can_correct_a_pin_after_it_has_seen_the_other(lan):
    pin(lan, "dose", "5 mg")
    (other,) = pin(lan, "dose", "10 mg")["sameTag"]
    assert "sameTag" not in replace(lan, "dose", "10 mg", other["id"])
    assert (contents(lan, "pinned"), trash(lan)) == (["10 mg"], ["5 mg"])


def test_a_pin_that_is_updated_by_its_id_goes_to_the_trash_too(lan):
    pin(lan, "dose", "5 mg")
    lan.call("lan_update", {"id": next(lan.store.entries("pinned")).id, "content": "10 mg"})
    assert (contents(lan, "pinned"), trash(lan)) == (["10 mg"], ["5 mg"])


def test_a_program_can_always_replace_by_tag(lan):
    for status in ("red", "green", "green", "red"):
        replace(lan, "build [main]", status, "build [main]")
        assert contents(lan, "pinned") == [status]


def test_a_name_that_fits_no_pin_or_several_saves_nothing(lan):
    pin(lan, "allergy", "Penicillin")
    pin(lan, "allergy", "Daughter: peanuts")
    with pytest.raises(ConflictError, match=r"2 pins.*Penicillin"):
        replace(lan, "allergy", "Shellfish", "allergy")
    with pytest.raises(NotFoundError, match="nothing was saved"):
        replace(lan, "allergy", "Shellfish", "Latex")
    assert contents(lan, "pinned") == ["Penicillin", "Daughter: peanuts"]


def test_rest_and_the_command_do_the_same(lan, api, cli):
    def post(**body):
        return api.post("/memory?layer=pinned", json={"tag": "t"} | body).json()

    first = post(content="one")
    assert post(content="two")["sameTag"] == [{"key": first["id"], "content": "one"}]
    assert post(content="three", replaces=first["id"])["replaced"] == "one"
    assert api.post("/memory", json={"content": "x", "replaces": "t"}).status_code == 400
    result = json.loads(cli("pin", "four", "--tag", "t", "--replaces", "two", "--json").stdout)
    assert [other["content"] for other in result["sameTag"]] == ["three"]
    assert (contents(lan, "pinned"), trash(lan)) == (["three", "four"], ["two", "one"])
