import pytest

from lan_memory.persona.cards import looks_like_card, read_card
from lan_memory.persona.lore import Scene, standing_lore, turn_lore
from lan_memory.persona.lorebook import Lorebook
from lan_memory.persona.macros import Macros
from lan_memory.text import keywords
from tests.persona.cards import as_json, entry, world

MACROS = Macros("Mira", "Bo")


def told(book, scene, macros=MACROS):
    chosen = [*standing_lore(book, macros).lore, *turn_lore(book, scene, macros).lore]
    return [lore.content for lore in chosen]


def woken(entries, *messages, **book):
    return told(Lorebook({"entries": entries} | book), Scene(messages[-1], messages[:-1]))


def read_world(*rows):
    return read_card(as_json(world(*rows))).lorebook


def rival(content, **options):
    return {"key": ["sea"], "content": content, "group": "weather"} | options


@pytest.mark.parametrize(
    ("keys", "fields", "message", "fires"),
    [
        (["cat"], {}, "My CAT is here", True),
        (["cat"], {}, "two cats", True),
        (["cat"], {}, "education", False),
        (["cat"], {"extensions": {"match_whole_words": False}}, "education", True),
        (["灯塔"], {}, "今晚去燈塔吗", True),
        (["c++"], {}, "I write c++ daily", True),
        (["a.c"], {}, "abc", False),
        (["{{char}}"], {}, "Hello, Mira", True),
        (["Mira"], {}, "each message begins with its speaker's name", True),
        (["cat"], {"extensions": {"triggers": ["swipe"]}}, "cat", False),
        (["cat"], {"extensions": {"triggers": ["swipe", "normal"]}}, "cat", True),
        (["cat"], {"extensions": {"probability": 0}}, "cat", False),
        (["cat"], {"extensions": {"probability": 0, "useProbability": False}}, "cat", True),
        ([], {"constant": True, "extensions": {"probability": 0}}, "cat", False),
        (["cat"], {"key": ["dog"]}, "cat", True),
        ("reef, 礁石", {}, "有礁石", True),
        ([""], {}, "anything", False),
        (["Rose"], {"case_sensitive": True}, "a rose", False),
        (["/colou?r/i"], {}, "COLOR", True),
        (["/colou?r/"], {}, "COLOR", False),
        (["/(/"], {}, "(", False),
        (["/(a|aa)+$/"], {}, "a" * 200 + "!", False),
        (["/((a{999}){999}){999}/"], {}, "a", False),
        (["cat"], {"enabled": False}, "cat", False),
        ([], {"constant": True}, "hello", True),
        (["cat"], {"constant": "false"}, "hello", False),
        ([], {"constant": True, "enabled": False}, "hello", False),
        (["cat"], {"selective": True, "secondary_keys": []}, "cat", True),
        (["cat"], {"selective": True, "secondary_keys": ["ship"]}, "cat", False),
        (["cat"], {"selective": False, "secondary_keys": ["ship"]}, "cat", True),
    ],
)
def test_keys(keys, fields, message, fires):
    assert woken([entry(keys, "lore", **fields)], message) == ["lore"] * fires


@pytest.mark.parametrize(
    ("logic", "expected"), [(0, [0, 1, 1]), (1, [1, 1, 0]), (2, [1, 0, 0]), (3, [0, 0, 1])]
)
def test_secondary_keys_follow_their_logic(logic, expected):
    options = {"secondary_keys": ["fog", "rain"], "extensions": {"selectiveLogic": logic}}
    entries = [entry(["sea"], "lore", selective=True, **options)]

    assert [len(woken(entries, text)) for text in ("sea", "sea fog", "sea fog rain")] == expected


def test_decorators_act_and_never_reach_the_prompt():
    entries = [
        entry([], "@@activate\r\n@@depth 4\r\n@@@role system\r\nalways"),
        entry(["sea"], "@@dont_activate\nnever"),
        entry(["sea"], "@@exclude_keys fog,rain\nclear days"),
    ]

    assert woken(entries, "sea") == ["always", "clear days"]
    assert woken(entries, "sea rain") == ["always"]


def test_the_budget_drops_low_priority_first_and_keeps_the_order():
    entries = [
        entry(["sea"], "长" * 6000, priority=9),
        entry(["sea"], "b" * 8000, priority=5, insertion_order=2),
        entry(["sea"], "c" * 8000, priority=1, insertion_order=0),
        entry(["sea"], "a" * 8000, priority="3", insertion_order="1"),
    ]

    assert [text[0] for text in woken(entries, "sea")] == ["a", "b"]
    assert [text[0] for text in woken(entries, "sea", token_budget=500)] == ["a", "b"]


def test_an_entry_comes_once():
    book = Lorebook({"entries": [entry(["sea", "salt"], "lore"), entry(["sea"], "lore")]})

    [lore] = turn_lore(book, Scene("sea salt"), MACROS).lore

    assert told(book, Scene("sea", told={lore.id})) == []


def test_recursion_and_depth_are_sillytaverns_unless_the_book_sets_them():
    entries = [entry(["sea"], "waves{{hidden_key:reef}}"), entry(["reef"], "coral by the sea")]

    assert woken(entries, "sea") == ["waves", "coral by the sea"]
    assert woken(entries, "sea", recursive_scanning=False) == ["waves"]
    assert woken(entries, "sea", "and?") == []
    assert len(woken(entries, "sea", "and?", scan_depth=3)) == 2


@pytest.mark.parametrize(
    ("first", "second", "message", "expected"),
    [
        ({"preventRecursion": True}, {}, "sea", ["a reef"]),
        ({}, {"excludeRecursion": True}, "sea", ["a reef"]),
        ({}, {"excludeRecursion": True}, "reef", ["coral"]),
        ({}, {"delayUntilRecursion": True}, "reef", []),
        ({}, {"delayUntilRecursion": 1}, "sea", ["a reef", "coral"]),
        ({"constant": True}, {}, "hello", ["a reef", "coral"]),
        ({"probability": 0}, {}, "sea", []),
    ],
)
def test_an_entry_has_its_say_in_recursion(first, second, message, expected):
    rows = {"key": ["sea"], "content": "a reef"}, {"key": ["reef"], "content": "coral"}

    assert told(read_world(rows[0] | first, rows[1] | second), Scene(message)) == expected


def test_an_entry_has_its_own_depth_and_delay():
    book = read_world(
        {"key": ["sea"], "content": "usual"},
        {"key": ["sea"], "content": "near", "scanDepth": 1},
        {"key": ["sea"], "content": "far", "scanDepth": 3},
        {"key": ["sea"], "content": "late", "delay": 6},
    )

    assert told(book, Scene("and?", ["sea"])) == ["far"]
    assert told(book, Scene("and?", ["hi"], reply="The sea.")) == ["usual", "far"]
    assert "late" not in told(book, Scene("sea", turns_before=1))
    assert "late" in told(book, Scene("sea", turns_before=2))


@pytest.mark.parametrize("pack", [world, lambda row: {"entries": [row]}])
def test_a_world_files_own_fields_win_over_those_left_from_its_card(pack, tmp_path):
    stale = {"keys": ["old"], "enabled": False, "extensions": {"probability": 0}}
    row = {"key": ["lamp"], "content": "lit", "disable": False, "probability": 100}
    (tmp_path / "world").write_bytes(data := as_json(pack(row | stale)))
    book = read_card(data).lorebook

    assert looks_like_card(tmp_path / "world")
    for each in (book, Lorebook(book.book)):
        assert (told(each, Scene("a lamp")), told(each, Scene("so old"))) == (["lit"], [])


def test_a_world_files_options_go_where_a_card_keeps_them():
    [row] = read_world(rival("fog", groupWeight=5, position=4, selectiveLogic=2)).book["entries"]

    expected = {"group": "weather", "group_weight": 5, "position": 4, "selectiveLogic": 2}
    assert (row["keys"], row["extensions"]) == (["sea"], expected)


def test_a_chance_is_drawn_once_for_a_turn():
    book = read_world({"key": ["sea"], "content": "a whale", "probability": 30})

    def results():
        return [len(told(book, Scene("sea", turn=str(turn)))) for turn in range(400)]

    assert results() == results()
    assert 90 < sum(results()) < 150


def test_a_group_gives_one_entry_by_weight_and_the_same_one_all_through_a_chat():
    book = read_world(rival("fog", groupWeight=300), rival("sun"), rival("hail", groupWeight=0))

    def winners(turn):
        chats = (Macros("Mira", "Bo", str(chat)) for chat in range(400))
        return ["+".join(told(book, Scene("sea", turn=turn), chat)) for chat in chats]

    assert winners("first") == winners("second")
    assert set(winners("first")) == {"fog", "sun"}
    assert 270 < winners("first").count("fog") < 330


@pytest.mark.parametrize(
    "rows",
    [
        [rival("a", order=9), rival("won", groupOverride=True, order=2)],
        [rival("a", groupOverride=True, order=1), rival("won", groupOverride=True, order=2)],
        [rival("a", useGroupScoring=True), rival("won", key=["sea", "wind"], groupWeight=1)],
        [
            rival("won", group="sky, weather", groupOverride=True),
            rival("a"),
            rival("b", group="sky"),
        ],
        [rival("won"), rival("a", key=["won"], groupOverride=True)],
    ],
)
def test_a_groups_winner_can_be_settled(rows):
    assert told(read_world(*rows), Scene("sea wind")) == ["won"]


def test_a_sillytavern_world_file_is_a_lorebook():
    rows = [
        {"uid": 0, "key": ["sea"], "keysecondary": [], "content": "second", "order": 2},
        {"uid": 1, "key": ["sea"], "content": "first", "order": 1},
        {"uid": 2, "key": ["sea"], "content": "off", "disable": True},
    ]

    read = read_card(as_json({"entries": dict(enumerate(rows))}))

    assert read.is_lorebook
    assert told(read.lorebook, Scene("sea")) == ["first", "second"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{Char}} <BOT> <char> {{ user }} <User>", "Mira Mira Mira Bo Bo"),
        ("a{{// x}}{{comment: y\nz}}{{hidden_key:k}}{{original}}b", "ab"),
        ("a{{newline}}b\n\n{{trim}}\nc{{noop}} {{roll:2d1+3}} {{group}}", "a\nbc 5 Mira"),
        ("{{reverse:{{char}}}}", "ariM"),
        (r"{{random:a\,b}} {{pick::c,d::c,d}} {{roll:d1}} {{roll:3d1}}", "a,b c,d 1 3"),
        ("{{guest}} {{}} {{roll:0}} {% raw %} {{", "{{guest}} {{}} {{roll:0}} {% raw %} {{"),
    ],
)
def test_macros(text, expected):
    assert MACROS.expand(text) == expected


def test_chance_is_fixed_by_the_seed():
    def results():
        return [Macros("", "", str(n)).expand("{{random:a,b}}{{roll:3}}") for n in range(80)]

    assert results() == results()
    assert set(results()) == {"a1", "a2", "a3", "b1", "b2", "b3"}


def test_a_huge_message_is_folded_once_however_many_keys_it_holds(monkeypatch):
    lengths = []
    monkeypatch.setattr(keywords, "normalize", lambda text: lengths.append(len(text)) or text)
    entries = [entry([f"k{number}"], f"lore {number}") for number in range(200)]
    message = " ".join(f"k{number}x" for number in range(200)) * 1000 + " k7"

    assert woken(entries, message) == ["lore 7"]
    assert sum(lengths) < 25_000
