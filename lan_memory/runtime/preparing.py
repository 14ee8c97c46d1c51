"""Keeps slow work out from under the store's lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from lan_memory.store import Store
from lan_memory.store.formats import LAYER_FILES

Prepared = TypeVar("Prepared")

_ATTEMPTS_WITHOUT_LOCK = 3


def state_of(store: Store, *more: str) -> list[str]:
    """Changes whenever what is read of a layer does, or one of these files."""
    return [*map(store.version, LAYER_FILES), *map(store.files.signature, more)]


@contextmanager
def prepared(store: Store, prepare: Callable[[], Prepared], *more: str) -> Iterator[Prepared]:
    """Hold the lock, with a result that was worked out before it from files that are unchanged.

    Only while other writers never pause is it worked out under the lock.
    """
    for _ in range(_ATTEMPTS_WITHOUT_LOCK):
        state, result = state_of(store, *more), prepare()
        with store.lock():
            if state_of(store, *more) == state:
                yield result
                return
    with store.lock():
        yield prepare()
