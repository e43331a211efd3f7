"""Sending a pending addition to another file."""

from dataclasses import replace
from pathlib import Path

from archivist.audit.scoping import with_imports
from archivist.audit.subject import open_for_comparing
from archivist.base.errors import BadInputError
from archivist.inbox import proposals
from archivist.inbox.reviews import Review
from archivist.review import queue
from archivist.review.aim import Targets, aim
from archivist.review.decisions import is_fix
from archivist.review.draft import Kind
from archivist.review.local import user_home
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.review.selection import check_known
from archivist.review.session import is_untouched, lock_batch, lock_for_change, open_ledger
from archivist.store.changes import Actor


def retarget(root: Path, token: str, path: str, actor: Actor) -> str:
    """Returns the token of the proposal that now waits. Nothing is accepted."""
    with lock_for_change(root, dry_run=is_untouched(root)) as ledger:
        proposal, read = proposals.pending(ledger, token), Reader(root)
        if proposal.draft.kind is not Kind.ADD or proposal.draft.is_move or is_fix(proposal):
            raise BadInputError("Only a new entry can be sent to another file.", "For an entry, use `archivist move`.")
        if not path.strip():
            raise BadInputError("No file is named.", "Give its path from the root of the repo.")
        draft = aim(Targets(read), [replace(proposal.draft, path=path.strip(), line=None, pin=None, also=())])
        plan_edits(read, [Edit(draft)])  # Refused now, while the proposal is still whole.
        draft = with_imports(open_for_comparing(root, user_home()), read, draft)
        return proposals.revise(ledger, proposal, draft, actor, "Sent to another file")


def retarget_item(root: Path, number: int, path: str, actor: Actor, batch: str | None = None) -> Review:
    with lock_batch(root, batch, dry_run=is_untouched(root)) as (_, items):
        if not items:
            raise proposals.no_proposals(root)
        tokens = {item.number: item.token for item in items}
    token = retarget(root, tokens[check_known(number, tokens)], path, actor)
    with open_ledger(root) as ledger:
        return proposals.review_all(ledger, [queue.get_proposal(ledger, token)])[0]
