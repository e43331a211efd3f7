"""The list of repos, and each repo's own page."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import HTMLResponse

from archivist.base.errors import NotAllowedError, RefusedError
from archivist.base.file_versions import Stamps, stamps
from archivist.base.memo import Memo
from archivist.compare.display import counted
from archivist.features.agents.setup.clients import Scope
from archivist.features.agents.setup.status import config_paths, connected_agents
from archivist.features.resume.briefing import work_under_way
from archivist.features.resume.budget import Part
from archivist.live.state import FileSummary, RepoState
from archivist.memory.kinds import SKILL_FILE, FileKind
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visiting

router = APIRouter()

PAGE_SIZE = 50
_BRIEFING_TOKENS = 500  # Short enough to leave the files in sight.
_AGENTS = Memo[tuple[Stamps, list[str]]](2000)


@router.get("/repos")
@needs(Need.VIEW)
def repos(
    visit: Visiting, words: Annotated[str, Query(alias="q")] = "", page: Annotated[int, Query(ge=1)] = 1
) -> HTMLResponse:
    wanted = words.strip().casefold()
    matches = [state for state in visit.repos if wanted in state.name.casefold()] if wanted else visit.repos
    shown = matches[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    agents = {state.key: _agents_in(state) for state in shown}
    return visit.render(
        "repos.html", shown=shown, agents=agents, words=words, page=page, has_more=len(matches) > page * PAGE_SIZE
    )


def _agents_in(state: RepoState) -> list[str]:
    """The user's own settings are the same for every row, and show on each repo's page."""
    if (kept := _AGENTS.find(state.key)) is None or stamps(state.root, kept[0]) != kept[0]:
        taken = _nearest_stamps(state.root, config_paths(Scope(state.root)))
        kept = _AGENTS.keep(state.key, None, (taken, connected_agents(state.root, None)))
    return kept[1]


def _nearest_stamps(root: Path, paths: Iterable[Path]) -> Stamps:
    """Of each path, or else of the folder in which it would first show. In most repos that is the root alone."""
    nearest = (next((one for one in (path, *path.parents) if os.path.lexists(root / one)), path) for path in paths)
    return stamps(root, map(str, nearest))


@router.post("/repos")
@needs(Need.ADMIN)
def add_repo(visit: Visiting, path: Annotated[str, Form()] = "") -> HTMLResponse:
    if visit.request.app.state.is_demo:  # It asks for no secret.
        raise NotAllowedError("The demo shows only its samples.", "For your own repos, run `archivist serve PATH`.")
    added = visit.workspace.add(path)
    return visit.toast(f"Watching {added[0].name if len(added) == 1 else counted(len(added), 'repo')}.")


@router.get("/repos/{key}")
@needs(Need.VIEW)
def repo(
    visit: Visiting, key: str, words: Annotated[str, Query(alias="q")] = "", page: Annotated[int, Query(ge=1)] = 1
) -> HTMLResponse:
    state = visit.workspace.scanned(key)
    briefing = None
    if state.trees or any(file.kind in (FileKind.HANDOFF, FileKind.LAYER) for file in state.files):
        briefing = work_under_way(state.root, _BRIEFING_TOKENS, [other.root for other in visit.repos])
    agents = connected_agents(state.root, visit.workspace.user_home)
    on_demand = sorted((file for file in state.files if file.is_on_demand), key=_skill_order)
    matches = [file for file in on_demand if words.strip().casefold() in file.path.casefold()]
    listing = {"on_demand": on_demand, "matches": matches, "words": words, "page": page, "page_size": PAGE_SIZE}
    return visit.render("repo.html", repo=state, agents=agents, briefing=briefing, Part=Part, **listing)


def _skill_order(file: FileSummary) -> tuple[bool, list[str]]:
    """The team's own first, and each skill before the other files of its folder."""
    return file.is_installed, file.path.removesuffix(SKILL_FILE).split("/")


@router.post("/repos/{key}/remove")
@needs(Need.ADMIN)
def remove_repo(visit: Visiting, key: str, despite_unpushed: bool = False) -> Response:
    if not despite_unpushed and (warning := visit.unpushed_warning(key)):
        raise RefusedError(f"{visit.repo(key).name} was not removed. {warning}", "To go ahead, choose it again.")
    visit.workspace.remove(key)
    return Response(headers={"HX-Redirect": "/repos"})
