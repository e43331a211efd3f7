"""Turning failures into statuses, and into JSON, a toast or a page as the request wants."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from archivist.base import errors
from archivist.compare.display import shown
from archivist.review.queue import repo_key
from archivist.review.requests import ProposedInsteadError
from archivist.ui.web.local_login import PARAMETER
from archivist.ui.web.templating import short_path, url
from archivist.ui.web.visit import Visit

_STATUSES = {
    errors.NotSignedInError: 401,
    errors.NotAllowedError: 403,
    errors.NotFoundError: 404,
    errors.OutdatedError: 409,
    errors.AlreadyDecidedError: 409,
    errors.UnreadableError: 409,
    errors.TakenError: 409,
    errors.LimitError: 413,
    errors.BadInputError: 422,
    errors.RefusedError: 422,
    errors.WriteError: 503,
    errors.GitError: 503,
}


def status_of(error: errors.ArchivistError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def install_handlers(app: FastAPI) -> None:
    @app.exception_handler(errors.ArchivistError)
    def expected(request: Request, error: errors.ArchivistError) -> Response:
        return _answer(request, status_of(error), error.code, error.message, error.remedy)

    @app.exception_handler(ProposedInsteadError)
    def proposed(request: Request, error: ProposedInsteadError) -> Response:
        Visit(request).workspace.refresh(repo_key(error.root))
        return _answer(request, 202, error.code, error.message, error.remedy)

    @app.exception_handler(OSError)
    def machine(request: Request, error: OSError) -> Response:
        if (fault := errors.machine_fault(error)) is None:
            raise error
        return _answer(request, 503, fault.code, fault.message, fault.remedy)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        causes = [f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}." for cause in error.errors()[:5]]
        return _answer(request, 422, errors.BadInputError.code, " ".join(causes))

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        message = "There is no such page." if error.status_code == 404 else error.detail
        response = _answer(
            request, error.status_code, {404: "not-found", 413: "limit"}.get(error.status_code, "http"), message
        )
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    def bug(request: Request, error: Exception) -> Response:
        return _answer(request, 500, "bug", "Archivist hit a bug.", "Its terminal shows the details.")


def _answer(request: Request, status: int, code: str, message: str, remedy: str = "") -> Response:
    visit = Visit(request)
    if request.url.path.startswith("/api/"):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse({"error": {"code": code, "message": shown(message), "remedy": remedy}}, status, headers)
    if code == errors.NotSignedInError.code and not request.url.path.startswith("/login"):
        return _to_login(visit) if visit.is_shared else _locked(visit)
    if visit.is_fragment:
        return visit.toast(f"{message} {remedy}", status=status)
    return visit.render("error.html", status, message=message, remedy=remedy)


def _locked(visit: Visit) -> Response:
    if visit.is_fragment:
        advice = "Open the link that `archivist serve` printed in another tab, and nothing here is lost."
        return visit.toast(f"This browser lacks the server's secret. {advice}", status=401)
    file, was_offered = visit.request.app.state.local_login.secret.file, PARAMETER in visit.request.query_params
    return visit.render("locked.html", 401, file=file and short_path(file), was_offered=was_offered)


def _to_login(visit: Visit) -> Response:
    """Only a person opening a page is redirected. A script, or a page with text typed into it, is told."""
    request = visit.request
    if request.method != "GET" or visit.is_fragment or "text/html" not in request.headers.get("accept", ""):
        return visit.toast("You are signed out. Sign in again in another tab, and nothing here is lost.", status=401)
    wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
    return RedirectResponse(url("/login", next=None if wanted == "/" else wanted), 303)
