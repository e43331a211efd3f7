"""Planning all the SECTION drafts of one change together, as splices."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from archivist.base.encoding import ending_of, strip_ending
from archivist.base.errors import BadInputError, RefusedError
from archivist.compare.display import quote
from archivist.memory.document import Document, Entry, Heading
from archivist.memory.parse import parse_document
from archivist.memory.scopes import rule_home
from archivist.review.cuts import Cuts
from archivist.review.draft import Draft
from archivist.review.outline import Insertion, Node, Outline, Spot, Text
from archivist.review.section_links import Anchor, Relinker, anchors_of, definitions_in, given_ids, labels_used, slugs
from archivist.review.spans import Span, check_movable, find_span, not_ours
from archivist.review.splice import Shape, Splice, shapes_of_lines
from archivist.review.wording import check_harmless

Read = Callable[[str], Document]

_HASHES = re.compile(r"^ {0,3}#+")
_BULLETS = ("-", "*", "+")


@dataclass
class _File:
    """What one file loses and gets."""

    document: Document
    cuts: Cuts
    outline: Outline
    sources: list[Document | None] = field(default_factory=list)
    insertions: list[Insertion] = field(default_factory=list)
    exact: list[Splice] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        parts = (part.head if isinstance(part, Node) else part for one in self.insertions for part in one.parts)
        return [part for part in parts if isinstance(part, Span)]

    @property
    def headings(self) -> list[tuple[int, Heading | Node]]:
        """Afterwards, in order. Each comes with the number of lines that were above it, or above its insertion."""
        new = [(one.index, part) for one in self.insertions for part in one.parts if isinstance(part, Node)]
        old = [(heading.line - 1, heading) for heading in self.document.headings if heading.line not in self.cuts.lines]
        return sorted([*new, *old], key=lambda pair: pair[0])


def plan_transfers(root: Path, read: Read, drafts: Sequence[Draft]) -> dict[Document, list[Splice]]:
    files: dict[Document, _File] = {}

    def file_at(path: str) -> _File:
        document = read(path)
        if document not in files:
            files[document] = _File(document, Cuts(document), Outline(document))
        return files[document]

    spans = [find_span(read(draft.path), pin) if (pin := draft.transfer.span) else None for draft in drafts]
    _check_apart([span for span in spans if span])
    heirs: dict[Span, Document] = {}
    for draft, span in zip(drafts, spans, strict=True):
        transfer = draft.transfer
        lines = transfer.lines
        check_harmless("\n".join(lines))
        if span:
            check_movable(span)
            file_at(draft.path).cuts.add(span, lines, is_moved=bool(transfer.to))
            heirs |= {span: read(transfer.heir)} if transfer.heir else {}
        for destination in transfer.to:
            file = file_at(destination.path)
            file.sources.append(span.document if span else None)
            check_harmless("\n".join((*destination.front_matter, destination.title, destination.section)))
            if span:
                file.outline.add_span(destination, span)
            elif destination.after is not None:
                _check_is_ours(file.document, destination.after)
                file.exact.append(Splice(destination.after, destination.after, lines, is_exact=True))
            else:
                file.outline.add_lines(destination, lines, transfer.at_top)
        for path in transfer.linked_from:
            file_at(path)
    for file in files.values():
        file.insertions = file.outline.insertions()
        _check_insertions(file)
        file.cuts.drop_emptied({one.under for one in file.insertions})
    relinker = Relinker(root, _homes(files, heirs))
    return {document: _splices(file, relinker) for document, file in files.items()}


def _check_apart(spans: Sequence[Span]) -> None:
    for one, other in pairwise(sorted(spans, key=lambda span: (span.path, span.line))):
        if one.overlaps(other):
            raise RefusedError(
                f"{quote(one.title)} and {quote(other.title)} share lines of {one.path}.", "Move only one of them."
            )


def _check_insertions(file: _File) -> None:
    document = file.document
    for one in file.insertions:
        _check_is_ours(document, one.index)
        if one.under and one.under.line in file.cuts.spans:
            raise BadInputError(
                f"{quote(one.under.title)} is itself leaving {document.path}, so it cannot take the text.",
                "Name another file or section.",
            )


def _check_is_ours(document: Document, index: int) -> None:
    """Whether text may go below this line."""
    if document.path.lower().endswith(".toml"):
        raise RefusedError(f"{document.path} is not Markdown, so it cannot take a section.", "Name another file.")
    if not 0 <= index <= len(document.lines):
        raise BadInputError(f"{document.path} has no line {index}.")
    for region in document.regions:
        is_whole = region.line == 1 and region.end_line > len(document.lines)
        if is_whole or region.line <= index < region.end_line:
            raise not_ours(document, region)


def _homes(files: dict[Document, _File], heirs: dict[Span, Document]) -> dict[Anchor, list[Anchor]]:
    stays: dict[Spot, Anchor] = {}
    went = defaultdict[Spot, list[Anchor]](list)
    for document, file in files.items():
        headings, merged = [heading for _, heading in file.headings], file.outline.merged()
        for heading, slug in zip(headings, slugs(heading.title for heading in headings), strict=True):
            if isinstance(heading, Heading):
                stays[document.path, heading.line] = (document.path, slug)
            for spot in heading.stands_for if isinstance(heading, Node) else merged.get(heading, ()):
                went[spot].append((document.path, slug))
    homes: dict[Anchor, list[Anchor]] = {}
    for document, file in files.items():
        for heading, slug in anchors_of(document).items():
            spot, span = (document.path, heading.line), file.cuts.spans.get(heading.line)
            # A heading that stays only for its pointer is no longer where the text is.
            here = [stays[spot]] if spot in stays and not (span and went[spot]) else []
            heir = heirs.get(span) if span else None
            inherited = [(heir.path, slug)] if heir and slug in anchors_of(heir).values() else []
            homes[document.path, slug] = [*here, *went[spot], *inherited]
        for number, name in given_ids(document):
            if number in file.cuts.lines:
                holders = (other for other in files.values() if _holds(other, document, number))
                homes[document.path, name] = [(other.document.path, name) for other in holders]
    return homes


def _holds(file: _File, source: Document, number: int) -> bool:
    return any(span.document is source and span.line <= number <= span.end_line for span in file.spans)


def _splices(file: _File, relinker: Relinker) -> list[Splice]:
    document, added = file.document, [*_front_matter(file)]
    staying = deque(heading for _, heading in file.headings if isinstance(heading, Heading))
    section = ""  # The title of the last heading so far.
    for one in (*file.insertions, *_missing_definitions(file, relinker)):
        while staying and staying[0].line <= one.index:
            section = staying.popleft().title
        added.append(splice := _inserted(document, one, section, relinker))
        section = splice.headings[-1] if splice.headings else section
    joined = [_ended_like_its_source(file, splice) for splice in _joined(added)]
    return [*file.cuts.splices(), *joined, *file.exact, *_relinked(file, relinker)]


def _ended_like_its_source(file: _File, splice: Splice) -> Splice:
    """A new file has no line of its own to take an ending from."""
    source = next(filter(None, file.sources), None)
    if file.document.data is not None or source is None:
        return splice
    return replace(splice, lines=tuple(strip_ending(line) + ending_of(source.lines[0]) for line in splice.lines))


def _front_matter(file: _File) -> Sequence[Splice]:
    if fields := file.outline.front_matter:
        return [Splice(0, 0, ("---", *fields, "---"), blank_below=True)]
    if file.document.data is None and file.insertions and rule_home(file.document.path):
        from archivist.review.front_matter import front_matter_for  # Late, since it loads the loaders.

        return front_matter_for(file.document.path, file.sources)
    return []


def _joined(splices: Sequence[Splice]) -> list[Splice]:
    """Those at one place become one, to keep their order."""
    found: dict[int, Splice] = {}
    for splice in splices:
        if first := found.get(splice.start):
            yields, headings = first.yields + splice.yields, first.headings + splice.headings
            found[splice.start] = replace(
                first, lines=(*first.lines, "", *splice.lines), yields=yields, headings=headings
            )
        else:
            found[splice.start] = splice
    return list(found.values())


def _inserted(document: Document, insertion: Insertion, section: str, relinker: Relinker) -> Splice:
    lines: list[str] = []
    shapes: list[Shape] = []
    titles: list[str] = []
    item, blank_above = _item_ending_at(document, insertion.index), True
    for part in insertion.parts:
        own = _rendered(part, document.path, relinker)
        own_shapes, own_titles = shapes_of_lines(own, titles[-1] if titles else section)
        span = part.head if isinstance(part, Node) else part
        if isinstance(span, Span):
            _check_reads_alike(span, own_shapes)
        if isinstance(part, Span) and (joined := _continuing(item, part, own)):
            own, blank_above = joined, blank_above and bool(lines)
        else:
            lines += [""] * bool(lines)
            item = None
        last = _item_ending_at(span.document, span.end_line) if isinstance(span, Span) else None
        item = last and (item or last)
        lines += own
        shapes += own_shapes
        titles += own_titles
    index = insertion.index
    return Splice(index, index, tuple(lines), tuple(shapes), tuple(titles), blank_above, blank_below=True)


def _rendered(part: Node | Text, path: str, relinker: Relinker) -> list[str]:
    if isinstance(part, Span):
        return relinker.lines(part.document, path)[part.line - 1 : part.end_line]
    if not isinstance(part, Node):
        return list(part)
    hashes = "#" * min(part.level, 6)
    if part.head is None:
        return [f"{hashes} {part.title}"]
    lines = _rendered(part.head, path, relinker)
    heading = part.head.headings[0]
    if heading.level == part.level:
        return lines
    if not (height := heading.end_line - heading.line):
        return [_HASHES.sub(hashes, lines[0]), *lines[1:]]
    return [" ".join((hashes, *map(str.strip, lines[:height]))), *lines[height + 1 :]]  # It was underlined.


def _check_reads_alike(span: Span, shapes: Sequence[Shape]) -> None:
    if [(entry.kind, entry.depth) for entry in span.entries] != [(shape.kind, shape.depth) for shape in shapes]:
        raise RefusedError(
            f"Lines {span.line} to {span.end_line} of {span.document.path} would be read differently elsewhere.",
            "Move them by hand.",
        )


def _item_ending_at(document: Document, line: int) -> Entry | None:
    above = (document.entries[index] for index in reversed(range(document.entries_through(line))))
    entry = next((entry for entry in above if not entry.depth), None)
    return entry if entry and entry.marker in _BULLETS and entry.block_end == line and not entry.quoted else None


def _continuing(item: Entry | None, span: Span, lines: list[str]) -> list[str]:
    """The lines as more of the list that `item` ends, with its bullet. Nothing unless they are all such items."""
    outermost = [entry for entry in span.entries if not entry.depth]
    if not (item and outermost and outermost[0].line == span.line):
        return []
    if any(entry.marker not in _BULLETS or entry.quoted or entry.column != item.column for entry in outermost):
        return []
    markers = {entry.block_line - span.line: entry.marker for entry in outermost}
    return [line.replace(markers[at], item.marker, 1) if at in markers else line for at, line in enumerate(lines)]


def _missing_definitions(file: _File, relinker: Relinker) -> list[Insertion]:
    """A file ends with a copy of each link definition and footnote that its text uses, and would be without."""
    document = file.document
    held = defaultdict[Document, set[int]](set)
    held[document] = set(range(1, len(document.lines) + 1)) - file.cuts.lines
    for span in file.spans:
        held[span.document].update(range(span.line, span.end_line + 1))
    defined: dict[str, tuple[str, ...]] = {}
    missing: list[Node | Text] = []
    wanted = [(source, label) for source, lines in held.items() for label in labels_used(source, sorted(lines))]
    present = [
        (source, label) for source in held for label, at in definitions_in(source).items() if at[0] in held[source]
    ]
    for source, label in (*present, *wanted):
        first, last = definitions_in(source)[label]
        text = tuple(relinker.lines(source, document.path)[first - 1 : last])
        if label not in defined and first not in held[source]:
            missing.append(text)
        if _meaning(defined.setdefault(label, text)) != _meaning(text):
            raise RefusedError(
                f"[{label}] would have two different definitions in {document.path}.", "Rename one of the labels."
            )
    return [Insertion(document.body_end, missing, None)] if missing else []


def _meaning(definition: Sequence[str]) -> list[str]:
    return " ".join(definition).partition("]:")[2].split()


def _relinked(file: _File, relinker: Relinker) -> Iterator[Splice]:
    """For the text that stays, and links to a heading that goes. A heading's own line is left as it is."""
    document = file.document
    lines = relinker.lines(document, document.path)
    fixed = file.cuts.lines.union(*(range(heading.line, heading.end_line + 1) for heading in document.headings))
    differing = [
        number
        for number, (old, new) in enumerate(zip(document.lines, lines, strict=True), 1)
        if strip_ending(old) != new and number not in fixed and not document.region_at(number)
    ]
    if not differing:
        return
    ended = [new + ending_of(old) for old, new in zip(document.lines, lines, strict=True)]
    after, last = parse_document(document.path, "".join(ended).encode()), 0
    for number in differing:
        if number > last:
            entry = after.entry_at(number)
            first, last = (entry.line, entry.end_line) if entry else (number, number)
            yield Splice(first - 1, last, tuple(ended[first - 1 : last]), (Shape.of(entry),) if entry else ())
