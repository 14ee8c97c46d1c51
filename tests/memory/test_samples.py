import pytest


def everything(lan):
    layers = "pinned", "memory", "experience"
    return [entry.content for layer in layers for entry in lan.store.entries(layer)]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_samples_all_go_again_even_after_a_dream(api, lan, language):
    for _ in range(2):
        added = api.post("/samples", json={"language": language}).json()["added"]
        assert added == len(everything(lan)) == api.get("/samples").json()["count"] > 0
        assert everything(lan)[0].isascii() == (language == "en")
        api.post("/dream").raise_for_status()
        api.delete("/samples").raise_for_status()
        assert everything(lan) == []


def test_a_store_with_entries_gets_no_samples(api, lan):
    lan.call("lan_pin", {"content": "mine", "tag": "own"})
    assert api.post("/samples").status_code == 409
    assert everything(lan) == ["mine"]


def test_what_the_user_edited_stays(api, lan, data_dir):
    api.post("/samples", json={"language": "en"})
    api.patch("/memory", params={"id": "sample-4"}, json={"content": "edited on the page"})
    path = data_dir / "memory.jsonl"
    path.write_text(path.read_text("utf-8").replace("half marathon", "triathlon"), "utf-8")
    api.delete("/samples")
    assert everything(lan) == [
        "edited on the page",
        "Robin is training for a triathlon in October.",
    ]


def test_a_fact_that_a_sample_also_states_is_still_the_users(api, lan):
    fact = "I am allergic to peanuts."
    api.post("/samples", json={"language": "en"})
    assert fact in everything(lan)
    api.delete("/samples")
    assert not lan.changes.was_removed(fact)
    lan.call("lan_pin", {"content": fact, "tag": "health"})
    assert api.delete("/samples").json()["removed"] == 0
    assert everything(lan) == [fact]
