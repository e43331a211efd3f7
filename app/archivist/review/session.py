"""Opening one repo, to look at it or to change it."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from archivist.base.config import SETTINGS_FILE
from archivist.base.errors import ArchivistError
from archivist.review import batches, queue
from archivist.review.aim import DEFAULT_FILE
from archivist.review.plan import Reader
from archivist.review.policy import lacks_second_reviewer, require_teams_files
from archivist.review.preview import FileDiff, diff_file
from archivist.review.queue import Proposal
from archivist.review.requests import propose_instead
from archivist.store import history
from archivist.store.changes import Actor, Change, ChangeSet
from archivist.store.folder import record_sync, state_folder
from archivist.store.ledger import Ledger, can_join, copy_ledger, has_ledger, read_ledger
from archivist.store.writer import RacedError, commit, writing

_ATTEMPTS = 5
OWN_FILES = (SETTINGS_FILE,)  # What the engine may write besides memory, for dismissals.


@dataclass(frozen=True)
class Outcome:
    """What a use case did or, in a dry run, would do. With no `changes`, there was nothing to do."""

    repo: Path
    changes: ChangeSet | None = None
    change: Change | None = None  # None in a dry run.

    @property
    def diffs(self) -> tuple[FileDiff, ...]:
        return tuple(map(diff_file, self.changes.files)) if self.changes else ()


@contextmanager
def open_ledger(root: Path, *, read_only: bool = False) -> Iterator[Ledger]:
    """The ledger, up to date with the patch files. It is written only to take in records, or to recover.

    The caller never holds the lock, so it may wait for a thread that is waiting for that.
    """
    with read_ledger(root) as ledger:
        if not history.unfinished(ledger) and not _has_new_patch(ledger) and (read_only or not can_join(root)):
            yield ledger
            return
    folder = state_folder(root)
    can_write = os.access(folder if folder.exists() else root, os.W_OK)
    with lock_for_change(root, dry_run=read_only or not can_write) as ledger:
        if not ledger.holds_lock:  # A copy, which alone has what was taken in.
            yield ledger
            return
    with read_ledger(root) as ledger:
        yield ledger


def _has_new_patch(ledger: Ledger) -> bool:
    with suppress(ArchivistError):
        return batches.has_new_patch(ledger)
    return False


@contextmanager
def lock_for_change(
    root: Path, *, dry_run: bool = False, extra_writable_paths: Collection[str] = ()
) -> Iterator[Ledger]:
    """The ledger under the repo's lock or, for a dry run, a copy of it."""
    with copy_ledger(root) if dry_run else writing(root, extra_writable_paths) as ledger:
        # A patch file that cannot be read fails those who ask for its batch, and nobody else.
        with suppress(ArchivistError):
            batches.take_in_patches(ledger)
        yield ledger


@contextmanager
def lock_batch(root: Path, batch: str | None, *, dry_run: bool) -> Iterator[tuple[Ledger, list[Proposal] | None]]:
    """As `lock_for_change`, with the named batch or else the newest patch file's. None if there is no such file."""
    if batch is not None:
        with lock_for_change(root, dry_run=dry_run) as ledger:
            yield ledger, queue.in_batch(ledger, batch) if batch else []
        return
    with copy_ledger(root) if dry_run else writing(root) as ledger:
        held = [queue.in_batch(ledger, each) if each else [] for each in batches.take_in_patches(ledger)[-1:]]
        yield ledger, held[0] if held else None


def is_untouched(root: Path) -> bool:
    """Whether the repo has neither a ledger nor a proposal, so that a failed command must leave nothing behind."""
    if has_ledger(root):
        return False
    with read_ledger(root) as ledger:
        return not _has_new_patch(ledger)


def plan_and_commit(
    ledger: Ledger, actor: Actor, plan: Callable[[Reader], ChangeSet | None], extra_writable_paths: Collection[str] = ()
) -> Outcome:
    """Plan against the files as they are, and write. If an editor saves in between, plan again on top of that.

    Every decision comes through here, so this is where a second reviewer is required.
    """
    attempts = 1
    while True:
        changes = plan(Reader(ledger.root))
        if changes is None or not ledger.holds_lock:
            return Outcome(ledger.root, changes)
        require_teams_files(ledger.root, actor, changes)
        if lacks_second_reviewer(ledger, changes, actor):
            raise propose_instead(ledger, changes, actor, extra_writable_paths)
        try:
            change = commit(ledger, changes, actor, extra_writable_paths)
        except RacedError:
            if attempts == _ATTEMPTS:
                raise
            attempts += 1
        else:
            if changes.files:
                _note_sync(ledger.root)
            return Outcome(ledger.root, changes, change)


def _note_sync(root: Path) -> None:
    # state.json only serves other tools. The write stands without it, and `archivist check` reports a bad one.
    with suppress(ArchivistError):
        instructions = Reader(root)(DEFAULT_FILE)
        record_sync(root, None if instructions.data is None else instructions.text)
