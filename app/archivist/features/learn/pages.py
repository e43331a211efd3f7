"""Learning from chats in the browser."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from archivist.features.learn.jobs import Learning
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visiting

router = APIRouter()


async def _learning(request: Request) -> Learning:
    learning: Learning | None = request.app.state.learning
    if learning is None:
        raise HTTPException(404)
    return learning


Local = Annotated[Learning, Depends(_learning)]


@router.get("/learn")
@needs(Need.ADMIN)
def learn_page(visit: Visiting, _: Local, repo: str = "") -> HTMLResponse:
    return visit.render("learn/learn.html", chosen=repo)


@router.post("/learn")
@needs(Need.ADMIN)
def start(
    visit: Visiting, learning: Local, repo: Annotated[str, Form()], once: Annotated[bool, Form()] = False
) -> Response:
    """The page shows the progress as it fetches itself again."""
    learning.start(visit.repo(repo).key, with_said_once=once)
    return Response(status_code=204)


@router.post("/learn/clear")
@needs(Need.ADMIN)
def clear(learning: Local, repo: Annotated[str, Form()]) -> Response:
    learning.clear(repo)
    return Response(status_code=204)
