"""The server's side: finding the repo that a batch is for, and storing the batch once."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from archivist.base.errors import AmbiguousError, BadInputError, NotFoundError
from archivist.compare.display import shown
from archivist.features.team.urls import remote_identity, remotes_of
from archivist.inbox.reviews import Review, Reviewer
from archivist.live.repos import Workspace
from archivist.live.state import RepoState
from archivist.memory.sharing import personal_among
from archivist.review import batches, queue
from archivist.review.aim import Targets, aim
from archivist.review.draft import Draft, Item, Kind
from archivist.review.plan import Reader
from archivist.review.policy import refuse_personal
from archivist.review.prose import file_mentioned
from archivist.review.session import lock_for_change

_ORIGIN_CHARACTERS = 100


class KeyReusedError(BadInputError):
    """An idempotency key that already stands for other content."""

    code = "key-reused"


@dataclass(frozen=True)
class StoredBatch:
    repo: RepoState
    batch: str
    origin: str
    proposer: str
    created_at: str
    reviews: list[Review]

    @property
    def id(self) -> str:
        """Unique across repos, as a proposal's is."""
        return f"{self.repo.key}-{self.batch}"


def find_repo(
    visible: Sequence[RepoState], name: str, cloned: Collection[str], may_propose: Callable[[str], bool]
) -> str:
    """The key of the repo with this key or remote. `cloned` holds the keys that a shared server has matched already."""
    identity = remote_identity(name)
    found = [state for state in visible if state.key == name or state.key in cloned]
    found = found or [state for state in visible if identity in remotes_of(state.root)]
    found = [state for state in found if may_propose(state.key)] or found[:1]
    if not found:
        raise NotFoundError(
            f"No repo that you may view has the remote or key {identity}.",
            "Ask an admin to add the repo, or to give you a role in it. If it has moved, run `git remote set-url`.",
        )
    if len(found) > 1:
        choices = ", ".join(f"{state.key} ({state.name})" for state in found)
        raise AmbiguousError(f"Several repos have that remote: {choices}.", "Name one by its key, as with --to KEY.")
    return found[0].key


def receive(root: Path, items: Sequence[Item], origin: str, account: str, key: str | None) -> tuple[str, bool]:
    """The stored batch, and whether it is new. Without a key, the content is its own key."""
    if not items:
        raise BadInputError("The batch holds no proposals.", "One looks like this: [ADD] Section → text")
    origin = " ".join(shown(origin.encode(errors="replace").decode()).split())[:_ORIGIN_CHARACTERS] or "api"
    content = _hash(origin, [[item.number, *(draft.to_json() for draft in item.readings)] for item in items])
    # The ID ends in a digest of the content, so the one row that stores a batch also tells a retry from a reused key.
    stem = f"s{_hash(account, key or content)[:16]}"
    batch = stem + content[:8]
    with lock_for_change(root) as ledger:
        if queue.has_batch(ledger, batch):
            return batch, False
        if ledger.db.execute("SELECT 1 FROM batches WHERE id GLOB ?", (f"{stem}*",)).fetchone():
            raise KeyReusedError("This idempotency key was already used for other content.", "Use a new key.")
        targets = Targets(Reader(root))
        pinned = [_with_others_aimed(targets, item) for item in items]
        if account:  # Only a team's server has any.
            drafts = (aim(targets, item.readings) for item in pinned)
            refuse_personal(personal_among(root, (path for draft in drafts for path in _meant_for(draft))))
        batches.submit(ledger, pinned, _signature(account) + origin, mirror=False, proposer=account, batch=batch)
    return batch, True


def look_up(workspace: Workspace, batch_id: str) -> StoredBatch:
    key, _, batch = batch_id.partition("-")
    missing = NotFoundError("There is no such batch.")
    if not any(state.key == key for state in workspace.repos):
        raise missing
    query = "SELECT origin, account, created_at FROM batches LEFT JOIN proposers ON batch = id WHERE id = ?"
    with workspace.ledger(key) as ledger:
        if (row := ledger.db.execute(query, (batch,)).fetchone()) is None:
            raise missing
        reviewer = Reviewer(ledger, lambda: workspace.subject(key))
        reviews = [reviewer.review(proposal) for proposal in queue.in_batch(ledger, batch)]
    account = row["account"] or ""
    origin = row["origin"].removeprefix(_signature(account))
    return StoredBatch(workspace.get(key), batch, origin, account, row["created_at"], reviews)


def _meant_for(draft: Draft) -> list[str]:
    """An item that is held back has no file, but its cause may quote the line that names one."""
    return [file_mentioned(draft.reason) or ""] if draft.kind is Kind.UNREADABLE else draft.paths


def _signature(account: str) -> str:
    """Leads a proposal's origin, so that wherever it is shown, no sender can pass for someone else."""
    return f"{account}, via " if account else ""


def _with_others_aimed(targets: Targets, item: Item) -> Item:
    def aimed(draft: Draft) -> Draft:
        also = tuple(aim(targets, [aimed(each)]) for each in draft.also)
        return replace(draft, other=draft.other and aim(targets, [draft.other]), also=also)

    return Item(item.number, tuple(map(aimed, item.readings)))


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
