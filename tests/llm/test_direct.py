import gc
import re
import socket
from pathlib import Path

import httpcore
import pytest

import lan_memory
from lan_memory import Caller, Lan
from lan_memory.errors import ModelError
from lan_memory.llm import (
    DirectModel,
    ModelCancelledError,
    Models,
    ModelSetupError,
    ModelTimeoutError,
)
from lan_memory.llm.host import HostModel
from lan_memory.settings import Config
from lan_memory.settings.config import variable_name
from lan_memory.settings.schema import Settings
from tests.support.dsh import wait_until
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


def test_a_stream_that_is_given_up_is_closed_without_the_garbage_collector(request):
    def requests_under_way():
        pools = (each for each in gc.get_objects() if type(each) is httpcore.ConnectionPool)
        return sum(not each.is_idle() for pool in pools for each in pool.connections)

    ask(Reply("litellm is loaded"))
    gc.collect()
    gc.disable()
    request.addfinalizer(gc.enable)
    with pytest.raises(ModelTimeoutError):
        ask(ENDLESS, timeout=1)

    wait_until(lambda: not requests_under_way(), seconds=10)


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
    config, host = Config(tmp_path), HostModel()
    models = Models(config, host)
    assert models.current() is None

    host.poll("a", [], 0)
    assert models.current().name == "the DSH model"

    config.save({"model": "openai/mine"})
    assert models.current() == DirectModel("openai/mine")
    assert models.for_route("another") == DirectModel("openai/mine", may_reason=False)


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("deepseek/deepseek-v4-flash", {"thinking": {"type": "disabled"}}),
        ("openai/qwen-on-my-laptop", {"reasoning_effort": "none"}),
        ("openai/gpt-5", {"reasoning_effort": "minimal"}),
        ("openai/o3", {"reasoning_effort": "low"}),
        ("openai/gpt-4o-mini", {}),
    ],
)
def test_only_background_work_turns_reasoning_down(name, sent):
    with ScriptedModel() as server:
        for may_reason in (False, True):
            DirectModel(name, server.url, may_reason).complete("S", "U", max_tokens=50, timeout=60)

    background, asked_for = (
        {key: request.body[key] for key in ("thinking", "reasoning_effort") if key in request.body}
        for request in server.requests
    )
    assert (background, asked_for) == (sent, {})


@pytest.mark.parametrize(
    ("refused", "complaint", "left"),
    [
        (
            {"response_format": {"type": "json_object"}},
            "'response_format.type' must be 'json_schema' or 'text'",
            {"temperature": 0.1, "reasoning_effort": "none"},
        ),
        (
            {"reasoning_effort": "none"},
            "reasoning_effort: Input should be 'low', 'medium' or 'high'",
            {
                "response_format": {"type": "json_object"},
                "temperature": 0.1,
                "reasoning_effort": "low",
            },
        ),
        ({"response_format": {"type": "json_object"}}, "JSON mode is not supported", {}),
    ],
)
def test_a_wish_that_the_server_refuses_is_given_up_for_good(refused, complaint, left):
    def answer(request):
        is_refused = any(request.body.get(key) == value for key, value in refused.items())
        return Reply(complaint, status=400) if is_refused else Reply("{}")

    with ScriptedModel(fallback=answer) as server:
        model = DirectModel("openai/local", server.url, may_reason=False)
        for _ in range(2):
            assert model.complete("S", "U", max_tokens=5, timeout=60, as_json=True).text == "{}"

    _, second, third = (request.body for request in server.requests)
    wishes = ("response_format", "temperature", "reasoning_effort")
    assert {key: second[key] for key in wishes if key in second} == left
    assert third == second


def test_a_request_that_is_refused_whatever_it_wishes_gives_the_servers_reason():
    with pytest.raises(ModelError, match="no model is loaded"):
        ask(Reply("no model is loaded", status=400), as_json=True)


@pytest.mark.parametrize("name", ["openai/scripted", "deepseek/deepseek-v4-flash"])
@pytest.mark.parametrize(
    ("finish", "cause"),
    [("insufficient_system_resource",) * 2, ("content_filter", "content filter")],
)
def test_half_an_answer_never_counts_as_whole(name, finish, cause):
    with pytest.raises(ModelError, match=f"cut off by its provider.*{cause}"):
        ask(Reply('{"facts": []}', finish=finish), name)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(reasoning="hm", truncated=True), "its reasoning used up the token limit"),
        (Reply("<think>hm", truncated=True), "its reasoning used up the token limit"),
        (Reply('{"facts": [', truncated=True), "cut off at the token limit"),
        (Reply('{"facts": [', finish="insufficient_system_resource"), "cut off by its provider"),
    ],
)
def test_learning_names_the_true_cause_of_a_cut_off_and_loses_nothing(data_dir, reply, cause):
    with (
        ScriptedModel(learn=lambda _: reply) as server,
        Lan(data_dir, model="deepseek/deepseek-v4-flash", api_base=server.url) as lan,
    ):
        lan.end_turn(Caller("app", "chat"), 1, "I keep bees", ["Nice."])
        done = lan.learn()

    assert cause in done["faults"][0]
    assert done["waiting"] == 1
    assert server.learning_requests[0].body["thinking"] == {"type": "disabled"}


def test_no_message_recommends_a_variable_that_has_a_setting():
    """DSH does not start with one of them in its `.env`. A token also reaches a Lan elsewhere."""
    variables = {variable_name(name) for name in Settings.model_fields} - {"DSH_LAN_API_TOKEN"}
    named = {
        (path.name, variable)
        for path in Path(lan_memory.__file__).parent.rglob("*.py")
        for variable in re.findall(r"DSH_LAN_\w+", path.read_text("utf-8"))
        if variable in variables
    }
    assert named == set()
