"""What the digest, and the note about waiting proposals, say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from archivist.audit.finding import Result
from archivist.audit.owners import label
from archivist.compare.display import counted, some_of
from archivist.features.overview.digest.gathering import News
from archivist.features.overview.digest.markup import Message, Section, code
from archivist.features.overview.exports.privacy import diagnosis
from archivist.features.overview.trends.series import Past, Series, shared_pasts, trend_of

TITLE = "Memory digest"
MOST_IN_A_FILE = 30  # Of one section's lines.

Found = tuple[News, Result]


def digest(news: Sequence[News], pasts: Mapping[str, Past], since: datetime, most: int = MOST_IN_A_FILE) -> Message:
    new = sorted(((one, result) for one in news for result in one.new), key=lambda found: found[1].rank[0])
    fixed = [(one, result) for one in news for result in one.fixed]
    older = sorted(
        ((one, result) for one in news for result in one.still_open), key=lambda found: found[1].since or "~"
    )
    trend = trend_of([one.row for one in news], shared_pasts(pasts))
    sections = {
        "New": _findings(new),
        "Fixed": _findings(fixed, is_open=False),
        "Who should act": _owners(new, older),
        "Still open": _findings(older),
        "Trend": [_weeks("Warnings", trend.warnings), _weeks("Always-loaded tokens", trend.tokens)],
        "Not checked in full": [f"{code(one.row.repo.name)}: {one.gap}" for one in news if one.gap],
    }
    waiting = _waiting({one.row.repo.name: one.waiting for one in news})
    return Message(
        f"{TITLE}, {since.astimezone(UTC):%Y-%m-%d} to {datetime.now(UTC):%Y-%m-%d}",
        " ".join(filter(None, [_summary(news, len(new), len(fixed), len(older)), waiting])),
        [Section(title, _cut(items, most)) for title, items in sections.items() if items],
    )


def note(waiting: Mapping[str, int]) -> Message:
    """Given the number of proposals by each repo's name. It quotes none of them."""
    return Message("", _waiting(waiting))


def _summary(news: Sequence[News], new: int, fixed: int, older: int) -> str:
    compared, repos = sum(one.is_compared for one in news), counted(len(news), "repo")
    if not compared:
        known = f" {counted(older, 'warning is', 'warnings are')} open." if older else ""
        return f"What is new or fixed in {repos} is not known.{known}"
    rest = len(news) - compared
    lacking = f" What is new or fixed is not known for {rest:,} of them." if rest else ""
    return f"Errors and warnings in {repos}: {new:,} new, {fixed:,} fixed, {older:,} still open.{lacking}"


def _waiting(counts: Mapping[str, int]) -> str:
    repos = sorted((name for name in counts if counts[name]), key=lambda name: -counts[name])
    places = [code(name) + (f" ({counts[name]:,})" if repos[1:] else "") for name in repos]
    total = counted(sum(counts.values()), "proposal waits", "proposals wait")
    return f"{total} for review, in {some_of(places, 5)}." if repos else ""


def _findings(found: Sequence[Found], is_open: bool = True) -> list[str]:
    """One line stands for a rule's findings in a file, or one rename could fill the digest."""
    alike = defaultdict[object, list[Found]](list)
    for news, result in found:
        alike[news.row.key, result.finding.path, result.finding.rule, is_open and result.owners].append((news, result))
    return [_finding(*first, len(others), is_open) for first, *others in alike.values()]


def _finding(news: News, result: Result, others: int, is_open: bool) -> str:
    finding, repo = result.finding, news.row.repo
    place = f"{code(repo.name)} {code(f'{finding.path}:{finding.line}', 100)}"
    details = [finding.rule, *([result.since and f"since {result.since}", _named(result.owners)] if is_open else [])]
    message = code(diagnosis(finding.message, repo, by_name=True), 180)
    more = f" and {others:,} more in this file" if others else ""
    return f"{place} ({', '.join(filter(None, details))}): {message}{more}"


def _named(owners: Iterable[str]) -> str:
    return some_of([code(label(owner), 40) for owner in owners], 2)


def _owners(new: Sequence[Found], older: Sequence[Found]) -> list[str]:
    """The most new findings first, and those without an owner last."""
    repos, fresh = defaultdict[str, list[str]](list), defaultdict[str, int](int)
    for at, (news, result) in enumerate([*new, *older]):
        for owner in {*map(label, result.owners)} or {""}:
            repos[owner].append(news.row.repo.name)
            fresh[owner] += at < len(new)
    lines = []
    for owner in sorted(repos, key=lambda owner: (not owner, -fresh[owner], -len(repos[owner]), owner)):
        share = f" ({fresh[owner]:,} new)" if fresh[owner] else ""
        places = some_of([*map(code, dict.fromkeys(repos[owner]))])
        lines.append(f"{code(owner) if owner else 'No owner'}: {len(repos[owner]):,} open{share}, in {places}")
    return lines


def _weeks(title: str, series: Series) -> str:
    points = [point for point in series.points if point.value is not None or point.unknown] or series.points[-1:]
    if not series.change:
        return f"{title}: {points[-1].reading} now, with no earlier week to compare."
    figures = " → ".join("?" if one.value is None else f"{'≥' * bool(one.unknown)}{one.value:,}" for one in points)
    return f"{title} by week, from {points[0].label}: {figures}. {series.change}"


def _cut(items: list[str], most: int) -> list[str]:
    return [*items[:most], f"And {counted(len(items) - most, 'more line')}."] if items[most:] else items
