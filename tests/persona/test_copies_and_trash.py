"""Copying, deleting, restoring and exporting, and what a card calls the user."""

import pytest

from lan_memory import Caller, LanError
from lan_memory.persona.cards import read_card
from lan_memory.persona.packs import pack
from tests.persona.cards import as_json, card, entry
from tests.support.dsh import mood
from tests.support.lans import FakeClock, OpenLan, files_holding

ME = Caller()
BOOK = {"entries": [entry(["reef"], "{{char}} lost a boat on the reef.")]}


def imported(lan, value=None):
    return lan.persona_editor.import_card(read_card(as_json(value or card())), ME)


def sent(lan, session, persona=None, message="hello"):
    return "\n".join(lan.begin_turn(Caller(session=session, persona=persona), message))


def test_a_namesake_starts_clean_and_the_deleted_one_comes_back_whole(lan, editor):
    old, chat = imported(lan), Caller(session="old")
    lan.casting.use(old.id, ME, chat="old")
    lan.call("lan_remember", {"content": "The lamp is cracked"}, chat)
    lan.end_turn(chat, 1, "Shall we climb the tower?", mood("salt and rust"))
    lan.bonds.set_met(old.id, "2020-02-02")
    editor.delete(ME, old.id)
    past = ("lamp is cracked", "salt and rust", "2020-02-02")

    for new in (imported(lan), editor.create(ME, "Mira", "A baker.")):
        assert new.id != old.id
        assert not any(text in sent(lan, new.id, new.id) for text in past)
        assert editor.versions(new.id) == []
    assert lan.casting.placed(chat).persona == "lan"

    assert [each.name for each in lan.persona_trash.items()] == ["Mira"]
    assert lan.persona_trash.restore(ME, "Mira") == old
    assert all(text in sent(lan, "again", old.id) for text in past)
    assert lan.casting.placed(chat).persona == old.id
    assert lan.persona_trash.items() == []


def test_a_namesake_of_a_persona_deleted_by_hand_starts_clean(lan, editor):
    editor.create(ME, "Yan", "A bookseller.")
    lan.end_turn(Caller(session="a", persona="yan"), 1, "hi", mood("dusty"))
    (lan.data_dir / "personas" / "yan.json").unlink()
    assert "dusty" not in sent(lan, "b", editor.create(ME, "Yan", "A sailor.").id)


def test_the_trash_lists_a_persona_for_its_days(data_dir, cli):
    clock = FakeClock()
    with OpenLan(data_dir, clock=clock) as lan:
        lan.persona_editor.create(ME, "阿砚", "A bookseller.")
        lan.persona_editor.delete(ME, "阿砚")
        clock.advance(days=29)
        assert len(lan.persona_trash.items()) == 1
        clock.advance(days=2)
        with pytest.raises(LanError, match="no persona"):
            lan.persona_trash.restore(ME, "阿砚")
    assert "persona restore 阿砚" in cli("trash", DSH_LAN_TRASH_DAYS="0").stdout
    assert "Restored 阿砚" in cli("persona", "restore", "阿砚", DSH_LAN_TRASH_DAYS="0").stdout


@pytest.mark.parametrize("soul", [None, "{{char}} bakes for {{user}}."])
def test_a_copy_of_a_card_has_its_macros_lore_and_kind_of_memory(lan, editor, soul):
    mira = imported(lan, card(character_book=BOOK, nickname="Mi"))
    copy = editor.copy(ME, mira.id, "Nora", soul)
    prompt = sent(lan, "a", copy.id, "Tell me of the reef")
    assert "Nora lost a boat" in prompt
    assert ("Nora bakes for User" if soul else "You are Nora") in prompt
    assert "{{" not in prompt
    assert "Mira" not in prompt
    assert copy.own_memory
    assert lan.personas.get(mira.id) == mira


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_copy_of_lan_gets_a_contract_for_any_character(lan, editor, language):
    lan.config.save({"language": language})
    mine = "\n\n## Mine\n\nBe brief."
    editor.edit(ME, "lan", contract=pack("lan", language).mood_contract + mine)
    copy = editor.copy(ME, "lan", "Yan", "A bookseller.")
    assert copy.mood_contract == pack("plain", language).mood_contract + mine


@pytest.mark.parametrize("edits", [{"contract": "Short."}, {"soul": "New."}, {"soul": ""}])
def test_a_card_with_only_a_description_survives_edits_and_exports(lan, editor, edits):
    persona = imported(lan, {"name": "Bo", "description": "{{char}} mends nets."})
    for changes in (edits, {"contract": "Shorter."}):
        edited = editor.edit(ME, persona.id, **changes)
        persona = imported(lan, lan.personas.export_card(persona.id))
        assert (persona.soul, persona.mood_contract) == (edited.soul, edited.mood_contract)


@pytest.mark.parametrize("name", ["mira.json", "cards/mira.json", "lore/mira.json"])
def test_a_damaged_persona_that_is_not_in_use_is_a_fault(lan, name):
    imported(lan)
    assert lan.status()["faults"] == []
    path = lan.data_dir / "personas" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("{broken")
    [fault] = lan.status()["faults"]
    assert str(path) in fault
    path.unlink()
    assert lan.status()["faults"] == []


@pytest.mark.parametrize(
    ("facts", "name"),
    [
        (["The user's name is Sam Okafor."], "Sam Okafor"),
        (["The user is called Zoë and lives in Leeds."], "Zoë"),
        (["my name is Priya"], "Priya"),
        (["用户叫林小满，住在杭州。"], "林小满"),
        (["用户的名字是 Kevin。"], "Kevin"),
        (["The user's name is Sam.", "The user's name is Kim."], "User"),
        (["The user's sister is called Ana."], "User"),
        (["The user's name is not Sam."], "User"),
        (["The user is called Sam at work."], "User"),
        (["用户叫她小澜。"], "User"),
        (["用户的猫叫年糕。"], "User"),
    ],
)
def test_a_card_uses_a_name_that_the_profile_plainly_holds(lan, editor, facts, name):
    mira = editor.set_own_memory(ME, imported(lan).id, own=False)
    for fact in facts:
        lan.call("lan_remember", {"content": fact, "kind": "profile"})
    assert f"keeps the lighthouse for {name}." in sent(lan, "a", mira.id)


def test_a_story_has_only_the_setting_or_the_name_that_it_was_told(lan):
    mira = imported(lan)
    lan.call("lan_remember", {"content": "The user's name is Sam.", "kind": "profile"})
    assert "Sam" not in sent(lan, "a", mira.id)
    fact = {"content": "The user is called Finch.", "kind": "profile"}
    lan.call("lan_remember", fact, Caller(session="a", persona=mira.id))
    assert "lighthouse for Finch." in sent(lan, "b", mira.id)
    lan.config.save({"user_name": "Captain"})
    assert "lighthouse for Captain." in sent(lan, "c", mira.id)


def test_a_purged_name_leaves_the_saved_prompts(lan, editor, cli):
    mira = editor.set_own_memory(ME, imported(lan).id, own=False)
    fact = lan.call("lan_remember", {"content": "The user's name is Ottoline.", "kind": "profile"})
    assert "lighthouse for Ottoline." in sent(lan, "a", mira.id)
    cli("purge", fact["id"], "--yes")
    assert files_holding(lan.data_dir / "chats", "Ottoline") == []
    assert "lighthouse for User." in sent(lan, "a", mira.id)
