"""What the status says of the apps whose chats Lan follows. None of it is a fault."""

from contextlib import suppress
from datetime import UTC, datetime

from lan_memory.clock import timestamp
from lan_memory.store.files import make_folder
from lan_memory.wiring import Core

HOOKED_APPS = {"claude-code": "Claude Code", "codex": "Codex"}

_FOLDER = "run/apps"


def note_heard(core: Core, app: str) -> None:
    """The time of an empty file is the record."""
    if app in HOOKED_APPS:
        with suppress(OSError):  # A disk that refuses this is reported by the writes that matter.
            make_folder(core.data_dir / _FOLDER)
            (core.data_dir / _FOLDER / app).touch(0o600)


def last_heard(core: Core) -> dict[str, str]:
    """When each app's hook last brought a message."""
    times = {}
    for app in HOOKED_APPS:
        with suppress(OSError):
            seconds = (core.data_dir / _FOLDER / app).stat().st_mtime
            times[app] = timestamp(datetime.fromtimestamp(seconds, UTC))
    return times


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
