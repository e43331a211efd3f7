"""Putting a fresh plan in the place of one whose files have changed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from archivist.base.errors import AlreadyDecidedError, ArchivistError, NotFoundError
from archivist.base.features import service
from archivist.review import queue
from archivist.review.draft import Draft, Plan
from archivist.review.plan import Reader, StalePlanError, check_basis
from archivist.review.queue import Proposal
from archivist.review.session import is_untouched, lock_for_change
from archivist.store.ledger import Ledger


class PlanMaker(Protocol):
    """What a feature provides under the name that its plans give as their `maker`."""

    def replan(self, root: Path, options: dict[str, Any]) -> Draft | None: ...


def require_current(ledger: Ledger, accepted: Iterable[Proposal]) -> None:
    """Nobody has seen the fresh plan, so it waits for a decision of its own."""
    read = Reader(ledger.root)
    for proposal, plan in ((each, each.draft.plan) for each in accepted if each.draft.plan):
        try:
            check_basis(read, plan)
        except StalePlanError as error:
            is_renewed = ledger.holds_lock and _renew(ledger, proposal.token, plan)
            remedy = "A fresh plan has taken its place: look at that, and accept it." if is_renewed else error.remedy
            raise StalePlanError(f"{error.message} Nothing was written.", remedy) from None


def plan_again(root: Path, token: str) -> None:
    """For a person who sees that a plan is outdated."""
    with lock_for_change(root, dry_run=is_untouched(root)) as ledger:
        proposal = queue.get_proposal(ledger, token)
        if proposal.past_decision:
            raise AlreadyDecidedError(f"It was already {proposal.status} by {proposal.past_decision.actor.name}.")
        if not (proposal.draft.plan and _renew(ledger, token, proposal.draft.plan)):
            raise NotFoundError("There is nothing left to plan for the files as they are now.", "Reject this plan.")


def _renew(ledger: Ledger, token: str, plan: Plan) -> bool:
    # A ledger can come with a clone, and name a maker that this version lacks.
    with suppress(ArchivistError, StopIteration, json.JSONDecodeError):
        maker: PlanMaker = service(plan.maker)
        if hasattr(maker, "replan") and (fresh := maker.replan(ledger.root, json.loads(plan.options))):
            queue.replace_draft(ledger, token, fresh)
            return True
    return False
