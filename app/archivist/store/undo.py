"""Planning the inverse of a recorded change."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from archivist.base.encoding import read_bytes
from archivist.base.errors import AlreadyDecidedError, OutdatedError
from archivist.store import history, seals
from archivist.store.changes import Change, ChangeSet, FileChange, Status, StoredDecision
from archivist.store.effect import effect_of
from archivist.store.folder import publishing_stage
from archivist.store.guard import is_other_spelling, permitted_target
from archivist.store.ledger import Ledger
from archivist.store.stamped import revert
from archivist.store.whereabouts import Whereabouts

_UNDID, _REDID = "Undid: ", "Redid: "
_MARKED_UNDONE = "No file was written. Marked as undone: "
_MARKED_REDONE = "No file was written. Marked as in force again: "


class ElsewhereError(OutdatedError):
    """The change belongs to another branch, worktree or stash."""


def plan_undo(
    ledger: Ledger, change: Change, extra_writable_paths: Collection[str] = (), done: ChangeSet | None = None
) -> ChangeSet:
    """Restore the files, and put the change's proposals back as they were.

    With `done`, only that much of what the change did is taken back.
    """
    done = done or as_recorded(ledger, change)
    decisions = _earlier_decisions(ledger, change, done.decisions)
    sealed = seals.sealed_paths(ledger, change.id)
    files = _restored(ledger, change, done.files, [*extra_writable_paths, *sealed])
    # Undoing a rejection writes nothing either, but nobody expects it to.
    is_idle = not files and (
        done.files or any(each.status is Status.ACCEPTED for each in (*done.decisions, *decisions))
    )
    summary = _summary(done.summary, is_idle=bool(is_idle))
    return ChangeSet(summary, files, decisions, undoes=change.id, sealed=bool(sealed))


def as_recorded(ledger: Ledger, change: Change) -> ChangeSet:
    return ChangeSet(change.summary, history.files_of(ledger, change.id), history.decisions_of(ledger, change.id))


def _summary(earlier: str, *, is_idle: bool) -> str:
    verb = next((verb for verb in (_UNDID, _REDID, _MARKED_UNDONE, _MARKED_REDONE) if earlier.startswith(verb)), "")
    is_idle |= verb in (_MARKED_UNDONE, _MARKED_REDONE)
    undid, redid = (_MARKED_UNDONE, _MARKED_REDONE) if is_idle else (_UNDID, _REDID)
    return (redid if verb in (_UNDID, _MARKED_UNDONE) else undid) + earlier.removeprefix(verb)


def _restored(
    ledger: Ledger, change: Change, recorded: Sequence[FileChange], extra_writable_paths: Collection[str]
) -> tuple[FileChange, ...]:
    """The writes that take these out. It refuses if any of them is somewhere else instead."""
    whereabouts = Whereabouts(ledger.root, change.place)
    created = {file.path.casefold(): file.path for file in recorded if file.before is None}
    is_move = any(file.after is None for file in recorded)
    files, missing, failures, is_foreign = [], [], [], False
    stage = publishing_stage(ledger.root, change.id)
    for file in recorded:
        current = read_bytes(permitted_target(ledger.root, file.path, extra_writable_paths), file.path)
        if is_other_spelling(ledger.root, created.get(file.path.casefold(), file.path), file.path):
            current = None
        effect = effect_of(file)
        if stage == "conflict" or (stage == "closed" and not effect.has_marked(current)):
            continue  # A clone's files show nothing of what its remote would not take.
        if not whereabouts.has_reached_here(effect):
            missing.append(effect)
            is_foreign = True
            continue
        try:
            restored = revert(file, current)
            if is_move and file.before is None:
                _check_moves_back_whole(ledger, change, file.path, current, restored)
        except OutdatedError as error:
            failures.append(error)
            if not (effect.has_marked(current) or whereabouts.was_committed_here(effect)):
                missing.append(effect)
            continue
        if restored == current or not effect.has_marked(current):
            missing.append(effect)
        if restored != current:
            files.append(replace(file, before=current, after=restored))
    if holder := whereabouts.holder_of(missing):
        raise _not_here(change, holder.whereabouts, holder.remedy)
    if is_foreign and files:
        raise _not_here(change, f"Only its part in {files[0].path} came here.", "Edit the files by hand.")
    for failure in failures:
        raise failure
    return tuple(files)


def _not_here(change: Change, cause: str, remedy: str) -> ElsewhereError:
    return ElsewhereError(f"Change {change.id} cannot be undone here. {cause} Nothing was written.", remedy)


def _check_moves_back_whole(
    ledger: Ledger, change: Change, path: str, current: bytes | None, restored: bytes | None
) -> None:
    """Or the old file would come back while the new one, or the part that was added to it, lived on."""
    later = history.latest_change_to(ledger, path) if current is None else None
    if restored is not None or (later and (later.at, later.id) > (change.at, change.id)):
        cause = f"was moved or removed by change {later.id}" if later else "has been edited since"
        raise OutdatedError(
            f"This change cannot be undone: {path} {cause}. Nothing was written.",
            "Undo the later change first, or move the file back.",
        )


def _earlier_decisions(
    ledger: Ledger, change: Change, decisions: Sequence[StoredDecision]
) -> tuple[StoredDecision, ...]:
    for stored in decisions:
        row = ledger.db.execute(
            "SELECT status, decided_in FROM proposals WHERE token = ?", (stored.proposal,)
        ).fetchone()
        if row and row["status"] != stored.status:
            raise AlreadyDecidedError(
                f"This change cannot be undone: a proposal in it was decided again in change {row['decided_in']}.",
                "Undo that one first.",
            )
    *undos, first = history.lineage(ledger, change)
    if len(undos) % 2 == 0:
        return tuple(StoredDecision(stored.proposal, Status.PENDING) for stored in decisions)
    tokens = {stored.proposal for stored in decisions}
    return tuple(stored for stored in history.decisions_of(ledger, first.id) if stored.proposal in tokens)
