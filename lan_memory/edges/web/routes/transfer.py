"""Import and export."""

from pathlib import Path
from typing import Literal

from pydantic import Field
from starlette.responses import Response, StreamingResponse

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.wiring import Core

MAX_UPLOAD_BYTES = 4 * 2**30

router = Router()
_FILE_TYPES = {"jsonl": ("jsonl", "application/x-ndjson"), "markdown": ("md", "text/markdown")}


class Upload(Input):
    name: str = Field("the upload", max_length=255, description="The file's name.")


class JobId(Input):
    id: str


class Export(Input):
    format: Literal["jsonl", "markdown"] = "jsonl"
    chats: bool = True


@router.route("POST", "/import/upload", max_body=MAX_UPLOAD_BYTES)
def upload_file(core: Core, query: Upload, upload: Path) -> Json:
    """Send a file as the raw body, and start its preview. Nothing is added until it is applied."""
    return core.imports.start(upload, query.name).as_dict()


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
    today = core.store.clock().date()
    headers = {
        "Content-Disposition": f'attachment; filename="lan-memory-{today}.{suffix}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    chunks = core.exporter.export(query.format, chats=query.chats)
    return StreamingResponse(chunks, headers=headers, media_type=f"{media_type}; charset=utf-8")
