"""A file as it would be without its unreviewed facts, and the edits that lead from there to the file as it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from archivist.inbox.unreviewed.blocks import END, Block, Blocks, blocks_in, keys_of, relaid
from archivist.inbox.unreviewed.delta import Facts, is_place, key_of
from archivist.inbox.unreviewed.edit import FILE, DirectEdit, Row, aligned, edits_between
from archivist.inbox.unreviewed.judging import Unreviewed
from archivist.inbox.unreviewed.placing import rendered
from archivist.inbox.unreviewed.versions import Versions
from archivist.memory.document import Document
from archivist.memory.parse import parse_document

_NEAR = 4  # Blocks.
_LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


# Which edits are a generator's. Only a part that was already generated is, or any edit could exempt itself.


def not_generated(edits: list[DirectEdit], old: Blocks, new: Blocks) -> list[DirectEdit]:
    """`old` is the reviewed file."""
    before, after = _parts(old), _parts(new)
    own = {block.key for block in old[:-1] if not block.is_generated}.difference(*before.values())
    exempt, widened = set[int](), set[int]()
    unmatched = dict(before)
    likeness = {(was, now): len(before[was] & after[now]) for was in unmatched for now in after}
    # Own text that vanishes from beside a marker may have been taken inside it, reworded.
    deleted = {edit.block.line for edit in edits if edit.new is None and not edit.block.is_generated}
    encroaching = {one.region for pair in pairwise(old) for one, other in (pair, pair[::-1]) if other.line in deleted}
    is_whole = all(block.is_generated for block in (*old[:-1], *new[:-1]))
    for (was, now), shared in sorted(likeness.items(), key=lambda pair: -pair[1]):
        if was in unmatched and now not in exempt and (shared or is_whole or _is_in_place(was, now, edits)):
            del unmatched[was]
            if own.isdisjoint(after[now]) and not _replaces_own_text(now, edits) and was not in encroaching:
                exempt.add(now)
            else:
                widened.add(was)
    return [
        edit
        for edit in edits
        if (edit.new and edit.new.region not in exempt)
        or (edit.old and (not edit.old.is_generated or edit.old.region in widened))
    ]


def _parts(blocks: Blocks) -> dict[int, set[str]]:
    """The keys in each generated part, by its first line."""
    parts = defaultdict(set)
    for block in blocks:
        if block.is_generated:
            parts[block.region].add(block.key)
    return parts


def _is_in_place(was: int, now: int, edits: list[DirectEdit]) -> bool:
    """Whether one part's first block is the other's, reworded, as a banner with a date is."""
    return any(edit.old and edit.new and (edit.old.line, edit.new.line) == (was, now) for edit in edits)


def _replaces_own_text(start: int, edits: list[DirectEdit]) -> bool:
    return any(edit.old and edit.new and edit.new.region == start and not edit.old.is_generated for edit in edits)


# A file as it would be without its unreviewed facts, and the edits that lead from there to the file as it is.


def entry_edits(
    path: str, now: Facts, unreviewed: Sequence[Unreviewed], recent: Sequence[str], earlier: Versions
) -> list[DirectEdit]:
    """`recent` versions, newest first, may know the order of the blocks better than those that the facts name."""
    unreviewed = [one for one in unreviewed if one.fact != FILE]
    counted = [one for one in unreviewed if not is_place(one.fact)]
    extra = Counter(key_of(one.fact) for one in counted if one.fact in now.present)
    missing = Counter(key_of(one.fact) for one in counted if one.fact not in now.present)
    wanted = set(Counter(keys_of(now.blocks)) - extra + missing)
    names = dict.fromkeys((*recent, *(name for one in counted for name in one.versions))) if counted else {}
    versions = [blocks_in(path, earlier.text(name, path)) for name in names]
    row = now.blocks
    for version in sorted(versions, key=lambda blocks: -len(wanted.intersection(keys_of(blocks)))):
        if +extra or +missing:
            row = _taken_back(row, version, extra, missing)
    moved: dict[str, set[str]] = {}
    for one in reversed(unreviewed):
        for name in one.versions if is_place(one.fact) else ():
            moved.setdefault(name, set()).add(key_of(one.fact))
    for name, keys in moved.items():
        row = _moved_back(row, blocks_in(path, earlier.text(name, path)), keys)
    if row is now.blocks:
        return []
    reviewed = relaid(path, row)
    copies, commits = (
        Counter(keys_of(reviewed)),
        {key_of(one.fact): one.commit for one in unreviewed},
    )
    return [
        replace(
            edit,
            commit=commits.get(edit.block.key, ""),
            copies=(copies[edit.old.key] if edit.old else 0, copies[edit.new.key] if edit.new else 0),
        )
        for edit in not_generated(edits_between(path, reviewed, now.blocks), reviewed, now.blocks)
    ]


def restored_around(document: Document, deleted: bytes | None) -> bytes:
    """A deleted file, with all that has been written under its name since."""
    earlier = parse_document(document.path, deleted)
    old, new = blocks_in(document.path, deleted), blocks_in(document.path, document.data)
    # The title that a new file is given makes way for the old one.
    title = [block.key for block in new[:1] if "".join(block.lines).startswith("# ")]
    return rendered(earlier, _taken_back(new, old, Counter(title), Counter(keys_of(old))))


def _moved_back(row: Blocks, version: Blocks, keys: set[str]) -> Blocks:
    if keys.isdisjoint(keys_of(version)):
        return row
    changed = [(was, now) for was, now in aligned(version, row) if not (was and now and was.key == now.key)]
    gone, come = Counter(was.key for was, _ in changed if was), Counter(now.key for _, now in changed if now)
    moved = Counter({key: count for key, count in (gone & come).items() if key in keys})
    return _taken_back(row, version, moved, moved.copy()) if moved else row


def _taken_back(row: Blocks, version: Blocks, extra: Counter[str], missing: Counter[str]) -> Blocks:
    """Drop the extra blocks and restore the missing ones, as far as this version can, and count those off."""
    blocks: list[Block] = []
    is_in_step, dropped_gap = True, tuple[str, ...]()  # Whether the blocks so far end as the version's do.
    rows = list(_sections_kept(aligned(version, row)))
    changed = [(was, now) for was, now in rows if not (was and now and was.key == now.key)]
    decided = {
        *_decided_twins([was for was, _ in changed if was], missing),
        *_decided_twins([now for _, now in changed if now], extra),
    }
    for was, now in rows:
        if was and now and was.key == now.key:
            gap = now.gap if now.key == END else max(now.gap, dropped_gap, key=len)
            blocks.append(was if is_in_step else replace(now, gap=gap))
            is_in_step, dropped_gap = True, ()
            continue
        if was:
            is_in_step = id(was) not in decided and _counted_off(missing, was.key)
            blocks += [was] * is_in_step
        if now and id(now) not in decided and _counted_off(extra, now.key):
            dropped_gap = () if was and is_in_step else max(now.gap, dropped_gap, key=len)
        elif now:
            joins_list = is_in_step and blocks and _is_item(blocks[-1]) and _is_item(now) and blocks[-1].key in missing
            blocks.append(replace(now, gap=_list_gap(blocks) if joins_list else max(now.gap, dropped_gap, key=len)))
            is_in_step, dropped_gap = False, ()
    return tuple(blocks)


def _decided_twins(changed: Sequence[Block], unreviewed: Counter[str]) -> Iterator[int]:
    """By `id`. Facts only count equal blocks, so the unreviewed ones are taken to be those in unreviewed company."""
    places = defaultdict(list)
    for index, block in enumerate(changed):
        places[block.key].append(index)

    def company(index: int) -> int:
        near = changed[max(index - _NEAR, 0) : index + _NEAR + 1]
        sure = (block for block in near if unreviewed[block.key] >= len(places[block.key]))
        return sum(_own_section(block) == _own_section(changed[index]) for block in sure)

    for key, indexes in places.items():
        if 0 < unreviewed[key] < len(indexes):
            yield from (id(changed[index]) for index in sorted(indexes, key=company, reverse=True)[unreviewed[key] :])


def _own_section(block: Block) -> str:
    return block.text if block.what == "heading" else block.section


def _is_item(block: Block) -> bool:
    return bool(_LIST_MARKER.match("".join(block.lines[:1])))


def _list_gap(blocks: Sequence[Block]) -> tuple[str, ...]:
    """What stands between the items of the list that ends these blocks."""
    return blocks[-1].gap if len(blocks) > 1 and _is_item(blocks[-2]) else ()


def _counted_off(counts: Counter[str], key: str) -> bool:
    if counts[key] <= 0:
        return False
    counts[key] -= 1
    return True


def _sections_kept(rows: Iterable[Row]) -> Iterator[Row]:
    """A block that stays must stay in its section, and so come before the headings that are restored beside it."""
    for index, (is_matched, group) in enumerate(groupby(rows, all)):
        run = list(group)
        gone, come = [row for row in run if row[0]], [row for row in run if not row[0]]
        headings = (place for place, (was, _) in enumerate(gone) if was and was.what == "heading")
        end = len(gone) if is_matched or index == 0 else next(headings, len(gone))
        yield from (*gone[:end], *come, *gone[end:])
