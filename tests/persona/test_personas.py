import json
import re

import pytest

from lan_memory.caller import Caller
from lan_memory.edges.tools import TOOLS
from lan_memory.errors import ConflictError, InvalidInputError, NotFoundError
from lan_memory.mood import parse_reply
from lan_memory.persona import Personas, Scene
from lan_memory.persona.cards import read_card
from lan_memory.persona.packs import PACKS, pack
from lan_memory.settings import Config
from tests.persona.cards import as_json, card, entry

ME = Caller("test")
LAN = pack("lan", "en")
BOOK = {"entries": [entry(["reef"], "{{char}} lost a boat on the reef.")]}


@pytest.fixture(autouse=True)
def existing_folder(data_dir):
    data_dir.mkdir(exist_ok=True)


def woken(personas, message):
    return [lore.content for lore in personas.lore(personas.active(), Scene(message)).lore]


def imported(editor, value):
    return editor.import_card(read_card(as_json(value)), ME)


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize("pack_id", PACKS)
def test_each_contract_shows_a_block_that_the_parser_reads(pack_id, language):
    persona = pack(pack_id, language)

    mood = parse_reply(persona.mood_contract).mood

    assert mood.vibe and mood.sparks and mood.reflections and mood.will
    assert "lan_recall" in persona.contract_without_mood
    assert not re.search("mood>|Vibe", persona.contract_without_mood + persona.soul)


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_contract_names_only_tools_that_exist(language):
    named = set(re.findall(r"lan_\w+", pack("lan", language).mood_contract))

    assert {"lan_pin", "lan_remember", "lan_exp_record"} < named <= {tool.name for tool in TOOLS}


def test_persona_json_applies_at_once_and_deleting_it_restores_lan(personas, data_dir):
    assert personas.active() == LAN
    soul = "Hi {{guest}} {{user}} {{}} {% raw %} {# 砚"

    (data_dir / "persona.json").write_text(json.dumps({"soul": soul}))
    assert (personas.active().soul, personas.active().mood_contract) == (soul, LAN.mood_contract)
    assert personas.get("plain") == pack("plain", "en")

    (data_dir / "persona.json").unlink()
    assert personas.active() == LAN


@pytest.mark.parametrize(
    "saved",
    [
        '{\r\n"soul": "砚\\n台", "moodContract": "c"\r\n}\r\n'.encode("utf-8-sig"),
        '{"soul": "砚\\n台", "moodContract": "c"}'.encode("utf-16"),
        '{"SOUL": "砚\r\n台", "mood_contract": "c", "name": null}'.encode(),
    ],
)
def test_persona_json_as_editors_save_it(saved, personas, data_dir):
    (data_dir / "persona.json").write_bytes(saved)

    assert (personas.active().soul, personas.active().mood_contract) == ("砚\n台", "c")
    assert personas.status()["faults"] == []


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'{"soul": "a",\n}', "line [12]"),
        (b"null", "not a JSON object"),
        (b'{"soul": 3}', "soul is not a string"),
        ('{"soul": "砚台"}'.encode("gbk"), "save it as UTF-8"),
        (as_json(card()), "lan-memory import"),
    ],
)
def test_a_broken_file_is_reported_and_never_overwritten(saved, cause, personas, editor, data_dir):
    (data_dir / "persona.json").write_bytes(saved)

    assert personas.active().soul == LAN.soul
    assert re.search(cause, personas.status()["faults"][0])
    with pytest.raises(ConflictError, match="Nothing was saved"):
        editor.edit(ME, soul="new")
    assert (data_dir / "persona.json").read_bytes() == saved


def test_an_emptied_soul_stays_empty(editor, lan, data_dir):
    editor.edit(ME, soul="")

    assert Personas(lan.store, Config(data_dir), lan.templates).active().soul == ""


def test_unknown_fields_survive_an_edit_and_a_reset(editor, data_dir):
    path = data_dir / "persona.json"
    path.write_text('{"avatar": "a.png", "soul": "old"}')

    editor.edit(ME, soul="new")
    assert json.loads(path.read_text()) == {"avatar": "a.png", "soul": "new"}
    assert editor.reset(ME) == LAN
    assert json.loads(path.read_text()) == {"avatar": "a.png"}


def test_a_text_saved_unchanged_still_follows_the_language(editor, personas, config):
    editor.edit(ME, soul="mine", contract=LAN.mood_contract)

    config.save({"language": "zh"})

    assert personas.active().soul == "mine"
    assert personas.active().mood_contract == pack("lan", "zh").mood_contract


def test_a_stale_save_is_refused_even_after_a_hand_edit(editor, personas, data_dir):
    opened = personas.get().revision
    (data_dir / "persona.json").write_text('{"soul": "by hand"}')

    with pytest.raises(ConflictError, match="changed since"):
        editor.edit(ME, soul="late", revision=opened)
    with pytest.raises(ConflictError, match="changed since"):
        editor.reset(ME, revision=opened)
    assert editor.edit(ME, soul="fresh", revision=personas.get().revision).soul == "fresh"


def test_earlier_versions_include_hand_edits_and_outlive_a_reset(editor, data_dir):
    editor.edit(ME, soul="one")
    assert [version.persona.soul for version in editor.versions()] == [LAN.soul]
    editor.edit(ME, soul="two")
    (data_dir / "persona.json").write_text('{"soul": "by hand"}')

    editor.reset(ME)

    assert not (data_dir / "persona.json").exists()
    assert [(v.persona.soul, v.app) for v in editor.versions()] == [
        ("by hand", "test"),
        ("two", "test"),
        ("one", "test"),
    ]


def test_switching_by_name_and_deleting(editor, personas):
    made = editor.create(ME, "阿砚 Yan", "A bookseller.")

    assert personas.use("阿砚 YAN").id == made.id == "阿砚-yan"
    assert personas.active().soul == "A bookseller."
    assert personas.use("澜").id == "lan"
    personas.use(made.id)
    editor.delete(ME, made.id)
    assert personas.status() == {"id": "lan", "name": "Lan", "faults": []}
    with pytest.raises(NotFoundError, match="persona list"):
        personas.use(made.id)
    with pytest.raises(InvalidInputError, match="Reset it instead"):
        editor.delete(ME, "lan")


def test_any_name_gets_a_safe_id_of_its_own(editor, personas):
    names = ["../../x", "CON", "Lan", "🐳", "🐳", "a" * 200]

    ids = [editor.create(ME, name, "soul").id for name in names]

    assert ids == ["x", "con-2", "lan-2", "persona", "persona-2", "a" * 40]
    with pytest.raises(NotFoundError):
        personas.get("../persona")


def test_a_missing_persona_is_reported_and_lan_speaks(personas, config):
    config.save({"persona": "gone"})

    assert personas.active() == LAN
    assert "no persona 'gone'" in personas.status()["faults"][0]


def test_a_soul_over_the_limit_is_refused(editor, personas):
    with pytest.raises(InvalidInputError, match="128 KB"):
        editor.edit(ME, soul="鲸" * 50_000)
    with pytest.raises(InvalidInputError, match="128 KB"):
        imported(editor, card(name="M" * 200, description="<BOT>" * 1000))
    assert [persona.id for persona in personas.all()[0]] == list(PACKS)


def test_with_mood_off_only_the_rest_of_the_contract_is_sent(personas, editor, config):
    editor.edit(ME, contract="## Inner voice\nOpen with <mood>.\n\n## Notes\nPin birthdays.")

    config.save({"mood": False})

    assert personas.active().mood_contract == "## Notes\nPin birthdays."
    assert "<mood>" in personas.get().mood_contract


def test_a_card_becomes_a_persona_with_its_macros_and_lore(editor, personas, config):
    private = {"creator_notes": "NOTES", "creator": "MAKER", "tags": ["TAG"], "nickname": "Mi"}
    rules = {"system_prompt": "{{original}}Be brief.", "post_history_instructions": "Stay dry."}
    mira = imported(editor, card(3, character_book=BOOK, **private, **rules))
    assert woken(personas, "the reef") == []
    config.save({"user_name": "Bo"})

    personas.use(mira.id)

    soul = personas.active().soul
    for text in ("Mi keeps the lighthouse for Bo.", "Bo: Tea?\nMi: Always.", "\nBe brief.", "dry."):
        assert text in soul
    assert not re.search(r"NOTES|MAKER|TAG|<START>|\{\{", soul)
    assert "<mood>" in personas.active().mood_contract
    assert woken(personas, "the reef") == ["Mi lost a boat on the reef."]


def test_a_cards_dice_fall_once_a_chat(editor, personas):
    personas.use(imported(editor, card(description="{{roll:1000000}}")).id)

    assert personas.active("a").soul == personas.active("a").soul != personas.active("b").soul


def test_importing_again_neither_duplicates_nor_overwrites(editor):
    editor.edit(ME, imported(editor, card()).id, soul="mine")

    again, namesake = imported(editor, card()), imported(editor, card(scenario="Calm."))

    assert (again.id, again.soul, namesake.id) == ("mira", "mine", "mira-2")
    assert "lighthouse" in editor.reset(ME, "mira").soul


def test_a_bare_lorebook_joins_the_persona_in_use(editor, personas):
    for _ in range(2):
        lan = imported(editor, {"spec": "lorebook_v3", "data": BOOK})

    assert (lan.id, lan.lore_count) == ("lan", 1)
    assert woken(personas, "reef") == ["Lan lost a boat on the reef."]


def test_an_export_keeps_what_the_card_brought(editor, personas):
    book = {"entries": [entry(["reef"], "x", extensions={"depth": 4})], "extensions": {"b": 1}}
    value = card(extensions={"other/app": {"a": [1]}}, novelty=7, character_book=book)
    value["data"]["character_book"]["entries"][0]["insertion_order"] = 3
    imported(editor, value)

    exported = personas.export_card("mira")

    assert exported["spec"] == "chara_card_v3"
    assert {name: exported["data"][name] for name in value["data"]} == value["data"]
    assert imported(editor, exported).id == "mira"


@pytest.mark.parametrize("source", ["lan", "mira"])
def test_an_exported_persona_comes_back_the_same(source, editor, personas):
    imported(editor, card(character_book=BOOK, extensions={"kept": True}))
    before = editor.edit(ME, source, soul=personas.get(source).soul + "\nMore.", contract="Mine.")

    after = imported(editor, personas.export_card(source))

    assert after.id != before.id
    assert (after.soul, after.mood_contract) == (before.soul, "Mine.")
    assert after.lore_count == before.lore_count
    assert ("kept" in after.card.data["extensions"]) == (source == "mira")
