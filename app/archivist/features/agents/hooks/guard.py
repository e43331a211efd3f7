"""Turning away a direct edit of a reviewed file."""

import os
from pathlib import Path

from archivist.features.agents.hooks.events import Event
from archivist.features.agents.hooks.places import repos_around
from archivist.features.agents.hooks.tools import written_files


def reviewed_target(event: Event) -> str | None:
    """The first reviewed file that the tool call would write, from its repo's root."""
    paths = written_files(event.tool, event.tool_input, event.cwd)
    if not paths:
        return None
    # All late, since most calls write no file and fewer write Markdown, and these would double their time.
    from archivist.memory.kinds import is_writable_kind

    if not any(is_writable_kind(os.path.realpath(path).replace(os.sep, "/")) for path in paths):
        return None
    from archivist.base.git_folders import worktrees
    from archivist.features.agents.hooks.reviewed import first_reviewed

    roots = dict.fromkeys(Path(tree) for root in repos_around(event.folders) for tree in worktrees(root).values())
    return next(filter(None, (first_reviewed(root, paths) for root in roots)), None)
