"""Every REST route, one module for each feature."""

from lan_memory.web.routes import (
    backups,
    briefing,
    changes,
    continuity,
    dream,
    host,
    memory,
    mood,
    persona,
    recall,
    samples,
    settings,
    tools,
    transfer,
)

_MODULES = (
    tools,
    briefing,
    memory,
    recall,
    dream,
    persona,
    mood,
    continuity,
    changes,
    backups,
    samples,
    transfer,
    settings,
    host,
)
ENDPOINTS = [endpoint for module in _MODULES for endpoint in module.router.endpoints]
