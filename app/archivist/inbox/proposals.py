"""Making proposals, and looking at them before a decision."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from archivist.base.errors import AlreadyDecidedError, ArchivistError, BadInputError, NotFoundError, OutdatedError
from archivist.base.folders import STATE_FOLDER, data_home
from archivist.review import batches, queue
from archivist.review.aim import at_entry, at_heading
from archivist.review.decisions import Decision, plan_decisions, reworded
from archivist.review.draft import Draft, Item, Kind, digest
from archivist.review.intake import passed_over_note
from archivist.review.local import user_home
from archivist.review.locate import carried_over
from archivist.review.patches import PATCH_FILE
from archivist.review.plan import Reader
from archivist.review.policy import cannot_write_alone
from archivist.review.queue import Proposal
from archivist.review.session import is_untouched, lock_for_change, open_ledger, plan_and_commit
from archivist.store.changes import Actor, Status
from archivist.store.ledger import Ledger

if TYPE_CHECKING:
    from archivist.inbox.reviews import Review
    from archivist.inbox.unreviewed.edit import DirectEdit


def review_all(ledger: Ledger, proposals: Sequence[Proposal]) -> "list[Review]":
    # Imported late, since deciding needs this module but not the audit.
    from archivist.audit.subject import open_for_comparing
    from archivist.inbox.reviews import Reviewer

    reviewer = Reviewer(ledger, lambda: open_for_comparing(ledger.root, user_home()), lambda: _unreviewed(ledger))
    return [reviewer.review(proposal) for proposal in proposals]


def _unreviewed(ledger: Ledger) -> "Sequence[DirectEdit]":
    from archivist.inbox.unreviewed.store import SeenStore
    from archivist.inbox.unreviewed.tracking import look

    with suppress(ArchivistError):  # `archivist edits` says why.
        return look(ledger, SeenStore(data_home(), read_only=True)).edits
    return ()


def propose(
    root: Path, items: Sequence[Item], origin: str, *, mirror: bool = True, proposer: str = "", batch: str | None = None
) -> "list[Review]":
    with lock_for_change(root) as ledger:
        proposals = batches.submit(ledger, items, origin, mirror, proposer, batch)
    with open_ledger(root) as ledger:
        return review_all(ledger, proposals)


def batch_proposals(ledger: Ledger, batch: str | None) -> list[Proposal]:
    """The named batch, or else the one in `proposed.patch.md`."""
    if batch is None:
        batches.check_patches(ledger)
        batch = batches.current_batch(ledger)
    return queue.in_batch(ledger, batch) if batch else []


def show_batch(root: Path, batch: str | None = None) -> "list[Review]":
    with open_ledger(root) as ledger:
        return review_all(ledger, batch_proposals(ledger, batch))


def show_pending(root: Path) -> "list[Review]":
    with open_ledger(root) as ledger:
        return review_all(ledger, queue.with_status(ledger, Status.PENDING))


def no_proposals(root: Path) -> NotFoundError:
    return NotFoundError(
        f"There are no proposals in {root / STATE_FOLDER / PATCH_FILE}.",
        "Say “Archivist sync” to your agent, or name an earlier batch with --batch. "
        "One that was sent to a team server is decided there: see `archivist submit --status`.",
    )


def patch_problem(ledger: Ledger) -> ArchivistError | None:
    """Why a patch file cannot be taken in, if it cannot."""
    try:
        batches.check_patches(ledger)
    except ArchivistError as error:
        return error
    return None


def patch_note(ledger: Ledger) -> str:
    """Names the lines of the patch files that went into no proposal, if there are any."""
    return passed_over_note(batches.passed_over_in_patches(ledger))


def mark_of(text: str) -> str:
    """Sent along with a line number, so that a choice made on an old page cannot hit what has since moved there."""
    return digest(text)[:8]


def aimed_at_line(read: Reader, draft: Draft, line: int, mark: str) -> Draft:
    """`draft` aimed at the entry on this line or, for an ADD, at the heading."""
    document = read(draft.path)
    if draft.kind is Kind.ADD:
        for heading in document.headings:
            if (heading.line, mark_of(heading.title)) == (line, mark):
                return at_heading(document, draft, heading)
    else:
        for entry in document.entries:
            if (entry.line, mark_of(entry.text)) == (line, mark):
                return at_entry(document, carried_over(draft, entry) if draft.old else draft, entry)
    raise OutdatedError(f"Line {line} of {document.path} has changed since you saw it.", "Choose again.")


def reaim(root: Path, token: str, line: int | None, mark: str = "", actor: Actor | None = None) -> str:
    """Point a pending proposal at another entry or section. With no line, its text is added as a new entry.

    Returns the token of the proposal that now waits.
    """
    with lock_for_change(root, dry_run=is_untouched(root)) as ledger:
        proposal = pending(ledger, token)
        draft = proposal.draft
        if draft.kind is Kind.UNREADABLE or draft.is_bundle or (line is None and not draft.new):
            raise BadInputError("This proposal has no text to aim.", "Reject it.")
        if draft.also or draft.is_front_matter or draft.is_rearrangement:
            raise BadInputError("This proposal is not for one entry, so it cannot be aimed anew.", "Reject it.")
        if line is None:
            draft = replace(draft, kind=Kind.ADD, old="", ordinal=None, line=None, pin=None)
        else:
            draft = aimed_at_line(Reader(root), draft, line, mark)
        return revise(ledger, proposal, draft, actor, "Aimed anew")


def revise(ledger: Ledger, proposal: Proposal, draft: Draft, actor: Actor | None, how: str) -> str:
    """Returns the token of the proposal that now waits."""
    if actor and cannot_write_alone(ledger.root, actor):
        return _take_over(ledger, proposal, draft, actor, how)
    queue.replace_draft(ledger, proposal.token, draft)
    return proposal.token


def propose_wording(root: Path, token: str, text: str, revision: str, actor: Actor) -> str:
    """For a reviewer who may not accept their own wording. Returns the token of the proposal that now waits."""
    with lock_for_change(root, dry_run=is_untouched(root)) as ledger:
        proposal = pending(ledger, token)
        # Refused now, as accepting it would be, while it can still be mended.
        plan_decisions(Reader(root), [(proposal, Decision(token, Status.ACCEPTED, text, revision=revision))])
        return _take_over(ledger, proposal, reworded(proposal.draft, text.replace("\r\n", "\n")), actor, "Reworded")


def pending(ledger: Ledger, token: str) -> Proposal:
    proposal = queue.get_proposal(ledger, token)
    if proposal.past_decision:
        raise AlreadyDecidedError(f"It was already {proposal.status} by {proposal.past_decision.actor.name}.")
    return proposal


def _take_over(ledger: Ledger, proposal: Proposal, draft: Draft, actor: Actor, how: str) -> str:
    """Whoever changes what a proposal means has made one of their own, and the first is closed."""
    batch = f"b{os.urandom(4).hex()}"
    queue.add_batch(ledger, batch, actor.name, "", [(1, draft.masked())], actor.name)
    closing = Decision(proposal.token, Status.REJECTED, reason=f"{how}, and proposed again.", keep_both=True)
    plan_and_commit(ledger, actor, lambda read: plan_decisions(read, [(proposal, closing)]))
    return queue.in_batch(ledger, batch)[0].token
