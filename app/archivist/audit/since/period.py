"""What became of a repo's findings over a period: which are new, which were fixed, and which are still open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from archivist.audit.attribution import attributed
from archivist.audit.finding import Finding, Report, Result, Severity
from archivist.audit.since.dates import Start, start_at
from archivist.audit.since.introduced import new_since, renames_since
from archivist.audit.since.matching import gone, unmatched
from archivist.audit.since.past import Past, audit_at
from archivist.audit.since.states import maybe_edited
from archivist.audit.subject import open_subject
from archivist.audit.tree import Tree
from archivist.base import world
from archivist.base.config import Settings, glob_matcher, load_settings
from archivist.base.errors import ArchivistError


@dataclass(frozen=True)
class Period:
    """Hints are among its findings, and dismissed ones are not."""

    start: Start = field(default_factory=Start)
    new: tuple[Result, ...] = ()
    still_open: tuple[Result, ...] = ()
    fixed: tuple[Result, ...] = ()  # As they were at the start.
    error: str = ""  # Why nothing is known.

    @property
    def note(self) -> str:
        return self.start.note

    @property
    def counts(self) -> tuple[int, ...]:
        """Of errors and warnings: new, fixed and still open."""
        kinds = (self.new, self.fixed, self.still_open)
        return tuple(sum(one.finding.severity is not Severity.HINT for one in some) for some in kinds)


def period_since(moment: datetime, now: Report, home: Path | None = None) -> Period:
    """Never raises for a bad repo. `home` is the one with which `now` was audited."""
    tree = Tree(now.root)
    if now.error or not tree.has_git:
        return Period(error=now.error or "It has no git history.")
    try:
        start = start_at(tree, moment)
        return _compared(start, tree, now, home) if start.commit else Period(start, tuple(now.open))
    except ArchivistError as error:
        return Period(error=str(error))


def _compared(start: Start, tree: Tree, now: Report, home: Path | None) -> Period:
    past = audit_at(tree.root, start.commit)
    if past.report.error:
        return Period(start, error=past.report.error)
    earlier, renames = past.results, renames_since(start.commit, tree.root)
    fresh = unmatched(now.results, earlier, renames)
    keys = {result.key for result in fresh}
    # These may rest on what no commit has, such as an ignored file or an agent's settings, and so be new every week.
    warnings = (one for one in fresh if one.finding.severity is not Severity.HINT)
    if doubtful := [one for one in warnings if not one.finding.cause or one.finding.path not in tree.files]:
        confirmed, error = new_since(start.commit, open_subject(tree.root, home), now.results, doubtful)
        if error:
            return Period(start, error=error)
        keys -= {one.key for one in doubtful} - {one.key for one in confirmed}
    new, old = (tuple(one for one in now.open if (one.key in keys) == is_new) for is_new in (True, False))
    return Period(start, new, old, _fixed(past, tree, now.results, renames))


def with_fixed(commit: str, tree: Tree, now: Report, selected: Sequence[str]) -> Report:
    """`now` has every finding, and not only the new ones."""
    if now.error:  # A rule that failed has fixed nothing.
        return now
    past = audit_at(tree.root, commit, selected)
    if past.report.error:
        return replace(now, unchecked=(*now.unchecked, f"What was fixed. {past.report.error}"))
    return replace(now, fixed=_fixed(past, tree, now.results, renames_since(commit, tree.root), selected))


def _fixed(
    past: Past, tree: Tree, now: Sequence[Result], renames: dict[str, str], selected: Sequence[str] = ()
) -> tuple[Result, ...]:
    """Not what is only out of sight: dismissed, in a summary, or left out by the settings or a sparse checkout."""
    settings = Settings()
    with suppress(ArchivistError):  # The audit reports bad settings, and leaves nothing out then.
        settings = load_settings(tree.root)
    is_excluded = glob_matcher(settings.exclude)
    unread = {result.finding.path for result in now if result.finding.rule == "unreadable-file"}
    summed_up = {_kind(result.finding) for result in now}
    summaries = {_kind(one.finding.crowd.summary) for one in past.crowded_out if one.finding.crowd}

    def is_out_of_sight(result: Result) -> bool:
        found = result.finding
        if _kind(found) in summaries or (found.crowd and _kind(found.crowd.summary) in summed_up):
            return True
        is_ignored = not selected and found.rule in settings.ignored_rules
        is_sparse = found.path in tree.files and not world.lexists(tree.root / found.path)
        return is_ignored or is_sparse or is_excluded(found.path) or found.path in unread

    mended = [one for one in gone(past.results, now, renames) if one.dismissed is None]
    mended = _not_only_here([one for one in mended if not is_out_of_sight(one)], tree, renames)
    return attributed(mended, Tree(tree.root, past.commit), tree)


def _not_only_here(mended: list[Result], tree: Tree, renames: dict[str, str]) -> list[Result]:
    """Less those that a fresh clone still has, though their files are committed: a local setting only hides them."""
    doubtful = [one for one in mended if not one.finding.cause and one.finding.path in tree.files]
    if not doubtful or not tree.head:
        return mended
    edited = maybe_edited(tree.head, tree.root)
    if not (doubtful := [one for one in doubtful if edited.isdisjoint(_paths(one))]):
        return mended
    latest = audit_at(tree.root, tree.head, sorted({one.finding.rule for one in doubtful}))
    standing = {one.key for one in doubtful} - {one.key for one in gone(mended, latest.results, renames)}
    return [one for one in mended if one.key not in standing]


def _kind(finding: Finding) -> tuple[str, str]:
    return finding.rule, finding.about


def _paths(result: Result) -> list[str]:
    return [result.finding.path, *(other.path for other in result.finding.related)]
