from tests.support.dsh import DshHome
from tests.support.mcp_client import over_stdio
from tests.support.scripted_model import ScriptedModel


def test_an_mcp_app_and_dsh_see_each_others_writes_at_once(tmp_path):
    home = DshHome(tmp_path)
    home.install()
    with over_stdio(env=home.env, cwd=home.workspace) as app, ScriptedModel() as model:
        app.call("lan_pin", tag="tone", content="Answer briefly")
        with home.sdk(model) as dsh:
            first = dsh.say("chat", "Hello there", "Hello.")
            assert "Answer briefly" in first.system

            dsh.call("chat", "lan_remember", content="周五要提交季度预算", scope="project")
            (found,) = app.call("lan_recall", query="预算")["results"]
            assert found["content"] == "周五要提交季度预算"

            app.call("lan_remember", content="My bicycle is a green Brompton")
            app.call("lan_pin", tag="name", content="Call me Mina")
            later = dsh.say("chat", "What colour is my bicycle?", "Green.")
            assert "green Brompton" in later.user_texts[-1]
            assert "Call me Mina" in later.user_texts[-1]
            assert later.system == first.system

            assert app.call("lan_forget", keyword="预算")["removed"] == 1
            assert dsh.call("chat", "lan_recall", query="预算")["results"] == []
        assert app.call("lan_status")["memory"] == 1
