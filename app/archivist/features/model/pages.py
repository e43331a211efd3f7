"""The page behind "Ask my model". A team's server has none, since its commands and keys are not its visitors' own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError, NotAllowedError, OutdatedError, RefusedError
from archivist.features.model import actions, consent, demo, settings
from archivist.features.model.actions import Hint
from archivist.features.model.background import Asker
from archivist.features.model.connecting import Model, connect
from archivist.features.model.consent import Topic
from archivist.features.model.settings import Route, choice_of
from archivist.live.state import RepoState
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visit, Visiting

Field = Annotated[str, Form()]


@asynccontextmanager
async def _asking(app: FastAPI) -> AsyncIterator[None]:
    app.state.asker = asker = Asker(app.state.workspace)
    try:
        yield
    finally:
        await run_in_threadpool(asker.close)


async def _only_on_ones_own_server(request: Request) -> None:
    if request.app.state.accounts is not None:
        raise HTTPException(404)


router = APIRouter(lifespan=_asking, dependencies=[Depends(_only_on_ones_own_server)])


def _asker(visit: Visit) -> Asker:
    asker: Asker = visit.request.app.state.asker
    return asker


def _model(visit: Visit) -> Model:
    if visit.request.app.state.is_demo:
        return demo.STAND_IN
    return connect(visit.workspace.home, [state.root for state in visit.repos])


def _repos(visit: Visit, key: str) -> list[RepoState]:
    return [visit.repo(key)] if key else [state for state in visit.repos if state.files or not state.scanned]


def _hints(visit: Visit, repo: RepoState) -> list[Hint]:
    return actions.hints_for(visit.workspace.home, repo.root, partial(visit.workspace.subject, repo.key))


@router.get("/model")
@needs(Need.ADMIN)
def model_page(visit: Visiting, repo: str = "") -> HTMLResponse:
    home, repos = visit.workspace.home, _repos(visit, repo)
    choice = terms = None
    hints: list[tuple[RepoState, Hint]] = []
    problems = []
    try:
        choice = demo.STAND_IN.choice if visit.request.app.state.is_demo else settings.load(home).choice
        terms = choice and consent.terms_for(_model(visit), Topic.PAIRS)
    except ArchivistError as error:
        problems.append(str(error))
    for state in repos:
        try:
            hints += [(state, hint) for hint in _hints(visit, state)]
        except ArchivistError as error:
            problems.append(str(error))
    return visit.render(
        "model/model.html",
        repo=repo,
        choice=choice,
        terms=terms,
        is_agreed=terms and consent.is_agreed(home, terms),
        problems=problems,
        progress=_asker(visit).latest,
        hints=hints,
        ollama=settings.OLLAMA,
    )


@router.post("/model/choose")
@needs(Need.ADMIN)
def choose(visit: Visiting, route: Annotated[Route, Form()], name: Field = "", url: Field = "") -> HTMLResponse:
    """Another program on this host can get at the browser's cookie, so no key and no other machine is named here."""
    if visit.request.app.state.is_demo:
        raise NotAllowedError("The demo sends nothing, and has only its script to ask.")
    choice = choice_of(route, name=name.strip(), url=url.strip() if route is Route.SERVER else "")
    if route is Route.SERVER and not choice.is_on_this_machine:
        raise NotAllowedError("A server on another machine is chosen in a terminal.", "See `archivist model use -h`.")
    _asker(visit).stop()
    settings.choose(visit.workspace.home, choice)
    return visit.toast(f"Your model is {choice.label}. Nothing has been sent to it.")


@router.post("/model/off")
@needs(Need.ADMIN)
def switch_off(visit: Visiting) -> HTMLResponse:
    _asker(visit).stop()
    settings.choose(visit.workspace.home, None)
    return visit.toast("No model is used now.")


@router.post("/model/ask")
@needs(Need.ADMIN)
def ask(visit: Visiting, repo: Field = "", shown: Field = "") -> HTMLResponse:
    """`shown` names the terms that stood above the button."""
    repos, model = _repos(visit, repo), _model(visit)
    terms = consent.terms_for(model, Topic.PAIRS)
    if shown != terms.digest:
        raise OutdatedError("Your model has changed since you saw this page, so nothing was sent.", "Look again.")
    consent.agree(visit.workspace.home, terms)
    _asker(visit).start(model, repos)
    return visit.toast("Asking. You can leave this page meanwhile.")


@router.post("/model/stop")
@needs(Need.ADMIN)
def stop(visit: Visiting) -> HTMLResponse:
    _asker(visit).stop()
    return visit.toast("Nothing more is asked.")


@router.post("/model/propose")
@needs(Need.ADMIN)
def propose(visit: Visiting, repo: Field, pair: Field) -> HTMLResponse:
    hint = actions.hint_named(pair, _hints(visit, visit.repo(repo)))
    judgement = actions.propose(visit.workspace.home, visit.workspace.subject(repo), [hint])
    if not judgement.reviews:
        raise RefusedError(judgement.judged[0].note)
    visit.workspace.refresh(repo)
    return visit.toast("Proposed. It is in the inbox, marked as a model's.")


@router.post("/model/dismiss")
@needs(Need.ADMIN)
def dismiss(visit: Visiting, repo: Field, pair: Field) -> HTMLResponse:
    state = visit.repo(repo)
    actions.close(visit.workspace.home, state.root, [actions.hint_named(pair, _hints(visit, state))])
    return visit.toast("Dismissed, until either entry changes.")
