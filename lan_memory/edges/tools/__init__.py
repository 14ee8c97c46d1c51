"""The tool table. Its order is part of every request's cached prefix, so add at the end."""

from lan_memory.edges.tools import chats, dream, forgetting, memory, recall
from lan_memory.edges.tools.table import Tool
from lan_memory.errors import NotFoundError

TOOLS: tuple[Tool, ...] = (
    memory.lan_pin,
    forgetting.lan_unpin,
    memory.lan_remember,
    recall.lan_recall,
    memory.lan_update,
    forgetting.lan_forget,
    forgetting.lan_restore,
    memory.lan_list,
    memory.lan_exp_record,
    memory.lan_exp_list,
    recall.lan_exp_recall,
    forgetting.lan_exp_forget,
    memory.lan_status,
    chats.lan_search_history,
    chats.lan_focus,
    dream.lan_dream,
    chats.lan_off_record,
)


def find_tool(name: str) -> Tool:
    for tool in TOOLS:
        if tool.name == name:
            return tool
    names = ", ".join(tool.name for tool in TOOLS)
    raise NotFoundError(f"There is no tool {name[:100]!r}. The tools are {names}.")
