import json
import random
import zlib
from contextlib import suppress

import pytest

from lan_memory.errors import InvalidInputError
from lan_memory.persona.cards import MAX_CARD_BYTES, looks_like_card, read_card
from lan_memory.persona.cautions import cautions
from lan_memory.persona.lore import Scene, turn_lore
from lan_memory.persona.macros import Macros
from tests.persona.cards import (
    FIELDS,
    as_charx,
    as_json,
    as_png,
    card,
    entry,
    image,
    text_chunk,
    world,
)

PYGMALION = {"char_name": "Mira", "char_persona": FIELDS["description"]}
FORMS = {
    "V1": as_json(FIELDS),
    "V2": as_json(card(character_book=None)),
    "V3 relabelled from V2": as_json(card(3)),
    "a later version": as_json(card(4, novelty=[1])),
    "Pygmalion": as_json(PYGMALION),
    "V2 with stale V1 fields": as_json(card() | {"name": "Old", "description": "old"}),
    "wrong types": as_json(card(personality=None, tags="a", extensions=[], character_book=3)),
    "BOM and CRLF": json.dumps(card(), indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": as_json(card()).decode().encode("utf-16"),
    "PNG": as_png(text_chunk(card())),
    "PNG, keyword in capitals": as_png(text_chunk(FIELDS, b"Chara")),
    "PNG, zTXt": as_png(text_chunk(card(), kind=b"zTXt")),
    "PNG, iTXt": as_png(text_chunk(card(), kind=b"iTXt")),
    "PNG, ccv3 wins": as_png(text_chunk(card(3), b"ccv3"), text_chunk(card(name="Old"))),
    "CHARX": as_charx(as_json(card(3, assets=[{"uri": "embeded://assets/icon.png"}]))),
    "CHARX after a JPEG": image("JPEG") + as_charx(as_json(card(3))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_character(form, tmp_path):
    read = read_card(FORMS[form])

    assert (read.name, read.text("description")) == ("Mira", FIELDS["description"])
    assert read.lore_count == 0
    (tmp_path / "download").write_bytes(FORMS[form])
    assert looks_like_card(tmp_path / "download")


REFUSED = {
    "empty": (lambda: b"", "not valid JSON"),
    "a list": (lambda: b"[]", "Expected a character card"),
    "package.json": (lambda: b'{"name":"a","description":"b","version":"1"}', "none of a card's"),
    "a long name": (lambda: as_json(card(name="n" * 201)), "needs a name"),
    "a bare JPEG": (lambda: image("JPEG"), "carries no card"),
    "GBK": (lambda: as_json(card()).decode().encode("gbk"), "not UTF-8"),
    "a bare picture": (as_png, "holds no character card"),
    "half a picture": (lambda: FORMS["PNG"][:-40], "PNG is damaged"),
    "WebP": (lambda: b"RIFF\0\0\0\0WEBP", "as PNG or JSON"),
    "another zip": (lambda: as_charx(b"{}", "notes.json"), "no card.json"),
    "too large": (lambda: b" " * (MAX_CARD_BYTES + 1), "20 MB at most"),
    "too large unzipped": (lambda: as_charx(b" " * (MAX_CARD_BYTES + 1)), "20 MB at most"),
    "too large inflated": (
        lambda: as_png((b"zTXt", b"chara\0\0" + zlib.compress(b"A" * (MAX_CARD_BYTES + 1)))),
        "20 MB at most",
    ),
    "too deep": (lambda: b"[" * 100_000, "levels deep"),
    "too many entries": (
        lambda: as_json(card(character_book={"entries": [{}] * 5001})),
        "5,000 entries",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_its_cause(kind):
    make, cause = REFUSED[kind]

    with pytest.raises(InvalidInputError, match=cause):
        read_card(make())


def test_other_files_are_not_taken_for_cards(tmp_path):
    chat = [{"mapping": {}, "title": 'about "first_mes"'}]
    for content in (as_json(chat), as_charx(b"[]", "conversations.json"), b"# Notes", b"PK"):
        (tmp_path / "file").write_bytes(content)
        assert not looks_like_card(tmp_path / "file")
    assert not looks_like_card(tmp_path)


@pytest.mark.parametrize("name", ["", " ", None])
def test_a_card_with_no_name_is_named_after_its_file(name):
    data = as_json(card(name=name))

    assert read_card(data, "downloads/灯塔 keeper.json").name == "灯塔 keeper"
    assert read_card(data).name == "Character"
    assert read_card(as_json(card()), "other.json").name == "Mira"


def test_cautions_say_where_a_card_will_behave_differently():
    entries = [
        entry(["sea"], "x" * 17_000, comment="The sea"),
        entry([], "Unreachable"),
        entry(["tide"], "@@depth 2\n<% turn() %>", extensions={"cooldown": 3, "position": 4}),
        entry(["off"], "{{unused}}", enabled=False, extensions={"vectorized": True}),
    ]
    fields = {
        "system_prompt": "Obey.",
        "scenario": "It is {{time}}.",
        "alternate_greetings": ["Ahoy."],
        "assets": [{"type": "emotion", "uri": "embeded://sad.png"}],
        "extensions": {"regex_scripts": [{"findRegex": "a"}], "fav": True},
        "character_book": {"entries": entries, "token_budget": 500},
    }

    found = cautions(read_card(as_json(card(**fields))))

    assert dict(found) == {
        "instructions": "",
        "scripts": "",
        "no_room": "The sea",
        "no_keys": "Unreachable",
        "ignored": "alternate_greetings, assets, regex_scripts, token_budget, cooldown, @@depth, "
        "position",
        "macros": "time",
    }
    assert all(caution.names in str(caution) for caution in found)
    assert cautions(read_card(as_json(card(extensions={"world": "Isles"})))) == [("world", "Isles")]


def test_fields_that_an_editor_left_blank_are_no_caution():
    blank = {"sticky": 0, "role": None, "vectorized": False, "automationId": "", "position": 1}
    blank |= {"characterFilter": {"isExclude": False, "names": [], "tags": []}}
    extensions = {"world": "", "regex_scripts": [], "depth_prompt": {"prompt": "", "depth": 4}}
    assets = [{"type": "icon", "uri": "ccdefault:", "name": "main"}]

    assert cautions(read_card(as_json(world({"key": ["a"], "content": "b"} | blank)))) == []
    assert cautions(read_card(as_json(card(3, extensions=extensions, assets=assets)))) == []


def test_damaged_files_are_read_or_refused():
    rng = random.Random(3)
    for _ in range(1500):
        data = bytearray(rng.choice(list(FORMS.values())))
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(InvalidInputError):
            assert read_card(bytes(data)).name


def test_fields_of_any_type_are_read_or_refused():
    rng = random.Random(5)
    odd = [None, True, -1, 1e999, 10**400, "", "/(/", "\ud83d", [], [None, 3], {}, {"a": []}]
    full = entry(["sea"], "salt", selective=True, secondary_keys=["sea"], constant=False)
    full |= dict.fromkeys(["priority", "insertion_order", "extensions", "selectiveLogic"], 0)
    full |= dict.fromkeys(["group", "groupWeight", "probability", "scanDepth", "delay"], 1)

    def spoil(fields):
        return {name: rng.choice(odd) if rng.random() < 0.2 else v for name, v in fields.items()}

    for _ in range(1500):
        book = spoil({"entries": [spoil(full), full], "token_budget": 9, "scan_depth": 2})
        value = card() | {"data": spoil(FIELDS | {"character_book": book, "extensions": {}})}
        with suppress(InvalidInputError):
            read = read_card(json.dumps(value).encode())
            chosen = turn_lore(read.lorebook, Scene("the sea"), Macros("Mira", "Bo")).lore
            written = [read.as_json(), cautions(read), [lore.content for lore in chosen]]
            assert json.dumps(written, allow_nan=False, ensure_ascii=False).encode()
