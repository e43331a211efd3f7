"""The audit of a past commit. It rests on that commit alone, so it is worked out once and kept."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.audit.agent_loading import site_of
from archivist.audit.finding import Report, Result, Severity
from archivist.audit.runner import run_in_full, summarised
from archivist.audit.since.states import subject_of
from archivist.audit.stored import frozen, secret_words, thawed
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.base import cache, world
from archivist.base.errors import ArchivistError
from archivist.base.fingerprint import Fingerprint
from archivist.compare.secrets import mask
from archivist.memory.loading import load
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.withholding import is_withholding

_SHELF = "past-audits"
_KEPT = 40_000  # A quarter's weeks for a few thousand repos.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Past:
    commit: str
    report: Report  # Without fixes.
    tokens: Mapping[str, int] = field(default_factory=dict)  # What each agent always loads at the root.
    crowded_out: tuple[Result, ...] = ()  # What the report has only a summary of.

    @property
    def results(self) -> tuple[Result, ...]:
        return *self.report.results, *self.crowded_out

    @property
    def warnings(self) -> int:
        return sum(result.finding.severity is not Severity.HINT for result in self.report.open)


def audit_at(root: Path, commit: str, selected: Sequence[str] = ()) -> Past:
    """Never raises for a bad repo: the report says why it could not be audited."""
    if stored := stored_audit_at(root, commit, selected):
        return stored
    record = Fingerprint()  # Only to hear of a failure that may not happen twice.
    try:
        with world.recording(record), subject_of(root, commit) as subject:
            past = _audit(subject, commit, selected)
    except ArchivistError as error:
        return Past(commit, Report(root, error=str(error)))
    report = past.report
    if not report.error and not record.doubt:
        parts = frozen((report.files, report.entries, report.results, report.unchecked, past.crowded_out))
        cache.save(_SHELF, _key(root, commit, selected), [parts, past.tokens], _KEPT)
    return past


def stored_audit_at(root: Path, commit: str, selected: Sequence[str] = ()) -> Past | None:
    with suppress(ValueError, TypeError, KeyError):
        parts, tokens = cache.load(_SHELF, _key(root, commit, selected))
        *summary, crowded_out = thawed(parts)
        return Past(commit, Report(root, *summary), tokens, crowded_out)
    return None


def _key(root: Path, commit: str, selected: Sequence[str]) -> list[str]:
    """Deepening a shallow clone gives findings the witnesses that they lacked."""
    return [str(root), commit, str(is_withholding()), " ".join(sorted(Tree(root).cut_off)), *selected]


def _audit(subject: Subject, commit: str, selected: Sequence[str]) -> Past:
    whole, secrets = run_in_full(subject, selected, with_fixes=False), secret_words(subject)
    report = summarised(subject, whole)
    listed = {result.key for result in report.results}
    crowded_out = tuple(_for_keeping(result, secrets) for result in whole.results if result.key not in listed)
    results = tuple(_for_keeping(result, secrets) for result in report.results)
    kept = replace(report, results=results, unchecked=tuple(map(mask, report.unchecked)), inactive=())
    return Past(commit, kept, _tokens(subject), crowded_out)


def _tokens(subject: Subject) -> dict[str, int]:
    site, tokens = subject.derived(site_of), {}
    for agent in AGENT_NAMES:
        with suppress(ArchivistError):
            tokens[agent] = load(agent, site, site.root).tokens
    return tokens


def _for_keeping(result: Result, secrets: Collection[str]) -> Result:
    """Only what it takes to know it again and to name it, with no secret."""

    def safe(text: str) -> str:
        text = mask(text)
        for word in (word for word in secrets if len(word) >= _SHORTEST_SECRET):
            text = text.replace(word, "…")
        return text

    found = result.finding
    texts = {name: safe(getattr(found, name)) for name in ("message", "evidence", "about")}
    related = tuple(replace(other, text=safe(other.text)) for other in found.related)
    bare = replace(found, related=related, advice="", compared=None, quoted="", proof=None)
    return replace(result, finding=replace(bare, **texts), text=safe(result.text), edit=None)  # type: ignore[arg-type]
