"""Which edits were kept or reverted, as the ledger records it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from archivist.inbox.unreviewed.edit import DirectEdit, from_records, to_records
from archivist.inbox.unreviewed.moves import Item, items_in
from archivist.memory.withholding import withheld
from archivist.store import history
from archivist.store.changes import Change, FileChange
from archivist.store.ledger import Ledger

_RECORDED = "FROM edit_rulings JOIN changes ON id = change AND changes.summary = edit_rulings.summary"


class Action(StrEnum):
    KEEP = "keep"
    REWORD = "reword"
    REVERT = "revert"


@dataclass(frozen=True)
class EditDecision:
    edit: DirectEdit
    action: Action
    text: str  # The person's own wording.
    change: Change
    together: int  # How many edits and moves that change decided.
    file: str | None = None  # The digest of the file as it left it.


def record(
    ledger: Ledger, summary: str, decided: Sequence[tuple[DirectEdit, Action, str]], files: Sequence[FileChange]
) -> None:
    """File these under the next change, ahead of it, so that they count in the very instant that it does."""
    with ledger.db as db:
        number = db.execute("SELECT coalesce(max(id), 0) + 1 FROM changes").fetchone()[0]
        db.execute("DELETE FROM edit_rulings WHERE change >= ?", (number,))
        records, left = (
            to_records(edit for edit, _, _ in decided),
            {one.path: history.keep(db, one.after) for one in files},
        )
        # One edit of each move is filed under the move's id, by which `decision_on` finds them all.
        names = {edit.id: item_id for item_id, edit in {edit.item_id: edit for edit, _, _ in decided}.items()}
        rows = [
            (number, summary, names.get(edit.id, edit.id), action, text, next(records), left[edit.path])
            for edit, action, text in decided
        ]
        db.executemany("INSERT INTO edit_rulings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def drop_unused(ledger: Ledger) -> None:
    with ledger.db as db:
        db.execute("DELETE FROM edit_rulings WHERE change NOT IN (SELECT id FROM changes)")


def edit_decisions_of(ledger: Ledger, change: Change) -> tuple[EditDecision, ...]:
    query = f"SELECT action, text, record, file {_RECORDED} WHERE change = ? ORDER BY edit_rulings.rowid"
    rows = ledger.db.execute(query, (change.id,)).fetchall()
    records = zip(rows, from_records(row["record"] for row in rows), strict=True)
    readable = [(row, edit) for row, edit in records if edit and row["action"] in tuple(Action)]
    together = len({edit.item_id for _, edit in readable})
    return tuple(
        EditDecision(edit, Action(row["action"]), str(row["text"]), change, together, row["file"])
        for row, edit in readable
    )


def decision_on(ledger: Ledger, item_id: str) -> tuple[Item, EditDecision] | None:
    """The latest that is in force, with the edit or move that it decided."""
    query = f"SELECT max(id) {_RECORDED} WHERE edit = ? AND state = 'done' AND undone_by IS NULL"
    number = ledger.db.execute(query, (item_id,)).fetchone()[0]
    if not number or item_id in history.undone_items(ledger, number):
        return None
    own = [one for one in edit_decisions_of(ledger, history.get_change(ledger, number)) if one.edit.item_id == item_id]
    if not own or withheld(ledger.root, [one.edit.path for one in own]):
        return None
    return items_in(one.edit for one in own)[0], own[0]


def latest_mark(ledger: Ledger) -> str:
    return "".join(map(_mark, history.recent_changes(ledger, 1)))


def is_being_written(ledger: Ledger) -> bool:
    return not all(history.is_done(ledger, number) for number in history.unfinished(ledger))


def _mark(change: Change) -> str:
    # With its time, since a ledger that was deleted starts again from 1.
    return f"{change.id} {change.at}"
