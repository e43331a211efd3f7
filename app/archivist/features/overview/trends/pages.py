"""The Trends page: the weeks of the repos that the visitor may view, in total and each by itself."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from archivist.base.errors import BadInputError
from archivist.features.overview.pages import COSTS, visible_rows
from archivist.features.overview.rows import RepoFilter
from archivist.features.overview.table import PAGE_SIZE
from archivist.features.overview.trends.keeping import PASTS
from archivist.features.overview.trends.series import trend_of, unmeasured
from archivist.memory.loading.result import AGENT_NAMES
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import PageNumber, Visiting, page_of

router = APIRouter()


@router.get("/team/trends")
@needs(Need.VIEW)
def trends_page(visit: Visiting, q: str = "", repo: str = "", agent: str = "", page: PageNumber = 1) -> HTMLResponse:
    if agent and agent not in AGENT_NAMES:
        raise BadInputError(f"There is no agent {agent[:40]!r}.", f"Choose one of {', '.join(AGENT_NAMES)}.")
    key, wanted = repo and visit.repo(repo).key, RepoFilter(q)
    rows = [row for row in visible_rows(visit) if key in ("", row.key) and wanted.admits(row)]
    states = [row.repo for row in rows]
    costs, pasts = COSTS.soon(visit.workspace, states), PASTS.pasts(visit.workspace, states)
    rows = [row.costing(costs.get(row.key)) for row in rows]
    paged = page_of(rows, page, PAGE_SIZE)
    return visit.render(
        "overview/trends.html",
        trend=trend_of(rows, pasts, agent),
        trends=[(row, trend_of([row], pasts, agent)) for row in paged["shown"]],
        unmeasured=unmeasured(pasts.values()),
        filters={"q": q, "repo": repo, "agent": agent},
        agents=AGENT_NAMES,
        **paged,
    )
