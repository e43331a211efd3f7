"""The repos that a server looks after."""

import logging
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from archivist.audit.finding import Report
from archivist.audit.stored import Audited
from archivist.audit.subject import Subject, open_for_comparing
from archivist.base.errors import BadInputError, NotFoundError
from archivist.base.memo import Memo
from archivist.inbox.unreviewed.store import SeenStore
from archivist.live.audits import audit
from archivist.live.names import folder_names, shortest_names
from archivist.live.pacing import Agenda, Timings, Traffic
from archivist.live.registry import editing_registry, listed_roots
from archivist.live.scanning import rescan
from archivist.live.state import RepoState
from archivist.memory.repos import find_repos
from archivist.review.local import resolve_folder
from archivist.review.queue import repo_key
from archivist.review.session import open_ledger
from archivist.store.ledger import Ledger

logger = logging.getLogger("archivist")

_SUBJECTS_KEPT = 40  # As many as a page of the inbox can need.
_RENAMED_KEPT = 2000
_AUDIT_DELAY_SECONDS = 0.15  # The page that shows a save is fetched first.

Listener = Callable[[str], None]  # Told the key of a repo that changed, or "" when the list itself did.


@dataclass(frozen=True)
class Clone:
    """A repo that the server keeps by its URL."""

    names: Sequence[str]  # The shortest first.
    forget: Callable[[], None]


class Workspace:
    """Thread-safe: each state is immutable and is swapped whole."""

    def __init__(
        self,
        folders: Sequence[Path],
        home: Path,
        *,
        read_only: bool = False,
        user_home: Path | None = None,
        timings: Timings | None = None,
    ) -> None:
        """`user_home` is where the agents' own settings are, if they apply."""
        self.user_home = user_home
        self.timings = timings or Timings()
        self.semantic = False  # Turned on once the model has loaded.
        self.notice = ""  # Something about the server itself that its pages should say.
        self.watch_notice = ""  # Why changes are slow to show, if they are.
        self.home = home
        self.read_only = read_only
        self.seen = SeenStore(home, read_only=read_only)
        self.is_closed = False
        self.listeners: set[Listener] = set()
        self.traffic = Traffic()
        self.audits_due = Agenda(_AUDIT_DELAY_SECONDS)
        self._unsent: set[str] = set()
        self._given = list(folders)
        self._clones: Mapping[Path, Clone] = {}
        self._namesakes: Mapping[str, Sequence[str]] = {}  # The possible names of the repos whose shortest is shared.
        self._renamed = Memo[RepoState](_RENAMED_KEPT)
        self._states: dict[str, RepoState] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._list_lock = threading.Lock()  # Held only for moments.
        self._finding_lock = threading.Lock()
        self._audit_locks: dict[str, threading.Lock] = {}
        self._subjects: OrderedDict[str, Subject] = OrderedDict()
        self.find_repos()

    @property
    def repos(self) -> list[RepoState]:
        return list(self._states.values())

    def get(self, key: str) -> RepoState:
        if state := self._states.get(key):
            return state
        raise NotFoundError("That repo is not in the list.")

    def scanned(self, key: str) -> RepoState:
        """The repo as it is at this moment, for a page that is about it alone."""
        self.refresh(key)
        return self.get(key)

    @contextmanager
    def ledger(self, key: str) -> Iterator[Ledger]:
        with open_ledger(self.get(key).root, read_only=self.read_only) as ledger:
            yield ledger

    def find_repos(self, *, rename: bool = False) -> None:
        """Bring the list in line with the folders given and remembered."""
        with self._finding_lock:
            known, clones = self.repos, self._clones
            roots = listed_roots(self._given, self.home, known, self.timings.missed) | clones.keys()
            is_same = {state.root: state.is_clone for state in known} == {root: root in clones for root in roots}
            if is_same and not rename:
                return
            keys = {repo_key(root): root for root in roots}
            choices = {key: clones[root].names if root in clones else folder_names(root) for key, root in keys.items()}
            names = shortest_names(choices)
            listed = _by_name(RepoState(root, key, names[key], root in clones) for key, root in keys.items())
            with self._list_lock:
                for state in listed:
                    self._locks.setdefault(state.key, threading.Lock())
                    self._audit_locks.setdefault(state.key, threading.Lock())
                self._namesakes = {key: each for key, each in choices.items() if names[key] != each[0]}
                self._states = {new.key: _listed_as(new, self._states.get(new.key, new)) for new in listed}
        self._tell("")

    def set_clones(self, clones: Mapping[Path, Clone]) -> None:
        """List the server's own clones too."""
        self._clones = clones
        self.find_repos(rename=True)

    def add(self, path: str) -> list[RepoState]:
        """Watch a repo, or a folder of repos, from now on."""
        if not os.path.isabs(os.path.expanduser(path.strip())):
            raise BadInputError(f"{path!r} is not a full path.", "Give one such as ~/code/project.")
        folder = resolve_folder(path.strip())
        roots = find_repos(folder)
        with editing_registry(self.home) as registry:
            registry.added = [*(other for other in registry.added if other != folder), folder]
            registry.removed = [root for root in registry.removed if root not in roots]
        self.find_repos()
        return [self.get(repo_key(root)) for root in roots]

    def remove(self, key: str) -> None:
        """Stop watching a repo. Its files and its ledger stay as they are."""
        root = self.get(key).root
        if clone := self._clones.get(root):
            clone.forget()
            return
        others = {state.root for state in self.repos} - {root}
        with editing_registry(self.home) as registry:
            if not any(other.is_relative_to(root) for other in others):
                registry.added = [folder for folder in registry.added if folder != root]
            registry.removed = [*dict.fromkeys([*registry.removed, root])]
        with self._finding_lock:
            self._given = [folder for folder in self._given if folder != root] + [
                other for other in others if root in self._given and other.is_relative_to(root)
            ]
        self.find_repos()

    def refresh(self, key: str, *, walk: bool = False, quietly: bool = False) -> None:
        """Read again whatever has changed. With `walk`, also look for new memory files."""
        self._update(key, lambda state: rescan(state, self.seen, self.read_only, walk), quietly)

    def look_again(self, key: str) -> None:
        """For edits, though no file of the repo has changed."""
        self._update(key, lambda state: rescan(replace(state, edit_stamps={}), self.seen, self.read_only, False), False)

    def audited(
        self, key: str, *, quietly: bool = False, pause: Callable[[], None] | None = None, found: Audited | None = None
    ) -> Report:
        """The repo's findings as they are at this moment. With `pause`, the audit calls it between rules.

        `found` is a worker's audit, which is taken if it still holds.
        """
        # A request may be about to wait for such an audit, which must then not pause for it.
        with nullcontext() if pause or quietly else self.traffic.waiting(), self._audit_locks[self.get(key).key]:
            start = self.scanned(key)
            if start.audit and not start.needs_audit:
                return start.audit
            semantic = self.semantic
            if found and not semantic and found.fingerprint.is_current():
                done = found
            else:
                done = audit(start.root, self.user_home, pause, semantic)
            report, subject = done.report, done.subject

            def publish(state: RepoState) -> RepoState:
                if state.missing_since:
                    return state
                is_behind = semantic != self.semantic or not done.fingerprint.is_current()
                # The first audits must not push out the subjects that a page is using.
                is_wanted = (state.pending or state.edits) and not (quietly and len(self._subjects) >= _SUBJECTS_KEPT)
                if subject and is_wanted:
                    self._keep_subject(key, subject)
                return replace(state, audit=report, fingerprint=done.fingerprint, needs_audit=is_behind)

            self._update(key, publish, quietly)
            return report

    def subject(self, key: str) -> Subject:
        """What proposals are vetted against. The latest audit's is used while it holds, with its indexes built."""
        state, subject = self.scanned(key), self._subjects.get(key)
        if subject is None or state.needs_audit:
            subject = open_for_comparing(state.root, self.user_home)
            self._keep_subject(key, subject)
        if state.needs_audit:
            self.audits_due.add(key)
        return subject

    def _keep_subject(self, key: str, subject: Subject) -> None:
        with self._list_lock:
            self._subjects[key] = subject
            self._subjects.move_to_end(key)
            if len(self._subjects) > _SUBJECTS_KEPT:
                self._subjects.popitem(last=False)

    def use_model(self) -> None:
        self.semantic = True
        for state in self.repos:
            self._update(state.key, lambda state: replace(state, needs_audit=True))

    def announce(self, notice: str) -> None:
        self.notice = notice
        self._tell("")

    def notify(self, key: str) -> None:
        """Have open pages look again, for something about the repo that is kept elsewhere."""
        self._tell(key)

    def flush_notifications(self) -> None:
        """Tell the listeners of all that was done quietly, which is how a long backlog spares open pages."""
        with self._list_lock:
            keys, self._unsent = self._unsent, set()
        for key in keys:
            self._tell(key)

    def _update(self, key: str, change: Callable[[RepoState], RepoState], quietly: bool = False) -> None:
        if key not in self._states:
            return
        with self._locks[key]:
            before = self._states.get(key)
            if before is None:
                return
            after = change(before)
            if after is before:
                return
            with self._list_lock:
                if after.needs_audit or after.missing_since:
                    self._subjects.pop(key, None)
                if key in self._states:
                    self._states[key] = _listed_as(self._states[key], after)
                if quietly:
                    self._unsent.add(key)
        if after.needs_audit and (after.audit or not quietly):
            self.audits_due.add(key)
        if not quietly and after != before:
            self._tell(key)

    def close(self) -> None:
        """Wake the listeners for the last time, so that open streams end."""
        self.is_closed = True
        self._tell("")

    def _tell(self, key: str) -> None:
        for listener in list(self.listeners):
            listener(key)


def _by_name(states: Iterable[RepoState]) -> list[RepoState]:
    return sorted(states, key=lambda state: (state.name.casefold(), state.key))


def _listed_as(listing: RepoState, state: RepoState) -> RepoState:
    """`state` under the list's name for it. It stays the same object if it can, which is what pages compare."""
    is_same = (state.name, state.is_clone) == (listing.name, listing.is_clone)
    return state if is_same else replace(state, name=listing.name, is_clone=listing.is_clone)


# A workspace as one person may see it.


class ScopedWorkspace(Workspace):
    """The same live state, less the repos that are hidden. Every use of a repo starts at `get` or `repos`."""

    __slots__ = ("_admit", "_names", "_visible")

    def __init__(self, whole: Workspace, visible: frozenset[str] | None, admit: Callable[[str], None]) -> None:
        """`visible` holds keys, or is None for all. `admit` raises if the request may not do its work in one."""
        self.__dict__ = whole.__dict__
        self._visible = visible
        self._admit = admit
        # A longer name would give away a namesake that is hidden.
        self._names = shortest_names({key: each for key, each in self._namesakes.items() if key in (visible or ())})

    @property
    def repos(self) -> list[RepoState]:
        repos, visible = super().repos, self._visible
        if visible is None:
            return repos
        repos = [state for state in repos if state.key in visible]
        return _by_name(map(self._as_seen, repos)) if self._names else repos

    def get(self, key: str) -> RepoState:
        if self._visible is not None and key not in self._visible:
            raise NotFoundError("That repo is not in the list.")  # Word for word as for one that does not exist.
        state = super().get(key)
        self._admit(key)
        return self._as_seen(state)

    def _as_seen(self, state: RepoState) -> RepoState:
        """The same object each time, which is what pages compare."""
        name = self._names.get(state.key, state.name)
        if name == state.name:
            return state
        return self._renamed.get((state.key, name), (id(state), state), lambda: replace(state, name=name))
