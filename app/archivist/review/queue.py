"""Batches and proposals in the ledger."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from archivist.base.errors import BadInputError, NotFoundError, WaitingError
from archivist.base.git_folders import in_charge_of, worktree_name
from archivist.memory.sharing import withheld_among
from archivist.memory.withholding import is_withholding
from archivist.review.draft import Draft, Kind, digest
from archivist.review.steps import headline
from archivist.store.changes import Actor, Channel, Status, now
from archivist.store.ledger import Ledger, gone, nonsense_in


@dataclass(frozen=True)
class PastDecision:
    """Who decided a proposal, when and how."""

    change: int
    at: str
    actor: Actor
    text: str | None
    reason: str


@dataclass(frozen=True)
class Proposal:
    repo: Path
    token: str  # Unique in its repo.
    batch: str
    number: int
    draft: Draft
    origin: str
    created_at: str
    status: Status
    past_decision: PastDecision | None
    superseded_by: str | None = None  # The batch whose rewritten list replaced it.

    @property
    def headline(self) -> str:
        """Of a move of sections or a plan, which has no text to stand for it."""
        return headline(self.draft)

    @property
    def id(self) -> str:
        """Unique across repos, even where one is a copy of another."""
        return f"{repo_key(self.repo)}-{self.token}"


@cache
def repo_key(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:10]


_SELECT = """
SELECT p.*, i.batch, i.number, b.digest, c.at, c.actor, c.channel, v.text, v.reason
FROM proposals p
JOIN batch_items i ON i.proposal = p.token
JOIN batches b ON b.id = i.batch
LEFT JOIN changes c ON c.id = p.decided_in
LEFT JOIN verdicts v ON v.change = p.decided_in AND v.proposal = p.token
"""
_SUPERSEDE = "UPDATE proposals SET superseded_by = ?, revised_at = ? WHERE token = ?"
_IN_LATEST_BATCH = "i.rowid = (SELECT max(rowid) FROM batch_items WHERE proposal = p.token)"


def with_status(ledger: Ledger, status: Status | None) -> list[Proposal]:
    """Oldest first."""
    is_listed, values = _listed(ledger)
    if status is None:
        return _query(ledger, f"{is_listed} ORDER BY p.rowid", *values)
    return _query(ledger, f"p.status = ? AND {is_listed} ORDER BY p.rowid", status, *values)


def _listed(ledger: Ledger) -> tuple[str, list[str]]:
    """Decisions are the whole repo's. A proposal waits in the worktree whose files it was made for."""
    is_own, values = in_charge_of(ledger.root, "b.worktree")
    return f"(p.status != 'pending' OR {is_own}) AND {_IN_LATEST_BATCH}", values


def get_proposal(ledger: Ledger, token: str) -> Proposal:
    found = _query(ledger, f"p.token = ? AND {_IN_LATEST_BATCH}", token)
    if not found and not os.path.isdir(ledger.root):
        raise gone(ledger.root)
    if not found:
        raise NotFoundError("There is no such proposal.")
    return found[0]


def has_batch(ledger: Ledger, batch: str) -> bool:
    return ledger.db.execute("SELECT 1 FROM batches WHERE id = ?", (batch,)).fetchone() is not None


def in_batch(ledger: Ledger, batch: str) -> list[Proposal]:
    if not has_batch(ledger, batch):
        raise NotFoundError(
            f"There is no batch {batch} in {ledger.root}.", "`archivist show --all` lists what is pending."
        )
    return _query(ledger, "i.batch = ? ORDER BY i.number", batch)


def check_not_waiting(ledger: Ledger, proposal: Proposal) -> None:
    """A conflict that came with a plan is about the files as that plan leaves them."""
    if proposal.draft.kind is Kind.CONFLICT and proposal.draft.other and proposal.status is Status.PENDING:
        for plan in _query(ledger, "i.batch = ? AND i.number = 1 AND p.status = 'pending'", proposal.batch):
            if plan.draft.plan:
                raise WaitingError("It can be settled once its plan is accepted.", "The plan is item 1 of its batch.")


def batches_with_digest(ledger: Ledger, patch_digest: str) -> list[str]:
    """This worktree's, newest first."""
    query = "SELECT id FROM batches WHERE digest = ? AND worktree = ? ORDER BY rowid DESC"
    return [row["id"] for row in ledger.db.execute(query, (patch_digest, worktree_name(ledger.root)))]


def pending_from_patches(ledger: Ledger) -> list[Proposal]:
    """The pending proposals that a patch file has held."""
    is_listed, values = _listed(ledger)
    return _query(ledger, f"p.status = ? AND b.digest != '' AND {is_listed} ORDER BY p.rowid", Status.PENDING, *values)


def twins(ledger: Ledger, draft: Draft, status: Status) -> list[Proposal]:
    """Proposals that ask for the same thing, the most recently decided first."""
    is_listed, values = _listed(ledger)
    condition = f"p.fingerprint = ? AND p.status = ? AND {is_listed} ORDER BY p.decided_in DESC"
    return _query(ledger, condition, draft.fingerprint, status, *values)


def add_batch(
    ledger: Ledger,
    batch: str,
    origin: str,
    patch_digest: str,
    items: Sequence[tuple[int, Draft | Proposal]],
    proposer: str = "",
    superseded: Sequence[Proposal] = (),
) -> None:
    """Store a batch. An item given as a proposal joins it without being stored again, and is superseded no longer."""
    created_at = now()
    with ledger.db as db:
        row = (batch, created_at, origin, patch_digest, worktree_name(ledger.root))
        db.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?)", row)
        if proposer:
            db.execute("INSERT INTO proposers VALUES (?, ?)", (batch, proposer))
        for proposal in superseded:
            db.execute(_SUPERSEDE, (batch, created_at, proposal.token))
        stored: dict[str, str] = {}
        for number, item in items:
            if isinstance(item, Proposal):
                token = item.token
                if item.superseded_by:
                    db.execute(_SUPERSEDE, (None, created_at, token))
            elif item.fingerprint in stored:
                token = stored[item.fingerprint]
            else:
                token = stored[item.fingerprint] = digest(f"{batch} {number}")[:10]
                db.execute(
                    "INSERT INTO proposals (token, created_at, origin, draft, fingerprint) VALUES (?, ?, ?, ?, ?)",
                    (token, created_at, origin, item.to_json(), item.fingerprint),
                )
            db.execute("INSERT INTO batch_items VALUES (?, ?, ?)", (batch, number, token))


def proposers(ledger: Ledger, token: str) -> list[str]:
    """The accounts that have proposed it, the first one first."""
    query = "SELECT account FROM proposers JOIN batch_items USING (batch) WHERE proposal = ? ORDER BY proposers.rowid"
    return list(dict.fromkeys(row["account"] for row in ledger.db.execute(query, (token,))))


def replace_draft(ledger: Ledger, token: str, draft: Draft) -> None:
    with ledger.db as db:
        query = "UPDATE proposals SET draft = ?, fingerprint = ?, revised_at = ? WHERE token = ?"
        db.execute(query, (draft.to_json(), draft.fingerprint, now(), token))


def _query(ledger: Ledger, condition: str, *values: str) -> list[Proposal]:
    rows = ledger.db.execute(f"{_SELECT} WHERE {condition}", values).fetchall()
    found = [_proposal(ledger, row) for row in rows]
    if not is_withholding():
        return found
    # A proposal quotes its entry. A patch file's line that could not be read may have been meant for a personal file.
    hidden = withheld_among(ledger.root, (path for each in found for path in each.draft.paths))
    return [
        each
        for each, row in zip(found, rows, strict=True)
        if hidden.isdisjoint(each.draft.paths) and not (row["digest"] and each.draft.kind is Kind.UNREADABLE)
    ]


def _proposal(ledger: Ledger, row: sqlite3.Row) -> Proposal:
    try:
        status, past_decision = Status(row["status"]), None
        if status is not Status.PENDING:
            actor = Actor(row["actor"], Channel(row["channel"]))
            past_decision = PastDecision(row["decided_in"], row["at"], actor, row["text"], row["reason"])
        draft = Draft.from_json(row["draft"])
    except (ValueError, BadInputError):
        raise nonsense_in(ledger) from None
    place, source = (row["token"], row["batch"], row["number"]), (row["origin"], row["created_at"])
    return Proposal(ledger.root, *place, draft, *source, status, past_decision, row["superseded_by"])
