"""The overview's period: the errors and warnings that are new, fixed and still open, across repos."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from archivist.audit.finding import Result, Severity
from archivist.audit.owners import OwnerFilter, label
from archivist.audit.since.period import Period
from archivist.base.errors import BadInputError
from archivist.features.overview.rows import Row, Standing
from archivist.live.rollup import counted, ordered
from archivist.live.state import RepoState

DAYS = (7, 14, 30, 90)  # A few, since each takes an audit of every repo.
PAGE_SIZE = 8
Change = Literal["new", "fixed", "open"]


@dataclass(frozen=True)
class PeriodFilter:
    days: int
    change: Change
    owner: OwnerFilter
    rule: str

    def __post_init__(self) -> None:
        if self.days not in DAYS:
            raise BadInputError("There is no such period.", f"Choose {', '.join(map(str, DAYS))} days.")


@dataclass(frozen=True)
class Line:
    repo: RepoState
    result: Result


@dataclass(frozen=True)
class PeriodView:
    counts: Counter[str]  # By change.
    owners: Counter[str]  # Of the change that is listed, whatever owner is wanted.
    lines: list[Line]  # One page.
    page: int
    pages: int
    known: int  # How many repos the figures are of.
    waiting: int
    gaps: list[tuple[RepoState, str]]


@dataclass(frozen=True)
class _Compared:
    repo: RepoState
    period: Period

    @property
    def key(self) -> str:
        return self.repo.key

    def results(self, change: str, rule: str) -> Iterator[Result]:
        some = {"new": self.period.new, "fixed": self.period.fixed, "open": self.period.still_open}[change]
        return (one for one in some if one.finding.severity is not Severity.HINT and rule in ("", one.finding.rule))


_LAST: dict[tuple[str, int], _Compared] = {}


def _compared(repo: RepoState, days: int, period: Period) -> _Compared:
    """The same object while nothing changes, so that what is rolled up from it holds."""
    last = _LAST.get((repo.key, days))
    if last is None or last.repo is not repo or last.period is not period:
        last = _LAST[repo.key, days] = _Compared(repo, period)
    return last


def view_of(rows: Sequence[Row], periods: Mapping[str, Period], wanted: PeriodFilter, page: int) -> PeriodView:
    repos = [_compared(row.repo, wanted.days, periods[row.key]) for row in rows if row.key in periods]
    lines = ordered(repos, _placed, wanted)
    pages = max(1, -(-len(lines) // PAGE_SIZE))
    page = min(page, pages)
    gaps = ((one.repo, one.period.error or one.period.note) for one in repos)
    return PeriodView(
        counted(repos, _by_change, wanted.owner, wanted.rule),
        counted(repos, _by_owner, wanted.change, wanted.rule),
        [line for _, line in lines[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]],
        page,
        pages,
        known=sum(not one.period.error for one in repos),
        waiting=sum(row.key not in periods and row.standing is not Standing.UNREADABLE for row in rows),
        gaps=[(repo, gap.replace(str(repo.root), repo.name)) for repo, gap in gaps if gap],
    )


def _by_change(one: _Compared, owner: OwnerFilter, rule: str) -> dict[str, int]:
    return {change: sum(map(owner.admits, one.results(change, rule))) for change in get_args(Change)}


def _by_owner(one: _Compared, change: str, rule: str) -> Counter[str]:
    return Counter(label(owner) for result in one.results(change, rule) for owner in result.owners)


def _placed(one: _Compared, wanted: PeriodFilter) -> list[tuple[object, Line]]:
    """The oldest first, and those without a date last."""
    results, name = filter(wanted.owner.admits, one.results(wanted.change, wanted.rule)), one.repo.name.casefold()
    return [
        ((not result.since, result.since, name, one.key, index), Line(one.repo, result))
        for index, result in enumerate(results)
    ]
