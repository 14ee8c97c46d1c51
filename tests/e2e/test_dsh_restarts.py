"""Real DSH while it, or Lan, stops and starts."""

import json
import shutil
import sys

import pytest

from tests.support.dsh import DshHome, assert_the_cache_holds, is_alive, mood, wait_until
from tests.support.environments import install_wheel
from tests.support.scripted_model import Reply, ScriptedModel

pytestmark = pytest.mark.slow


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def home(tmp_path):
    installed = DshHome(tmp_path)
    installed.install()
    return installed


def set_python(home, python):
    path = home.path / "lan-memory" / "launch.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"python": str(python)}))


def take_turn(dsh, turn):
    if turn == 5:
        dsh.call("elsewhere", "lan_pin", tag="boat", content="The boat is named Petrel")
    if turn % 6 == 0:
        dsh.say("elsewhere", f"Let us plan harbour visit {turn}.", mood(f"tide {turn}"))
    calls = {
        1: [
            Reply.call(
                "lan_pin",
                tag=f"rule{turn}",
                content=f"Keep rule number {turn}",
                replaces=f"rule{turn}",
            )
        ],
        2: [Reply.call("lan_remember", content=f"Buoy {turn} marks the reef")],
        3: [Reply.call("lan_unpin", keyword=f"rule{turn - 2}")],
    }.get(turn % 4, [])
    dsh.say("long", f"What does buoy {turn - 2} mark?", *calls, mood(f"wave {turn}"))


def test_twenty_turns_and_a_restart_keep_the_prefix_cache(home, model):
    with home.sdk(model) as dsh:
        dsh.call("elsewhere", "lan_pin", tag="rule1", content="An early pin, soon withdrawn")
        for turn in range(1, 11):
            take_turn(dsh, turn)
    assert "wave 10" in home.stored("mood.jsonl"), "the last turn before the exit is stored"
    with home.sdk(model) as dsh:
        for chat in ("long", "elsewhere"):
            dsh.harness.resume_session(chat)
        for turn in range(11, 21):
            take_turn(dsh, turn)
        requests = dsh.requests("long")

    assert len(requests) == 35
    assert_the_cache_holds(requests)
    last = requests[-1]
    assert "An early pin" in last.system
    assert "Petrel" not in last.system
    assert [last.text.count(news) for news in ("tide 18", "Buoy 18 marks")] == [1, 1]
    # A note that says a pin was forgotten lists those that stand. No other repeats one.
    notes = [text for text in last.user_texts if "no longer applies" not in text]
    assert "".join(notes).count("The boat is named Petrel") == 1
    assert home.stored("journal/*.md").count("What does buoy 8 mark?") == 1


def test_the_prompt_is_rebuilt_when_the_host_compacts_the_history(home, model):
    too_long = Reply("This model's maximum context length is exceeded.", status=400)
    with home.sdk(model) as dsh:
        dsh.call("chat", "lan_pin", tag="boat", content="The boat is named Petrel")
        assert "Petrel" not in dsh.say("chat", "Tell a long tale.", "waves " * 3_000).system
        compacted = dsh.say("chat", "Go on.", too_long, "A summary.", "The end.")
        assert not any("waves waves" in str(block) for block in compacted.blocks)
    with home.sdk(model) as dsh:
        dsh.harness.resume_session("chat")
        assert "Petrel" in dsh.say("chat", "Once more.", "No.").system


def test_turns_go_on_unchanged_without_lan_and_it_comes_back(home, model):
    with home.sdk(model) as dsh:
        dsh.call("first", "lan_pin", tag="tea", content="Drinks oolong")
        assert "Drinks oolong" in dsh.say("chat", "Hello", "Hi.").system
        dsh.sidecars()[0].kill()
        dsh.say("chat", "Are you there?", "Yes.")
        status = dsh.call("chat", "lan_status")
        assert status["pinned"] == 1
        assert "Lan's process ended" in status["lastOutage"]
        assert "[lan-memory] Lan's process ended" in dsh.stderr

    set_python(home, home.root / "deleted" / "python")
    with home.sdk(model) as dsh:
        dsh.harness.resume_session("chat")
        dsh.say("chat", "Said while Lan was away.", mood("adrift"))
        status = dsh.call("chat", "lan_status")
        assert status["running"] is False
        assert "deleted" in status["faults"][0]
        assert "lan-memory install" in status["faults"][0]
        assert "nothing was done" in dsh.call("chat", "lan_remember", content="Not saved")
        assert "<mood>" in dsh.say("new", "Hello", "Hi.").system, "a new chat has the persona"

        set_python(home, sys.executable)
        wait_until(lambda: "adrift" in home.stored("mood.jsonl"))
        assert dsh.call("chat", "lan_status")["faults"] == []
        assert_the_cache_holds(dsh.requests("chat"))


def test_a_frozen_lan_delays_a_turn_and_loses_no_note(home, model):
    with home.sdk(model) as dsh:
        dsh.say("chat", "Hello", "Hi.")
        dsh.call("other", "lan_pin", tag="boat", content="The boat is named Petrel")
        [lan] = dsh.sidecars()
        lan.suspend()
        try:
            assert "Petrel" not in dsh.say("chat", "Still there?", "Yes.").text
        finally:
            lan.resume()
        assert "A turn went on without Lan" in dsh.stderr
        dsh.call("chat", "lan_status")
        assert dsh.say("chat", "And now?", "Yes.").text.count("Petrel") == 1


def test_text_round_trips_in_a_legacy_locale_and_no_process_outlives_dsh(home, model):
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with home.sdk(model, env=legacy | {"PYTHONIOENCODING": "cp936"}) as dsh:
        dsh.call("a", "lan_pin", tag="trip", content="café → 上海")
        assert "café → 上海" in dsh.say("b", "Hello", "Hi.").system
        assert "café → 上海" in home.stored("pinned.md")
        [lan] = dsh.sidecars()
        assert "DEEPSEEK_API_KEY" not in lan.environ()
        dsh.process.kill()
        wait_until(lambda: not is_alive(lan), seconds=5)


def test_the_wheel_works_outside_the_checkout_after_its_environment_is_deleted(tmp_path, model):
    home = DshHome(tmp_path, python=install_wheel(tmp_path / "wheel"))
    assert "cannot survive" not in home.install().stderr
    shutil.rmtree(tmp_path / "wheel")
    assert (home.path / "lan-memory" / "client_ui" / "dsh-client.js").is_file()
    with home.sdk(model) as dsh:
        dsh.call("a", "lan_pin", tag="tea", content="Drinks oolong")
        dsh.call("a", "lan_remember", content="The user is allergic to peanuts")
        greeting = dsh.say("b", "Hello, how are you?", "Fine.")
        assert "Drinks oolong" in greeting.system
        assert "allergic to peanuts" in greeting.system


def test_what_is_forgotten_while_lan_is_down_is_not_sent(home, model):
    with home.sdk(model) as dsh:
        dsh.call("first", "lan_pin", tag="tea", content="Drinks oolong")
        assert "Drinks oolong" in dsh.say("chat", "Hello", "Hi.").system
        set_python(home, home.root / "deleted" / "python")
        dsh.sidecars()[0].kill()
        assert "Drinks oolong" in dsh.say("chat", "Are you there?", "Yes.").system
        home.lan_memory("forget", "oolong", "--layer", "pinned")
        system = dsh.say("chat", "And now?", "Still here.").system
        assert ("oolong" in system, "<mood>" in system, dsh.sidecars()) == (False, True, [])
