"""The edits that make one move, which is shown and decided as one."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TypeAlias

from archivist.base.encoding import strip_ending
from archivist.compare.display import some_of
from archivist.inbox.unreviewed.blocks import ENTRY, Block, blocks_in, squeezed
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.memory.delivery.pieces import key_of


def travel_key(block: Block) -> str:
    """The same wherever the block is moved to, though its links and its heading level change on the way."""
    return f"{block.what} {key_of(squeezed(block.text))}"


def text_of(blocks: Iterable[Block | None]) -> str:
    """As written."""
    lines = (line for block in blocks if block for line in (*block.gap, *block.lines))
    return "\n".join(map(strip_ending, lines)).strip("\n")


@dataclass(frozen=True)
class Difference:
    path: str  # Of the new block, or else of the old.
    old: Block | None
    new: Block | None

    @property
    def old_text(self) -> str:
        return text_of([self.old])

    @property
    def new_text(self) -> str:
        return text_of([self.new])


@dataclass(frozen=True)
class Move:
    edits: tuple[DirectEdit, ...]  # Those of the source first.

    @property
    def id(self) -> str:
        return self.edits[0].move

    @property
    def path(self) -> str:
        return self.edits[0].path

    @cached_property
    def to(self) -> str:
        return next((edit.path for edit in self.edits if edit.path != self.path), self.path)

    @cached_property
    def left(self) -> list[Block]:
        if self.deletes_file:
            return [*blocks_in(self.path, self.edits[0].data)[:-1]]
        return [edit.old for edit in self.edits if edit.old]

    @property
    def deletes_file(self) -> bool:
        return self.edits[0].is_file

    @cached_property
    def arrived(self) -> list[Block]:
        blocks = (edit.new for edit in self.edits if edit.new and edit.path == self.to)
        return sorted(blocks, key=lambda block: block.line)

    @cached_property
    def entries(self) -> list[Block]:
        return [block for block in self.left if block.what == ENTRY]

    @cached_property
    def sections(self) -> list[str]:
        """Of each chapter that it takes text from, the heading that all of that text stood under."""
        by_chapter = defaultdict(set)
        for edit in self.edits:
            if edit.old and edit.old.what == ENTRY:
                by_chapter[edit.chapter].add(edit.old.section)
        titles = (chapter if len(within) > 1 else min(within) for chapter, within in by_chapter.items())
        return [*dict.fromkeys(filter(None, titles))]

    @property
    def title(self) -> str:
        return some_of(self.sections)

    @property
    def text(self) -> str:
        """As it now stands."""
        return text_of(self.arrived)

    @property
    def new_section(self) -> str:
        first = self.arrived[0]
        return "" if first.what == "heading" and self.to != self.path else first.section

    @cached_property
    def is_reworded(self) -> bool:
        """An entry whose words changed on the way is a move of its own."""
        return not set(map(travel_key, self.entries)) <= set(map(travel_key, self.arrived))

    @cached_property
    def differences(self) -> list[Difference]:
        """All that it did besides carrying text over as it was. Only a heading's level may change unsaid."""

        def key(block: Block) -> str:
            return ENTRY if self.is_reworded and block.what == ENTRY else travel_key(block)

        waiting: dict[str, deque[Block]] = defaultdict(deque)
        for block in self.left:
            waiting[key(block)].append(block)
        found = []
        for edit in sorted(self.edits, key=lambda edit: (edit.path != self.path, edit.block.line)):
            if edit.new:
                old = waiting[key(edit.new)].popleft() if edit.path == self.to and waiting[key(edit.new)] else None
                if not old or (old.key != edit.new.key and (old.what != "heading" or old.text != edit.new.text)):
                    found.append(Difference(edit.path, old, edit.new))
        dropped = [Difference(self.path, block, None) for blocks in waiting.values() for block in blocks]
        return [one for one in (*dropped, *found) if one.old_text.strip("-*_ ") or one.new_text.strip("-*_ ")]

    @property
    def differences_by_file(self) -> dict[str, list[Difference]]:
        return {path: [*some] for path, some in groupby(self.differences, lambda one: one.path)}

    @property
    def kind(self) -> str:
        return "MOD" if self.is_reworded else "MOVE"

    @property
    def noticed_at(self) -> str:
        return min(edit.noticed_at for edit in self.edits)


Item: TypeAlias = DirectEdit | Move  # What one card shows.


def items_in(edits: Iterable[DirectEdit]) -> list[Item]:
    """In the order given, but that with moves among them, deletions come first and what only moved comes last."""
    items: list[Item] = []
    moves: dict[str, list[DirectEdit]] = defaultdict(list)
    for edit in edits:
        (moves[edit.move] if edit.move else items).append(edit)
    if not moves:
        return items
    items += map(move_of, moves.values())
    return sorted(items, key=lambda item: ("DEL", "MOD", "ADD", "MOVE").index(item.kind))


def move_of(edits: Iterable[DirectEdit]) -> Move:
    return Move(tuple(sorted(edits, key=lambda edit: (edit.old is None, edit.slot))))


def edits_of(item: Item) -> tuple[DirectEdit, ...]:
    return item.edits if isinstance(item, Move) else (item,)
