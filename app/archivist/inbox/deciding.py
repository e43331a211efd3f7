"""Carrying out a person's decisions and direct edits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from archivist.base.errors import ArchivistError, BadInputError
from archivist.compare.display import quote
from archivist.inbox.proposals import no_proposals
from archivist.inbox.replanning import require_current
from archivist.inbox.requests import file_edit_decisions, plan_request
from archivist.review import queue
from archivist.review.bundles import bundle_planner
from archivist.review.decisions import (
    Decision,
    describe_edit,
    edit_for,
    edits_for,
    is_a_models,
    is_fix,
    plan_decisions,
    storable,
)
from archivist.review.draft import Draft, Kind
from archivist.review.grammar import is_conflict
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.review.policy import lacks_second_reviewer, require_channel
from archivist.review.queue import Proposal
from archivist.review.requests import load_request
from archivist.review.selection import Selection, check_known, parse_selection
from archivist.review.session import Outcome, is_untouched, lock_batch, lock_for_change, plan_and_commit
from archivist.store.changes import Actor, ChangeSet, Status
from archivist.store.ledger import Ledger

if TYPE_CHECKING:
    from archivist.audit.subject import Subject

SUPERSEDED = "it was superseded when its list was rewritten"


@dataclass(frozen=True)
class Skipped:
    proposal: Proposal
    why: str


@dataclass(frozen=True)
class Answer:
    """What became of a batch's items. `decided` includes those that already stood that way."""

    outcome: Outcome
    decided: tuple[tuple[Proposal, Decision], ...]
    skipped: tuple[Skipped, ...]
    pending: tuple[Proposal, ...]  # Left for later, skipped conflicts included.
    warnings: tuple[str, ...] = ()  # What an agent would go without.


def decide(decisions: Mapping[Path, Sequence[Decision]], actor: Actor) -> list[Outcome]:
    """One change for each repo. Every repo is planned before any is written."""
    with ExitStack() as stack:
        plans = []
        for root in sorted(decisions):  # One order for all, so that two callers cannot deadlock.
            require_channel(root, actor)
            ledger = stack.enter_context(lock_for_change(root, dry_run=is_untouched(root)))
            pairs = [(queue.get_proposal(ledger, made.token), made) for made in decisions[root]]
            plans.append((ledger, *planner(ledger, pairs)))
        if len(plans) > 1:
            for ledger, plan, _ in plans:
                if changes := plan(Reader(ledger.root)):
                    lacks_second_reviewer(ledger, changes, actor)  # For what it refuses.
        return [
            plan_and_commit(ledger, actor, plan, extra_writable_paths) for ledger, plan, extra_writable_paths in plans
        ]


def planner(
    ledger: Ledger, pairs: Sequence[tuple[Proposal, Decision]]
) -> tuple[Callable[[Reader], ChangeSet | None], list[str]]:
    """How to plan these decisions, and what they may write besides memory."""
    accepted = [each for each, made in pairs if (each.status, made.status) == (Status.PENDING, Status.ACCEPTED)]
    require_current(ledger, accepted)
    for proposal in (each for each, made in pairs if not made.keep_both):
        queue.check_not_waiting(ledger, proposal)
    for request in (each for each in accepted if each.draft.kind is Kind.REQUEST):
        return _request_planner(ledger, request, pairs)
    drafts = list({each.token: each.draft for each in accepted if each.draft.kind is Kind.RECORDS}.values())
    if not drafts:
        return partial(plan_decisions, decided=pairs), []
    bundles = bundle_planner()
    extra_writable_paths = bundles.settings_files(ledger, drafts)

    def plan(read: Reader) -> ChangeSet | None:
        changes = plan_decisions(read, pairs)
        return changes and replace(
            changes, files=bundles.plan_bundles(ledger, drafts, changes.files), sealed=bool(extra_writable_paths)
        )

    return plan, extra_writable_paths


def _request_planner(
    ledger: Ledger, proposal: Proposal, pairs: Sequence[tuple[Proposal, Decision]]
) -> tuple[Callable[[Reader], ChangeSet | None], list[str]]:
    """History shows it as the undo or the dismissal that it is, so it shares its change with nothing else."""
    if any(other.token != proposal.token for other, _ in pairs):
        raise BadInputError(f"{quote(proposal.draft.new)} needs a decision of its own.", "Accept it alone.")
    request = load_request(ledger, proposal.draft)

    def plan(read: Reader) -> ChangeSet | None:
        verdict, changes = plan_decisions(read, pairs), plan_request(ledger, request)
        if ledger.holds_lock:
            file_edit_decisions(ledger, request, changes)
        return verdict and replace(changes, decisions=(*changes.decisions, *verdict.decisions))

    return plan, list(request.extra_writable_paths)


def held_back(proposal: Proposal, *, is_named: bool = False) -> str:
    """Why accepting in bulk must pass this proposal over, or an empty string. `is_named` is for one given by number."""
    if proposal.draft.kind is Kind.REQUEST:
        return "it needs a decision of its own"
    if is_conflict(proposal.draft):
        return "it is a conflict, which needs a choice of its own"
    return "it is a model's, so it needs a decision of its own" if is_a_models(proposal) and not is_named else ""


def contradicting(
    root: Path, accepted: Sequence[tuple[Proposal, Decision]], get_subject: "Callable[[], Subject] | None" = None
) -> list[Skipped]:
    """Those of a bulk accept that would contradict another rule. A person's own wording is their own business."""
    pending = [(proposal, made) for proposal, made in accepted if proposal.status is Status.PENDING]
    pending = [(proposal, made) for proposal, made in pending if not proposal.draft.is_bundle]
    doubted = {index for index, (proposal, made) in enumerate(pending) if proposal.draft.new and made.text is None}
    if not doubted:
        return []
    # Late, since only a bulk accept needs the audit.
    from archivist.audit.subject import open_for_comparing
    from archivist.audit.vetting import conflicts_among

    subject = get_subject() if get_subject else open_for_comparing(root)
    drafts = [edit_for(proposal, made.text).draft for proposal, made in pending]
    skipped = []
    for index, finding in sorted(conflicts_among(subject, Reader(root), drafts, doubted).items()):
        others = (
            f"{quote(other.text, 50)} in {'this batch' if other.is_proposed else other.path}"
            for other in finding.related
        )
        why = f"it contradicts {next(others, 'another rule')}, so it needs a decision of its own"
        skipped.append(Skipped(pending[index][0], why))
    return skipped


def apply(
    root: Path,
    selection: str,
    actor: Actor,
    *,
    batch: str | None = None,
    edits: Mapping[int, str] | None = None,
    reject_rest: bool = False,
    dry_run: bool = False,
) -> Answer:
    """Accept the selected items of a batch, all or nothing."""
    with _selecting(root, batch, selection, dry_run) as (ledger, items, chosen):
        texts = {**chosen.edits, **{check_known(number, items): text for number, text in (edits or {}).items()}}
        for number in texts.keys() - set(chosen.numbers):
            raise BadInputError(f"Item {number} is edited but not selected.", "Add it to the selection.")
        pairs, skipped = [], []
        for proposal in (items[number] for number in chosen.numbers):
            text, why = texts.get(proposal.number), held_back(proposal, is_named=not chosen.everything)
            if text is None and proposal.status is Status.ACCEPTED and proposal.past_decision:
                text = proposal.past_decision.text
            if chosen.everything and proposal.status is Status.REJECTED and text is None:
                skipped.append(Skipped(proposal, "it was rejected"))
            elif chosen.everything and proposal.status is Status.PENDING and text is None and proposal.superseded_by:
                skipped.append(Skipped(proposal, SUPERSEDED))
            elif proposal.status is Status.PENDING and text is None and why:
                skipped.append(Skipped(proposal, why))
            else:
                pairs.append((proposal, Decision(proposal.token, Status.ACCEPTED, text)))
        if chosen.everything:
            skipped += contradicting(root, pairs)
            held = {skip.proposal.token for skip in skipped}
            pairs = [pair for pair in pairs if pair[0].token not in held]
        if reject_rest:
            selected = {items[number].token for number in chosen.numbers}
            for proposal in items.values():
                if proposal.status is not Status.PENDING or proposal.token in selected:
                    continue
                if why := held_back(proposal):
                    skipped.append(Skipped(proposal, why))
                else:
                    pairs.append((proposal, Decision(proposal.token, Status.REJECTED)))
        return _answer(ledger, actor, items, pairs, skipped)


def reject(root: Path, selection: str, actor: Actor, *, batch: str | None = None, reason: str = "") -> Answer:
    with _selecting(root, batch, selection) as (ledger, items, chosen):
        if chosen.edits:
            raise BadInputError(f"{quote(selection)} is not a selection.", "Give the reason with --reason.")
        pairs, skipped = [], []
        for proposal in (items[number] for number in chosen.numbers):
            if chosen.everything and proposal.status is Status.ACCEPTED:
                skipped.append(Skipped(proposal, "it was accepted"))
            elif chosen.everything and proposal.status is Status.PENDING and (why := held_back(proposal)):
                skipped.append(Skipped(proposal, why))
            else:
                pairs.append((proposal, Decision(proposal.token, Status.REJECTED, reason=reason, keep_both=True)))
        return _answer(ledger, actor, items, pairs, skipped)


def resolve(
    root: Path,
    number: int,
    status: Status,
    actor: Actor,
    *,
    batch: str | None = None,
    text: str | None = None,
    reason: str = "",
    dry_run: bool = False,
) -> Answer:
    """Settle one conflict: rejected keeps the existing entry, and accepted replaces it."""
    with _selecting(root, batch, str(number), dry_run) as (ledger, items, _):
        proposal = items[number]
        if not is_conflict(proposal.draft):
            raise BadInputError(f"Item {number} is not a conflict.", "Use `archivist apply` or `archivist reject`.")
        return _answer(ledger, actor, items, [(proposal, Decision(proposal.token, status, text, reason))], [])


@contextmanager
def _selecting(
    root: Path, batch: str | None, selection: str, dry_run: bool = False
) -> Iterator[tuple[Ledger, dict[int, Proposal], Selection]]:
    with lock_batch(root, batch, dry_run=dry_run or is_untouched(root)) as (ledger, proposals):
        if proposals is None or not (proposals or selection.strip().lower() in ("all", "none")):
            raise no_proposals(root)
        items = {proposal.number: proposal for proposal in proposals}
        yield ledger, items, parse_selection(selection, items)


def _answer(
    ledger: Ledger,
    actor: Actor,
    items: Mapping[int, Proposal],
    pairs: Sequence[tuple[Proposal, Decision]],
    skipped: Sequence[Skipped],
) -> Answer:
    if ledger.holds_lock and any(proposal.status is Status.PENDING for proposal, _ in pairs):
        require_channel(ledger.root, actor)
    warnings = _unloaded(ledger.root, pairs)
    outcome = plan_and_commit(ledger, actor, *planner(ledger, pairs))
    settled = {decision.token for _, decision in pairs}
    pending = (item for item in items.values() if item.status is Status.PENDING and item.token not in settled)
    return Answer(outcome, tuple(pairs), tuple(skipped), tuple(pending), warnings)


def _unloaded(root: Path, pairs: Sequence[tuple[Proposal, Decision]]) -> tuple[str, ...]:
    """An item can be accepted by its number without having been shown, so the answer says it too."""
    accepted = [(each, made) for each, made in pairs if (each.status, made.status) == (Status.PENDING, Status.ACCEPTED)]
    own = [(each, made) for each, made in accepted if not each.draft.is_bundle and not is_fix(each)]
    if not own:
        return ()
    from archivist.review.safety import safety_of  # Late, since they need every agent's loader.
    from archivist.review.unloaded import in_words, notices

    read = Reader(root)
    with suppress(ArchivistError):  # Planning reports it.
        groups = ([pair for pair in own if pair[0].draft.is_rearrangement is wanted] for wanted in (True, False))
        edits = ([edit for each, made in group for edit in edits_for(each, made.text)] for group in groups if group)
        found = [notice for some in edits for notice in notices(read.derived(safety_of), read, some)]
        return tuple(in_words(notice) for notice in found if notice.is_sure)
    return ()


def edit(
    root: Path, drafts: Sequence[Draft], actor: Actor, *, summary: str = "", reason: str = "", as_fix: bool = False
) -> Outcome:
    """A person's own change, which is its own decision. A fix is refused if it would take a rule from an agent."""
    require_channel(root, actor)
    edits = [Edit(replace(draft, keep_wrapping=True), by_person=True) for draft in drafts]

    def plan(read: Reader) -> ChangeSet | None:
        files = plan_edits(read, edits)
        if not files:
            return None
        if as_fix:
            from archivist.review.safety import require_no_loss  # Late, since it needs every agent's loader.

            require_no_loss(read, edits)
        return ChangeSet(storable(summary) or describe_edit(drafts[0]), files, reason=storable(reason))

    if plan(Reader(root)) is None:  # Also keeps a refused edit from creating `.archivist/`.
        return Outcome(root)
    with lock_for_change(root) as ledger:
        return plan_and_commit(ledger, actor, plan)
