"""Assembling the application."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from archivist import __version__
from archivist.base.features import Feature, features
from archivist.features.learn.jobs import Learning
from archivist.features.learn.sources import Sources
from archivist.features.team.accounts import open_accounts
from archivist.features.team.accounts.identity import identify
from archivist.features.team.remotes import Remotes
from archivist.live.pacing import Traffic
from archivist.live.periods import Periods
from archivist.live.repos import Workspace
from archivist.live.watcher import watching
from archivist.ui.web.access import Need, authorize, needs
from archivist.ui.web.assets import asset_folder
from archivist.ui.web.failures import install_handlers
from archivist.ui.web.local_login import LinkForCookie, LocalLogin
from archivist.ui.web.security import LOOPBACK_NAMES, Guard

_CORE = Feature(
    pages=("inbox", "events", "edits", "findings", "repos", "files", "context", "history", "move"), api=("api",)
)


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    public_url: str | None = None
    has_login: bool = False
    allow_local_remotes: bool = False
    is_demo: bool = False
    semantic: bool = False
    personal_home: Path | None = None
    local_login: LocalLogin | None = None  # With neither kind of login, as in the demo, everyone is let in.
    chats: Sources | None = None


@dataclass(frozen=True)
class _Counted:
    """Has the background work give way while a request is answered."""

    app: ASGIApp
    traffic: Traffic

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ends = scope["type"] == "http" and scope["path"] != "/events"
        with self.traffic.answering() if ends else nullcontext():
            await self.app(scope, receive, send)


def create_app(workspace: Workspace, options: Options = Options()) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as stack:
            if app.state.remotes:
                stack.enter_context(app.state.remotes.running())
            stack.enter_context(watching(workspace, options.semantic))
            yield

    # FastAPI's documentation pages load their scripts from a CDN, so only the schema is served.
    app = FastAPI(
        title="Archivist",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(authorize)],
    )
    app.state.workspace = workspace
    app.state.periods = Periods(workspace)
    app.state.personal_home = options.personal_home
    # A team's server reads no logs and shows no quotes, whatever it is given.
    app.state.learning = Learning(workspace, options.chats) if options.chats and not options.has_login else None
    app.state.is_demo = options.is_demo
    app.state.public_url = options.public_url
    app.state.local_login = options.local_login
    app.state.accounts = app.state.remotes = None
    if options.has_login:
        _open_team(app, workspace, options)
    hosts = {*LOOPBACK_NAMES, options.host, urlsplit(options.public_url or "").hostname or options.host}
    if options.local_login:
        app.add_middleware(LinkForCookie, login=options.local_login)
    app.add_middleware(_Counted, traffic=workspace.traffic)
    app.add_middleware(Guard, hosts=hosts, read_only=workspace.read_only, has_login=options.has_login)
    install_handlers(app)

    @app.get("/healthz")
    @needs(Need.NOTHING)
    async def healthz() -> dict[str, str]:
        """200 while the server is serving. It needs no login."""
        return {"status": "ok"}

    _add_routes(app)
    app.mount("/static", StaticFiles(directory=asset_folder("static")))
    return app


def _add_routes(app: FastAPI) -> None:
    # This only tells the schema of tokens. `authorize` checks them.
    bearer = [Depends(HTTPBearer(auto_error=False))] if app.state.accounts or app.state.local_login else []
    for package, feature in {"archivist.web": _CORE, **features()}.items():
        for name in feature.api:
            app.include_router(import_module(f"{package}.{name}").router, dependencies=bearer)
        for name in feature.pages:
            app.include_router(import_module(f"{package}.{name}").router, include_in_schema=False)


def _open_team(app: FastAPI, workspace: Workspace, options: Options) -> None:
    app.state.accounts = accounts = open_accounts(workspace.home)
    app.state.identify = identify
    app.state.remotes = Remotes(workspace, allow_local=options.allow_local_remotes, email_of=accounts.email_of)
