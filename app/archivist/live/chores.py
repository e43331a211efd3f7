"""Work that a page puts off, for a thread that lasts only while there is some."""

import logging
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

logger = logging.getLogger("archivist")

Job = TypeVar("Job")


class Chores(Generic[Job]):
    """`do` is given all the jobs that wait. A job replaces one of the same key that has not been started."""

    def __init__(self, name: str, do: Callable[[list[Job]], None]) -> None:
        self._name, self._do = name, do
        self._waiting: dict[Hashable, Job] = {}
        self._lock = threading.Lock()
        self._is_working = False

    def add(self, jobs: Mapping[Hashable, Job]) -> None:
        with self._lock:
            self._waiting.update(jobs)
            if self._waiting and not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                jobs, self._waiting = list(self._waiting.values()), {}
                if not jobs:
                    self._is_working = False
                    return
            try:
                self._do(jobs)
            except Exception:  # One failure must not stop all later work.
                logger.exception("%s failed.", self._name)
