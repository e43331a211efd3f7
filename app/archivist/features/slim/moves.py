"""Turning choices into drafts: the fewest spans that hold the chosen text, and a pointer for each place."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from archivist.compare.secrets import mask
from archivist.features.slim.blocks import Hold
from archivist.features.slim.outline import Node, Section
from archivist.features.slim.places import Form, Place, Places, form_of
from archivist.features.slim.target import Target
from archivist.features.slim.wording import in_a_sentence, phrase
from archivist.memory.document import Document
from archivist.review.draft import Destination, Draft, SpanKind
from archivist.review.locate import headings_named
from archivist.review.sections import draft_lines, draft_removal, draft_section
from archivist.review.spans import Span, blocks_between, blocks_of, body_of, section_of, spans_of

_MOST_SUBJECTS = 5


@dataclass(frozen=True)
class Choice:
    """A section goes to this file, less the blocks that hold more firmly than `hold`."""

    section: Section
    path: str
    hold: Hold

    @property
    def tokens(self) -> int:
        return self.section.tokens_up_to(self.hold)

    @property
    def share(self) -> float:
        return self.tokens / self.section.tokens_up_to(Hold.FIXED)


@dataclass(frozen=True)
class _Move:
    span: Span
    choice: Choice
    node: Node


@dataclass(frozen=True)
class _Pointer:
    """It takes the place of a span, or else ends the text of a section."""

    text: str
    instead_of: Span | None = None
    section: str = ""


def drafts_for(target: Target, places: Places, choices: Sequence[Choice]) -> list[Draft]:
    going = {
        span.line: choice
        for choice in choices
        for block in choice.section.blocks
        if block.hold <= choice.hold
        for span in block.spans
    }
    moves = [move for topic in target.outline.topics for move in _moves_in(target.document, topic, going)]
    pointers = [
        _pointer_for(target, places, group)
        for group in _sharing_a_pointer(moves)
        if not _is_pointed_to(target, group[0])
    ]
    instead = {pointer.instead_of: pointer.text for pointer in pointers}
    drafts = []
    for move in moves:
        section, text = move.choice.section, instead.get(move.span, "")
        to = places.at(section, move.choice.path).destination
        drafts.append(draft_section(target.read, move.span, to, pointer=text, reason=section.reason))
    drafts += _added_pointers(target, target.document, pointers)
    for copy in target.copies:
        drafts += _mirrored(target, copy, moves, pointers)
    for path in dict.fromkeys(one for move in moves for one in places.imports_for(move.choice.path)):
        reason = "Its agent does not look for AGENTS.md here."
        drafts.append(draft_lines(target.read, Destination(path), ["@AGENTS.md"], reason=reason))
    return drafts


def _moves_in(document: Document, node: Node, going: Mapping[int, Choice]) -> Iterator[_Move]:
    def goes_as_one(spans: Sequence[Span], whole: Span | None) -> bool:
        paths = {choice.path if (choice := going.get(span.line)) else None for span in spans}
        return bool(whole) and len(paths) == 1 and None not in paths and not (whole and whole.obstacle)

    every = [span for block in node.all_blocks for span in block.spans]
    own = [span for block in node.blocks for span in block.spans]
    section = section_of(document, node.heading) if node.heading and not node.is_opening else None
    if section and goes_as_one(every, section):
        yield _Move(section, going[every[0].line], node)
        return
    if (body := body_of(document, node.heading)) and goes_as_one(own, body):
        yield _Move(body, going[own[0].line], node)
    else:
        for is_going, run in groupby(own, key=lambda span: span.line in going):
            spans = [*run]
            if is_going and not (span := blocks_between(document, spans[0].line, spans[-1].end_line)).obstacle:
                yield _Move(span, going[span.line], node)
    for child in node.children:
        yield from _moves_in(document, child, going)


def _sharing_a_pointer(moves: Sequence[_Move]) -> list[list[_Move]]:
    """A main section that keeps some text has a pointer to the rest. Those that go whole to one file share one."""
    groups: dict[tuple[str, int | None], list[_Move]] = {}
    for move in moves:
        topic = None if _is_whole_topic(move) else id(move.choice.section.topic)
        groups.setdefault((move.choice.path, topic), []).append(move)
    return [*groups.values()]


def _is_whole_topic(move: _Move) -> bool:
    return move.span.kind is SpanKind.SECTION and move.node is move.choice.section.topic


def _is_pointed_to(target: Target, move: _Move) -> bool:
    """Whether its main section has the pointer already, from an earlier run."""
    fixed = (span for block in move.choice.section.topic.all_blocks if block.hold is Hold.FIXED for span in block.spans)
    return any(move.choice.path in target.pointed_to.get(span.line, ()) for span in fixed)


def _pointer_for(target: Target, places: Places, group: Sequence[_Move]) -> _Pointer:
    """It stands under the heading that all its text was under, and never in the middle of what stays there."""
    first = group[0]
    is_one = _is_whole_topic(first) or all(move.node is first.node for move in group)
    home = first.node if is_one else first.choice.section.topic
    text = _sentence(target, places.at(first.choice.section, first.choice.path), group, home)
    if first.node is home and first.span.kind is not SpanKind.BLOCKS:
        return _Pointer(text, first.span)
    name = " > ".join(home.heading.trail) if home.heading else ""
    if headings_named(target.document, home.title) == [home.heading]:
        name = home.title
    is_open = not any(span.obstacle for block in home.blocks for span in block.spans)
    if home.heading and is_open and headings_named(target.document, name) == [home.heading]:
        return _Pointer(text, section=name)
    return _Pointer(text, [move for move in group if move.node is first.node][-1].span)


def _sentence(target: Target, place: Place, group: Sequence[_Move], home: Node) -> str:
    """It names the sections that went, where the heading above it does not say enough."""
    language, first = target.language, group[0]
    nodes = [move.node for move in group]
    if len(group) == 1 and first.span.kind is SpanKind.SECTION and first.node.children[1:]:
        nodes = [*first.node.children]
    subjects = [*dict.fromkeys(filter(None, (in_a_sentence(mask(node.title), target.prose) for node in nodes)))]
    listed = phrase("comma", language).join(subjects[:_MOST_SUBJECTS] + ["…"] * (len(subjects) > _MOST_SUBJECTS))
    # Several main sections share it, and no one heading stands for them all.
    is_shared = any(move.choice.section.topic is not first.choice.section.topic for move in group)
    about = listed if is_shared else in_a_sentence(mask(home.title), target.prose)
    when = place.when or phrase("details", language).format(about or target.path)
    says_more = (place.when or not is_shared) and listed and any(node is not home for node in nodes)
    is_document = form_of(place.destination.path) is Form.DOCUMENT
    topics = phrase("topics", language).format(listed) if says_more and is_document else ""
    return phrase("pointer", language).format(when=when, path=place.destination.path, topics=topics)


def _added_pointers(target: Target, document: Document, pointers: Sequence[_Pointer]) -> Iterator[Draft]:
    for pointer in (one for one in pointers if one.section):
        # A copy has a title of its own.
        name = pointer.section if document is target.document else pointer.section.split(" > ", 1)[-1]
        yield draft_lines(target.read, Destination(document.path, name), [pointer.text])


def _mirrored(target: Target, copy: Document, moves: Sequence[_Move], pointers: Sequence[_Pointer]) -> list[Draft]:
    """A copy loses the same text and gets the same pointers, so that it stays a copy. It takes all of that or none."""
    twins = [twin for move in moves if (twin := _twin(copy, move.span)) and not twin.obstacle]
    if len({twin.line for twin in twins}) < len(moves):
        return []
    reason, instead = f"It is a copy of {target.path}.", {pointer.instead_of: pointer.text for pointer in pointers}
    removals = (
        draft_removal(target.read, twin, move.choice.path, reason, pointer=instead.get(move.span, ""))
        for move, twin in zip(moves, twins, strict=True)
    )
    return [*removals, *_added_pointers(target, copy, pointers)]


def _twin(copy: Document, span: Span) -> Span | None:
    lines, length = span.text.splitlines(), span.end_line - span.line
    if span.kind is SpanKind.BLOCKS:
        ends = {block.end_line for block in blocks_of(copy)}
        starts = (block for block in blocks_of(copy) if block.line + length in ends)
        others = [replace(block, end_line=block.line + length) for block in starts]
    else:
        others = [other for other in spans_of(copy) if other.kind is span.kind]
    equal = (other for other in others if other.text.splitlines() == lines)
    return min(equal, key=lambda other: abs(other.line - span.line), default=None)
