"""A data directory that has been lived in, and each kind of operation on it."""

from lan_memory import Caller
from tests.support import marked_turns
from tests.support.entries import erase_chat, layer_bytes, pin, purge, restore
from tests.support.lans import FakeClock, OpenLan
from tests.support.marked_turns import entry_id, kept, on_the_disk, say, waiting, word

LEARNED, SAVED, TRASHED, WAITING, NEW = map(word, ["learned", "saved", "trashed", "waiting", "new"])
OLD_PLACE, NEW_PLACE = "shed-0123abcd", "barn-4567cdef"


def opened(folder, clock=None):
    clock = clock or FakeClock("2026-12-01T12:00")
    return OpenLan(folder, clock=clock, chat_model=marked_turns.reader(), language="en")


def live_in(folder, operation):
    """On top of the JavaScript plugin's data."""
    with opened(folder, clock := FakeClock("2026-12-01T11:00")) as lan:
        trashed = say(lan, "home", TRASHED, "to save", OLD_PLACE)
        lan.backups.create()
        clock.advance(minutes=1)
        say(lan, "work", LEARNED, "to learn", NEW_PLACE)
        lan.learn()
        say(lan, "home", SAVED, "to save", OLD_PLACE)
        say(lan, "other", WAITING, "to learn")
        pin(lan, "new", "pin")
        lan.call("lan_forget", {"keyword": trashed})
        with lan.store.change(Caller(), "several files") as draft:
            draft.add("experience", {"category": "c", "content": "new"})
            draft.remove(next(lan.store.entries("pinned")))
            draft.remove(next(lan.store.entries("memory")))
            draft.put_file("persona.json", None)
        if operation is undo_a_restore:
            restore_a_backup(lan)


def state(folder):
    """All that a new process finds, without the ids that differ from run to run."""
    with opened(folder) as lan:
        assert lan.losses.open() == lan.store.faults() == []
        return {
            **kept(lan)._asdict(),
            "waiting": waiting(lan),
            "trash": sorted(change.entry.content for change in lan.trash.items()),
            "others": [layer_bytes(folder)[name] for name in ("pinned.md", "experience.jsonl")],
            "memories": [entry.content for entry in lan.store.entries("memory")],
            "summaries": {c.session: c.summary.text for c in lan.chats.newest_first() if c.summary},
            "off the record": lan.chats.is_off_record("other"),
            "casting": lan.casting.choices.chats,
            "project": lan.projects.family(NEW_PLACE),
            "on the disk": [mark for mark in (LEARNED, SAVED) if on_the_disk(folder, mark)],
        }


def exact_state(folder):
    found = state(folder)
    with opened(folder) as lan:
        sizes = {name: (folder / name).stat().st_size for name in lan.backups.data_files()}
        actions = [operation.action for operation in lan.changes.operations()[0]]
    del sizes["history.jsonl"], found["on the disk"]
    return found | {"layers": layer_bytes(folder), "sizes": sizes, "actions": actions}


def forget(lan):
    lan.call("lan_forget", {"keyword": LEARNED})


def restore_from_the_trash(lan):
    lan.call("lan_restore", {"keyword": TRASHED})


def undo(lan):
    lan.changes.undo()


def restore_a_backup(lan):
    restore(lan, lan.backups.all()[-1].path)


def undo_a_restore(lan):
    lan.changes.undo(lan.changes.operations()[0][0].id)


def choose_a_persona(lan):
    lan.casting.use("plain", Caller(), chat="home")


def attach_a_project(lan):
    lan.projects.attach(OLD_PLACE, NEW_PLACE, Caller())


def edit_the_bond(lan):
    lan.bonds.edit("lan", lan.bonds.get("lan").notes[0].id, f"{NEW} at last")


def take_a_turn(lan):
    say(lan, "fresh", NEW, "to save")


def learn(lan):
    lan.learn()


def go_off_the_record(lan):
    lan.turns.set_off_record("other", True)


def purge_an_entry(lan):
    if entry := entry_id(lan, LEARNED):
        purge(lan, entry)


def erase_a_chat(lan):
    erase_chat(lan, "home", memories=True)


ALL_OR_NOTHING = [
    forget,
    restore_from_the_trash,
    undo,
    restore_a_backup,
    undo_a_restore,
    choose_a_persona,
    attach_a_project,
    edit_the_bond,
]
IN_STEPS = [take_a_turn, learn, go_off_the_record, purge_an_entry, erase_a_chat]
"""Each can be repeated, and must then end as if it had not been interrupted."""


def finish(lan, operation):
    """What Lan does by itself, and then the user's second try."""
    for task in lan.tasks():
        if task.name.startswith("Erasing") and task.is_ready():
            task.run()
    operation(lan)


def assert_nothing_else_changed(old, found, new):
    """Whatever stands both before and after the operation stands in between."""
    for name, value in old.items():
        if isinstance(value, list | set):
            assert set(value) & set(new[name]) <= set(found[name]) <= {*value, *new[name]}, name
        elif value == new[name]:
            assert found[name] == value, name
