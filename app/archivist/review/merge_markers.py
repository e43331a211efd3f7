"""Leaving alone the markers of a merge conflict, which Markdown reads as part of the entry above them."""

from collections.abc import Sequence
from functools import lru_cache

from archivist.base.errors import RefusedError
from archivist.memory.document import Document, Entry, EntryKind
from archivist.review.splice import Splice

_OPENING = "<<<<<<< "
_MARKERS = (_OPENING, "||||||| ", "=======", ">>>>>>> ")


def check_no_markers(document: Document, entry: Entry, last_line: int) -> None:
    """Without one of its markers, a conflict would pass for settled. A code block may be showing an example."""
    if entry.kind is EntryKind.CODE:
        return
    has_marker = any(line.startswith(_MARKERS) for line in document.lines[entry.line - 1 : last_line])
    if has_marker and all(any(line.startswith(mark) for line in document.lines) for mark in (_OPENING, _MARKERS[-1])):
        raise in_conflict(document, entry.line)


def check_outside_conflicts(document: Document, splices: Sequence[Splice]) -> None:
    """What is written into one side of a conflict is lost when the other side is taken."""
    for first, last in conflicts_in(document):
        if any(first <= splice.start < last for splice in splices):
            raise in_conflict(document, first)


@lru_cache(maxsize=32)
def conflicts_in(document: Document) -> list[tuple[int, int]]:
    """The lines of each one's first and last marker."""
    if _OPENING not in document.text:
        return []
    blocks = (entry for entry in document.entries if entry.kind is EntryKind.CODE)
    examples = {number for block in blocks for number in range(block.line, block.end_line + 1)}
    found, opened = [], None
    for number, line in enumerate(document.lines, 1):
        if number in examples:
            continue
        if line.startswith(_OPENING):
            opened = number
        elif opened and line.startswith(_MARKERS[-1]):
            found.append((opened, number))
            opened = None
    return found


def in_conflict(document: Document, line: int) -> RefusedError:
    return RefusedError(
        f"Line {line} of {document.path} is in a merge conflict.", "Settle that in an editor, and try again."
    )
