"""Deletes the hooks' small files that nobody came back for."""

from contextlib import suppress

from lan_memory.runtime.scheduler import DAY
from lan_memory.wiring import Core


def sweep(core: Core, folder: str) -> None:
    now = core.store.clock().timestamp()
    for path in (core.data_dir / folder).glob("[!.]*"):
        with suppress(OSError):
            if now - path.stat().st_mtime > DAY:
                path.unlink()
