"""Counts of a file's lines or a folder's files that are clearly off."""

import re
from collections.abc import Iterator

from archivist.audit.commit_log import CommitLog
from archivist.audit.finding import WORK_TREE, Finding, Fix, Severity
from archivist.audit.subject import Rule, Subject
from archivist.audit.values.counts import Count
from archivist.audit.values.lines import Replacement, drafts_of
from archivist.audit.values.recounting import Drift, drifted_counts

_ID = "stale-count"
_EXPLANATION = """\
Finds a count that was right when it was written, and is now clearly off. An agent takes it for the size of the job, or
for a sign that it has seen everything.

    - `src/events.ts` (359 lines) handles events.

It recounts a file's lines, a folder's files, and the things that a folder is named for, as in "12 commands" or "(12)"
beside `commands/`. A table's column may be headed "Lines" or "Files". The path must be on the same line.

Clearly off means by a fifth, or by 30% for a rough count such as "~400", and by at least 25 lines or 2 files. The
warning names the change that took it that far.

It leaves alone limits such as "under 500 lines", a "50+" that still holds, samples, change logs, and a count that was
never right.

One fix renews the number. The other drops it, so that it cannot go stale again.
"""


def _check(subject: Subject) -> Iterator[Finding]:
    drifts = list(drifted_counts(subject))
    named = subject.derived(CommitLog).causes({drift.commit for drift in drifts} - {""})
    causes = {cause.commit: cause for cause in (WORK_TREE, *named)}
    for drift in drifts:
        count, line, cause = drift.count, drift.count.line, causes[drift.commit]
        place = drift.place if count.is_of_lines else f"{drift.place}/"
        options = (
            (f"Say {_renewed(drift)} {count.noun}".strip(), _renewal(drift)),
            ("Drop the count", _removal(count)),
        )
        fixes = [Fix(title, (*drafts_of([edit]).values(),)) for title, edit in options if edit and line.passage]
        yield Finding(
            _ID,
            Severity.WARNING,
            line.path,
            line.number,
            f"This says {count.found[0]}, but `{place}` now has {drift.now:,}.",
            f"It had {drift.then:,} when this was written. The count went clearly off {cause.when}.",
            about=place,
            fixes=tuple(fixes),
            advice="" if fixes else "Renew the number by hand, or drop it.",
            cause=cause,
        )


def _renewed(drift: Drift) -> str:
    """As rough as the old number was."""
    count, number = drift.count, drift.now
    if count.is_rough:
        step = 10 ** max(len(str(number)) - 2, 0)
        number = (number if count.found["plus"] else number + step // 2) // step * step
    is_ungrouped = count.found["number"].isdigit() and count.number > 999
    return str(number) if is_ungrouped else f"{number:,}"


def _renewal(drift: Drift) -> Replacement | None:
    count = drift.count
    is_outcome = count.line.text[: count.found.start()].endswith(" to ")  # "Cut to 400 lines" tells of a deed.
    if is_outcome or not drift.is_certain or drift.now < 2:
        return None
    return Replacement(count.line, *count.found.span("number"), _renewed(drift))


def _removal(count: Count) -> Replacement | None:
    """Only where what is left still reads well."""
    line, (start, end) = count.line, count.found.span()
    before, after = line.text[:start], line.text[end:]
    if (opening := re.search(r" ?[(（](?:\w+ to )?$", before)) and after.startswith((")", "）")):
        return Replacement(line, opening.start(), end + 1, "")
    if before.endswith(", ") and re.match(r"[,)]|$", after):
        return Replacement(line, start - 2, end, "")
    if before.endswith("(") and after.startswith(", "):
        return Replacement(line, start, end + 2, "")
    if count.found["things"] and re.search(r"(?:[#:|—–-]|\b(?:all|the)) $", before, re.I):
        return Replacement(line, start, count.found.start("things"), "") if count.found["things"] != "files" else None
    return None


RULE = Rule(_ID, "A count of lines or files that is now clearly off", _EXPLANATION, _check)
