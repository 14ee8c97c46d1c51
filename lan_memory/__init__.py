"""Lan: a lasting character, a visible mood and a memory that its user can trust."""

# A hook starts a process at every turn, so nothing is imported here until it is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from lan_memory.caller import Caller, project_id
    from lan_memory.errors import LanError
    from lan_memory.lan import Lan

__all__ = ["Caller", "Lan", "LanError", "project_id"]

_MODULES = {"Caller": "caller", "Lan": "lan", "LanError": "errors", "project_id": "caller"}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
