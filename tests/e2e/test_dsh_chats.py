"""Everyday use in real DSH. One host serves every test, each in chats of its own."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from lan_memory.edges.dsh.hook_times import hook_times
from tests.dream.world import scripted
from tests.support.dsh import DshHome, mood, wait_until
from tests.support.environments import OLDER_DSH, older_dsh
from tests.support.lans import OpenLan
from tests.support.scripted_model import Reply, ScriptedModel

BRACES = "Hi {{guest}}, {{}}, {{名字}} and {% raw %}"

on_both_hosts = pytest.mark.parametrize(
    "dsh", ["current", pytest.param(OLDER_DSH, marks=pytest.mark.slow)], indirect=True
)


@pytest.fixture(scope="module")
def hosts(request, tmp_path_factory):
    kept = getattr(request.config, "cache", None)
    cached = kept.mkdir("dsh") if kept else tmp_path_factory.mktemp("cache")
    with ExitStack() as stack:

        @cache
        def start(version):
            command = older_dsh(cached) if version == OLDER_DSH else None
            home = DshHome(tmp_path_factory.mktemp("dsh"), dsh=command)
            home.add_buttons()
            home.env["DSH_LAN_PROFILE_BYTES"] = "0"  # Or a small store is told whole, not recalled.
            home.install()
            return stack.enter_context(home.sdk(stack.enter_context(ScriptedModel())))

        yield start


@pytest.fixture
def dsh(request, hosts):
    running = hosts(getattr(request, "param", "current"))
    yield running
    running.scripted.fallback = lambda _request: Reply("OK")
    (running.home.data_dir / "persona.json").unlink(missing_ok=True)


def write_soul(dsh, soul):
    (dsh.home.data_dir / "persona.json").write_text(json.dumps({"soul": soul}))


@on_both_hosts
def test_what_one_chat_saves_reaches_the_next(dsh):
    assert dsh.call("save", "lan_pin", tag="tea", content="Drinks only 乌龙茶")["ok"]
    assert dsh.call("save", "lan_remember", content="The user is allergic to peanuts")["ok"]

    greeting = dsh.say("use", "Hello, how are you?", "Fine.")
    assert "Drinks only 乌龙茶" in greeting.system
    assert "peanuts" not in greeting.text

    question = dsh.say("use", "What am I allergic to?", "Peanuts.")
    assert "allergic to peanuts" in question.user_texts[-1]
    again = dsh.say("use", "So what was I allergic to?", "Still peanuts.")
    assert again.text.count("allergic to peanuts") == 1


@on_both_hosts
def test_a_mood_is_stored_and_is_in_the_next_chats_prompt(dsh):
    opening = Reply(mood("a slow swell at dusk"), Reply.call("lan_status").tool_calls)
    dsh.say("mood", "How is the sea?", opening, "An answer with no block of its own.")
    assert "a slow swell at dusk" in dsh.say("after mood", "Hello", "Hi.").system
    row = json.loads(dsh.home.stored("mood.jsonl").splitlines()[-1])
    assert row["session"] == "mood"
    assert "a slow swell at dusk" in row["text"]


@on_both_hosts
def test_a_persona_edit_applies_on_the_next_turn(dsh):
    before = dsh.say("persona", "Hello", "Hi.").system
    write_soul(dsh, "You are a lighthouse keeper.")
    assert "lighthouse keeper" in dsh.say("persona", "Who are you?", "A keeper.").system
    (dsh.home.data_dir / "persona.json").unlink()
    assert dsh.say("persona", "And now?", "Lan.").system == before


@on_both_hosts
def test_template_syntax_arrives_as_text(dsh):
    dsh.call("braces", "lan_pin", tag="braces", content=f"pin {BRACES}")
    write_soul(dsh, f"soul {BRACES}")
    dsh.say("braces", "And your mood?", mood(f"mood {BRACES}"))
    system = dsh.say("after braces", "Hello", "Hi.").system
    assert [part for part in ("pin", "soul", "mood") if f"{part} {BRACES}" not in system] == []


@on_both_hosts
def test_a_dream_merges_through_the_hosts_model(dsh):
    wordings = ["The user's cat is called Miso.", "The user has a cat called Miso."]
    for content in wordings:
        dsh.call("dream", "lan_remember", content=content, tags=["cat"])

    def merge_the_cats(entries):
        ids = [entry["id"] for entry in entries if "Miso" in entry["content"]]
        return {"merges": [{"ids": ids, "content": wordings[1]}] if ids else []}

    dsh.scripted.fallback = scripted(merge_the_cats)
    stats = dsh.call("dream", "lan_dream")
    assert stats["after"]["memory"] == stats["before"]["memory"] - 1
    cats = dsh.call("dream", "lan_list", tag="cat")["items"]
    assert [cat["content"] for cat in cats] == [wordings[1]]
    asked = [request for request in dsh.scripted.requests if not request.tool_names]
    assert {request.body["model"] for request in asked} == {"deepseek-v4-pro"}
    assert None not in hook_times(dsh.home.data_dir).values()


def test_a_new_chat_picks_up_the_work_of_another_without_a_tool_call(dsh):
    work = "I'm migrating the billing service from MySQL to Postgres this week."
    assert dsh.say("monday", work, "Start with the schema.").tool_results == []
    assert "billing service" in dsh.say("tuesday", "Where were we?", "Billing.").user_texts[-1]
    found = dsh.call("tuesday", "lan_search_history", query="billing Postgres")
    assert "Start with the schema." in json.dumps(found)
    assert "<lan-" not in dsh.home.stored("journal/*.md")


def test_a_subagent_gets_no_persona_and_its_brief_is_not_captured(dsh):
    write_soul(dsh, "You are a lighthouse keeper.")
    dsh.call("parent", "lan_pin", tag="private", content="Only the main agent reads this")
    dsh.say("parent", "How do you feel?", mood("glassy calm"))
    brief = "I live in Reykjavik. Count the zeppelins in the hangar."
    dsh.scripted.fallback = lambda _request: Reply(mood("a borrowed storm"))
    delegate = Reply.call("subagent", description="Count things", prompt=brief)
    dsh.say("parent", "Please delegate the counting task.", delegate)

    child = wait_until(lambda: [r for r in dsh.scripted.requests if brief in r.user_texts[0]])[0]
    assert child.session_id != "parent"
    for private in ("lighthouse keeper", "glassy calm", "Only the main agent", "<lan-"):
        assert private not in child.text
    wait_until(lambda: len(dsh.requests("parent")) >= 6)  # The host has told of the child's end.
    dsh.say("parent", "Thanks, now summarise the counting result.")
    wait_until(lambda: "summarise the counting" in dsh.home.stored("journal/*.md"))
    assert "Reykjavik" not in dsh.home.stored("journal/*.md") + dsh.home.stored("*.json*")
    assert child.session_id not in dsh.home.stored("mood.jsonl")


def test_a_project_memory_belongs_to_the_workspace(dsh):
    dsh.call("scope", "lan_remember", content="Deploy with make ship", scope="project")
    row = json.loads(dsh.home.stored("memory.jsonl").splitlines()[-1])
    assert (row["app"], row["session"]) == ("dsh", "scope")
    assert row["scope"].startswith("workspace-")


def test_a_wrong_tool_call_tells_the_model_what_to_mend(dsh):
    assert "content" in dsh.call("wrong", "lan_remember", tags=["no content"])


def test_a_turn_that_fails_still_stores_its_mood(dsh):
    opening = Reply(mood("fog before the wreck"), Reply.call("lan_status").tool_calls)
    dsh.scripted.enqueue(opening, Reply("no such model", status=400))
    assert dsh.harness.run("Carry on.", session_id="failing").finish_reason == "error"
    wait_until(lambda: "fog before the wreck" in dsh.home.stored("mood.jsonl"))


def test_a_turn_that_the_user_stops_still_stores_its_mood(dsh):
    dsh.scripted.enqueue(Reply(mood("cut off mid-wave") + " ⏳" + " and on" * 50))
    assert dsh.harness.run("Carry on.", session_id="stopped").finish_reason == "aborted"
    wait_until(lambda: "cut off mid-wave" in dsh.home.stored("mood.jsonl"))


def test_a_dream_reports_that_the_hosts_model_refused(dsh):
    for content in ("The user rows on Sundays.", "The user goes rowing on Sundays."):
        dsh.call("refused", "lan_remember", content=content)
    dsh.scripted.fallback = lambda _request: Reply("the key has expired", status=401)
    result = dsh.call("refused", "lan_dream")
    assert result["ok"] is False
    assert result["after"] == result["before"]
    assert "Check the model and key in DSH" in json.dumps(result)


def test_a_huge_turn_is_cut_to_size_and_not_refused(dsh):
    dsh.say("huge", "Please read this log: " + "日志🐋" * 100_000, mood("swamped"))
    wait_until(lambda: "swamped" in dsh.home.stored("mood.jsonl"))
    assert "without Lan" not in dsh.stderr


def test_a_purge_reaches_the_adapters_saved_prompts(dsh):
    dsh.call("purge", "lan_pin", tag="door", content="The spare key is under the gnome")
    dsh.say("after purge", "Hello", "Hi.")
    wait_until(lambda: "gnome" in dsh.home.stored("chats/host/*.json"))
    with OpenLan(dsh.home.data_dir) as lan:
        pin = next(entry for entry in lan.store.entries("pinned") if "gnome" in entry.content)
    dsh.home.lan_memory("purge", pin.id, "--yes")
    assert "gnome" not in dsh.home.stored("chats/*/*.json")
    assert "gnome" not in dsh.say("after purge", "Hello again", "Hi.").system
