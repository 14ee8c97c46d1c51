"""Gathers every part's state and faults into one report."""

from typing import Any

from lan_memory.edges.hook.status import last_heard, notes
from lan_memory.resources import version
from lan_memory.store.entry import ENTRY_LAYERS
from lan_memory.wiring import Core


def report(core: Core) -> dict[str, Any]:
    """A part that cannot answer becomes a fault, and the others still do."""
    model, parts = core.models.current(), part_reports(core)
    status: dict[str, Any] = {
        "version": version(),
        "running": True,
        "dataDir": str(core.data_dir),
        **{layer: core.store.count(layer) for layer in ENTRY_LAYERS},
        "lastMood": None,
        "language": core.config.current.language,
        "model": model.name if model else None,
    }
    with core.faults.catching("Reading the latest mood"):
        mood = core.moods.latest(core.personas.get().id)
        status["lastMood"] = mood.text if mood else None
    dreams, pins = parts.get("dreams", {}), core.parts.pins()
    faults = [
        *core.config.faults(),
        *core.store.faults(),
        *core.templates.faults(),
        *(fault for part in parts.values() for fault in part.get("faults", [])),
        *core.faults.all(),
    ]
    return status | {
        "dream": dreams.get("last"),
        "dreamSummary": dreams.get("summary"),
        "dreamRunning": bool(dreams.get("running")),
        "pinBudget": {"limit": pins.budget, "used": pins.size, "leftOut": list(pins.left_out)},
        "faults": list(dict.fromkeys(faults)),
        "notes": notes(core),
        "appHooks": last_heard(core),
        "parts": parts,
    }


def part_reports(core: Core) -> dict[str, dict[str, Any]]:
    parts = {}
    for name, reporter in core.reporters().items():
        with core.faults.catching(f"Checking {name}"):
            parts[name] = dict(reporter())
    return parts
