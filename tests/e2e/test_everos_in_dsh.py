import pytest

from tests.support.dsh import DshHome, wait_until
from tests.support.everos import FakeEveros, episode
from tests.support.lans import OpenLan
from tests.support.scripted_model import ScriptedModel


@pytest.mark.slow
def test_dsh_feeds_everos_across_an_outage_and_flushes_at_exit(tmp_path):
    home = DshHome(tmp_path)
    home.install()
    with FakeEveros() as everos, ScriptedModel() as model:
        everos.found["user_id"] = {"episodes": [episode("The user's bicycle is green")]}
        with home.sdk(model, env={"DSH_LAN_EVEROS_URL": everos.url}) as dsh:
            (found,) = dsh.call("chat", "lan_recall", query="bicycle")["results"]
            assert "bicycle is green" in found["content"]
            everos.stop()
            dsh.say("chat", "I drink oolong tea", "Noted.")
            with OpenLan(home.data_dir) as other:
                wait_until(lambda: "EverOS" in " ".join(other.faults.all()))
            everos.start()
            wait_until(lambda: "I drink oolong tea" in everos.texts())
            assert not everos.extracted
        assert [message["content"] for message in everos.extracted][-2:] == [
            "I drink oolong tea",
            "Noted.",
        ]
