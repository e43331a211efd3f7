"""A change that one person may not make alone, such as an undo or a dismissal, kept whole for another to accept."""

import json
import os
from collections.abc import Collection
from dataclasses import astuple, dataclass
from pathlib import Path

from archivist.base.errors import NotAllowedError, OutdatedError, RefusedError
from archivist.review import queue
from archivist.review.bundles import Bundle, is_sealed, load_bundle, store_bundle
from archivist.review.draft import Draft, Kind
from archivist.store import history
from archivist.store.changes import Actor, ChangeSet, Part, Status, StoredDecision
from archivist.store.ledger import Ledger

ASK_AGAIN = "Reject it, and ask again if it is still wanted."
_FILED_AHEAD = (
    "SELECT record, action, text FROM edit_rulings WHERE summary = ? AND change NOT IN (SELECT id FROM changes)"
    " ORDER BY rowid"
)
# A summary says what was done, and a request what is to be done.
_VERBS = {
    "Undid:": "Undo:",
    "Redid:": "Redo:",
    "Dismissed": "Dismiss",
    "Restored": "Restore",
    "Reverted": "Revert",
    "Reworded": "Reword",
}


class ProposedInsteadError(NotAllowedError):
    """Raised, so that no caller can take it for a write."""

    code = "proposed-instead"

    def __init__(self, root: Path, others: Collection[str]) -> None:
        then = f"{min(others)} asked for the same, so you can accept it" if others else "It waits"
        super().__init__("Proposed, since this repo needs a second reviewer.", f"{then} in the inbox.")
        self.root = root


@dataclass(frozen=True)
class Request:
    changes: ChangeSet  # As it was planned then.
    extra_writable_paths: tuple[str, ...]
    edit_decisions: tuple[tuple[str, str, str], ...]  # On unreviewed edits: each one's record, action and wording.


def propose_instead(
    ledger: Ledger, changes: ChangeSet, actor: Actor, extra_writable_paths: Collection[str]
) -> ProposedInsteadError:
    fields = {
        "summary": changes.summary,
        "reason": changes.reason,
        "decisions": [astuple(stored) for stored in changes.decisions],
        "undoes": changes.undoes,
        "part": changes.undoes_part and astuple(changes.undoes_part),
        "sealed": changes.sealed,
        "paths": sorted(extra_writable_paths),
        "edits": [tuple(row) for row in ledger.db.execute(_FILED_AHEAD, (changes.summary,))],
        "standing": _standing(ledger, changes),
    }
    verb, _, rest = changes.summary.partition(" ")
    draft = Draft(
        Kind.REQUEST,
        changes.files[0].path,
        new=f"{_VERBS.get(verb, verb)} {rest}",
        reason=changes.reason,
        bundle=store_bundle(ledger, Bundle("", changes.files, request=json.dumps(fields))),
    )
    twin = next(iter(queue.twins(ledger, draft, Status.PENDING)), None)
    queue.add_batch(ledger, f"b{os.urandom(4).hex()}", actor.name, "", [(1, twin or draft)], actor.name)
    others = set(queue.proposers(ledger, twin.token)) - {actor.name} if twin else set()
    return ProposedInsteadError(ledger.root, others)


def load_request(ledger: Ledger, draft: Draft) -> Request:
    """It is written as it stands, so a ledger that came with a clone may not hold one."""
    if not is_sealed(ledger, draft.bundle):
        raise RefusedError("Nothing proves that this was asked for on this server.", ASK_AGAIN)
    bundle = load_bundle(ledger, draft.bundle)
    fields = json.loads(bundle.request or "{}")
    if not fields:
        raise RefusedError("This proposal is damaged, and cannot be read.", "Reject it.")
    decisions = tuple(StoredDecision(token, Status(status), *rest) for token, status, *rest in fields["decisions"])
    part = Part(*fields["part"]) if fields["part"] else None
    changes = ChangeSet(
        fields["summary"], bundle.files, decisions, fields["reason"], fields["undoes"], fields["sealed"], part
    )
    if _standing(ledger, changes) != fields["standing"]:
        raise OutdatedError("That change has been undone or decided again since this was asked for.", ASK_AGAIN)
    return Request(changes, tuple(fields["paths"]), tuple(map(tuple, fields["edits"])))


def _standing(ledger: Ledger, changes: ChangeSet) -> list[object]:
    """All that an undo rests on besides the files. The time tells a change from one that has taken its number."""
    standing: list[object] = [queue.get_proposal(ledger, stored.proposal).status for stored in changes.decisions]
    part = changes.undoes_part
    if number := part.change if part else changes.undoes:
        change, items = history.get_change(ledger, number), history.undone_items(ledger, number)
        standing += [change.at, change.undone_by, part.item in items if part else sorted(items)]
    return standing
