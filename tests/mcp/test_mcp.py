import subprocess
import sys

import httpx2
import pytest
from mcp import MCPError

from lan_memory.caller import Caller, project_id
from lan_memory.edges.mcp.server import Handlers, instructions
from lan_memory.edges.mcp.sources import LocalLan, RemoteLan
from lan_memory.edges.tools import TOOLS
from lan_memory.errors import InvalidInputError
from tests.conftest import TOKEN
from tests.support.everos import JsonServer, free_port
from tests.support.mcp_client import connected, over_http, over_stdio

PIN = "Call me {{名字}} → café"


def in_process(source, lan):
    return connected(Handlers(source, Caller("test")).server(instructions(source, lan.templates)))


@pytest.fixture
def client(lan):
    with in_process(LocalLan(lan), lan) as client:
        yield client


def test_the_tools_are_the_table_with_its_hints(client):
    listed = {tool.name: tool for tool in client.list_tools().tools}
    assert [(t.name, t.input_schema) for t in listed.values()] == [
        (tool.name, tool.parameters) for tool in TOOLS
    ]
    hints = {
        name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint)
        for name, tool in listed.items()
    }
    assert hints["lan_recall"] == (True, False)
    assert hints["lan_remember"] == (False, False)
    assert all(
        hints[f"lan_{name}"] == (False, True) for name in ("forget", "update", "pin", "focus")
    )


def test_the_instructions_fit_claude_code_with_every_pin_that_dsh_gets(lan, data_dir):
    data_dir.mkdir(exist_ok=True)
    advice = set()
    for count in range(60, 90):
        pins = (f"[rule] Rule {n:02} {'word ' * 6}ends\n" for n in range(count))
        (data_dir / "pinned.md").write_text("".join(pins))
        text = instructions(LocalLan(lan), lan.templates)
        assert len(text) <= 4096 and lan.parts.pins().text in text
        advice.add(text.removesuffix(lan.parts.pins().text).count("lan_"))
    assert advice == {4, 1, 0}


def test_the_prompt_and_the_resources_hold_the_persona_and_the_current_pins(lan, client):
    client.call("lan_pin", tag="name", content=PIN)
    (prompt,) = client.list_prompts().prompts
    text = client.get_prompt(prompt.name).messages[0].content.text
    assert lan.personas.active().soul.strip() in text and PIN in text and "<mood>" not in text
    persona, pins = (client.read_resource(r.uri) for r in client.list_resources().resources)
    assert persona.contents[0].text == text
    assert pins.contents[0].text == lan.parts.pins().text
    with pytest.raises(MCPError, match="lan://pins"):
        client.read_resource("lan://nothing")
    with pytest.raises(MCPError, match="persona"):
        client.get_prompt("nothing")


def test_a_failure_is_an_error_that_the_model_can_read(client, data_dir):
    assert "content" in client.failure("lan_remember")
    assert "blank" in client.failure("lan_remember", content=" ")
    assert "lan_remember" in client.failure("lan_nothing")
    (data_dir / "memory.jsonl").mkdir()
    assert "memory.jsonl" in client.failure("lan_remember", content="I drink tea")


def test_half_an_emoji_in_a_file_is_sent(client, data_dir):
    data_dir.mkdir(exist_ok=True)
    (data_dir / "experience.jsonl").write_text('{"category": "a", "content": "cut \\ud83d"}\n')
    result = client.call_tool("lan_exp_list", {"category": "a"})
    assert "cut ?" in result.model_dump_json()


def test_writes_keep_the_daily_backup_going(lan, client):
    client.call("lan_remember", content="I drink tea")
    client.call("lan_remember", content="I live in Graz")
    assert [backup.kind for backup in lan.backups.all()] == ["daily"]


def test_stdio_shares_the_data_in_any_locale_and_knows_its_project(lan, tmp_path):
    lan.call("lan_pin", {"tag": "name", "content": PIN})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with over_stdio(cwd=tmp_path, env=locale, mode="legacy") as client:
        assert PIN in client.instructions
        saved = client.call("lan_remember", content="café → 上海", scope="project")
        entry = lan.store.get("memory", saved["id"])
        assert (entry.content, entry.scope) == ("café → 上海", project_id(tmp_path))
        lan.call("lan_remember", {"content": "周五要提交季度预算"})
        assert (
            client.call("lan_recall", query="预算")["results"][0]["content"] == "周五要提交季度预算"
        )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_http_serves_both_generations_of_the_protocol(lan, server, mode):
    with over_http(f"{server.url}/mcp", TOKEN, mode=mode) as client:
        client.call("lan_remember", content="I drink 乌龙茶")
        assert len(client.list_tools().tools) == len(TOOLS)
    assert [entry.content for entry in lan.store.entries("memory")] == ["I drink 乌龙茶"]


def test_http_is_behind_the_guard(lan, server):
    arguments = {"name": "lan_remember", "arguments": {"content": "planted"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": arguments}
    good = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}

    def status(headers, body=call):
        url = f"{server.url}/mcp"
        return httpx2.post(url, json=body, headers=headers, trust_env=False, timeout=60).status_code

    assert status({}) == status(good | {"Authorization": "Bearer wrong"}) == 401
    assert status(good | {"Origin": "https://elsewhere.invalid"}) == 403
    assert status(good, {"padding": "x" * 2**20}) == 413
    assert lan.store.count("memory") == 0
    assert status(good) == 200 and lan.store.count("memory") == 1


def test_serving_does_not_load_the_sdk():
    code = (
        "import sys; from tests.support.lans import OpenLan;"
        "from lan_memory.edges.web.app import create_app;"
        "create_app(OpenLan(), 'token'); sys.exit('mcp' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_bridge_uses_a_lan_elsewhere_and_keeps_nothing_here(lan, server, tmp_path):
    lan.call("lan_pin", {"tag": "name", "content": PIN})
    here = tmp_path / "this machine"
    variables = {"DSH_LAN_DATA_DIR": str(here), "DSH_LAN_API_TOKEN": TOKEN}
    with over_stdio("--url", server.url, "--app", "cursor", cwd=tmp_path, env=variables) as client:
        saved = client.call("lan_remember", content="Deploy on Fridays", scope="project")
        assert PIN in client.get_prompt("persona").messages[0].content.text
        assert "content" in client.failure("lan_remember")
    entry = lan.store.get("memory", saved["id"])
    assert (entry.scope, entry.row["app"]) == (project_id(tmp_path), "cursor")
    assert not here.exists()


def test_the_bridge_names_what_is_wrong(lan, server):
    with JsonServer(lambda *_: (502, "bad gateway")) as proxy:
        cases = {
            "refused the token": RemoteLan(server.url, "wrong"),
            "does not answer (": RemoteLan(f"http://127.0.0.1:{free_port()}", TOKEN),
            "HTTP 502": RemoteLan(proxy.url, TOKEN),
        }
        for cause, source in cases.items():
            with in_process(source, lan) as client:
                assert len(client.list_tools().tools) == len(TOOLS)
                assert cause in client.failure("lan_remember", content="I drink tea")
    assert lan.store.count("memory") == 0


@pytest.mark.parametrize("ending", ["/", "/mcp", "/api/dsh-lan-memory/", "/#token=abc"])
def test_the_bridge_takes_the_address_as_people_paste_it(server, ending):
    status = RemoteLan(server.url + ending, TOKEN).call("lan_status", {}, Caller())
    assert status["memory"] == 0


@pytest.mark.parametrize(
    ("url", "token"), [("localhost", "t"), ("http://localhost", None), ("http://localhost", "a\nb")]
)
def test_the_bridge_refuses_a_bad_address_or_token(url, token):
    with pytest.raises(InvalidInputError):
        RemoteLan(url, token)
