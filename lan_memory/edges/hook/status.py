"""What the status says of the apps whose chats Lan follows. None of it is a fault."""

from lan_memory.edges.sightings import last_sighting, note_sighting
from lan_memory.wiring import Core

HOOKED_APPS = {"claude-code": "Claude Code", "codex": "Codex"}

_FOLDER = "run/apps"


def note_heard(core: Core, app: str) -> None:
    if app in HOOKED_APPS:
        note_sighting(core.data_dir / _FOLDER / app)


def last_heard(core: Core) -> dict[str, str]:
    """When each app's hook last brought a message."""
    times = {app: last_sighting(core.data_dir / _FOLDER / app) for app in HOOKED_APPS}
    return {app: at for app, at in times.items() if at}


def notes(core: Core) -> list[str]:
    apps, found = " and ".join(HOOKED_APPS[app] for app in last_heard(core)), []
    if apps and core.config.current.inbox == "auto" and not core.learner.is_for_a_model(None):
        found.append(
            f"Only the rules learn from turns in {apps}, and what they find waits in the inbox. "
            "`lan-memory config model NAME` chooses a model to read them."
        )
    if apps and core.guests.is_voice_too_long():
        found.append(f"The persona is too long to be sent to {apps}. Shorten it, or use another.")
    return found
