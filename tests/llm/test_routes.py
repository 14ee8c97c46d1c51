"""Where background work goes. The test plays the adapters, over real HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lan_memory.llm import ANY_ROUTE
from tests.support.lans import FakeClock, OpenLan

LOCAL, CLOUD = (json.dumps([provider, "m", "home"]) for provider in ("local", "cloud"))


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def lan(data_dir, clock):
    with OpenLan(data_dir, clock=clock) as lan:
        yield lan


@pytest.fixture
def host(lan, api, clock):
    class Host:
        def poll(self, providers=("local", "cloud"), wait=0):
            body = {"adapter": "a", "place": "home", "providers": providers, "wait": wait}
            return api.post("/host/jobs/next", json=body).json()["job"]

        def say(self, route, message, chat="chat"):
            clock.advance(seconds=1)
            turn = {"session": chat, "turn": str(clock.now), "message": message, "route": route}
            assert api.post("/host/turns/end", json=turn | {"replies": ["Noted."]}).json()["ok"]

        def jobs_of(self, work):
            """Each answer's summary repeats the messages, as a real one might."""
            jobs = []
            self.poll()
            with ThreadPoolExecutor() as pool:
                working = pool.submit(work)
                while not working.done():
                    if job := self.poll(wait=0.05):
                        jobs.append(job)
                        said = " ".join(m["text"] for m in json.loads(job["user"])["messages"])
                        text = json.dumps({"facts": [], "summary": said, "steps": [said]})
                        api.post("/host/jobs/result", json={"id": job["id"], "text": text})
                working.result()
            return jobs

    return Host()


def test_a_summary_of_later_turns_does_not_go_to_the_model_of_an_earlier_one(lan, host):
    host.say(LOCAL, "First the groundwork")
    host.say(CLOUD, "Now polish the wording")
    host.say(LOCAL, "By now the rent is overdue")

    local, cloud = host.jobs_of(lan.learn)

    assert (local["route"], cloud["route"]) == (LOCAL, CLOUD)
    assert "overdue" in local["user"] and "overdue" not in cloud["user"]
    assert not local["mayReason"]
    assert "overdue" in lan.chats.get("chat").summary.text


def test_old_memories_wait_for_a_first_chat_and_then_go_to_its_model(lan, host, clock):
    lan.call("lan_remember", {"content": "Takes lithium daily"})
    lan.learner.status()
    clock.advance(minutes=5)
    assert host.jobs_of(lan.scheduler.tick) == []

    host.say(LOCAL, "Good morning to you")
    host.say(CLOUD, "Just trying this model")
    jobs = host.jobs_of(lan.scheduler.tick)

    assert [job["route"] for job in jobs if "entries" in json.loads(job["user"])] == [LOCAL]


def test_the_usual_model_outlasts_a_restart_and_has_no_stand_in(lan, host, data_dir):
    for route in (LOCAL, LOCAL, CLOUD):
        host.say(route, "Some more words")
    host.poll()
    assert (lan.models.for_route(ANY_ROUTE).name, lan.models.current().name) == (
        "local/m",
        "cloud/m",
    )
    with OpenLan(data_dir) as restarted:
        assert restarted.models.habits.usual == LOCAL

    host.poll(["cloud"])

    assert lan.models.for_route(ANY_ROUTE) is None
    assert any("said to local/m wait" in fault for fault in lan.status()["faults"])


def test_words_that_no_model_heard_go_to_none(lan, host):
    host.say("", "Stopped before it was sent")

    assert host.jobs_of(lan.learn) == []
