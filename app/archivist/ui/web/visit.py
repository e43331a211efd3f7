"""One request's view of the workspace: what it may see, who is acting, and how to answer."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse

from archivist.base.errors import ArchivistError
from archivist.inbox import proposals
from archivist.live.listing import only
from archivist.live.repos import Workspace
from archivist.live.rollup import counted, ordered
from archivist.live.state import RepoState
from archivist.memory.sharing import personal_among
from archivist.review.decisions import VIA_AUDIT
from archivist.review.draft import Draft, Item
from archivist.review.local import local_actor
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.review.policy import Member, needs_second_reviewer, refuse_personal
from archivist.review.queue import repo_key
from archivist.review.session import Outcome
from archivist.store.changes import Actor, Channel
from archivist.ui.web.access import NOBODY, keys_with, principal_of, scoped
from archivist.ui.web.local_login import bearer_of
from archivist.ui.web.roles import Principal, Role
from archivist.ui.web.templating import environment, short_path

_PATIENCE_SECONDS = 0.7
_MOST_AWAITED = 40
PROPOSED = "Proposed. It waits in the inbox for a reviewer."

PageNumber = Annotated[int, Query(ge=1)]


@dataclass
class Visit:
    request: Request

    @cached_property
    def principal(self) -> Principal:
        # A request for a page that does not exist is never authorized, and still gets a page.
        with suppress(ArchivistError):  # The accounts may be the very thing that failed.
            return getattr(self.request.state, "principal", None) or principal_of(self.request) or NOBODY
        return NOBODY

    @cached_property
    def workspace(self) -> Workspace:
        return getattr(self.request.state, "workspace", None) or scoped(self.request, self.principal)

    @property
    def is_shared(self) -> bool:
        return self.request.app.state.accounts is not None

    @property
    def is_admitted(self) -> bool:
        return self.principal is not NOBODY

    @property
    def navigation(self) -> list[tuple[str, str, int | None]]:
        """Each area's name, address and tally. Four fit on one line of a phone."""
        return [
            ("Inbox", "/", self.pending_count),
            ("Findings", "/findings", self.warning_count),
            ("Repos", "/repos", None),
            ("History", "/history", None),
        ]

    @cached_property
    def repos(self) -> list[RepoState]:
        return self.workspace.repos

    @cached_property
    def _tallies(self) -> Counter[str]:
        return counted(self.repos, _tallies_of)

    @property
    def pending_count(self) -> int:
        return self._tallies["pending"]

    @property
    def warning_count(self) -> int:
        return self._tallies["warnings"]

    @property
    def unaudited_count(self) -> int:
        return self._tallies["unaudited"]

    @property
    def unscanned_count(self) -> int:
        return self._tallies["unscanned"]

    @property
    def noteworthy(self) -> list[RepoState]:
        """The repos that a list page may have a note about, so that no template has to go through them all."""
        return [state for _, state in ordered(self.repos, _if_noteworthy)]

    @property
    def troubled_clones(self) -> list[RepoState]:
        """Those whose publishing needs someone's attention."""
        keepers = ((state, self.request.app.state.remotes.find(state.key)) for state in self.repos if state.is_clone)
        return [state for state, keeper in keepers if keeper and keeper.needs_attention]

    @cached_property
    def can_write(self) -> bool:
        """Whether they may decide anything at all."""
        return self.may_administer or self._has_anywhere(Role.REVIEWER)

    @cached_property
    def can_propose(self) -> bool:
        return self._has_anywhere(Role.PROPOSER)

    def _has_anywhere(self, role: Role) -> bool:
        keys = keys_with(self.principal, role)
        return not self.workspace.read_only and any(keys is None or state.key in keys for state in self.repos)

    @property
    def may_administer(self) -> bool:
        return self.principal.administers and not self.workspace.read_only

    def may_review(self, key: str) -> bool:
        return self.principal.role_in(key) >= Role.REVIEWER and not self.workspace.read_only

    def may_propose(self, key: str) -> bool:
        return self.principal.role_in(key) >= Role.PROPOSER and not self.workspace.read_only

    def card_inputs(self, key: str) -> tuple[object, ...]:
        """All that a card may say of its repo or offer to this visitor, on which its cached copy therefore depends."""
        state = self.repo(key)
        return (
            self.principal.role_in(key),
            self.workspace.read_only,
            self.decides_alone(key),
            state.name,
            state.scanned,
            state.files,
            state.trees,
        )

    def decides_alone(self, key: str) -> bool:
        """Whether their own edits and fixes are written at once, or become proposals."""
        return self.may_review(key) and not (self.is_shared and self._needs_second_reviewer(self.repo(key).root))

    @cached_property
    def _needs_second_reviewer(self) -> Callable[[Path], bool]:
        return cache(needs_second_reviewer)  # Each card of a page asks.

    def propose(self, key: str, drafts: Sequence[Draft], reason: str = "", *, as_fix: bool = False) -> None:
        root, name = self.repo(key).root, self.principal.name
        if self.is_shared:
            refuse_personal(personal_among(root, (path for draft in drafts for path in draft.paths)))
        # Refused now, while it can still be mended.
        plan_edits(Reader(root), [Edit(each) for draft in drafts for each in draft.with_also])
        items = [
            Item(number, (replace(draft, reason=draft.reason or reason),)) for number, draft in enumerate(drafts, 1)
        ]
        origin = (name or "the dashboard") + (VIA_AUDIT if as_fix else "")
        proposals.propose(root, items, origin, mirror=False, proposer=name)
        self.workspace.refresh(key)

    @property
    def is_fragment(self) -> bool:
        return "hx-request" in self.request.headers

    def wait_while(self, is_behind: Callable[[RepoState], bool], key: str = "") -> None:
        """A new page waits a moment for work on its repos, since what arrives later can only join the end of a list.

        It does not wait for a backlog, which shows as progress.
        """
        deadline = time.monotonic() + (0 if "x-shown" in self.request.headers else _PATIENCE_SECONDS)
        while 0 < sum(map(is_behind, only(self.repos, key))) <= _MOST_AWAITED and time.monotonic() < deadline:
            with self.workspace.traffic.waiting():
                time.sleep(0.005)
            del self.repos
        vars(self).pop("_tallies", None)

    def wait_for_reading(self, key: str = "") -> None:
        if self.unscanned_count:
            self.wait_while(lambda state: not state.scanned, key)

    def repo(self, key: str) -> RepoState:
        return self.workspace.get(key)

    def repo_name(self, root: Path) -> str:
        return self.repo(repo_key(root)).name

    def location(self, state: RepoState) -> str:
        """Where people know a repo from, which for a clone is not its folder here."""
        clone = self.request.app.state.remotes.find(state.key) if state.is_clone else None
        return str(clone.remote.address.url) if clone else short_path(state.root)

    def unpushed_warning(self, key: str) -> str:
        """What to tell an admin who is about to remove the repo."""
        clone = self.request.app.state.remotes.find(key) if self.repo(key).is_clone else None
        return str(clone.unpushed_warning) if clone else ""

    def actor(self, root: Path) -> Actor:
        channel = Channel.API if self.request.url.path.startswith("/api/") else Channel.BROWSER
        if self.is_shared:
            return Member(self.principal.name, channel)
        # Only a program sends the secret itself, even to a page's address.
        return local_actor(root, channel if bearer_of(self.request) is None else Channel.API)

    def wrote(self, *outcomes: Outcome) -> None:
        """Our own writes show at once, without waiting for the watcher."""
        for outcome in outcomes:
            files = outcome.changes.files if outcome.changes else ()
            self.workspace.refresh(repo_key(outcome.repo), walk=any(file.before is None for file in files))

    def render(self, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
        return HTMLResponse(environment().get_template(template).render(visit=self, **context), status)

    def toast(self, message: str, *outcomes: Outcome, status: int = 200) -> HTMLResponse:
        """A passing message, with Undo for these outcomes, whatever the request's own target."""
        undo = [f"{repo_key(outcome.repo)}:{outcome.change.id}" for outcome in outcomes if outcome.change]
        response = self.render("parts/toast.html", status, message=message, undo=undo, failed=status >= 400)
        response.headers.update({"HX-Retarget": "#toasts", "HX-Reswap": "innerHTML"})
        return response


def _tallies_of(state: RepoState) -> dict[str, int]:
    behind = {"unaudited": state.audit is None, "unscanned": not state.scanned}
    return {"pending": state.waiting, "warnings": state.warnings, **behind}


def _if_noteworthy(state: RepoState) -> list[tuple[object, RepoState]]:
    has_audit_note = state.audit and (state.audit.error or state.audit.unchecked or state.audit.inactive)
    has_note = state.queue_problems or state.patch_note or state.edits_note or state.installs or has_audit_note
    return [((state.name.casefold(), state.key), state)] if has_note else []


async def _visit(request: Request) -> Visit:
    return Visit(request)


Visiting = Annotated[Visit, Depends(_visit)]


# One page of a long list.


def page_of(items: Sequence[object], page: int, size: int) -> dict[str, Any]:
    """For a template and its `pager`. A list can shrink under an open page, so one past the end is the last."""
    page = min(page, max(len(items) - 1, 0) // size + 1)
    return {"shown": items[(page - 1) * size : page * size], "page": page, "size": size, "total": len(items)}
