"""Which working folders are one repo's."""

import os
from pathlib import Path

from archivist.base.git_folders import common_folder, worktrees

_MOST_REMEMBERED = 10_000


class Places:
    """A repo's worktrees and all below them, even if it is gone, but for other repos that lie within."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.roots = [os.path.realpath(folder) for folder in worktrees(root).values()]
        self._common = common_folder(root)
        self._known: dict[str, str | None] = {}

    def __contains__(self, folder: str) -> bool:
        return self.within(folder) is not None

    def within(self, folder: str) -> str | None:
        """The folder's path from the top of its worktree, which is empty for the top. None if it is not the repo's."""
        if folder not in self._known:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            self._known[folder] = self._find(folder)
        return self._known[folder]

    def _find(self, folder: str) -> str | None:
        # Windows would ask another machine about a network path, and a log must not choose which.
        is_remote = folder.startswith(("\\\\", "//")) and not folder.startswith(tuple(self.roots))
        if is_remote or not os.path.isabs(folder):
            return None
        try:
            path = Path(os.path.realpath(folder))
        except (OSError, ValueError):
            return None
        tops = [top for top in map(Path, self.roots) if path.is_relative_to(top)]
        if not tops:
            return None
        top = max(tops, key=lambda one: len(one.parts))
        below = path.relative_to(top).parts
        for depth in range(1, len(below) + 1):
            if not os.path.isdir(inner := top.joinpath(*below[:depth])):
                break
            if os.path.lexists(inner / ".git") and common_folder(inner) not in (None, self._common):
                return None
        return "/".join(below)
