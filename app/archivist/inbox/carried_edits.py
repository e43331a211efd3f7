"""Unreviewed text that a move of sections would take along. Accepting the move approves it in its new place."""

from collections.abc import Iterable

from archivist.audit.finding import Finding, Location, Severity
from archivist.compare.display import counted
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.review.draft import Draft
from archivist.review.plan import Reader
from archivist.review.spans import find_span


def carried_edits(read: Reader, draft: Draft, edits: Iterable[DirectEdit]) -> tuple[Finding, ...]:
    """A warning, since in a long diff that is folded, nobody would see it."""
    spans = [find_span(read(part.path), pin) for part in draft.with_also if (pin := part.transfer.span)]
    carried = tuple(
        Location(edit.path, edit.new.line, edit.new.text)
        for edit in edits
        if edit.new and any(span.path == edit.path and span.line <= edit.new.line <= span.end_line for span in spans)
    )
    if not carried:
        return ()
    message = f"This takes along {counted(len(carried), 'edit')} that nobody has reviewed."
    advice = "Accepting approves what arrives, so keep or revert first."
    return (Finding("unreviewed", Severity.WARNING, draft.path, draft.line or 1, message, advice, related=carried),)
