"""`lan-memory project`."""

from pathlib import Path

from cyclopts import App

from lan_memory.caller import PROJECT_ID, project_id
from lan_memory.edges.cli.common import (
    AsJson,
    caller,
    open_core,
    print_json,
    say,
    show,
    translated,
    typed,
    warn,
)
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError
from lan_memory.projects.projects import Project
from lan_memory.wiring import Core

app = App(name="project", help="List the projects, or attach one that has moved.")


@app.default
@app.command(name="list")
def list_projects(*, as_json: AsJson = False) -> None:
    """List the projects that have entries, chats or a focus note."""
    with open_core() as core:
        here = core.projects.placed(caller())
        projects = core.projects.all()
        warn(*core.projects.faults())
    if as_json:
        print_json({"current": here.project, "items": [each._asdict() for each in projects]})
        return
    for each in projects:
        _show(each, is_here=each.id in here.projects)
    if not any(each.id in here.projects for each in projects):
        hint = " If it has moved here, run `lan-memory project attach ID`." if projects else ""
        say(f"This folder's project, {here.project}, has nothing yet.{hint}")


@app.command
def attach(old: str, /, *, to: str | None = None, as_json: AsJson = False) -> None:
    """Give a project that has moved its memories, focus note and chats again.

    Parameters
    ----------
    old
        The id or the path that it had.
    to
        Its folder or id now. Default: the working directory.
    """
    with open_core() as core:
        new = _named(core, to or ".")
        if new != to and not Path(to or ".").expanduser().is_dir():
            raise InvalidInputError(f"{to} is neither a folder nor a project's id. Check --to.")
        project, operation = core.projects.attach(_named(core, old), new, caller())
    if as_json:
        print_json({"ok": True, "operation": operation, "project": project._asdict()})
        return
    say("Attached. `lan-memory undo` reverts it.")
    _show(project, is_here=False)


@app.command
def detach(old: str, /) -> None:
    """Part two projects that were attached. Each keeps what was filed under its own id.

    Parameters
    ----------
    old
        The id or the path that was attached.
    """
    with open_core() as core:
        core.projects.detach(project := _named(core, old), caller())
    say(f"{project} is a project of its own again.")


def _named(core: Core, text: str) -> str:
    """A folder may be named like an id, so an id that is in use comes first."""
    path, known = Path(text).expanduser(), core.projects.all()
    if any(text in (each.id, *each.aliases) for each in known):
        return text
    is_id = PROJECT_ID.fullmatch(text) and path.name == text and not path.is_dir()
    return typed(text) if is_id else project_id(path)


def _show(project: Project, *, is_here: bool) -> None:
    sizes = map(translated, [counted(project.entries), counted(project.chats, "chat", "chats")])
    show(f"{project.id}  {', '.join(sizes)}{translated('  (this folder)') * is_here}")
    if project.path:
        show(f"  {project.path}" + translated("  (not on this machine)") * (not project.found))
    if project.aliases:
        say(f"  Also: {', '.join(project.aliases)}")
