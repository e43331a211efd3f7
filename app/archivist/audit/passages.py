"""Entries with the words around them that bear on their meaning."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

from archivist.audit.finding import Location
from archivist.compare.statement import Statement
from archivist.memory.document import Document, Entry, EntryKind
from archivist.review.draft import Draft, Kind

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Passage:
    document: Document
    entry: Entry
    statement: Statement
    is_proposed: bool = False  # Not in the document yet: `entry` says where it would go.
    readings: dict[object, Any] = field(default_factory=dict, init=False, repr=False)  # See `read_once`.

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def location(self) -> Location:
        return Location(self.path, self.entry.line, self.entry.text, self.is_proposed)

    @property
    def lines(self) -> list[tuple[int, str]]:
        """Its text as it stands in the file, line by line, with each line's number."""
        entry = self.entry
        if self.is_proposed:
            return [(entry.line, line) for line in entry.text.split("\n")]
        if entry.kind is EntryKind.CODE:
            return list(enumerate(entry.text.split("\n"), entry.line + bool(entry.marker)))
        first, *rest = self.document.lines[entry.line - 1 : entry.end_line]
        return list(enumerate((line.strip() for line in (first[entry.column :], *rest)), entry.line))

    def reworded(self, text: str) -> Draft:
        return Draft(
            Kind.MOD, self.path, self.entry.section, self.entry.text, text, line=self.entry.line, keep_wrapping=True
        )

    def deleted(self) -> Draft:
        """Deleting an item takes its children too."""
        return Draft(Kind.DEL, self.path, self.entry.section, self.entry.text, line=self.entry.line)

    def merged_into(self, keeper: "Passage") -> Draft:
        """A deletion that is right only while `keeper` reaches every agent that this entry did."""
        return replace(self.deleted(), other=replace(keeper.deleted(), kind=Kind.MOD))


def read_once(read: Callable[[Passage], Iterable[T]]) -> Callable[[Passage], tuple[T, ...]]:
    """For a function that depends on the passage alone. Other rules, and a server's next audit, reuse its answer."""

    @wraps(read)
    def reuse(passage: Passage) -> tuple[T, ...]:
        if read not in passage.readings:
            passage.readings[read] = tuple(read(passage))
        found: tuple[T, ...] = passage.readings[read]
        return found

    return reuse


def passages_of(document: Document) -> Iterator[Passage]:
    lead_ins: dict[int, str] = {}
    previous = None
    for entry in document.entries:
        opens_group = entry.kind is not EntryKind.PARAGRAPH and entry.group not in lead_ins and not entry.depth
        if opens_group:
            introduces = previous and previous.kind is EntryKind.PARAGRAPH and previous.heading is entry.heading
            lead_ins[entry.group] = previous.text if previous and introduces and not previous.depth else ""
        top, parents = entry, list[str]()
        while top.parent is not None:
            top = document.entries[top.parent]
            parents.insert(0, top.text)
        headings = entry.heading.trail if entry.heading else ()
        yield Passage(document, entry, Statement(entry.text, headings, lead_ins.get(top.group, ""), tuple(parents)))
        previous = entry


def headings_of(document: Document) -> Iterator[Passage]:
    """Each as if it were an entry, so that what it names can be read."""
    for heading in document.headings:
        line = heading.line
        entry = Entry(EntryKind.PARAGRAPH, heading.title, line, line, 0, heading, line, line, line)
        yield Passage(document, entry, Statement(heading.title, heading.trail[:-1]))
