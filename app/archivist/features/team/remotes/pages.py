"""Adding a repo by its URL, and looking after what is published to it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse

from archivist.base.errors import NotFoundError, OutdatedError
from archivist.features.team.remotes import Remotes
from archivist.features.team.remotes.records import Mode
from archivist.inbox import deciding
from archivist.ui.web.access import Need, needs
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter()

Field = Annotated[str, Form()]


def _remotes(visit: Visit) -> Remotes:
    remotes: Remotes | None = visit.request.app.state.remotes
    if remotes is None:
        raise NotFoundError("Only a server with a login keeps clones.", "Start it with --auth.")
    return remotes


@router.post("/remotes")
@needs(Need.ADMIN)
def add_remote(
    visit: Visiting,
    url: Field = "",
    branch: Field = "",
    mode: Annotated[Mode, Form()] = Mode.REVIEW,
    username: Field = "",
    password: Field = "",
) -> HTMLResponse:
    key = _remotes(visit).add(url, branch, mode, username, password)
    return visit.toast(f"Watching {visit.repo(key).name}.")


@router.post("/repos/{key}/remote")
@needs(Need.ADMIN)
def configure_remote(
    visit: Visiting,
    key: str,
    mode: Annotated[Mode | None, Form()] = None,
    username: Field = "",
    password: Field = "",
    forget: Annotated[bool, Form()] = False,
) -> HTMLResponse:
    _remotes(visit).configure(visit.repo(key).key, mode, username, password, forget=forget)
    return visit.toast("Saved.")


@router.post("/repos/{key}/remote/address")
@needs(Need.ADMIN)
def repoint_remote(
    visit: Visiting,
    key: str,
    url: Field = "",
    branch: Field = "",
    username: Field = "",
    password: Field = "",
    unrelated: Annotated[bool, Form()] = False,
) -> HTMLResponse:
    remote = _remotes(visit).repoint(visit.repo(key).key, url, branch, username, password, unrelated=unrelated)
    return visit.toast(f"{visit.repo(key).name} follows {remote.branch} of {remote.address.url}.")


@router.post("/repos/{key}/remote/retry")
@needs(Need.REVIEW)
def retry_remote(visit: Visiting, key: str) -> HTMLResponse:
    state = visit.repo(key)
    _remotes(visit).get(state.key).fetch_now()
    return visit.toast(f"Fetching {state.name}, and pushing whatever is waiting.")


@router.post("/repos/{key}/remote/stranded")
@needs(Need.REVIEW)
def settle_stranded(
    visit: Visiting,
    key: str,
    action: Annotated[Literal["again", "leave"], Form()] = "again",
    change: Annotated[list[int] | None, Form()] = None,
) -> HTMLResponse:
    state = visit.repo(key)
    _remotes(visit).get(state.key).settle(change, again=action == "again")
    return visit.toast("Publishing again." if action == "again" else "Left unpublished. History keeps the decision.")


@router.post("/repos/{key}/remote/choice")
@needs(Need.REVIEW)
def choose_side(
    visit: Visiting,
    key: str,
    change: Annotated[int, Form()],
    side: Annotated[Literal["ours", "theirs"], Form()],
    shown: Field = "",
) -> HTMLResponse:
    """Whatever is written is a new decision, since it overwrites text that the first reviewers never saw."""
    root, keeper = visit.repo(key).root, _remotes(visit).get(key)
    conflict = keeper.conflict_of(change)
    if not conflict or conflict.digest != shown:
        raise OutdatedError("This conflict has changed since the page showed it.", "Reload the page.")
    drafts = conflict.drafts if side == "ours" else conflict.undisputed
    whose = "The decided text" if side == "ours" else "The remote's text"
    note, reason, outcomes = f"{whose} was chosen.", f"Settles the conflict of change {change} with the remote.", []
    if drafts and visit.decides_alone(key):
        outcomes.append(deciding.edit(root, drafts, visit.actor(root), reason=reason))
        visit.wrote(*outcomes)
        note += "".join(f" Change {one.change.id} takes this one's place." for one in outcomes if one.change)
    elif drafts:
        visit.propose(key, drafts, reason)
        note += " Proposed again, for a second reviewer."
    keeper.settle(change, again=False, note=note, is_replaced=side == "ours")
    return visit.toast(note, *outcomes)
