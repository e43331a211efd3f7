"""Taking spans out of a file, with the blank lines, rules and headings that served only them."""

from collections.abc import Collection, Iterator

from archivist.memory.document import Document, Heading
from archivist.review.draft import SpanKind
from archivist.review.outline import title_of
from archivist.review.removal import keeping_neighbours_apart
from archivist.review.spans import Span, body_of, heading_above, is_filler, section_of
from archivist.review.splice import Splice, shapes_of_lines


class Cuts:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.spans: dict[int, Span] = {}  # By each of their lines.
        self.lines: set[int] = set()  # All that go, counted from 1.
        self._moved: set[int] = set()
        self._bare: set[int] = set()  # Those that nothing replaces.
        self._replacements: list[Splice] = []

    def add(self, span: Span, pointer: tuple[str, ...], is_moved: bool) -> None:
        """A section's heading stays above its pointer, which would else seem a part of the section before."""
        heading = span.heading
        first = heading.end_line + 1 if pointer and heading and span.kind is SpanKind.SECTION else span.line
        lines = range(first, span.end_line + 1)
        self.spans.update(dict.fromkeys(range(span.line, span.end_line + 1), span))
        self.lines.update(lines)
        self._moved.update(lines if is_moved else ())
        if span.kind is SpanKind.LINES:
            self._replacements.append(Splice(first - 1, span.end_line, is_exact=True))
        elif pointer:
            shapes, titles = shapes_of_lines(pointer, heading.title if heading else "")
            self._replacements.append(Splice(first - 1, span.end_line, pointer, (*shapes,), (*titles,), True, True))
        else:
            self._bare.update(lines)

    def drop_emptied(self, filled: Collection[Heading | None]) -> None:
        """Take along each heading that is left with nothing under it. `filled` are those that get text."""
        document = self.document
        for heading in reversed(document.headings if self._bare else ()):
            under = range(heading.end_line + 1, section_of(document, heading).end_line + 1)
            if not under or heading in filled or heading is title_of(document):
                continue
            # A heading that only grouped others has not gone along with them, and its words would be lost.
            is_label = not body_of(document, heading) and not self._moved.isdisjoint(under)
            if not is_label and all(line in self._bare or is_filler(document, line) for line in under):
                self.lines.update(range(heading.line, heading.end_line + 1))
                self._bare.update(range(heading.line, heading.end_line + 1))

    def splices(self) -> list[Splice]:
        cuts = (keeping_neighbours_apart(self.document, self._with_gap(*run)) for run in self._runs())
        return [*self._replacements, *cuts]

    def _runs(self) -> Iterator[tuple[int, int]]:
        first = last = 0
        for line in sorted(self._bare):
            if first and not all(is_filler(self.document, between) for between in range(last + 1, line)):
                yield first, last
                first = 0
            first, last = first or line, line
        if first:
            yield first, last

    def _with_gap(self, first: int, last: int) -> Splice:
        """Of the gaps above and below, one stays. At the end of the file, none does."""
        document, above, below = self.document, first - 1, last
        while above > document.front_matter_lines and is_filler(document, above):
            above -= 1
        while below < len(document.lines) and is_filler(document, below + 1):
            below += 1
        if below == len(document.lines):
            return Splice(above, below)
        # The gap that parts two sections is the one below, unless a whole section goes.
        is_section = (heading := heading_above(document, first)) and heading.line == first
        if not above or (first - 1 > above and (is_section or below - last <= first - 1 - above)):
            return Splice(first - 1, below)
        return Splice(above, last) if below > last else Splice(first - 1, last)
