import os

import pytest

from archivist.base import git
from archivist.base.errors import GitError
from archivist.memory.discovery import discover
from tests import support
from tests.support import snapshot, write


def plant(root, name):
    """A program that leaves a file named `ran` beside the repo."""
    write(root, {name: f"#!/bin/sh\ntouch '{root.parent}/ran'\n"})
    (root / name).chmod(0o755)
    return str(root / name)


def test_looking_leaves_no_trace_and_runs_nothing(make_repo):
    root = make_repo({"AGENTS.md": "- a\n", ".gitattributes": "* filter=x\n"})
    program = plant(root, ".git/hooks/post-index-change")
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean"):
        support.git(root, "config", key, program)
    write(root, {"AGENTS.md": "- b\n"})
    before = snapshot(root.parent)
    assert (len(discover(root).files), git.user_name(root)) == (1, "tester")
    assert snapshot(root.parent) == before


def test_a_git_that_came_with_the_repo_is_not_run(make_repo, monkeypatch):
    root = make_repo({})
    plant(root, "git")
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert (git.user_name(root), (root.parent / "ran").exists()) == ("tester", False)


def test_neither_a_hooks_variables_nor_the_config_redirect_git(make_repo, monkeypatch):
    root, other = (make_repo({".gitignore": "*.log\n", f"{name}.log": ""}, name) for name in ("这里", "other"))
    support.git(root, "config", "core.worktree", str(other))
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert git.ignored_paths(root) == ["这里.log"]


def test_a_failure_names_the_command(make_repo):
    with pytest.raises(GitError, match="git rev-parse failed"):
        git.run(make_repo({}), "rev-parse", "--verify", "nothing")


def test_reading_works_without_git(make_repo, monkeypatch, home):
    root = make_repo({"AGENTS.md": "- a\n"})
    monkeypatch.setenv("PATH", str(home))
    assert (git.is_installed(), git.user_name(root), len(discover(root).files)) == (False, "", 1)
    with pytest.raises(GitError, match="not installed"):
        git.run(root, "status")


@pytest.mark.parametrize(
    "command",
    ["blame AGENTS.md", "diff", "diff HEAD", "log -p", "show", "status", "ls-files --modified", "add --all"],
)
def test_no_filter_or_driver_of_the_repo_runs(make_repo, command):
    root = make_repo({"AGENTS.md": "- a\n", ".gitattributes": "*.md filter=x=y diff=x\n"})
    program = plant(root, ".git/program")
    for key in ("filter.x=y.clean", "filter.x=y.process", "diff.x.textconv", "diff.x.command", "diff.external"):
        support.git(root, "config", key, program)
    for key, value in (("filter.x=y.required", "true"), ("blame.ignoreRevsFile", "absent"), ("diff.orderFile", "no")):
        support.git(root, "config", key, value)
    write(root, {"AGENTS.md": "- b\n"})
    git.run(root, *command.split())
    assert not (root.parent / "ran").exists()


def test_a_broken_checkout_is_not_taken_for_the_one_around_it(make_repo):
    root = make_repo({"inner/a.md": ""})
    (root / "inner/.git").mkdir()
    assert git.attempt(root / "inner", "ls-files") == (b"", False)


def test_a_repo_of_another_user_is_read(make_repo):
    root = make_repo({"AGENTS.md": "- Be brief.\n"})
    assert git.run(root, "ls-files", environment={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}) == b"AGENTS.md\n"


def test_no_program_is_run_in_place_of_the_file_monitor(make_repo, tmp_path, monkeypatch):
    root = make_repo({"AGENTS.md": "- Be brief.\n"})
    write(tmp_path, {"bin/false": f"#!/bin/sh\n: > {tmp_path}/ran\n"})
    (tmp_path / "bin/false").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    git.run(root, "status")
    assert not (tmp_path / "ran").exists()
