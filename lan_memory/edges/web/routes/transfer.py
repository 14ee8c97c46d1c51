"""Import and export."""

import os
from pathlib import Path, PureWindowsPath
from typing import Literal

from pydantic import Field
from starlette.responses import Response, StreamingResponse

from lan_memory.caller import Caller, check_project, project_id
from lan_memory.edges.web.endpoint import DATA_HEADERS, Input, Json, Router
from lan_memory.errors import InvalidInputError
from lan_memory.wiring import Core

MAX_UPLOAD_BYTES = 4 * 2**30

router = Router()
_IMPORTS_LISTED = 10
_FILE_TYPES = {"jsonl": ("jsonl", "application/x-ndjson"), "markdown": ("md", "text/markdown")}


class Upload(Input):
    name: str = Field("the upload", max_length=255, description="The file's name.")
    project: str | None = Field(
        None, max_length=300, description="The project that instructions are for, or `global`."
    )
    workspace: str | None = Field(None, description="Its folder, in place of `project`.")


class JobId(Input):
    id: str


class Export(Input):
    format: Literal["jsonl", "markdown"] = "jsonl"
    chats: bool = True


@router.route("POST", "/import/upload", max_body=MAX_UPLOAD_BYTES)
def upload_file(core: Core, caller: Caller, query: Upload, upload: Path) -> Json:
    """Send a file as the raw body, and start its preview. Nothing is added until it is applied."""
    project = query.project
    if query.workspace:
        folder = os.path.expanduser(query.workspace)  # noqa: PTH111 (It does not raise.)
        if not (Path(folder).is_absolute() or PureWindowsPath(folder).is_absolute()):
            raise InvalidInputError("Give the whole path of the project's folder.")
        project = project_id(folder)
    elif project:
        check_project(project, caller, lambda: [each.id for each in core.projects.all()])
    return core.imports.start(upload, query.name, project).as_dict()


@router.route("GET", "/imports")
def list_imports(core: Core) -> Json:
    """The latest imports that are not undone, each with the `operation` that undoes it."""
    return {"items": core.importer.undoable(_IMPORTS_LISTED)}


@router.route("GET", "/import/progress")
def import_progress(core: Core, query: JobId) -> Json:
    """An import's `state` and progress. `report` is the preview when ready, then the result."""
    return core.imports.get(query.id).as_dict()


@router.route("POST", "/import/apply")
def apply_import(core: Core, caller: Caller, body: JobId) -> Json:
    """Start to add what a ready preview showed, as one operation that can be undone."""
    return core.imports.apply(body.id, caller).as_dict()


@router.route("POST", "/import/cancel")
def cancel_import(core: Core, body: JobId) -> Json:
    """Stop a preview, or drop a ready one, and delete its upload."""
    core.imports.cancel(body.id)
    return {"ok": True}


@router.route("GET", "/export")
def export(core: Core, query: Export) -> Response:
    """Download everything: as JSONL, which can be imported again, or as Markdown to read."""
    suffix, media_type = _FILE_TYPES[query.format]
    name = f"lan-memory-{core.store.clock().date()}.{suffix}"
    headers = DATA_HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}
    chunks = core.exporter.export(query.format, chats=query.chats)
    return StreamingResponse(chunks, headers=headers, media_type=f"{media_type}; charset=utf-8")
