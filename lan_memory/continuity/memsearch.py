"""Runs `memsearch index` on the journal when it has changed. memsearch keeps its own settings."""

import shutil
import subprocess
import tempfile
import threading
import time

from lan_memory.continuity.journal import Journal
from lan_memory.store.files import Files
from lan_memory.text.budget import clip

RUN_SECONDS = 600
PAUSE_SECONDS = 30


class MemsearchIndexer:
    def __init__(self, files: Files, journal: Journal) -> None:
        self._files, self._journal = files, journal
        self.fault = ""
        self._indexed: list[str] = []
        self._next_run = 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_run and self._signatures() != self._indexed

    def index(self, stopping: threading.Event) -> None:
        signatures = self._signatures()
        self.fault = self._run(stopping)
        self._next_run = time.monotonic() + PAUSE_SECONDS * (10 if self.fault else 1)
        if not self.fault:
            self._indexed = signatures

    def _signatures(self) -> list[str]:
        return [self._files.signature(path) for path in self._journal.daily_files()]

    def _run(self, stopping: threading.Event) -> str:
        if not (program := shutil.which("memsearch")):
            return "memsearch is not on the PATH. Install it, or turn off `memsearch_index`."
        deadline = time.monotonic() + RUN_SECONDS
        command = [program, "index", str(self._journal.folder)]
        # Not Lan's own streams, which may be carrying MCP or the adapter's lifeline.
        with (
            tempfile.TemporaryFile() as output,
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as run,
        ):
            while run.poll() is None:
                if stopping.wait(0.1) or time.monotonic() > deadline:
                    run.kill()
                    return "`memsearch index` was stopped before it finished. Run it by hand."
            output.seek(0)
            lines = output.read().decode(errors="replace").strip().splitlines()
        cause = clip(lines[-1], 300) if lines else f"exit code {run.returncode}"
        return f"`memsearch index` failed ({cause}). Run it by hand." if run.returncode else ""
