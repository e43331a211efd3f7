"""Where moved text goes in the outline of the file that gets it, and at which heading level."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from archivist.base.errors import AmbiguousError
from archivist.compare.display import quote
from archivist.memory.document import Document, Heading
from archivist.memory.kinds import FileKind, kind_of
from archivist.review.addition import section_level
from archivist.review.draft import Destination, SpanKind
from archivist.review.locate import headings_named, loose
from archivist.review.spans import Span, ancestors, body_of, lines_between, section_of

Spot = tuple[str, int]  # A file and one of its lines, before the change.


Text = Span | tuple[str, ...]  # Or else new lines.


@dataclass(eq=False)
class Node:
    """A section of the file that gets text, with all that it gets."""

    title: str
    level: int
    existing: Heading | None = None
    head: Span | None = None  # The heading that it is made from, and the text that comes along.
    stands_for: list[Spot] = field(default_factory=list)  # The headings that were moved or merged into it.
    body: list[Text] = field(default_factory=list)
    children: "list[Node]" = field(default_factory=list)  # Only new ones.

    def walk(self) -> "Iterator[Node]":
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Insertion:
    index: int  # How many lines lie above it.
    parts: list[Node | Text]
    under: Heading | None


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.front_matter: tuple[str, ...] = ()
        self.top: list[Text] = []
        self.root = Node("", section_level(document) - 1, title_of(document))
        self._existing: dict[Heading, Node] = {}
        self._arrived: dict[Spot, Node] = {}
        self._by_name: dict[Node, dict[str, list[Node]]] = {}

    def add_lines(self, destination: Destination, lines: tuple[str, ...], at_top: bool) -> None:
        self._note(destination)
        (self.top if at_top else self._named(destination.section).body).append(lines)

    def add_span(self, destination: Destination, span: Span) -> None:
        self._note(destination)
        source, heading = span.document, span.heading
        parent, is_aimed = self._named(destination.section), bool(destination.section)
        if heading and destination.with_parents:
            for above in reversed([one for one in ancestors(source, heading) if one is not title_of(source)]):
                parent, is_aimed = self._node_for(parent, source, above, is_aimed), True
        if span.kind is SpanKind.SECTION and heading:
            self._add_section(parent, source, heading, is_aimed)
            return
        is_topic = heading is not title_of(source)
        if heading and is_topic and (span.kind is SpanKind.BODY or not destination.section):
            parent = self._node_for(parent, source, heading, is_aimed)
        parent.body.append(lines_between(source, span.line, span.end_line))

    def _note(self, destination: Destination) -> None:
        if self.document.data is None:
            self.front_matter = self.front_matter or destination.front_matter
            self.root.title = self.root.title or destination.title

    def _named(self, section: str) -> Node:
        if not section:
            return self.root
        named = headings_named(self.document, section)
        if len(named) > 1:
            raise AmbiguousError(
                f"{self.document.path} has {len(named)} sections named {quote(section)}.", "Name one as Parent > Child."
            )
        if named:
            return self._node_at(named[0])
        if self.root.title and _same(self.root.title, section):
            return self.root
        made = self._children(self.root)[_name(section)]
        return made[0] if made else self._append(self.root, Node(section, self.root.level + 1))

    def _node_at(self, heading: Heading) -> Node:
        if heading is self.root.existing:
            return self.root
        return self._existing.setdefault(heading, Node(heading.title, heading.level, heading))

    def _append(self, parent: Node, node: Node) -> Node:
        self._children(parent)[_name(node.title)].append(node)
        parent.children.append(node)
        return node

    def _add_section(self, parent: Node, source: Document, heading: Heading, is_aimed: bool) -> None:
        above: list[tuple[Heading, Node]] = []
        for each in section_of(source, heading).headings:
            above = [pair for pair in above if pair[0].level < each.level]
            if above:
                node = self._child(above[-1][1], source, each, may_merge=True)
            else:
                node = self._node_for(parent, source, each, is_aimed)
            if body := body_of(source, each):
                if node.head == lines_between(source, each.line, each.end_line) and not node.body:
                    node.head = lines_between(source, each.line, body.end_line)  # With the spacing that it had.
                else:
                    node.body.append(lines_between(source, body.line, body.end_line))
            above.append((each, node))

    def _node_for(self, parent: Node, source: Document, heading: Heading, is_aimed: bool) -> Node:
        """The section that stands for this heading here. One that is aimed has had its parent named."""
        is_first_title = heading is title_of(source) and self.document.data is None and not self.root.title
        if is_first_title and not is_aimed:
            self.root.title, self.root.head = heading.title, lines_between(source, heading.line, heading.end_line)
        if (parent is not self.root or parent.title) and _same(parent.title, heading.title):
            return self._standing_for(parent, source, heading)
        if is_aimed:
            return self._child(parent, source, heading, may_merge=True)
        if node := self._arrived.get((source.path, heading.line)):
            return node
        for ancestor in ancestors(source, heading):
            if node := self._arrived.get((source.path, ancestor.line)):
                return self._child(node, source, heading, may_merge=True)
        # "Frontend > Testing" and "Backend > Testing" are different sections.
        return self._child(parent, source, heading, may_merge=heading.level <= section_level(source))

    def _child(self, parent: Node, source: Document, heading: Heading, may_merge: bool) -> Node:
        twins = self._children(parent)[_name(heading.title)] if may_merge else []
        # Two equal headings of one file stay two.
        apart = (node for node in twins if all(at[0] != source.path or at[1] == heading.line for at in node.stands_for))
        node = next(apart, None)
        if node is None:
            node = Node(heading.title, parent.level + 1, head=lines_between(source, heading.line, heading.end_line))
            self._append(parent, node)
        return self._standing_for(node, source, heading)

    def _standing_for(self, node: Node, source: Document, heading: Heading) -> Node:
        if (spot := (source.path, heading.line)) not in node.stands_for:
            node.stands_for.append(spot)
            self._arrived[spot] = node
        return node

    def _children(self, parent: Node) -> dict[str, list[Node]]:
        """By name, the file's own and the new ones."""
        if parent not in self._by_name:
            document, old = self.document, list[Heading]()
            if parent is self.root:
                old = [heading for heading in document.headings if heading.level == parent.level + 1]
            elif top := parent.existing:
                old = [one for one in section_of(document, top).headings if len(one.trail) == len(top.trail) + 1]
            self._by_name[parent] = defaultdict(list)
            for heading in old:
                self._by_name[parent][_name(heading.title)].append(self._node_at(heading))
        return self._by_name[parent]

    def merged(self) -> dict[Heading, list[Spot]]:
        """The file's own headings that take in others."""
        nodes = (self.root, *self._existing.values())
        return {node.existing: node.stands_for for node in nodes if node.existing and node.stands_for}

    def insertions(self) -> list[Insertion]:
        """In the order of the file. Of those at one place, the deepest comes first, to stay under its parent."""
        document, root = self.document, self.root
        if document.data is None:
            return [Insertion(0, [*self.top, *self._as_new_file()], None)]
        found = [Insertion(document.front_matter_lines, [*self.top], None)]
        for node in (*sorted(self._existing.values(), key=lambda node: -node.level), root):
            heading, body = node.existing, body_of(document, node.existing)
            own_end = body.end_line if body else heading.end_line if heading else document.front_matter_lines
            end = section_of(document, heading).end_line if heading and node is not root else document.body_end
            found += [Insertion(own_end, [*node.body], heading), Insertion(end, _flat(node.children), heading)]
        return sorted((one for one in found if one.parts), key=lambda one: one.index)

    def _as_new_file(self) -> list[Node | Text]:
        root = self.root
        if root.title or not root.children:
            return _flat([root]) if root.title else [*root.body]
        # An instruction file will get other sections, which would not belong under this one.
        if len(root.children) == 1 and not root.body and kind_of(self.document.path) is not FileKind.INSTRUCTIONS:
            for node in root.walk():
                node.level -= 1
            return _flat(root.children)
        root.title = posixpath.basename(self.document.path)
        return _flat([root])


def title_of(document: Document) -> Heading | None:
    """The heading that names the whole file, and no topic in it."""
    first = document.headings[0] if document.headings else None
    return first if first and first.level < section_level(document) else None


def _flat(nodes: list[Node]) -> list[Node | Text]:
    return [part for top in nodes for node in top.walk() for part in (node, *node.body)]


def _name(title: str) -> str:
    return loose(title).casefold()


def _same(title: str, other: str) -> bool:
    return _name(title) == _name(other)
