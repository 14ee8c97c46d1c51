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
