"""Keeping, rewording and reverting edits, through the engine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from archivist.base.errors import AlreadyDecidedError, BadInputError, OutdatedError, RefusedError
from archivist.compare.display import quote
from archivist.inbox.unreviewed import edit_decisions
from archivist.inbox.unreviewed.blocks import Block, Blocks, blocks_in, heading_level
from archivist.inbox.unreviewed.edit import DirectEdit, edits_between, file_block
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.installs import taken_back
from archivist.inbox.unreviewed.moves import Item, Move, items_in
from archivist.inbox.unreviewed.placing import in_effect, reverted
from archivist.inbox.unreviewed.reviewed import restored_around
from archivist.inbox.unreviewed.store import SeenStore
from archivist.inbox.unreviewed.tracking import Look, look
from archivist.memory.document import Document
from archivist.memory.parse import parse_document
from archivist.review.decisions import storable
from archivist.review.plan import Reader
from archivist.review.policy import require_channel
from archivist.review.rewrite import reword
from archivist.review.session import Outcome, lock_for_change, open_ledger, plan_and_commit
from archivist.review.splice import apply_splices
from archivist.review.wording import checked_text
from archivist.store import history
from archivist.store.changes import Actor, ChangeSet, FileChange
from archivist.store.ledger import Ledger, can_join, read_ledger

PAST = {Action.KEEP: "Kept", Action.REWORD: "Reworded", Action.REVERT: "Reverted"}

_Decided = tuple[DirectEdit, Action, str]


@dataclass(frozen=True)
class Choice:
    id: str
    action: Action
    text: str = ""


@contextmanager
def reading(root: Path, *, read_only: bool = False) -> Iterator[Ledger]:
    """The ledger, untouched unless it has a killed writer's work to settle, or a side ledger to take in."""
    with read_ledger(root) as ledger:
        if not history.unfinished(ledger) and (read_only or not can_join(root)):
            yield ledger
            return
    with open_ledger(root, read_only=read_only) as ledger:
        yield ledger


def outstanding(root: Path, store: SeenStore) -> Look:
    with reading(root) as ledger:
        return look(ledger, store)


def settle(root: Path, store: SeenStore, choices: Sequence[Choice], actor: Actor) -> Outcome:
    """One change, whole or not at all. Repeating it does nothing."""
    require_channel(root, actor)
    with reading(root) as ledger:  # Keeps a refusal from creating `.archivist/`.
        if _plan(ledger, store, choices, Reader(root)) is None:
            return Outcome(root)
    with lock_for_change(root) as ledger:
        try:
            return plan_and_commit(ledger, actor, lambda read: _plan(ledger, store, choices, read))
        finally:
            edit_decisions.drop_unused(ledger)


def _plan(ledger: Ledger, store: SeenStore, choices: Sequence[Choice], read: Reader) -> ChangeSet | None:
    seen = look(ledger, store)
    if seen.waits_for:
        raise RefusedError(f"This repo is in the middle of {seen.waits_for}. Nothing was changed.", "Finish it first.")
    installs = {Choice(install.id, Action.REVERT): install for install in seen.installs}
    restored = [
        taken_back(installs[one], read(installs[one].path)) for one in dict.fromkeys(choices) if one in installs
    ]
    decided = _decided(ledger, seen.edits, [one for one in choices if one not in installs])
    if not (decided or restored):
        return None
    files = plan_files(read, seen.edits, decided)
    summary = storable(_summary(decided, restored))
    if ledger.holds_lock:
        edit_decisions.record(ledger, summary, decided, files)
    return ChangeSet(summary, tuple(file for file in (*files, *restored) if file.before != file.after))


def _decided(ledger: Ledger, edits: Sequence[DirectEdit], choices: Sequence[Choice]) -> list[_Decided]:
    wanted: dict[str, Choice] = {}
    for choice in choices:
        if wanted.setdefault(choice.id, choice) != choice:
            raise BadInputError(f"Edit {quote(choice.id)} cannot be both kept and reverted.")
    for edit_id in sorted(wanted.keys() - {edit.item_id for edit in edits}):
        past = edit_decisions.decision_on(ledger, edit_id) if edit_id.isascii() else None
        if past is None:
            raise OutdatedError(
                f"No unreviewed edit is named {quote(edit_id)}: the file may have changed since it was shown. "
                "Nothing was written.",
                "Look at the edits again.",
            )
        past_decision = past[1]
        if (past_decision.action, past_decision.text) != (wanted[edit_id].action, storable(wanted[edit_id].text)):
            by = f"by {past_decision.change.actor.name} in change {past_decision.change.id}"
            raise AlreadyDecidedError(
                f"That edit was already {PAST[past_decision.action].lower()} {by}.", "Undo that first."
            )
    return [(edit, one.action, storable(one.text)) for edit in edits if (one := wanted.get(edit.item_id))]


def plan_files(read: Reader, edits: Sequence[DirectEdit], decided: Sequence[_Decided]) -> list[FileChange]:
    by_path = defaultdict(list)
    for one in decided:
        by_path[one[0].path].append(one)
    return [plan_file(read(path), edits, ones) for path, ones in by_path.items()]


def plan_file(document: Document, edits: Sequence[DirectEdit], decided: Sequence[_Decided]) -> FileChange:
    """What these decisions make of one file. `edits` are all that are outstanding, since twins share places."""
    path = document.path
    blocks = None if document.data is None else blocks_in(path, document.data)
    places = {edit.id: block for edit, block in in_effect((edit for edit in edits if edit.path == path), blocks)}
    for edit, action, _ in decided:
        is_other_file = edit.is_file and edit.new and blocks and edit.new.key != file_block(path, blocks).key
        if edit.id not in places or is_other_file:
            raise OutdatedError(f"{edit.path} has changed since this edit was shown. Nothing was written.")
        if action is Action.REWORD and (len(decided) > 1 or edit.move or not edit.can_reword):
            raise BadInputError("Only an entry can be reworded, and one at a time.", "Keep or revert this edit.")
    edit, action, text = decided[0]
    back = [(edit, places[edit.id]) for edit, action, _ in decided if action is Action.REVERT]
    if action is Action.REWORD:
        return FileChange(path, document.data, _reworded(document, edit, places[edit.id], text))
    if whole := next((edit for edit, _ in back if edit.is_file), None):
        return FileChange(
            path, document.data, restored_around(document, whole.data) if whole.is_remade else whole.data, whole.mode
        )
    if blocks and any(edit.in_new_file for edit, _ in back):
        if len(back) == len(blocks) - 1:
            return FileChange(path, document.data, None)
        opening = _opening(blocks)  # What stays in the file still needs it.
        back = [(edit, block) for edit, block in back if not (edit.move and block in opening)]
    staying = places.keys() - {edit.id for edit, _ in back}
    others = [(edit, places[edit.id]) for edit in edits if edit.id in staying]
    return FileChange(path, document.data, reverted(document, back, others) if back else document.data)


def _opening(blocks: Blocks) -> list[Block]:
    """The front matter and the title."""
    return [*takewhile(lambda block: block.what == "front matter" or heading_level(block) == 1, blocks[:2])]


def _reworded(document: Document, edit: DirectEdit, block: Block | None, text: str) -> bytes:
    if block is None:  # A deleted entry comes back in the person's words.
        path, without = document.path, blocks_in(document.path, document.data)
        document = parse_document(path, reverted(document, [(edit, None)]))
        block = edits_between(path, without, blocks_in(path, document.data))[0].block
    entry = next(entry for entry in document.entries if entry.line == block.line)
    text = checked_text(text, entry.kind, entry.text)
    splice = reword(document, entry, text, keep_wrapping=True)
    return apply_splices(document, [splice])


def describe(edit: Item) -> str:
    if isinstance(edit, Move):
        what = quote(edit.entries[0].text) if len(edit.entries) == 1 else f"{len(edit.entries):,} entries"
        where = f"in {edit.path}" if edit.to == edit.path else f"from {edit.path} to {edit.to}"
        return f"the {'rewording and ' * edit.is_reworded}move of {what} {where}"
    if edit.is_file:
        return f"the new file {edit.path}" if edit.new else f"the deletion of {edit.path}"
    noun = "move of" if edit.is_move else {"ADD": "addition of", "MOD": "change to", "DEL": "deletion of"}[edit.kind]
    return f"the {noun} {quote(edit.block.text)} in {edit.path}"


def _summary(decided: Sequence[_Decided], restored: Sequence[FileChange]) -> str:
    if restored:
        files = restored[0].path if len(restored) == 1 else f"{len(restored):,} files"
        return f"Reverted an installer's work on {files}" + (f". {_summary(decided, ())}" if decided else "")
    actions = [*{edit.item_id: action for edit, action, _ in decided}.values()]
    if len(actions) == 1:
        return f"{PAST[actions[0]]} {describe(items_in(edit for edit, _, _ in decided)[0])}"
    counts = [f"{PAST[action].lower()} {actions.count(action)}" for action in Action if action in actions]
    return f"{' and '.join(counts).capitalize()} unreviewed edits"
