import subprocess

import pytest


@pytest.fixture
def git(home):
    """Real git, with none of the developer's configuration."""

    def run(folder, *arguments):
        folder.mkdir(parents=True, exist_ok=True)
        settings = ["user.name=A", "user.email=a@example.org", "protocol.file.allow=always"]
        options = [part for setting in settings for part in ("-c", setting)]
        command = ["git", *options, *map(str, arguments)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    return run


@pytest.fixture
def repository(git):
    def make(folder):
        git(folder, "init")
        git(folder, "commit", "--allow-empty", "-m", "Begin")
        (folder / "src" / "接口").mkdir(parents=True)
        return folder

    return make


@pytest.fixture
def shop(repository, home):
    return repository(home / "code" / "shop")
