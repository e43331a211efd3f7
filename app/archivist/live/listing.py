"""Proposals across all of a workspace's repos."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Generic, TypeVar

from archivist.base.memo import Memo
from archivist.live.repos import Workspace
from archivist.live.rollup import ordered
from archivist.live.state import RepoState
from archivist.review import queue
from archivist.review.queue import Proposal, repo_key
from archivist.store.changes import Status

T = TypeVar("T")

_DECIDED = Memo[list[Proposal]](4000)


@dataclass(frozen=True)
class Filter:
    repo: str = ""  # A repo's key.
    kind: str = ""
    words: str = ""

    def admits(self, state: RepoState, proposal: Proposal) -> bool:
        draft = proposal.draft
        if self.kind not in ("", draft.kind):
            return False
        fields = (state.name, draft.path, draft.section, draft.old, draft.new, draft.reason, proposal.origin)
        return has_words((*fields, proposal.headline), self.words)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    left: int  # How many come after it.
    following: str | None  # The next page's cursor.


def has_words(fields: Sequence[str], words: str) -> bool:
    return not words or all(map(" ".join(fields).casefold().__contains__, words.casefold().split()))


def position_of(proposal: Proposal) -> str:
    """Sorts proposals oldest first, and serves as a cursor that decisions do not shift."""
    return f"{proposal.created_at}_{proposal.number:06}_{proposal.token}_{repo_key(proposal.repo)}"


def page_after(items: Sequence[tuple[str, T]], cursor: str, size: int) -> Page[T]:
    """`items` are in order, each after its position."""
    end = (start := bisect_right(items, cursor, key=itemgetter(0))) + size
    left = max(len(items) - end, 0)
    return Page([item for _, item in items[start:end]], len(items), left, items[end - 1][0] if left else None)


def list_pending(repos: Sequence[RepoState], wanted: Filter) -> list[tuple[str, Proposal]]:
    """Oldest first, each after its position."""
    return ordered(only(repos, wanted.repo), _pending_of, wanted)


def only(repos: Sequence[RepoState], key: str) -> Sequence[RepoState]:
    """The repo with this key or, with no key, all of them."""
    return [state for state in repos if state.key == key] if key else repos


def _pending_of(state: RepoState, wanted: Filter) -> list[tuple[str, Proposal]]:
    return [(position_of(proposal), proposal) for proposal in state.pending if wanted.admits(state, proposal)]


def list_with_status(
    workspace: Workspace, repos: Sequence[RepoState], status: Status | None
) -> list[tuple[str, Proposal]]:
    """As `list_pending`, for what only the ledgers know. Each is opened again only once it has changed."""
    found: list[Proposal] = []
    for state in repos:
        if not state.last_change_at:  # Nothing has been decided there.
            found += state.pending if status in (None, Status.PENDING) else ()
            continue
        version = (state.queue_stamps, state.last_change_at)
        if (proposals := _DECIDED.find((state.key, status), version)) is None:
            with workspace.ledger(state.key) as ledger:
                proposals = _DECIDED.keep((state.key, status), version, queue.with_status(ledger, status))
        found += proposals
    return sorted(((position_of(proposal), proposal) for proposal in found), key=itemgetter(0))
