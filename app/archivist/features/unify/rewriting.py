"""From merged outlines to the lines that each file gains and loses."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from archivist.base.encoding import strip_ending
from archivist.features.unify.outline import Node, Role, is_frame
from archivist.memory.document import Document, EntryKind

_DEEPEST = 6
_ITEM_START = re.compile(r"(\s*)(?:(\d+)([.)])|([-+*]))(\s+)")

Relink = Callable[[Document, str], str]


@dataclass
class Rewrite:
    document: Document
    added: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # By the line that they follow.
    removed: set[int] = field(default_factory=set)

    @property
    def removed_runs(self) -> Iterator[tuple[int, int]]:
        for _, run in groupby(enumerate(sorted(self.removed)), key=lambda pair: pair[1] - pair[0]):
            lines = [line for _, line in run]
            yield lines[0], lines[-1]


def rewritten(root: Node, gone: Collection[Node], relink: Relink, opening: Sequence[str] = ()) -> Rewrite:
    """The file of `root` less what is `gone`, with what other files gave it, and `opening` under its title."""
    document = root.document
    writer = _Writer(Rewrite(document), document.front_matter_lines)
    forms = dict(_forms(root, _Form(level=1)))
    for node in root.walk():
        if node.document is not document or (forms[node].start and node not in gone):
            writer.add(node, _lines_of(node, forms[node], relink))
        elif node not in gone:
            writer.keep(node)
        if node is root and opening:
            writer.add(Node(Role.MARKUP, document, 0, 0), opening)
    return writer.finish()


@dataclass
class _Writer:
    rewrite: Rewrite
    line: int  # The last of the file's own that has been passed.
    last: Node | None = None
    has_added: bool = False

    def add(self, node: Node, lines: Sequence[str]) -> None:
        if lines:
            self.rewrite.added[self.line] += [*self._gap_before(node), *lines]
            self.last, self.has_added = node, True

    def keep(self, node: Node) -> None:
        if node.end_line < node.line:
            return
        between = range(self.line + 1, node.line)
        lines = self.rewrite.document.lines
        if not all(is_frame(lines[number - 1]) for number in between):
            self.rewrite.removed.update(between)
            between = range(0)
            self.has_added = True
        if self.has_added and not (between and not lines[self.line].strip()):
            self._part_from(node)
        self.line, self.last, self.has_added = node.end_line, node, False

    def _part_from(self, node: Node) -> None:
        """With the blank line that is above the node, if that was to go."""
        if gap := self._gap_before(node):
            above = node.line - 1
            if above in self.rewrite.removed and not self.rewrite.document.lines[above - 1].strip():
                self.rewrite.removed.remove(above)
            else:
                self.rewrite.added[self.line] += gap

    def finish(self) -> Rewrite:
        lines = self.rewrite.document.lines
        rest = range(self.line + 1, len(lines) + 1)
        if not all(is_frame(lines[number - 1]) for number in rest):
            self.rewrite.removed.update(rest)
        elif self.has_added and rest and lines[self.line].strip():
            self.rewrite.added[self.line].append("")
        return self.rewrite

    def _gap_before(self, node: Node) -> list[str]:
        last = self.last
        if last is None:
            return [""] if self.line else []
        if last.document is node.document is not self.rewrite.document and last.end_line < node.line:
            between = [strip_ending(line) for line in node.document.lines[last.end_line : node.line - 1]]
            if all(map(is_frame, between)) and (between or _run_of(last) is _run_of(node)):
                return between
        return [] if _follows_tightly(last, node) else [""]


def _run_of(node: Node | None) -> Node | None:
    while node and node.role not in (Role.LIST, Role.TABLE):
        node = node.parent
    return node


def _follows_tightly(last: Node, node: Node) -> bool:
    run = _run_of(node)
    if run is None or run is not _run_of(last) or node.kind not in (EntryKind.ITEM, EntryKind.ROW):
        return False
    own = [child for child in run.children if child.document is run.document]
    is_loose = len(own) > 1 and not run.document.lines[own[1].line - 2].strip()
    return node.is_nested or not is_loose


@dataclass(frozen=True)
class _Form:
    """How a node is written in its new place."""

    level: int = 0  # Of its heading.
    start: str | None = None  # An item's indentation and marker, where they change.
    shift: int = 0  # How far its other lines move to the right.


def _forms(node: Node, form: _Form) -> Iterator[tuple[Node, _Form]]:
    yield node, form
    natives = [child for child in node.children if child.document is node.document]
    level = next((one.heading.level for one in natives if one.heading), form.level + 1)
    start = next((_start_of(one, form.shift) for one in natives if one.kind is EntryKind.ITEM), "")
    is_counting = False  # Whether a new step has put out the numbers of those below it.
    for child in node.children:
        is_native = child.document is node.document
        if child.heading:
            is_moved = node.heading is not None and form.level != node.heading.level
            if is_native:
                level = child.heading.level + (form.level - node.heading.level if node.heading and is_moved else 0)
            yield from _forms(child, _Form(min(level, _DEEPEST)))
        elif is_native and is_counting and child.is_step and len(start) == len(_start_of(child, form.shift)):
            yield from _forms(child, _Form(start=start, shift=form.shift))
            start = _counted_on(start)
        elif is_native or node.role is Role.SECTION:
            start = _counted_on(_start_of(child, form.shift)) or start
            yield from _forms(child, _Form(shift=form.shift))
        elif start and (own := _start_of(child, 0)):
            yield from _forms(child, _Form(start=start, shift=len(start) - len(own)))
            is_counting = len({one.passage.entry.marker for one in natives if one.passage}) == len(natives)
            start = _counted_on(start)
        else:
            shift = len(_start_of(node, form.shift)) - _indent_of(child) if node.role is Role.ENTRY else 0
            yield from _forms(child, _Form(shift=shift))


def _start_of(node: Node, shift: int) -> str:
    found = _ITEM_START.match(node.lines[0]) if node.kind is EntryKind.ITEM else None
    return _shifted(found[0].expandtabs(4), shift) if found else ""


def _counted_on(start: str) -> str:
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), start)


def _indent_of(node: Node) -> int:
    line = node.lines[0].expandtabs(4)
    return len(line) - len(line.lstrip())


def _shifted(line: str, shift: int) -> str:
    if not shift or not line.strip():
        return line
    text = line.lstrip(" \t")
    return " " * max(len(line.removesuffix(text).expandtabs(4)) + shift, 0) + text


def _lines_of(node: Node, form: _Form, relink: Relink) -> list[str]:
    if not node.lines:
        return []
    if node.heading and form.level != node.heading.level:
        return [relink(node.document, f"{'#' * form.level} {node.heading.title}")]
    text = "\n".join(node.lines)
    first, *rest = (text if node.kind is EntryKind.CODE else relink(node.document, text)).split("\n")
    marker = _ITEM_START.match(first)
    first = form.start + first[marker.end() :] if marker and form.start else _shifted(first, form.shift)
    return [first, *(_shifted(line, form.shift) for line in rest)]
