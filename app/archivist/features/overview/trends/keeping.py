"""Past weeks for a server, whose pages cannot wait for them."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import date
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from archivist.features.overview.trends.measuring import Measured, measure_weeks
from archivist.features.overview.trends.series import UNKNOWN, Past, past_weeks, unmeasured
from archivist.live.chores import Chores
from archivist.live.repos import Workspace
from archivist.live.state import RepoState
from archivist.live.workers import messages_from

_REPOS_AT_ONCE = 20  # For one process, which then gives its memory back.
_QUIET_SECONDS = 2.0  # Between words to the open pages.


class PastKeeper:
    """Thread-safe. It hands out what it has at once, and has the rest measured by one process at low priority."""

    def __init__(self) -> None:
        self._pasts: dict[str, Past] = {}
        self._asked: dict[str, object] = {}  # The state of each repo for which its weeks were last asked for.
        self._changed = threading.Condition()
        self._chores = Chores("measure_weeks", self._measure_all)

    def pasts(self, workspace: Workspace, repos: Sequence[RepoState], patience: float = 0) -> dict[str, Past]:
        """By key. A fetch or a checkout can change the past, so a repo is looked at again after each audit."""
        week = past_weeks()[-1]
        audited = [state for state in repos if state.audit]  # The present comes first.
        with self._changed:
            due = [state for state in audited if self._asked.get(state.key) != (week, state.fingerprint)]
            self._asked |= {state.key: (week, state.fingerprint) for state in due}
            self._chores.add({state.key: (workspace, state) for state in due})
            self._changed.wait_for(
                lambda: workspace.is_closed or not unmeasured(self._pasts.get(state.key, {}) for state in audited),
                patience,
            )
            return {state.key: self._pasts.get(state.key, {}) for state in repos}

    def _measure_all(self, jobs: list[tuple[Workspace, RepoState]]) -> None:
        for workspace, own in groupby(jobs, key=itemgetter(0)):
            while not workspace.is_closed and (some := list(islice(own, _REPOS_AT_ONCE))):
                self._measure(workspace, {state.key: state.root for _, state in some}, past_weeks())
        with self._changed:
            self._changed.notify_all()

    def _measure(self, workspace: Workspace, roots: Mapping[str, Path], weeks: Sequence[date]) -> None:
        changed, told = set[str](), time.monotonic()
        with closing(messages_from(partial(_send_weeks, roots, weeks))) as messages:
            for key, week, figures in messages:
                if workspace.is_closed:
                    return
                if self._pasts.get(key, {}).get(week) != figures:
                    self._keep(key, {**self._pasts.get(key, {}), week: figures})
                    changed.add(key)
                if time.monotonic() - told > _QUIET_SECONDS:
                    _tell(workspace, changed)
                    told = time.monotonic()
        for key in roots:  # If the process died, no page should go on waiting for it.
            past = self._pasts.get(key, {})
            if past != (whole := {week: past.get(week, UNKNOWN) for week in weeks}):
                self._keep(key, whole)
                changed.add(key)
        _tell(workspace, changed)

    def _keep(self, key: str, past: Past) -> None:
        with self._changed:
            self._pasts[key] = past
            self._changed.notify_all()


PASTS = PastKeeper()  # The same for every visitor, since a past week comes from the repo alone.


def _tell(workspace: Workspace, keys: set[str]) -> None:
    while keys:
        workspace.notify(keys.pop())


def _send_weeks(roots: Mapping[str, Path], weeks: Sequence[date], send: Callable[[Measured], None]) -> None:
    for measured in measure_weeks(roots, weeks):
        send(measured)
