"""Keeping a workspace current: file events for speed, and slow sweeps for what they miss."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from archivist.audit.runs import count_cores
from archivist.base.errors import ArchivistError, NotFoundError
from archivist.base.folders import STATE_FOLDER
from archivist.live.audits import audit_each
from archivist.live.file_events import FileEvents, can_watch
from archivist.live.pacing import Agenda
from archivist.live.repos import Workspace, logger
from archivist.live.state import RepoState
from archivist.live.workers import messages_from
from archivist.memory.definitions.installed import may_be_trace
from archivist.memory.discovery import TREE_MARK
from archivist.memory.kinds import AGENT_FOLDERS, MARKDOWN_SUFFIXES, kind_of, may_be_document
from archivist.store.location import LEDGER_FILE

_READERS = 2  # One can parse while the other waits for git or the disk.
# A long backlog lets the first page go ahead, which then has only progress to show, and nothing yet to vet.
_LONG_BACKLOG, _HEAD_START_SECONDS = 50, 0.3
_MOST_WORKERS = 2  # That audit a long backlog. Each is a process of some 90 MB.
_PROGRESS_SECONDS = 1.0  # Open pages fetch themselves again at each report of progress.

_POLL_SHARE = 10  # Polling may work this many times as hard as a sweep.
_SLICE = 25  # Repos that a sweep takes at a time.
_STOP_SECONDS = 1.0
_MOST_FOLDERS = 500  # Watched for each audit, and in each tree of records. The sweep covers any others.


# A server's background work: reading each repo for the first time, and auditing those that have changed.


class Backlog:
    def __init__(self, workspace: Workspace, stopping: threading.Event, on_done: Callable[[], None]) -> None:
        """`on_done` is called once every new repo has been read and audited."""
        self._workspace, self._stopping, self._on_done = workspace, stopping, on_done
        self._first_audits: deque[str] = deque()
        self._with_workers: set[str] = set()
        self._reported_at = time.monotonic()

    def read_new_repos(self) -> None:
        unread = deque(state.key for state in self._workspace.repos if not state.scanned)
        if len(unread) > _LONG_BACKLOG:
            self._stopping.wait(_HEAD_START_SECONDS)
            self._start_workers([state for state in self._workspace.repos if state.audit is None])
        helpers = [threading.Thread(target=self._read, args=(unread,), daemon=True) for _ in range(_READERS - 1)]
        for helper in helpers:
            helper.start()
        self._read(unread)
        for helper in helpers:
            helper.join()
        self._workspace.flush_notifications()
        # Those with proposals first, since vetting is quicker once a repo is audited.
        unaudited = sorted((one for one in self._workspace.repos if one.audit is None), key=lambda one: not one.pending)
        self._first_audits = deque(state.key for state in unaudited if state.key not in self._with_workers)
        self._workspace.audits_due.add("")  # Wakes the auditor.
        if not unaudited:
            self._on_done()

    def audit(self) -> None:
        """Until stopped. A repo that someone is working in, or looking at, goes before the first audits."""
        workspace = self._workspace
        while not self._stopping.is_set():
            first_audits = self._first_audits
            if key := workspace.audits_due.take(wait=not first_audits):
                self._work(lambda key: workspace.audited(key, pause=workspace.traffic.pauses()), key)
            elif first_audits:
                self._work(lambda key: workspace.audited(key, quietly=True), first_audits.popleft())
                if not first_audits:
                    workspace.flush_notifications()
                    if not self._with_workers:
                        self._on_done()

    def _start_workers(self, states: Sequence[RepoState]) -> None:
        if self._with_workers:
            return
        self._with_workers.update(state.key for state in states)
        count = min(count_cores(), _MOST_WORKERS)
        for first in range(count):
            keys = {state.root: state.key for state in states[first::count]}
            threading.Thread(target=self._follow_worker, args=(keys,), daemon=True).start()

    def _follow_worker(self, keys: dict[Path, str]) -> None:
        workspace = self._workspace
        try:
            with closing(messages_from(partial(audit_each, [*keys], workspace.user_home))) as audits:
                for done in audits:
                    if self._stopping.is_set():
                        return
                    self._work(partial(workspace.audited, quietly=True, found=done), keys[done.report.root])
        finally:
            self._with_workers.difference_update(keys.values())
            workspace.notify("")  # `read_new_repos` then takes up any that the worker left.

    def _read(self, unread: deque[str]) -> None:
        with suppress(IndexError):
            while not self._stopping.is_set():
                self._work(lambda key: self._workspace.refresh(key, quietly=True), unread.popleft())

    def _work(self, job: Callable[[str], object], key: str) -> None:
        self._workspace.traffic.give_way()
        with suppress(NotFoundError):  # It has been removed from the list.
            job(key)
        if time.monotonic() - self._reported_at > _PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self._workspace.flush_notifications()


# Keeping a workspace current: file events for speed, and slow sweeps for what they miss.


@contextmanager
def watching(workspace: Workspace, semantic: bool = False) -> Iterator[None]:
    if semantic:
        threading.Thread(target=_load_model, args=(workspace,), daemon=True).start()
    watcher = _Watcher(workspace)
    jobs = (watcher.read_new_repos, watcher.backlog.audit, watcher.read_touched, watcher.poll)
    listening, *threads = (
        threading.Thread(target=job, name=job.__name__, daemon=True)
        for job in (watcher.events.run, *jobs, watcher.sweep_stamps, watcher.sweep_folders)
    )
    workspace.listeners.add(watcher.on_change)
    for thread in (listening, *threads):
        thread.start()
    try:
        yield
    finally:
        workspace.listeners.discard(watcher.on_change)
        watcher.stop()
        listening.join()  # Python must not exit under a thread that is inside the watching library.
        deadline = time.monotonic() + _STOP_SECONDS  # A long audit is not worth waiting for.
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def _load_model(workspace: Workspace) -> None:
    from archivist.compare.semantic import load_model

    workspace.announce("The embedding model is loading. Its hints will follow.")
    try:
        load_model()
    except ArchivistError as error:
        workspace.announce(f"{error} The audit goes on without it.")
        logger.warning("%s", workspace.notice)
    else:
        workspace.announce("")
        workspace.use_model()


def _folders_of(state: RepoState) -> frozenset[str]:
    """The folders to watch, non-recursively. Editors save by replacing, so a file's own watch would be lost."""
    names = {"", STATE_FOLDER, *(os.path.dirname(path) for path in state.file_stamps)}
    names.update(os.path.dirname(path) for path in state.queue_stamps if path.endswith(LEDGER_FILE))
    names.update(tree.prefix + folder for tree in state.trees for folder in islice(tree.folders, _MOST_FOLDERS))
    if state.fingerprint:
        inside = (folder for folder in state.fingerprint.folders if Path(folder).is_relative_to(state.root))
        names.update(islice(inside, _MOST_FOLDERS))
    return frozenset(filter(can_watch, (os.path.normpath(os.path.join(state.root, name)) for name in names)))


class _Watcher:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.timings = workspace, workspace.timings
        self.stopping = threading.Event()
        self.list_changed = threading.Event()
        self.backlog = Backlog(workspace, self.stopping, self.on_backlog_done)
        self.events = FileEvents(self.on_event, self.on_notice, self.timings.retry)
        self.touched = Agenda()
        self.to_check = Agenda()
        self.to_walk: set[str] = set()
        # Git's own folder is not watched, so a repo is polled while someone works in it, or while it is waited for.
        self.active_until: dict[str, float] = {}
        self.waited_for: set[str] = set()

    def stop(self) -> None:
        self.stopping.set()
        self.list_changed.set()
        self.events.stop()
        for agenda in (self.touched, self.workspace.audits_due):
            agenda.add("")

    def on_change(self, key: str) -> None:
        if not key:
            self.list_changed.set()
            return
        with suppress(NotFoundError):
            state = self.workspace.get(key)
            if state.scanned:
                self.events.follow(key, _folders_of(state))
            if state.is_waited_for:
                self.waited_for.add(key)

    def on_event(self, key: str, paths: list[str]) -> None:
        if not paths:
            self.to_check.add(key)
            self.touched.add("")
            return
        with suppress(NotFoundError):
            state = self.workspace.get(key)
            if any(_may_be_new_memory(state, Path(path)) for path in paths):
                self.to_walk.add(key)
            self.active_until[key] = time.monotonic() + self.timings.active
            self.touched.add(key)

    def on_notice(self, notice: str) -> None:
        if notice != self.workspace.watch_notice:
            if notice:
                logger.warning("%s", notice)
            self.workspace.watch_notice = notice
            self.workspace.notify("")

    def read_new_repos(self) -> None:
        for state in self.workspace.repos:
            self.on_change(state.key)  # Some may have been read before anyone listened.
        while not self.stopping.is_set():
            self.list_changed.clear()
            self.events.expects_many = True
            self.backlog.read_new_repos()
            if not self.stopping.is_set():
                self.list_changed.wait()

    def on_backlog_done(self) -> None:
        self.events.expects_many = False
        self.events.keep_only({state.key for state in self.workspace.repos})

    def read_touched(self) -> None:
        """A file's event goes before the repos that are only to be checked, of which there may be a thousand."""
        while not self.stopping.is_set():
            key = self.touched.take(wait=False) or self.to_check.take(wait=False) or self.touched.take()
            if key:
                walk = key in self.to_walk
                if walk:
                    self.to_walk.discard(key)
                self.workspace.refresh(key, walk=walk)
                self.on_change(key)  # A new `.archivist/` is a folder to watch, though it changes no state.

    def poll(self) -> None:
        """Look often at the active repos, and at those that no watch covers."""
        while self._work_then_rest(self._poll_once, self.timings.poll, _POLL_SHARE):
            pass

    def _poll_once(self) -> None:
        now, has_returned = time.monotonic(), False
        for key in {*self.active_until.copy(), *self.waited_for.copy(), *self.events.unheard}:
            if self.stopping.is_set():
                return
            if self.active_until.get(key, now) < now:
                del self.active_until[key]
            self.waited_for.discard(key)
            with suppress(NotFoundError):
                before, after = self.workspace.get(key), self.workspace.scanned(key)
                has_returned |= bool(before.missing_since and not after.missing_since)
                if after.is_waited_for:
                    self.waited_for.add(key)
        if has_returned:
            self.workspace.find_repos()  # It may be a folder of repos.

    def sweep_stamps(self) -> None:
        """Notice changes on mounts that send no events."""
        while not self.stopping.is_set():
            for states, share in _slices([state for state in self.workspace.repos if state.scanned]):
                if not self._work_then_rest(partial(self._check, states), self.timings.sweep * share):
                    return

    def _check(self, states: Sequence[RepoState]) -> None:
        for state in states:
            self.workspace.refresh(state.key)

    def sweep_folders(self) -> None:
        """Notice new repos, and memory files in folders that are not watched."""
        self.stopping.wait(self.timings.walk)
        while not self.stopping.is_set():
            for states, share in _slices(self.workspace.repos):
                works: list[Callable[[], None]] = [self.workspace.find_repos]
                works += (partial(self.workspace.refresh, state.key, walk=True) for state in states if state.scanned)
                rest = self.timings.walk * share / len(works)
                for work in works:
                    if not self._work_then_rest(work, rest):
                        return

    def _work_then_rest(self, work: Callable[[], None], least_rest: float, effort: float = 1) -> bool:
        """False once it is time to stop."""
        self.workspace.traffic.give_way()
        started = time.thread_time()
        try:
            work()
        except ArchivistError as error:
            logger.warning("%s", error)
        earned = (time.thread_time() - started) * self.timings.rest_ratio / effort
        return not self.stopping.wait(max(least_rest, earned))


def _slices(states: Sequence[RepoState]) -> list[tuple[Sequence[RepoState], float]]:
    """At least one, each with its share of the whole."""
    starts = range(0, len(states) or 1, _SLICE)
    return [(states[start : start + _SLICE], 1 / len(starts)) for start in starts]


def _may_be_new_memory(state: RepoState, path: Path) -> bool:
    if not path.is_relative_to(state.root):
        return False
    name = path.relative_to(state.root).as_posix()
    if name in state.file_stamps or name.startswith((STATE_FOLDER, ".git/")):
        return False
    is_telling = bool(kind_of(name)) or may_be_trace(name) or path.name in AGENT_FOLDERS or path.name == TREE_MARK
    may_hold_moved_text = state.has_lost_text and name.lower().endswith(MARKDOWN_SUFFIXES)
    is_folder = path.is_dir() and not path.name.startswith(".")
    return is_telling or may_be_document(name) or may_hold_moved_text or is_folder
