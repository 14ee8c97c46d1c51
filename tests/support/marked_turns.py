"""Turns that each carry one made-up word into all that Lan keeps, and a model that reads them."""

import re
from typing import NamedTuple

from lan_memory import Caller
from lan_memory.ids import short_hash
from tests.support.lans import FakeModel, files_holding

PERSONAS = ("lan", "plain")
_WORD = re.compile(r"[a-z]{5}zq\w+?x\b", re.ASCII)


def word(name):
    """Of letters alone, as search would split it at a digit. A word is known by its first five."""
    return f"{short_hash(str(name), 5)}zq{name}x".translate(
        str.maketrans("0123456789", "ghjklmnprt")
    )


def words_in(*texts):
    return [found for text in texts for found in dict.fromkeys(_WORD.findall(text))]


def fact(mark):
    return f"My locker holds {mark}"


def say(lan, chat, mark, how="in passing", project=None):
    """`how` is "in passing", "to learn" or "to save". Returns the id of what the tool saved."""
    caller = Caller("dsh", chat, project)
    message = f"说到 {mark} 这个词" if how == "in passing" else fact(mark)
    message += ". Note it." * (how == "to save")
    lan.begin_turn(caller, message)
    saved = lan.call("lan_remember", {"content": fact(mark)}, caller) if how == "to save" else {}
    reply = f"<mood>\nVibe: fond of {mark}\n</mood>\n{mark} later"
    lan.end_turn(caller, short_hash(mark), message, reply)
    return saved.get("id")


def reader():
    """It finds a fact and a promise in each message "to learn", and sums up every word."""

    def answer(question):
        facts, bond = [], []
        for message in question["messages"]:
            for mark in words_in(message["text"]):
                if message["text"] == fact(mark):
                    of = {"message": message["id"]}
                    facts.append(of | {"quote": fact(mark), "content": fact(mark)})
                    bond.append(of | {"kind": "promise", "quote": mark, "content": f"{mark} later"})
        texts = [question.get("summary_so_far", ""), *(m["text"] for m in question["messages"])]
        summary = " ".join(dict.fromkeys(words_in(*texts)))
        return {"facts": facts, "bond": bond, "summary": summary}

    return FakeModel(otherwise=answer)


class Kept(NamedTuple):
    """The words in each place, sorted, as often as they stand there. None is a forgotten one."""

    entries: list
    turns: list
    moods: list
    bond: list


def kept(lan):
    said = (item["user"] for item in lan.history.search(limit=10**6).items)
    places = (
        (entry.content for entry in lan.store.entries("memory")),
        said,
        (record.text for record in lan.moods.page(10**6)[0]),
        (note.text for persona in PERSONAS for note in lan.bonds.get(persona).notes),
    )
    return Kept(*(sorted(words_in(*texts)) for texts in places))


def waiting(lan):
    return set(words_in(*(turn.user for turn in lan.learner.backlog.turns())))


def entry_id(lan, mark):
    return next((e.id for e in lan.store.entries("memory") if mark in e.content), None)


def on_the_disk(root, mark):
    """A backup is out of an erasure's reach."""
    return [name for name in files_holding(root, mark) if not name.startswith("backups/")]
