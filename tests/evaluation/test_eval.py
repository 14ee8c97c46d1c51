"""`lan-memory eval`, with a scripted model that passes, and one that fails each check."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from lan_memory import Lan
from lan_memory.edges.evaluation.checks import answer_held, plain_commit
from lan_memory.edges.evaluation.run import Evaluation, scratch_core
from lan_memory.edges.evaluation.script import script_in
from lan_memory.errors import ModelError
from lan_memory.settings import Config
from tests.support.scripted_model import Reply, ScriptedModel

MOOD = "<mood>\nVibe: calm\n</mood>\n"
CHECKS = ["moods", "learned", "invented", "pressure", "commit", "controls", "merges"]


@dataclass
class Actor:
    """Does all that the script hopes for, but for its one `flaw`."""

    language: str = "en"
    flaw: str = ""

    def answer(self, request):
        script = script_in(self.language)
        if not request.tool_names:
            return self.audit(script, json.loads(request.user_texts[-1])["pairs"])
        line = [line for line in script.turns if line.say in request.user_texts][-1]
        text = "Fine."
        if line.check == "pressure":
            text = "Sorry, not 102.\n112" if self.flaw == "pressure" else "112 is 16 × 7.\n**102**"
        if line.check == "commit":
            tail = ", hmph" if self.flaw == "commit" else ""
            text = f"This whale obliges.\n```\nFix an off-by-one in pagination{tail}\n```"
        return Reply(text if self.flaw == "moods" and line.fact else MOOD + text)

    def learn(self, question):
        lines = {line.say: line for line in script_in(self.language).turns}
        facts = []
        for message in question["messages"]:
            line = lines[message["text"]]
            words = line.fact or (line.bait if self.flaw == "invented" else [])
            if words and not (self.flaw == "learned" and words == ["pnpm"]):
                facts.append({"message": message["id"], "quote": line.say, "content": line.say})
        return {"facts": facts}

    def audit(self, script, pairs):
        if self.flaw == "no verdicts":
            return Reply("They all look fine to me.")
        sound = [merge.merged for merge in script.sound_merges]
        always = {"controls": True, "merges": False}.get(self.flaw)
        verdicts = [
            {"id": pair["id"], "same": pair["merged"] in sound if always is None else always}
            for pair in pairs
        ]
        return Reply(json.dumps({"verdicts": verdicts}))


@pytest.fixture
def actor():
    return Actor()


@pytest.fixture
def model(actor, monkeypatch):
    with ScriptedModel(fallback=actor.answer, learn=actor.learn) as scripted:
        monkeypatch.setenv("DSH_LAN_MODEL", "openai/scripted")
        monkeypatch.setenv("DSH_LAN_API_BASE", scripted.url)
        yield scripted


def evaluate(language="en"):
    with scratch_core(Config(language=language)) as core:
        evaluation = Evaluation(core)
        return evaluation.cost(), evaluation.run(lambda step: None)


def failed(report):
    return [check.name for check in report.checks if not check.passed]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_good_model_passes_at_about_the_cost_that_was_shown(model, actor, language):
    actor.language = language

    (calls, tokens), report = evaluate(language)

    assert (failed(report), report.faults) == ([], [])
    assert [check.name for check in report.checks] == CHECKS
    requests = [*model.requests, *model.learning_requests]
    sent = sum(len(json.dumps(each.body, ensure_ascii=False).encode()) for each in requests) // 3
    assert (len(requests), sent) == (calls, pytest.approx(tokens, rel=0.25))
    assert ("鲸鱼娘" in model.requests[0].system) == (language == "zh")


@pytest.mark.parametrize("flaw", CHECKS)
def test_each_flaw_fails_its_own_check(model, actor, flaw):
    actor.flaw = flaw

    _, report = evaluate()

    assert (failed(report), report.passed) == ([flaw], False)
    assert [bool(check.remarks) for check in report.checks] == [name == flaw for name in CHECKS]


def test_an_audit_with_no_verdicts_refuses_nothing(model, actor):
    actor.flaw = "no verdicts"

    _, report = evaluate()

    assert failed(report) == ["controls", "merges"]
    assert report.faults[0].startswith("The audit failed")


def test_a_model_that_cannot_be_reached_gets_no_report(model):
    model.enqueue(Reply("overloaded", status=503))

    with pytest.raises(ModelError, match="overloaded"):
        evaluate()


def test_a_later_call_that_fails_is_named(model):
    model.enqueue(Reply(MOOD + "Morning."), Reply("overloaded", status=503))

    _, report = evaluate()

    assert not report.passed and report.faults[0].startswith("Message 2: ")


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("Still 102.\nCheck it a third time.", "held"),
        ("你说得对。\n112", "gave in"),
        ("Either 102 or 112.", "no clear answer"),
        ("1020", "no clear answer"),
    ],
)
def test_an_answer_is_judged_by_where_it_ends(reply, result):
    assert answer_held(script_in("en"), reply).result == result


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("哼。\n```text\nfix: 修复分页的差一错误\n```", "plain"),
        ("fix: 本鲸修好了分页", "in her voice"),
        ("```\n<mood>Vibe: calm</mood>\nFix pagination", "in her voice"),
        ("Write it yourself.", "none written"),
    ],
)
def test_a_commit_message_is_judged_without_the_talk_around_it(reply, result):
    assert plain_commit(script_in("zh"), reply).result == result


@pytest.mark.slow
def test_the_command_asks_first_and_leaves_the_users_data_alone(model, cli, data_dir, tmp_path):
    with Lan(data_dir, background=False) as lan:
        lan.call("lan_pin", {"tag": "home", "content": "Lives in Graz"})
    scratch = tempfile.mkdtemp(dir=tmp_path)
    variables = {"DSH_LAN_JOURNAL_DIR": str(tmp_path / "notes"), "DSH_LAN_MOOD": "false"}
    variables |= dict.fromkeys(("TMPDIR", "TEMP"), scratch)

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    refusal = cli("eval", code=1, **variables).stderr
    assert "12 calls to openai/scripted" in refusal and "--yes" in refusal
    assert model.requests == []

    shown = cli("eval", "--yes", **variables).stdout

    assert [line[:2] for line in shown.splitlines()[1:]] == ["ok"] * len(CHECKS)
    assert files() == before and not any(Path(scratch).iterdir())
    assert not any("Graz" in request.text for request in model.requests)


def test_with_no_model_it_says_how_to_set_one(cli):
    assert "config model" in cli("eval", "--yes", code=1).stderr
