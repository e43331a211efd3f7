"""The items of a change that decided several things, and what it did less some of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from archivist.base.errors import ArchivistError, RefusedError
from archivist.compare.display import quote
from archivist.inbox.unreviewed.edit_decisions import Action, EditDecision, edit_decisions_of
from archivist.inbox.unreviewed.moves import items_in
from archivist.inbox.unreviewed.settling import PAST, describe, plan_file
from archivist.memory.parse import parse_document
from archivist.review import queue
from archivist.review.bundles import load_bundle
from archivist.review.decisions import edit_for, edits_for
from archivist.review.draft import Kind
from archivist.review.plan import Reader, plan_edits
from archivist.review.preview import Altered, FileDiff, diff_file, with_moves
from archivist.review.queue import Proposal
from archivist.review.steps import headline
from archivist.store import history
from archivist.store.changes import Change, ChangeSet, FileChange, Status, StoredDecision
from archivist.store.effect import has_same_entries
from archivist.store.ledger import Ledger
from archivist.store.undo import as_recorded

Decided = Sequence[tuple[Proposal, StoredDecision]]

_NOUNS = {Kind.ADD: "the addition of", Kind.DEL: "the deletion of", Kind.RECORDS: "the proposal"}


@dataclass(frozen=True)
class ChangeItem:
    id: str  # A proposal's token, or the id of an unreviewed edit or move.
    summary: str
    undone_by: int | None  # The change that took back this item alone.


def decided_in(ledger: Ledger, change: Change) -> tuple[tuple[Proposal, StoredDecision], ...]:
    return tuple((queue.get_proposal(ledger, each.proposal), each) for each in history.decisions_of(ledger, change.id))


def items_of(ledger: Ledger, change: Change, decided: Decided) -> tuple[ChangeItem, ...]:
    """Empty for a single decision, an accepted request, and an undo or a redo."""
    past_decisions = edit_decisions_of(ledger, change)
    actions = {each.edit.item_id: each.action for each in past_decisions}
    is_request = any(
        proposal.draft.kind is Kind.REQUEST and stored.status is Status.ACCEPTED for proposal, stored in decided
    )
    if change.undoes or change.undoes_part or is_request or len(decided) + len(actions) < 2:
        return ()
    summaries = {proposal.token: _describe(proposal, stored) for proposal, stored in decided}
    edits = items_in(each.edit for each in past_decisions)
    summaries |= {item.id: f"{PAST[actions[item.id]]} {describe(item)}" for item in edits}
    undone = history.undone_items(ledger, change.id)
    return tuple(ChangeItem(item, summary, undone.get(item)) for item, summary in summaries.items())


def _describe(proposal: Proposal, stored: StoredDecision) -> str:
    if proposal.draft.is_rearrangement:
        return headline(proposal.draft, stored.status)
    draft = edit_for(proposal, stored.text).draft
    noun = "the move of" if proposal.draft.is_move else _NOUNS.get(draft.kind, "the change to")
    return f"{stored.status.capitalize()} {noun} {quote(draft.new or draft.old)}"


def still_done(ledger: Ledger, change: Change) -> ChangeSet:
    """What a change did, less the items that have been undone on their own."""
    undone = history.undone_items(ledger, change.id)
    if not undone:
        return as_recorded(ledger, change)
    rest = _without(ledger, change, undone)
    files = tuple(file for file in rest.files if file.before != file.after)
    return replace(rest, summary=f"{change.summary}, less the {len(undone):,} already undone", files=files)


def done_by_item(ledger: Ledger, change: Change, item: ChangeItem) -> ChangeSet:
    """What one item did, as if it had been decided after all the others that are left."""
    undone = history.undone_items(ledger, change.id)
    rest, others = _without(ledger, change, undone), _without(ledger, change, {*undone, item.id})
    pairs = zip(others.files, rest.files, strict=True)
    files = tuple(replace(whole, before=less.after) for less, whole in pairs if less.after != whole.after)
    return ChangeSet(item.summary, files, tuple(stored for stored in rest.decisions if stored.proposal == item.id))


def _without(ledger: Ledger, change: Change, items: Collection[str]) -> ChangeSet:
    """The change with every one of its files, as it would have left them. Items share lines, so it is planned again."""
    done = as_recorded(ledger, change)
    if not items:
        return done
    decided, past_decisions = decided_in(ledger, change), edit_decisions_of(ledger, change)
    try:
        whole, less = (_planned(ledger, done.files, decided, past_decisions, left_out) for left_out in ((), items))
    except ArchivistError:
        raise _inseparable(change) from None
    drafts = (each.draft for each, stored in decided if each.token in items and stored.status is Status.ACCEPTED)
    bundled = {file for draft in drafts if draft.is_bundle for file in load_bundle(ledger, draft.bundle).files}
    unwritten = {(file.path, file.before, file.after) for file in bundled}
    if not unwritten <= {(file.path, file.before, file.after) for file in done.files}:
        raise _inseparable(change)
    files = []
    for file in done.files:
        after = file.before if (file.path, file.before, file.after) in unwritten else file.after
        if less[file.path] != whole[file.path]:
            if not has_same_entries(file.path, whole[file.path], file.after):
                raise _inseparable(change)
            after = less[file.path]
        files.append(replace(file, after=after))
    decisions = tuple(stored for stored in done.decisions if stored.proposal not in items)
    return replace(done, files=tuple(files), decisions=decisions)


def _planned(
    ledger: Ledger,
    files: Sequence[FileChange],
    decided: Decided,
    past_decisions: Sequence[EditDecision],
    but: Collection[str],
) -> dict[str, bytes | None]:
    """What the accepted entries and the reverted edits make of the files as they were."""
    read = Reader(ledger.root, {file.path: parse_document(file.path, file.before) for file in files})
    planned = {file.path: file.before for file in files}
    accepted = (
        edit
        for proposal, stored in decided
        if stored.status is Status.ACCEPTED and not proposal.draft.is_bundle and proposal.token not in but
        for edit in edits_for(proposal, stored.text)
    )
    written = [*plan_edits(read, [edit for edit in accepted if read(edit.draft.path).path in planned])]
    reverted = [each for each in past_decisions if each.action is Action.REVERT and each.edit.item_id not in but]
    for path in planned.keys() & {each.edit.path for each in reverted}:
        own = [(each.edit, each.action, each.text) for each in reverted if each.edit.path == path]
        written.append(plan_file(read(path), [each.edit for each in past_decisions], own))
    return planned | {file.path: file.after for file in written}


def _inseparable(change: Change) -> RefusedError:
    return RefusedError(
        f"That item cannot be told apart from the others in change {change.id}. Nothing was written.",
        "Undo the whole change, and decide the others again.",
    )


_SMALL_BYTES = 100_000


@dataclass(frozen=True)
class Record:
    repo: Path
    change: Change
    files: tuple[FileChange, ...] = field(repr=False)  # Not masked.
    decisions: tuple[tuple[Proposal, StoredDecision], ...]
    items: tuple[ChangeItem, ...] = ()  # What can be undone on its own.

    @cached_property
    def diffs(self) -> tuple[FileDiff, ...]:
        return tuple(map(diff_file, self.files))

    @property
    def where(self) -> str:
        """The branch and the linked worktree in which it was made, as far as they are known."""
        place = self.change.place
        parts = (place.branch and f"on {place.branch}", place.worktree and f"in worktree {place.worktree}")
        return " ".join(filter(None, parts))

    @property
    def is_small(self) -> bool:
        """Whether it is cheap to keep in memory."""
        return sum(len(file.before or b"") + len(file.after or b"") for file in self.files) <= _SMALL_BYTES

    @cached_property
    def altered(self) -> list[Altered]:
        return with_moves(self.files)
