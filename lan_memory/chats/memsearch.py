"""Runs `memsearch index` on the journal when it has changed. memsearch keeps its own settings."""

import shutil
import subprocess
import tempfile
import threading
import time

from lan_memory.chats.journal import Journal
from lan_memory.errors import LanError
from lan_memory.runtime.scheduler import Task
from lan_memory.settings import Config
from lan_memory.store.files import Files
from lan_memory.text.budget import clip

RUN_SECONDS = 600
PAUSE_SECONDS = 30


class MemsearchIndexer:
    def __init__(
        self, files: Files, config: Config, journal: Journal, stopping: threading.Event
    ) -> None:
        self._files, self._config, self._journal, self._stopping = files, config, journal, stopping
        self._indexed: list[str] = []

    def task(self) -> Task:
        return Task("Running memsearch", self.index, PAUSE_SECONDS, self._is_behind, 300)

    def index(self) -> None:
        signatures = self._signatures()
        if fault := self._run(self._stopping):
            raise LanError(fault)
        self._indexed = signatures

    def _is_behind(self) -> bool:
        return self._config.current.memsearch_index and self._signatures() != self._indexed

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
