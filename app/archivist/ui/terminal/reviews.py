"""Drawing proposals, and the commands that decide them."""

from collections.abc import Sequence
from itertools import groupby

from archivist.audit.cautions import CAUTIONS
from archivist.compare.display import counted, quote
from archivist.inbox.deciding import held_back
from archivist.inbox.notes import Noted
from archivist.inbox.reviews import Review
from archivist.inbox.serialise import outcome_json, review_json
from archivist.review.decisions import and_more
from archivist.review.draft import Draft, Kind
from archivist.review.moves import address
from archivist.review.queue import PastDecision
from archivist.store.changes import Status
from archivist.ui.terminal.diffs import INDENT, print_diffs, print_hunks
from archivist.ui.terminal.findings import SEVERITY_COLOURS, print_grounds
from archivist.ui.terminal.options import command_line, shell_word
from archivist.ui.terminal.outcomes import numbers_of, print_outcome, resolve_command
from archivist.ui.terminal.output import local_time, print_json, say, styled, write

_KIND_COLOURS = {Kind.ADD: "green", Kind.DEL: "red", Kind.CONFLICT: "yellow", Kind.UNREADABLE: "red"}


def print_batches(reviews: Sequence[Review]) -> None:
    """Each batch under its own heading, since an item's number means something only there."""
    order = {batch: index for index, batch in enumerate(dict.fromkeys(review.proposal.batch for review in reviews))}
    ordered = sorted(reviews, key=lambda review: (order[review.proposal.batch], review.proposal.number))
    for batch, items in groupby(ordered, key=lambda review: review.proposal.batch):
        if order[batch]:
            say()
        _print_batch(batch, list(items))


def _print_batch(batch: str, reviews: Sequence[Review]) -> None:
    pending = [review for review in reviews if review.proposal.status is Status.PENDING]
    origins = ", ".join(dict.fromkeys(review.proposal.origin for review in reviews))
    say(f"Batch {batch}: {counted(len(reviews), 'proposal')} from {origins}, {len(pending):,} pending", bold=True)
    for review in reviews:
        say()
        _print_review(review)
    if pending:
        say()
        _print_next_steps(batch, pending)


def _print_review(review: Review) -> None:
    proposal, draft = review.proposal, review.proposal.draft
    if draft.is_rearrangement:
        _print_rearrangement(review)
        return
    label, colour = ("MOVE", "magenta") if draft.is_move else (draft.kind, _KIND_COLOURS.get(draft.kind, "cyan"))
    kind = styled(f"{proposal.number}. {label}", colour, bold=True)
    cost = f"(about {review.preview.tokens:+,} tokens)" if review.preview.diffs and not draft.is_bundle else ""
    write("  ".join(filter(None, (kind, styled(_place(review)), styled(cost, dim=True)))))
    if draft.kind is Kind.CONFLICT or not (review.preview.diffs or draft.is_bundle):
        _print_texts(draft)
    if draft.kind is Kind.CONFLICT and review.preview.diffs:
        say(f"{INDENT}Replacing it would give:")
    if draft.is_move or draft.is_bundle or len(review.preview.diffs) > 1:
        print_diffs(review.preview.diffs)
    elif review.preview.diffs:
        print_hunks(review.preview.diffs[0])
    if draft.reason and draft.kind is not Kind.UNREADABLE:
        _note("Reason", draft.reason)
    if draft.evidence and draft.is_bundle:
        _note("Under review", draft.evidence)
    for line in () if draft.is_bundle else filter(None, draft.evidence.splitlines()):
        _note("Evidence", line)
    _print_state(review)


def _print_rearrangement(review: Review) -> None:
    proposal, draft, preview = review.proposal, review.proposal.draft, review.preview
    write(f"{styled(f'{proposal.number}. {draft.kind}', 'magenta', bold=True)}  {styled(proposal.headline)}")
    for step in review.steps:
        if draft.plan:
            size = f" (about {counted(step.tokens, 'token')})" if step.tokens else ""
            write(f"{INDENT}- {styled(f'{step.verb} {step.what} {step.where}')}{styled(size, dim=True)}")
        for note in filter(None, (draft.plan and step.reason, step.pointer and f"In its place: {step.pointer}")):
            say(f"{INDENT}{'  ' * bool(draft.plan)}{note}", dim=True)
    if preview.is_short:
        print_diffs(preview.diffs)
    else:
        for diff in preview.diffs:
            _note(diff.path + " (new file)" * diff.created, diff.tally)
        say(f"{INDENT}To see the diffs: {command_line(f'apply {proposal.number} --dry-run', proposal.batch)}", dim=True)
    if review.costs:
        _note("Tokens in every chat", "; ".join(map(str, review.costs)))
    if draft.reason:
        _note("Reason", draft.reason)
    _print_state(review)


def _place(review: Review) -> str:
    draft = review.proposal.draft
    if draft.is_bundle:
        return draft.new
    is_new = any(diff.created for diff in review.preview.diffs)
    place = " > ".join(filter(None, (draft.path + (" (new file)" if is_new else ""), draft.section)))
    if draft.also:
        return f"{place}, {and_more(draft)}"
    return f"{address(draft.other)} → {place}" if draft.is_move and draft.other else place


def _print_texts(draft: Draft) -> None:
    labels = {Kind.CONFLICT: ("Existing", "Proposed"), Kind.UNREADABLE: ("Line", "")}.get(draft.kind, ("Old", "New"))
    texts = (draft.old, draft.new)
    if draft.is_move and draft.other:
        labels, texts = ("Entry", "Reworded"), (draft.other.old, "" if draft.new == draft.other.old else draft.new)
    for label, text in zip(labels, texts, strict=True):
        if text:
            _note(label, text)


def _print_state(review: Review) -> None:
    proposal, preview = review.proposal, review.preview
    if proposal.past_decision:
        _note(proposal.status.capitalize(), _describe(proposal.past_decision))
    elif proposal.draft.kind is Kind.UNREADABLE:
        _note("Unreadable", proposal.draft.reason, "red")
    elif preview.is_waiting:
        _note("Waiting", str(preview.error))
    elif preview.error:
        _note(preview.state.capitalize(), str(preview.error), "yellow" if preview.state == "outdated" else "red")
    elif not preview.diffs:
        _note("Already in the file", "accepting it changes nothing.", "yellow")
    if proposal.superseded_by and not proposal.past_decision:
        _note("Superseded", f"the agent rewrote its list, and batch {proposal.superseded_by} replaces this.", "yellow")
    if review.rejected_before:
        label = f"Rejected before as {quote(review.rejected_as)}" if review.rejected_as else "Rejected before"
        _note(label, _describe(review.rejected_before), "yellow")
    for finding in review.vetting.findings:
        _note(f"{finding.severity.capitalize()} ({finding.rule})", finding.message, SEVERITY_COLOURS[finding.severity])
        print_grounds(finding, 2 * INDENT)
        if finding.rule in CAUTIONS:
            say(f"{2 * INDENT}{finding.advice}", dim=True)
    if review.suggested_path:
        retarget = f"retarget {proposal.number} {shell_word(review.suggested_path)}"
        _note("To send it there", command_line(retarget, proposal.batch))
    for other in review.vetting.related:
        say(f"{INDENT}Related: {other.path}:{other.line}: {quote(other.text, 80)}", dim=True)


def _describe(decision: PastDecision) -> str:
    who = (
        f"by {decision.actor.name} via {decision.actor.channel}, {local_time(decision.at)}, in change {decision.change}"
    )
    return (
        who + (f", as “{decision.text}”" if decision.text else "") + (f": {decision.reason}" if decision.reason else "")
    )


def _note(label: str, text: str, colour: str | None = None) -> None:
    write(f"{INDENT}{styled(f'{label}:', colour, bold=True)} {styled(text)}")


def _print_next_steps(batch: str, pending: Sequence[Review]) -> None:
    sound = (review for review in pending if not review.preview.error)
    acceptable = [review for review in sound if not (held_back(review.proposal) or review.proposal.superseded_by)]
    ready = [review.proposal for review in acceptable if not review.has_warning]
    warned = [review.proposal for review in acceptable if review.has_warning]
    conflicts = [review.proposal for review in pending if review.proposal.draft.kind is Kind.CONFLICT]
    others = [review.proposal for review in pending if review.proposal.draft.kind is not Kind.CONFLICT]
    if ready:
        say(f"To accept: {command_line(f'apply {numbers_of(ready)}', batch)}")
    if warned:
        say(f"Left out for a warning: {numbers_of(warned)}. To accept one anyway, apply its number.", "yellow")
    if others:
        say(f"To reject: {command_line(f'reject {numbers_of(others)}', batch)} [--reason TEXT]")
    for conflict in conflicts:
        say(f"To settle: {resolve_command(conflict)}")


# Saying what became of a note: written, proposed, or already there.


def print_noted(noted: Noted, as_json: bool, nothing: str = "Nothing to change.") -> None:
    if as_json:
        print_json({**outcome_json(noted.outcome), "proposed": [*map(review_json, noted.proposed)]})
    elif noted.proposed:
        print_batches(noted.proposed)
    elif noted.outcome.changes:
        print_outcome(noted.outcome)
    else:
        say(nothing)
