"""The warnings that a chat's changes caused."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from archivist.audit.catalog import RULE_IDS
from archivist.audit.finding import Report, Result, Severity
from archivist.audit.runner import run_in_full
from archivist.audit.since.introduced import introduced_since
from archivist.audit.since.starts import being_merged
from archivist.audit.since.touched import touched_since
from archivist.audit.subject import Subject, open_subject
from archivist.base.errors import ArchivistError, RefusedError
from archivist.compare.secrets import mask
from archivist.features.agents.hooks.chat_log import short_id
from archivist.review import queue
from archivist.store.changes import Status
from archivist.store.ledger import peek_ledger


class Fault(NamedTuple):
    id: str  # It outlives a rewording of the entry.
    places: list[tuple[str, int]]
    about: str


def uncommitted_faults(root: Path, head: str) -> list[str]:
    """The ids of those that the work tree has caused."""
    return [_id(result) for result in _whole(_audit(root, head)[1]).results if _is_caused_by(result, ())]


def own_faults(root: Path, start: str, commits: Collection[str], known: Collection[str]) -> list[Fault]:
    """Caused by these commits or the work tree, absent at `start`, and with no fix proposed. Always loaded first."""
    subject, report = _audit(root, start)
    warnings = (result for result in report.open if result.finding.severity.reaches(Severity.WARNING))
    own = tuple(result for result in warnings if _is_caused_by(result, commits) and _id(result) not in known)
    new = _whole(introduced_since([start, *being_merged(root)], subject, replace(report, results=own))).results
    proposed = _entries_with_proposals(root) if new else set()
    waiting = [result for result in new if (result.finding.path, result.text) not in proposed]
    faults: dict[str, Fault] = {}
    for result in sorted(waiting, key=lambda result: subject.memory.is_on_demand(result.finding.path)):
        finding = result.finding
        # A value's finding is about its name and the number.
        about = finding.about.rpartition(" ")[0] if finding.rule == "stale-value" else finding.about
        fault = faults.setdefault(_id(result), Fault(_id(result), [], mask(about)))
        places = [(finding.path, finding.line), *((other.path, other.line) for other in finding.related)]
        fault.places.extend((mask(path), line) for path, line in places)
    return list(faults.values())


def _audit(root: Path, start: str) -> tuple[Subject, Report]:
    """With the rules that can name the change which broke an entry."""
    subject = touched_since(start, open_subject(root, start=start))
    ignored = subject.memory.settings.ignored_rules
    rules = [rule for rule in RULE_IDS if rule.startswith(("stale-", "dead-")) and rule not in ignored]
    return subject, run_in_full(subject, rules, with_fixes=False) if rules and subject.memory.files else Report(root)


def _whole(report: Report) -> Report:
    """With a part missing, an old fault could pass for new."""
    if report.error:
        raise ArchivistError(report.error)
    return report


def _is_caused_by(result: Result, commits: Collection[str]) -> bool:
    cause = result.finding.cause
    return cause is not None and (not cause.commit or cause.commit in commits)


def _id(result: Result) -> str:
    return short_id(f"{result.finding.rule} {result.finding.about or result.text}")


def _entries_with_proposals(root: Path) -> set[tuple[str, str]]:
    with suppress(RefusedError), peek_ledger(root) as ledger:
        return {(one.draft.path, one.draft.old) for one in queue.with_status(ledger, Status.PENDING)}
    return set()
