"""Findings, gathered under the change that caused them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from archivist.audit.finding import WORK_TREE, Cause, Excerpt, Finding, Result, Severity
from archivist.memory.kinds import ON_DEMAND_KINDS, kind_of

Proof = Excerpt | str  # Lines of the diff or, as for a path that moved, a sentence.


@dataclass(frozen=True)
class Group:
    """What one change broke or, with no cause, one finding."""

    cause: Cause | None
    results: tuple[Result, ...]  # Those in always-loaded files first.

    @property
    def rank(self) -> tuple[int, bool, bool, int]:
        """What is not committed comes early, since whoever changed it is still at it."""
        severity, effort = min(result.rank[:2] for result in self.results)
        return severity, self.cause != WORK_TREE, not self.results[0].is_always_loaded, effort

    @property
    def lines(self) -> int:
        findings = [result.finding for result in self.results]
        related = {(other.path, other.line) for finding in findings for other in finding.related}
        return len(related | {(finding.path, finding.line) for finding in findings})


def blamed(result: Result) -> Cause | None:
    """No change is said to have broken what is only a guess, or what the team has called right."""
    return None if result.dismissed is not None or result.finding.severity is Severity.HINT else result.finding.cause


def by_cause(results: Iterable[Result]) -> list[Group]:
    """The most pressing first."""
    members: dict[Cause | str, list[Result]] = defaultdict(list)
    for result in results:
        members[blamed(result) or result.key].append(result)
    groups = (Group(blamed(some[0]), tuple(sorted(some, key=place_of))) for some in members.values())
    return sorted(groups, key=lambda group: group.rank)


def place_of(result: Result) -> tuple[bool, bool, str, int]:
    """What is always loaded comes first, and what is loaded on demand last."""
    path, line = result.finding.path, result.finding.line
    return not result.is_always_loaded, kind_of(path) in ON_DEMAND_KINDS, path, line


def proof_of(finding: Finding) -> Proof:
    """For a display that has named the cause already."""
    when = f" {finding.cause.when}" if finding.cause else ""
    return finding.proof or finding.further_evidence.replace(when, "")
