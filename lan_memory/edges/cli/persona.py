"""Commands on personas."""

import json
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from lan_memory.edges.cli import common, stories
from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    local_time,
    open_core,
    print_json,
    say,
    translated,
    warn,
)
from lan_memory.edges.cli.stories import Which
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError, NotFoundError
from lan_memory.persona.editor import MAX_TEXT_BYTES
from lan_memory.store.files import Files
from lan_memory.text.budget import clip

SoulFile = Annotated[Path | None, Parameter(help="A text file that holds the SOUL.")]
ContractFile = Annotated[Path | None, Parameter(help="A text file that holds the mood contract.")]

app = App(name="persona", help="List, switch, edit and export personas.")


@app.default
@app.command(name="list")
def list_personas(*, as_json: AsJson = False) -> None:
    """List the personas. A star marks the one in use."""
    with open_core() as core:
        (personas, faults), active = core.personas.all(), core.personas.get().id
    if as_json:
        items = [persona.summary() for persona in personas]
        print_json({"active": active, "items": items, "faults": faults})
        return
    for persona in personas:
        notes = [persona.kind, *["edited"] * persona.edited, *["own memory"] * persona.own_memory]
        notes += [counted(persona.lore_count, "lore entry", "lore entries")] * bool(
            persona.lore_count
        )
        mark = "*" if persona.id == active else " "
        common.show(f"{mark} {persona.id}  {persona.name} ({', '.join(map(translated, notes))})")
    warn(*faults)


app.command(stories.use)
app.command(stories.memory)
app.command(stories.bond)


@app.command
def show(persona: Which = None, /, *, as_json: AsJson = False) -> None:
    """Print a persona's SOUL and mood contract."""
    with open_core() as core:
        found = core.personas.get(persona)
    if as_json:
        print_json(found.as_json())
    else:
        common.show(found.soul, "", found.mood_contract)


@app.command
def create(
    name: str,
    /,
    *,
    soul: SoulFile = None,
    contract: ContractFile = None,
    copy_of: Annotated[str | None, Parameter(help="A persona to start from.")] = None,
) -> None:
    """Make a persona of your own."""
    if not soul and not copy_of:
        raise InvalidInputError("Give --soul FILE, or --copy-of PERSONA.")
    with open_core() as core:
        if copy_of:
            made = core.persona_editor.copy(caller(), copy_of, name, _read(soul), _read(contract))
        else:
            made = core.persona_editor.create(caller(), name, _read(soul) or "", _read(contract))
    say(f"Made {made.name}. `lan-memory persona use {made.id}` switches to it.")


@app.command
def edit(
    persona: Which = None,
    /,
    *,
    soul: SoulFile = None,
    contract: ContractFile = None,
    name: Annotated[str | None, Parameter(help="A new name.")] = None,
) -> None:
    """Replace a persona's SOUL, mood contract or name."""
    if (soul, contract, name) == (None, None, None):
        raise InvalidInputError("Give --soul FILE, --contract FILE or --name NAME.")
    with open_core() as core:
        edited = core.persona_editor.edit(
            caller(), persona, name=name, soul=_read(soul), contract=_read(contract)
        )
    say(f"Saved {edited.name}.")


@app.command
def versions(
    persona: Which = None,
    /,
    *,
    restore: Annotated[int | None, Parameter(help="Go back to this version.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a persona's earlier versions, newest first."""
    with open_core() as core:
        numbered = dict(enumerate(core.persona_editor.versions(persona), 1))
        if restore is not None:
            if restore not in numbered:
                raise NotFoundError("There is no such version. Leave out --restore to list them.")
            old = numbered[restore].persona
            core.persona_editor.edit(
                caller(), old.id, name=old.name, soul=old.soul, contract=old.mood_contract
            )
            say(f"Restored version {restore} of {old.name}.")
            return
    if as_json:
        print_json({"items": [version.as_json() for version in numbered.values()]})
        return
    for number, version in numbered.items():
        start = clip(" ".join(version.persona.soul.split()), 70)
        common.show(f"{number:3}  {local_time(version.replaced_at)}  {start}")
    if not numbered:
        say("There are no earlier versions yet.")


@app.command
def reset(persona: Which = None, /) -> None:
    """Go back to the built-in text, or to the imported card."""
    with open_core() as core:
        found = core.persona_editor.reset(caller(), persona)
    say(f"Reset {found.name}. `lan-memory persona versions {found.id}` lists any earlier texts.")


@app.command
def delete(persona: str, /) -> None:
    """Move a persona of your own, or an imported card, to the trash."""
    with open_core() as core:
        persona_id = core.personas.resolve(persona)
        core.persona_editor.delete(caller(), persona)
    say(f"Deleted {persona}. `lan-memory persona restore {persona_id}` brings it back.")


@app.command
def restore(persona: str, /) -> None:
    """Bring a persona back from the trash, with its moods, bond and story."""
    with open_core() as core:
        found = core.persona_trash.restore(caller(), persona)
    say(f"Restored {found.name}. `lan-memory persona use {found.id}` switches to it.")


@app.command
def export(
    persona: Which = None,
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(name=["--output", "-o"], help="A new .json or .png. Default: stdout."),
    ] = None,
) -> None:
    """Export a persona as a V3 character card, in JSON or inside its picture."""
    is_png = output is not None and output.suffix.lower() == ".png"
    with open_core() as core:
        card = core.personas.export_card(persona)
        text = json.dumps(card, ensure_ascii=False, indent=2) + "\n"
        data = core.personas.export_png(persona) if is_png else text.encode()
    if output is None:
        print_json(card)
        return
    if output.expanduser().exists():
        raise InvalidInputError(f"{output} already exists. Name another file, or delete it.")
    files, path = Files(Path.cwd()), output.expanduser()
    files.write(path, [data])
    say(f"Wrote {output}.")


def _read(path: Path | None) -> str | None:
    if path is None:
        return None
    files, path = Files(Path.cwd()), path.expanduser()
    if not path.is_file():
        raise NotFoundError(f"There is no file {path}. Save the text in a file, and give its path.")
    if files.size(path) > 4 * MAX_TEXT_BYTES:  # Too large in any encoding.
        raise InvalidInputError(f"{path} is over {MAX_TEXT_BYTES >> 10} KB. Shorten it.")
    return (files.read_text(path) or "").strip()
