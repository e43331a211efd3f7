"""The figures of each week, for one repo or summed over many."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

from archivist.features.overview.rows import Row, Standing
from archivist.memory.loading.result import AGENT_NAMES

WEEKS = 12  # With the present one.


@dataclass(frozen=True, slots=True)
class Figures:
    """One repo at one moment. Whatever is not known is None, or is left out."""

    warnings: int | None = None  # Errors too.
    tokens: Mapping[str, int] = field(default_factory=dict)  # By agent.
    private: int = 0  # Of a past week's warnings.
    has_begun: bool = True  # False before the repo's first commit.

    def loaded_by(self, agent: str) -> int | None:
        """With no agent, the most that any loads."""
        return self.tokens.get(agent) if agent else max(self.tokens.values(), default=None)


UNKNOWN = Figures()
NOT_BEGUN = Figures(has_begun=False)

Past = Mapping[date, Figures]  # By the week's last day. A week that has not been looked at yet is left out.


@dataclass(frozen=True, slots=True)
class Point:
    day: date | None  # None for now.
    value: int | None
    unknown: int  # How many repos the value lacks.

    @property
    def label(self) -> str:
        return f"{self.day.day} {self.day:%b}" if self.day else "Now"

    @property
    def reading(self) -> str:
        if self.value is None:
            return "not known" if self.unknown else "no commits yet"
        return f"{'at least ' if self.unknown else ''}{self.value:,}"


@dataclass(frozen=True)
class Series:
    points: list[Point]  # The oldest first.
    change: str  # A sentence, or empty if no week can be compared with now.


@dataclass(frozen=True)
class Trend:
    warnings: Series
    tokens: Series


def past_weeks(today: date | None = None) -> list[date]:
    """The Sundays that ended them, the oldest first."""
    today = today or datetime.now(UTC).date()
    last = today - timedelta(days=today.isoweekday())
    return [last - timedelta(weeks=back) for back in reversed(range(WEEKS - 1))]


def unmeasured(pasts: Iterable[Past]) -> int:
    """How many repos have a week that has not been looked at yet."""
    wanted = set(past_weeks())
    return sum(not wanted <= past.keys() for past in pasts)


def shared_pasts(pasts: Mapping[str, Past]) -> dict[str, Past]:
    """Without private files' warnings, as an export's present is."""

    def shared(figures: Figures) -> Figures:
        return replace(figures, warnings=figures.warnings and figures.warnings - figures.private, private=0)

    return {key: {week: shared(figures) for week, figures in past.items()} for key, past in pasts.items()}


def figures_now(row: Row) -> Figures:
    tokens = {agent: count for agent in AGENT_NAMES if (count := row.tokens(agent)) is not None}
    return Figures(0 if row.standing is Standing.NO_MEMORY else row.findings, tokens)


def trend_of(rows: Sequence[Row], pasts: Mapping[str, Past], agent: str = "") -> Trend:
    """The sum of these repos. `pasts` is by their keys."""
    weeks = past_weeks()
    lines = [[*(pasts.get(row.key, {}).get(week, UNKNOWN) for week in weeks), figures_now(row)] for row in rows]
    return Trend(
        _series(lines, weeks, lambda one: one.warnings), _series(lines, weeks, lambda one: one.loaded_by(agent))
    )


def _series(lines: Sequence[Sequence[Figures]], weeks: Sequence[date], pick: Callable[[Figures], int | None]) -> Series:
    points, columns = [], []
    for at, day in enumerate([*weeks, None]):
        values = [pick(line[at]) for line in lines]
        known = [value for value in values if value is not None]
        begun = sum(line[at].has_begun for line in lines)
        points.append(Point(day, sum(known) if known else None, begun - len(known)))
        columns.append(values)
    return Series(points, _change(points, columns))


def _change(points: Sequence[Point], columns: Sequence[Sequence[int | None]]) -> str:
    """Like is compared with like, or a repo that joins would pass for growth. The week with the most repos is used."""
    steps = [
        [now - then for then, now in zip(column, columns[-1], strict=True) if then is not None and now is not None]
        for column in columns[:-1]
    ]
    point, compared = max(zip(points, steps, strict=False), key=lambda pair: len(pair[1]), default=(points[-1], []))
    if not compared:
        return ""
    difference, repos = sum(compared), len(columns[-1])
    direction = f"{'Up' if difference > 0 else 'Down'} {abs(difference):,} since" if difference else "The same as on"
    among = f", in the {len(compared):,} of {repos:,} repos that can be compared" if len(compared) < repos else ""
    return f"{direction} {point.label}{among}."
