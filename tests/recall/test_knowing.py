"""What the model is sent, and what its tools answer, as the user's life goes on."""

import json
import re

import pytest

from lan_memory.caller import Caller
from lan_memory.ids import short_id
from tests.support.lans import FakeClock, OpenLan

RUNBOOK = "Runbook. " + "Check the gauges and note them down. " * 66 + "The kiln fires at 1240."


@pytest.fixture
def clock():
    return FakeClock("2025-05-14T12:00")


@pytest.fixture
def lan(tmp_path, clock):
    with OpenLan(tmp_path / "data", clock=clock, profile_bytes=0, language="en") as lan:
        yield lan


def remember(lan, content, workspace=None, **about):
    about |= {"scope": "project"} if workspace else {}
    return lan.call("lan_remember", {"content": content} | about, workspace=workspace)["id"]


def ask(lan, query, **arguments):
    return lan.call("lan_recall", {"query": query} | arguments)


def found(lan, query, **arguments):
    return [row["content"] for row in ask(lan, query, **arguments)["results"]]


def recalled(lan, message):
    block = re.search(r"<lan-recalled>\n(.*)\n</lan-recalled>", lan.prompt(message), re.DOTALL)
    return [line.partition("] ")[2] for line in block[1].splitlines()] if block else []


def run_as(lan, caller, query, **arguments):
    from lan_memory.edges.tools.recall import lan_recall

    return lan_recall.run(lan._core, {"query": query} | arguments, caller)


@pytest.mark.parametrize("message", ["find a restaurant for friday night", "推荐个餐厅"])
def test_cues_cross_wordings_and_languages_and_are_never_shown(lan, message):
    remember(lan, "Cannot have gluten", kind="profile", cues=["restaurant", "餐厅", "zwieback"])
    assert recalled(lan, message) == found(lan, message) == ["Cannot have gluten"]
    shown = [ask(lan, message), [hit.as_dict() for hit in lan.recall.search(message)]]
    assert "zwieback" not in lan.prompt(message) + json.dumps(shown)


def test_a_cue_counts_as_one_only_when_it_is_whole(lan):
    remember(lan, "Dislikes crafting", cues=["open world"])
    assert "cues" in lan.recall.search("an open world")[0].why["parts"]
    assert "cues" not in lan.recall.search("world peace")[0].why["parts"]
    assert recalled(lan, "world peace") == []


def test_what_the_profile_holds_takes_no_place_in_recall(lan):
    remember(lan, "Bought a kayak from a neighbour, who threw in a roof rack " + "and more " * 20)
    for n in range(30):
        remember(lan, f"Kayak {n}", kind="preference")
    with OpenLan(lan.data_dir, profile_bytes=4_000) as told:
        remember(told, "Filler " + "x" * 4_000)  # So that notes are not in the profile.
        assert told.prompt("").count("Kayak") == 30
        (line,) = recalled(told, "where is my kayak?")
    assert line.startswith("Bought a kayak")


def test_lan_recall_searches_all_three_layers(lan):
    lan.call("lan_pin", {"tag": "rule", "content": "Ask before touching docker"})
    lan.call("lan_exp_record", {"category": "ops", "content": "Prune docker weekly"})
    remember(lan, "Runs docker at home")
    layers = {row["layer"]: row["content"][:3] for row in ask(lan, "docker")["results"]}
    assert layers == {"pinned": "Ask", "experience": "Pru", "memory": "Run"}


def test_a_subagent_that_gets_no_pins_finds_none(lan):
    lan.call("lan_pin", {"tag": "rule", "content": "Ask before touching docker"})
    lan.config.save({"subagent_pins": False})
    assert run_as(lan, Caller(subagent=True), "docker") == {"results": []}


def test_another_projects_fact_gives_a_hint_and_a_way_to_widen(lan, tmp_path):
    remember(lan, "Deploys by rsync", tmp_path / "blog")
    narrow = ask(lan, "how do we deploy?")
    assert narrow["results"] == []
    assert re.match(r"1 more in blog-.*all_projects: true", narrow["otherProjects"])
    assert "rsync" not in json.dumps(narrow)
    (row,) = ask(lan, "how do we deploy?", all_projects=True)["results"]
    assert (row["content"], row["scope"][:5]) == ("Deploys by rsync", "blog-")
    assert ask(lan, "kayak") == {"results": []}


def test_no_search_enters_or_leaves_a_story(lan, tmp_path):
    lan.call("lan_pin", {"tag": "home", "content": "The castle is a pub"})
    real = remember(lan, "Works near the castle")
    remember(lan, "The castle repo uses yarn", tmp_path / "castle")
    with lan.store.change(Caller(), "remember") as draft:
        told = draft.add("memory", {"content": "Rules the castle", "scope": "story:mira"})
        draft.add("memory", {"content": "Burnt the castle", "scope": "story:orm"})
    story = Caller(project="story:mira")
    for wide in (False, True):
        result = run_as(lan, story, "castle", all_projects=wide)
        assert [row["content"] for row in result.pop("results")] == ["Rules the castle"]
        assert result == {}
        assert not re.search(
            "story:|Rules|Burnt", json.dumps(ask(lan, "castle", all_projects=wide))
        )
    assert [hit.entry.id for hit in lan.recall.for_turn("the castle?", story)] == [told.id]
    assert run_as(lan, story, real)["results"] == ask(lan, told.id)["results"] == []


def test_a_long_entry_comes_as_an_excerpt_and_can_be_read_whole(lan):
    entry_id = remember(lan, RUNBOOK)
    result = ask(lan, "kiln")
    (row,) = result["results"]
    assert (row["content"], row["excerpt"]) == ("…The kiln fires at 1240.", True)
    assert "id as the query" in result["notice"]
    (line,) = recalled(lan, "how hot is the kiln?")
    assert line.startswith("…The kiln fires at 1240.")
    assert line.endswith(f'lan_recall "{short_id(entry_id)}")')
    assert found(lan, short_id(entry_id)) == found(lan, entry_id) == [RUNBOOK]


def test_an_excerpt_does_not_cut_a_secret_open(lan):
    key = "sk-" + "a1B2c3D4" * 4
    with lan.store.change(Caller(), "remember") as draft:
        draft.add("memory", {"content": f"Kiln {'x' * 478} {key} {'y ' * 900}"})
    assert "sk-a1B2" not in json.dumps(ask(lan, "kiln")) + lan.prompt("kiln?")


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Porto", "I moved to Graz", "where do I live?"),
        ("我住在杭州", "我搬到成都了", "我住哪？"),
        ("My phone is a Pixel", "Got a new phone, a second-hand Fairphone", "what phone do I have"),
    ],
)
def test_the_newer_of_two_answers_comes_first(lan, clock, old, new, question):
    remember(lan, old)
    clock.advance(days=90)
    remember(lan, new)
    assert found(lan, question) == recalled(lan, question) == [new, old]


def test_a_replaced_wording_is_marked_as_no_longer_true(lan, clock):
    entry_id = remember(lan, "I live in Porto")
    clock.advance(days=90)
    lan.call("lan_update", {"id": entry_id, "content": "I moved to Graz"})
    assert recalled(lan, "where do I live?") == [
        "I moved to Graz (earlier, 2025-05-14, no longer true: I live in Porto)"
    ]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("today", ["Dentist", "Conference"]),
        ("anything on tomorrow", ["Conference"]),
        ("下周有什么安排", ["Ada turns a year older", "Viva"]),
        ("what's coming up", ["Dentist", "Conference", "Ada turns a year older", "Viva"]),
        ("what do I have in February?", ["Leap party"]),
    ],
)
def test_time_words_search_by_when_things_happen(lan, clock, question, expected):
    clock.set("2025-01-01T12:00")
    remember(lan, "Conference", kind="plan", on="2025-05-13", until="2025-05-15")
    clock.advance(hours=1)
    remember(lan, "Dentist", kind="plan", on="2025-05-14T15:00")
    remember(lan, "Ada turns a year older", kind="person", on="--05-20")
    remember(lan, "Viva", kind="plan", on="2025-05-23")
    remember(lan, "Leap party", on="--02-29")
    remember(lan, "Wedding", kind="plan", on="2025-09-06")
    clock.set("2025-05-14T12:00")
    assert found(lan, question) == expected
    assert [line.partition(" (")[0] for line in recalled(lan, question)] == expected


def test_a_task_that_mentions_a_day_does_not_recall_its_plans(lan):
    remember(lan, "Dentist", kind="plan", on="2025-05-15")
    assert recalled(lan, "draft the changelog so the release can ship tomorrow") == []


def test_an_ended_entry_is_not_recalled_and_is_marked_when_searched(lan, clock):
    remember(lan, "Is on antibiotics", until="2025-05-14")
    assert recalled(lan, "am I on antibiotics?") == ["Is on antibiotics (until 2025-05-14)"]
    assert "ended" not in ask(lan, "antibiotics")["results"][0]
    clock.advance(days=1)
    assert recalled(lan, "am I on antibiotics?") == []
    (row,) = ask(lan, "antibiotics")["results"]
    assert (row["until"], row["ended"]) == ("2025-05-14", True)
