"""The repos that an export covers, from a server's workspace or from this machine."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archivist.audit.finding import Report
from archivist.base.errors import NotFoundError
from archivist.features.overview.costs import CostCache
from archivist.features.overview.rows import RepoFilter, Row
from archivist.inbox.unreviewed.store import SeenStore
from archivist.live.repos import Workspace
from archivist.live.state import RepoState, scan_edits, scan_files, scan_queue
from archivist.review import queue

PATIENCE_SECONDS = 10.0
_BEHIND = "This repo has changed since it was last audited."


def served_rows(workspace: Workspace, repos: Iterable[Row], costs: CostCache, wanted: RepoFilter) -> list[Row]:
    """Audits that are due are run for a while. Any still due after that are marked, and not waited for."""
    deadline, current = time.monotonic() + PATIENCE_SECONDS, []
    for row in filter(RepoFilter(wanted.words).admits, repos):
        with suppress(NotFoundError):  # It has left the list meanwhile.
            if time.monotonic() < deadline:
                workspace.audited(row.repo.key)
            state = workspace.get(row.repo.key)
            if state.audit and state.needs_audit:
                state = replace(state, audit=replace(state.audit, unchecked=(*state.audit.unchecked, _BEHIND)))
            current.append(replace(row, repo=state))
    rows = filter(wanted.admits, current)
    return [replace(row, costs=costs.exact(row.repo)) if row.repo.scanned else row for row in rows]


def local_states(roots: Sequence[Path]) -> list[RepoState]:
    """Repos that no server is watching, each named from the folder that they share."""
    try:
        shared = Path(os.path.commonpath([root.parent for root in roots]))
        names = [root.relative_to(shared).as_posix() for root in roots]
    except ValueError:  # No repos, or several drives.
        names = [str(root) for root in roots]
    return [RepoState(root, queue.repo_key(root), name) for root, name in zip(roots, names, strict=True)]


def local_rows(reports: Sequence[Report], home: Path) -> list[Row]:
    """Nothing is written, in the repos or in `home`."""
    seen, costs, rows = SeenStore(home, read_only=True), CostCache(), []
    for state, report in zip(local_states([report.root for report in reports]), reports, strict=True):
        if report.files or not report.error:
            state = scan_edits(scan_queue(scan_files(state), True), seen, True)
        rows.append(Row(replace(state, audit=report, needs_audit=False), costs.exact(state) if state.scanned else None))
    return rows
