"""Deciding many of one repo's proposals, unreviewed edits or fixes."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from archivist.audit.causes import blamed
from archivist.audit.finding import Result
from archivist.audit.fixes import as_proposal, combine_fixes, sharing_entries
from archivist.base.errors import NotFoundError, RefusedError
from archivist.compare.display import counted
from archivist.inbox import deciding
from archivist.inbox.unreviewed.cards import Card
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.moves import Item, Move
from archivist.inbox.unreviewed.settling import PAST, Choice, plan_files, settle
from archivist.live.bulk.tally import Label, Tally, overlapping, quoted
from archivist.live.cards import split_id
from archivist.live.edit_listing import edit_cards
from archivist.live.findings import Found
from archivist.live.repos import Workspace
from archivist.review import queue
from archivist.review.aim import revision_of
from archivist.review.decisions import Decision, edits_for
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.review.policy import is_sole_proposer, needs_second_reviewer
from archivist.review.queue import Proposal
from archivist.review.safety import require_no_loss
from archivist.store.changes import Actor, Status
from archivist.store.ledger import Ledger

# Accepting or rejecting many proposals of one repo.


def decide_proposals(
    workspace: Workspace,
    key: str,
    revisions: Mapping[str, str],
    tally: Tally[tuple[Proposal, Decision]],
    actor: Actor,
    *,
    status: Status,
    reason: str = "",
) -> None:
    """`revisions` holds each proposal as it was chosen, by its id."""
    root = workspace.get(key).root
    read = Reader(root)
    with workspace.ledger(key) as ledger:
        gather_proposals(ledger, read, revisions, tally, actor, status, reason)
        drafts = ([edit.draft for edit in edits_for(proposal)] for proposal, _ in tally.ready.values())
        tally.skip_clashes(lambda pairs: deciding.planner(ledger, pairs)[0](read), overlapping(read, drafts))
    if status is Status.ACCEPTED:
        for skip in deciding.contradicting(root, list(tally.ready.values()), partial(workspace.subject, key)):
            tally.skip(_label(skip.proposal), skip.why)
    tally.carry_out(lambda pairs: deciding.decide({root: [decision for _, decision in pairs]}, actor)[0])


def gather_proposals(
    ledger: Ledger,
    read: Reader,
    revisions: Mapping[str, str],
    tally: Tally[tuple[Proposal, Decision]],
    actor: Actor,
    status: Status,
    reason: str = "",
) -> None:
    """Each is judged on its own."""
    for proposal_id, revision in revisions.items():
        try:
            proposal = queue.get_proposal(ledger, split_id(proposal_id)[1])
        except NotFoundError:
            tally.skip(Label(proposal_id), "it is no longer proposed")
            continue
        decision = Decision(proposal.token, status, None, reason, revision)
        tally.add(_label(proposal), (proposal, decision), _why_skip_proposal(ledger, read, proposal, decision, actor))


def _label(proposal: Proposal) -> Label:
    draft = proposal.draft
    text = quoted(draft.new or draft.old or proposal.headline)
    return Label(proposal.id, draft.path, f"the deletion of {text}" if draft.kind is Kind.DEL else text)


def _why_skip_proposal(ledger: Ledger, read: Reader, proposal: Proposal, decision: Decision, actor: Actor) -> str:
    if past_decision := proposal.past_decision:
        return f"it was already {proposal.status} by {past_decision.actor.name}"
    if decision.status is Status.ACCEPTED:
        if proposal.superseded_by:
            return deciding.SUPERSEDED
        if is_sole_proposer(ledger, proposal, actor) and needs_second_reviewer(ledger.root):
            return "you proposed it, so another reviewer must accept it"
        if decision.revision != revision_of(read, proposal.draft):
            return "it has changed since you chose it"
    return deciding.held_back(proposal)


# Keeping or reverting many unreviewed edits of one repo.


def gather_edits(workspace: Workspace, names: Collection[str], tally: Tally[Item], action: Action) -> None:
    """Each is judged on its own."""
    cards = edit_cards(workspace, list(names))
    for name in names:
        if card := cards.get(name):
            tally.add(Label(name, card.item.path, _describe_edit(card.item)), card.item, _why_skip_edit(card, action))
        else:
            tally.skip(Label(name, text="an edit"), "the file no longer shows it")


def settle_edits(
    workspace: Workspace, key: str, names: Collection[str], tally: Tally[Item], actor: Actor, *, action: Action
) -> None:
    gather_edits(workspace, names, tally, action)
    state = workspace.get(key)
    read = Reader(state.root)

    def plan(items: list[Item]) -> None:
        chosen = {item.id for item in items}
        plan_files(read, state.edits, [(edit, action, "") for edit in state.edits if edit.item_id in chosen])

    tally.skip_clashes(plan)
    tally.carry_out(lambda edits: settle(state.root, workspace.seen, [Choice(one.id, action) for one in edits], actor))


def _describe_edit(edit: Item) -> str:
    if isinstance(edit, Move):
        return f"the move of {quoted(edit.title or edit.entries[0].text)} to {edit.to}"
    what = "the whole file" if edit.is_file else quoted(edit.block.text)
    return what if edit.new else f"the deletion of {what}"


def _why_skip_edit(card: Card, action: Action) -> str:
    if card.past_decision:
        return f"it was already {PAST[card.past_decision.action].lower()}"
    if action is not Action.KEEP or not card.held_back:
        return ""
    conflict = card.vetting.conflict
    others = (f", {quoted(other.text)} in {other.path}" for other in (conflict.related if conflict else ()))
    return f"{card.held_back}{next(others, '')}, so it needs a decision of its own"


# Taking the fixes of many findings of one repo.


def fix_findings(
    workspace: Workspace,
    key: str,
    revisions: Mapping[str, str],
    tally: Tally[Result],
    actor: Actor,
    *,
    propose: Callable[[str, list[Draft]], None] | None = None,
    safe_only: bool = True,
) -> None:
    """`revisions` holds each fix as it was chosen, by its finding's id. With `propose`, nothing is written."""
    results, state = workspace.audited(key).results, workspace.get(key)
    standing = {found.id: found for found in (Found(state, result) for result in results)}
    for finding_id, revision in revisions.items():
        if found := standing.get(finding_id):
            result = found.result
            label = Label(finding_id, result.finding.path, f"the {result.finding.rule} fix of {quoted(result.text)}")
            tally.add(label, result, _why_skip_fix(found, revision, safe_only))
        else:
            tally.skip(Label(finding_id, text="a finding"), "the audit no longer reports it")
    read = Reader(state.root)

    def plan(some: list[Result]) -> None:
        edits = [Edit(draft, by_person=not propose) for draft in _combined(some)]
        plan_edits(read, edits)
        require_no_loss(read, edits)

    tally.skip_clashes(plan, overlapping(read, (result.finding.fixes[0].drafts for result in tally.ready.values())))
    if propose:
        tally.carry_out(lambda some: propose(key, [*map(as_proposal, sharing_entries(some))]))
    else:
        summary = _summary(list(tally.ready.values()))
        tally.carry_out(lambda some: deciding.edit(state.root, _combined(some), actor, summary=summary, as_fix=True))


def _summary(results: list[Result]) -> str:
    cause, *others = {result.finding.cause for result in results} or {None}
    culprit = f" caused by {cause.commit[:7]}" if cause and cause.commit and not others else ""
    return f"Fixed {counted(len(results), 'finding')}{culprit}"


def _why_skip_fix(found: Found, revision: str, safe_only: bool) -> str:
    if found.result.dismissed is not None:
        return "it was dismissed"
    if found.revision != revision:
        return "it has changed since you chose it"
    is_fit = found.result.has_safe_fix if safe_only else blamed(found.result) and found.result.finding.default_fix
    return "" if is_fit else "it needs a decision of its own"


def _combined(results: list[Result]) -> list[Draft]:
    drafts, left_out = combine_fixes(results)
    if left_out:
        raise RefusedError("Two fixes change the same words.")
    return drafts
