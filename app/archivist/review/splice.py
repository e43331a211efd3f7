"""Replacing runs of lines, and proving that nothing else changed."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from archivist.base.encoding import ending_of, strip_ending
from archivist.base.errors import RefusedError
from archivist.compare.display import quote
from archivist.memory.definitions.faults import check_stays_valid
from archivist.memory.document import Document, Entry, EntryKind, Heading, Protection
from archivist.memory.parse import parse_document

_MARGIN = 3  # An excerpt has at least this many lines on each side: more than a diff shows.


class Shape(NamedTuple):
    """What an entry must still be after a write, wherever it has moved."""

    kind: EntryKind
    text: str
    section: str
    depth: int = 0
    protection: Protection | None = None

    @classmethod
    def of(cls, entry: Entry) -> "Shape":
        return cls(entry.kind, entry.text, entry.section, entry.depth, entry.protection)

    def local(self) -> "Shape":
        """Less what only the whole file can tell."""
        return self._replace(section="", protection=None)


@dataclass(frozen=True)
class Splice:
    """`lines[start:end]` become `lines`. A new line without an ending takes that of its neighbour."""

    start: int
    end: int
    lines: tuple[str, ...] = ()
    yields: tuple[Shape, ...] = ()
    headings: tuple[str, ...] = ()
    blank_above: bool = False  # Whether it needs a blank line there, which is added if there is none.
    blank_below: bool = False
    is_exact: bool = False  # It may bring in or take out structure, as long as the entries that stay keep their text.


@dataclass(frozen=True)
class Excerpt:
    """The part of a file around a change."""

    start: int  # How many lines lie above it.
    before: str
    after: str


@dataclass
class _Result:
    """The new lines, and how they must be read."""

    lines: list[str] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)

    def add_blank(self, ending: str) -> None:
        if self.lines and self.lines[-1].strip():
            self.add_line(ending)

    def add_line(self, line: str) -> None:
        # In a file of mixed endings, a CR and a bare LF that come to meet would fuse into one ending.
        fuses = line == "\n" and self.lines and self.lines[-1].endswith("\r")
        self.lines.append("\r" if fuses else line)


def shapes_of_lines(lines: Sequence[str], section: str) -> tuple[list[Shape], list[str]]:
    """The entries and headings that these lines make on their own, below a heading of this title."""
    parsed = parse_document("passage.md", "\n".join(("", *lines, "")).encode())
    shapes = [Shape(one.kind, one.text, one.section if one.heading else section, one.depth) for one in parsed.entries]
    return shapes, [heading.title for heading in parsed.headings]


def apply_splices(document: Document, splices: Sequence[Splice]) -> bytes:
    """The file's new bytes. Only deletions may overlap."""
    result = _spliced(document, splices, 0, len(document.lines))
    data = document.encoding.encode("".join(result.lines))
    parsed = parse_document(document.path, data)
    _verify(parsed, [Shape.of(entry) for entry in parsed.entries], result, splices)
    check_stays_valid(document.path, document.data, data)
    return data


def try_splices(document: Document, splices: Sequence[Splice]) -> Excerpt:
    """Like `apply_splices` on the surrounding blocks alone, so that the cost does not grow with the file."""
    starts = _block_starts(document)
    start = starts[max(bisect_right(starts, min(splice.start for splice in splices) - _MARGIN) - 1, 0)]
    end = starts[min(bisect_left(starts, max(splice.end for splice in splices) + _MARGIN) + 1, len(starts) - 1)]
    result = _spliced(document, splices, start, end)
    text = "".join(result.lines)
    parsed = parse_document(document.path, text.encode())
    result.shapes = [shape.local() for shape in result.shapes]
    _verify(parsed, [Shape.of(entry).local() for entry in parsed.entries], result, splices)
    if (start, end) == (0, len(document.lines)):  # As in a new file and in TOML, where an entry can spoil the fields.
        check_stays_valid(document.path, document.data, text.encode())
    return Excerpt(start, "".join(document.lines[start:end]), text)


@lru_cache(maxsize=32)
def _block_starts(document: Document) -> list[int]:
    """The line indexes from which the rest reads the same whatever lies above, and the file's two ends."""
    if document.path.lower().endswith(".toml"):
        return [0, len(document.lines)]  # Only the quotes around a prompt make it Markdown.
    outermost = (entry for entry in document.entries if not (entry.depth or entry.quoted))
    starts = {entry.block_line - 1 for entry in outermost if entry.kind is not EntryKind.ROW}
    return sorted({0, len(document.lines), *starts, *(heading.line - 1 for heading in document.headings)})


@lru_cache(maxsize=32)
def _structure(document: Document) -> dict[int, Entry | Heading]:
    parts: list[Entry | Heading] = [*document.entries, *document.headings]
    return {part.line - 1: part for part in parts}


def _spliced(document: Document, splices: Sequence[Splice], start: int, end: int) -> _Result:
    _check_apart(splices)
    dropped = {index for splice in splices for index in range(splice.start, splice.end)}
    starting = defaultdict(list)
    # What is added after an entry comes before the replacement of the next one, and a new section comes last.
    for splice in sorted(splices, key=lambda splice: (splice.end > splice.start, bool(splice.headings))):
        starting[splice.start].append(splice)
    structure, result, owes_blank = _structure(document), _Result(), False
    for index in range(start, end + 1):
        for splice in starting.get(index, ()):
            if splice.lines:
                ending = _ending_near(document, max(splice.end - 1, 0))
                if splice.blank_above or owes_blank:
                    result.add_blank(ending)
                for line in splice.lines:
                    result.add_line(line if ending_of(line) else line + ending)
                owes_blank = splice.blank_below
            result.shapes += splice.yields
            result.headings += splice.headings
        if index == end or index in dropped:
            continue
        line = document.lines[index]
        if owes_blank and line.strip():
            result.add_blank(_ending_near(document, index))
        owes_blank = False
        result.add_line(line if ending_of(line) else line + _ending_near(document, index))
        match structure.get(index):
            case Entry() as entry:
                result.shapes.append(Shape.of(entry))
            case Heading(title=title):
                result.headings.append(title)
    if result.lines and end and not ending_of(document.lines[end - 1]):
        result.lines[-1] = strip_ending(result.lines[-1])
    return result


def _check_apart(splices: Sequence[Splice]) -> None:
    """An item that is replaced together with its nested lines leaves none of them for another splice to change."""
    replaced_until = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        if splice.start < replaced_until:
            raise RefusedError("Two proposals change the same lines.", "Accept one of them.")
        if splice.yields:
            replaced_until = splice.end


def _ending_near(document: Document, index: int) -> str:
    nearby = document.lines[max(index - 1, 0) : index + 1]
    return next(filter(None, map(ending_of, reversed(nearby))), "\n")


def _verify(parsed: Document, actual: list[Shape], wanted: _Result, splices: Sequence[Splice]) -> None:
    if actual == wanted.shapes and [heading.title for heading in parsed.headings] == wanted.headings:
        return
    wrong = next((shape for shape, found in zip_longest(wanted.shapes, actual) if shape != found), None)
    if any(splice.is_exact for splice in splices):
        rest = ((shape.kind, shape.text, shape.protection) for shape in actual)
        wrong = next((one for one in wanted.shapes if (one.kind, one.text, one.protection) not in rest), None)
        if wrong is None:
            return
    new = {shape.text for splice in splices for shape in splice.yields}
    # A code block reads differently beside new text only if it was never closed.
    if wrong is not None and wrong.text not in new and not (new and wrong.kind is EntryKind.CODE):
        raise RefusedError(
            f"This would also change how {quote(wrong.text)} in {parsed.path} is read.", "Edit the file by hand."
        )
    raise RefusedError(
        f"The text would not be read as one plain entry of {parsed.path}: it would make a heading, list, quote or "
        "code block, or land inside an unclosed one.",
        "Reword it, or close that block.",
    )
