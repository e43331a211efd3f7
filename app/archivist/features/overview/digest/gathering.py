"""What happened in each repo during a period, less whatever is private."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from archivist.audit.finding import Result, Severity
from archivist.audit.since.period import period_since
from archivist.features.overview.citing import shared_results
from archivist.features.overview.exports.privacy import shared_row
from archivist.features.overview.rows import Row, Standing
from archivist.live.state import RepoState
from archivist.memory.sharing import private_among
from archivist.review.queue import Proposal

_NO_TIME = "Its history was not read in time, so what is new or fixed is not known."
_NO_HISTORY = "Its history could not be read, so what is new or fixed is not known."
_SHALLOW = "The clone is shallow, so only the later part of the period was compared."
_PARTLY = "Part of it could not be checked."


@dataclass(frozen=True)
class News:
    """One repo's errors and warnings."""

    row: Row
    waiting: int  # Proposals.
    new: Sequence[Result] = ()
    fixed: Sequence[Result] = ()
    still_open: Sequence[Result] = ()  # All that are open, if the repo could not be compared.
    is_compared: bool = False
    gap: str = ""  # In our own words, since a failure's message can quote a path or an address.


def gather(rows: Iterable[Row], since: datetime, home: Path | None, patience: float = math.inf) -> Iterator[News]:
    """`home` is the one that the rows were audited with. Past `patience`, in seconds, no repo is compared."""
    deadline = time.monotonic() + patience
    return (_news(row, since, home, has_time=time.monotonic() < deadline) for row in rows)


def shared_proposals(state: RepoState) -> list[Proposal]:
    private = private_among(state.root, {path for one in state.pending for path in one.draft.paths})
    return [one for one in state.pending if private.isdisjoint(one.draft.paths)]


def _news(row: Row, since: datetime, home: Path | None, has_time: bool) -> News:
    shared, waiting, report = shared_row(row).row, len(shared_proposals(row.repo)), row.repo.audit

    def told(results: Iterable[Result]) -> list[Result]:
        return shared_results(row.repo.root, [one for one in results if one.finding.severity is not Severity.HINT])

    if report is None or row.standing in (Standing.UNREADABLE, Standing.NOT_AUDITED):
        return News(shared, waiting, gap=f"{row.standing.label}.")
    period = period_since(since, report, home) if has_time else None
    if period is None or period.error:
        return News(shared, waiting, still_open=told(report.open), gap=_NO_HISTORY if period else _NO_TIME)
    gap = _SHALLOW if period.start.cut_at else _PARTLY if row.standing is Standing.PARTIAL else ""
    return News(shared, waiting, told(period.new), told(period.fixed), told(period.still_open), True, gap)
