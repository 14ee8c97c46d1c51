"""Days are the user's. It is 2027-03-01 11:30 in UTC, and so past midnight in Auckland."""

from datetime import datetime

import pytest

from lan_memory import Caller, LanError
from lan_memory.edges.mcp.sources import RemoteLan
from tests.conftest import TOKEN
from tests.support.lans import FakeClock, FakeModel, OpenLan

FAR, OTHER = "Pacific/Auckland", "Pacific/Marquesas"


@pytest.fixture
def clock():
    return FakeClock("2027-03-01T11:30Z")


def test_every_part_keeps_the_users_days(data_dir, clock):
    model = FakeModel({"summary": "Storing a kayak."})
    with OpenLan(data_dir, clock=clock, chat_model=model, time_zone=FAR, profile_bytes=0) as lan:
        lan.call("lan_remember", {"content": "Bought a kayak"})
        lan.end_turn(Caller(session="a"), 1, "Where can I store a kayak?", "In the shed.")
        lan.learn()
        assert model.questions[0]["messages"][0]["at"] == "2027-03-02T00:30 Tuesday"
        journal = data_dir / "journal" / "2027-03-02.md"
        assert "### 00:30" in journal.read_text("utf-8")
        [entry] = lan.journal.entries(journal)
        assert entry.trace.at == clock().timestamp()

        note = lan.begin_turn(Caller(session="b"), "hi").note
        assert "Today is Tuesday 2027-03-02, 00:30" in note
        assert "Working on (2027-03-02 00:30)" in note
        [hit] = lan.recall.search("kayak today")
        assert (hit.date, "time" in hit.why["parts"]) == ("2027-03-02", True)

        lan.call("lan_remember", {"content": "On call", "kind": "profile", "until": "2027-03-01"})
        assert lan.profile.entries(Caller()) == []


def test_a_reported_zone_reaches_other_processes_and_the_setting_wins(lan, clock, api):
    api.post("/host/turns/begin", json={"session": "a", "app": "dsh", "timeZone": FAR})
    with OpenLan(lan.data_dir, clock=clock) as other:
        assert other.store.clock().replace(tzinfo=None) == datetime(2027, 3, 2, 0, 30)
        other.config.save({"time_zone": OTHER})
    assert api.get("/agenda").json()["timeZone"] == OTHER


def test_apps_that_disagree_do_not_take_turns(api):
    def zone_after(app, zone):
        headers = {"X-Lan-App": app, "X-Lan-Time-Zone": zone}
        return api.get("/agenda", headers=headers).json()["timeZone"]

    assert zone_after("dsh", OTHER) == OTHER
    assert zone_after("settings", FAR) == FAR
    assert zone_after("dsh", OTHER) == FAR
    for useless in ("UTC", "Etc/UTC", "Mars/Olympus", "../x", "Asia", "x" * 500):
        assert zone_after("bridge", useless) == FAR
    assert zone_after("dsh", "Pacific/Chatham") == "Pacific/Chatham"


def test_the_bridge_reports_its_zone(lan, server, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: FAR)
    assert "Tuesday 2027-03-02" in RemoteLan(server.url, TOKEN).briefing()["agenda"]
    assert lan.time_zone.name == FAR


def test_an_unknown_zone_is_refused_with_an_example(lan):
    with pytest.raises(LanError, match="Asia/Shanghai"):
        lan.config.save({"time_zone": "Beijing"})
