"""The JSON forms that the CLI and the API share. Their fields are public: add, but never rename or remove."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from archivist.audit.finding import finding_json, location_json
from archivist.base.json_types import Json
from archivist.compare.secrets import mask
from archivist.review.steps import steps_of

if TYPE_CHECKING:  # A command that prints one form should not load the code behind all the others.
    from archivist.inbox.change_items import Record
    from archivist.inbox.deciding import Answer
    from archivist.inbox.initialise import Check, Initialised
    from archivist.inbox.reviews import Review
    from archivist.memory.document import Entry
    from archivist.review.preview import FileDiff
    from archivist.review.queue import PastDecision, Proposal
    from archivist.review.session import Outcome
    from archivist.store.changes import Part


def entry_json(path: str, entry: Entry) -> Json:
    return {
        "path": path,
        "section": mask(entry.section),
        "kind": entry.kind,
        "line": entry.line,
        "end_line": entry.end_line,
        "text": mask(entry.text),
        "protected": entry.protection is not None,
        "depth": entry.depth,
    }


def proposal_json(proposal: Proposal) -> Json:
    draft = proposal.draft
    return {
        "id": proposal.id,
        "repo": str(proposal.repo),
        "batch": proposal.batch,
        "number": proposal.number,
        "kind": draft.kind,
        "path": draft.path,
        "section": draft.section,
        "line": draft.line,
        "old": draft.old or None,
        "new": draft.new or None,
        "other": draft.other and {"path": draft.other.path, "line": draft.other.line, "text": draft.other.old},
        "also": [
            {"kind": each.kind, "path": each.path, "line": each.line, "old": each.old or None, "new": each.new or None}
            for each in draft.also
            if not draft.is_rearrangement
        ],
        "title": proposal.headline or None,
        "steps": [asdict(step) for step in steps_of(draft)],
        "reason": draft.reason,
        "evidence": draft.evidence,
        "origin": proposal.origin,
        "created_at": proposal.created_at,
        "status": proposal.status,
        "decision": _decision_json(proposal.past_decision),
    }


def review_json(review: Review) -> Json:
    preview = review.preview
    return {
        **proposal_json(review.proposal),
        "state": None if review.proposal.past_decision else preview.state,
        "problem": mask(str(preview.error)) if preview.error else None,
        "tokens": preview.tokens,
        "agents": [
            {"agent": cost.agent, "tokens_before": cost.before, "tokens_after": cost.after} for cost in review.costs
        ],
        "files": [diff_json(diff) for diff in preview.diffs],
        "superseded_by": review.proposal.superseded_by or None,
        "rejected_before": _decision_json(review.rejected_before),
        "findings": [finding_json(finding) for finding in review.vetting.findings],
        "suggested_path": review.suggested_path or None,
        "related": [*map(location_json, review.vetting.related)],
    }


def _decision_json(past_decision: PastDecision | None) -> Json | None:
    if past_decision is None:
        return None
    who = {"by": past_decision.actor.name, "channel": past_decision.actor.channel}
    return {
        "change": past_decision.change,
        "at": past_decision.at,
        **who,
        "text": past_decision.text,
        "reason": past_decision.reason,
    }


def diff_json(diff: FileDiff) -> Json:
    hunks = []
    for hunk in diff.hunks:
        old = [line.old_number for line in hunk if line.old_number]
        new = [line.new_number for line in hunk if line.new_number]
        header = f"@@ -{min(old, default=0)},{len(old)} +{min(new, default=0)},{len(new)} @@\n"
        hunks.append(header + "".join(f"{line.sign}{line.text}\n" for line in hunk))
    notes = {name: note for name, note in (("moved_from", diff.moved_from), ("regenerate", diff.regenerate)) if note}
    return {"path": diff.path, "created": diff.created, "deleted": diff.deleted, **notes, "diff": "".join(hunks)}


def record_json(record: Record) -> Json:
    change = record.change
    return {
        "id": change.id,
        "repo": str(record.repo),
        "at": change.at,
        "by": change.actor.name,
        "channel": change.actor.channel,
        "summary": change.summary,
        "reason": change.reason,
        "undoes": change.undoes,
        "undone_by": change.undone_by,
        "undoes_item": _part_json(change.undoes_part),
        "worktree": change.place.worktree or None,
        "branch": change.place.branch or None,
        "seen_at": change.seen_at,
        "items": [{"id": item.id, "summary": item.summary, "undone_by": item.undone_by} for item in record.items],
        "files": [diff_json(diff) for diff in record.diffs],
        "proposals": [
            {"id": proposal.id, "status": stored.status, "text": stored.text, "reason": stored.reason}
            for proposal, stored in record.decisions
        ],
    }


def _part_json(part: Part | None) -> Json | None:
    return None if part is None else {"change": part.change, "id": part.item}


def outcome_json(outcome: Outcome, dry_run: bool = False) -> Json:
    changes = outcome.changes
    return {
        "repo": str(outcome.repo),
        "dry_run": dry_run,
        "change": outcome.change.id if outcome.change else None,
        "summary": changes.summary if changes else None,
        "undoes": changes.undoes if changes else None,
        "files": [diff_json(diff) for diff in outcome.diffs],
    }


def answer_json(answer: Answer, dry_run: bool = False) -> Json:
    return {
        **outcome_json(answer.outcome, dry_run),
        "decided": [{**_item_json(proposal), "status": decision.status} for proposal, decision in answer.decided],
        "skipped": [{**_item_json(skipped.proposal), "why": skipped.why} for skipped in answer.skipped],
        "pending": [_item_json(proposal) for proposal in answer.pending],
        "warnings": [*map(mask, answer.warnings)],
    }


def _item_json(proposal: Proposal) -> Json:
    return {"id": proposal.id, "batch": proposal.batch, "number": proposal.number, "kind": proposal.draft.kind}


def initialised_json(done: Initialised) -> Json:
    return {**outcome_json(done.outcome), "written": list(done.written), "warnings": [*map(mask, done.warnings)]}


def checks_json(root: Path, checks: Sequence[Check]) -> Json:
    return {
        "repo": str(root),
        "ok": all(check.ok for check in checks),
        "checks": [{"name": check.name, "ok": check.ok, "detail": mask(check.detail)} for check in checks],
    }
