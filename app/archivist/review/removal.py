"""The splices that take entries out, with the blank lines that only served to set them apart."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from archivist.base.errors import RefusedError
from archivist.memory.document import Document, Entry, EntryKind
from archivist.review.splice import Splice, try_splices

_FRAME = re.compile(r"[\s|:-]*")  # A blank line or a rule.


def remove_sections(document: Document, copies: Collection[Entry]) -> list[Splice]:
    """The sections that hold nothing but these entries, subsections included. A file keeps its title."""
    taken = {line for entry in copies for line in range(entry.block_line, entry.block_end + 1)}
    trails = {entry.heading.trail for entry in copies if entry.heading}
    named = {trail[:depth] for trail in trails for depth in range(1, len(trail) + 1)}
    splices: list[Splice] = []
    end, stays = len(document.lines), 0  # The level of the section below, if it stays.
    for heading in reversed(document.headings if copies else ()):
        rest = (document.lines[index] for index in range(heading.end_line, end) if index + 1 not in taken)
        if heading.trail in named and heading.level >= max(stays, 2) and all(map(_FRAME.fullmatch, rest)):
            joined = splices.pop().end if splices and splices[-1].start == end else end
            splices.append(Splice(heading.line - 1, joined))
        else:
            stays = heading.level
        end = heading.line - 1
    return [_with_gap_above(document, splice) for splice in splices]


def _with_gap_above(document: Document, splice: Splice) -> Splice:
    is_last = splice.end == len(document.lines) and _is_blank(document, splice.start - 1)
    return replace(splice, start=splice.start - 1) if is_last else splice


def remove(document: Document, entries: Iterable[Entry]) -> list[Splice]:
    """Each entry goes with its children. Neighbours go as one run, so that one gap is left and not two."""
    runs = list(_runs(document, entries))
    if not runs:
        return []
    lists = _lists(document)
    splices = (_cut(document, run, lists.get((run[0].group, run[0].depth), [])) for run in runs)
    return [keeping_neighbours_apart(document, splice) for splice in splices]


@lru_cache(maxsize=32)
def _lists(document: Document) -> dict[tuple[int, int], list[Entry]]:
    lists = defaultdict(list)
    for entry in document.entries:
        if entry.kind is EntryKind.ITEM:
            lists[entry.group, entry.depth].append(entry)
    return lists


def _runs(document: Document, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    run: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.line):
        if run and entry.line <= run[-1].block_end:
            continue  # It goes with its parent.
        if run and not all(_is_blank(document, index) for index in range(run[-1].block_end, entry.block_line - 1)):
            yield run
            run = []
        run.append(entry)
    if run:
        yield run


def _cut(document: Document, run: Sequence[Entry], members: Sequence[Entry]) -> Splice:
    """`members` are the items of the list in which the run starts, if it starts in one."""
    start, end = run[0].block_line - 1, run[-1].block_end
    ends_list = bool(members) and run[-1] is members[-1]
    if ends_list and run[0] is members[0] and not run[0].depth:
        return Splice(start, end)  # The gap stays, and is where a later addition goes.
    gap_above, gap_below = _is_blank(document, start - 1), _is_blank(document, end)
    # Of two gaps, the one inside a quote goes.
    if gap_below and (start == 0 or (gap_above and _quotes(document, start - 1) <= _quotes(document, end))):
        return Splice(start, end + 1)
    if gap_above and (gap_below or ends_list or end == len(document.lines)):
        return Splice(start - 1, end)
    return Splice(start, end)


def keeping_neighbours_apart(document: Document, splice: Splice) -> Splice:
    """Leave a blank line where the lines on both sides would run together, as two paragraphs do."""
    if not _is_clean(document, splice):
        for gap in ("", ">"):
            if _is_clean(document, spaced := replace(splice, lines=(gap,))):
                return spaced
    return splice


def _is_clean(document: Document, splice: Splice) -> bool:
    try:
        try_splices(document, [splice])
    except RefusedError:
        return False
    return True


def _quotes(document: Document, index: int) -> int:
    return document.lines[index].count(">")


def _is_blank(document: Document, index: int) -> bool:
    """Inside a quote, a blank line still has its `>`."""
    return 0 <= index < len(document.lines) and not document.lines[index].strip(" \t>\r\n")
