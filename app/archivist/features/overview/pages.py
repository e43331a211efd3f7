"""The Team page: every repo that the visitor may view, side by side."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse

from archivist.audit.catalog import RULE_IDS, get_rule
from archivist.features.overview.costs import CostCache
from archivist.features.overview.period import DAYS, Change, PeriodFilter, view_of
from archivist.features.overview.rows import RepoFilter, Row, Standing
from archivist.features.overview.table import overview_of, typical_costs
from archivist.live.rollup import each
from archivist.memory.loading.result import AGENT_NAMES
from archivist.ui.web.access import Need, needs
from archivist.ui.web.owners import Owned
from archivist.ui.web.visit import PageNumber, Visit, Visiting

router = APIRouter()

COSTS = CostCache()  # The same for every visitor, since a cost comes from the repo alone.


def _one_of(values: Iterable[str], description: str) -> object:
    return Query(description=description, json_schema_extra={"enum": ["", *values]})


def _repo_filter(
    words: Annotated[str, Query(alias="q", description="Only repos whose name holds these words.")] = "",
    status: Annotated[str, _one_of(Standing, "Only repos with this status.")] = "",
    rule: Annotated[str, _one_of(RULE_IDS, "Only repos with an open error or warning of this rule.")] = "",
) -> RepoFilter:
    return RepoFilter(words.strip(), status, rule and get_rule(rule).id)


Filtering = Annotated[RepoFilter, Depends(_repo_filter)]


def visible_rows(visit: Visit) -> list[Row]:
    rows, remotes = each(visit.repos, Row), visit.request.app.state.remotes

    def is_cut_off(key: str) -> bool:
        keeper = remotes.find(key)
        return bool(keeper and keeper.error)

    if remotes is None:
        return rows
    return [replace(row, is_cut_off=True) if row.repo.is_clone and is_cut_off(row.key) else row for row in rows]


@router.get("/team")
@needs(Need.VIEW)
def team_page(
    visit: Visiting,
    wanted: Filtering,
    owner: Owned,
    sort: str = "-findings",
    page: PageNumber = 1,
    days: int = DAYS[0],
    change: Change = "new",
    part: PageNumber = 1,
) -> HTMLResponse:
    rows, asked = visible_rows(visit), PeriodFilter(days, change, owner, wanted.rule)
    overview = overview_of(visit.workspace, rows, COSTS, wanted, sort, page)
    # Not by rule, since a repo whose last such finding was fixed has none open.
    compared = list(filter(replace(wanted, rule="").admits, rows))
    periods = visit.request.app.state.periods.known([row.repo for row in compared], days)
    return visit.render(
        "overview/overview.html",
        overview=overview,
        costs=typical_costs(overview.rows),
        wanted=wanted,
        asked=asked,
        period=view_of(compared, periods, asked, part),
        spans=[(span, f"Last {span} days") for span in DAYS],
        sort=sort,
        agents=AGENT_NAMES,
        statuses=[(standing.value, standing.label) for standing in Standing],
        rules=[(rule, rule) for rule in RULE_IDS],
    )
