"""Defaults, ports, limits and versions whose defining line has changed."""

from collections import defaultdict
from collections.abc import Iterator

from archivist.audit.excerpts import excerpt
from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.subject import Rule, Subject
from archivist.audit.values.changed import Stale, stale_values
from archivist.audit.values.mending import mentions_renewed, new_value
from archivist.audit.values.ties import Tie, key_meant
from archivist.audit.values.versions import refuted_versions

_ID = "stale-value"
_MOST_CARRIERS = 20  # Of one fix. Each carries all of its drafts.
_EXPLANATION = """\
Finds a default, port, limit or version that memory states, and that the code has since changed. An agent believes the
old number, and builds on it or puts it back.

    - `HOLD_SECONDS` (default 900) is how long a seat stays reserved.

That is stale once a change turns `HOLD_SECONDS = 900` into `HOLD_SECONDS = 600`. The warning names the commit, or the
change in the work tree, and shows the line. The value must be tied to that line in one of these ways:

- The entry has the very name, or spells it out, as "line length" does `line-length`. A string or a switch counts where
  it is in backticks and is called the default.
- It is a port, and no source file has that number any more.
- It follows the name of a dependency or an image in a manifest.
- It was the project's own version, and the entry calls it current, or was renewed for an earlier release.

It leaves alone a value that any such line still holds, accounts of the past such as "since v1.2", minimums that still
hold, samples, and change logs. Tests and documents define nothing. The versions of runtimes and well-known libraries
belong to `stale-claim`. A dependency's version is a warning where it is listed, is said to be in use, or was renewed
before. In a skill it must have been renewed. Any other is a hint.

The fix brings the new value, in the entry's own unit, at every mention in the file. There is none for a heading, for
a version that comes with a condition, a reason or another version, or for a value beside a number that may hang on it.
"""


def _check(subject: Subject) -> Iterator[Finding]:
    groups = defaultdict(list)
    for stale in stale_values(subject):
        if not _is_stale_claim(subject, stale):
            groups[stale.claim.line.path, stale.now, stale.change.old.value].append(stale)
    for group in groups.values():
        drafts = mentions_renewed(subject, group)
        for index, stale in enumerate({stale.claim.line: stale for stale in group}.values()):
            passage = stale.claim.line.passage
            own = drafts.get(passage) if passage and stale.is_asserted and index < _MOST_CARRIERS else None
            others = (draft for draft in drafts.values() if draft is not own)
            yield _finding(subject, stale, Fix(f"Say {_said_now(stale)}", (own, *others)) if own else None)


def _is_stale_claim(subject: Subject, stale: Stale) -> bool:
    line = stale.claim.line
    doubts = refuted_versions(subject, line.passage) if line.passage and not line.is_code else ()
    name = stale.claim.neighbour.rpartition(" ")[2].lower()
    return any(doubt.about.lower().split()[-2] == name for doubt in doubts)


def _said_now(stale: Stale) -> str:
    new = new_value(stale.claim, stale)
    return _with_unit(stale, new) if new else stale.now.value


def _with_unit(stale: Stale, number: str) -> str:
    unit = stale.claim.unit
    return number + (stale.claim.after.partition(unit)[0] + unit if unit else "")


def _finding(subject: Subject, stale: Stale, fix: Fix | None) -> Finding:
    claim, change, now = stale.claim, stale.change, stale.now
    name = "the project's version" if stale.tie is Tie.RELEASE else f"`{key_meant(claim, now)}`"
    since = "" if now.value == change.new.value else f", and is {now.value} today"
    return Finding(
        _ID,
        Severity.WARNING if stale.is_asserted else Severity.HINT,
        claim.line.path,
        claim.line.number,
        f"This says {_with_unit(stale, claim.written)}, but {name} is now {_said_now(stale)}.",
        f"In {now.path} it went from {change.old.value} to {change.new.value} {change.cause.when}{since}.",
        about=f"{key_meant(claim, now)} {claim.value}",
        fixes=(fix,) if fix else (),
        advice="" if fix else f"Update it by hand, or point to {now.path} instead.",
        cause=change.cause,
        proof=excerpt(subject.tree.root, now.path, [change.old.text], [change.new.text], change.new.line),
    )


RULE = Rule(_ID, "A default, port, limit or version that the code has changed", _EXPLANATION, _check)
