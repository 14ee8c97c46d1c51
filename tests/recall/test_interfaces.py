"""Recall as the tools, the route and the command offer it."""

import json
import subprocess
import sys
from datetime import date

import pytest


def remember(lan, *contents, **options):
    scope = "project" if options else "global"
    for content in contents:
        lan.call("lan_remember", {"content": content, "scope": scope}, **options)


def contents(lan, query, **arguments):
    return [r["content"] for r in lan.call("lan_recall", {"query": query} | arguments)["results"]]


def test_lan_recall_keeps_its_shape(lan):
    saved = lan.call("lan_remember", {"content": "Likes figs", "tags": ["food"]})
    (result,) = lan.call("lan_recall", {"query": " figs "})["results"]
    assert result.pop("created_at").endswith("Z")
    assert date.fromisoformat(result.pop("date"))
    assert result == {
        "id": saved["id"],
        "layer": "memory",
        "tags": ["food"],
        "content": "Likes figs",
    }
    assert lan.call("lan_recall", {"query": "  "}) == {"results": []}


def test_top_k_is_clamped(lan):
    remember(lan, *(f"Fig number {n}" for n in range(12)))
    counts = {k: len(contents(lan, "fig", top_k=k)) for k in (None, 0, -3, 2, 99)}
    assert counts == {None: 5, 0: 5, -3: 1, 2: 2, 99: 10}


def test_the_budget_counts_bytes_and_names_what_does_not_fit(lan):
    remember(lan, *(f"无花果{n}" + "甜" * 300 for n in range(4)))
    result = lan.call("lan_recall", {"query": "无花果"})
    assert (len(result["results"]), len(result["leftOut"])) == (2, 2)
    whole = contents(lan, result["leftOut"][0]["id"])
    assert [len(text) for text in whole] == [304]


def test_a_corrected_memory_is_found_by_its_old_words(lan):
    saved = lan.call("lan_remember", {"content": "Lives in Porto"})
    lan.call("lan_update", {"id": saved["id"], "content": "Lives in Graz"})
    (result,) = lan.call("lan_recall", {"query": "Porto"})["results"]
    assert (result["content"], result["earlier"][0]["content"]) == (
        "Lives in Graz",
        "Lives in Porto",
    )


def test_lan_exp_recall_gives_the_best_eight_without_a_budget(lan):
    remember(lan, "Uses docker")
    for n in range(9):
        lan.call("lan_exp_record", {"category": "docker", "content": f"Lesson {n} " + "x" * 900})
    results = lan.call("lan_exp_recall", {"query": "docker"})["results"]
    assert [result["category"] for result in results] == ["docker"] * 8
    assert lan.call("lan_exp_recall", {"query": ""}) == {"results": []}


def test_the_route_searches_every_project_unless_told(lan, api, tmp_path):
    remember(lan, "Deploy with care")
    remember(lan, "Deploy by rsync", workspace=tmp_path)

    def found(**parameters):
        return api.get("/recall", params={"q": "deploy rsync"} | parameters).json()["items"]

    best, _ = found()
    assert (best["content"], best["why"]["words"]) == ("Deploy by rsync", ["deploy", "rsync"])
    assert len(found(project=best["scope"])) == 2
    assert [item["content"] for item in found(project="global")] == ["Deploy with care"]
    assert found(layer="experience") == []


@pytest.mark.parametrize("query", ["", "q=a&limit=0", "q=a&limit=201", "q=a&layer=inbox"])
def test_the_route_refuses_a_bad_request(api, query):
    answer = api.get(f"/recall?{query}")
    assert (answer.status_code, list(answer.json())) == (400, ["error"])


def test_the_command_shows_dates_and_reasons(lan, cli):
    remember(lan, "我对花生过敏", "Likes figs")
    (item,) = json.loads(cli("recall", "我對什麼過敏", "--json").stdout)["items"]
    entry, reason = cli("recall", "peanut", "--why").stdout.splitlines()
    assert entry == f"{item['date']}  {item['id']}  我对花生过敏"
    assert reason.endswith("has a word related to peanut")
    assert "Nothing matches" in cli("recall", "kayak").stderr


def test_keyword_recall_loads_no_heavy_library(lan):
    remember(lan, "Likes figs")
    code = (
        "import sys; from lan_memory import Lan; "
        "assert Lan().call('lan_recall', {'query': 'figs'})['results']; "
        "assert not {'litellm', 'numpy', 'onnxruntime', 'jinja2', 'mcp'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
