"""What a rule reports, and what a whole audit comes to."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from archivist.base.json_types import Json
from archivist.compare.display import counted
from archivist.compare.secrets import mask
from archivist.review.draft import Draft

_MOST_PLACES = 8
_QUOTED_ENTRY = re.compile(r"\S+:\d+ says:? “[^“”]*”\.?")


# What a rule reports.


class Severity(StrEnum):
    """A guess is a hint."""

    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"

    def reaches(self, level: "Severity") -> bool:
        return self.rank <= level.rank

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int
    text: str = ""  # The entry there.
    is_proposed: bool = False  # Not in the file yet.


@dataclass(frozen=True, slots=True)
class Cause:
    """The change that broke an entry: a commit, or `WORK_TREE`."""

    commit: str = ""
    date: str = ""
    subject: str = ""  # With any secret masked.

    @property
    def when(self) -> str:
        return f"in {self.commit[:7]} on {self.date}" if self.commit else "in a change that is not committed yet"


WORK_TREE = Cause()


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The few lines of a cause's diff that prove a finding. Make one with `audit.excerpts.excerpt`."""

    path: str
    before: tuple[str, ...]
    after: tuple[str, ...]  # Lines that are in both show as context.
    line: int = 0  # Where `after` starts, if that is known.


@dataclass(frozen=True, slots=True)
class Fix:
    """A fix is a proposal: drafts that are accepted together, the one for the entry at fault first."""

    title: str  # In the imperative, such as "Use src/cart.ts".
    drafts: tuple[Draft, ...]
    safe: bool = False  # Mechanical and certain, so that it may be accepted in bulk.
    is_choice: bool = False  # It takes a side that only a person can take, so it is never the default.


@dataclass(frozen=True, slots=True)
class Crowd:
    """Findings of which a repo can have thousands. Past `limit` open ones, all but `kept` give way to a summary."""

    summary: "Finding"  # Its message holds `{count}`.
    limit: int
    kept: int


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    path: str  # The real file behind any symlink.
    line: int  # The very line at fault.
    message: str  # One sentence. Backticks mark code.
    evidence: str = ""
    # What tells this finding from another of the rule in the same entry, such as the missing path. It holds no line
    # number, date or count, because a dismissal is tied to it.
    about: str = ""
    related: tuple[Location, ...] = ()
    fixes: tuple[Fix, ...] = ()  # Alternatives, the best first.
    advice: str = ""  # What to do by hand, where no fix can do it.
    compared: tuple[str, str] | None = None  # Two texts to show as a diff.
    quoted: str = ""  # The line at fault, in a file that is not memory.
    crowd: Crowd | None = None
    cause: Cause | None = None
    proof: Excerpt | None = None  # Without one, as for a path that moved, `evidence` says what the cause did.

    @property
    def default_fix(self) -> Fix | None:
        return self.fixes[0] if self.fixes and not self.fixes[0].is_choice else None

    @property
    def remedy(self) -> str:
        """What to do, as one line."""
        titles = "; or ".join(fix.title for fix in self.fixes)
        return f"{'Fix' if self.default_fix else 'Choose'}: {titles}" if titles else self.advice

    @property
    def further_evidence(self) -> str:
        """The evidence less its quotes of related entries, for a display that shows those entries anyway."""
        return _QUOTED_ENTRY.sub("", self.evidence).strip() if self.related else self.evidence


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "message": mask(finding.message),
        "evidence": mask(finding.evidence),
        "related": [*map(location_json, finding.related)],
        "advice": mask(finding.advice),
    }


def location_json(location: Location) -> Json:
    return {"path": location.path, "line": location.line, "text": mask(location.text)}


# What an audit comes to. Apart from `runner`, so that showing a stored one loads no parser and no rule.


@dataclass(frozen=True, slots=True)
class Result:
    """A finding, with fixes that the engine will take."""

    finding: Finding
    key: str  # Unique in the repo. It outlives edits elsewhere, and changes with the entry.
    text: str  # The entry at fault, or failing that the line.
    edit: Draft | None = None  # For rewording that entry by hand.
    dismissed: str | None = None  # The team's reason.
    is_always_loaded: bool = False  # Its file is in every chat, so the fault does the most harm.
    owners: tuple[str, ...] = ()  # As CODEOWNERS names them, or else the breaking commit's `Name <address>`.
    since: str = ""  # The day of that commit, if there is one.
    is_mine: bool = False  # An owner is whoever works in this checkout. Never on a team's server.

    @property
    def owner(self) -> str:
        return " ".join(self.owners)

    @property
    def has_safe_fix(self) -> bool:
        finding = self.finding
        return bool(finding.fixes) and finding.fixes[0].safe and finding.severity.reaches(Severity.WARNING)

    @property
    def rank(self) -> tuple[int, int, str, int, str]:
        finding = self.finding
        effort = 0 if self.has_safe_fix else 1 if finding.fixes else 2
        return finding.severity.rank, effort, finding.path, finding.line, finding.rule


@dataclass(frozen=True, slots=True)
class Inactive:
    """A memory file that instructs no agent here, or that an installer owns."""

    path: str
    kind: str  # A fixture, a template, an archive or an installed file.
    place: str  # The folder that says so, or the file itself.


@dataclass(frozen=True, slots=True)
class Tally:
    """What a change did to the rules that one agent can reach. A reworded rule is neither added nor removed here."""

    agent: str
    name: str
    tokens_before: int
    tokens_after: int
    added: int
    moved: int
    reworded: int
    unloaded: int
    removed: tuple[Location, ...]

    @property
    def counts(self) -> dict[str, int]:
        gone = {"removed": len(self.removed), "unloaded": self.unloaded}
        return {**gone, "reworded": self.reworded, "moved": self.moved, "added": self.added}

    @property
    def is_change(self) -> bool:
        return self.tokens_before != self.tokens_after or any(self.counts.values())

    @property
    def sentence(self) -> str:
        rules = ", ".join(f"{count:,} {what}" for what, count in self.counts.items() if count)
        before = "as before" if self.tokens_before == self.tokens_after else f"from {self.tokens_before:,}"
        return (
            f"{self.name} loads about {counted(self.tokens_after, 'token')}, {before}. Rules: {rules or 'no change'}."
        )


@dataclass(frozen=True)
class Report:
    root: Path
    files: int = 0
    entries: int = 0
    results: tuple[Result, ...] = ()  # The most pressing first.
    unchecked: tuple[str, ...] = ()
    error: str = ""  # Why the audit could not run, or not in full.
    inactive: tuple[Inactive, ...] = ()
    tallies: tuple[Tally, ...] = ()  # Only of an audit of a change.
    fixed: tuple[Result, ...] = ()  # Likewise, and as they were before it.
    since: str = ""  # For an audit since a date: that time, in ISO form.
    of_others: int = 0  # The errors and warnings that a filter by owner took out.

    @property
    def inactive_places(self) -> str:
        places = Counter((one.place, one.kind) for one in self.inactive).most_common()
        named = [f"{place} ({counted(count, kind)})" for (place, kind), count in places[:_MOST_PLACES]]
        rest = f", and {len(places) - _MOST_PLACES:,} more" if places[_MOST_PLACES:] else ""
        return ", ".join(named) + rest

    @property
    def inactive_note(self) -> str:
        return f"Checked lightly, as not this repo's own live memory: {self.inactive_places}." if self.inactive else ""

    @property
    def open(self) -> list[Result]:
        return [result for result in self.results if result.dismissed is None]
