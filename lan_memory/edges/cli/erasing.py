"""The commands that erase for good. Each shows what will go before it acts."""

from collections.abc import Callable, Iterator

from lan_memory.edges.cli.common import (
    AsJson,
    Yes,
    caller,
    confirm,
    local_time,
    open_core,
    print_json,
    say,
    show,
    translated,
    whole_id,
)
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError
from lan_memory.memory.purge_plan import Plan
from lan_memory.store.entry import Row
from lan_memory.wiring import Core

_HEADINGS = {
    "entries": "Entries that go, with their revisions",
    "fallBack": "Entries that lose a wording",
    "proposals": "Proposals that go",
    "traces": "Turns, moods and notes that go",
    "repeats": "Repeats elsewhere, which are erased too",
    "kept": "Saved from this chat, and staying",
    "mentions": "Too short to erase elsewhere, so it stays in",
    "stillIn": "Other entries with the same text, which stay",
}


def purge(
    *ids: str, trash: bool = False, preview: bool = False, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Erase entries for good, with their history and their turns. This cannot be undone.

    Parameters
    ----------
    ids
        Live entries, or ones in the trash.
    trash
        Everything in the trash.
    preview
        Only show what would go.
    """
    if not ids and not trash:
        raise InvalidInputError("Give the ids to erase, or --trash to empty the trash.")
    with open_core() as core:
        plan = core.purging.plan.entries((whole_id(core, each) for each in ids), trash=trash)
        count = len(plan.entries()) or len(plan.entries(proposals=True))
        question = f"Erase {counted(count)} for good?" if count and not yes else ""
        _erase(core, plan, question, preview, as_json, lambda r: f"Erased {counted(r['erased'])}.")


def erase_chat(
    chat: str,
    /,
    *,
    memories: bool = False,
    preview: bool = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase what one chat left behind. This cannot be undone.

    Parameters
    ----------
    memories
        Also erase the memories that were saved from it.
    preview
        Only show what would go.
    """
    with open_core() as core:
        plan = core.purging.plan.chat(chat, memories=memories)
        if not (plan.traces or plan.lineages or plan.kept):
            core.chat_list.check(chat)
        question = "" if yes else f"Erase the chat {chat} for good?"
        _erase(core, plan, question, preview, as_json, _chat_outcome)


def _erase(
    core: Core,
    plan: Plan,
    question: str,
    preview: bool,
    as_json: bool,
    outcome: Callable[[Row], str],
) -> None:
    if preview:
        shown = core.purging.preview(plan)
        return print_json(shown) if as_json else show(*_lines(shown), translated(shown["note"]))
    if question:
        show(*_lines(core.purging.preview(plan)), aside=True)
        confirm(question, yes=False)
    result = core.purging.apply(plan, caller())
    if as_json:
        return print_json({"ok": True} | result)
    backups = (f"  {name}" for name in result["backups"])
    say(f"{outcome(result)} {result['note']}")
    return show(*backups, *_lines({"stillIn": result["stillIn"]}))


def _chat_outcome(result: Row) -> str:
    erased = (
        f"Erased {counted(result['turns'], 'turn', 'turns')}, "
        f"{counted(result['proposals'], 'proposal', 'proposals')} and "
        f"{counted(result['memories'], 'memory', 'memories')}."
    )
    kept = counted(result["memoriesKept"], "memory", "memories")
    hint = f" Kept {kept} saved from it: --memories erases all but pins."
    return erased + hint * bool(result["memoriesKept"])


def _lines(preview: Row) -> Iterator[str]:
    for name, heading in _HEADINGS.items():
        items = preview.get(name, [])
        yield from [f"{translated(heading)}:"] * bool(items)
        for item in items:
            if "kind" in item:
                source = translated(f"{item['kind']} of chat {item['session']}")
                yield f"  {local_time(item['at'])}  {source}: {item['text']}"
            else:
                yield f"  {item['id']}  {item['content']}"
                for text in item.get("becomes", []):
                    yield translated(f"    What stays: {text}")
        if more := preview.get("counts", {}).get(name, len(items)) - len(items):
            yield translated(f"  and {more:,} more")
