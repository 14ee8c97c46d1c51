"""The tool table. Its order is part of every request's cached prefix, so add at the end."""

from lan_memory.errors import NotFoundError
from lan_memory.tools import continuity, dream, memory, recall
from lan_memory.tools.table import Tool

TOOLS: tuple[Tool, ...] = (
    memory.lan_pin,
    memory.lan_unpin,
    memory.lan_remember,
    recall.lan_recall,
    memory.lan_update,
    memory.lan_forget,
    memory.lan_restore,
    memory.lan_list,
    memory.lan_exp_record,
    memory.lan_exp_list,
    recall.lan_exp_recall,
    memory.lan_exp_forget,
    memory.lan_status,
    continuity.lan_search_history,
    continuity.lan_focus,
    dream.lan_dream,
)


def find_tool(name: str) -> Tool:
    for tool in TOOLS:
        if tool.name == name:
            return tool
    names = ", ".join(tool.name for tool in TOOLS)
    raise NotFoundError(f"There is no tool {name[:100]!r}. The tools are {names}.")
