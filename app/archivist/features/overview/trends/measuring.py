"""Past weeks, from git. Each is the audit of one commit, which is slow once and cached after that."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

from archivist.audit.finding import Severity
from archivist.audit.since import past
from archivist.audit.since.dates import start_at
from archivist.audit.tree import Tree
from archivist.base.errors import ArchivistError
from archivist.features.overview.citing import shared_results
from archivist.features.overview.trends.series import NOT_BEGUN, UNKNOWN, Figures, Past, past_weeks

logger = logging.getLogger("archivist")

Measured = tuple[str, date, Figures]  # With the repo's key.


def measure_weeks(roots: Mapping[str, Path], weeks: Sequence[date]) -> Iterator[Measured]:
    """What is cached comes first. The rest goes by week, the latest first, so that a total is whole early."""
    slow = []
    for key, root in roots.items():
        for week, found in _look_up(root, weeks).items():
            if isinstance(found, Figures):
                yield key, week, found
            else:
                slow.append((week, key, found))
    for week, key, commit in sorted(slow, key=lambda job: job[0], reverse=True):
        try:
            figures = _figures(past.audit_at(roots[key], commit))
        except Exception:  # One bad repo never stops the others.
            logger.exception("Could not audit %s at %s", roots[key], commit)
            figures = UNKNOWN
        yield key, week, figures


def pasts_within(seconds: float, roots: Mapping[str, Path]) -> dict[str, Past]:
    """As much as can be measured in about that time."""
    deadline, pasts = time.monotonic() + seconds, defaultdict[str, dict[date, Figures]](dict)
    for key, week, figures in measure_weeks(roots, past_weeks()):
        pasts[key][week] = figures
        if time.monotonic() > deadline:
            break
    return {key: pasts[key] for key in roots}


def _look_up(root: Path, weeks: Sequence[date]) -> Mapping[date, Figures | str]:
    """Each week's figures, or else the commit to audit for them."""
    with suppress(ArchivistError, OSError):
        if (tree := Tree(root)).has_git:
            return {week: _at_end_of(week, tree) for week in weeks}
    return dict.fromkeys(weeks, UNKNOWN)


def _at_end_of(week: date, tree: Tree) -> Figures | str:
    start = start_at(tree, datetime.combine(week, datetime.max.time(), UTC).replace(microsecond=0))
    if start.cut_at:
        return UNKNOWN
    if not start.commit:
        return NOT_BEGUN
    stored = past.stored_audit_at(tree.root, start.commit)
    return _figures(stored) if stored else start.commit


def _figures(audited: past.Past) -> Figures:
    report = audited.report
    if report.error:
        return UNKNOWN
    warnings = [result for result in report.open if result.finding.severity is not Severity.HINT]
    return Figures(audited.warnings, dict(audited.tokens), len(warnings) - len(shared_results(report.root, warnings)))
