"""Which folders have one id, in repositories that real git made."""

import hashlib
import os
import sys

import pytest

from lan_memory import project_id
from lan_memory.caller import folder_id


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems fold a path's case.")
def test_a_repositorys_root_has_the_id_of_format_1(shop):
    digest = hashlib.sha256(str(shop.resolve()).encode()).hexdigest()
    assert project_id(shop) == f"shop-{digest[:8]}"


def test_subfolders_and_worktrees_have_the_main_roots_id(shop, git, home):
    for worktree in (home / "修复", shop / ".worktrees" / "fix"):
        git(shop, "worktree", "add", "--detach", worktree)
        (worktree / "docs").mkdir()
        assert project_id(worktree) == project_id(worktree / "docs") == folder_id(shop)
    assert project_id(shop / "src" / "接口") == project_id(shop / ".git") == folder_id(shop)


def test_a_worktree_may_name_its_repository_by_a_relative_path(shop, git):
    git(shop, "worktree", "add", "--detach", fix := shop.parent / "fix")
    (fix / ".git").unlink()
    (fix / ".git").write_bytes(b"gitdir: ../shop/.git/worktrees/fix\r\n")
    assert project_id(fix) == folder_id(shop)


def test_a_worktree_keeps_its_id_while_its_repository_is_away(shop, git):
    git(shop, "worktree", "add", "--detach", fix := shop.parent / "fix")
    shop.rename(shop.with_name("moved"))
    assert project_id(fix) == folder_id(shop)


def test_a_repository_inside_another_is_its_own_project(shop, repository):
    inner = repository(shop / "vendor" / "engine")
    assert project_id(inner / "src") == folder_id(inner)


def test_a_submodule_is_one_project_of_its_own_wherever_it_is_checked_out(shop, git, repository):
    git(shop, "submodule", "add", repository(shop.parent / "engine"), "libs/engine")
    git(shop, "commit", "-m", "Add the engine")
    module = shop / "libs" / "engine"
    git(shop, "worktree", "add", "--detach", fix := shop.parent / "fix")
    git(fix, "submodule", "update", "--init")
    git(module, "worktree", "add", "--detach", its_own := shop.parent / "engine-fix")
    ids = {project_id(folder) for folder in (module, fix / "libs" / "engine", its_own)}
    assert ids == {folder_id(module)}


def test_the_worktrees_of_a_bare_repository_are_one_project(shop, git, home):
    git(home, "clone", "--bare", shop, bare := home / "shop.git")
    git(home, "clone", "--bare", shop, hidden := home / "mall" / ".bare")
    (hidden.parent / ".git").write_text("gitdir: ./.bare\n")
    for common, root in ((bare, bare), (hidden, hidden.parent)):
        git(common, "worktree", "add", "--detach", worktree := common.parent / "main")
        assert project_id(worktree) == project_id(root) == folder_id(root)


def test_a_repository_of_dotfiles_does_not_own_the_home_folder(home, repository, shop):
    repository(home)
    for folder in (home, home / "src", home / "code", shop):
        assert project_id(folder) == folder_id(folder)


@pytest.mark.skipif(os.name != "posix", reason="It needs the sticky bit.")
def test_a_repository_in_a_folder_that_all_users_share_owns_nothing(tmp_path, repository):
    (shared := repository(tmp_path / "shared")).chmod(0o1777)
    assert project_id(shared / "src") == folder_id(shared / "src")


def test_a_path_from_another_machine_is_not_looked_for_here(shop, monkeypatch):
    monkeypatch.chdir(shop)
    for path in (shop / "not" / "here", r"Q:\code\shop\src", r"\\nas\code\shop"):
        assert project_id(path) == folder_id(path) != folder_id(shop)


@pytest.mark.parametrize("content", [b"", b"gitdir:", b"gitdir: \0\xff", b"\xff\xfe", b"gitdir: ."])
def test_a_damaged_git_file_leaves_the_folder_a_project(home, content):
    (folder := home / "odd").mkdir()
    (folder / ".git").write_bytes(content)
    assert project_id(folder) == folder_id(folder)
