"""A plan in real DSH, with Lan in another process, in another time zone, on a moved clock."""

import pytest

from tests.conftest import TOKEN
from tests.support.dsh import DshHome, wait_until
from tests.support.lans import FakeClock, OpenLan
from tests.support.scripted_model import ScriptedModel

SAID = "cant do thursday btw, ive got my driving test"
FACT = {"message": 1, "quote": "ive got my driving test", "kind": "plan", "on": "2027-03-04"}


@pytest.fixture
def clock():
    return FakeClock("2027-03-01T20:00+13:00")


@pytest.fixture
def lan(data_dir, clock):
    with OpenLan(data_dir, clock=clock) as lan:
        yield lan


def test_a_plan_said_once_is_there_on_its_day_and_is_asked_about_once(tmp_path, lan, clock, server):
    home = DshHome(tmp_path)
    home.install("--url", server.url, "--token", TOKEN)
    with ScriptedModel() as model, home.sdk(model, env={"TZ": "Pacific/Auckland"}) as dsh:
        model.learn = lambda _: {"facts": [FACT | {"content": "The user has a driving test."}]}
        dsh.say("monday", SAID, "Good to know.")
        wait_until(lambda: lan.learn() and lan.store.count("memory"))

        clock.set("2027-03-04T08:00+13:00")  # Still Wednesday in Europe and the Americas.
        morning = dsh.say("thursday", "morning", "Good luck!")
        assert "Today is Thursday 2027-03-04, 08:00.\nLast chat: 3 days ago." in morning.text
        assert "wish them well) The user has a driving test." in morning.user_texts[-1]
        assert "driving test" not in morning.system
        assert dsh.say("thursday", "thanks", "Any time.").text.count("<lan-agenda>") == 1

        clock.advance(days=1)
        after = dsh.say("thursday", "hi", "How did it go?")
        assert "ask how it went) The user has a driving test." in after.user_texts[-1]
        assert after.system_prompts == morning.system_prompts
        other = dsh.say("friday", "hello", "Hello.").text
        assert "(passed, yesterday, Thursday 2027-03-04) The user has a driving test." in other
