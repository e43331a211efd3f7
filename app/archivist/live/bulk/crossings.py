"""Edits and proposals that pull against each other. They are two changes, so no planner sees them together."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from archivist.base.errors import ArchivistError
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.moves import Item, edits_of
from archivist.live.bulk.deciding import gather_edits, gather_proposals
from archivist.live.bulk.tally import Label, Tally, clashes_with
from archivist.live.repos import Workspace
from archivist.review.decisions import Decision, edits_for
from archivist.review.draft import Draft, Kind
from archivist.review.locate import find_entry, loose
from archivist.review.plan import Reader
from archivist.review.queue import Proposal
from archivist.review.spans import find_span
from archivist.store.changes import Actor, Status

_Claim = tuple[str, str, Hashable]  # A path, what is to hold there, and of which line or text.


def crossings(
    workspace: Workspace, key: str, edit_names: Collection[str], revisions: Mapping[str, str], actor: Actor
) -> dict[str, str]:
    """Why, by id, for both sides wherever accepting a proposal would reverse the keeping of an edit."""
    read = Reader(workspace.get(key).root)
    edits, proposals = Tally[Item](), Tally[tuple[Proposal, Decision]]()
    gather_edits(workspace, edit_names, edits, Action.KEEP)
    with workspace.ledger(key) as ledger:
        gather_proposals(ledger, read, revisions, proposals, actor, Status.ACCEPTED)
    keepers = defaultdict(list)
    for label, item in edits.ready.items():
        for claim in (claim for edit in edits_of(item) for claim in _upheld_by(edit)):
            keepers[claim].append(replace(label, text=f"keeping {label.text}"))
    others: dict[str, dict[Label, None]] = defaultdict(dict)
    for label, (proposal, _) in proposals.ready.items():
        claims = (claim for step in edits_for(proposal) for claim in _broken_by(read, step.draft))
        for keeper in (keeper for claim in claims for keeper in keepers.get(claim, ())):
            others[label.id][keeper] = others[keeper.id][label] = None
    return {name: clashes_with(list(labels)) for name, labels in others.items()}


def _upheld_by(edit: DirectEdit) -> Iterator[_Claim]:
    if edit.is_file:
        yield edit.path, "stays" if edit.new else "is gone", None
        return
    if edit.new:
        yield from ((edit.path, "stays", edit.new.line + offset) for offset in range(len(edit.new.lines)))
    if edit.old and not edit.is_move:
        yield edit.path, "is gone", loose(edit.old.text)


def _broken_by(read: Reader, draft: Draft) -> Iterator[_Claim]:
    if draft.kind is Kind.MOD and draft.new == draft.old:  # The side of a pair that is only required to stay.
        return
    with suppress(ArchivistError):  # Planning reports it.
        document = read(draft.path)
        if pin := draft.transfer.span:
            span = find_span(document, pin)
            yield from ((document.path, "stays", line) for line in (None, *range(span.line, span.end_line + 1)))
        if draft.old:
            entry = find_entry(document, draft)
            last = entry.block_end if draft.kind is Kind.DEL else entry.end_line
            yield from ((document.path, "stays", line) for line in (None, *range(entry.line, last + 1)))
        if draft.new:
            yield from ((document.path, "is gone", text) for text in (None, loose(draft.new)))
