import json

import pytest

from lan_memory.caller import Caller


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text or a JSON value to a file outside the data directory."""

    def write(content, name="file"):
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture
def bring(lan):
    return lambda path: lan.importer.apply(lan.importer.preview(path), Caller())


@pytest.fixture
def found(lan, save):
    """The content and tags of each entry that a file would add."""

    def preview(content, name):
        plan = lan.importer.preview(save(content, name))
        return [(entry.content, entry.tags) for entry, _ in plan.entries]

    return preview


@pytest.fixture
def turns(lan):
    journal = lan.journal
    return lambda: [entry for path in journal.files() for entry in journal.entries(path)]


@pytest.fixture
def snapshot(data_dir):
    """The user's data, and any temporary file, without the record of changes."""

    def read(root=data_dir):
        paths = (path for path in root.rglob("*") if path.is_file())
        files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
        derived = ("index/", "history.jsonl", "run/listeners/")
        return {name: data for name, data in files.items() if data and not name.startswith(derived)}

    return read
