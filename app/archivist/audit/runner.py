"""Running rules over a repo, and making their findings ready to act on."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from archivist.audit.agent_loading import reaches, safety_of
from archivist.audit.attribution import attributed
from archivist.audit.catalog import RULE_IDS, get_rules
from archivist.audit.finding import Crowd, Finding, Report, Result, Severity
from archivist.audit.fixes import sparing_dismissed
from archivist.audit.generated import correction_at_source, once_for_each_source
from archivist.audit.inactive import inactive_files, toned_down
from archivist.audit.subject import Rule, Subject
from archivist.base.errors import ArchivistError
from archivist.compare.secrets import mask
from archivist.review.aim import at_entry
from archivist.review.draft import Draft, Kind, digest
from archivist.review.field_edits import can_edit_front_matter, front_matter_draft
from archivist.review.locate import find_entry
from archivist.review.plan import Edit, Reader, plan_splices
from archivist.review.splice import Splice, try_splices
from archivist.review.succession import Succession

_FAR_LINES = 50

logger = logging.getLogger("archivist")


# Tying a fix to the entries as they are now, at a cost that does not grow with the file.


def _with_sound_fixes(subject: Subject, read: Reader, finding: Finding) -> Finding:
    """Less those that the engine would refuse, that would change nothing, or that would take a rule from an agent."""
    fixes, obstacles = [], []
    for fix in finding.fixes:
        with suppress(ArchivistError):
            drafts = tuple(
                _pinned(read, draft) if draft.old and not draft.is_front_matter else draft for draft in fix.drafts
            )
            edits = [Edit(draft) for draft in drafts]
            planned = plan_splices(read, edits)
            for document, splices in planned.items():
                for neighbours in _by_neighbourhood(splices):  # Accepting it checks the whole file.
                    try_splices(document, neighbours)
            if why := subject.derived(safety_of).obstacle(Succession(read, edits, planned)):
                obstacles.append(why)
            elif planned:
                fixes.append(replace(fix, drafts=drafts))
    note = f"No fix is offered. {obstacles[0]}." if obstacles and not fixes else ""
    return replace(finding, fixes=tuple(fixes), advice=f"{note} {finding.advice}".strip())


def _pinned(read: Reader, draft: Draft) -> Draft:
    document = read(draft.path)
    if moved := correction_at_source(read, draft):
        return moved
    entry = document.entry_at(draft.line or 0)
    if not entry or draft.pin or (entry.section, entry.text) != (draft.section, draft.old):
        entry = find_entry(document, draft)
    return at_entry(document, replace(draft, other=draft.other and _pinned(read, draft.other)), entry)


def _by_neighbourhood(splices: list[Splice]) -> Iterator[list[Splice]]:
    """So that the lines between far-apart splices need not be parsed."""
    group: list[Splice] = []
    end = 0
    for splice in sorted(splices, key=lambda splice: splice.start):
        if group and splice.start > end + _FAR_LINES:
            yield group
            group = []
        group.append(splice)
        end = max(end, splice.end)
    yield group


# Running rules over a repo, and making their findings ready to act on.


def run_audit(subject: Subject, selected: Sequence[str] = (), pause: Callable[[], None] | None = None) -> Report:
    """With nothing selected, every rule runs but those that the repo's settings ignore."""
    return finished(subject, run_in_full(subject, selected, pause))


def finished(subject: Subject, report: Report) -> Report:
    """Summarised, and with each finding's owner and age."""
    report = summarised(subject, report)
    return replace(report, results=attributed(report.results, subject.tree))


def summarised(subject: Subject, report: Report) -> Report:
    """Done last, so that what is dismissed, or is older than a branch, leaves room for the rest."""
    crowds: dict[Crowd, list[Result]] = defaultdict(list)
    for result in report.open:
        if result.finding.crowd:
            crowds[result.finding.crowd].append(result)
    summaries, hidden = [], set[str]()
    for crowd, members in crowds.items():
        if len(members) > crowd.limit:
            rest = members[crowd.kept :]
            hidden.update(result.key for result in rest)
            message = crowd.summary.message.replace("{count}", f"{len(rest):,}")
            evidence = f"Such as {', '.join(f'{one.finding.path}:{one.finding.line}' for one in rest[:3])}."
            summaries.append(replace(crowd.summary, message=message, evidence=evidence))
    if not summaries:
        return report
    results = [*(result for result in report.results if result.key not in hidden), *results_of(subject, summaries)]
    return replace(report, results=tuple(sorted(results, key=lambda result: result.rank)))


def run_in_full(
    subject: Subject, selected: Sequence[str] = (), pause: Callable[[], None] | None = None, with_fixes: bool = True
) -> Report:
    """`pause` is called before each rule. Checking the fixes can cost as much as finding the faults."""
    memory = subject.memory
    for rule_id in memory.settings.ignored_rules:
        if rule_id not in RULE_IDS:
            subject.could_not_check(f"archivist.toml ignores {rule_id}, which is not a rule.")
    rule_ids = selected or [rule_id for rule_id in RULE_IDS if rule_id not in memory.settings.ignored_rules]
    if "unreadable-file" not in rule_ids:
        for problem in memory.problems:
            subject.could_not_check(problem.message)
    findings: list[Finding] = []
    errors = []
    for rule in get_rules(rule_ids):
        if pause:
            pause()
        try:
            findings += rule.check(subject)
        except Exception as error:  # One rule's failure must neither stop the rest nor pass for clean.
            errors.append(failure_of(rule, error))
    findings = [one if with_fixes else replace(one, fixes=()) for one in toned_down(subject, _once(findings))]
    results = sparing_dismissed([*once_for_each_source(memory, results_of(subject, findings))])
    results.sort(key=lambda result: result.rank)
    entries = sum(len(file.document.entries) for file in memory.files)
    unchecked, inactive = tuple(subject.unchecked), tuple(subject.derived(inactive_files).values())
    return Report(subject.tree.root, len(memory.files), entries, tuple(results), unchecked, " ".join(errors), inactive)


def _once(findings: Sequence[Finding]) -> list[Finding]:
    """Other rules see a missing file too, but `stale-path` also knows what became of it. Likewise for a name."""
    stale = {
        (found.path, found.line, found.about)
        for found in findings
        if found.rule == "stale-path" and found.severity is not Severity.HINT
    }
    said = defaultdict(list)
    for one in findings:
        if one.rule.startswith("stale-") and one.rule != "stale-name" and one.severity is not Severity.HINT:
            for line in (one.line, *(other.line for other in one.related if other.path == one.path)):
                said[one.path, line].append(one.message)
    findings = [
        one
        for one in findings
        if one.rule != "stale-name" or not any(one.about in message for message in said[one.path, one.line])
    ]
    overlapping = ("broken-import", "layer-link")
    return [one for one in findings if one.rule not in overlapping or (one.path, one.line, one.about) not in stale]


def failure_of(rule: Rule, error: Exception) -> str:
    if isinstance(error, ArchivistError):
        return f"The rule {rule.id} could not run: {error}"
    logger.error("The rule %s hit a bug", rule.id, exc_info=error)
    return f"The rule {rule.id} hit a bug: {type(error).__name__}."


def results_of(subject: Subject, findings: Sequence[Finding]) -> Iterator[Result]:
    memory = subject.memory
    read = Reader(memory.root, {file.path: file.document for file in memory.files})
    reasons = {dismissal.key: dismissal.reason for dismissal in memory.settings.dismissed}
    seen = Counter[str]()
    for finding in sorted(findings, key=lambda finding: (finding.path, finding.line)):
        document = read.documents.get(finding.path)
        if finding.quoted and document and document.path != finding.path:
            document = None  # The finding is about a link's stand-in, and this is its target.
        entry = document and document.entry_at(finding.line)
        text = (
            entry.text
            if entry
            else "".join(document.lines[finding.line - 1 : finding.line] if document else finding.quoted).strip()
        )
        about = [finding.about] if finding.about else [location.text for location in finding.related]
        name = "\n".join(" ".join(mask(part).split()) for part in (finding.rule, finding.path, text, *about))
        seen[name] += 1
        key = digest(f"{name}\n{seen[name]}")[:12]
        edit = None
        if document and entry and not entry.protection:
            edit = at_entry(document, Draft(Kind.MOD, keep_wrapping=True), entry)
        elif document and finding.line <= document.front_matter_lines and can_edit_front_matter(document):
            edit = front_matter_draft(document)
        is_loaded = subject.derived(reaches).is_always_loaded(finding.path)
        yield Result(_with_sound_fixes(subject, read, finding), key, mask(text), edit, reasons.get(key), is_loaded)
