"""A local server's runs of `learn`. They take turns in the background, so that no request waits for one."""

import logging
import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from archivist.base.errors import ArchivistError, machine_fault
from archivist.base.json_types import Json
from archivist.features.learn.actions import Learned, Request, learn
from archivist.features.learn.evidence import quotes_for
from archivist.features.learn.quotes import Quote
from archivist.features.learn.report import held_back_of, summary_of, warnings_of
from archivist.features.learn.sources import Sources
from archivist.features.learn.store import read_store
from archivist.live.repos import Workspace
from archivist.review.queue import Proposal

logger = logging.getLogger("archivist")

_NEWS_SECONDS = 0.5
_PAUSE_SECONDS = 0.05


@dataclass(frozen=True)
class Job:
    percent: int | None = None  # Unknown until the logs are found.
    learned: Learned | None = None
    error: str = ""
    with_said_once: bool = False

    @property
    def is_running(self) -> bool:
        return not (self.learned or self.error)

    @property
    def summary(self) -> str:
        return summary_of(self.learned) if self.learned else self.error

    @property
    def held_back(self) -> str:
        return held_back_of(self.learned) if self.learned else ""

    @property
    def warnings(self) -> list[str]:
        return warnings_of(self.learned) if self.learned else []


class _ClosedError(Exception):
    pass


class Learning:
    """Only a server without a login has one."""

    def __init__(self, workspace: Workspace, sources: Sources) -> None:
        self._workspace, self.sources = workspace, sources
        self._jobs: dict[str, Job] = {}  # By repo, the latest.
        self._lock, self._turn = threading.Lock(), threading.Lock()
        self._told_at = 0.0

    @property
    def jobs(self) -> dict[str, Job]:
        with self._lock:
            return dict(self._jobs)

    def quotes(self, proposal: Proposal) -> Sequence[Quote]:
        return quotes_for(proposal, self.sources.state)

    def runs(self, root: Path) -> tuple[list[Json], str]:
        """What the last run kept of each log's commands, and its time. It reads no log."""
        with suppress(sqlite3.Error, ValueError, TypeError), read_store(self.sources.state, root) as store:
            return store.runs() if store else ([], "")
        return [], ""

    def start(self, key: str, *, with_said_once: bool) -> None:
        """A second click while it runs does nothing."""
        with self._lock:
            if key in self._jobs and self._jobs[key].is_running:
                return
            self._jobs[key] = Job()
        request = Request(mirror=False, with_said_once=with_said_once)
        threading.Thread(target=self._run, args=(key, request), name="learn", daemon=True).start()

    def clear(self, key: str) -> None:
        with self._lock:
            if key in self._jobs and not self._jobs[key].is_running:
                del self._jobs[key]
        self._workspace.notify(key)

    def _run(self, key: str, request: Request) -> None:
        try:
            with self._turn:
                root = self._workspace.get(key).root
                learned = learn(root, self.sources, request, partial(self._advance, key))
                job = Job(learned=learned, with_said_once=request.with_said_once)
            self._workspace.refresh(key)
        except _ClosedError:
            return
        except Exception as error:
            if not isinstance(fault := machine_fault(error) or error, ArchivistError):
                logger.exception("Reading chats failed")
            job = Job(error=str(fault) if isinstance(fault, ArchivistError) else "Archivist hit a bug. See its log.")
        self._set(key, job)

    def _advance(self, key: str, done: int, total: int) -> None:
        if self._workspace.is_closed:
            raise _ClosedError
        self._workspace.traffic.give_way(_PAUSE_SECONDS)
        if time.monotonic() - self._told_at >= _NEWS_SECONDS:
            self._told_at = time.monotonic()
            self._set(key, Job(done * 100 // max(total, 1)))

    def _set(self, key: str, job: Job) -> None:
        with self._lock:
            self._jobs[key] = job
        self._workspace.notify(key)
