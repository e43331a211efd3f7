"""Running an audit from the terminal, and drawing it for a person or for GitHub Actions."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from archivist.audit.causes import Group, Proof, by_cause, proof_of
from archivist.audit.finding import Excerpt, Finding, Location, Report, Result, Severity, Tally
from archivist.audit.formats import full_message
from archivist.audit.owners import label
from archivist.audit.runs import AuditOptions, audit_repos
from archivist.base.errors import ArchivistError
from archivist.compare.diff import diff_texts
from archivist.compare.display import counted, quote, shown
from archivist.memory.repos import find_repos
from archivist.review.local import resolve_folder
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.options import current_repo, invocation, settled
from archivist.ui.terminal.output import say, styled, write

SEVERITY_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.HINT: "cyan"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.HINT: "notice"}
_MOST_ANNOTATIONS = 10
_MOST_RELATED = 5
_MOST_DIFF_LINES = 12


def print_reports(reports: Sequence[Report], least: Severity, suggest_proposing: bool) -> None:
    for report in reports:
        listed = [result for result in report.open if result.finding.severity.reaches(least)]
        fixed = [result for result in report.fixed if result.finding.severity.reaches(least)]
        if len(reports) > 1 and (listed or fixed or report.unchecked or report.inactive or report.tallies):
            say(f"== {report.root}", bold=True)
        for group in by_cause(listed):
            _print_group(group)
            say()
        _print_fixed(fixed)
        _print_tallies(report.tallies)
        for note in report.unchecked:
            write(f"{styled('Not checked:', 'yellow')} {styled(note)}")
        if report.inactive:
            say(report.inactive_note, dim=True)
        if report.unchecked or report.inactive:
            say()
    if audited := [report for report in reports if report.files or not report.error]:
        _print_summary(audited, least, suggest_proposing)


def _print_fixed(results: Sequence[Result]) -> None:
    for finding in (result.finding for result in results):
        place = f"{finding.path}:{finding.line}: {finding.rule}"
        write(f"{styled('Fixed', 'green', bold=True)} {styled(place)}  {styled(finding.message, dim=True)}")
    if results:
        say()


def _print_tallies(tallies: Sequence[Tally]) -> None:
    for tally in tallies:
        say(tally.sentence, dim=not tally.is_change)
    print_removed([*dict.fromkeys(place for tally in tallies for place in tally.removed)], _MOST_RELATED)
    if any(tally.is_change for tally in tallies):
        say("To see each rule: archivist context --agent AGENT --since REF", dim=True)
    if tallies:
        say()


def print_removed(places: Sequence[Location], most: int) -> None:
    for place in places[:most]:
        write(
            f"{styled('Removed', 'red', bold=True)}   {styled(f'{place.path}:{place.line}  {quote(place.text, 100)}')}"
        )
    if rest := places[most:]:
        say(f"{' ' * 10}and {len(rest):,} more", dim=True)


def _print_group(group: Group) -> None:
    if cause := group.cause:
        culprit = f"{cause.commit[:7]} {quote(cause.subject, 100)} ({cause.date})" if cause.commit else ""
        say(f"{culprit or 'A change that is not committed yet'} broke {counted(group.lines, 'line')}:", bold=True)
    proven: set[Proof] = set()
    for result in group.results:
        proof = proof_of(result.finding) if cause else result.finding.further_evidence
        _print_result(result, "" if proof in proven else proof)
        proven.add(proof)


def _print_excerpt(excerpt: Excerpt) -> None:
    say(f"{INDENT}In {excerpt.path}" + (f":{excerpt.line}" if excerpt.line else ""), dim=True)
    for line in (line for line in excerpt.before if line not in excerpt.after):
        say(f"{INDENT}- {line.strip()[:110]}", "red")
    for line in (line for line in excerpt.after if line not in excerpt.before):
        say(f"{INDENT}+ {line.strip()[:110]}", "green")


def _print_result(result: Result, proof: Proof) -> None:
    finding = replace(result.finding, evidence=proof if isinstance(proof, str) else "")
    severity = styled(f"{finding.severity} {finding.rule}", SEVERITY_COLOURS[finding.severity], bold=True)
    tail = "  ".join(filter(None, (result.key, ", ".join(map(label, result.owners)))))
    write(f"{styled(f'{finding.path}:{finding.line}:', bold=True)} {severity}  {styled(tail, dim=True)}")
    say(f"{INDENT}{finding.message}")
    if finding.related and result.text:
        say(f"{INDENT}Here: {quote(result.text, 100)}")
    print_grounds(finding)
    if isinstance(proof, Excerpt):
        _print_excerpt(proof)
    if finding.compared:
        lines = [line for hunk in diff_texts(*finding.compared, context=0) for line in hunk]
        for line in lines[:_MOST_DIFF_LINES]:
            say(f"{INDENT}{line.sign} {line.text[:110]}", "red" if line.sign == "-" else "green")
        if len(lines) > _MOST_DIFF_LINES:
            say(f"{INDENT}and {counted(len(lines) - _MOST_DIFF_LINES, 'more line')}", dim=True)
    if finding.remedy:
        say(f"{INDENT}{finding.remedy}", "green" if finding.default_fix else None)


def print_grounds(finding: Finding, indent: str = INDENT) -> None:
    for other in finding.related[:_MOST_RELATED]:
        place = "Proposed with it" if other.is_proposed else f"{other.path}:{other.line}"
        say(f"{indent}{place}" + (f": {quote(other.text, 100)}" if other.text else ""))
    if len(finding.related) > _MOST_RELATED:
        say(f"{indent}and {len(finding.related) - _MOST_RELATED} more", dim=True)
    if finding.further_evidence:
        say(f"{indent}{finding.further_evidence}", dim=True)


def _print_summary(reports: Sequence[Report], least: Severity, suggest_proposing: bool) -> None:
    found = [result.finding for report in reports for result in report.open]
    counts = Counter(finding.severity for finding in found)
    tally = ", ".join(counted(counts[severity], severity) for severity in Severity if counts[severity])
    scope = f"{counted(sum(report.entries for report in reports), 'entry', 'entries')} in "
    scope += counted(sum(report.files for report in reports), "memory file")
    scope += f" of {counted(len(reports), 'repo')}" if len(reports) > 1 else ""
    dismissed = sum(len(report.results) - len(report.open) for report in reports)
    is_partial = any(report.unchecked or report.error for report in reports)
    since = next((report.since for report in reports if report.since), "")
    clean = ("nothing new" if since else "nothing found") + (" in what could be checked" if is_partial else "")
    say(f"Checked {scope}: {tally or clean}" + (f"; {dismissed} dismissed." if dismissed else "."), bold=True)
    fixed = sum(result.finding.severity.reaches(least) for report in reports for result in report.fixed)
    if since:
        new = sum(finding.severity.reaches(least) for finding in found)
        say(f"Since {since[:16].replace('T', ' ')}: {new:,} new, {fixed:,} fixed. Older findings are not listed.")
    if others := sum(report.of_others for report in reports):
        say(f"Left out {counted(others, 'finding')} with another owner, or none.")
    if counts[Severity.HINT] and least is not Severity.HINT:
        say("Hints are guesses. To list them, add --hints.")
    if suggest_proposing and any(finding.default_fix and finding.severity is not Severity.HINT for finding in found):
        say(
            "To review the fixes, add --propose or run `archivist serve`. To learn about a rule: archivist explain RULE"
        )


def print_annotations(reports: Sequence[Report], least: Severity) -> None:
    levels = Counter(result.finding.severity for report in reports for result in report.open)
    if any(count > _MOST_ANNOTATIONS for level, count in levels.items() if level.reaches(least)):
        write(f"::notice::GitHub shows only {_MOST_ANNOTATIONS} annotations of each level. The job's log has them all.")
    for report in reports:
        # GitHub wants paths from the workspace, which is where the command runs.
        base = report.root.relative_to(Path.cwd()) if report.root.is_relative_to(Path.cwd()) else Path()
        for result in report.open:
            finding = result.finding
            if finding.severity.reaches(least):
                file = _escaped((base / finding.path).as_posix()).replace(":", "%3A").replace(",", "%2C")
                place = f"file={file},line={finding.line},title={finding.rule}"
                write(f"::{_GITHUB_LEVELS[finding.severity]} {place}::{_escaped(full_message(result))}")
        for tally in (tally for tally in report.tallies if tally.is_change):
            write(f"::notice title=What agents load::{tally.sentence}")
        for note in report.unchecked:
            write(f"::notice title=Not checked::{_escaped(note)}")
        if report.inactive:
            write(f"::notice::{_escaped(report.inactive_note)}")


def _escaped(text: str) -> str:
    """A line break would let a repo's text issue workflow commands of its own."""
    return shown(text).replace("%", "%25").replace("\n", "%0A")


def find_roots(paths: Sequence[str]) -> tuple[list[Path], list[Report]]:
    """The repos, and a failed report for each path that is no folder."""
    paths = [*filter(None, [invocation().repo]), *paths] or [str(current_repo())]
    roots: list[Path] = []
    missing = []
    for path in paths:
        try:
            roots += map(settled, find_repos(resolve_folder(path)))
        except ArchivistError as error:
            missing.append(Report(Path(path).absolute(), error=str(error)))
    return list(dict.fromkeys(roots)), missing


def audit_with_progress(roots: Sequence[Path], options: AuditOptions) -> Iterator[Report]:
    reports, total = audit_repos(roots, options), len(roots)
    if total < 2 or not sys.stderr.isatty():
        yield from reports
        return
    from rich.console import Console
    from rich.progress import Progress

    # Drawn by hand and not from a thread, since the workers are forked meanwhile.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task(f"Auditing {counted(total, 'repo')}", total=total)
        progress.refresh()
        for report in reports:
            progress.update(task, advance=1, refresh=True)
            yield report
