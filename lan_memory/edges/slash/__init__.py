"""The slash commands of a chat. The host's adapter only relays them."""

from lan_memory.edges.slash import chat, memory
from lan_memory.edges.slash.table import Command, in_both
from lan_memory.errors import NotFoundError
from lan_memory.store.entry import Row

COMMANDS = (
    memory.remember,
    memory.forget,
    memory.about_me,
    chat.off_the_record,
    chat.on_the_record,
    chat.persona,
    memory.dream,
)


def find_command(name: str) -> Command:
    for command in COMMANDS:
        if command.name == name:
            return command
    names = ", ".join(command.name for command in COMMANDS)
    raise NotFoundError(f"There is no command {name[:100]!r}. Use one of {names}.")


def command_table() -> Row:
    """All that an adapter needs while Lan is down."""
    return {
        "commands": [command.as_dict() for command in COMMANDS],
        "down": in_both("Lan is down, so nothing was done."),
        "noAnswer": in_both("Lan did not answer, so this may not have taken effect."),
    }
