import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lan_memory.caller import Caller
from lan_memory.mood import log
from lan_memory.mood import moods as moods_module
from lan_memory.runtime.erasure import Reach
from lan_memory.text.phrases import Phrases
from tests.support.lans import OpenLan

OLD_ROW = '{"seq":9,"ts":1788245811455,"text":"Vibe：雨后\\nSparks:\\n* 苔藓"}'


def reply(vibe):
    return f"<mood>\nVibe: {vibe}\n</mood>\nOk."


@pytest.fixture
def path(lan):
    lan.data_dir.mkdir(exist_ok=True)
    return lan.data_dir / "mood.jsonl"


@pytest.fixture
def moods(lan):
    return lan.moods


def end(lan, vibe, session="a", turn=1, seq=None):
    lan.end_turn(Caller(session=session), turn, "How is the sea?", reply(vibe), seq)


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def fill(path, count, **fields):
    lines = (json.dumps({"seq": n, "text": f"Vibe: 浪 {n}"} | fields) for n in range(count))
    path.write_text("\n".join(lines) + "\n")


def test_a_row_keeps_the_old_shape_and_names_its_persona_and_chat(lan, path):
    turn = lan.end_turn(Caller(session="a", project="shop"), 1, "潮水怎么样", reply("涨潮"), 4)

    assert turn.reply == "Ok."
    [row] = rows(path)
    assert row.pop("ts") > 1_700_000_000_000
    place = {"persona": "lan", "session": "a", "project": "shop", "turn": "1", "turn_id": turn.id}
    assert row == {"seq": 4, "text": "Vibe: 涨潮"} | place


def test_the_newest_message_with_a_block_supplies_the_mood(lan, moods):
    replies = [reply("first"), "<mood>Vibe: second</mood>", "Done."]

    turn = lan.end_turn(Caller(session="a"), 1, "Check the tide", replies)

    assert (turn.reply, moods.latest().mood.vibe) == ("Done.", "second")


def test_chats_with_the_same_positions_keep_their_own_moods(lan, moods):
    end(lan, "a", session="a", seq=7)
    end(lan, "b", session="b", seq=7)

    assert [moods.find(seq=7, session=chat).mood.vibe for chat in "ab"] == ["a", "b"]
    assert moods.find(seq=8) is None


def test_each_persona_has_its_own_latest_mood(lan, moods):
    other_process = OpenLan(lan.data_dir, clock=lan.store.clock).moods
    assert other_process.latest("阿砚") is None

    for persona in ("lan", "阿砚", "plain"):
        moods.keep(f"Vibe: {persona}", persona, Caller())

    for persona in ("lan", "阿砚", "plain"):
        assert other_process.latest(persona).mood.vibe == persona


def test_a_turn_reported_twice_is_stored_once(lan, path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: end(lan, "calm"), range(4)))
    end(lan, "other", session="b")
    end(lan, "calm", seq=12)
    assert len(rows(path)) == 2

    end(lan, "calm", turn=2)
    assert len(rows(path)) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_old_file_opens_as_an_editor_saved_it(encoding, lan, moods, path):
    path.write_bytes(f"{OLD_ROW}\r\n\r\n".encode(encoding))

    assert (moods.latest().mood.vibe, moods.latest().mood.sparks) == ("雨后", ["苔藓"])
    lan.observe(reply("new"))
    assert [record.mood.vibe for record in moods.page(9)[0]] == ["new", "雨后"]
    assert moods.status()["faults"] == []


def test_unparsable_lines_are_reported_and_survive(lan, moods, path):
    damage = b'null\n\xff\xfe\n{"text":3}\n' + b"x" * 200_000 + b'\n{"seq":1,"te'
    path.write_bytes(OLD_ROW.encode() + b"\n" + damage)
    assert moods.latest().mood.vibe == "雨后"

    lan.observe(reply("private"), session="a")
    assert moods.latest().mood.vibe == "private"
    moods.erase(Reach(chats=frozenset("a")))

    assert path.read_bytes() == OLD_ROW.encode() + b"\n" + damage + b"\n"
    assert "5 line(s)" in moods.status()["faults"][0]


def test_pages_cover_a_long_history_once_while_it_grows(lan, moods, path):
    fill(path, 5000)
    seen, before = [], None

    for _ in range(25):
        records, before = moods.page(200, before)
        seen += [record.seq for record in records]
        lan.observe(reply(len(seen)))

    assert (seen, before) == (list(range(4999, -1, -1)), None)


def test_a_turn_reads_only_the_end_of_the_file(lan, moods, path, monkeypatch):
    fill(path, 20_000)
    parsed = []
    monkeypatch.setattr(
        moods_module, "parse_record", lambda line: parsed.append(line) or log.parse_record(line)
    )

    end(lan, "calm")

    assert (moods.latest().mood.vibe, moods.latest("plain")) == ("calm", None)
    assert len(parsed) < 300
    assert len(rows(path)) == 20_001


def test_a_long_mood_is_shortened_and_a_secret_masked(lan, moods):
    key = "sk-" + "9f3Kq7Lm2Zx8" * 3
    sparks = "- more krill\n" * 400

    lan.observe(f"<mood>\nVibe: saw {key}\nSparks:\n{sparks}Will: warn\n</mood>Ok.")

    stored = moods.latest()
    assert len(stored.text) <= 2000
    assert (key in stored.text, stored.mood.will) == (False, ["warn"])


def test_erasing_a_text_drops_the_moods_that_quote_it(lan, moods, path):
    lan.observe(reply("calm"))
    lan.observe(reply("so she lives in Graz"))

    moods.erase(Reach(phrases=Phrases(["Lives in Graz", ""])))

    assert [row["text"] for row in rows(path)] == ["Vibe: calm"]


def test_with_mood_off_a_block_is_still_hidden_but_not_stored(lan, path):
    lan.config.save({"mood": False})

    assert lan.observe(reply("calm")).text == "Ok."
    assert not path.exists()


def test_a_chat_that_is_off_the_record_leaves_no_mood(lan):
    chat = Caller(session="a")

    lan.end_turn(chat, 1, "Off the record: I am resigning", [reply("so she resigns")])
    lan.end_turn(chat, 2, "Any advice?", [reply("she resigns, I worry")])
    assert lan.moods.latest() is None

    lan.end_turn(chat, 3, "Back on the record", [reply("calm")])
    assert lan.moods.latest().mood.vibe == "calm"
