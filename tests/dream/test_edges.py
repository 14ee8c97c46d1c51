"""The dream through the tool, REST and the command, with a scripted model behind litellm."""

import json
import threading

import pytest

from lan_memory.caller import Caller
from lan_memory.errors import NotFoundError
from tests.dream.test_running import wait_until
from tests.dream.world import FunctionModel, merge, scripted
from tests.support.scripted_model import ScriptedModel

ENTRIES = ["Likes tea", "Likes green tea", "I live in Porto", "I moved to Graz"]


def tidy(entries):
    ids = [entry["id"] for entry in entries]
    return merge(ids[:2], ENTRIES[1]) | {"supersedes": [{"old": ids[2], "new": ids[3]}]}


@pytest.fixture
def contents(lan):
    for content in ENTRIES:
        lan.call("lan_remember", {"content": content})
    return lambda: [entry.content for entry in lan.store.entries("memory")]


@pytest.fixture
def use_model(lan, monkeypatch):
    return lambda answer: monkeypatch.setattr(lan.models, "current", lambda: FunctionModel(answer))


def test_the_tool_leaves_a_tidy_legacy_store_as_it_is(legacy_dir, lan):
    files = [legacy_dir / name for name in ("pinned.md", "memory.jsonl", "experience.jsonl")]
    before = [path.read_bytes() for path in files]
    assert "2026-08-28" in lan.call("lan_status")["dream"]
    result = lan.call("lan_dream")
    assert result["before"] == result["after"] == {"pinned": 6, "memory": 30, "experience": 9}
    assert [path.read_bytes() for path in files] == before
    assert lan.status()["dream"]["stats"]["tookMs"] == result["tookMs"]


def test_rest_previews_dreams_and_reviews(api, contents, use_model):
    use_model(tidy)
    changes = api.post("/dream/preview").json()["report"]["changes"]
    assert ([change["status"] for change in changes], contents()) == (["planned", "held"], ENTRIES)
    assert api.post("/dream").json()["stats"]["after"]["memory"] == 3

    [waiting] = api.get("/dream/reviews").json()["items"]
    choice = {"id": waiting["id"]}
    assert api.post("/dream/reviews/accept", json=choice | {"content": "x"}).status_code == 400
    assert api.post("/dream/reviews/reject", json={"id": "none"}).status_code == 404
    assert api.post("/dream/reviews/accept", json=choice).json()["ok"]
    assert api.post("/dream/reviews/accept", json=choice).status_code == 409
    assert contents() == ["Likes green tea", "I moved to Graz"]


def test_rest_runs_one_dream_in_the_background(api, contents, use_model):
    go = threading.Event()
    use_model(lambda entries: go.wait(60) and tidy(entries))
    run_id = api.post("/dream/start", json={}).json()["id"]
    assert api.get("/dream/progress").json()["id"] == run_id
    assert api.get("/status").json()["dreamRunning"]
    assert api.post("/dream").status_code == 409
    assert api.post("/memory", json={"content": "Written meanwhile"}).status_code == 200
    assert api.post("/dream/cancel").json()["cancelled"]
    go.set()
    wait_until(lambda: not api.get("/dream/progress").json()["running"])
    assert api.get("/dream/report").json()["report"]["outcome"] == "cancelled"
    assert contents() == [*ENTRIES, "Written meanwhile"]


def test_the_tool_lists_what_waits_and_accepts_it(lan, contents, use_model):
    use_model(tidy)
    result = lan.call("lan_dream")
    [applied], [waiting] = result["changes"], result["waiting"]
    assert (applied["before"], applied["after"]) == (ENTRIES[:2], ENTRIES[1])
    assert (waiting["kind"], waiting["before"]) == ("supersede", ENTRIES[2:])
    accepted = lan.call("lan_dream", {"accept": [waiting["id"]]})
    assert (accepted["accepted"], accepted["waiting"]) == ([waiting["id"]], [])
    assert contents() == ["Likes green tea", "I moved to Graz"]
    with pytest.raises(NotFoundError):
        lan.call("lan_dream", {"accept": [waiting["id"]]})


def test_the_tool_keeps_a_story_to_itself_and_tells_a_subagent_nothing(world):
    world.add("The inn is shut", scope="story:mira", until="2020-01-01")
    world.add("The shop is shut", until="2020-01-01")
    result = world.lan.call("lan_dream", {}, Caller("test", "chat"))
    assert [change["before"] for change in result["waiting"]] == [["The shop is shut"]]
    assert result["moreWaiting"] == 1
    assert world.lan.call("lan_dream", {}, Caller("test", "sub", subagent=True))["waiting"] == []
    ids = [change.id for change in world.dreams.reviews.waiting()]
    with pytest.raises(NotFoundError):
        world.lan.call("lan_dream", {"accept": ids}, Caller("test", "chat"))


def test_the_command_accepts_all_that_waits(lan, cli):
    for content in ("The shop is shut", "The road is closed"):
        lan.call("lan_remember", {"content": content, "until": "2020-01-01"})
    lan.call("lan_dream")
    assert "Applied 2 of 2." in cli("dream", "accept", "--all").stdout
    assert lan.store.count("memory") == 0


def test_the_status_gives_the_dreams_time_on_the_users_clock(lan, cli):
    stats = {"before": {"memory": 4}, "after": {"memory": 3}}
    state = {"lastRunAt": "2026-03-01T23:30:00.000Z", "stats": stats}
    lan.store.files.write_text("dream-state.json", json.dumps(state))
    shown = cli("status", DSH_LAN_TIME_ZONE="Asia/Shanghai").stdout
    assert "2026-03-02 07:30: 4 entries became 3." in shown


def test_a_failed_dream_is_no_success(lan, api, contents, use_model):
    use_model(lambda entries: "I would rather not.")
    response = api.post("/dream")
    assert (response.status_code, "did not answer" in response.json()["error"]) == (500, True)
    assert lan.call("lan_dream")["ok"] is False


def test_a_purge_reaches_a_waiting_review(lan, api, contents, use_model):
    use_model(tidy)
    report = api.post("/dream/preview").json()["report"]
    api.post("/purge", json={"ids": [report["changes"][1]["sources"][0]["id"]]}).raise_for_status()
    assert [path for path in lan.data_dir.rglob("*.json") if b"Porto" in path.read_bytes()] == []


@pytest.mark.slow
def test_the_command_dreams_through_litellm(cli, contents):
    with ScriptedModel(fallback=scripted(tidy)) as model:
        shown = cli("dream", DSH_LAN_MODEL="openai/scripted", DSH_LAN_API_BASE=model.url).stdout
    assert "1 change applied, leaving 3 of 4 entries. 1 change waiting for review." in shown
    [waiting] = json.loads(cli("dream", "reviews", "--json").stdout)["items"]
    cli("dream", "reject", waiting["id"])
    cli("undo")
    assert contents() == ENTRIES
