"""Each repo's findings over a period. A worker process audits the past, so that no page waits for that."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from archivist.audit.finding import Report
from archivist.audit.since.period import Period, period_since
from archivist.live.chores import Chores
from archivist.live.repos import Workspace, logger
from archivist.live.state import RepoState
from archivist.live.workers import messages_from

_FRESH_SECONDS = 3600  # A period's start moves on, though nothing changes.
_RETRY_SECONDS = 60
_FAILED = Period(error="Its past could not be audited. The server's log may say why.")


@dataclass(frozen=True, slots=True)
class _Job:
    key: str
    days: int
    audit: Report


@dataclass(frozen=True)
class _Kept:
    audit: Report
    period: Period
    until: float  # By the monotonic clock.


class Periods:
    """The same for every visitor, who asks only about the repos that they may see."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept: dict[tuple[str, int], _Kept] = {}
        self._chores = Chores("audit_the_past", self._run)

    def known(self, states: Sequence[RepoState], days: int) -> dict[str, Period]:
        """By key. One that is out of date stands until the next is ready, of which the workspace's listeners hear."""
        jobs = [_Job(state.key, days, state.audit) for state in states if state.audit]
        self._chores.add({(job.key, days): job for job in jobs if not self._is_done(job)})
        return {job.key: kept.period for job in jobs if (kept := self._kept.get((job.key, days)))}

    def _is_done(self, job: _Job) -> bool:
        kept = self._kept.get((job.key, job.days))
        return kept is not None and kept.audit is job.audit and time.monotonic() < kept.until

    def _run(self, asked: list[_Job]) -> None:
        jobs = [job for job in asked if not self._is_done(job) and not self._workspace.is_closed]
        with closing(messages_from(partial(_work_out, jobs, self._workspace.user_home))) as periods:
            for job in jobs:
                period = _sharing(next(periods, _FAILED), job.audit)
                if self._workspace.is_closed:
                    return
                lasts = _RETRY_SECONDS if period == _FAILED else _FRESH_SECONDS
                self._kept[job.key, job.days] = _Kept(job.audit, period, time.monotonic() + lasts)
                self._workspace.notify(job.key)


def _work_out(jobs: Sequence[_Job], home: Path | None, send: Callable[[Period], None]) -> None:
    for job in jobs:
        try:
            period = period_since(datetime.now(UTC) - timedelta(days=job.days), job.audit, home)
        except Exception:  # One bad repo never stops the others.
            logger.exception("Could not audit the past of %s", job.audit.root)
            period = _FAILED
        send(period)


def _sharing(period: Period, audit: Report) -> Period:
    """With the audit's own results, in place of the worker's copies."""
    own = {result.key: result for result in audit.results}
    new, still_open = (tuple(own[result.key] for result in some) for some in (period.new, period.still_open))
    return replace(period, new=new, still_open=still_open)
