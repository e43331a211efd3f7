"""The public JSON API. Add to it freely; never rename or remove."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from archivist.base import limits
from archivist.compare.display import shown
from archivist.inbox import deciding
from archivist.inbox.serialise import proposal_json, review_json
from archivist.live import listing
from archivist.live.cards import review_many, review_one, split_id
from archivist.live.rollup import ordered
from archivist.live.state import RepoState
from archivist.review.decisions import Decision
from archivist.review.queue import repo_key
from archivist.store.changes import Status
from archivist.ui.web.access import Need, needs
from archivist.ui.web.api_models import (
    Proposal,
    ReviewedProposal,
    api_router,
    failures,
)
from archivist.ui.web.visit import Visiting
from archivist.web.inbox import STATUS_OF_ACTION


class Unread(BaseModel):
    repo: str
    message: str


class ProposalPage(BaseModel):
    items: list[Proposal]
    next: str | None = Field(description="Pass it as `cursor` to get the next page.")
    unread: list[Unread] = Field(description="Repos whose proposals may be missing, and why.")


class DecisionRequest(BaseModel):
    id: str
    action: Literal["accept", "reject"] = Field(description="For a conflict, accept replaces and reject keeps.")
    text: str | None = Field(None, description="Your own wording, in place of the proposed text.")
    reason: str | None = None


class DecisionsRequest(BaseModel):
    decisions: list[DecisionRequest] = Field(max_length=limits.BATCH_PROPOSALS)


class DecisionsResult(BaseModel):
    items: list[Proposal]


router = api_router()


@router.get("/proposals", response_model=ProposalPage)
@needs(Need.VIEW)
def list_proposals(
    visit: Visiting,
    status: Status | Literal["all"] = Status.PENDING,
    repo: Annotated[str, Query(description="Only this repo, by its absolute path.")] = "",
    cursor: str = "",
    limit: Annotated[int, Query(ge=1, le=limits.BATCH_PROPOSALS)] = limits.BATCH_PROPOSALS,
) -> Response:
    """Proposals across all repos, oldest first."""
    key = repo_key(Path(repo)) if repo else ""
    if visit.unscanned_count:  # A page can show that a scan is under way; a program would take a part for the whole.
        for state in listing.only(visit.repos, key):
            if not state.scanned:
                visit.workspace.refresh(state.key)
        del visit.repos
    repos = listing.only(visit.repos, key)
    if status is Status.PENDING:
        page = listing.page_after(ordered(repos, _pending_encoded), cursor, limit)
        items, following = page.items, page.following
    else:
        found = listing.list_with_status(visit.workspace, repos, None if status == "all" else status)
        others = listing.page_after(found, cursor, limit)
        items, following = [_encoded(proposal_json(proposal)) for proposal in others.items], others.following
    unread = [
        {"repo": str(state.root), "message": shown(problem.message)}
        for state in listing.only(visit.noteworthy, key)
        for problem in state.queue_problems
    ]
    body = b'{"items":[%b],"next":%b,"unread":%b}' % (b",".join(items), _encoded(following), _encoded(unread))
    return Response(body, media_type="application/json")


def _pending_encoded(state: RepoState) -> list[tuple[str, bytes]]:
    """Encoded once, and not for each request: a page holds a thousand."""
    return [(listing.position_of(proposal), _encoded(proposal_json(proposal))) for proposal in state.pending]


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


@router.get("/proposals/{proposal_id}", response_model=ReviewedProposal)
@needs(Need.VIEW)
def get_proposal(visit: Visiting, proposal_id: str) -> dict[str, Any]:
    """One proposal, with the diff that accepting it would write."""
    return review_json(review_one(visit.workspace, proposal_id).review)


@router.post("/decisions", response_model=DecisionsResult, responses=failures(400))
@needs(Need.REVIEW)
def post_decisions(visit: Visiting, body: DecisionsRequest) -> dict[str, Any]:
    """Decide proposals, as one change in each repo. If one of them cannot be applied, none is."""
    decisions: dict[Path, list[Decision]] = defaultdict(list)
    for made in body.decisions:
        key, token = split_id(made.id)
        decision = Decision(token, STATUS_OF_ACTION[made.action], made.text, made.reason or "", keep_both=True)
        decisions[visit.repo(key).root].append(decision)
    if decisions:
        visit.wrote(*deciding.decide(decisions, visit.actor(min(decisions))))
    cards = review_many(visit.workspace, [made.id for made in body.decisions])
    return {"items": [proposal_json(card.review.proposal) for card in cards]}
