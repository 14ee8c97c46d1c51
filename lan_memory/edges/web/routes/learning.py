"""What Lan knows of the user, and learning it."""

from pydantic import Field

from lan_memory.caller import Caller
from lan_memory.edges.profile import profile_view
from lan_memory.edges.web.endpoint import Id, Input, Json, Router
from lan_memory.wiring import Core

router = Router()


class InProject(Input):
    project: Id | None = Field(None, description="A project's id. Default: none.")


class Wanted(Input):
    wanted: bool = Field(True, description="False stops it.")


@router.route("GET", "/profile")
def read_profile(core: Core, query: InProject) -> Json:
    """The profile by group, its budget, what learning has cost, and the projects with facts."""
    return profile_view(core, Caller(project=query.project)) | {"projects": core.profile.projects()}


@router.route("POST", "/learn")
def learn(core: Core) -> Json:
    """Do at once all the learning that is waiting. A failure is among the `faults`."""
    done = core.learner.learn()
    return {"ok": not done["faults"]} | done


@router.route("GET", "/learn/imported")
def estimate_imported(core: Core) -> Json:
    """What learning from the imported chats that it has not read would cost."""
    return dict(core.learner.imported.estimate())


@router.route("POST", "/learn/imported")
def learn_imported(core: Core, body: Wanted) -> Json:
    """Learn from imported chats in the background, with up to half of each day's tokens."""
    core.learner.imported.ask_for(wanted=body.wanted)
    return {"ok": True}
