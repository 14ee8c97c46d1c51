import socket
from types import SimpleNamespace

import pytest

from lan_memory.errors import ModelError
from lan_memory.llm import (
    DirectModel,
    ModelCancelledError,
    Models,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.settings import Config
from tests.support.scripted_model import Reply, ScriptedModel

ENDLESS = Reply("x" * 16 * 600, chunk_delay=0.1)


def ask(reply, name="openai/scripted", **options):
    with ScriptedModel(fallback=lambda _: reply) as server:
        model = DirectModel(name, server.url)
        return model.complete("S", "U", **{"max_tokens": 50, "timeout": 60} | options), server


@pytest.mark.parametrize("name", ["openai/scripted", "deepseek/deepseek-v4-flash"])
def test_the_answer_comes_without_its_reasoning(name):
    answer, server = ask(
        Reply('{"茶": "a long enough answer"}', reasoning="hm"), name, as_json=True
    )

    assert (answer.text, answer.truncated) == ('{"茶": "a long enough answer"}', False)
    assert (answer.input_tokens, answer.output_tokens) == (10, 5)
    [request] = server.requests
    assert (request.system, request.user_texts) == ("S", ["U"])
    assert request.body["response_format"] == {"type": "json_object"}


def test_a_cut_off_answer_says_so():
    assert ask(Reply(reasoning="all of the budget", truncated=True))[0].truncated


def test_no_more_tokens_are_asked_for_than_the_model_can_write():
    _, server = ask(Reply("ok"), "openai/gpt-4o-mini", max_tokens=65_536)

    assert server.requests[0].body["max_tokens"] == 16_384


def test_the_timeout_covers_an_answer_that_trickles():
    with pytest.raises(ModelTimeoutError, match=r"within 0\.5 s"):
        ask(ENDLESS, timeout=0.5)


def test_a_call_can_be_cancelled():
    polls = iter([False, False, False])

    with pytest.raises(ModelCancelledError):
        ask(ENDLESS, cancelled=lambda: next(polls, True))


def test_a_server_fault_is_tried_once_and_prints_nothing(capsys):
    with (
        ScriptedModel(fallback=lambda _: Reply("overloaded", status=500)) as server,
        pytest.raises(ModelError, match="overloaded") as failure,
    ):
        DirectModel("openai/scripted", server.url).complete("S", "U", max_tokens=5, timeout=60)

    assert not isinstance(failure.value, ModelSetupError)
    assert len(server.requests) == 1
    assert capsys.readouterr().out == ""


def test_a_refused_key_is_not_repeated():
    key = "sk-" + "9f3Kq7Lm2Zx8" * 3

    with pytest.raises(ModelSetupError, match="Check the provider's key") as failure:
        ask(Reply(f"Incorrect API key provided: {key}", status=401))

    assert key not in str(failure.value)


def test_a_server_that_is_down_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ModelError, match="config api_base"):
            DirectModel("openai/x", url).complete("S", "U", max_tokens=5, timeout=60)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("deepseek/deepseek-v4-flash", "Set DEEPSEEK_API_KEY"), ("my-model", "PROVIDER/MODEL")],
)
def test_a_wrong_setup_says_what_to_set(name, advice, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)

    with pytest.raises(ModelSetupError, match=advice):
        DirectModel(name).check()


def test_the_users_model_comes_before_an_attached_host(tmp_path):
    config, host = Config(tmp_path), SimpleNamespace(attached=False)
    models = Models(config, host)
    assert models.current() is None

    host.attached = True
    assert models.current() is host

    config.save({"model": "openai/mine"})
    assert models.current() == DirectModel("openai/mine")
