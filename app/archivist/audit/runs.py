"""Auditing one repo or many. The rules are imported late, since a stored report needs none of them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from archivist.audit.finding import Report
from archivist.audit.stored import current_audit
from archivist.base import cache
from archivist.base.errors import ArchivistError
from archivist.review.local import guard_workers

if TYPE_CHECKING:
    from archivist.audit.subject import Subject

_REPOS_WORTH_A_POOL = 6


@dataclass(frozen=True)
class AuditOptions:
    selected: tuple[str, ...] = ()
    since: str | None = None
    semantic: bool = False
    home: Path | None = None
    use_cache: bool = True
    staged: bool = False
    lists_fixed: bool = False  # With `since`. It takes a whole audit of that commit.


def audit_repo(root: Path, options: AuditOptions) -> Report:
    """Never raises for a bad repo: the report says why it could not be audited."""
    run = partial(_run, selected=options.selected)
    try:
        with nullcontext() if options.use_cache else cache.switched_off():
            if options.since is not None or options.staged:
                return _audit_change(root, options)
            if options.use_cache:
                return current_audit(root, options.home, run, options.selected, options.semantic).report
            from archivist.audit.subject import open_subject

            return run(open_subject(root, options.home, options.semantic))
    except ArchivistError as error:
        return Report(root, error=str(error))


def _run(subject: "Subject", selected: Sequence[str]) -> Report:
    from archivist.audit.runner import run_audit

    return run_audit(subject, selected)


def _audit_change(root: Path, options: AuditOptions) -> Report:
    """It is not stored, since it rests on scratch files."""
    from archivist.audit.runner import finished, run_in_full
    from archivist.audit.since.dates import Start, start_at
    from archivist.audit.since.introduced import introduced_since
    from archivist.audit.since.period import with_fixed
    from archivist.audit.since.starts import date_meant, starting_points
    from archivist.audit.since.states import staged_checkout
    from archivist.audit.since.unloaded import with_unloaded
    from archivist.audit.subject import open_subject
    from archivist.audit.tree import Tree

    tree = Tree(root)
    moment = None if options.since is None else date_meant(tree, options.since)
    start = start_at(tree, moment) if moment else Start()
    starts = [*filter(None, [start.commit])] if moment else starting_points(tree, options.since, options.staged)
    with staged_checkout(root) if options.staged else nullcontext(root) as checkout:
        # A rule that passed over an old fault would make it look fixed.
        spared = None if options.lists_fixed else next(iter(starts), None)
        subject = open_subject(checkout, options.home, options.semantic, spared)
        if start.note:
            subject.could_not_check(start.note)
        report = run_in_full(subject, options.selected)
        if options.lists_fixed and starts:
            report = with_fixed(starts[0], tree, report, options.selected)
        report = introduced_since(starts, subject, report)
        report = with_unloaded(starts, subject, report, options.selected, root)
        return replace(finished(subject, report), root=root, since=moment.isoformat() if moment else "")


def audit_repos(roots: Sequence[Path], options: AuditOptions) -> Iterator[Report]:
    """In the order given, on every core where there is enough to share out."""
    audit = partial(audit_repo, options=options)
    cores = count_cores()
    if len(roots) < _REPOS_WORTH_A_POOL or cores == 1 or options.semantic:
        yield from map(audit, roots)
        return
    from concurrent.futures import ProcessPoolExecutor

    guard_workers()
    try:
        pool = ProcessPoolExecutor(min(cores, 8))
    except (OSError, NotImplementedError):  # A sandbox without semaphores.
        yield from map(audit, roots)
        return
    try:
        # The largest go first, so that no core is left alone with one at the end.
        started = {root: pool.submit(audit, root) for root in sorted(roots, key=_index_size, reverse=True)}
        yield from (started[root].result() for root in roots)
    finally:
        pool.shutdown(cancel_futures=True)


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _index_size(root: Path) -> int:
    with suppress(OSError):
        return os.path.getsize(root / ".git" / "index")
    return 0
