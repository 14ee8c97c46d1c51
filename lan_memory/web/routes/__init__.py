"""Every REST route, one module for each feature."""

from lan_memory.web.routes import (
    backups,
    changes,
    continuity,
    dream,
    host,
    memory,
    mood,
    persona,
    recall,
    settings,
    tools,
)

_MODULES = (
    tools,
    memory,
    recall,
    dream,
    persona,
    mood,
    continuity,
    changes,
    backups,
    settings,
    host,
)
ENDPOINTS = [endpoint for module in _MODULES for endpoint in module.router.endpoints]
