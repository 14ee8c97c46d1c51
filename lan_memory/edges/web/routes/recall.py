"""Ranked search."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.web.endpoint import Input, Json, Router
from lan_memory.recall.recall import MOST_RESULTS
from lan_memory.store.entry import MEMORY_LAYERS, MemoryLayer
from lan_memory.wiring import Core

router = Router()


class Question(Input):
    q: str = Field(description="Words or a question. It may name a time.")
    layer: MemoryLayer | None = Field(None, description="Default: all three.")
    limit: int = Field(10, ge=1, le=MOST_RESULTS)
    project: str | None = Field(
        None, description='A project\'s id, or "global" for none. Default: every project.'
    )


@router.route("GET", "/recall")
def recall(core: Core, query: Question) -> Json:
    """The entries that best match, each with the reasons for its score.

    Unless a layer is named, what EverOS finds is in `everos`.
    """
    caller = core.projects.placed(Caller(project=query.project))
    hits = core.recall.search(
        query.q,
        caller,
        layers=[query.layer] if query.layer else MEMORY_LAYERS,
        limit=query.limit,
        all_projects=not query.project,
    )
    source = None if query.layer else core.outside()
    found = source.search(query.q, caller, query.limit) if source else []
    others = {source.name: [finding.as_row() for finding in found]} if source and found else {}
    return {"items": [hit.as_dict() for hit in hits]} | others
