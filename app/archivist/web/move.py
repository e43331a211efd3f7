"""The Move control of a file's page."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from archivist.base.errors import ArchivistError
from archivist.compare.secrets import mask
from archivist.inbox import moving
from archivist.review.draft import Draft
from archivist.review.plan import Reader
from archivist.review.preview import Preview
from archivist.ui.web.access import Need, needs
from archivist.ui.web.failures import status_of
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter()


class MoveForm(BaseModel):
    path: str
    line: int
    mark: str
    to: str = ""
    section: str = ""
    text: str = ""
    pointer: str = ""
    description: str = ""
    reason: str = ""


Posted = Annotated[MoveForm, Form()]


@router.get("/repos/{key}/move")
@needs(Need.PROPOSE)
def move_form(visit: Visiting, key: str, path: str, line: int, mark: str) -> HTMLResponse:
    repo = visit.workspace.scanned(key)
    read = Reader(repo.root)
    if span := moving.span_at(read, path, line, mark):
        return visit.render("parts/move.html", repo=repo, path=span.path, line=line, mark=mark, span=span)
    document, entry = moving.entry_at(read, path, line, mark)
    return visit.render(
        "parts/move.html", repo=repo, path=document.path, line=line, mark=mark, span=None, text=mask(entry.text)
    )


def _draft(visit: Visit, key: str, form: MoveForm) -> Draft:
    root = visit.repo(key).root
    read = Reader(root)
    if span := moving.span_at(read, form.path, form.line, form.mark):
        return moving.plan_span_move(read, span, form.to, form.section, form.pointer, form.description, form.reason)
    return moving.plan_move(root, form.path, form.line, form.to, form.section, form.text, form.reason, mark=form.mark)


@router.post("/repos/{key}/move/preview")
@needs(Need.PROPOSE)
def preview_move(visit: Visiting, key: str, form: Posted) -> HTMLResponse:
    root = visit.repo(key).root
    try:
        draft = _draft(visit, key, form)
    except ArchivistError as error:
        return visit.render("parts/preview.html", preview=Preview(error=error))
    preview, vetted, costs = moving.preview_move(root, visit.workspace.subject(key), draft)
    template = "parts/section_preview.html" if draft.is_rearrangement else "parts/vetted_preview.html"
    return visit.render(template, key=key, preview=preview, vetted=vetted, costs=costs)


@router.post("/repos/{key}/move")
@needs(Need.PROPOSE)
def propose_move(visit: Visiting, key: str, form: Posted) -> HTMLResponse:
    visit.repo(key)
    try:
        visit.propose(key, [_draft(visit, key, form)])
    except ArchivistError as error:
        return visit.render("parts/preview.html", status_of(error), preview=Preview(error=error))
    return visit.toast("The move is proposed, and waits in the inbox.")
