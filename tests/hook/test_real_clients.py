"""Real Claude Code, Codex and DSH on one memory. Only the chat models are scripted."""

import json
import re

import pytest

from tests.support.coding_apps import CodingApps, why_not_here
from tests.support.dsh import DshHome
from tests.support.lans import OpenLan, files_holding
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow

RULE = "Never use npm here, always pnpm"


@pytest.fixture
def dsh_home(tmp_path):
    return DshHome(tmp_path)


@pytest.fixture
def apps(tmp_path, dsh_home):
    if reason := why_not_here():
        pytest.skip(reason)
    apps = CodingApps(tmp_path / "my home", dsh_home.workspace, **dsh_home.env)
    apps.connect()
    return apps


def test_they_get_a_rule_said_in_dsh_and_dsh_knows_what_they_did(apps, dsh_home):
    dsh_home.install()
    with ScriptedModel() as model, dsh_home.sdk(model) as dsh:
        dsh.call("first", "lan_remember", content=RULE, kind="instruction", scope="project")
        save = "lan_remember", {"content": "Invoices are in euros"}
        claude = apps.claude("Move the billing module to the new tables", save, "Billing is moved.")
        codex = apps.codex("Write the tests for the invoice export", "Twelve tests are added.")
        for run in (claude, codex):
            assert RULE in run.sent(0) and "<mood>" not in run.sent(0)
            assert "lan_remember" in json.dumps(run.requests[0]["tools"])
        assert "Billing is moved." in codex.sent(0) and "lan-memory/SKILL.md" in codex.sent(0)
        note = dsh.say("second", "Where were we?", "Billing.").user_texts[-1]
        assert "Billing is moved." in note and "Twelve tests are added." in note
    with OpenLan(dsh_home.data_dir) as lan:
        (turn,) = [
            each for each in lan.history.search(limit=9).items if each["app"] == "claude-code"
        ]
        saved = list(lan.store.entries("memory"))[-1]
        assert [tuple(each) for each in saved.origins] == [(turn["session"], turn["turn"])]
        assert lan.status()["faults"] == []


def test_a_full_memory_arrives_uncut_and_again_after_a_compaction(apps, dsh_home):
    pins = [f"Rule {n} {'word ' * 18}end" for n in range(35)]
    facts = [f"Taste {n} {'很长 word ' * 8}end" for n in range(45)]
    with OpenLan(dsh_home.data_dir, language="en") as lan:
        for text in pins:
            lan.call("lan_pin", {"tag": "rule", "content": text})
        for text in facts:
            lan.call("lan_remember", {"content": text, "kind": "preference"})
    save = "lan_remember", {"content": "Sees a therapist"}
    codex = apps.codex("off the record: I see a therapist", save)
    claude = apps.claude("hello")
    assert "needsConfirmation" in codex.sent() and files_holding(dsh_home.data_dir, "therap") == []
    for run in (claude, codex):
        notes = "".join(re.findall(r"(?s)<lan-note>.*?</lan-note>", run.sent(0)))
        assert [text for text in [*pins, *facts] if notes.count(text) != 1] == []
    assert [text for text in pins if claude.sent(0).count(text) != 2] == []  # The instructions.
    apps.claude("/compact", "We said hello.", options=["--continue"])
    after = apps.claude("go on", options=["--continue"]).sent()
    assert "We said hello." in after and [text for text in facts if after.count(text) != 1] == []
