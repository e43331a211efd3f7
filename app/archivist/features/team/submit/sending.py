"""Sending a repo's batches, and asking what became of them."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.base.errors import (
    ArchivistError,
    BadInputError,
    LimitError,
    NotAllowedError,
    NotFoundError,
    OutdatedError,
)
from archivist.base.json_types import Json
from archivist.features.team.submit import client
from archivist.features.team.submit.destination import Destination
from archivist.features.team.submit.outbox import Parcel, State, editing_outbox, read_outbox
from archivist.features.team.submit.wire import MalformedError, NoAnswerError, UnreachableError, item_json
from archivist.features.team.urls import remote_identity, remotes_of
from archivist.memory.kinds import is_personal
from archivist.memory.sharing import private_among
from archivist.review import queue
from archivist.review.draft import Draft, Kind, digest
from archivist.review.queue import Proposal
from archivist.review.session import open_ledger, plan_and_commit
from archivist.store.changes import Actor, ChangeSet, Channel, Status, StoredDecision, now
from archivist.store.ledger import Ledger
from archivist.store.schema import SENT

# A sent proposal's local copy, which must not be decided a second time.


class _Sender(Actor):
    @property
    def is_vouched_for(self) -> bool:
        """It decides nothing: the server's reviewers do."""
        return True


def why_kept(proposal: Proposal) -> str:
    """Why a pending proposal is not for the team's server, or an empty string."""
    draft = proposal.draft
    if draft.kind is Kind.UNREADABLE:
        return "its line cannot be read"
    if draft.is_bundle:
        return "it changes whole records"
    if draft.is_rearrangement:
        return "it moves whole sections, as they are in this checkout"
    if any(is_personal(path) or os.path.isabs(path) or path.startswith("~") for path in draft.paths):
        return "it is for a personal file"
    return ""


def undecided_drafts(ledger: Ledger, parcel: Parcel) -> dict[int, Draft]:
    """By number. What was decided here while the batch waited is left out."""
    query = "SELECT draft FROM proposals WHERE token = ? AND status IN (?, ?)"
    rows = {
        int(number): ledger.db.execute(query, (token, Status.PENDING, SENT)).fetchone()
        for number, token in parcel.tokens.items()
    }
    return {number: Draft.from_json(row["draft"]) for number, row in rows.items() if row}


def hand_over(ledger: Ledger, parcel: Parcel) -> None:
    """Take what the server now holds out of the local queue. Repeating it does nothing."""
    if parcel.shares_ledger:
        return
    query = "SELECT token, token IN (SELECT proposal FROM verdicts) FROM proposals WHERE status = ?"
    tokens = set(parcel.tokens.values())
    logged = {token: is_logged for token, is_logged in ledger.db.execute(query, (Status.PENDING,)) if token in tokens}
    with ledger.db as db:
        for token in (token for token, is_logged in logged.items() if not is_logged):
            db.execute("UPDATE proposals SET status = ?, revised_at = ? WHERE token = ?", (SENT, now(), token))
            db.execute("DELETE FROM batch_items WHERE proposal = ?", (token,))
    # The log names one that was decided and undone, so it has to stay within reach.
    reason = f"Sent to {parcel.server}, to be decided there"
    if closed := tuple(StoredDecision(token, Status.REJECTED, reason=reason) for token in logged if logged[token]):
        changes = ChangeSet("Closed the local copy of what was sent", decisions=closed, reason=reason)
        plan_and_commit(ledger, _Sender("archivist submit", Channel.API), lambda read: changes)


# Sending a repo's batches, and asking what became of them.


@dataclass(frozen=True)
class Delivery:
    parcel: Parcel
    items: Sequence[Json] = ()  # As the server has them, if it answered.
    error: ArchivistError | None = None
    kept: dict[int, str] = field(default_factory=dict)  # Why each of these items stays here.


def enqueue(root: Path, batch: str, to: str = "") -> dict[int, str]:
    """Note on disk that a batch is to go, before anything is sent. Returns the items that stay, each with why."""
    with editing_outbox(root) as (ledger, parcels):
        pending = [proposal for proposal in queue.in_batch(ledger, batch) if proposal.status is Status.PENDING]
        private = private_among(root, (path for proposal in pending for path in proposal.draft.paths))
        kept = {one.number: why for one in pending if (why := why_kept(one) or _why_private(one.draft, private))}
        tokens = {str(proposal.number): proposal.token for proposal in pending if proposal.number not in kept}
        if earlier := parcels.get(batch):
            # An undo can bring back an item that did not go with the others.
            state = State.WAITING if tokens.keys() - earlier.tokens.keys() else earlier.state
            tokens, to = {**earlier.tokens, **tokens}, remote_identity(to) or earlier.to
            parcels[batch] = replace(earlier, tokens=tokens, to=to, state=state, retry=True)
        elif tokens:
            origin = ledger.db.execute("SELECT origin FROM batches WHERE id = ?", (batch,)).fetchone()["origin"]
            parcels[batch] = Parcel(batch, origin, tokens, now(), remote_identity(to))
    return kept


def _why_private(draft: Draft, private: set[str]) -> str:
    return "" if private.isdisjoint(draft.paths) else "it is for a private file"


def send(root: Path, locate: Callable[[], Destination], batch: str | None = None, to: str = "") -> list[Delivery]:
    """Send all that is due, oldest first, after adding `batch` to it."""
    kept = enqueue(root, batch, to) if batch else {}
    if not read_outbox(root):
        return []
    with editing_outbox(root) as (ledger, parcels):
        for parcel in list(parcels.values()):
            if parcel.state is State.SENT:
                hand_over(ledger, parcel)  # In case the run that sent it was killed.
            elif not undecided_drafts(ledger, parcel):
                del parcels[parcel.batch]
    deliveries = []
    silence: NoAnswerError | None = None
    for parcel in (parcel for parcel in parcels.values() if parcel.retry):
        # One wait for a server that is down is enough.
        delivery = _failed(root, parcel, silence) if silence else _deliver(root, locate, parcel)
        if isinstance(delivery.error, NoAnswerError):
            silence = delivery.error
        deliveries.append(replace(delivery, kept=kept) if parcel.batch == batch else delivery)
    return deliveries


def follow_up(root: Path, locate: Callable[[], Destination], batch: str | None = None) -> list[Delivery]:
    """What became of each batch, oldest first. It sends none of them, and writes nothing."""
    parcels = [parcel for parcel in read_outbox(root).values() if batch in (None, parcel.batch, parcel.id)]
    if batch and not parcels:
        if "-" not in batch:
            raise NotFoundError(f"Batch {batch} was not sent from here.", "Give the ID that the server has for it.")
        # Sent from another checkout, such as CI's.
        parcels = [Parcel(batch, "", {}, "", state=State.SENT, server=locate().url, id=batch)]
    deliveries = []
    silence: NoAnswerError | None = None
    for parcel in parcels:
        if parcel.state is not State.SENT:
            deliveries.append(Delivery(parcel))
        elif (destination := locate()).url != parcel.server:
            note = "It went to another server than the one configured. Name that one with --server to ask it."
            deliveries.append(Delivery(replace(parcel, problem=note)))
        elif silence:
            deliveries.append(Delivery(parcel, error=silence))
        else:
            try:
                deliveries.append(Delivery(parcel, client.get_batch(destination, parcel.id)["items"]))
            except NotFoundError as error:
                deliveries.append(Delivery(parcel, error=_lost(parcel) if parcel.tokens else error))
            except ArchivistError as error:
                silence = error if isinstance(error, NoAnswerError) else None
                deliveries.append(Delivery(parcel, error=error))
    return deliveries


def _lost(parcel: Parcel) -> NotFoundError:
    return NotFoundError(
        "The server does not have it, as after a restore from a backup, or you may no longer view its repo.",
        f"To send it again, run `archivist submit --batch {parcel.batch}`.",
    )


def delivery_json(delivery: Delivery) -> Json:
    parcel, error = delivery.parcel, delivery.error
    return {
        "batch": parcel.batch,
        "state": parcel.state,
        "server": parcel.server or None,
        "id": parcel.id or None,
        "problem": str(error or parcel.problem) or None,
        "code": error and error.code,
        "items": list(delivery.items),
        "kept": [{"number": number, "why": why} for number, why in delivery.kept.items()],
    }


def _deliver(root: Path, locate: Callable[[], Destination], parcel: Parcel) -> Delivery:
    """The repo is not locked while the server is asked, since the server may be watching this very folder."""
    with open_ledger(root) as ledger:
        drafts = undecided_drafts(ledger, parcel)
    try:
        destination = locate()
        answer = _already_there(destination, parcel) or _post(root, destination, parcel, drafts)
    except ArchivistError as error:
        return _failed(root, parcel, error)
    arrived = {str(item["number"]) for item in answer["items"]}
    tokens = {number: token for number, token in parcel.tokens.items() if number in arrived}
    sent = Parcel(parcel.batch, parcel.origin, tokens, parcel.at, parcel.to, State.SENT, retry=False)
    sent = replace(sent, server=destination.url, id=answer["id"])
    with editing_outbox(root) as (ledger, parcels):
        parcels[parcel.batch] = sent = replace(sent, shares_ledger=queue.has_batch(ledger, answer["batch"]))
    # Only once the receipt is on disk.
    with editing_outbox(root) as (ledger, _):
        hand_over(ledger, sent)
    return Delivery(sent, answer["items"])


def _already_there(destination: Destination, parcel: Parcel) -> Json | None:
    """None also where the server has lost the batch, as after a restore from a backup."""
    if parcel.state is State.SENT and parcel.server == destination.url:
        with suppress(NotFoundError):
            return client.get_batch(destination, parcel.id)
    return None


def _post(root: Path, destination: Destination, parcel: Parcel, drafts: dict[int, Draft]) -> Json:
    """Each remote is tried in turn, since a fork's origin is not the one that the team knows."""
    if not drafts:
        raise BadInputError(f"Batch {parcel.batch} has been decided here.")
    proposals = [item_json(number, draft) for number, draft in sorted(drafts.items())]
    key = digest(json.dumps([parcel.batch, parcel.origin, proposals]))
    body = {"origin": parcel.origin, "idempotency_key": key, "proposals": proposals}
    unknown = []
    for name in [parcel.to] if parcel.to else remotes_of(root):
        try:
            return client.post_batch(destination, {"repo": name, **body})
        except NotFoundError as error:
            unknown.append(error)
    remedy = "Add one, or name the repo with `archivist submit --to URL`."
    raise next(iter(unknown), NotFoundError("This repo has no git remote by which a server could know it.", remedy))


def _failed(root: Path, parcel: Parcel, error: ArchivistError) -> Delivery:
    state = State.WAITING if isinstance(error, UnreachableError) else State.REFUSED
    # The same name would only be refused again, and to fall back on the remotes could send it to another repo.
    is_misaddressed = bool(parcel.to) and isinstance(error, NotFoundError | NotAllowedError | OutdatedError)
    if is_misaddressed:
        again = f"To send it, run `archivist submit --batch {parcel.batch}`, with --to if it needs one."
        error = type(error)(str(error), again)
    with editing_outbox(root) as (_, parcels):
        current = parcels.get(parcel.batch, parcel)
        if current.state is State.SENT:  # Earlier, or just now by another command.
            current = replace(current, retry=False)
        else:
            # A token or a role can be put right, but the same content would only be refused again.
            is_hopeless = is_misaddressed or isinstance(error, LimitError | MalformedError)
            current = replace(current, state=state, problem=str(error), retry=not is_hopeless)
        parcels[parcel.batch] = current = replace(current, to="") if is_misaddressed else current
    return Delivery(current, error=error)
