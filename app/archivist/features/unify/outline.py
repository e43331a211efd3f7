"""A file as a tree of sections, lists, tables and entries, so that two files can be merged part by part."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from archivist.audit.passages import Passage, passages_of
from archivist.base.encoding import strip_ending
from archivist.compare.gist import plain_text
from archivist.compare.setting import introduction, is_inverted
from archivist.compare.statement import Statement
from archivist.features.unify.topics import topic_named
from archivist.memory.document import Document, EntryKind, Heading
from archivist.memory.scopes import rule_home

_FRAME = re.compile(r"\s*|\s{0,3}([-*_])(?:\s*\1){2,}\s*")  # A blank line or a rule.


class Role(Enum):
    SECTION = auto()
    LIST = auto()
    TABLE = auto()
    ENTRY = auto()
    MARKUP = auto()  # HTML, a comment or a link's definition.


@dataclass(eq=False)
class Node:
    """Its own lines are those above its children: a heading, a table's header, an item's text. A list has none."""

    role: Role
    document: Document
    line: int
    end_line: int
    heading: Heading | None = None
    passage: Passage | None = None
    parent: "Node | None" = field(default=None, repr=False)
    children: "list[Node]" = field(default_factory=list, repr=False)
    lead_in: "Node | None" = field(default=None, repr=False)  # The paragraph just above a list, table or code.
    leads: "Node | None" = field(default=None, repr=False)

    @property
    def lines(self) -> list[str]:
        return [strip_ending(line) for line in self.document.lines[self.line - 1 : self.end_line]]

    @property
    def text(self) -> str:
        """As it would read in the source."""
        return self.passage.statement.text if self.passage else "\n".join(self.lines)

    @property
    def statement(self) -> Statement:
        return self.passage.statement if self.passage else Statement("")

    @property
    def section(self) -> str:
        return self.passage.entry.section if self.passage else ""

    @property
    def kind(self) -> EntryKind | None:
        return self.passage.entry.kind if self.passage else None

    @property
    def is_protected(self) -> bool:
        return self.document.region_at(self.line) is not None

    @property
    def is_nested(self) -> bool:
        return self.parent is not None and self.parent.role is Role.ENTRY

    @property
    def is_step(self) -> bool:
        return self.passage is not None and self.kind is EntryKind.ITEM and self.passage.entry.marker[:1].isdigit()

    @property
    def is_one_entry(self) -> bool:
        """A quote, or an item with a table in it, is one node of several entries."""
        return self.passage is not None and self.passage.entry.end_line == self.end_line

    @cached_property
    def is_ban(self) -> bool:
        return is_inverted(self.statement)

    @cached_property
    def key(self) -> str:
        """Equal for two nodes that differ only in wrapping, emphasis, case or the final stop."""
        if self.passage is None:
            return plain_text(self.lines[0] if self.role is Role.TABLE else self.text)
        rest = self.lines[self.passage.entry.end_line - self.line + 1 :]
        own = self.text if self.kind is EntryKind.CODE else plain_text(self.text)
        return "\n".join(line.rstrip() for line in (*own.split("\n"), *rest))

    def walk(self) -> "Iterator[Node]":
        yield self
        for child in self.children:
            yield from child.walk()

    def entries(self) -> "list[Node]":
        return [node for node in self.walk() if node.role is Role.ENTRY]

    def add(self, child: "Node") -> "Node":
        child.parent = self
        self.children.append(child)
        return child


def outline_of(document: Document, relink: Callable[[str], str] = str) -> Node:
    """The root's own lines are the file's title, if it has one. `relink` rewrites an entry's links for the source."""
    nodes = _nodes(document, relink)
    start = document.front_matter_lines
    root = nodes.pop(0) if nodes and _is_title(nodes) else Node(Role.SECTION, document, start + 1, start)
    sections, items = [root], dict[int, Node]()
    for node in nodes:
        if node.heading:
            while (
                sections[-1] is not root and sections[-1].heading and sections[-1].heading.level >= node.heading.level
            ):
                sections.pop()
            sections.append(sections[-1].add(node))
        elif node.passage:
            entry = node.passage.entry
            parent = None if entry.parent is None else items.get(document.entries[entry.parent].line)
            items[entry.line] = (parent or _holder(sections[-1], node)).add(node)
        else:
            sections[-1].add(node)
    for section in (node for node in root.walk() if node.role is Role.SECTION):
        _link_lead_ins(section)
    return root


def is_frame(line: str) -> bool:
    return bool(_FRAME.fullmatch(line))


def _nodes(document: Document, relink: Callable[[str], str]) -> list[Node]:
    """In the file's order. Every line but blank ones and rules is in one of them."""
    starts = {one.line: Node(Role.SECTION, document, one.line, one.end_line, one) for one in document.headings}
    for passage in passages_of(document):
        entry = passage.entry
        statement = replace(passage.statement, text=entry.text if entry.kind is EntryKind.CODE else relink(entry.text))
        node = Node(
            Role.ENTRY, document, entry.block_line, entry.end_line, passage=replace(passage, statement=statement)
        )
        starts.setdefault(entry.block_line, node)
    nodes: list[Node] = []
    block_end = 0  # Of the outermost list item that is open.
    for number in range(document.front_matter_lines + 1, len(document.lines) + 1):
        last, line = nodes[-1] if nodes else None, document.lines[number - 1]
        if (last and number <= last.end_line) or (number not in starts and is_frame(line)):
            continue
        node = starts.get(number) or Node(Role.MARKUP, document, number, number)
        if last and _continues(last, node, is_in_item=number <= block_end):
            last.end_line = node.end_line
            continue
        if last and last.role is Role.MARKUP and node.heading and last.is_protected and _opens_region(last, node):
            node.line = nodes.pop().line
        nodes.append(node)
        block_end = max(block_end, node.passage.entry.block_end if node.passage else 0)
    return nodes


def _continues(last: Node, node: Node, is_in_item: bool) -> bool:
    is_next_line = node.line == last.end_line + 1
    if node.heading:
        return False
    if is_next_line and all(one.lines[0].lstrip().startswith(">") for one in (last, node)):
        return True
    if node.role is Role.MARKUP:
        return is_in_item or (is_next_line and last.role is Role.MARKUP and not _opens_table(node))
    return is_in_item and node.kind is EntryKind.ROW


def _opens_table(node: Node) -> bool:
    row = node.document.entry_at(node.line + 2)
    return row is not None and row.kind is EntryKind.ROW and row.group == node.line


def _opens_region(marker: Node, section: Node) -> bool:
    return marker.document.region_at(marker.line) is section.document.region_at(section.line)


def _is_title(nodes: list[Node]) -> bool:
    """A rule file's title is its subject, and so is a first heading such as "Testing"."""
    first = nodes[0]
    if not first.heading or first.heading.level > 1 or first.is_protected or rule_home(first.document.path):
        return False
    is_only = sum(heading.level == 1 for heading in first.document.headings) == 1
    is_over_list = any(node.kind is EntryKind.ITEM for node in nodes[1:2])
    return is_only or not (is_over_list or topic_named(first.heading.title))


def _holder(section: Node, node: Node) -> Node:
    """The list or table that an item or row belongs in, made if the node is its first."""
    assert node.passage
    entry, last = node.passage.entry, section.children[-1] if section.children else None
    if entry.quoted or entry.kind not in (EntryKind.ITEM, EntryKind.ROW):
        return section
    if last and last.role in (Role.LIST, Role.TABLE) and last.line == entry.group:
        return last
    if entry.kind is EntryKind.ROW and last and last.role is Role.MARKUP:
        last.role = Role.TABLE
        return last
    return section.add(Node(Role.LIST, node.document, entry.group, entry.group - 1))


def _link_lead_ins(section: Node) -> None:
    """Any paragraph can be what code needs, but a list or a table needs only one that leads in."""
    for above, node in pairwise(section.children):
        if above.kind is EntryKind.PARAGRAPH and not above.text.startswith("@"):
            leads_in = node.role in (Role.LIST, Role.TABLE) and introduction(Statement("", lead_in=above.text))
            if leads_in or node.kind is EntryKind.CODE:
                above.leads, node.lead_in = node, above
