"""What a server keeps in memory about one repo, so that a page never has to open them all."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from archivist.audit.finding import Report, Severity
from archivist.base.config import SETTINGS_FILE
from archivist.base.errors import ArchivistError, NotFoundError
from archivist.base.file_versions import Stamps, as_of, stamps
from archivist.base.fingerprint import Fingerprint
from archivist.base.folders import STATE_FOLDER
from archivist.inbox.proposals import patch_note, patch_problem
from archivist.inbox.unreviewed import checkout
from archivist.inbox.unreviewed.checkout import lost_links
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.installs import Install
from archivist.inbox.unreviewed.moves import Item, items_in
from archivist.inbox.unreviewed.settling import reading
from archivist.inbox.unreviewed.store import SeenStore
from archivist.inbox.unreviewed.tracking import Look, look
from archivist.live.trees import TreeState, scan_tree
from archivist.memory import opencode
from archivist.memory.discovery import Memory, MemoryFile, Problem, discover
from archivist.memory.document import estimate_tokens
from archivist.memory.kinds import FileKind
from archivist.review import queue
from archivist.review.patches import PATCH_FILE
from archivist.review.queue import Proposal
from archivist.review.session import open_ledger
from archivist.store import history
from archivist.store.changes import Status
from archivist.store.folder import state_folder
from archivist.store.location import watched_paths


@dataclass(frozen=True, slots=True)
class FileSummary:
    path: str
    kind: FileKind
    aliases: tuple[str, ...]
    imported_by: tuple[str, ...]
    size: int
    tokens: int
    entries: int
    content: int  # A hash, only to tell one state from the next.
    is_on_demand: bool = False
    is_installed: bool = False


@dataclass(frozen=True)
class RepoState:
    root: Path
    key: str
    name: str
    is_clone: bool = False  # The server's own copy of a repo that was added by URL.
    scanned: bool = False
    missing_since: float = 0  # By the monotonic clock, if its folder has gone.
    files: tuple[FileSummary, ...] = ()
    file_problems: tuple[Problem, ...] = ()
    trees: tuple[TreeState, ...] = ()  # Of records.
    pending: tuple[Proposal, ...] = ()
    queue_problems: tuple[Problem, ...] = ()
    patch_note: str = ""  # The lines of a patch file that went into no proposal.
    last_change_at: str = ""
    unseen_from_chat: int = 0  # Working notes included, so the inbox may list fewer.
    edits: tuple[DirectEdit, ...] = ()
    installs: tuple[Install, ...] = ()
    edits_note: str = ""  # What the edits do not show.
    is_waited_for: bool = field(default=False, compare=False)  # Gone or busy, which may end with no file event.
    edit_stamps: Stamps = field(default_factory=dict, compare=False)
    audit: Report | None = None
    needs_audit: bool = True
    fingerprint: Fingerprint | None = field(default=None, compare=False)  # Of `audit`.
    file_stamps: Stamps = field(default_factory=dict, compare=False)
    queue_stamps: Stamps = field(default_factory=dict, compare=False)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(dict.fromkeys(self.queue_problems + self.file_problems))

    @property
    def waiting(self) -> int:
        return len(self.pending) + len(self.edit_items)

    @cached_property
    def edit_items(self) -> list[Item]:
        return items_in(self.edits)

    @property
    def has_lost_text(self) -> bool:
        """It may turn up in any document, and so prove to have moved."""
        return any(edit.old and not edit.move and not edit.is_move for edit in self.edits)

    @cached_property
    def warnings(self) -> int:
        """Open findings that are more than a hint."""
        return sum(result.finding.severity is not Severity.HINT for result in self.audit.open) if self.audit else 0

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files if not file.is_on_demand)

    @property
    def entries(self) -> int:
        return sum(file.entries for file in self.files)

    def file(self, path: str) -> FileSummary | None:
        return next((file for file in self.files if path == file.path or path in file.aliases), None)

    def tree_of(self, path: str) -> TreeState | None:
        """The innermost tree in which this is a record."""
        return max((tree for tree in self.trees if tree.holds(path)), key=lambda tree: len(tree.prefix), default=None)

    def has_page(self, path: str) -> bool:
        return bool(self.file(path) or self.tree_of(path))


def scan_files(state: RepoState) -> RepoState:
    started = time.time_ns()
    earlier = stamps(state.root, state.file_stamps)
    return _with_memory(state, discover(state.root), earlier, started)


def scan_files_and_edits(state: RepoState, store: SeenStore, read_only: bool) -> RepoState:
    """The look for edits reads the memory files, so they need not be read again."""
    started = time.time_ns()
    earlier = stamps(state.root, state.file_stamps)
    seen, git_stamps = _look_for_edits(state.root, store, read_only)
    memory = seen.memory if isinstance(seen, Look) and seen.memory else discover(state.root)
    return _with_edits(_with_memory(state, memory, earlier, started), seen, git_stamps)


def _with_memory(state: RepoState, memory: Memory, earlier: Stamps, started: int) -> RepoState:
    """The stamps and the time are from before it was read, so that a save meanwhile shows as a change afterwards."""
    paths = [SETTINGS_FILE, *opencode.SETTINGS_FILES, *(problem.path for problem in memory.problems)]
    paths += [path for file in memory.files for path in (file.path, *file.aliases)]
    taken = {path: earlier.get(path, as_of(started, stamp)) for path, stamp in stamps(state.root, paths).items()}
    files, state = tuple(map(_summary, memory.files)), scan_trees(state, memory.record_trees)
    return replace(state, scanned=True, files=files, file_problems=memory.problems, file_stamps=taken)


def scan_trees(state: RepoState, prefixes: Iterable[str]) -> RepoState:
    known = {tree.prefix: tree for tree in state.trees if tree.is_current(state.root)}
    scanned = (known.get(prefix) or scan_tree(state.root, prefix) for prefix in prefixes)
    trees = tuple(tree for tree in scanned if tree.exists)
    return state if trees == state.trees else replace(state, trees=trees)


def _summary(file: MemoryFile) -> FileSummary:
    document = file.document
    cost = (document.size, estimate_tokens(document.text), len(document.entries))
    names = (file.path, file.kind, file.aliases, file.imported_by)
    is_on_demand = file.is_on_demand or file.kind is FileKind.DOCUMENT
    return FileSummary(*names, *cost, hash(document.data), is_on_demand, bool(file.stamp))


def scan_queue(state: RepoState, read_only: bool) -> RepoState:
    folder = state_folder(state.root) if state.is_clone else STATE_FOLDER
    watched = (PATCH_FILE, f"{folder}/{PATCH_FILE}", *watched_paths(state.root))
    state = replace(state, queue_stamps=stamps(state.root, watched), pending=(), queue_problems=(), last_change_at="")
    state = replace(state, unseen_from_chat=0, patch_note="")
    if not any(state.queue_stamps.values()):
        return state
    try:
        with open_ledger(state.root, read_only=read_only) as ledger:
            latest = "".join(change.at for change in history.recent_changes(ledger, 1))
            state = replace(state, pending=tuple(queue.with_status(ledger, Status.PENDING)), last_change_at=latest)
            state = replace(state, unseen_from_chat=history.count_unseen(ledger), patch_note=patch_note(ledger))
            problem = patch_problem(ledger)
    except ArchivistError as error:
        problem = error
    return replace(state, queue_problems=(Problem(STATE_FOLDER, str(problem), problem.code),) if problem else ())


def scan_edits(state: RepoState, store: SeenStore, read_only: bool) -> RepoState:
    """Costs only a few `stat` calls while the files, the ledger and git's state are as they were."""
    if state.is_clone:
        return state  # Only decisions and fetched commits change its files.
    own = {**state.file_stamps, **state.queue_stamps}
    if own.items() <= state.edit_stamps.items() and stamps(state.root, state.edit_stamps) == state.edit_stamps:
        return state
    return _with_edits(state, *_look_for_edits(state.root, store, read_only))


def _look_for_edits(root: Path, store: SeenStore, read_only: bool) -> tuple[Look | ArchivistError, Stamps]:
    """What was found, and the stamps of git's state beforehand."""
    taken = stamps(root, checkout.watched_paths(checkout.git_folder(root)))
    try:
        with reading(root, read_only=read_only) as ledger:
            return look(ledger, store), taken
    except ArchivistError as error:
        return error, taken


def _with_edits(state: RepoState, seen: Look | ArchivistError, git_stamps: Stamps) -> RepoState:
    taken = {**state.file_stamps, **state.queue_stamps, **git_stamps}
    is_waited_for = bool(seen.waits_for) if isinstance(seen, Look) else isinstance(seen, NotFoundError)
    state = replace(state, is_waited_for=is_waited_for)
    if isinstance(seen, ArchivistError):
        note = "" if state.queue_problems else f"Unreviewed edits cannot be looked for. {seen}"
        return replace(state, edits=(), edits_note=note, edit_stamps=taken)
    if seen.is_brief:
        return replace(state, edits=seen.edits, edit_stamps={})
    note = seen.waits_for and f"In the middle of {seen.waits_for}. Unreviewed edits are looked for once that is over."
    lost = {} if note else lost_links(state.root, seen.head)
    note = note or " ".join((*seen.notes, *lost.values()))
    # A deleted file has no stamp among the others, and may come back.
    taken = {**stamps(state.root, [*lost, *(edit.path for edit in seen.edits)]), **taken}
    return replace(state, edits=seen.edits, installs=seen.installs, edits_note=note, edit_stamps=taken)
