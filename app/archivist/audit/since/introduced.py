"""Narrowing an audit to the faults that were not there at a commit."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from archivist.audit.finding import Finding, Location, Report, Result
from archivist.audit.runner import run_in_full
from archivist.audit.since.matching import unmatched
from archivist.audit.since.states import subject_at
from archivist.audit.subject import Subject
from archivist.base import git
from archivist.base.encoding import split_lines
from archivist.compare.secrets import mask


def introduced_since(starts: Sequence[str], subject: Subject, report: Report) -> Report:
    """Only what none of these commits had. `report` is not summarised yet."""
    fresh = report.results
    for start in starts:
        fresh, error = new_since(start, subject, report.results, fresh) if fresh else ((), "")
        report = replace(report, error=report.error or error)
    return replace(report, results=fresh)


def new_since(
    start: str, subject: Subject, results: Sequence[Result], asked: Sequence[Result]
) -> tuple[tuple[Result, ...], str]:
    """A recent cause proves nothing, since the entry may have been wrong before in another way. So audit `start`."""
    is_old, dated = _lines_at(start, subject, asked), _with_old_causes(start, subject, asked)
    doubtful = [one for one in asked if not (one.key in dated and all(map(is_old, _places(one.finding))))]
    if not doubtful:
        return (), ""
    rules = {result.finding.rule for result in doubtful}
    renames = {old: new for old, new in renames_since(start, subject.tree.root).items() if subject.memory.file(new)}
    with subject_at(start, subject, renames) as then:
        earlier = run_in_full(_narrowed(then, doubtful), sorted(rules), with_fixes=False)
    new = {result.key for result in unmatched(results, earlier.results, renames)}
    fresh = (_at_new_line(one, is_old) if one.key in dated else one for one in doubtful if one.key in new)
    return tuple(fresh), earlier.error


def _narrowed(then: Subject, results: Sequence[Result]) -> Subject:
    """A fault with a cause lies between one entry and the code, so entries that share no word with it can be left."""
    words = [re.findall(r"[^\W_]+", result.finding.about.lower()) for result in results]
    if not all(words) or not all(result.finding.cause for result in results):
        return then
    wanted, texts = {word for its in words for word in its}, {result.text for result in results}
    return then.with_passages(
        passage
        for passage in then.passages
        if passage.entry.text in texts or any(map(passage.entry.text.lower().__contains__, wanted))
    )


def _lines_at(start: str, subject: Subject, results: Sequence[Result]) -> Callable[[Location], bool]:
    """Tells whether `start` had a line of one of these faults."""
    paths = {place.path for result in results if result.finding.cause for place in _places(result.finding)}
    blobs = git.read_blobs(subject.tree.root, [start], paths)

    @cache
    def old_lines(path: str) -> set[int]:
        file = subject.memory.file(path)
        lines = [line.strip() for line in file.document.lines] if file else []
        then = Counter(map(str.strip, split_lines(blobs.get((start, path), b"").decode("utf-8-sig", "replace"))))
        added = Counter(lines) - then
        return {number for number, line in enumerate(lines, 1) if line not in added}

    return lambda place: place.line in old_lines(place.path)


def _with_old_causes(start: str, subject: Subject, results: Sequence[Result]) -> set[str]:
    """The keys of those whose cause came before `start`."""
    root, dated = subject.tree.root, [(result, cause) for result in results if (cause := result.finding.cause)]
    if not dated:
        return set()
    recent = {"", *git.run(root, "rev-list", f"{start}..{subject.tree.head}").decode().split()}
    # A path that went long ago may have passed as shorthand for a namesake until now.
    gone = git.split_paths(git.run(root, "ls-tree", "-r", "-t", "-z", "--name-only", start))
    lost_names = {posixpath.basename(path) for path in set(gone) - subject.tree.files - subject.tree.folders}
    return {
        result.key
        for result, cause in dated
        if cause.commit not in recent and posixpath.basename(result.finding.about) not in lost_names
    }


def _at_new_line(result: Result, is_old: Callable[[Location], bool]) -> Result:
    """An old fault that has spread is shown at the mention that is new."""
    finding = result.finding
    own = Location(finding.path, finding.line, result.text)
    new = next((other for other in finding.related if other.path == own.path and not is_old(other)), None)
    if new is None or not is_old(own):
        return result
    related = (own, *(other for other in finding.related if other != new))
    return replace(result, finding=replace(finding, line=new.line, related=related), text=mask(new.text), edit=None)


def _places(finding: Finding) -> tuple[Location, ...]:
    return Location(finding.path, finding.line), *finding.related


def renames_since(start: str, root: Path) -> dict[str, str]:
    """As far as git can tell: the old path to the new."""
    listing = ("diff-index", "--cached", "-z", "--name-status", "-M", "-l1000", "--diff-filter=R", start)
    fields = git.split_paths(git.attempt(root, *listing)[0])
    return dict(zip(fields[1::3], fields[2::3], strict=False))
