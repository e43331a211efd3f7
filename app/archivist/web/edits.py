"""Keeping, rewording and reverting the edits that went around review."""

from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError, OutdatedError
from archivist.inbox import from_chat, log
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.settling import Choice, settle
from archivist.inbox.unreviewed.tracking import clear_installs
from archivist.live.edit_listing import edit_cards, reviewer_of
from archivist.review.preview import Preview
from archivist.review.requests import ProposedInsteadError
from archivist.ui.web.access import Need, needs
from archivist.ui.web.failures import status_of
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter()

Text = Annotated[str, Form()]


def _card(visit: Visit, name: str, error: ArchivistError | None = None, text: str | None = None) -> HTMLResponse:
    """The card as it is now. After a failure it says why, and keeps what the person typed."""
    card = edit_cards(visit.workspace, [name]).get(name)
    status = status_of(error) if error else 200
    return visit.render("parts/edit_alone.html", status, name=name, card=card, error=error, text=text)


@router.post("/edits/{key}-{edit_id}/decide")
@needs(Need.REVIEW)
def decide(visit: Visiting, key: str, edit_id: str, action: Annotated[Action, Form()], text: Text = "") -> HTMLResponse:
    root, wording = visit.repo(key).root, text if action is Action.REWORD else None
    try:
        visit.wrote(settle(root, visit.workspace.seen, [Choice(edit_id, action, wording or "")], visit.actor(root)))
    except ProposedInsteadError:
        raise
    except ArchivistError as error:
        return _card(visit, f"{key}-{edit_id}", error, wording)
    return _card(visit, f"{key}-{edit_id}")


@router.post("/repos/{key}/installs/seen")
@needs(Need.REVIEW)
def mark_installs_seen(visit: Visiting, key: str, shown: Text = "") -> HTMLResponse:
    """The form names what the page showed, so what has come since stays."""
    root = visit.repo(key).root
    from_chat.require_person(root, visit.actor(root))
    clear_installs(root, visit.workspace.seen, set(shown.split()))
    visit.workspace.look_again(key)
    return visit.toast("Cleared.")


@router.post("/repos/{key}/installs/revert")
@needs(Need.REVIEW)
def revert_installs(visit: Visiting, key: str, shown: Annotated[str, Form()]) -> HTMLResponse:
    root, choices = visit.repo(key).root, [Choice(name, Action.REVERT) for name in shown.split()]
    outcome = settle(root, visit.workspace.seen, choices, visit.actor(root))
    visit.wrote(outcome)
    return visit.toast(f"{outcome.change.summary}." if outcome.change else "Nothing was changed.", outcome)


@router.post("/edits/{key}-{edit_id}/preview")
@needs(Need.REVIEW)
def preview(visit: Visiting, key: str, edit_id: str, text: Text = "") -> HTMLResponse:
    reviewer = reviewer_of(visit.workspace, key)
    edit = next((edit for edit in reviewer.edits if edit.id == edit_id), None)
    outdated = Preview(error=OutdatedError("The file has changed since this edit was shown."))
    return visit.render("parts/preview.html", preview=reviewer.reworded(edit, text) if edit else outdated)


@router.post("/edits/{key}-{edit_id}/undo")
@needs(Need.REVIEW)
def undo(visit: Visiting, key: str, edit_id: str, change: Annotated[int, Form()]) -> HTMLResponse:
    root = visit.repo(key).root
    visit.wrote(log.undo(root, change, visit.actor(root)))
    return _card(visit, f"{key}-{edit_id}")
