"""Every REST route, one module for each feature."""

from lan_memory.edges.web.routes import (
    agenda,
    backups,
    briefing,
    changes,
    chats,
    dream,
    host,
    learning,
    memory,
    mood,
    persona,
    projects,
    recall,
    samples,
    settings,
    stories,
    tools,
    transfer,
)

_MODULES = (
    tools,
    briefing,
    memory,
    learning,
    agenda,
    recall,
    dream,
    persona,
    stories,
    mood,
    chats,
    projects,
    changes,
    backups,
    samples,
    transfer,
    settings,
    host,
)
ENDPOINTS = [endpoint for module in _MODULES for endpoint in module.router.endpoints]
