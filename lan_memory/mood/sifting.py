"""Finds and drops rows anywhere in `mood.jsonl`, and parses only the lines that may matter."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache

from lan_memory.mood.log import MOOD_FILE, MoodRecord, parse_record
from lan_memory.runtime.erasure import Reach, Sought
from lan_memory.store import Store
from lan_memory.store.files import Files, encode
from lan_memory.text.encoding import dump_json
from lan_memory.text.phrases import Phrases, readings

_TIME = re.compile(r'{"seq":[0-9]+,"ts":([0-9]{1,16}),')


def candidates(files: Files, sought: Sought) -> Iterator[MoodRecord]:
    lines = (line for run in files.runs(MOOD_FILE) for line in _possible(run, sought))
    return filter(None, (parse_record(encode(line)) for line in lines))


def drop_in_reach(store: Store, reach: Reach) -> None:
    sought = Sought(reach.touched_chats, reach.phrases)
    _drop(store, lambda record: record.is_in(reach), lambda run: _possible(run, sought))


def drop_before(store: Store, oldest: float) -> None:
    _drop(store, lambda record: 0 < record.trace.at < oldest, lambda run: _older(run, oldest))


def _drop(
    store: Store, unwanted: Callable[[MoodRecord], bool], possible: Callable[[str], list[str]]
) -> None:
    """Most of the file is judged before the lock is taken, as a turn may be waiting."""

    @cache
    def rest_of(run: str) -> str:
        gone = {
            line
            for line in possible(run)
            if (record := parse_record(encode(line))) and unwanted(record)
        }
        return "".join(line for line in _lines(run) if line not in gone) if gone else run

    for run in store.files.runs(MOOD_FILE):
        rest_of(run)
    with store.turns_lock():
        runs = list(store.files.runs(MOOD_FILE))
        if (kept := list(map(rest_of, runs))) != runs:
            store.files.write(MOOD_FILE, map(encode, kept))


def _lines(run: str) -> list[str]:
    return io.StringIO(run, newline="").readlines()


def _older(run: str, oldest: float) -> list[str]:
    """The lines that do not plainly begin with a later time."""
    timed = ((line, _TIME.match(line)) for line in _lines(run))
    return [line for line, time in timed if not time or int(time[1]) / 1000 < oldest]


def _possible(run: str, sought: Sought) -> list[str]:
    """The lines that may be sought. Another writer may escape any text, and name no chat."""
    if "" in sought.chats or "\\u" in run or "\\/" in run:
        return _lines(run)
    chats = [each for chat in sought.chats if (each := dump_json(chat)) in run]
    near = (sought.phrases.possible_in(text).forms for text in readings(run))
    phrases = Phrases(form for forms in near for form in forms)
    return [
        line
        for line in (_lines(run) if chats or phrases else ())
        if any(map(line.__contains__, chats)) or phrases.stand_in(*readings(line))
    ]
