"""A change to a large file reads little of it, and leaves the file and the indexes as ever."""

import json
import random

import pytest

from lan_memory import Caller, LanError
from lan_memory.memory.fields import Fields
from lan_memory.store import change, files, index, record
from lan_memory.store.change import parse_change
from lan_memory.store.formats import read_blocks
from tests.support.entries import add_many, remember
from tests.support.lans import files_holding

USER = Caller()
SECRET = "my locker code is quokkaberry"


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(files, "_RUN_CHARACTERS", 100)


def line_of(number, ending="\n"):
    return json.dumps({"id": f"m{number}", "content": f"fact {number} 号"}) + ending


def in_the_index(lan):
    return [(entry.id, entry.row) for entry in lan.store.entries("memory")]


def in_the_file(lan):
    blocks = read_blocks("memory", lan.store.files.lines("memory.jsonl"))
    return [(block.id, block.row) for block in blocks if block.row]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n"])
def test_what_is_forgotten_comes_back_at_its_place(lan, data_dir, ending):
    data_dir.mkdir(exist_ok=True)
    lines = "".join(line_of(number, ending) for number in range(40))
    (data_dir / "memory.jsonl").write_text(lines.rstrip(), newline="")
    before = in_the_index(lan)
    for entry_id in ("m0", "m1", "m17", "m39"):
        lan.forgetting.remove("memory", entry_id, USER)
        assert in_the_index(lan) == in_the_file(lan) == [e for e in before if e[0] != entry_id]
        lan.trash.restore([entry_id], USER)
        assert in_the_index(lan) == in_the_file(lan) == before


def test_the_index_follows_removals_and_restores_in_any_order(lan, monkeypatch):
    live, gone = [entry.id for entry in add_many(lan, [f"fact {n}" for n in range(20)])], []
    lan.forgetting.remove("memory", live.pop(), USER)
    monkeypatch.setattr(index, "resync", lambda *_: pytest.fail("resynced"))
    chance = random.Random(1)
    for _ in range(40):
        if gone and chance.random() < 0.4:
            back = chance.sample(gone, min(len(gone), chance.randint(1, 3)))
            lan.trash.restore(back, USER)
            live, gone = [*live, *back], [each for each in gone if each not in back]
        else:
            gone.append(live.pop(chance.randrange(len(live))))
            lan.forgetting.remove("memory", gone[-1], USER)
        assert in_the_index(lan) == in_the_file(lan)


def test_an_id_that_another_writer_escaped_is_found(lan, data_dir):
    data_dir.mkdir(exist_ok=True)
    lines = [*map(line_of, range(9)), json.dumps({"id": "猫/1", "content": "has a cat"}) + "\n"]
    (data_dir / "memory.jsonl").write_text("".join(lines))
    lan.memories.edit("memory", "猫/1", Fields("has two cats"), USER)
    assert in_the_file(lan)[-1][1]["content"] == "has two cats"


def test_a_purge_keeps_the_indexes_and_leaves_no_word_in_them(lan, data_dir, monkeypatch):
    others = [f"fact {number} about {'lockers and codes ' * 5}" for number in range(300)]
    ids = [entry.id for entry in add_many(lan, [*others[:150], SECRET, *others[150:]])]
    lan.end_turn(Caller("dsh", session="chat"), 1, f"By the way, {SECRET}", "Noted.")
    lan.forgetting.remove("memory", ids[0], USER)
    assert lan.history.search("quokkaberry", limit=1).total == len(lan.trash.items()) == 1
    monkeypatch.setattr(index, "resync", lambda *_: pytest.fail("resynced"))
    lan.purging.apply(lan.purging.plan.entries([ids[150]]), USER)
    assert files_holding(data_dir, "uokkaberr") == []
    assert lan.store.count("memory") == 299
    assert lan.history.search("way", limit=1).total == 1
    recorded = [parse_change(line) for line in lan.changes.record.lines()]
    assert lan.changes.record.changes("ORDER BY number") == recorded


@pytest.mark.parametrize("seed", range(4))
def test_the_records_index_follows_any_rewrite(lan, data_dir, seed):
    add_many(lan, [f"fact {number}" for number in range(30)])
    path, chance = data_dir / "history.jsonl", random.Random(seed)
    every = [*path.read_bytes().splitlines(keepends=True), b"torn\n", b"\n"]
    for _ in range(8):
        lines = [line for line in every if chance.random() < 0.8]
        lines.insert(chance.randrange(len(lines)), chance.choice(every))
        path.write_bytes(b"".join(lines))
        lan.changes.record.scrub_index()
        expected = list(filter(None, map(parse_change, lines)))
        assert lan.changes.record.changes("ORDER BY number") == expected


@pytest.fixture
def short_lines(monkeypatch):
    for module in (change, record):
        monkeypatch.setattr(module, "MAX_LINE_BYTES", 1000)


def test_an_overlong_line_of_the_record_is_kept_and_named(lan, data_dir, short_lines):
    tea, cat = add_many(lan, ["likes green tea", "has a grey cat"])
    long_line = b"x" * 2500 + b"\n"
    with (data_dir / "history.jsonl").open("ab") as file:
        file.write(long_line)
    lan.forgetting.remove("memory", cat.id, USER)
    lan.purging.apply(lan.purging.plan.entries([tea.id]), USER)
    assert [each.id for each in lan.trash.items()] == [cat.id]
    [fault] = lan.status()["faults"]
    assert "history.jsonl has a line of over" in fault
    text = (data_dir / "history.jsonl").read_bytes()
    (data_dir / "history.jsonl").write_bytes(text.replace(long_line, b""))
    assert lan.status()["faults"] == []


def test_a_change_too_large_for_the_record_is_refused(lan, short_lines):
    with pytest.raises(LanError, match="too large for the change record"):
        remember(lan, "long " * 300)
    assert in_the_file(lan) == []
