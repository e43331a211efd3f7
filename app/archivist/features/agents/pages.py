"""Which agents are connected in a repo, and how to connect the rest."""

import shlex

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from archivist.features.agents.setup.clients import CLIENT_NAMES
from archivist.features.agents.setup.status import connections
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visiting

router = APIRouter()


@router.get("/repos/{key}/agents")
@needs(Need.VIEW)
def agents_page(visit: Visiting, key: str) -> HTMLResponse:
    repo, home = visit.repo(key), visit.workspace.user_home
    found = connections(repo.root, home)
    working = {connection.agent for connection in found if connection.works}
    return visit.render(
        "agents/agents.html",
        repo=repo,
        agents=CLIENT_NAMES,
        connections=found,
        rest=[agent for agent in CLIENT_NAMES if agent not in working],
        # A shared server's copy of the repo is not where the reader's agents run.
        setup=f"archivist --repo {shlex.quote(str(repo.root))} setup" if home else "archivist setup",
        has_home=home is not None,
    )
