"""One look at a repo: listing the edits that await review, and remembering what the next look needs."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.base import git
from archivist.base.errors import GitError, NotFoundError
from archivist.inbox.unreviewed import checkout, edit_decisions
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.identity import birth_of, marks_of
from archivist.inbox.unreviewed.installs import Install
from archivist.inbox.unreviewed.moves import Item, items_in
from archivist.inbox.unreviewed.scan import Scan
from archivist.inbox.unreviewed.seen import Seen, WorktreeRecord
from archivist.inbox.unreviewed.store import SeenStore
from archivist.inbox.unreviewed.timeline import RepoRecord, all_tips, any_exists, tips_until
from archivist.inbox.unreviewed.upgrade import upgraded
from archivist.inbox.unreviewed.versions import Versions
from archivist.inbox.unreviewed.work_tree import WorkTree, unchecked
from archivist.memory.discovery import Memory, Problem, discover
from archivist.memory.sharing import withheld_among
from archivist.memory.withholding import is_withholding, lifted
from archivist.store import history
from archivist.store.changes import Place, now, seconds_of
from archivist.store.ledger import Ledger
from archivist.store.places import current_place

_CONFLICT_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)
_ATTEMPTS = 3


@dataclass(frozen=True)
class Look:
    edits: tuple[DirectEdit, ...]  # Oldest first.
    waits_for: str = ""  # What is under way, during which the edits are those of the look before.
    is_brief: bool = False  # Whether that ends by itself, perhaps without a sign.
    head: str = ""
    unread: tuple[Problem, ...] = ()
    memory: Memory | None = field(default=None, compare=False, repr=False)  # As it was read for this look.
    installs: tuple[Install, ...] = ()

    @property
    def items(self) -> list[Item]:
        return items_in(self.edits)

    @property
    def notes(self) -> list[str]:
        return [f"{problem.message} It cannot be checked for unreviewed edits." for problem in self.unread]


def look(ledger: Ledger, store: SeenStore) -> Look:
    if not is_withholding():
        return _look(ledger, store)
    # What was seen is also the owner's record, so a team's server takes in every file, and cuts down only its answer.
    root, memory = ledger.root, discover(ledger.root)
    with lifted():
        seen = _look(ledger, store)
    paths = {edit.path for edit in seen.edits} | {install.path for install in seen.installs}
    gone = {path for path in paths if not os.path.lexists(root / path)}
    shown = {*memory.by_name, *(problem.path for problem in memory.problems), *(gone - withheld_among(root, gone))}
    documents = {edit.path for edit in seen.edits if edit.is_unwatched}
    edits = tuple(_within(seen.edits, shown | (documents - withheld_among(root, documents))))
    unread = tuple(problem for problem in seen.unread if problem.path in shown)
    installs = tuple(install for install in seen.installs if install.path in shown)
    return replace(seen, edits=edits, unread=unread, memory=memory, installs=installs)


def _within(edits: Sequence[DirectEdit], paths: Collection[str]) -> Iterator[DirectEdit]:
    """A move with an end elsewhere falls apart into what it did here."""
    broken = {edit.move for edit in edits if edit.path not in paths}
    for edit in (edit for edit in edits if edit.path in paths):
        if edit.move not in broken:
            yield edit
        elif not edit.is_unwatched:
            yield replace(edit, move="")


def clear_installs(root: Path, store: SeenStore, ids: Collection[str]) -> None:
    """Those that a person was shown."""
    with lifted():
        marks = marks_of(discover(root))
    if (seen := store.load(root, marks)) and seen.worktree:
        left = tuple(install for install in seen.worktree.installs if install.id not in ids)
        store.save(root, replace(seen, worktree=replace(seen.worktree, installs=left)), marks)


def _look(ledger: Ledger, store: SeenStore) -> Look:
    root = ledger.root
    folder = checkout.git_folder(root)
    for _ in range(_ATTEMPTS):
        if operation := checkout.operation_under_way(folder):
            return _waiting(root, store, f"a {operation}")
        mark, here, memory = edit_decisions.latest_mark(ledger), current_place(root), discover(root)
        marks = marks_of(memory)
        seen = store.load(root, marks)
        _check_reach(memory, here, seen)
        has_markers = any(_CONFLICT_MARKER.search(file.document.data or b"") for file in memory.files)
        if has_markers and folder and checkout.has_unmerged_files(root):
            return _waiting(root, store, "a merge")
        if checkout.is_locked(folder) or edit_decisions.is_being_written(ledger):
            continue
        fresh = _scan(ledger, store, memory, here, seen).seen()
        assert fresh.worktree
        # The files, the ledger and HEAD must be of one moment, or a write half done would pass for an edit.
        if (mark, here) == (edit_decisions.latest_mark(ledger), current_place(root)):
            if fresh != seen or not store.is_current(root, marks):
                store.save(root, fresh, marks)
            edits, installs = fresh.worktree.edits, fresh.worktree.listed_installs
            return Look(edits, head=here.head or "", unread=unchecked(memory), memory=memory, installs=installs)
    return _waiting(root, store, "another write", is_brief=True)


def _waiting(root: Path, store: SeenStore, cause: str, *, is_brief: bool = False) -> Look:
    seen = store.load(root)
    if not (seen and seen.worktree):
        return Look((), cause, is_brief)
    return Look(seen.worktree.edits, cause, is_brief, installs=seen.worktree.listed_installs)


def _check_reach(memory: Memory, here: Place, seen: Seen | None) -> None:
    root, had_commits = memory.root, bool(seen and (seen.repo.base or seen.repo.tips))
    if not root.is_dir() or (had_commits and not memory.files and not git.is_checkout(root)):
        # As when a drive is unmounted. Nobody deleted those files, and what was seen must not be forgotten.
        raise NotFoundError(f"The repo at {root} is no longer there.")
    if had_commits and here.head is None and git.is_checkout(root):
        raise GitError(f"git cannot read the repo at {root}.", "See what `git status` says there.")


def _scan(ledger: Ledger, store: SeenStore, memory: Memory, here: Place, seen: Seen | None) -> Scan:
    root, born, has_git = ledger.root, birth_of(ledger.root), here.head is not None
    repo, worktree = (seen.repo, seen.worktree) if seen and _is_same_repo(root, here, seen.repo) else (None, None)
    versions = Versions(ledger, worktree.copies if worktree else {})
    if not worktree or worktree.born != born:
        old = store.load_first_format(root)
        if old and _is_same_repo(root, here, RepoRecord(old.at, (old.head,) if old.head else ())):
            repo = repo or RepoRecord(old.at, tips_until(root, int(seconds_of(old.at)), old.head) if has_git else ())
            worktree = upgraded(old, here, born, versions)
        else:
            worktree = WorktreeRecord(born, here.head or "", stamps={} if repo else None)
    repo = repo or (_first_record(ledger) if has_git else RepoRecord(now()))
    return Scan(ledger, WorkTree(memory, here, worktree.last), repo, worktree, versions)


def _first_record(ledger: Ledger) -> RepoRecord:
    """The first change counts as a look. So the ledger alone brings the edits back, in a new home or a copied repo."""
    first = history.first_with_head(ledger)
    if first and first.place.head and any_exists(ledger.root, [first.place.head]):
        return RepoRecord(first.at, tips_until(ledger.root, int(seconds_of(first.at)), first.place.head))
    return RepoRecord(now(), all_tips(ledger.root))


def _is_same_repo(root: Path, here: Place, repo: RepoRecord) -> bool:
    """Another repo may have taken its folder, or its `.git` may have been deleted."""
    tips = (*repo.base, *repo.tips)
    return not tips or here.head in tips or (here.head is not None and any_exists(root, tips))
