"""The commits that a piece of work started from."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from archivist.audit.since.dates import moment_of
from archivist.audit.tree import Tree
from archivist.base import git
from archivist.base.errors import BadInputError, GitError


def starting_points(tree: Tree, ref: str | None, is_staged: bool) -> list[str]:
    """Where HEAD branched from `ref`. With no `ref`, the parents of the next commit, of which the first has none."""
    if ref is None:
        _require_git(tree, "--staged")
    named = tree.head if ref is None else commit_for(tree, ref)
    # What a merge brings in is not the doing of the commit that concludes it.
    merged = being_merged(tree.root)
    if named == tree.head:
        return [*filter(None, [named]), *(merged if is_staged else ())]
    try:
        return git.run(tree.root, "merge-base", "--all", str(named), "HEAD", *merged).decode().split()
    except GitError:
        raise BadInputError(
            f"{ref} and HEAD share no history in {tree.root}.", "If the clone is shallow, fetch more of it."
        ) from None


def date_meant(tree: Tree, when: str) -> datetime | None:
    """None for a ref, which wins where the text could be either."""
    _require_git(tree, "--since")
    if _commit_named(tree.root, when):
        return None
    if moment := moment_of(tree.root, when):
        return moment
    dates = 'Write a date as 2026-03-31 or "2 weeks ago".'
    raise BadInputError(f"{when} is not a commit in {tree.root}, nor a date.", f"{_fetching(tree)} {dates}")


def commit_for(tree: Tree, ref: str) -> str:
    _require_git(tree, "--since")
    if commit := _commit_named(tree.root, ref):
        return commit
    raise BadInputError(f"{ref} is not a commit in {tree.root}.", _fetching(tree))


def _fetching(tree: Tree) -> str:
    shallow = "This clone is shallow, so fetch it first, or run `git fetch --unshallow`."
    return shallow if tree.cut_off else "In CI, fetch it first."


def _require_git(tree: Tree, option: str) -> None:
    if not tree.has_git:
        raise BadInputError(f"{option} needs git history, and {tree.root} has none.")


def being_merged(root: Path) -> list[str]:
    """The other side of a merge that is not committed yet."""
    return list(filter(None, [_commit_named(root, "MERGE_HEAD")]))


def _commit_named(root: Path, ref: str) -> str | None:
    with suppress(GitError, ValueError):
        return git.run(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    return None
