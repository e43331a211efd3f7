"""Downloading the audit and the decision log, from the Team page or with a token."""

from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from archivist.features.overview.exports.files import audit_file, log_file
from archivist.features.overview.exports.log import log_export
from archivist.features.overview.exports.privacy import shared_row
from archivist.features.overview.exports.rows import PATIENCE_SECONDS, served_rows
from archivist.features.overview.pages import COSTS, Filtering, visible_rows
from archivist.features.overview.rows import RepoFilter
from archivist.features.overview.trends.keeping import PASTS
from archivist.features.team.remotes.service import publishing_json
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter()

MEDIA_TYPES = {"html": "text/html", "json": "application/json", "csv": "text/csv"}
Contents = Literal["audit", "log"]
Format = Annotated[Literal["html", "json", "csv"], Query(alias="format")]


@router.get("/team/export/{contents}")
@needs(Need.VIEW)
def export_page(visit: Visiting, contents: Contents, wanted: Filtering, form: Format = "html") -> Response:
    return download(visit, contents, wanted, form)


def download(visit: Visit, contents: Contents, wanted: RepoFilter, form: str) -> Response:
    terms = (("name", wanted.words), ("status", wanted.status), ("finding", wanted.rule))
    chosen = ", ".join(f"{name} “{value}”" for name, value in terms if value)
    scope = chosen and f"Only the repos that match this filter: {chosen}."
    if contents == "audit":
        rows = served_rows(visit.workspace, visible_rows(visit), COSTS, wanted)
        pasts = PASTS.pasts(visit.workspace, [row.repo for row in rows], PATIENCE_SECONDS) if form == "html" else {}
        body = audit_file([*map(shared_row, rows)], form, pasts, by_name=visit.is_shared, scope=scope)
    else:
        states = (row.repo for row in visible_rows(visit) if wanted.admits(row))
        publishing = partial(publishing_json, visit.request.app.state.remotes)
        body = log_file(log_export(states, by_name=visit.is_shared, publishing=publishing), form, scope)
    name = f"archivist-{contents}-{datetime.now(UTC):%Y-%m-%d}.{form}"
    return Response(body, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, MEDIA_TYPES[form])
