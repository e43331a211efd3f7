"""Edits across all of a workspace's repos."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from archivist.base.errors import ArchivistError
from archivist.inbox.unreviewed.cards import Card, EditReviewer, decided_card
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.edit_decisions import decision_on
from archivist.inbox.unreviewed.moves import Move, edits_of, items_in
from archivist.live.listing import Filter
from archivist.live.repos import Workspace
from archivist.live.state import RepoState

EDITS_ONLY = "EDIT"  # A filter's kind.


def list_edits(repos: Iterable[RepoState], wanted: Filter) -> list[str]:
    """Oldest first, each as `REPO-ID`. Where text moved, a repo's edits stay together, with its deletions first."""
    found = []
    for state in (state for state in repos if wanted.repo in ("", state.key)):
        items = state.edit_items
        together = min(item.noticed_at for item in items) if any(isinstance(item, Move) for item in items) else ""
        for item in items:
            texts = (text for edit in edits_of(item) for text in _searched(edit))
            words = " ".join((state.name, *texts)).casefold()
            has_words = all(word in words for word in wanted.words.casefold().split())
            if has_words and wanted.kind in ("", EDITS_ONLY, item.kind):
                found.append((together or item.noticed_at, f"{state.key}-{item.id}"))
    return [name for _, name in sorted(found, key=lambda pair: pair[0])]


def _searched(edit: DirectEdit) -> list[str]:
    return [edit.path, edit.block.section, *(block.text for block in (edit.old, edit.new) if block)]


def reviewer_of(workspace: Workspace, key: str) -> EditReviewer:
    state = workspace.scanned(key)
    return EditReviewer(state.root, state.edits, partial(workspace.subject, key), bool(state.edits_note))


def edit_cards(workspace: Workspace, names: Sequence[str]) -> dict[str, Card]:
    """In the order asked. Those that are neither outstanding nor decided are left out."""
    ids: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        key, _, edit_id = name.partition("-")
        ids[key] += [edit_id] if edit_id.isascii() else []
    cards: dict[str, Card] = {}
    for key in ids:
        with suppress(ArchivistError):
            reviewer = reviewer_of(workspace, key)
            items = {item.id: item for item in items_in(reviewer.edits)}
            cards |= {f"{key}-{one}": reviewer.card(items[one]) for one in ids[key] if one in items}
            with workspace.ledger(key) as ledger:
                decided = filter(None, (decision_on(ledger, one) for one in ids[key] if one not in items))
                cards |= {f"{key}-{item.id}": decided_card(reviewer.root, item, decision) for item, decision in decided}
    return {name: cards[name] for name in names if name in cards}
