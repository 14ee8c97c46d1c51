"""A purge after every feature has been used."""

import subprocess
import sys

from lan_memory import Caller
from lan_memory.memory.fields import Fields
from tests.dream.world import FunctionModel, agreeable, merge
from tests.support.entries import add_many, contents, purge, remember
from tests.support.lans import files_holding

SECRET = "I am allergic to zebrafruit"
READER = """
import sys
from lan_memory import Lan
with Lan(background=False) as lan:
    for _ in sys.stdin:
        lan.call("lan_restore")
        lan.call("lan_search_history", {"query": "allergic"})
        print(len(lan.call("lan_recall", {"query": "allergic"})["results"]), flush=True)
"""


def test_no_file_keeps_the_text_while_another_process_has_the_indexes_open(lan, data_dir):
    chat = Caller("test", "chat")
    reply = f"<mood>\nVibe: they said {SECRET.upper()}\n</mood>\nNoted: {SECRET}."
    lan.end_turn(chat, 1, f"Please remember that {SECRET} and to okapi nuts.", [reply])
    assert contents(lan, "inbox")
    secret, other = remember(lan, SECRET), remember(lan, "Eats no fruit at all on Mondays")
    lan.call("lan_focus", {"text": f"A menu, as {SECRET}"}, chat)
    lan.begin_turn(Caller("test", "next"), "What am I allergic to?")
    model = FunctionModel(lambda _: merge([secret, other], f"{SECRET} on Mondays"), agreeable)
    lan.models.current = lambda: model
    lan.call("lan_dream")
    assert "dream-reviews.json" in files_holding(data_dir, "zebrafruit")

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", READER], **pipes) as reader:

        def recalled_there():
            print(file=reader.stdin, flush=True)
            return int(reader.stdout.readline())

        assert recalled_there() == 1
        purged = purge(lan, secret)
        assert (purged["files"], len(purged["backups"])) == ([], 1)
        for _ in range(2):
            assert files_holding(data_dir, "zebrafr") == files_holding(data_dir, "ZEBRAFR") == []
            assert recalled_there() == 0


def test_the_files_that_still_hold_the_text_are_named(lan, data_dir):
    cat, other = remember(lan, "cat"), remember(lan, "The cat is ill")
    lan.call("lan_exp_record", {"category": "school", "content": "education"})
    lan.memories.edit("memory", other, Fields("All is well"), Caller())
    (data_dir / "memory.jsonl.tmp-1756342410162").write_text('{"content":"cat"}\n')
    purged = purge(lan, cat)
    assert purged["files"] == ["history.jsonl", "memory.jsonl.tmp-1756342410162"]
    assert "history.jsonl" in purged["note"]


def test_too_many_texts_to_look_for_name_every_backup(lan):
    remember(lan, "unrelated")
    backup = lan.backups.create()
    entries = add_many(lan, [f"note {number}" for number in range(600)])
    assert purge(lan, *(entry.id for entry in entries))["backups"] == [backup.name]
