import json
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lan_memory.caller import Caller
from lan_memory.errors import InvalidInputError
from lan_memory.store import Store, search

CODING = json.loads((Path(__file__).parent / "coding.json").read_bytes())


def test_words_inside_chinese_text_hit(shelf):
    shelf.add("周五要提交季度预算", "升级redis后重启")
    assert shelf.found("预算") == ["周五要提交季度预算"]
    assert shelf.found("redis") == ["升级redis后重启"]


@pytest.mark.parametrize(
    ("query", "stored"),
    [
        ("c++", "The engine is in C++"),
        ('"unclosed', "An unclosed quote broke the parser"),
        ("a AND", "Join the filters with AND"),
        ("NEAR(", "Parks near the office"),
        ("user@example.org", "Write to user@example.org"),
        ("text:foo* -bar ^baz", "Set foo and bar"),
    ],
)
def test_query_syntax_is_searched_as_text(shelf, query, stored):
    shelf.add(stored, "The kernel is in C", on="2020-01-01")
    assert shelf.found(query) == [stored]


@given(st.text() | st.text("0129 -/年月日号上个周十前天几may\ud83d\0"))
def test_any_text_can_be_asked(shelf, text):
    if not shelf.store.count("memory"):
        shelf.add("上个月 12 号 in May")
    for hit in [*shelf.recall.search(text), *shelf.recall.for_turn(text, Caller(), [text])]:
        assert hit.score > 0
        json.dumps(hit.as_dict(), ensure_ascii=False).encode()


def test_the_coding_and_mixed_language_set(shelf):
    (store,) = CODING["stores"]
    contents = {memory["id"]: memory["content"] for memory in store["memories"]}
    shelf.add(*contents.values(), created_at="")
    missed = [
        query["query"]
        for query in store["queries"]
        if contents[query["relevant"][0]] not in shelf.found(query["query"])
    ]
    assert len(missed) <= 0.05 * len(store["queries"]), missed


@pytest.mark.parametrize(
    ("query", "stored"),
    [
        ("do I have pets?", "Adopted a puppy"),
        ("我对什么过敏", "Allergic to peanuts"),
        ("which database?", "数据库每晚备份"),
        ("mentorship", "Was mentored by Ada"),
        ("我家的猫叫什么", "猫：年糕"),
    ],
)
def test_related_words_hit(shelf, query, stored):
    shelf.add(stored, "The invoice template is new")
    assert shelf.found(query) == [stored]


def test_the_word_itself_beats_a_related_one(shelf):
    shelf.add("Bought a movie ticket", "Bought a cinema ticket")
    assert shelf.found("movie") == ["Bought a movie ticket", "Bought a cinema ticket"]


def test_rare_words_count_for_more(shelf):
    shelf.add("Kestrel nests", *(f"Weekly note {n}" for n in range(9)), created_at="")
    assert shelf.found("weekly kestrel")[0] == "Kestrel nests"


def test_nothing_matches_by_stop_word_substring_or_source(shelf):
    shelf.add("A degree in education", source="lan")
    assert [shelf.found(query) for query in ("a", "lan", "cat", " ", "?!")] == [[]] * 5


def test_an_empty_store_finds_nothing(shelf):
    assert shelf.found("what did I do last week?") == []


def test_of_equals_the_newest_comes_first(shelf):
    for year in (2021, 2023, 2022):
        shelf.add(f"Desk number {year - 2000}", on=f"{year}-01-01")
    assert shelf.found("desk") == ["Desk number 23", "Desk number 22", "Desk number 21"]


def test_the_subject_of_an_entry_counts(shelf):
    shelf.add("Ada lent Bo a ladder", "Bo lent Ada a ladder", created_at="")
    assert shelf.found("Ada ladder")[0] == "Ada lent Bo a ladder"


def test_a_question_about_when_prefers_an_entry_that_says_so(shelf):
    shelf.add("Adopted Rex last March", "Adopted Rex with joy", created_at="")
    assert shelf.found("When was Rex adopted?")[0] == "Adopted Rex last March"


def test_entries_of_one_sitting_lend_each_other_words(shelf):
    shelf.add("Planning the Lisbon offsite", "The venue seats 40", "Buy stamps")
    shelf.add("The venue seats 90", on="2024-06-01")
    found = shelf.found("Lisbon venue")
    assert found.index("The venue seats 40") < found.index("The venue seats 90")
    assert "Buy stamps" not in found


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("run last week", "Ran 8 km"),
        ("上个月跑步", "Ran 5 km"),
        ("my run in May 2023", "Ran 3 km"),
        ("what did I say yesterday?", "Bought a kettle"),
    ],
)
def test_time_words_choose_by_date(shelf, query, expected):
    shelf.add("Ran 3 km", on="2023-05-20T12:00")
    shelf.add("Ran 5 km", on="2025-04-12T12:00")
    shelf.add("Ran 8 km", on="2025-05-06T12:00")
    shelf.add("Bought a kettle", on="2025-05-13T23:30")
    shelf.add("Ran 9 km", on="2025-05-20T12:00")
    assert shelf.found(query)[0] == expected


def test_a_caller_sees_global_entries_and_its_own_project(shelf):
    shelf.add("Deploy with care")
    shelf.add("Deploy by rsync", scope="blog-1")
    shelf.add(*(f"Deploy {n}" for n in range(60)), scope="shop-2")
    assert set(shelf.found("deploy", Caller(project="blog-1"))) == {
        "Deploy with care",
        "Deploy by rsync",
    }
    assert shelf.found("deploy") == ["Deploy with care"]
    assert len(shelf.found("deploy", all_projects=True, limit=100)) == 62


def test_layers_are_searched_apart_with_their_tags(shelf):
    shelf.add("Pin the base image", layer="experience", category="docker")
    shelf.add("Runs on port 80", tags=["docker"])
    shelf.add("Perhaps uses docker", layer="inbox")
    assert shelf.found("docker") == ["Runs on port 80"]
    assert shelf.found("docker", layers=["experience"]) == ["Pin the base image"]


@pytest.mark.parametrize("field", ["merged_from", "history"])
def test_earlier_wordings_are_found_and_shown(shelf, field):
    old = {"id": "a", "content": "Lives in Porto", "created_at": "2023-03-05T12:00:00"}
    shelf.add("Lives in Graz", **{field: [old]})
    (hit,) = shelf.recall.search("porto")
    assert hit.entry.content == "Lives in Graz"
    state = {"replaced": True} if field == "history" else {}
    assert hit.earlier == [{"content": "Lives in Porto", "date": "2023-03-05"} | state]
    assert shelf.recall.search("graz")[0].earlier == []


def test_a_result_has_its_date_and_explains_its_score(shelf):
    shelf.add("Maya walks the puppy", on="2025-05-13T23:30")
    (hit,) = shelf.recall.search("Maya's dog yesterday")
    assert hit.date == "2025-05-13"
    assert (hit.why["words"], hit.why["related"]) == (["Maya's"], ["dog"])
    assert set(hit.why["parts"]) == {"words", "related", "time", "subject"}
    assert sum(hit.why["parts"].values()) == pytest.approx(hit.score, abs=0.01)
    assert hit.reason.startswith("has Maya's; has a word related to dog")


@pytest.mark.parametrize("stamp", ["", "soon", 17, None, "0001-01-01T00:00:00Z"])
def test_a_garbled_time_costs_only_the_date(shelf, stamp):
    shelf.add("Likes figs", created_at=stamp)
    (hit,) = shelf.recall.search("figs last week")
    assert hit.date in ("", "0001-01-01")


def test_searches_follow_every_kind_of_change(shelf):
    first = shelf.add("Likes figs")
    assert shelf.found("figs") == ["Likes figs"]
    with closing(Store(shelf.root)) as other, other.change(Caller(), "remember") as draft:
        last = draft.add("memory", {"content": "Dried figs too", "scope": "global"})
    assert len(shelf.found("figs")) == 2
    with shelf.store.change(Caller(), "update") as draft:
        draft.replace(first, {"content": "Likes plums"})
        draft.remove(last)
    shelf.add("Owns a kayak")  # It takes the number that the removed entry had.
    assert shelf.found("figs") == []
    with (shelf.root / "memory.jsonl").open("a") as file:
        file.write('{"content": "Typed figs by hand"}\n')
    assert shelf.found("figs") == ["Typed figs by hand"]
    shelf.store.database.discard()
    assert shelf.found("kayak") == ["Owns a kayak"]


def test_what_searches_keep_is_bounded(shelf, monkeypatch):
    monkeypatch.setattr(search, "_MEMO_BYTES", 4_000)
    shelf.add("Likes figs")
    assert shelf.found(" ".join(f"word{n}" for n in range(50)) + " figs") == ["Likes figs"]
    assert len(shelf.recall._memo._sets) <= 10


def test_the_sets_of_common_words_are_kept_longest(monkeypatch):
    monkeypatch.setattr(search, "_MEMO_BYTES", 4_000)
    memo, common = search.Memo(), search.Found(0b1110, 3)
    memo.put(("terms", "common"), common, 3)
    for number in range(50):
        memo.put(("terms", f"rare{number}"), search.Found(0b10, 1), 3)
    assert memo.get(("terms", "common")) == (common, 3)
    assert memo.get(("terms", "rare0")) == (search.Found(), 0)


def test_limits_are_stated(shelf):
    with pytest.raises(InvalidInputError, match="20,000 characters"):
        shelf.recall.search("x" * 20_001)
    with pytest.raises(InvalidInputError, match="1 to 200"):
        shelf.recall.search("x", limit=201)
