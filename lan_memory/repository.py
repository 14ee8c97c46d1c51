"""Finds the git repository that a folder is in, from git's own files and with no subprocess."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MOST_FOLDERS_LISTED = 2000

_POINTER_BYTES = 65_536
_WORK_TREE = re.compile(r'(?im)^\s*worktree\s*=\s*"?(.+?)"?\s*$')


def main_root(folder: Path) -> Path | None:
    """The main checkout of the repository that holds this real path, or a bare one's own folder.

    A path that is not here may be another machine's, so what stands above it here says nothing.
    """
    with suppress(OSError, ValueError):
        if folder.is_dir() and (checkout := _checkout_of(folder)):
            return _main_root_of(checkout)
    return None


def folders_of(root: Path) -> Iterator[Path]:
    """The repository's worktrees and their folders, the shallowest first, as far as is quick."""
    worktrees = _linked_worktrees(root)
    yield from worktrees
    waiting = deque([root, *worktrees])
    for _ in range(MOST_FOLDERS_LISTED):
        if not waiting:
            return
        found = _subfolders(waiting.popleft())
        yield from found
        waiting += found


def _checkout_of(folder: Path) -> Path | None:
    """A repository of dotfiles, or a stray `.git` in /tmp, does not own all that is below it."""
    home = _real(Path(os.path.expanduser("~")))  # noqa: PTH111 (It does not raise with no home.)
    for each in (folder, *folder.parents):
        if home.is_relative_to(each) or each == each.parent:
            return None
        if (each / ".git").exists():
            return None if each.stat().st_mode & stat.S_ISVTX else each
    return None


def _main_root_of(checkout: Path) -> Path:
    own = _git_folder(checkout)
    if common := _read(own / "commondir"):
        return _root_of(_real(own / common))
    if own.parent.name == "worktrees" and not own.exists():  # The main checkout has moved.
        return _root_of(own.parent.parent)
    # A submodule is a project of its own, and the same one in each of its parent's worktrees.
    outer = _checkout_of(checkout.parent)
    if outer and own.is_relative_to(_git_folder(outer) / "modules"):
        return _main_root_of(outer) / checkout.relative_to(outer)
    return checkout


def _root_of(common: Path) -> Path:
    if _git_folder(common.parent) == common:
        return common.parent
    stated = _WORK_TREE.search(_read(common / "config"))
    return _real(common / stated[1]) if stated else common


def _git_folder(checkout: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that says where the folder is."""
    label, _, target = _read(checkout / ".git").partition(":")
    return _real(checkout / (target.strip() if label == "gitdir" else ".git"))


def _linked_worktrees(root: Path) -> list[Path]:
    """A deleted one is among them until git prunes it."""
    with suppress(OSError, ValueError):
        common = _git_folder(root) if (root / ".git").exists() else root
        pointers = [(each, _read(each / "gitdir")) for each in _subfolders(common / "worktrees")]
        return [_real(each / target).parent for each, target in pointers if target]
    return []


def _subfolders(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as listed:
        return [Path(e) for e in listed if e.name != ".git" and e.is_dir(follow_symlinks=False)]
    return []


def _read(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(_POINTER_BYTES).decode("utf-8", "surrogateescape").strip()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
