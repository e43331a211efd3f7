"""Putting a fresh plan in the place of one whose files have changed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from archivist.base.errors import ArchivistError
from archivist.base.features import service
from archivist.review import queue
from archivist.review.draft import Draft, Plan
from archivist.review.plan import Reader, StalePlanError, check_basis
from archivist.review.queue import Proposal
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


def _renew(ledger: Ledger, token: str, plan: Plan) -> bool:
    # A ledger can come with a clone, and name a maker that this version lacks.
    with suppress(ArchivistError, StopIteration, json.JSONDecodeError):
        maker: PlanMaker = service(plan.maker)
        if hasattr(maker, "replan") and (fresh := maker.replan(ledger.root, json.loads(plan.options))):
            queue.replace_draft(ledger, token, fresh)
            return True
    return False
