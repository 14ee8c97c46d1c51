from lan_memory import Caller


def reply(vibe):
    return f"<mood>\nVibe: {vibe}\n</mood>\nOk."


def test_the_old_plugins_calls_work_on_its_data(legacy_dir, api):
    assert api.get("/mood?seq=62").json() == {
        "vibe": "刚开门，空气有点凉",
        "sparks": ["寄一本旧图鉴给小满"],
        "reflections": ["农历日期我换算得没把握"],
        "will": ["查过再答"],
    }
    assert api.get("/mood?seq=63").json() is None
    for query in ("", "?seq=", "?seq=latest"):
        assert api.get(f"/mood{query}").json()["vibe"] == "closing time, one lamp left"


def test_the_latest_mood_follows_the_persona_in_use(api, lan):
    lan.observe(reply("a swell"), session="a")
    lan.personas.use("plain")
    assert api.get("/mood").json() is None
    assert "a swell" not in lan.prompt()

    lan.observe(reply("focused"), session="b")
    lan.personas.use("lan")

    assert api.get("/mood").json()["vibe"] == "a swell"
    assert api.get("/mood?session=b").json()["vibe"] == "focused"
    assert "a swell" in lan.prompt()


def test_the_timeline_is_paged_and_filtered(api, lan):
    for number in range(5):
        lan.observe(reply(number), session="ab"[number % 2])

    first = api.get("/moods?limit=2&session=a").json()
    second = api.get(f"/moods?limit=2&session=a&before={first['next']}").json()

    assert [item["vibe"] for item in first["items"] + second["items"]] == ["4", "2", "0"]
    assert second["next"] is None
    assert api.get("/moods?limit=201").status_code == 400


def test_switching_mood_off_takes_it_out_of_the_prompt(api, lan):
    lan.observe(reply("a swell"))

    answer = api.put("/mood/settings", json={"mood": False}).json()

    assert answer == {"ok": True, "mood": False, "card": True}
    assert "<mood>" not in lan.prompt()
    assert "lan_remember" in lan.prompt()
    api.put("/mood/settings", json={"mood": True, "card": False})
    assert api.get("/mood/settings").json() == {"mood": True, "card": False}
    assert "a swell" in lan.prompt()


def test_the_days_count_moods_by_the_hour_and_leave_out_the_forgotten(api, lan, clock):
    for moment, vibe in [
        ("01T23:50", "a"),
        ("02T00:10", "b"),
        ("02T00:20", "c"),
        ("04T08:00", "d"),
    ]:
        clock.set(f"2026-09-{moment}")
        lan.end_turn(Caller(session=vibe), 1, f"About the {vibe * 3}zebra", reply(vibe))
    lan.call("lan_forget", {"keyword": "dddzebra"})

    second, first = api.get("/moods/days").json()["items"]

    assert [(day["day"], day["vibe"], day["count"]) for day in (first, second)] == [
        ("2026-09-01", "a", 1),
        ("2026-09-02", "c", 2),
    ]
    assert (first["hours"][23], second["hours"][0]) == (1, 2)
    assert api.get(f"/moods?before={first['before']}").json()["items"][0]["vibe"] == "a"
    assert api.get("/moods/days?limit=1").json()["items"] == [second]
    assert api.get("/moods/days?persona=plain").json()["items"] == []
