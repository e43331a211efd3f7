"""Bringing one repo's state up to date, by reading only what has changed."""

import logging
import os
import time
from dataclasses import replace

from archivist.audit.finding import Report
from archivist.base.file_versions import stamps
from archivist.inbox.unreviewed.store import SeenStore
from archivist.live.state import (
    RepoState,
    scan_edits,
    scan_files,
    scan_files_and_edits,
    scan_queue,
    scan_trees,
)
from archivist.memory.discovery import Problem

logger = logging.getLogger("archivist")


def rescan(state: RepoState, store: SeenStore, read_only: bool, walk: bool) -> RepoState:
    """The same object if nothing has changed. With `walk`, also look for new memory files."""
    if not state.is_clone and not os.path.isdir(state.root):
        return state if state.missing_since else _missing(state)
    if state.missing_since:
        state = RepoState(state.root, state.key, state.name)
    try:
        if not state.queue_stamps or _queue_has_changed(state) or (walk and state.queue_problems):
            state = scan_queue(state, read_only)
            if _queue_has_changed(state):  # Taking in a patch file writes the ledger.
                state = scan_queue(state, read_only)
        if not state.needs_audit and state.fingerprint and not state.fingerprint.is_current():
            state, walk = replace(state, needs_audit=True), True  # The change may be a new memory file.
        if walk and state.has_lost_text:
            state = replace(state, edit_stamps={})
        has_changed = not state.scanned or stamps(state.root, state.file_stamps) != state.file_stamps
        if has_changed and not state.is_clone:
            state = scan_files_and_edits(state, store, read_only)
        else:
            prefixes = [tree.prefix for tree in state.trees]
            state = scan_files(state) if has_changed or walk else scan_trees(state, prefixes)
            state = scan_edits(state, store, read_only)
    except Exception as error:  # One bad repo never stops the others.
        logger.exception("Could not read %s", state.root)
        problem = Problem(".", f"{state.root} could not be read: {error!r}.", "error")
        state = replace(state, scanned=True, file_problems=(problem,))
    return state


def _queue_has_changed(state: RepoState) -> bool:
    return stamps(state.root, state.queue_stamps) != state.queue_stamps


def _missing(state: RepoState) -> RepoState:
    """What was last seen of it is left alone, so that its files do not pass for deleted."""
    message = f"{state.root} is no longer there. If it comes back, so does all that was waiting in it."
    problems = (Problem(".", message, "not-found"),)
    return replace(
        RepoState(state.root, state.key, state.name, scanned=True, missing_since=time.monotonic()),
        file_problems=problems,
        queue_problems=problems,
        audit=Report(state.root, error=message),
        needs_audit=False,
        is_waited_for=True,
    )
