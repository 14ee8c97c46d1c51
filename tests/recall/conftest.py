from datetime import datetime

import pytest

from lan_memory.caller import Caller
from lan_memory.clock import timestamp
from tests.support.lans import FakeClock, OpenLan


class Shelf:
    """A store and its recall, on Wednesday 14 May 2025."""

    def __init__(self, root):
        self.root = root
        self.lan = OpenLan(root, clock=FakeClock("2025-05-14T12:00"))
        self.store, self.config, self.recall = self.lan.store, self.lan.config, self.lan.recall

    def add(self, *contents, layer="memory", on="2024-01-10T12:00", **fields):
        row = {"created_at": timestamp(datetime.fromisoformat(on))} | fields
        with self.store.change(Caller(), "remember") as draft:
            return [draft.add(layer, {"content": content} | row) for content in contents][-1]

    def found(self, query, *arguments, **options):
        return [hit.entry.content for hit in self.recall.search(query, *arguments, **options)]

    def recalled(self, message, *earlier, project=None):
        hits = self.recall.for_turn(message, Caller(project=project), earlier)
        return [hit.entry.content for hit in hits]

    def close(self):
        self.lan.close()


@pytest.fixture
def open_shelf(tmp_path):
    """Opens the same data directory each time, as another process would."""
    opened = []

    def open_one():
        opened.append(Shelf(tmp_path / "data"))
        return opened[-1]

    yield open_one
    for shelf in opened:
        shelf.close()


@pytest.fixture
def shelf(open_shelf):
    return open_shelf()
