"""Findings across all of a workspace's repos."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from archivist.audit.causes import Group, by_cause
from archivist.audit.finding import Result, Severity
from archivist.audit.owners import OwnerFilter, label
from archivist.live.listing import has_words, only
from archivist.live.rollup import counted, ordered
from archivist.live.state import RepoState
from archivist.review.draft import digest

_MOST_OF_A_CAUSE = 100  # On one page.
Show = Literal["", "hints", "all", "dismissed"]


@dataclass(frozen=True)
class FindingFilter:
    repo: str = ""  # A repo's key.
    rule: str = ""
    show: str = ""  # Errors and warnings, or else "hints", "all" or "dismissed".
    words: str = ""
    owner: OwnerFilter = field(default_factory=OwnerFilter)

    def admits(self, state: RepoState, result: Result) -> bool:
        finding = result.finding
        if self.rule not in ("", finding.rule) or (result.dismissed is not None) != (self.show == "dismissed"):
            return False
        if self.show in ("", "hints") and (finding.severity is Severity.HINT) != (self.show == "hints"):
            return False
        fields = (state.name, finding.path, finding.rule, finding.message, result.text)
        return has_words(fields, self.words) and self.owner.admits(result)


@dataclass(frozen=True)
class Found:
    repo: RepoState
    result: Result

    @property
    def id(self) -> str:
        return f"{self.repo.key}-{self.result.key}"

    @cached_property
    def revision(self) -> str:
        """Names the fixes as they were shown. Lines may shift under them."""
        drafts = [[(draft.fingerprint, draft.pin) for draft in fix.drafts] for fix in self.result.finding.fixes]
        return digest(repr(drafts))


@dataclass(frozen=True)
class Listed:
    repo: RepoState
    group: Group

    @property
    def found(self) -> list[Found]:
        return [Found(self.repo, result) for result in self.group.results]


def list_findings(repos: Sequence[RepoState], wanted: FindingFilter) -> Iterator[Listed]:
    """By cause. The most pressing come first: see `Group.rank`."""
    return (listed for _, listed in ordered(only(repos, wanted.repo), _ranked, wanted))


def page_of_findings(listing: Iterable[Listed], page: int, size: int) -> tuple[list[Found], bool]:
    """With whether more follow. A page runs over its size to keep a cause whole, unless that is very large."""
    number, shown = 1, list[tuple[RepoState, Result]]()
    for listed in listing:
        results = listed.group.results
        for start in range(0, len(results), _MOST_OF_A_CAUSE):
            if len(shown) >= size:
                if number == page:
                    return [Found(*pair) for pair in shown], True
                number, shown = number + 1, []
            shown += [(listed.repo, result) for result in results[start : start + _MOST_OF_A_CAUSE]]
    return [Found(*pair) for pair in shown if number == page], False


def count_findings(repos: Sequence[RepoState], wanted: FindingFilter) -> Counter[str]:
    """By rule, the commonest first."""
    counts = counted(only(repos, wanted.repo), _by_rule, wanted)
    return Counter(dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))))


def count_owners(repos: Sequence[RepoState], wanted: FindingFilter) -> Counter[str]:
    """By the owner's label."""
    return counted(only(repos, wanted.repo), _by_owner, wanted)


def count_safe_fixes(repos: Sequence[RepoState], wanted: FindingFilter) -> int:
    return counted(only(repos, wanted.repo), _safe_by_rule, wanted).total()


def _admitted(state: RepoState, wanted: FindingFilter) -> list[Result]:
    return [result for result in state.audit.results if wanted.admits(state, result)] if state.audit else []


def _ranked(state: RepoState, wanted: FindingFilter) -> list[tuple[object, Listed]]:
    name, groups = state.name.casefold(), enumerate(by_cause(_admitted(state, wanted)))
    return [((*group.rank, name, state.key, index), Listed(state, group)) for index, group in groups]


def _by_rule(state: RepoState, wanted: FindingFilter) -> Counter[str]:
    return Counter(result.finding.rule for result in _admitted(state, wanted))


def _by_owner(state: RepoState, wanted: FindingFilter) -> Counter[str]:
    return Counter(label(owner) for result in _admitted(state, wanted) for owner in result.owners)


def _safe_by_rule(state: RepoState, wanted: FindingFilter) -> Counter[str]:
    return Counter(result.finding.rule for result in _admitted(state, wanted) if result.has_safe_fix)
