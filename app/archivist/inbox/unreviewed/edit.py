"""One edit, and finding the edits between two states of a file."""

import base64
import json
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from archivist.compare.diff import Replacement, replacements, split_words
from archivist.inbox.unreviewed.blocks import END, ENTRY, Block, Blocks, chapters_of, keys_of
from archivist.review.draft import digest

FILE = "file"  # The `what` of a block that stands for a whole file.
START = "start"

_NEIGHBOURS = 24
_FIXED_NEIGHBOURS = 3
_LEAST_LIKENESS = 0.3
_MOST_PAIRS_WEIGHED = 10_000

Row = tuple[Block | None, Block | None]


@dataclass(frozen=True)
class DirectEdit:
    path: str
    old: Block | None
    new: Block | None
    above: tuple[str, ...] = ()  # The keys around its earlier place, nearest first.
    below: tuple[str, ...] = ()
    gap_below: tuple[str, ...] = ()  # The blank lines that followed that place.
    was_open_ended: bool = False  # The file had no final newline.
    twins: int | None = None  # Where the text is not unique: how many more of it its section has.
    rank: int = 0  # Tells equal edits apart.
    data: bytes | None = None  # A deleted file.
    mode: int | None = None  # That file's.
    noticed_at: str = ""
    commit: str = ""  # That made it, if any has.
    is_remade: bool = False  # A deleted file, under whose name an accepted addition has begun another.
    copies: tuple[int, int] = (1, 0)  # How many of its old text, and of its new, the reviewed file has.
    old_place: int = 0  # The line before which its old block would stand, if it was deleted or moved.
    order: tuple[str, ...] = field(default=(), repr=False)  # The earlier file: each block's key, then its gap.
    slot: int = -1  # The old block's place in that order.
    chapter: str = ""  # The outermost heading over the old block.
    move: str = ""  # The id of the move that it is part of; see `pairing`.
    in_new_file: bool = False  # Keeping it keeps the file, and the file goes with the last of its text.
    is_unwatched: bool = False  # It is listed only as the end of a move, and keeping it approves nothing.

    @cached_property
    def id(self) -> str:
        """Names the very texts, so that a decision on it cannot land on anything that was not shown."""
        keys = [block and block.key for block in (self.old, self.new)]
        return digest(json.dumps([self.path, *keys, self.block.section, self.rank]))[:10]

    @property
    def item_id(self) -> str:
        """That of the card which shows it."""
        return self.move or self.id

    @property
    def block(self) -> Block:
        block = self.new or self.old
        assert block
        return block

    @property
    def kind(self) -> str:
        return "MOD" if self.old and self.new else "ADD" if self.new else "DEL"

    @property
    def is_file(self) -> bool:
        return self.block.what == FILE

    @property
    def is_move(self) -> bool:
        return bool(self.old and self.new and self.old.key == self.new.key)

    @property
    def can_reword(self) -> bool:
        return self.block.what == ENTRY

    def to_json(self, previous_order: tuple[str, ...] = ()) -> str:
        data = None if self.data is None else base64.b64encode(self.data).decode()
        order = None if self.order == previous_order else self.order
        return json.dumps({**_fields_of(self), "data": data, "order": order}, default=_fields_of)

    @classmethod
    def from_json(cls, text: str, previous_order: tuple[str, ...] = ()) -> "DirectEdit | None":
        """None for a damaged record: a ledger can come with a clone."""
        try:
            fields = json.loads(text, object_hook=_with_tuples)
            old, new = (fields[side] and Block(**fields[side]) for side in ("old", "new"))
            data = None if fields["data"] is None else base64.b64decode(fields["data"])
            order = fields.get("order", ())
            order = previous_order if order is None else tuple(order)
            fields = {name: value for name, value in fields.items() if name in cls.__dataclass_fields__}
            edit = cls(**{**fields, "old": old, "new": new, "data": data, "order": order})
            texts = [edit.path, edit.noticed_at, edit.commit, edit.chapter, edit.move]
            texts += [*edit.above, *edit.below, *edit.gap_below]
            for block in filter(None, (old, new)):
                texts += [block.key, block.what, block.text, block.section, *block.lines, *block.gap]
            "".join((*texts, *order))  # Raises unless all are strings.
            if not (
                all(isinstance(number, int) for number in (edit.slot, edit.copies[0], edit.copies[1]))
                and -1 <= edit.slot < len(order)
            ):
                return None
            return edit if (old or new) and isinstance(edit.twins, int | None) else None
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return None


def to_records(edits: Iterable[DirectEdit]) -> Iterator[str]:
    """A run of edits that share an order holds it once."""
    order: tuple[str, ...] = ()
    for edit in edits:
        yield edit.to_json(order)
        order = edit.order


def from_records(records: Iterable[str]) -> Iterator[DirectEdit | None]:
    order: tuple[str, ...] = ()
    for record in records:
        edit = DirectEdit.from_json(record, order)
        order = edit.order if edit else ()
        yield edit


def _fields_of(record: DirectEdit | Block) -> dict[str, Any]:
    """Unlike `asdict`, it copies nothing."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def file_block(path: str, blocks: Blocks) -> Block:
    return Block(digest(" ".join(keys_of(blocks))), FILE, path, line=1)


def edits_between(path: str, old: Blocks, new: Blocks) -> list[DirectEdit]:
    """In the file's order."""
    rows = list(aligned(old, new))
    changed = [index for index, (was, now) in enumerate(rows) if not (was and now and was.key == now.key)]
    fixed = [index for index, (was, now) in enumerate(rows) if was and now]
    earlier = [index for index, (was, _) in enumerate(rows) if was]
    later = [index for index, (_, now) in enumerate(rows) if now]
    everywhere = Counter(keys_of(old)) | Counter(keys_of(new))
    had, has = (Counter((block.key, block.section) for block in side) for side in (old, new))
    is_open = len(old) > 1 and not old[-1].gap and not old[-2].lines[-1].endswith(("\n", "\r"))
    order = tuple(f"{was.key}:{''.join(was.gap)}" for was, _ in rows if was)
    edits, chapters = [], chapters_of(old)
    for index in changed:
        was, now = rows[index]
        block = now or was
        following = rows[earlier[bisect_right(earlier, index)]][0]
        staying = rows[later[bisect_left(later, index)]][1]
        assert block
        assert following
        assert staying
        twins = (had if now else has)[block.key, block.section] if everywhere[block.key] > 1 else None
        above, below = _neighbours(rows, index, earlier, fixed)
        slot = bisect_left(earlier, index) if was else -1
        edit = DirectEdit(path, was, now, above, below, following.gap, is_open, twins, order=order, slot=slot)
        old_place = staying.line - len(staying.gap) * (not (was and was.gap))
        edits.append(replace(edit, old_place=old_place, chapter=chapters[was.line] if was else ""))
    return ranked(_with_moves(edits))


def aligned(old: Blocks, new: Blocks) -> Iterator[Row]:
    """Each block beside its counterpart on the other side, if it has one."""
    position = new_position = 0
    last = Replacement(len(old), len(old), len(new), len(new))
    in_old, in_new = set(keys_of(old)), set(keys_of(new))
    for part in (*replacements(keys_of(old), keys_of(new)), last):
        yield from zip(old[position : part.start], new[new_position : part.new_start], strict=True)
        gone, come = old[part.start : part.end], new[part.new_start : part.new_end]
        if gone and come and _run_together(gone) == _run_together(come):
            yield from ((block, block) for block in come)  # Only a blank line came or went.
        else:
            yield from _paired(gone, come, in_old & in_new)
        position, new_position = part.end, part.new_end


def _run_together(blocks: Blocks) -> list[str]:
    return [word for block in blocks for line in block.lines for word in line.split()]


def _paired(gone: Blocks, come: Blocks, on_both_sides: set[str]) -> Iterator[Row]:
    """Match each old block with the new one that rewords it, the likest first, without crossing."""
    if len(gone) == len(come) == 1:
        is_pair = gone[0].what == come[0].what and not on_both_sides.issuperset((gone[0].key, come[0].key))
        scores = [(1.0, 0, 0)] if is_pair else []
    elif len(gone) * len(come) <= _MOST_PAIRS_WEIGHED:
        old_words, new_words = ([set(split_words(block.text)) for block in side] for side in (gone, come))
        scores = [
            (len(one & other) / max(len(one | other), 1), left, right)
            for left, one in enumerate(old_words)
            for right, other in enumerate(new_words)
            if gone[left].what == come[right].what and on_both_sides.isdisjoint((gone[left].key, come[right].key))
        ]
    else:
        scores = []
    pairs: list[tuple[int, int]] = []
    for score, left, right in sorted(scores, key=lambda scored: -scored[0]):
        if score >= _LEAST_LIKENESS and all((left - one) * (right - other) > 0 for one, other in pairs):
            pairs.append((left, right))
    start = new_start = 0
    for left, right in (*sorted(pairs), (len(gone), len(come))):
        yield from ((block, None) for block in gone[start:left])
        yield from ((None, block) for block in come[new_start:right])
        yield from zip(gone[left : left + 1], come[right : right + 1], strict=True)
        start, new_start = left + 1, right + 1


def _neighbours(rows: list[Row], index: int, earlier: list[int], fixed: list[int]) -> tuple[tuple[str, ...], ...]:
    """The nearest old blocks on each side, and a few that stayed, in case all of those went too."""
    above, below = set[int](), set[int]()
    for indexes, reach in ((earlier, _NEIGHBOURS), (fixed, _FIXED_NEIGHBOURS)):
        left, right = bisect_left(indexes, index), bisect_right(indexes, index)
        above.update(indexes[max(left - reach, 0) : left])
        below.update(indexes[right : right + reach])

    def keys(indexes: list[int]) -> list[str]:
        # A neighbour that was reworded goes by either text.
        return [" ".join(dict.fromkeys(block.key for block in rows[at] if block)) for at in indexes]

    return (*keys(sorted(above, reverse=True)), START), (*keys(sorted(below)), END)


def _with_moves(edits: list[DirectEdit]) -> list[DirectEdit]:
    """A text that went from one place and came in another is one edit."""
    arrivals = defaultdict(list)
    for index, edit in enumerate(edits):
        if edit.kind == "ADD":
            arrivals[edit.block.key].append(index)
    joined = dict(enumerate(edits))
    for index, edit in enumerate(edits):
        if edit.kind == "DEL" and arrivals[edit.block.key]:
            arrival = joined.pop(arrivals[edit.block.key].pop(0))
            joined[index] = replace(edit, new=arrival.new, twins=None)
    return list(joined.values())


def ranked(edits: list[DirectEdit]) -> list[DirectEdit]:
    met = Counter[str]()
    numbered = []
    for edit in edits:
        first = replace(edit, rank=0) if edit.rank else edit
        numbered.append(replace(edit, rank=met[first.id]))
        met[first.id] += 1
    return numbered
