"""Downloading the digest, and an admin's page for having it posted."""

import calendar
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, Response
from fastapi.responses import HTMLResponse

from archivist.base.errors import BadInputError, NotAllowedError
from archivist.features.overview.digest.markup import as_markdown
from archivist.features.overview.digest.posting import WEEK, Poster
from archivist.features.overview.digest.serving import served_digest
from archivist.features.overview.digest.settings import editing, load
from archivist.features.overview.digest.webhook import Fate, check_address
from archivist.features.overview.digest.wording import MOST_IN_A_FILE
from archivist.features.overview.exports.rows import PATIENCE_SECONDS
from archivist.features.overview.pages import Filtering, visible_rows
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visit, Visiting


@asynccontextmanager
async def _posting(app: FastAPI) -> AsyncIterator[None]:
    with nullcontext() if app.state.is_demo or app.state.workspace.read_only else _poster(app).running():
        yield


router = APIRouter(lifespan=_posting)


def _poster(app: FastAPI) -> Poster:
    return Poster(app.state.workspace, app.state.public_url)


@router.get("/team/digest.md")
@needs(Need.VIEW)
def download_digest(visit: Visiting, wanted: Filtering, repo: str = "") -> Response:
    key, now = repo and visit.repo(repo).key, datetime.now(UTC)
    rows = [row for row in visible_rows(visit) if key in ("", row.key) and wanted.admits(row)]
    text = as_markdown(served_digest(visit.workspace, rows, now - WEEK, PATIENCE_SECONDS, MOST_IN_A_FILE))
    headers = {"Content-Disposition": f'attachment; filename="archivist-digest-{now:%Y-%m-%d}.md"'}
    return Response(text, 200, headers, "text/markdown")


@router.get("/team/digest")
@needs(Need.ADMIN)
def digest_page(visit: Visiting) -> HTMLResponse:
    settings = load(visit.workspace.home)
    return visit.render(
        "overview/digest.html",
        settings=settings.model_copy(update={"address": ""}),
        is_on=bool(settings.address),
        chosen=frozenset(settings.repos),
        next_at=settings.last_slot(datetime.now(UTC)) + WEEK,
        weekdays=list(enumerate(calendar.day_name)),
    )


@router.post("/team/digest")
@needs(Need.ADMIN)
def configure_digest(
    visit: Visiting,
    address: Annotated[str, Form()] = "",
    repo: Annotated[tuple[str, ...], Form()] = (),
    weekday: Annotated[int, Form(ge=0, le=6)] = 0,
    hour: Annotated[int, Form(ge=0, le=23)] = 9,
    with_notes: Annotated[bool, Form()] = False,
) -> HTMLResponse:
    _refuse_in_demo(visit)
    keys = sorted({visit.repo(key).key for key in repo})
    if not keys:
        raise BadInputError("No repo is chosen.", "Tick those that everyone in the channel may know of.")
    with editing(visit.workspace.home) as settings:
        address = address.strip() or settings.address
        check_address(address)
        # Or a new schedule would at once make up for a time that was never due.
        if not settings.address or (weekday, hour) != (settings.weekday, settings.hour):
            settings.covered["digest"] = datetime.now(UTC)
        settings.address, settings.repos, settings.with_notes = address, keys, with_notes
        settings.weekday, settings.hour = weekday, hour
    return visit.toast("Saved.")


@router.post("/team/digest/off")
@needs(Need.ADMIN)
def stop_digest(visit: Visiting) -> HTMLResponse:
    with editing(visit.workspace.home) as settings:
        settings.address = ""
    return visit.toast("Nothing more is posted, and the webhook's address is forgotten.")


@router.post("/team/digest/now")
@needs(Need.ADMIN)
def post_digest(visit: Visiting) -> HTMLResponse:
    _refuse_in_demo(visit)
    fate, cause = _poster(visit.request.app).post_now()
    if fate is Fate.POSTED:
        return visit.toast("Posted.")
    return visit.toast(f"{'It may not have been' if fate is Fate.UNSURE else 'It was not'} posted. {cause}", status=502)


def _refuse_in_demo(visit: Visit) -> None:
    if visit.request.app.state.is_demo:  # It lets everyone in.
        raise NotAllowedError("The demo posts nothing.", "Download the digest to see what it says.")
