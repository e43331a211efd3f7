"""Who decided what and when, and undo."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse
from pydantic import StringConstraints

from archivist.compare.display import counted
from archivist.inbox import from_chat, log
from archivist.live import history_listing
from archivist.live.history_listing import siblings_of
from archivist.live.state import RepoState
from archivist.review.queue import repo_key
from archivist.review.requests import ProposedInsteadError
from archivist.store.undo import ElsewhereError
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import PageNumber, Visit, Visiting, page_of

router = APIRouter()

PAGE_SIZE = 25
FILES_PER_PAGE = 50
ChangeName = Annotated[str, StringConstraints(pattern=r"^\w+:\d{1,15}$")]  # A repo's key and a change's id.


@router.get("/history")
@needs(Need.VIEW)
def history(visit: Visiting, repo: str = "", before: str = "", q: str = "") -> HTMLResponse:
    visit.wait_for_reading(repo)
    repos = [visit.repo(repo)] if repo else visit.repos
    records = history_listing.list_history(visit.workspace, repos, PAGE_SIZE + 1, before or None, q)
    following = records[PAGE_SIZE - 1].change.at if len(records) > PAGE_SIZE else None
    shown = records[:PAGE_SIZE]
    return visit.render("history.html", records=shown, repo=repo, words=q, before=before, following=following)


@router.get("/repos/{key}/changes/{change_id}")
@needs(Need.VIEW)
def change_page(visit: Visiting, key: str, change_id: int, page: PageNumber = 1) -> HTMLResponse:
    record = history_listing.get_record(visit.workspace, key, change_id)
    return visit.render("change.html", record=record, **page_of(record.altered, page, FILES_PER_PAGE))


@router.post("/undo")
@needs(Need.REVIEW)
def undo(
    visit: Visiting, change: Annotated[list[ChangeName], Form()], item: Annotated[str | None, Form()] = None
) -> HTMLResponse:
    changes = [(_root_for_undo(visit, key, change_id, item), change_id) for key, change_id in _split(change)]
    if len(changes) > 1:
        for root, change_id in changes:  # If one cannot be undone, leave them all.
            log.undo(root, change_id, visit.actor(root), item=item, dry_run=True)
    keys = [key for key, _ in _split(change)]
    summaries = [_undo(visit, key, *where, item) for key, where in zip(keys, changes, strict=True)]
    _refresh_siblings(visit, keys)
    return visit.toast("\n".join(filter(None, summaries)) or "It was already undone.")


def _undo(visit: Visit, key: str, root: Path, change_id: int, item: str | None) -> str:
    """What to say of it, which is nothing if it was undone already."""
    try:
        outcome = log.undo(root, change_id, visit.actor(root), item=item)
    except ProposedInsteadError as proposed:
        visit.workspace.refresh(repo_key(root))
        return str(proposed)
    visit.wrote(outcome)
    where = "." if repo_key(root) == key else f", in {visit.repo_name(root)}."
    return outcome.change.summary + where if outcome.change else ""


@router.post("/seen")
@needs(Need.REVIEW)
def mark_seen(visit: Visiting, shown: Annotated[list[ChangeName], Form()]) -> HTMLResponse:
    """The form names what the page showed, so a change that has come since stays."""
    by_repo = defaultdict(list)
    for key, change_id in _split(shown):
        by_repo[key].append(change_id)
    roots = {key: visit.repo(key).root for key in by_repo}
    cleared = sum(from_chat.mark_seen(root, by_repo[key], visit.actor(root)) for key, root in roots.items())
    _refresh_siblings(visit, list(roots))
    for key in roots:
        visit.workspace.notify(key)
    return visit.toast(
        f"Cleared {counted(cleared, 'change')}. History keeps them all." if cleared else "Already cleared."
    )


def _split(names: Sequence[str]) -> list[tuple[str, int]]:
    return [(key, int(number)) for key, _, number in (name.partition(":") for name in names)]


def _root_for_undo(visit: Visit, key: str, change_id: int, item: str | None) -> Path:
    """The worktree where the change was made, if the visitor may act there and it is still there. Or else this one."""
    asked = visit.repo(key)
    if len(siblings := _siblings(visit, key)) > 1:
        home = siblings.get(history_listing.get_record(visit.workspace, key, change_id).change.place.worktree)
        if home and home.key != key and visit.may_review(home.key):
            with suppress(ElsewhereError):
                log.undo(home.root, change_id, visit.actor(home.root), item=item, dry_run=True)
                return home.root
    return asked.root


def _siblings(visit: Visit, key: str) -> dict[str, RepoState]:
    return siblings_of(visit.repo(key), visit.repos)


def _refresh_siblings(visit: Visit, keys: Sequence[str]) -> None:
    """They share the ledger, so the next page must not list what one of them remembers of it."""
    for sibling in {state.key for key in keys for state in _siblings(visit, key).values()}:
        if visit.may_review(sibling):
            visit.workspace.refresh(sibling)
