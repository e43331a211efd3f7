"""The ledger as a queue: the changes that wrote files, and the commit that each is to be."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from archivist.base.errors import RefusedError
from archivist.compare.display import shown
from archivist.features.team.remotes.records import stamp_of
from archivist.inbox.change_items import still_done
from archivist.memory.withholding import lifted
from archivist.review import queue
from archivist.review.draft import Draft, Kind
from archivist.review.policy import is_reworded, verdicts_behind, was_made_alone
from archivist.store import history
from archivist.store.changes import Change, FileChange, Status
from archivist.store.ledger import Ledger
from archivist.store.undo import as_recorded

TRAILER = "Archivist-Change"
# What a forge acts on: mentions, references that close issues, links, and orders to CI such as [skip ci].
_LOOKALIKES = str.maketrans("#[]<>", "\uff03\uff3b\uff3d\u2039\u203a")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")
_REFERENCE = re.compile(r"(?<=:)(?=//)|(?<=!)(?=\d)|(?<=\bGH)(?=-\d)|(?<=\*NO)(?=_CI)|(?<=skip)(?=-checks)", re.I)


@dataclass(frozen=True)
class Outgoing:
    stamp: str
    change: Change
    files: tuple[FileChange, ...]
    drafts: tuple[Draft, ...]  # Empty unless they say all that the change did.
    proposers: tuple[str, ...]
    undoes: str  # A stamp.
    is_reworded: bool = False
    part_of: str = ""  # The stamp of the change of which it undoes one item.
    was_made_alone: bool = False
    is_partial: bool = False  # Some of it got through on an earlier try, perhaps reworded.

    @property
    def seconds(self) -> int:
        return int(datetime.fromisoformat(self.change.at).timestamp())


def stamps_in(ledger: Ledger) -> dict[str, int]:
    """The id of each change that wrote files, oldest first."""
    query = "SELECT id, at FROM changes WHERE state = 'done' AND id IN (SELECT change FROM change_files) ORDER BY id"
    return {stamp_of(row["id"], row["at"]): row["id"] for row in ledger.db.execute(query)}


def undone_in(ledger: Ledger) -> set[int]:
    return {row["id"] for row in ledger.db.execute("SELECT id FROM changes WHERE undone_by IS NOT NULL")}


def read_outgoing(ledger: Ledger, change_ids: Iterable[int]) -> list[Outgoing]:
    return [_outgoing(ledger, history.get_change(ledger, change_id)) for change_id in change_ids]


@lifted()  # What was accepted is still published if its file has become personal since.
def _outgoing(ledger: Ledger, change: Change) -> Outgoing:
    done = as_recorded(ledger, change)
    with suppress(RefusedError):  # The undo's own commit then takes the item out.
        done = still_done(ledger, change)  # An item that is undone by now need never reach the remote.
    change, files = replace(change, summary=done.summary), done.files
    done = replace(done, undoes=change.undoes, undoes_part=change.undoes_part)
    drafts, proposers, reworded = list[Draft](), list[str](), False
    for proposal, stored in verdicts_behind(ledger, done):
        if stored.status is Status.ACCEPTED:
            proposers += queue.proposers(ledger, proposal.token) or [proposal.origin]
            reworded |= is_reworded(proposal, stored.text)
            drafts += (replace(proposal.draft, new=stored.text) if stored.text else proposal.draft).with_also
    are_plain = all(draft.kind in (Kind.ADD, Kind.MOD, Kind.DEL) and not draft.other for draft in drafts)
    is_undo = change.undoes is not None or change.undoes_part is not None
    say_all = are_plain and not is_undo and {draft.path for draft in drafts} == {file.path for file in files}
    undoes, part_of = (
        _stamp(ledger, change.undoes),
        _stamp(ledger, change.undoes_part.change if change.undoes_part else None),
    )
    names = tuple(dict.fromkeys(filter(None, proposers)))
    stamp = stamp_of(change.id, change.at)
    alone = was_made_alone(ledger, done, change.actor)
    return Outgoing(stamp, change, files, tuple(drafts) if say_all else (), names, undoes, reworded, part_of, alone)


def _stamp(ledger: Ledger, change_id: int | None) -> str:
    return "" if change_id is None else stamp_of(change_id, history.time_of(ledger, change_id))


def message_of(outgoing: Outgoing, email_of: Callable[[str], str]) -> str:
    change = outgoing.change
    lines = [inert(f"Memory: {change.summary}", 72), ""]
    if change.reason.strip():
        lines += [f"Reason: {inert(change.reason, 500)}", ""]
    if outgoing.is_reworded:
        lines += ["The reviewer changed the wording that was proposed.", ""]
    # A fix, a dismissal or an entry typed in the dashboard is its reviewer's own proposal.
    lines += [f"Proposed-by: {inert(name, 100)}" for name in outgoing.proposers or (change.actor.name,)]
    lines += [f"Reviewed-by: {signature(change.actor.name, email_of)}"]
    lines += [f"Archivist-Undoes: {outgoing.undoes}"] if outgoing.undoes else []
    return "\n".join([*lines, f"{TRAILER}: {outgoing.stamp}", ""])


def signature(name: str, email_of: Callable[[str], str]) -> str:
    email = re.sub(r"[^\w.+@=-]", "", email_of(name)) or "unknown@archivist.invalid"
    return f"{inert(name, 100) or 'unknown'} <{email}>"


def inert(text: str, longest: int) -> str:
    """One line of untrusted text, which neither git, a terminal nor a forge will act on."""
    line = _REFERENCE.sub(" ", shown(" ".join(text.split())).translate(_LOOKALIKES))
    line = _MENTION.sub("\uff20", line)
    return line if len(line) <= longest else f"{line[: longest - 1].rstrip()}…"
