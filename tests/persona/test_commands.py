import json

from lan_memory.persona.cards import read_card


def test_making_switching_editing_and_exporting_a_persona(cli, lan, tmp_path):
    (tmp_path / "soul.txt").write_bytes("你是阿砚。\r\n说话慢。\r\n".encode("utf-8-sig"))
    (tmp_path / "new.txt").write_bytes("说话快。".encode("utf-16"))

    cli("persona", "create", "阿砚", "--soul", "soul.txt")
    cli("persona", "use", "阿砚")
    assert "* 阿砚" in cli("persona", "list").stdout

    cli("persona", "edit", "--soul", "new.txt")
    assert lan.prompt().startswith("说话快。")
    cli("persona", "versions", "--restore", 1)
    assert json.loads(cli("persona", "show", "--json").stdout)["soul"] == "你是阿砚。\n说话慢。"

    cli("persona", "export", "-o", "card.json")
    assert read_card((tmp_path / "card.json").read_bytes()).name == "阿砚"
    assert "already exists" in cli("persona", "export", "-o", "card.json", code=1).stderr


def test_mistakes_say_what_to_do(cli):
    assert "persona list" in cli("persona", "use", "nobody", code=1).stderr
    assert "give its path" in cli("persona", "edit", "--soul", "You are Yan.", code=1).stderr
