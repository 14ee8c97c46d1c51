"""What a chat is really sent of a card's lore, and what Try says of it."""

import pytest

from lan_memory.caller import Caller
from lan_memory.persona.cards import read_card
from tests.persona.cards import as_json, card, entry
from tests.support.lans import files_holding

CHAT = Caller("dsh", "a")


@pytest.fixture
def use(lan):
    def use_card(*entries, **fields):
        value = card(character_book={"entries": entries}, **fields)
        return lan.personas.use(lan.persona_editor.import_card(read_card(as_json(value)), CHAT).id)

    return use_card


def test_constant_lore_and_the_characters_note_are_in_a_system_prompt_that_stays(lan, use):
    definition = "{{char}} was born {{roll:1000000}} tides ago. " + "她守着灯塔。" * 450
    note = {"depth_prompt": {"prompt": "{{char}} never swims.", "depth": 4}}
    use(entry([], definition + "</lan-lore>", constant=True), description="", extensions=note)

    turns = [lan.begin_turn(CHAT, text) for text in ("hello", "and then?")]

    assert "她守着灯塔。" * 450 in turns[0].head and "Mira never swims." in turns[0].head
    assert turns[0].head.count("</lan-lore>") == 1 and "{{" not in turns[0].head
    assert turns[0].head == turns[1].head
    assert not any("灯塔" in turn.note for turn in turns)


def test_constant_lore_keeps_to_its_budget_by_order(lan, use):
    use(*(entry([], c * 30_000, constant=True, insertion_order=ord(c)) for c in "abc"))

    head = lan.begin_turn(CHAT, "hello").head

    assert [letter * 30_000 in head for letter in "abc"] == [False, True, True]


def test_the_greeting_and_the_last_reply_wake_lore(lan, use):
    use(entry(["boots"], "MUD"), entry(["kraken"], "INK"))
    assert "MUD" in lan.begin_turn(CHAT, "hello there").note
    lan.end_turn(CHAT, 1, "hello there", ["Mind the kraken."])

    assert "INK" in lan.begin_turn(CHAT, "the what?").note


def test_a_reply_that_is_not_to_be_kept_stays_off_the_disk(lan, use):
    use(entry(["kraken"], "INK"))
    lan.turns.set_off_record("a", True)
    lan.begin_turn(CHAT, "hello there")
    lan.end_turn(CHAT, 1, "hello there", ["A marmalade kraken."])

    assert "INK" in lan.begin_turn(CHAT, "the what?").note
    assert not files_holding(lan.data_dir, "marmalade")


def test_lore_that_wakes_more_than_fits_does_not_fill_turn_after_turn(lan, use):
    places = [entry([f"isle{n}"], f"ISLE{n} " + "sand " * 1000) for n in range(9)]
    use(entry([], " ".join(f"isle{n}" for n in range(9)), constant=True), *places)

    notes = [lan.begin_turn(CHAT, text).note for text in ("hello", "go on", "and isle8?")]

    assert [note.count("ISLE") for note in notes] == [3, 0, 1]
    assert "ISLE8" in notes[2]


def test_a_chat_never_gets_two_of_one_group(lan, use):
    use(*(entry(["sea"], f"SKY{n}", extensions={"group": "sky"}) for n in range(5)))

    notes = []
    for turn in range(8):
        notes.append(lan.begin_turn(CHAT, f"the sea, day {turn}").note)
        lan.end_turn(CHAT, turn, f"the sea, day {turn}", ["Yes."])

    assert "".join(notes).count("SKY") == 1


def test_the_characters_note_is_exported_once_with_an_edited_soul(lan, use):
    mira = use(extensions={"depth_prompt": {"prompt": "Never swims."}})
    edited = lan.persona_editor.edit(CHAT, mira.id, soul=mira.soul + "\nMore.")

    again = read_card(as_json(lan.personas.export_card(mira.id)))

    assert lan.persona_editor.import_card(again, CHAT).soul == edited.soul


def test_try_says_what_became_of_each_entry(api, use):
    reasons = {
        "sent": entry(["sea"], "1"),
        "standing": entry([], "2", constant=True),
        "no_room": entry(["sea"], "3" * 20_000),
        "group": entry(["sea"], "4", extensions={"group": "g", "group_weight": 0}),
        "chance": entry(["sea"], "5", extensions={"group": "g", "probability": 0}),
        "delay": entry(["sea"], "6", extensions={"delay": 9}),
        "secondary": entry(["sea"], "7", selective=True, secondary_keys=["fog"]),
        "no_key": entry(["fog"], "8"),
        "off": entry(["sea"], "9", enabled=False),
    }
    use(*(row | {"comment": reason} for reason, row in reasons.items()))

    lore = api.post("/persona/try", json={"message": "the sea"}).json()["lore"]

    assert [(e["title"], e["outcome"]) for e in lore["items"]] == [(r, r) for r in reasons]


def test_try_has_a_projects_digest_and_says_why_a_memory_is_left_out(api, lan):
    lan.config.save({"profile_bytes": 0})
    shop = Caller("dsh", "a", "shop-0123abcd")
    lan.call("lan_remember", {"content": "Staging listens on port 8443", "scope": "project"}, shop)
    lan.end_turn(shop, 1, "Let us rewrite the checkout page today", ["Fine."])
    asked = {"message": "Which port does staging listen on?"}

    outside = api.post("/persona/try", json=asked).json()
    inside = api.post("/persona/try", json=asked | {"project": shop.project}).json()

    assert [(e["scope"], e["reason"]) for e in outside["notRecalled"]] == [
        (shop.project, "project")
    ]
    assert (len(inside["memories"]), inside["notRecalled"]) == (1, [])
    sent = lan.begin_turn(Caller("dsh", "b", shop.project), asked["message"])
    parts = {part["name"]: part["text"] for part in inside["parts"]}
    assert "checkout page" in parts["digest"] and "checkout page" not in outside["prompt"]
    del parts["agenda"]  # A turn's also has the time of day.
    assert [text for text in parts.values() if text not in "\n".join(sent)] == []

    for setting, reason in (({"auto_recall": False}, "off"), ({"profile_bytes": 999}, "profile")):
        lan.config.save(setting)
        tried = api.post("/persona/try", json=asked | {"project": shop.project}).json()
        assert [each["reason"] for each in tried["notRecalled"]] == [reason]
