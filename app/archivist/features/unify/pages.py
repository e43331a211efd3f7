"""The Unify page."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError, OutdatedError
from archivist.compare.display import counted
from archivist.features.unify.actions import batch_of, look
from archivist.features.unify.folders import DEFAULT_SOURCE
from archivist.features.unify.planning import Unification
from archivist.inbox import deciding, proposals
from archivist.review.decisions import Decision
from archivist.review.draft import digest
from archivist.review.preview import diff_file
from archivist.store.changes import Status
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import PROPOSED, Visiting

router = APIRouter()


@router.get("/repos/{key}/unify")
@needs(Need.VIEW)
def unify_page(visit: Visiting, key: str, source: str = "") -> HTMLResponse:
    repo, source = visit.workspace.scanned(key), source or DEFAULT_SOURCE
    try:
        found = look(repo.root, source)
    except ArchivistError as error:
        return visit.render("unify/unify.html", repo=repo, source=source, error=error)
    diffs = [*map(diff_file, found.changes)]
    return visit.render("unify/unify.html", repo=repo, source=source, found=found, diffs=diffs, shown=_mark(found))


@router.post("/repos/{key}/unify")
@needs(Need.PROPOSE)
def accept(visit: Visiting, key: str, source: Annotated[str, Form()], shown: Annotated[str, Form()]) -> HTMLResponse:
    """The plan is carried out if the visitor may decide it, and the questions go to the inbox."""
    root = visit.repo(key).root
    found, actor = look(root, source), visit.actor(root)
    if not (items := batch_of(found)) or _mark(found) != shown:
        raise OutdatedError(
            "A file changed since this plan was shown, so nothing was written.", "Look at the fresh plan."
        )
    first, *questions = proposals.propose(root, items, actor.name, mirror=False, proposer=visit.principal.name)
    if not (found.plan and visit.decides_alone(key)):
        visit.workspace.refresh(key)
        return visit.toast(PROPOSED if found.plan else "The questions wait in the inbox.")
    (outcome,) = deciding.decide({root: [Decision(first.proposal.token, Status.ACCEPTED)]}, actor)
    visit.wrote(outcome)
    waiting = f" {counted(len(questions), 'question waits', 'questions wait')} in the inbox." * bool(questions)
    return visit.toast(f"The agents now share {found.source}.{waiting}", outcome)


def _mark(found: Unification) -> str:
    return digest(" ".join(item.readings[0].fingerprint for item in batch_of(found)))
