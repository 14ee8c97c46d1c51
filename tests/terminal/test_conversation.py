import json
from itertools import pairwise

import pytest

from lan_memory.caller import Caller
from lan_memory.edges.cli.chat import Terminal
from lan_memory.edges.terminal import conversation as module
from lan_memory.edges.terminal.conversation import Conversation
from lan_memory.errors import ModelError
from lan_memory.llm import DirectModel
from lan_memory.llm.direct import ToolCall
from tests.support.scripted_model import Reply, ScriptedModel

MOOD = "<mood>\nVibe: light swell\nWill:\n- help [bold]\n</mood>\n"


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def chat(lan, model):
    return Conversation(lan, DirectModel("openai/x", model.url), Caller("cli"), Terminal(lan))


def test_with_no_model_the_command_says_what_to_set(cli):
    error = cli("chat", code=1).stderr

    assert "lan-memory config model deepseek/" in error and "DEEPSEEK_API_KEY" in error


@pytest.mark.slow
def test_the_command_runs_tools_and_shows_the_mood_apart(cli, lan, model):
    model.enqueue(
        Reply.call("lan_pin", tag="名字", content="叫我小满"),
        Reply(MOOD + "哼，记下了。\x1b[2J"),
        Reply("小满。"),
    )

    shown = cli(
        *("--model", "openai/x", "--api-base", model.url, "chat"),
        stdin="叫我小满\n\n/help\n/new\n我叫什么？\n",
    )

    assert shown.stdout == "哼，记下了。\ufffd[2J\n小满。\n"
    assert all(text in shown.stderr for text in ("[lan_pin]", "light swell", "help [bold]"))
    new_chat = [request for request in model.requests if request.tool_names][-1]
    assert "叫我小满" in new_chat.system and "light swell" in new_chat.system
    assert "叫我小满" not in new_chat.user_texts
    assert lan.moods.latest().mood.vibe == "light swell"


def test_each_request_extends_the_one_before(chat, model):
    pin = Reply.call("lan_pin", tag="tea", content="No sugar")
    model.enqueue(pin, Reply(MOOD + "Fine."), Reply(MOOD + "Yes."), Reply("Bye."))

    for text in ("No sugar, ever", "Sure?", "Bye"):
        chat.send(text)

    sent = [request.body["messages"] for request in model.requests]
    assert len(sent) == 4
    for earlier, later in pairwise(sent):
        assert later[: len(earlier)] == earlier


def test_a_failed_tool_call_goes_back_to_the_model(chat, model, capsys):
    model.enqueue(Reply.call("lan_fly"), Reply.call("lan_pin", tag=3), Reply("Sorry."))

    chat.send("Pin it")

    unknown, mistyped = map(json.loads, model.requests[-1].tool_results)
    assert "no tool" in unknown["error"] and "content" in mistyped["error"]
    assert "lan_pin failed" in capsys.readouterr().err


def test_arguments_that_are_not_json_go_back_to_the_model(chat):
    result = chat._run_tool(ToolCall("1", "lan_pin", '{"tag": '), [])

    assert "not valid JSON" in result["content"]


def test_a_model_that_only_calls_tools_is_stopped(chat, model, monkeypatch):
    monkeypatch.setattr(module, "MAX_STEPS", 3)
    model.fallback = lambda _: Reply.call("lan_list")

    with pytest.raises(ModelError, match="gave no answer"):
        chat.send("Go")

    assert len(model.requests) == 3


def test_a_refused_message_does_not_spoil_the_next(chat, lan, model):
    chat.send("Hello")
    lan.call("lan_pin", {"tag": "tea", "content": "No sugar"})
    model.enqueue(Reply("too long", status=400))
    with pytest.raises(ModelError, match="too long"):
        chat.send("A whole novel")

    chat.send("Shorter")

    texts = model.requests[-1].user_texts
    assert "A whole novel" not in texts
    assert sum("No sugar" in text for text in texts) == 1


def test_text_shows_as_it_arrives_and_a_stopped_reply_keeps_its_mood(lan, model, capsys):
    class Impatient(Terminal):
        def text(self, so_far):
            super().text(so_far)
            if "Once" in capsys.readouterr().out:
                raise KeyboardInterrupt

    model.enqueue(Reply(MOOD + "Once upon a time" + " and then" * 50 + " THE END"))
    chat = Conversation(lan, DirectModel("openai/x", model.url), Caller("cli"), Impatient(lan))

    with pytest.raises(KeyboardInterrupt):
        chat.send("A story")
    chat.send("Enough")

    assert lan.moods.latest().mood.vibe == "light swell"
    history = json.dumps(model.requests[-1].body["messages"])
    assert "Once" in history and "THE END" not in history


def test_a_long_chat_lets_its_oldest_turns_go(chat, model, monkeypatch, capsys):
    monkeypatch.setattr(module, "MAX_HISTORY_BYTES", 2000)

    for number in range(8):
        chat.send(f"{number} " + "la " * 150)

    kept = [text[0] for text in model.requests[-1].user_texts if text[0].isdigit()]
    assert kept[-2:] == ["6", "7"] and "0" not in kept
    assert "oldest turns" in capsys.readouterr().err
