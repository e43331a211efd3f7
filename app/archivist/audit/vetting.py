"""Judging a proposal against the memory as it would be afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from archivist.audit.agent_loading import safety_of
from archivist.audit.catalog import RULE_IDS, get_rules
from archivist.audit.cautions import cautions_about
from archivist.audit.finding import Finding, Location, Severity
from archivist.audit.inactive import toned_down
from archivist.audit.passages import Passage, passages_of
from archivist.audit.subject import Subject
from archivist.base.errors import ArchivistError
from archivist.compare.statement import Statement
from archivist.memory.document import Document, Entry
from archivist.memory.loading.result import Cause
from archivist.review.addition import find_place
from archivist.review.decisions import parts_of
from archivist.review.draft import Draft, Kind
from archivist.review.locate import find_entry
from archivist.review.plan import Edit, Reader
from archivist.review.unloaded import Notice, notices

RELATED_RULES = 3
_MOST_FINDINGS = 8
_RULES_BY_CAUSE: dict[Cause | None, str] = {Cause.HIDDEN: "hidden-file", Cause.LIMIT: "over-budget"}


@dataclass(frozen=True)
class Vetting:
    findings: tuple[Finding, ...] = ()
    related: tuple[Location, ...] = ()

    @property
    def conflict(self) -> Finding | None:
        """A contradiction sure enough to keep the proposal out of a bulk accept."""
        sure = (found for found in self.findings if found.severity.reaches(Severity.WARNING))
        return next((found for found in sure if found.rule == "conflict"), None)


@dataclass(frozen=True)
class _Effect:
    arrives: Passage | None = None
    leaves: frozenset[Location] = frozenset()


def vet(subject: Subject, read: Reader, draft: Draft, excused: Callable[[Notice], bool] | None = None) -> Vetting:
    """`excused` says which notices of unloaded text to leave out."""
    from archivist.audit.related import related_passages

    effect = _effect(subject, read, draft)
    unloaded = unloaded_by(subject, read, draft, excused)
    if effect.arrives is None:
        return Vetting(unloaded)
    findings = _findings(subject, effect.arrives, RULE_IDS)
    findings = [found for found in findings if not effect.leaves.intersection(found.related)]
    findings = sorted((*unloaded, *findings), key=lambda finding: finding.severity.rank)
    nearest = related_passages(subject, effect.arrives, RELATED_RULES + len(effect.leaves))
    related = [passage.location for passage, _ in nearest if passage.location not in effect.leaves]
    return Vetting(tuple(findings[:_MOST_FINDINGS]), tuple(related[:RELATED_RULES]))


def cautions_for(subject: Subject, read: Reader, draft: Draft) -> tuple[Finding, ...]:
    """Of new wording alone. Text that only moves was judged when it came."""
    arrives = None if draft.other else _effect(subject, read, draft).arrives
    return tuple(cautions_about(subject.memory, arrives, draft.old)) if arrives else ()


def unloaded_by(
    subject: Subject, read: Reader, draft: Draft, excused: Callable[[Notice], bool] | None = None
) -> tuple[Finding, ...]:
    """What an agent would go without. Nothing for a draft that cannot be applied: its preview says why."""
    try:
        found = notices(subject.derived(safety_of), read, [Edit(each, by_person=True) for each in parts_of(draft)])
    except ArchivistError:
        return ()
    findings = (_as_finding(draft, notice) for notice in found if not (excused and excused(notice)))
    return tuple(finding for finding in findings if finding.rule not in subject.memory.settings.ignored_rules)


def _as_finding(draft: Draft, notice: Notice) -> Finding:
    severity = Severity.WARNING if notice.is_sure else Severity.HINT
    related = tuple(Location(rule.path, rule.entry.line, rule.entry.text) for rule in notice.rules[:RELATED_RULES])
    rule = _RULES_BY_CAUSE.get(notice.cause, "unloaded")
    return Finding(rule, severity, draft.path, draft.line or 1, notice.message, notice.why, notice.path, related)


def conflicts_among(subject: Subject, read: Reader, drafts: Sequence[Draft], doubted: set[int]) -> dict[int, Finding]:
    """Which of the `doubted` drafts, by index, would contradict the memory once all the others were accepted."""
    effects = dict(enumerate(_effect(subject, read, draft) for draft in drafts))
    held: dict[int, Finding] = {}
    while True:
        leaving = {location for effect in effects.values() for location in effect.leaves}
        staying = (passage for passage in subject.passages if passage.location not in leaving)
        arriving = {index: effect.arrives for index, effect in effects.items() if effect.arrives}
        after = subject.with_passages((*staying, *arriving.values()))
        found = {
            index: conflict
            for index, passage in arriving.items()
            if index in doubted and (conflict := Vetting(tuple(_findings(after, passage, ["conflict"]))).conflict)
        }
        if not found:
            return held
        # A draft that is held back leaves its old entry in place, which another may then contradict.
        held.update(found)
        effects = {index: effect for index, effect in effects.items() if index not in found}


def _findings(subject: Subject, passage: Passage, rule_ids: Sequence[str]) -> list[Finding]:
    rules = get_rules(rule_id for rule_id in rule_ids if rule_id not in subject.memory.settings.ignored_rules)
    found = []
    for rule in rules:
        try:
            found += [replace(finding, fixes=()) for finding in rule.vet(subject, passage)] if rule.vet else []
        except Exception as error:  # The proposal can still be decided, knowing what was not checked.
            from archivist.audit.runner import failure_of

            found.append(Finding(rule.id, Severity.HINT, passage.path, passage.entry.line, failure_of(rule, error)))
    return sorted(toned_down(subject, found), key=lambda finding: finding.severity.rank)


def _effect(subject: Subject, read: Reader, draft: Draft) -> _Effect:
    """Nothing, for a draft that cannot be applied: its preview says why."""
    if draft.kind is Kind.UNREADABLE or draft.is_rearrangement:
        return _Effect()
    try:
        document = read(draft.path)
        if draft.kind is Kind.ADD:
            source = _effect(subject, read, replace(draft.other, kind=Kind.DEL)) if draft.other else _Effect()
            return _Effect(_added(subject, document, draft), source.leaves)
        entry = find_entry(document, draft)
    except ArchivistError:
        return _Effect()
    gone = (entry, *document.children(entry)) if draft.kind is Kind.DEL else (entry,)
    leaves = frozenset(Location(document.path, other.line, other.text) for other in gone)
    leaves = leaves.union(*(_effect(subject, read, each).leaves for each in draft.also))
    if draft.kind is Kind.DEL:
        return _Effect(None, leaves)
    if draft.other:
        leaves |= _effect(subject, read, replace(draft.other, kind=Kind.DEL)).leaves
    statement = replace(_statement(subject, document, entry), text=draft.new)
    return _Effect(Passage(document, replace(entry, text=draft.new), statement, is_proposed=True), leaves)


def _added(subject: Subject, document: Document, draft: Draft) -> Passage:
    place = find_place(document, draft)
    line = place.index + 1
    if place.follows:
        statement = replace(_statement(subject, document, place.follows), text=draft.new)
    else:
        above = place.heading.trail if place.heading else ()
        statement = Statement(draft.new, (*above[: place.new_level - 1], place.section) if place.new_level else above)
    heading = None if place.creates_section else place.heading
    group = place.follows.group if place.follows else line
    entry = Entry(place.kind, draft.new, line, line, 0, heading, block_line=line, block_end=line, group=group)
    return Passage(document, entry, statement, is_proposed=True)


def _statement(subject: Subject, document: Document, entry: Entry) -> Statement:
    known = subject.derived(_statements).get((document.path, entry))
    return known or next(passage.statement for passage in passages_of(document) if passage.entry is entry)


def _statements(subject: Subject) -> dict[tuple[str, Entry], Statement]:
    return {(passage.path, passage.entry): passage.statement for passage in subject.passages}
