"""An audit with an agent as judge: what to ask it, and what becomes of its verdicts. The JSON fields are public."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice
from pathlib import Path

from archivist.audit.finding import Report, Result, Severity
from archivist.audit.formats import result_json
from archivist.audit.passages import Passage
from archivist.audit.runner import run_audit
from archivist.audit.subject import Subject, open_for_comparing
from archivist.audit.undecided import Pair, find_pair, undecided_pairs
from archivist.base.json_types import Json
from archivist.compare.secrets import mask
from archivist.inbox.proposals import review_all
from archivist.inbox.reviews import Review
from archivist.inbox.serialise import review_json
from archivist.inbox.verdicts import PairVerdict, Relation, draft_for
from archivist.review import batches, queue
from archivist.review.draft import Draft, Item
from archivist.review.local import user_home
from archivist.review.session import lock_for_change, open_ledger
from archivist.store.changes import Status, now
from archivist.store.ledger import Ledger, read_ledger

DEFAULT_PAIRS, MOST_PAIRS = 20, 100
MOST_FINDINGS = 25
_CONTEXT_CHARACTERS = 200


@dataclass(frozen=True)
class Docket:
    """What an agent is handed."""

    report: Report
    findings: tuple[Result, ...]  # Errors and warnings. A hint about two entries comes as a pair instead.
    more_findings: int
    pairs: tuple[Pair, ...]
    more_pairs: int


class Fate(StrEnum):
    PROPOSED = "proposed"
    RECORDED = "recorded"  # Compatible, or with no safe proposal.
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Judged:
    verdict: PairVerdict
    fate: Fate
    number: int | None = None  # In the batch.
    note: str = ""


@dataclass(frozen=True)
class Judgement:
    judged: tuple[Judged, ...]
    reviews: tuple[Review, ...]

    @property
    def batch(self) -> str | None:
        return self.reviews[0].proposal.batch if self.reviews else None


def docket(root: Path, limit: int = DEFAULT_PAIRS) -> Docket:
    """Writes nothing. An entry can be in several pairs, since its likeliest partner is often not its true rival."""
    subject = open_for_comparing(root, user_home())
    report = run_audit(subject)
    with read_ledger(root) as ledger:
        judged, taken = _judged(ledger), _under_review(ledger)
    waiting = [pair for pair in undecided_pairs(subject, report) if pair.id not in judged]
    pairs = tuple(islice((pair for pair in waiting if taken.isdisjoint(_entries(pair))), limit))
    findings = [result for result in report.open if result.finding.severity.reaches(Severity.WARNING)]
    listed = tuple(findings[:MOST_FINDINGS])
    report = replace(report, unchecked=tuple(subject.unchecked))
    return Docket(report, listed, len(findings) - len(listed), pairs, len(waiting) - len(pairs))


def judge(root: Path, verdicts: Sequence[PairVerdict], origin: str) -> Judgement:
    """Record the verdicts, and queue one batch for those that call for a change."""
    subject = open_for_comparing(root, user_home())
    with read_ledger(root) as ledger:  # A refusal, or nothing to record, leaves no trace.
        judged, items = _weigh(ledger, subject, verdicts)
    if all(each.fate is Fate.SKIPPED for each in judged):
        return Judgement(judged, ())
    with lock_for_change(root) as ledger:
        judged, items = _weigh(ledger, subject, verdicts)
        # Not mirrored, as the line grammar cannot name a second entry. And first: after a crash, better to ask again.
        proposals = batches.submit(ledger, items, origin, mirror=False) if items else []
        recorded = [each.verdict for each in judged if each.fate is not Fate.SKIPPED]
        with ledger.db as db:
            rows = [(verdict.pair, verdict.relation, now(), origin) for verdict in recorded]
            db.executemany("INSERT INTO judged_pairs (pair, verdict, at, origin) VALUES (?, ?, ?, ?)", rows)
    with open_ledger(root) as ledger:
        return Judgement(judged, tuple(review_all(ledger, proposals)))


def _weigh(ledger: Ledger, subject: Subject, verdicts: Sequence[PairVerdict]) -> tuple[tuple[Judged, ...], list[Item]]:
    earlier, taken = _judged(ledger), _under_review(ledger)
    judged: list[Judged] = []
    items: list[Item] = []
    for verdict in verdicts:
        pair = find_pair(subject, verdict.pair)
        if verdict.pair in earlier:
            judged.append(Judged(verdict, Fate.SKIPPED, note=f"It was already judged {earlier[verdict.pair]}."))
        elif pair is None:
            judged.append(Judged(verdict, Fate.SKIPPED, note="There is no such pair, or an entry has changed since."))
        elif verdict.relation is Relation.COMPATIBLE:
            judged.append(Judged(verdict, Fate.RECORDED))
        elif not taken.isdisjoint(_entries(pair)):
            judged.append(Judged(verdict, Fate.SKIPPED, note="A proposal for one of its entries awaits a decision."))
        elif isinstance(draft := draft_for(subject, pair, verdict), Draft):
            items.append(Item(len(items) + 1, (draft,)))
            judged.append(Judged(verdict, Fate.PROPOSED, len(items)))
            taken |= _entries(pair)
        else:
            judged.append(Judged(verdict, Fate.RECORDED, note=f"Nothing was proposed: {draft}."))
    return tuple(judged), items


def open_pairs(subject: Subject) -> list[Pair]:
    """All that no agent has judged and no proposal is about, the likeliest first."""
    with read_ledger(subject.memory.root) as ledger:
        judged, taken = _judged(ledger), _under_review(ledger)
    pairs = undecided_pairs(subject, run_audit(subject, ("conflict", "duplicate")))
    return [pair for pair in pairs if pair.id not in judged and taken.isdisjoint(_entries(pair))]


def judged_pairs(root: Path) -> set[str]:
    with read_ledger(root) as ledger:
        return set(_judged(ledger))


def propose_guesses(subject: Subject, verdicts: Sequence[PairVerdict]) -> Judgement:
    """As `judge`, for a model's verdicts. None is recorded, so an agent is still asked about those pairs."""
    root = subject.memory.root
    with read_ledger(root) as ledger:
        judged, items = _weigh(ledger, subject, verdicts)
    if not items:
        return Judgement(judged, ())
    with lock_for_change(root) as ledger:
        judged, items = _weigh(ledger, subject, verdicts)
        proposals = batches.submit(ledger, items, "a model", mirror=False) if items else []
    with open_ledger(root) as ledger:
        return Judgement(judged, tuple(review_all(ledger, proposals)))


def _judged(ledger: Ledger) -> dict[str, str]:
    return {row["pair"]: row["verdict"] for row in ledger.db.execute("SELECT pair, verdict FROM judged_pairs")}


def _under_review(ledger: Ledger) -> set[tuple[str, str]]:
    drafts = (draft for proposal in queue.with_status(ledger, Status.PENDING) for draft in proposal.draft.with_also)
    return {(each.path, each.old) for draft in drafts for each in (draft, draft.other) if each}


def _entries(pair: Pair) -> set[tuple[str, str]]:
    return {(passage.path, mask(passage.entry.text)) for passage in (pair.a, pair.b)}


def context_of(passage: Passage) -> list[str]:
    """The headings, lead-in and parent items above an entry, which can narrow or invert it."""
    statement = passage.statement
    parts = (*statement.headings, statement.lead_in, *statement.parents)
    return [mask(part)[:_CONTEXT_CHARACTERS] for part in parts if part]


def docket_json(found: Docket) -> Json:
    report = found.report
    return {
        "repo": str(report.root),
        "findings": [result_json(report, result) for result in found.findings],
        "more_findings": found.more_findings,
        "pairs": [
            {
                "pair": pair.id,
                "a": side_json(pair.a),
                "b": side_json(pair.b),
                "agents": list(pair.agents),
                "narrower": pair.is_narrower,
            }
            for pair in found.pairs
        ],
        "more_pairs": found.more_pairs,
        "unchecked": [mask(note) for note in (*report.unchecked, report.error) if note],
    }


def side_json(passage: Passage) -> Json:
    entry = passage.entry
    return {"path": passage.path, "line": entry.line, "context": context_of(passage), "text": mask(entry.text)}


def judged_json(judged: Judged) -> Json:
    verdict = judged.verdict
    outcome = {"outcome": judged.fate, "number": judged.number, "note": mask(judged.note) or None}
    return {"pair": verdict.pair, "verdict": verdict.relation, **outcome}


def judgement_json(judgement: Judgement) -> Json:
    return {
        "batch": judgement.batch,
        "verdicts": [*map(judged_json, judgement.judged)],
        "proposals": [*map(review_json, judgement.reviews)],
    }
