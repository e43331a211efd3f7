"""The blocks that a change added, removed or moved, in a form that does not depend on the lines around them.

A fact is that the file exists (`file`), that it has an Nth copy of a block (`KEY#N`), or where a block stands (`KEY@`).
A delta maps each fact that changed to its new value: `+`, `-`, or the block's section. Rewording an entry gives
`{"OLD#0": "-", "NEW#0": "+", "NEW@": SECTION}`.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from archivist.base import limits
from archivist.base.errors import ArchivistError
from archivist.compare.diff import replacements
from archivist.inbox.unreviewed.blocks import Block, Blocks, blocks_in, keys_of
from archivist.inbox.unreviewed.edit import FILE, DirectEdit
from archivist.review.draft import digest

PRESENT, ABSENT = "+", "-"

Delta = dict[str, str]


def key_of(fact: str) -> str:
    return fact.removesuffix("@").partition("#")[0]


def is_place(fact: str) -> bool:
    return fact.endswith("@")


def opposite(value: str) -> str:
    return ABSENT if value == PRESENT else PRESENT


class Facts:
    """All that is true of one version of a file."""

    def __init__(self, path: str, data: bytes | None) -> None:
        self.blocks = blocks_in(path, data)
        self.present = set() if data is None else {FILE, *_copies(self.blocks)}
        self._places = set(map(_place, self.blocks))

    def holds(self, fact: str, value: str) -> bool:
        return (fact, value) in self._places if is_place(fact) else (fact in self.present) == (value == PRESENT)


def delta_between(path: str, before: bytes | None, after: bytes | None) -> Delta:
    if before == after:
        return {}
    old, new = Facts(path, before), Facts(path, after)
    parts = replacements(keys_of(old.blocks), keys_of(new.blocks))
    return {
        **dict.fromkeys(sorted(old.present - new.present), ABSENT),
        **dict.fromkeys(sorted(new.present - old.present), PRESENT),
        **dict(_place(block) for part in parts for block in new.blocks[part.new_start : part.new_end]),
    }


def delta_of(edits: Iterable[DirectEdit], data: bytes | None) -> Delta:
    """What keeping these edits of one file approves. `data` is that file."""
    delta: Delta = {}
    gone, come = Counter[str](), Counter[str]()
    for edit in (edit for edit in edits if not edit.is_unwatched):
        delta |= {FILE: PRESENT} if edit.in_new_file else {}
        if edit.is_file:
            whole = delta_between(edit.path, edit.data, data)
            delta |= {fact: value for fact, value in whole.items() if edit.new or value == ABSENT}
            delta |= {} if edit.is_remade else {FILE: PRESENT if edit.new else ABSENT}
            continue
        if edit.old and not edit.is_move:
            gone[edit.old.key] += 1
            delta[f"{edit.old.key}#{edit.copies[0] - gone[edit.old.key]}"] = ABSENT
        if edit.new and not edit.is_move:
            delta[f"{edit.new.key}#{edit.copies[1] + come[edit.new.key]}"] = PRESENT
            come[edit.new.key] += 1
        delta.update([_place(edit.new)] if edit.new else [])
    return delta


def is_text(path: str, data: bytes | None) -> bool:
    """False for what a filter encrypted or keeps elsewhere, and for anything else that cannot be read."""
    if data is None:
        return True
    with suppress(ArchivistError):
        is_pointer = data.startswith(b"version https://git-lfs")
        return len(data) <= limits.FILE_BYTES and not is_pointer and bool(blocks_in(path, data))
    return False


def _copies(blocks: Blocks) -> list[str]:
    return [f"{key}#{number}" for key, count in Counter(keys_of(blocks[:-1])).items() for number in range(count)]


def _place(block: Block) -> tuple[str, str]:
    return f"{block.key}@", digest(block.section)[:6]
