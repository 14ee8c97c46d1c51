"""Semantic recall's life: loads the model, fills in vectors, and steps aside on any fault."""

import atexit
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lan_memory.ids import fingerprint
from lan_memory.recall.ranking import Meaning
from lan_memory.recall.vector_cache import VectorCache
from lan_memory.runtime.erasure import Reach
from lan_memory.runtime.preparing import state_of
from lan_memory.runtime.scheduler import Scheduler
from lan_memory.settings import Config
from lan_memory.store import Store
from lan_memory.store.search import Search
from lan_memory.store.store import INDEX_FOLDER

if TYPE_CHECKING:
    from lan_memory.recall.embedders import Matrix
    from lan_memory.recall.space import Space

_BATCH = 16
_PAGE = 1_024
_RETRY_SECONDS = 60
_STOP_SECONDS = 2
_ENOUGH_FILLED = 0.9


@dataclass(eq=False)
class _Run:
    """The state that belongs to one choice of model."""

    model: str
    api_base: str
    space: "Space | None" = None
    rested: threading.Event | None = None
    """Set when the latest fill has ended."""
    started: float = 0.0
    filled_for: list[str] = field(default_factory=list)
    """The signatures of the layer files when their vectors were last complete."""
    done: int = 0
    total: int = 0
    fault: str = ""
    retry_at: float = 0.0
    stopped: bool = False

    @property
    def is_busy(self) -> bool:
        return bool(self.rested and not self.rested.is_set())

    @property
    def state(self) -> str:
        if self.fault:
            return "failed"
        if self.is_busy:
            return "filling" if self.space else "loading"
        return "ready" if self.space else "idle"

    def stop(self) -> None:
        """ONNX Runtime aborts the process if Python exits while a thread is inside it."""
        atexit.unregister(self.stop)
        self.stopped = True
        if self.rested:
            self.rested.wait(_STOP_SECONDS)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            self.fail(f"{error.name} is missing", "Install Lan with its `semantic` extra")
        except Exception as error:  # noqa: BLE001 - each model library has errors of its own
            from lan_memory.text.secrets import mask_secrets

            cause = mask_secrets(str(error).partition("\n")[0][:300]).text
            self.fail(cause or type(error).__name__, "Check `lan-memory config embedding_model`")

    def fail(self, cause: str, remedy: str) -> None:
        self.retry_at = time.monotonic() + _RETRY_SECONDS
        self.fault = (
            f"The embedding model {self.model} cannot be used: {cause.rstrip('.')}. "
            f"Keyword search answers meanwhile. {remedy}."
        )


class Vectors:
    def __init__(self, store: Store, config: Config, scheduler: Scheduler) -> None:
        self._store, self._config, self._scheduler = store, config, scheduler
        self._cache = VectorCache(store.root / INDEX_FOLDER / "vectors.sqlite")
        self._mutex = threading.Lock()
        self._run: _Run | None = None

    def fill(self) -> None:
        """Start to embed the entries that lack a vector, and return at once."""
        self._started()

    def wait(self, seconds: float | None = None) -> bool:
        """Fill, and say whether the work ended in time. `status` tells how it ended."""
        run = self._started()
        return run is None or run.rested is None or run.rested.wait(seconds)

    def meaning(self, text: str, seconds: float) -> Meaning | None:
        """How near the entries are to a text, if that can be known in about so many seconds."""
        if not (run := self._started()):
            return None
        if run.rested:  # Counted from its start, so that a long fill holds up only one search.
            run.rested.wait(run.started + seconds - time.monotonic())
        space = run.space
        if not space or run.fault or run.done < _ENOUGH_FILLED * run.total:
            return None
        found: list[Meaning] = []
        if not self._spawn(run, lambda: found.append(space.around(text))).wait(seconds):
            run.fail(f"it took over {seconds:g} s to answer", "Lan tries again in a minute")
        return found[0] if found else None

    def of(self, texts: Sequence[str]) -> "Matrix | None":
        """A unit vector for each text, or `None`. It waits for the model, and embeds new texts."""
        self.wait()
        if (run := self._run) and run.space and not run.fault:
            with run.guarded():
                keys = [fingerprint(text) for text in texts]
                _learn(run, run.space, dict(zip(keys, texts, strict=True)))
                return run.space.rows(keys)
        return None

    def is_on(self) -> bool:
        return bool(self._run or self._config.current.embedding_model.strip())

    def erase(self, reach: Reach) -> None:
        self._cache.erase(list(reach.fingerprints))

    def status(self) -> dict[str, Any]:
        """What this process knows. It loads no model: `wait` first to test one."""
        with self._mutex:
            run = self._chosen()
        if not run:
            return {"semantic": None, "faults": []}
        return {
            "semantic": {
                "model": run.model,
                "state": run.state,
                "done": run.done,
                "total": run.total,
            },
            "faults": [run.fault] if run.fault else [],
        }

    def close(self) -> None:
        with self._mutex:
            run, self._run = self._run, None
        if run:
            run.stop()
        self._cache.close()

    def _chosen(self) -> _Run | None:
        """Follow the settings. Hold the mutex."""
        settings = self._config.current
        choice = settings.embedding_model.strip(), settings.embedding_api_base.strip()
        if self._run and (self._run.model, self._run.api_base) != choice:
            self._run.stop()
            self._run = None
        if choice[0] and not self._run:
            self._run = _Run(*choice)
            atexit.register(self._run.stop)
        return self._run

    def _started(self) -> _Run | None:
        with self._mutex:
            if not (run := self._chosen()):
                return None
            is_behind = run.fault or run.filled_for != state_of(self._store)
            if is_behind and not run.is_busy and time.monotonic() >= run.retry_at:
                run.started = time.monotonic()
                run.rested = self._spawn(run, lambda: self._fill(run))
            return run

    def _spawn(self, run: _Run, work: Callable[[], object]) -> threading.Event:
        return self._scheduler.spawn("Search by meaning", run.guarded()(work))

    def _fill(self, run: _Run) -> None:
        from lan_memory.recall.embedders import load_embedder
        from lan_memory.recall.space import Space

        space = run.space or Space(
            load_embedder(run.model, run.api_base, self._store.root), self._cache
        )
        while not run.stopped and (run.fault or run.filled_for != state_of(self._store)):
            signatures = state_of(self._store)
            wanted = self._store.read(lambda db: Search(db).fingerprints())
            lacking = space.lacking(wanted)
            run.done, run.total = len(wanted) - len(lacking), len(wanted)
            run.space, run.fault = space, ""
            for start in range(0, len(lacking), _PAGE):
                self._fill_page(run, space, lacking[start : start + _PAGE])
            if not run.filled_for and wanted:  # Once: an entry that is gone may soon be restored.
                self._cache.keep_only(wanted)
            run.filled_for = signatures

    def _fill_page(self, run: _Run, space: "Space", fingerprints: list[str]) -> None:
        if run.stopped:
            return
        space.load(fingerprints)
        new = space.lacking(fingerprints)
        texts = self._store.read(lambda db: Search(db).contents(new))
        run.done += len(fingerprints) - len(texts)
        _learn(run, space, texts, counted=True)


def _learn(run: _Run, space: "Space", texts: dict[str, str], *, counted: bool = False) -> None:
    # A batch is padded to its longest text, so texts of like length go together.
    order = sorted(space.lacking(texts), key=lambda each: len(texts[each]))
    for start in range(0, len(order), _BATCH):
        if run.stopped:
            return
        batch = order[start : start + _BATCH]
        space.learn({each: texts[each] for each in batch})
        run.done += len(batch) * counted
