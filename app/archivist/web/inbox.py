"""The inbox: pending proposals, and the decisions on them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Header, Query
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError
from archivist.inbox import deciding, log, proposals, replanning, retargeting
from archivist.live import listing
from archivist.live.cards import find_proposal, review_many, review_one, split_id
from archivist.live.edit_listing import edit_cards, list_edits
from archivist.live.findings import FindingFilter, list_findings, page_of_findings
from archivist.review.decisions import Decision
from archivist.review.plan import Reader
from archivist.review.policy import is_reworded
from archivist.store.changes import Status
from archivist.ui.web.access import Need, needs
from archivist.ui.web.failures import status_of
from archivist.ui.web.visit import Visit, Visiting
from archivist.web import bulk
from archivist.web.findings import finding_cards, wait_for_audits

router = APIRouter()
router.include_router(bulk.router)

PAGE_SIZE = 40
_LEADING_FINDINGS = 5
Field = Annotated[str, Form()]
Action = Annotated[Literal["accept", "reject"], Form()]
STATUS_OF_ACTION = {"accept": Status.ACCEPTED, "reject": Status.REJECTED}


@router.get("/")
@needs(Need.VIEW)
def inbox(
    visit: Visiting,
    repo: str = "",
    kind: str = "",
    words: Annotated[str, Query(alias="q")] = "",
    after: str = "",
    x_shown: Annotated[str, Header()] = "",
) -> HTMLResponse:
    """A live update names the cards on its page in `X-Shown`, to learn what became of those that left the list."""
    visit.wait_for_reading(repo)
    wanted = listing.Filter(repo, kind, words.strip())
    page = listing.page_after(listing.list_pending(visit.repos, wanted), after, PAGE_SIZE)
    shown = [name.removeprefix("p-") for name in x_shown.split() if name.startswith("p-")]
    cards = review_many(visit.workspace, [*shown, *(proposal.id for proposal in page.items)])
    edits = list_edits([state for state in visit.repos if state.edits], wanted)
    first_edits = [] if after else edits[:PAGE_SIZE]
    shown_edits = [name.removeprefix("e-") for name in x_shown.split() if name.startswith("e-")]
    # With nothing to review, the page leads with what the audit found.
    is_idle = not visit.pending_count and wanted == listing.Filter()
    if is_idle:
        wait_for_audits(visit)
    top = page_of_findings(list_findings(visit.repos, FindingFilter()), 1, _LEADING_FINDINGS)[0] if is_idle else []
    return visit.render(
        "inbox.html",
        findings=finding_cards(visit, top, x_shown),
        cards=cards,
        edits=edit_cards(visit.workspace, [*shown_edits, *first_edits]),
        edit_total=len(edits),
        edits_left=0 if after else len(edits) - len(first_edits),
        wanted=wanted,
        total=page.total,
        after=after,
        following=page.following,
        left=page.left,
    )


@router.get("/proposals/{proposal_id}")
@needs(Need.VIEW)
def proposal_page(visit: Visiting, proposal_id: str) -> HTMLResponse:
    return visit.render("proposal.html", card=review_one(visit.workspace, proposal_id))


def _card(visit: Visit, proposal_id: str, error: ArchivistError | None = None, text: str | None = None) -> HTMLResponse:
    """The card as it is now. After a failure it says why, and keeps what the person typed."""
    card = review_one(visit.workspace, proposal_id)
    return visit.render("parts/card_alone.html", status_of(error) if error else 200, card=card, error=error, text=text)


def _successor(visit: Visit, key: str, token: str) -> HTMLResponse:
    """The card of the proposal that waits in place of the one that was acted on."""
    visit.workspace.refresh(key)
    return _card(visit, f"{key}-{token}")


@router.post("/proposals/{proposal_id}/decide")
@needs(Need.REVIEW)
def decide(
    visit: Visiting,
    proposal_id: str,
    action: Action,
    revision: Field = "",
    reason: Field = "",
    text: Field = "",
    edited: Annotated[bool, Form()] = False,
    keep_both: Annotated[bool, Form()] = False,
) -> HTMLResponse:
    key, token = split_id(proposal_id)
    root, wording = visit.repo(key).root, text if edited else None
    try:
        is_own_wording = (
            edited and action == "accept" and is_reworded(find_proposal(visit.workspace, proposal_id), text)
        )
        if is_own_wording and not visit.decides_alone(key):
            return _successor(visit, key, proposals.propose_wording(root, token, text, revision, visit.actor(root)))
        decision = Decision(token, STATUS_OF_ACTION[action], wording, reason, revision, keep_both)
        visit.wrote(*deciding.decide({root: [decision]}, visit.actor(root)))
    except ArchivistError as error:
        return _card(visit, proposal_id, error, wording)
    return _card(visit, proposal_id)


@router.post("/proposals/{proposal_id}/preview")
@needs(Need.REVIEW)
def preview(visit: Visiting, proposal_id: str, text: Field = "") -> HTMLResponse:
    review = review_one(visit.workspace, proposal_id, text).review
    return visit.render("parts/preview.html", preview=review.preview, review=review)


@router.post("/proposals/{proposal_id}/undo")
@needs(Need.REVIEW)
def undo(visit: Visiting, proposal_id: str, change: Annotated[int, Form()]) -> HTMLResponse:
    root = visit.repo(split_id(proposal_id)[0]).root
    visit.wrote(log.undo(root, change, visit.actor(root)))
    return _card(visit, proposal_id)


@router.post("/proposals/{proposal_id}/replan")
@needs(Need.REVIEW)
def replan(visit: Visiting, proposal_id: str) -> HTMLResponse:
    key, token = split_id(proposal_id)
    try:
        replanning.plan_again(visit.repo(key).root, token)
    except ArchivistError as error:
        return _card(visit, proposal_id, error)
    return _card(visit, proposal_id)


@router.get("/proposals/{proposal_id}/aim")
@needs(Need.REVIEW)
def choose_aim(visit: Visiting, proposal_id: str) -> HTMLResponse:
    proposal = find_proposal(visit.workspace, proposal_id)
    return visit.render("parts/aim.html", proposal=proposal, document=Reader(proposal.repo)(proposal.draft.path))


@router.post("/proposals/{proposal_id}/aim")
@needs(Need.REVIEW)
def aim(visit: Visiting, proposal_id: str, at: Annotated[str, Form(pattern=r"^(new|\d{1,9}:\w+)$")]) -> HTMLResponse:
    key, token = split_id(proposal_id)
    root, (line, _, mark) = visit.repo(key).root, at.partition(":")
    try:
        token = proposals.reaim(root, token, int(line) if mark else None, mark, visit.actor(root))
    except ArchivistError as error:
        return _card(visit, proposal_id, error)
    return _successor(visit, key, token)


@router.post("/proposals/{proposal_id}/retarget")
@needs(Need.REVIEW)
def retarget(visit: Visiting, proposal_id: str, path: Field = "") -> HTMLResponse:
    key, token = split_id(proposal_id)
    root = visit.repo(key).root
    try:
        token = retargeting.retarget(root, token, path, visit.actor(root))
    except ArchivistError as error:
        return _card(visit, proposal_id, error)
    return _successor(visit, key, token)
