"""The repo under audit, and the shape of a rule."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from archivist.audit.finding import Finding
from archivist.audit.passages import Passage, passages_of
from archivist.audit.tree import Tree
from archivist.base.memo import Memo
from archivist.memory.discovery import Memory, discover
from archivist.memory.document import Document

T = TypeVar("T")

# A server audits a repo again at each save, when few of its skills have changed. Their passages hold their readings.
_SKILLS = Memo[dict[Document, tuple[Passage, ...]]](2)


@dataclass
class Subject:
    """One state of one repo. It is not kept past a change, so nothing derived from it can go stale."""

    memory: Memory
    tree: Tree
    home: Path | None = None  # The local user's home, whose agent settings apply. None on a shared server.
    semantic: bool = False
    unchecked: list[str] = field(default_factory=list)
    origin: "Subject | None" = None  # The one whose entries this varies.
    start: str | None = None  # A commit whose faults are not wanted, so that a rule may spare itself their history.
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    @cached_property
    def passages(self) -> tuple[Passage, ...]:
        """Less those of installed files, whose references are to no repo in particular."""
        files, earlier = [file for file in self.memory.files if not file.stamp], _SKILLS.find(self.memory.root) or {}
        found = {file.document: earlier.get(file.document) or tuple(passages_of(file.document)) for file in files}
        if skills := {file.document: found[file.document] for file in files if file.is_on_demand}:
            _SKILLS.keep(self.memory.root, None, skills)
        return tuple(passage for passages in found.values() for passage in passages)

    @cached_property
    def compared(self) -> tuple[Passage, ...]:
        """The passages that are compared with each other, as those that load on demand are not."""
        apart = {file.path for file in self.memory.files if file.is_on_demand}
        return tuple(passage for passage in self.passages if passage.path not in apart)

    def with_passages(self, passages: Iterable[Passage]) -> "Subject":
        """The same repo with other entries, as it would be after some proposals."""
        other = Subject(self.memory, self.tree, self.home, self.semantic, origin=self.origin or self, start=self.start)
        other.passages = tuple(passages)
        return other

    def derived(self, derive: Callable[["Subject"], T]) -> T:
        """`derive(self)`, computed once: an index, say, that several rules or many proposals share."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        result: T = self._derived[derive]
        return result

    def could_not_check(self, what: str) -> None:
        """Say, in a sentence, what the audit had to leave out. It must never pass for clean."""
        if what not in self.unchecked:
            self.unchecked.append(what)


def open_subject(root: Path, home: Path | None = None, semantic: bool = False, start: str | None = None) -> Subject:
    return Subject(discover(root), Tree(root), home, semantic, start=start)


def open_for_comparing(root: Path, home: Path | None = None) -> Subject:
    """For judging entries against the rest of the memory, in which files that load on demand take no part."""
    return Subject(discover(root, with_on_demand=False), Tree(root), home)


@dataclass(frozen=True)
class Rule:
    id: str
    summary: str  # One line.
    explanation: str  # Markdown: what it finds, why that matters, an example, what it leaves alone, and the fix.
    check: Callable[[Subject], Iterable[Finding]]
    # Judges one proposed entry. A finding about another entry names just that one, in `related`.
    vet: Callable[[Subject, Passage], Iterable[Finding]] | None = None
    counts_in: tuple[str, ...] = ()  # The kinds of `Inactive` file in which its findings stand as they are.
