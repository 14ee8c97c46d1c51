import json

from lan_memory import Caller, Lan, project_id

REPLY = "<mood>\nVibe: grey \x1b[2J swell\nSparks:\n- krill\n- kelp\n</mood>\nOk."


def test_it_shows_the_latest_mood_what_is_carried_here_and_the_days(cli, data_dir, tmp_path):
    assert "Lan has no mood yet" in cli("mood").stdout
    with Lan(data_dir, background=False) as lan:
        lan.end_turn(Caller(session="a", project="shop"), 1, "How is it?", REPLY)
        shown = cli("mood").stdout
        lan.end_turn(Caller(session="b", project=project_id(tmp_path)), 1, "And here?", REPLY)

    assert "  Sparks       krill\n               kelp\n" in shown and "\x1b" not in shown
    assert "is told only its Vibe" in shown
    answer = json.loads(cli("mood", "澜", "--json", "--days", "2").stdout)
    assert (answer["carried"], answer["latest"]["sparks"]) == ("whole", ["krill", "kelp"])
    assert sum(day["count"] for day in answer["days"]) == 2


def test_an_unknown_persona_is_explained(cli):
    assert "persona list" in cli("mood", "nobody", code=1).stderr
