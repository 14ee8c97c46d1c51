"""Commands that show Lan's state, its prompt, its tools and its settings."""

import json
import sys
from pathlib import Path

from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    column,
    local_time,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
    warn,
)
from lan_memory.edges.status import report
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.settings import Config
from lan_memory.settings.listing import describe_settings

MAX_STDIN_BYTES = 2**21


def status(*, as_json: AsJson = False) -> None:
    """Show the counts, the persona, the last dream and any fault."""
    with open_core() as core:
        state = report(core)
    if as_json:
        print_json(state)
        return
    budget = state["pinBudget"]
    left_out = f"; {len(budget['leftOut'])} left out" if budget["leftOut"] else ""
    used = f"{budget['used']:,} of {budget['limit']:,} bytes"
    dream = "running" if state["dreamRunning"] else state["dreamSummary"] or "none yet"
    if stamp := (state["dream"] or {}).get("lastRunAt"):
        dream = dream.replace(str(stamp), local_time(str(stamp)), 1)
    rows = {
        "Data": state["dataDir"],
        "Persona": state["parts"].get("personas", {}).get("name"),
        "Pinned": f"{state['pinned']:,} ({translated(used)}{translated(left_out)})",
        "Recallable": f"{state['memory']:,}",
        "Experience": f"{state['experience']:,}",
        "Inbox": f"{state['inbox']:,}",
        "Mood": (state["lastMood"] or translated("none yet")).partition("\n")[0],
        "Consolidate": translated(dream),
        "Model": state["model"] or translated("none set (inside DSH, the host's is used)"),
    }
    show(*(f"{column(name, 11)} {value}" for name, value in rows.items()))
    say(*(f"Note: {note}" for note in state["notes"]))
    say(*(f"Fault: {fault}" for fault in state["faults"]))


def prompt(*message: str, as_json: AsJson = False) -> None:
    """Print the system prompt that a new chat would get.

    Parameters
    ----------
    message
        The user's message, for which memories are recalled.
    """
    with open_core() as core:
        preview = core.prompts.preview(core.turns.picture(caller(), typed(*message)))
        warn(*report(core)["faults"])
    for part in preview.parts:
        if part.left_out:
            warn(f"Left out of {part.name}, over its {part.budget:,} bytes: {len(part.left_out)}.")
    if as_json:
        print_json({"prompt": preview.text, "bytes": {p.name: p.size for p in preview.parts}})
    else:
        print(preview.text)


def tool(name: str | None = None, arguments: str = "{}", /) -> None:
    """Run a tool and print its JSON result. With no name, print the tool table.

    Parameters
    ----------
    name
        Such as lan_remember.
    arguments
        A JSON object, or "stdin" to read it from there.
    """
    from lan_memory.edges.tools import TOOLS, find_tool

    if name is None:
        print_json([each.as_dict() for each in TOOLS])
        return
    text = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1) if arguments == "stdin" else typed(arguments)
    if len(text) > MAX_STDIN_BYTES:
        raise InvalidInputError(f"The arguments are over {MAX_STDIN_BYTES >> 20} MiB. Send less.")
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(
            f"""The arguments are not JSON ({error}). Quote them: '{{"content": "text"}}'."""
        ) from error
    with open_core() as core:
        print_json(find_tool(name).run(core, parsed, caller()))


def config(
    name: str | None = None,
    value: str | None = None,
    /,
    *,
    unset: bool = False,
    as_json: AsJson = False,
) -> None:
    """List the settings, show one, or save one to config.toml.

    Parameters
    ----------
    name
        A setting.
    value
        Its new value.
    unset
        Go back to its default.
    """
    settings = Config()
    name = name and name.lower().replace("-", "_")
    is_saving = value is not None or unset
    if is_saving and not name:
        raise InvalidInputError("Name the setting to unset. `lan-memory config` lists them.")
    if name and is_saving:
        value = None if unset else typed(value or "")
        is_folder = name.endswith("_dir") and value
        settings.save({name: Path(value or "").expanduser().absolute() if is_folder else value})
    items = [item for item in describe_settings(settings) if name in (None, item["name"])]
    if not items and not is_saving:
        raise NotFoundError(f"{name} is a secret or is no setting. `lan-memory config` lists them.")
    warn(*settings.faults())
    if as_json:
        print_json({"items": items})
        return
    for item in items:
        show(f"{item['name']} = {json.dumps(item['value'], ensure_ascii=False)}")
        show(f"    {translated(item['description'])}")
    say(*([] if items else [f"Saved {name}."]))
