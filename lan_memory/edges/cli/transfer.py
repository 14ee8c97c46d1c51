"""The commands `import` and `export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from lan_memory.caller import GLOBAL_SCOPE, PROJECT_ID, project_id
from lan_memory.edges.cli.common import (
    AsJson,
    Yes,
    caller,
    confirm,
    open_core,
    print_json,
    say,
    show,
    translated,
    warn,
)
from lan_memory.edges.wording import counted
from lan_memory.errors import InvalidInputError

if TYPE_CHECKING:
    from lan_memory.transfer.importer import Progress
    from lan_memory.transfer.report import Report

# JSONL under such a name would not open in the program that the user has in mind.
_OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsx", ".doc", ".docx", ".pdf", ".html", ".zip", ".gz")


def import_path(
    path: Path,
    /,
    *,
    project: str | None = None,
    yes: Yes = False,
    dry_run: bool = False,
    as_json: AsJson = False,
) -> None:
    """Import chats, memories, an agent's folder or a card. It shows a preview, then asks.

    Parameters
    ----------
    path
        A file, a folder or a zip. The format is told from the content.
    project
        The folder or id of the project that instructions are for, or `global`. Default: their own.
    dry_run
        Only show the preview.
    """
    with open_core() as core:
        with _progress_bar() as progress:
            plan = core.importer.preview(path.expanduser(), progress, project=_project(project))
        report, previewed = plan.report, plan.report.notes
        try:
            if not as_json:
                show(*_preview_lines(report, masks=core.config.current.secrets == "redact"))
            if report.total and not dry_run:
                sys.stdout.flush()
                confirm("Import this?", yes)
                with _progress_bar() as progress:
                    core.importer.apply(plan, caller(), progress)
        finally:
            plan.discard()
    if as_json:
        print_json({"ok": True, "dryRun": dry_run, **report.as_dict()})
    elif report.operation:
        say(f"Imported {_additions(report)}. `lan-memory undo` takes it all back.")
        say(*(note for note in report.notes if note not in previewed))
    else:
        say("Nothing was changed.")


def export(
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    *,
    form: Annotated[Literal["jsonl", "markdown"] | None, Parameter(name="--format")] = None,
    no_chats: bool = False,
    yes: Yes = False,
) -> None:
    """Export everything, as JSONL that `import` restores exactly or as Markdown to read.

    Parameters
    ----------
    output
        The file to write. Default: standard output.
    form
        Default: markdown for a file that ends in .md, else jsonl.
    no_chats
        Leave out the chats, and the moods and notes that retell them.
    """
    target = output.expanduser().absolute() if output else None
    form = form or _form_named_by(target)
    with open_core() as core:
        if target:
            _check_target(target, core.data_dir, yes)
        chunks = core.exporter.export(form, chats=not no_chats)
        if target:
            core.store.files.write(target, chunks)
            say(f"Exported to {target}")
        elif sys.stdout.isatty():
            show(*(chunk.decode().removesuffix("\n") for chunk in chunks))
        else:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.flush()
        warn(*(f"The export may be incomplete. {fault}" for fault in core.store.faults()))


def _project(named: str | None) -> str | None:
    if named is None or named == GLOBAL_SCOPE:
        return named
    if (folder := Path(named).expanduser()).is_dir():
        return project_id(folder)
    if PROJECT_ID.fullmatch(named):
        return named
    raise InvalidInputError(
        f"{named} is neither a folder nor a project's id. `lan-memory project` lists the ids."
    )


def _form_named_by(target: Path | None) -> Literal["jsonl", "markdown"]:
    suffix = target.suffix.lower() if target else ""
    if suffix in _OTHER_FORMATS:
        raise InvalidInputError(f"Lan does not export {suffix} files. Name a .jsonl or .md file.")
    return "markdown" if suffix in (".md", ".markdown") else "jsonl"


def _check_target(target: Path, data_dir: Path, yes: bool) -> None:
    if target.exists() and not target.is_file():
        raise InvalidInputError(f"{target} is not a file. Name the file to write.")
    if target.resolve().is_relative_to(data_dir.resolve()):
        raise InvalidInputError(f"{target} is in Lan's data directory. Name a file outside it.")
    if target.exists():
        confirm(f"Replace {target}?", yes)


def _preview_lines(report: "Report", *, masks: bool) -> Iterator[str]:
    from lan_memory.transfer.wording import CAUSES, KINDS

    yield translated(f"Format: {', '.join(report.formats.values())}")
    yield translated("To add:" if report.total else "There is nothing new.")
    for kind, names in KINDS.items():
        if report.added[kind]:
            yield f"  {translated(counted(report.added[kind], *names))}"
            yield from (f"      {sample}" for sample in report.samples[kind])
    if report.skipped:
        yield translated("Skipped:")
    for skipped in report.as_dict()["skipped"]:
        yield f"  {skipped['count']:,} × {translated(skipped['reason'])}"
        for example, detail in zip(skipped["examples"], skipped["details"], strict=True):
            cause = CAUSES.get(detail["cause"], "")
            where = example.removesuffix(cause).removesuffix(": " * bool(cause))
            where = where if where == detail["text"] else translated(where)  # A file and a line.
            yield "      " + ": ".join(filter(None, [where, translated(cause)]))
    if report.secrets:
        yield translated(f"Secrets {'masked' if masks else 'found'}: {', '.join(report.secrets)}.")
    for each in report.remarks:
        yield translated(f"Warning: {each['text']}" if each["warning"] else each["text"])


def _additions(report: "Report") -> str:
    from lan_memory.transfer.wording import KINDS

    return ", ".join(counted(n, *KINDS[kind]) for kind in KINDS if (n := report.added[kind]))


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    """On a terminal only, and gone when the stage is over."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(translated("Reading"), total=None)
        yield lambda stage, done, total: bar.update(
            task, description=translated(stage.capitalize()), completed=done, total=total or None
        )
