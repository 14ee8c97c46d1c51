"""Gathers every part's state and faults into one report."""

from typing import TYPE_CHECKING, Any

from lan_memory.faults import Faults
from lan_memory.resources import version
from lan_memory.store.formats import LAYER_FILES

if TYPE_CHECKING:
    from lan_memory.lan import Lan


def report(lan: "Lan") -> dict[str, Any]:
    """A part that cannot answer becomes a fault, and the others still do."""
    own, parts = Faults(), dict[str, dict[str, Any]]()
    model = lan.models.current()
    status: dict[str, Any] = {
        "version": version(),
        "running": True,
        "dataDir": str(lan.data_dir),
        **{layer: lan.store.count(layer) for layer in LAYER_FILES},
        "lastMood": None,
        "language": lan.config.current.language,
        "model": model.name if model else None,
    }
    with own.catching("Reading the latest mood"):
        mood = lan.moods.latest(lan.personas.get().id)
        status["lastMood"] = mood.text if mood else None
    for name, feature in lan.features().items():
        with own.catching(f"Checking {name}"):
            parts[name] = feature.status() if hasattr(feature, "status") else {}
    dreams, pins = parts.get("dreams", {}), lan.parts.pins()
    faults = [
        *lan.config.faults(),
        *lan.store.faults(),
        *lan.templates.faults(),
        *(fault for part in parts.values() for fault in part.get("faults", [])),
        *lan.faults.all(),
        *lan.worker.faults.all(),
        *own.all(),
    ]
    return status | {
        "dream": dreams.get("last"),
        "dreamSummary": dreams.get("summary"),
        "dreamRunning": bool(dreams.get("running")),
        "pinBudget": {"limit": pins.budget, "used": pins.size, "leftOut": list(pins.left_out)},
        "faults": list(dict.fromkeys(faults)),
        "parts": parts,
    }
