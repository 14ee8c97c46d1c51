"""Commands for the inbox, the history of chats and the focus note."""

from typing import Annotated

from cyclopts import App, Parameter

from lan_memory.caller import GLOBAL_SCOPE
from lan_memory.edges.cli.common import (
    AsJson,
    Count,
    caller,
    local_time,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
    warn,
    warn_of_secrets,
)
from lan_memory.edges.cli.erasing import erase_chat
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError
from lan_memory.wiring import Core

Everything = Annotated[bool, Parameter(name="--all", help="Every proposal.")]

_EXCERPT_BYTES = 240

inbox = App(name="inbox", help="Review the facts that Lan proposes from your words.")
chats = App(name="chats", help="List recent chats, take one off the record, or erase one.")


@inbox.default
@inbox.command(name="list")
def list_proposals(*, limit: Count = 50, as_json: AsJson = False) -> None:
    """List the proposals, newest first."""
    with open_core() as core:
        items, total = core.inbox.page(limit)
    if as_json:
        print_json({"count": total, "items": items})
        return
    for item in items:
        scope = "" if item["scope"] == GLOBAL_SCOPE else translated(f"[project {item['scope']}] ")
        show(f"{item['id']}  {scope}{item['content']}")
        if item["quote"] not in ("", item["content"]):
            say(f"    You said: {item['quote']}")
        if item["replaces"]:
            say(f"    It would replace: {item['replaces']}")
        if item["reason"]:
            say(f"    It waits because {item['reason']}.")
    waiting = counted(total, "proposal waits", "proposals wait")
    say(
        f"{waiting}. Use `inbox accept ID` or `inbox reject ID`."
        if total
        else "The inbox is empty."
    )


@inbox.command
def accept(*ids: str, content: str | None = None, everything: Everything = False) -> None:
    """Save proposals as memories.

    Parameters
    ----------
    content
        Your own wording, for a single proposal.
    """
    with open_core() as core:
        accepted = core.inbox.accept(
            _chosen(core, ids, everything), caller(), content=content and typed(content)
        )
    say(f"Accepted {counted(len(accepted.ids), 'proposal', 'proposals')}.")
    warn_of_secrets(core, accepted.secrets)


@inbox.command
def reject(*ids: str, everything: Everything = False) -> None:
    """Drop proposals. They are not made again."""
    with open_core() as core:
        chosen = _chosen(core, ids, everything)
        core.inbox.reject(chosen, caller())
    say(f"Rejected {counted(len(chosen), 'proposal', 'proposals')}.")


def history(*words: str, chat: str = "", limit: Count = 10, as_json: AsJson = False) -> None:
    """Search past chats or, with no words, show the latest turns.

    Parameters
    ----------
    chat
        Only this chat.
    limit
        How many turns.
    """
    from lan_memory.text.excerpts import excerpt

    query = typed(*words)
    with open_core() as core:
        core.history.refresh()
        found = core.history.search(query, session=chat, limit=limit)
        warn(*core.history.faults())
    if as_json:
        print_json({"count": found.total, "items": found.items})
        return
    for item in found.items:
        origin = [item["at"].replace("T", " "), item["title"], item["session"], item["project"]]
        show("  ".join(part for part in origin if part not in ("", GLOBAL_SCOPE)))
        for label, side in (("You", "user"), ("Reply", "reply"), ("Notes", "notes")):
            if item[side]:
                show(f"  {translated(label)}: {excerpt(item[side], query, _EXCERPT_BYTES)}")
    if not found.total:
        say("No turn matches." if query or chat else "The journal is empty.")
    elif found.total > len(found.items):
        say(f"{len(found.items):,} of {found.total:,}. Raise --limit for more.")


def focus(
    *words: str,
    steps: Annotated[tuple[str, ...], Parameter(name="--next", consume_multiple=False)] = (),
    clear: bool = False,
    project: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Show what you are working on in each project, or set it for this one.

    Parameters
    ----------
    words
        The note. It stays until you clear it.
    steps
        A next step. Repeat the flag for more.
    clear
        Clear the note. Later messages fill it again.
    project
        A project's id, or `global`. Default: the working directory's.
    """
    if (steps and not words) or (clear and words):
        raise InvalidInputError("Give a note, with any --next steps, or else --clear.")
    with open_core() as core:
        here = core.projects.placed(caller())
        if project is not None:
            core.focus.check_project(project := typed(project), here)
        if words or clear:
            project = project or here.project or GLOBAL_SCOPE
            if clear:
                core.focus.clear(project)
            else:
                note_text, next_steps = typed(*words), list(map(typed, steps))
                warn_of_secrets(core, core.focus.set(here, project, note_text, next_steps)[1])
        shown = core.focus.notes(project)
        warn(*core.focus.faults())
    if as_json:
        print_json({"items": [note.as_dict(name) for name, note in shown.items()]})
        return
    for name, note in shown.items():
        source = translated("from your chats") if note.auto else translated("set")
        show(f"{name}  {local_time(note.updated_at)}  {source}", f"  {note.text}")
        say(*(f"  Next: {step}" for step in note.next_steps))
    if not shown:
        say(f"There is no focus note{f' for {project}' if project else ''}.")


@chats.default
@chats.command(name="list")
def list_chats(*, limit: Count = 20, as_json: AsJson = False) -> None:
    """List recent chats, with their ids."""
    with open_core() as core:
        items, total = core.chat_list.page(limit)
    if as_json:
        print_json({"count": total, "items": items})
        return
    for item in items:
        state = "off the record" if item["offRecord"] else counted(item["turns"], "turn", "turns")
        cells = item["session"], local_time(item["updatedAt"]), translated(state), item["title"]
        show("  ".join(cells).strip())
    if not total:
        say("No chat has been recorded yet.")


@chats.command
def off_record(chat: str, /) -> None:
    """Keep a chat's later turns out of the journal, the inbox and the focus."""
    _set_off_record(chat, True)
    say("The chat is off the record. `chats erase` removes what it left before.")


@chats.command
def on_record(chat: str, /) -> None:
    """Record a chat again."""
    _set_off_record(chat, False)
    say("The chat is on the record.")


chats.command(erase_chat, name="erase")


def _chosen(core: Core, ids: tuple[str, ...], everything: bool) -> list[str]:
    if bool(ids) == everything:
        raise InvalidInputError("Give the ids that `lan-memory inbox` shows, or else --all.")
    return list(dict.fromkeys(ids)) or [entry.id for entry in core.store.entries("inbox")]


def _set_off_record(chat: str, off_record: bool) -> None:
    with open_core() as core:
        core.chat_list.check(chat)
        core.turns.set_off_record(chat, off_record)
