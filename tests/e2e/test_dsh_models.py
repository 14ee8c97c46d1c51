"""Which model real DSH runs Lan's calls on, and how. Two scripted servers play the providers."""

import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from lan_memory.settings import Config
from tests.conftest import TOKEN
from tests.support.dsh import Dsh, DshHome, wait_until
from tests.support.scripted_model import Reply, ScriptedModel

pytestmark = pytest.mark.slow

LOCAL = {"provider": "local", "model": "small"}
CLOUD = {"provider": "deepseek-official", "model": "deepseek-v4-pro", "reasoningEffort": "max"}

# The SDK has no model picker. This one reads the choice from a file.
PICKER = """
import { readFileSync } from 'node:fs'
export function apply(ctx) {
  ctx.on('agent/request', async (_request, next) => {
    await next()
    return JSON.parse(readFileSync(new URL('picked.json', import.meta.url), 'utf8'))
  })
}
"""


@dataclass
class TwoModels:
    dsh: Dsh
    local: ScriptedModel
    cloud: ScriptedModel

    def say(self, route, chat, message, *replies):
        (self.dsh.home.path / "picked.json").write_text(json.dumps(route))
        (self.local if route["provider"] == "local" else self.cloud).enqueue(*replies)
        assert self.dsh.harness.run(message, session_id=chat).finish_reason == "completed"

    def learning_of(self, server, words):
        """A batch is read when the user moves on to another chat."""
        self.say(CLOUD, f"after {words}", "And now for something else")
        return wait_until(lambda: holding(server.learning_requests, words))[0]

    def dream(self, route, chat):
        for wording in (f"Keeps a {chat} in the shed", f"Has a {chat} out in the shed"):
            self.say(route, chat, "Go on", Reply.call("lan_remember", content=wording))
        self.say(route, chat, "Go on", Reply.call("lan_dream"))


def holding(requests, words):
    return [request for request in requests if words in json.dumps(request.body)]


def dreams(server, words):
    return [r for r in holding(server.requests, words) if r.user_texts[-1].startswith('{"entries"')]


def answer(request):
    return Reply("OK" if request.tool_names else '{"merges": []}')


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    home = DshHome(tmp_path_factory.mktemp("models"))
    with ScriptedModel(fallback=answer) as local, ScriptedModel(fallback=answer) as cloud:
        efforts = {"low": "low", "high": "high"}
        models = [{"id": "small", "maxTokens": 8192, "reasoningEfforts": efforts}]
        provider = {"api": "openai-completions", "baseURL": local.url, "models": models}
        providers = {"local": provider | {"apiKeyEnv": "LOCAL_KEY"}}
        home.path.mkdir()
        (home.path / "picker.mjs").write_text(PICKER)
        (home.path / "cordis.patch.yml").write_text(
            "- insert: [{id: picker, name: ./picker.mjs}]\n"
            f"- id: llm-pi-ai\n  config: {json.dumps({'providers': providers})}\n"
        )
        home.install()
        with home.sdk(cloud, env={"LOCAL_KEY": "dummy"}) as dsh:
            yield TwoModels(dsh, local, cloud)


def test_each_chats_words_are_read_by_its_own_model_with_the_least_reasoning(both):
    both.say(LOCAL, "private", "My psoriasis is flaring again")
    both.say(CLOUD, "work", "Our invoices go out on Fridays")

    at_work = both.learning_of(both.cloud, "invoices go out")
    private = wait_until(lambda: holding(both.local.learning_requests, "psoriasis"))[0]

    assert (private.body["model"], private.body["reasoning_effort"]) == ("small", "low")
    assert both.dsh.requests("work")[0].body["thinking"]["type"] != "disabled"
    assert at_work.body["thinking"] == {"type": "disabled"}
    assert holding(both.cloud.learning_requests, "psoriasis") == []
    assert holding(both.local.learning_requests, "invoices") == []


def test_a_chat_that_switches_model_is_read_in_parts(both):
    both.say(CLOUD, "switch", "Draft a letter to the landlord")
    both.say(LOCAL, "switch", "By now the rent is overdue")

    both.learning_of(both.local, "rent is overdue")

    assert holding(both.cloud.learning_requests, "letter to the landlord")
    assert holding(both.cloud.learning_requests, "rent is overdue") == []


def test_a_dream_uses_its_chats_model_within_that_models_limit(both):
    both.dream(LOCAL, "canoe")

    body = dreams(both.local, "canoe")[0].body
    assert body.get("max_tokens", body.get("max_completion_tokens")) == 8192
    assert dreams(both.cloud, "canoe") == []


def test_a_model_set_in_the_config_gets_the_hosts_key_with_no_restart(both):
    config = Config(both.dsh.home.data_dir)
    with ScriptedModel(fallback=answer) as chosen:
        config.save({"model": "deepseek/deepseek-v4-flash", "api_base": chosen.url})
        try:
            both.dream(CLOUD, "lathe")
        finally:
            config.save({"model": None, "api_base": None})

    assert dreams(chosen, "lathe")[0].headers["authorization"] == "Bearer dummy"
    [sidecar] = both.dsh.sidecars()
    assert "DEEPSEEK_API_KEY" not in sidecar.environ()


def test_two_hosts_on_one_lan_each_read_only_what_was_said_to_them(tmp_path, lan, server):
    with ExitStack() as stack:
        hosts = {}
        for word in ("walrus", "pelican"):
            home = DshHome(tmp_path / word)
            home.install("--url", server.url, "--token", TOKEN)
            hosts[word] = stack.enter_context(home.sdk(stack.enter_context(ScriptedModel())))
        for number in range(3):
            for word, dsh in hosts.items():
                dsh.say(f"{word} {number}", f"I saw a {word} today", "Lucky you.")
        wait_until(lambda: lan.learner.status()["waitingForModel"] == 6)

        assert lan.learn()["messages"] == 6

    for word, dsh in hosts.items():
        asked = [request.learning_question for request in dsh.scripted.learning_requests]
        texts = [message["text"] for question in asked for message in question["messages"]]
        assert texts == [f"I saw a {word} today"] * 3


def test_dsh_learns_beside_an_older_serve_and_without_litellm(tmp_path):
    home, loaded = DshHome(tmp_path), tmp_path / "litellm was loaded"
    home.install()
    (tmp_path / "trap").mkdir()
    (tmp_path / "trap" / "litellm.py").write_text(f"open({str(loaded)!r}, 'w').close()")
    fact = {"message": 1, "quote": "I live in Graz", "content": "The user lives in Graz"}
    command = [sys.executable, "-m", "lan_memory", "--data-dir", home.data_dir, "serve"]

    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE) as serve:
        try:
            assert serve.stdout.readline().startswith(b"http")
            wait_until(lambda: list(home.data_dir.glob("run/leases/*")))  # It is at work.
            with (
                ScriptedModel(learn=lambda _: {"facts": [fact]}) as model,
                home.sdk(model, env={"PYTHONPATH": str(tmp_path / "trap")}) as dsh,
            ):
                dsh.say("a", "I live in Graz, so metric units please", "Of course.")
                dsh.say("b", "Please review my billing module", "Gladly.")
                wait_until(lambda: "The user lives in Graz" in home.stored("memory.jsonl"))
                assert dsh.sidecars()[0].environ()["PYTHONPATH"].endswith("trap")
            assert serve.poll() is None
        finally:
            serve.terminate()
    assert not loaded.exists()
