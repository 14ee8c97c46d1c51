import os

import pytest


@pytest.fixture
def no_syncs(monkeypatch):
    """For tests with thousands of writes. Only a power cut could tell the difference."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
