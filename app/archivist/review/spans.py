"""The runs of a file's lines that can move as one: a section, its own text, the opening, or some blocks."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from archivist.base.encoding import strip_ending
from archivist.base.errors import BadInputError, NotFoundError, OutdatedError, RefusedError
from archivist.compare.display import quote
from archivist.compare.secrets import mask
from archivist.memory.blocks import parse_blocks
from archivist.memory.document import Document, Entry, EntryKind, Heading, Protection, Region, estimate_tokens
from archivist.memory.fences import closes
from archivist.memory.protection import marker_in
from archivist.review.draft import SpanKind, SpanPin, digest
from archivist.review.merge_markers import conflicts_in, in_conflict

_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*)(?:\s[^<>]*)?>")
_NOUNS = {EntryKind.CODE: "code block", EntryKind.ROW: "table"}

Lines = tuple[int, int]  # The first and the last, counted from 1.


@dataclass(frozen=True)
class Span:
    """Unless it is of exact LINES, it neither starts nor ends with a blank line or a rule."""

    document: Document
    kind: SpanKind
    line: int
    end_line: int
    heading: Heading | None  # Its own, or the one that it stands under.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def text(self) -> str:
        return "".join(self.document.lines[self.line - 1 : self.end_line])

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @property
    def entries(self) -> tuple[Entry, ...]:
        document = self.document
        return document.entries[document.entries_through(self.line - 1) : document.entries_through(self.end_line)]

    @property
    def headings(self) -> tuple[Heading, ...]:
        document = self.document
        return document.headings[
            _headings_through(document, self.line - 1) : _headings_through(document, self.end_line)
        ]

    @property
    def title(self) -> str:
        if self.kind not in (SpanKind.BLOCKS, SpanKind.LINES):
            return self.heading.title if self.heading else "The opening"
        first = self.entries[0] if self.entries else None
        if first and (noun := _NOUNS.get(first.kind)):
            return f"A {noun} in {self.heading.title}" if self.heading else f"A {noun}"
        return quote(first.text if first else self.text, 60)[1:-1]

    @property
    def obstacle(self) -> str:
        """Why it cannot move, or an empty string."""
        return error.message if (error := next(_refusals(self), None)) else ""

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.line <= other.end_line and other.line <= self.end_line


def spans_of(document: Document) -> list[Span]:
    """The opening, each section, and the own text of each that also has subsections."""
    found = [body_of(document, None)]
    for heading in document.headings:
        section, body = section_of(document, heading), body_of(document, heading)
        found += [section, body if body and body.end_line < section.end_line else None]
    return list(filter(None, found))


def section_of(document: Document, heading: Heading) -> Span:
    return Span(document, SpanKind.SECTION, *trimmed(document, heading.line, _nesting(document)[0][heading]), heading)


def body_of(document: Document, heading: Heading | None) -> Span | None:
    """The text up to the next heading, if there is any. With no heading, that is the opening."""
    above = heading.end_line if heading else document.front_matter_lines
    index = _headings_through(document, above)
    end = document.headings[index].line - 1 if index < len(document.headings) else document.body_end
    first, last = trimmed(document, above + 1, end)
    kind = SpanKind.BODY if heading else SpanKind.OPENING
    return Span(document, kind, first, last, heading) if first <= last else None


def blocks_of(document: Document) -> list[Span]:
    """Each outermost block. A list's items count one by one, and a table as a whole."""
    return [
        Span(document, SpanKind.BLOCKS, *lines, heading_above(document, lines[0])) for lines in _layout(document)[0]
    ]


def blocks_between(document: Document, line: int, end_line: int) -> Span:
    """The run of whole blocks that touch these lines."""
    if not (lines := _covering(document, line, end_line)):
        raise NotFoundError(f"There is no text on line {line} of {document.path}.")
    first, last = lines
    if (heading := heading_above(document, first)) is not heading_above(document, last):
        raise BadInputError(f"Lines {first} to {last} of {document.path} cross a heading.", "Move each part alone.")
    return Span(document, SpanKind.BLOCKS, first, last, heading)


def _covering(document: Document, line: int, end_line: int) -> Lines | None:
    blocks = _layout(document)[0]
    start = bisect_left(blocks, line, key=lambda block: block[1])
    stop = bisect_right(blocks, end_line, key=lambda block: block[0])
    return (blocks[start][0], blocks[stop - 1][1]) if start < stop else None


def lines_between(document: Document, line: int, end_line: int) -> Span:
    """Exactly these lines, which may be a nested item, a table's row, a bare heading or blank."""
    return Span(document, SpanKind.LINES, line, end_line, heading_above(document, line))


def heading_above(document: Document, line: int) -> Heading | None:
    count = _headings_through(document, line)
    return document.headings[count - 1] if count else None


def _headings_through(document: Document, line: int) -> int:
    return bisect_right(document.headings, line, key=lambda heading: heading.line)


def ancestors(document: Document, heading: Heading) -> list[Heading]:
    """The nearest first."""
    parent = _nesting(document)[1].get(heading)
    return [parent, *ancestors(document, parent)] if parent else []


def is_filler(document: Document, line: int) -> bool:
    """A blank line or a rule, which only sets text apart."""
    return not document.lines[line - 1].strip(" \t\r\n") or line in _layout(document)[1]


def trimmed(document: Document, first: int, last: int) -> Lines:
    while first <= last and is_filler(document, last):
        last -= 1
    while first <= last and is_filler(document, first):
        first += 1
    return first, last


@lru_cache(maxsize=32)
def _nesting(document: Document) -> tuple[dict[Heading, int], dict[Heading, Heading]]:
    """Each section's last line, and its parent."""
    ends, parents = dict.fromkeys(document.headings, document.body_end), {}
    outline: list[Heading] = []
    for heading in document.headings:
        while outline and outline[-1].level >= heading.level:
            ends[outline.pop()] = heading.line - 1
        if outline:
            parents[heading] = outline[-1]
        outline.append(heading)
    return ends, parents


@lru_cache(maxsize=32)
def _layout(document: Document) -> tuple[list[Lines], frozenset[int]]:
    """The outermost blocks, and the lines of the rules between them."""
    top = document.front_matter_lines
    lines = [""] * top + [strip_ending(line) for line in document.lines[top : document.body_end]]
    blocks, rules = [], set()
    for token in parse_blocks(lines):
        is_block = token.level == 1 if token.type == "list_item_open" else token.level == 0
        if not (is_block and token.map) or token.type.endswith(("list_open", "heading_open")):
            continue
        first, last = token.map[0] + 1, min(token.map[1], len(lines))
        while last > first and not lines[last - 1].strip(" \t"):
            last -= 1
        if token.type == "hr":
            rules.add(first)
        else:
            blocks.append((first, last))
    return blocks, frozenset(rules)


# Why a span cannot move.


def check_movable(span: Span) -> None:
    for error in _refusals(span):
        raise error


def _refusals(span: Span) -> Iterator[RefusedError]:
    document = span.document
    if document.path.lower().endswith(".toml"):
        yield RefusedError(f"{document.path} is not Markdown, so its sections cannot move.", "Move them by hand.")
    for region in document.regions:
        if region.line <= span.end_line and span.line <= region.end_line:
            yield not_ours(document, region)
    for first, last in conflicts_in(document):
        if first <= span.end_line and span.line <= last:
            yield in_conflict(document, first)
    for first, last in _pairs(document):
        if (span.line <= first <= span.end_line) != (span.line <= last <= span.end_line):
            opening = quote(document.lines[first - 1].strip(), 60)
            yield RefusedError(
                f"Moving it would part {opening} on line {first} of {document.path} from its end on line {last}.",
                "Move a section that holds both, or move it by hand.",
            )
    if span.entries and _is_never_closed(document, last_entry := span.entries[-1]):
        yield RefusedError(f"The code block on line {last_entry.line} of {document.path} is never closed.", "Close it.")


def not_ours(document: Document, region: Region) -> RefusedError:
    evidence = quote(region.evidence, 120)
    if region.remedy:
        return RefusedError(
            f"{document.path} is generated {region.evidence}, so a change would be overwritten.", region.remedy
        )
    if region.protection is Protection.GENERATED:
        return RefusedError(
            f"That part of {document.path} is generated ({evidence}), so a change would be overwritten.",
            "Edit its source instead.",
        )
    return RefusedError(
        f"That part of {document.path} is a person's own note ({evidence}).", "Only they may change it."
    )


def _is_never_closed(document: Document, entry: Entry) -> bool:
    if entry.kind is not EntryKind.CODE or not entry.marker or entry.depth or entry.quoted:
        return False
    return entry.line == entry.end_line or not closes(entry.marker, document.lines[entry.end_line - 1])


@lru_cache(maxsize=32)
def _pairs(document: Document) -> list[Lines]:
    """Where lone tags such as `<details>`, and comments that mark a block, open and close."""
    edges = [
        (number, f"<{tag[2].lower()}", not tag[1])
        for number, line in enumerate(document.lines, 1)
        if (tag := _TAG.fullmatch(line.strip())) and not document.entry_at(number)
    ]
    markers = filter(None, map(marker_in, document.comments))
    edges += [(marker.comment.line, marker.name.partition(" ")[0], marker.opens) for marker in markers]
    pairs, opened = [], defaultdict[str, list[int]](list)
    for number, name, opens in edges:
        if opens:
            opened[name].append(number)
        elif opened[name]:
            pairs.append((opened[name].pop(), number))
    return pairs


# Knowing a span again. A proposal holds none of its text, which may be long, and which masking would spoil.


def pin_of(span: Span) -> SpanPin:
    return SpanPin(span.kind, span.line, span.end_line, _trail(span), _digest(span), mask(span.title), span.tokens)


def find_span(document: Document, pin: SpanPin) -> Span:
    """It follows its text around the file, but of several equal ones it means only the one on its own line."""

    def is_meant(span: Span) -> bool:
        return _trail(span) == pin.trail and _digest(span) == pin.digest

    found = [*filter(is_meant, _candidates(document, pin, pin.line))]
    found = found or [*filter(is_meant, _candidates(document, pin))]
    if len(found) != 1:
        raise OutdatedError(
            f"{quote(pin.title)} has changed in {document.path} since the move was proposed, or is gone.",
            "Reject this, and propose the move again.",
        )
    return found[0]


def _candidates(document: Document, pin: SpanPin, line: int | None = None) -> Iterator[Span]:
    """Those of its kind, or only the one that starts on `line`."""
    spans: Iterable[Span | None]
    if pin.kind is SpanKind.LINES:
        spans = [lines_between(document, pin.line, pin.end_line)]
    elif pin.kind is SpanKind.OPENING:
        spans = [body_of(document, None)]
    elif pin.kind is SpanKind.BLOCKS:
        length, starts = pin.end_line - pin.line, [line] if line else [first for first, _ in _layout(document)[0]]
        runs = (run for first in starts if (run := (first, first + length)) == _covering(document, *run))
        spans = (Span(document, pin.kind, *run, heading_above(document, run[0])) for run in runs)
    else:
        named = [heading_above(document, line)] if line else _by_trail(document).get(pin.trail, [])
        span_of = section_of if pin.kind is SpanKind.SECTION else body_of
        spans = (span_of(document, heading) for heading in named if heading)
    return (span for span in spans if span and line in (None, span.line))


def _trail(span: Span) -> tuple[str, ...]:
    return _masked(span.heading) if span.heading else ()


@lru_cache(maxsize=32)
def _by_trail(document: Document) -> dict[tuple[str, ...], list[Heading]]:
    found = defaultdict(list)
    for heading in document.headings:
        found[_masked(heading)].append(heading)
    return found


@lru_cache(maxsize=4096)
def _masked(heading: Heading) -> tuple[str, ...]:
    return tuple(map(mask, heading.trail))


def _digest(span: Span) -> str:
    return digest("\n".join(map(strip_ending, span.document.lines[span.line - 1 : span.end_line])))
