"""What accepting another person's request writes."""

from dataclasses import replace

from archivist.base.config import SETTINGS_FILE
from archivist.base.encoding import read_bytes
from archivist.base.errors import ArchivistError, OutdatedError
from archivist.inbox.unreviewed.edit import from_records
from archivist.inbox.unreviewed.edit_decisions import Action, record
from archivist.review.draft import Draft
from archivist.review.preview import Preview, diff_file
from archivist.review.requests import ASK_AGAIN, Request, load_request
from archivist.store.changes import ChangeSet, FileChange
from archivist.store.guard import permitted_target
from archivist.store.ledger import Ledger
from archivist.store.stamped import revert


def plan_request(ledger: Ledger, request: Request) -> ChangeSet:
    """The change that was asked for, on the files as they are now."""
    return replace(request.changes, files=tuple(_on_top(ledger, request, file) for file in request.changes.files))


def file_edit_decisions(ledger: Ledger, request: Request, changes: ChangeSet) -> None:
    """So that the unreviewed edits which it reverts or rewords count as settled."""
    if rows := request.edit_decisions:
        edits = from_records(stored for stored, _, _ in rows)
        decided = [(edit, Action(action), text) for edit, (_, action, text) in zip(edits, rows, strict=True) if edit]
        written = {file.path for file in changes.files}
        record(ledger, changes.summary, [one for one in decided if one[0].path in written], changes.files)


def preview_request(ledger: Ledger, draft: Draft) -> Preview:
    try:
        return Preview(tuple(map(diff_file, plan_request(ledger, load_request(ledger, draft)).files)))
    except ArchivistError as error:
        return Preview(error=error)


def _on_top(ledger: Ledger, request: Request, file: FileChange) -> FileChange:
    current = read_bytes(permitted_target(ledger.root, file.path, request.extra_writable_paths), file.path)
    if current == file.before:
        return file
    outdated = OutdatedError(f"{file.path} has changed there since this was asked for.", ASK_AGAIN)
    if None in (current, file.before, file.after):
        raise outdated
    try:
        if file.path == SETTINGS_FILE:
            from archivist.audit.dismissals import with_same_change  # Late, since `apply` seldom needs the audit.

            after: bytes | None = with_same_change(file.before, file.after, current or b"")
        else:  # To make a change is to revert its opposite.
            after = revert(FileChange(file.path, file.after, file.before), current)
    except OutdatedError:
        raise outdated from None
    if after == current:
        raise outdated
    return replace(file, before=current, after=after)
