"""The comment on a pull request: what its branch broke in memory, the fixes, and what it did to each agent."""

from collections.abc import Iterator, Sequence
from itertools import islice

from archivist.audit.causes import by_cause
from archivist.audit.finding import Fix, Report, Result, Severity, Tally
from archivist.compare.display import counted, shown
from archivist.features.forges import ci
from archivist.features.forges.markdown import LONGEST_BODY, code, diff_block, fitting, text
from archivist.review.plan import Edit, Reader
from archivist.review.preview import preview

MARKER = "<!-- archivist:audit -->"
_MOST_FINDINGS, _UNFOLDED = 50, 5
_MOST_DIFF_LINES = 40
_MOST_LISTED = 10
_LONGEST_LINE = 500
_HOW_TO_FIX = (
    "To review the fixes, run `archivist serve` on this branch. "
    "If a finding is wrong, `archivist dismiss KEY --reason TEXT` sets it aside."
)


def keep_comment(reports: Sequence[Report], least: Severity, body: str) -> None:
    """One that is there already is corrected, even when there is no longer anything to say."""
    forge, number = ci.pull_request_of_job()
    is_news = any(_listed(report, least) or any(one.is_change for one in report.tallies) for report in reports)
    forge.keep_comment(number, MARKER, body, may_post=is_news)


def comment_on(reports: Sequence[Report], least: Severity) -> str:
    """The reports must hold nothing private."""
    named = [(f"{report.root.name}/" if reports[1:] else "", report) for report in reports]
    count = sum(len(_listed(report, least)) for report in reports)
    effects = fitting([block for prefix, report in named for block in _effects(prefix, report)], LONGEST_BODY // 3)
    drawn = (block for prefix, report in named for block in _findings(prefix, report, least))
    blocks = fitting([*islice(drawn, _MOST_FINDINGS)], LONGEST_BODY - sum(map(len, effects)))
    first, rest = blocks[:_UNFOLDED], blocks[_UNFOLDED:]
    rest += [f"And {count - len(blocks):,} more, which the job's log lists."] if count > len(blocks) else []
    folded = [f"<details><summary>{count - len(first):,} more</summary>", *rest, "</details>"] if rest else []
    footer = [_HOW_TO_FIX] if count else []
    return "\n\n".join([f"### Archivist: {_verdict(reports, count)}", *first, *folded, *effects, *footer])


def _listed(report: Report, least: Severity) -> list[Result]:
    return [result for result in report.open if result.finding.severity.reaches(least)]


def _verdict(reports: Sequence[Report], findings: int) -> str:
    if findings:
        return f"this branch brings {counted(findings, 'finding')} into agents' memory"
    if any(report.error for report in reports):
        return "the audit could not run in full"
    is_partial = any(report.unchecked for report in reports)
    return f"this branch breaks nothing in agents' memory{' that could be checked' if is_partial else ''}"


def _findings(prefix: str, report: Report, least: Severity) -> Iterator[str]:
    """A block for each. One rename can break many lines, so a cause, its evidence and a diff are each given once."""
    read, said = Reader(report.root), set[str]()

    def once(part: str) -> str:
        is_new = part not in said
        said.add(part)
        return part if is_new else ""

    title = ""
    for group in by_cause(_listed(report, least)):
        cause, before = group.cause, title
        title = f"#### Broken by {cause.commit[:7]}, “{text(cause.subject, 100)}”" if cause and cause.commit else ""
        heading = title or ("#### Other findings" if before else "")
        for result in sorted(group.results, key=lambda result: not result.finding.default_fix):
            finding = result.finding
            evidence = finding.evidence.replace(f" {cause.when}", "") if cause else finding.evidence
            place = code(f"{prefix}{finding.path}:{finding.line}")
            lines = [
                f"**{finding.severity.capitalize()}** in {place}: {text(finding.message)}",
                evidence and once(f"Evidence: {text(evidence)}"),
                finding.remedy and text(finding.remedy if finding.fixes else f"Advice: {finding.advice}"),
                f"<sub>{code(finding.rule)} {code(result.key)}</sub>",
            ]
            diff = _diff(prefix, read, finding.default_fix) if finding.default_fix else []
            parts = [heading, "  \n".join(filter(None, lines)), once(diff_block(diff)) if diff else ""]
            yield "\n\n".join(filter(None, parts))
            heading = ""


def _diff(prefix: str, read: Reader, fix: Fix) -> list[str]:
    """Without context, which could hold part of a secret that spans lines, and so escape the mask."""
    lines = []
    for file in preview(read, [Edit(draft) for draft in fix.drafts]).diffs:
        for hunk in file.hunks:
            changed = [line for line in hunk if line.sign != " "]
            lines.append(shown(f"@@ {prefix}{file.path}:{changed[0].old_number or changed[0].new_number} @@"))
            for sign in "-+":
                side = [line.text.rstrip("\r\n") for line in changed if line.sign == sign]
                lines += [f"{sign}{line}" for line in shown("\n".join(side)).split("\n")] if side else []
    kept = [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines[:_MOST_DIFF_LINES]]
    return [*kept, f"@@ and {counted(len(lines) - len(kept), 'more line')} @@"] if lines[len(kept) :] else kept


def _effects(prefix: str, report: Report) -> Iterator[str]:
    if report.error:
        yield f"The audit of {code(report.root.name)} could not run in full. The job's log says why."
    if changed := [tally for tally in report.tallies if tally.is_change]:
        yield f"#### What agents load{f' in {code(report.root.name)}' if prefix else ''}"
        yield "\n".join(["| Agent | Tokens always loaded | Rules |", "|---|---|---|", *map(_row, changed)])
    removed = dict.fromkeys(place for tally in changed for place in tally.removed)
    yield from _list("Removed:", [f"{code(f'{one.path}:{one.line}')} {text(one.text, 200)}" for one in removed])
    yield from _list("Not checked:", [f"“{text(note)}”" for note in report.unchecked])


def _row(tally: Tally) -> str:
    growth = tally.tokens_after - tally.tokens_before
    rules = ", ".join(f"{count:,} {what}" for what, count in tally.counts.items() if count)
    tokens = f"{tally.tokens_after:,} ({f'{growth:+,}' if growth else 'as before'})"
    return f"| {tally.name} | {tokens} | {rules or 'no change'} |"


def _list(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        more = [f"and {len(items) - _MOST_LISTED:,} more"] if items[_MOST_LISTED:] else []
        yield "\n".join([title, *(f"- {item}" for item in (*items[:_MOST_LISTED], *more))])
