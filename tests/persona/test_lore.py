import pytest

from lan_memory.persona.cards import read_card
from lan_memory.persona.lore import Lorebook
from lan_memory.persona.macros import Macros
from lan_memory.text import keywords
from tests.persona.cards import as_json, entry

MACROS = Macros("Mira", "Bo")


def woken(entries, *messages, exclude=(), **book):
    chosen = Lorebook({"entries": entries} | book).choose(messages, MACROS, exclude)
    return [lore.content for lore in chosen]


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
        entry(["sea"], "长" * 2000, priority=9),
        entry(["sea"], "b" * 2000, priority=5, insertion_order=2),
        entry(["sea"], "c" * 2000, priority=1, insertion_order=0),
        entry(["sea"], "a" * 2000, priority="3", insertion_order="1"),
    ]

    assert [text[0] for text in woken(entries, "sea")] == ["a", "b"]
    assert [text[0] for text in woken(entries, "sea", token_budget=500)] == ["b"]


def test_an_entry_comes_once():
    book = Lorebook({"entries": [entry(["sea", "salt"], "lore"), entry(["sea"], "lore")]})

    [lore] = book.choose(["sea salt"], MACROS)

    assert book.choose(["sea"], MACROS, {lore.id}) == []


def test_recursion_and_depth_are_the_books_choice():
    entries = [entry(["sea"], "waves{{hidden_key:reef}}"), entry(["reef"], "coral by the sea")]

    assert woken(entries, "sea") == ["waves"]
    assert woken(entries, "sea", recursive_scanning=True) == ["waves", "coral by the sea"]
    assert woken(entries, "sea", "and?") == []
    assert woken(entries, "sea", "and?", scan_depth=2) == ["waves"]


def test_a_sillytavern_world_file_is_a_lorebook():
    rows = [
        {"uid": 0, "key": ["sea"], "keysecondary": [], "content": "second", "order": 2},
        {"uid": 1, "key": ["sea"], "content": "first", "order": 1},
        {"uid": 2, "key": ["sea"], "content": "off", "disable": True},
    ]

    read = read_card(as_json({"entries": dict(enumerate(rows))}))

    assert read.is_lorebook
    assert [lore.content for lore in read.lorebook.choose(["sea"], MACROS)] == ["first", "second"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{Char}} <BOT> <char> {{ user }} <User>", "Mira Mira Mira Bo Bo"),
        ("a{{// x}}{{comment: y\nz}}{{hidden_key:k}}{{original}}b", "ab"),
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
