"""Finding the moves among a repo's edits: text that left one place, and arrived in another.

A move is all that went from one chapter to one file, or to one other chapter of its own file. A new file is one move,
since its title and front matter serve all of it. An entry that was reworded on the way is a move of its own.
"""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise

from archivist.compare.rewordings import rewordings
from archivist.inbox.unreviewed.blocks import ENTRY, Block, blocks_in, chapters_of, heading_level
from archivist.inbox.unreviewed.edit import FILE, DirectEdit, ranked
from archivist.inbox.unreviewed.move_ends import blocks_of_deleted_file, blocks_of_new_file, changed_documents
from archivist.inbox.unreviewed.moves import Move, move_of, travel_key
from archivist.inbox.unreviewed.work_tree import WorkTree
from archivist.memory.parse import parse_document
from archivist.memory.pointers import pointers_in
from archivist.review.draft import digest

_LEAST_SHARED = 0.6  # Of its words, for an entry in another file to be taken for a rewording.
_MOST_BESIDE = 5  # Entries of a new file that did not move there. With more, the file keeps its one card.
_MOST_PLACES = 50
_REACH = 8  # Blocks.
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class _Route:
    source: str
    chapter: str
    to: str
    to_chapter: str = ""
    reworded: str = ""  # The id of that entry's deletion.


_Routes = dict[int, _Route]  # By an edit's index.
_ChapterAt = Callable[[str, int], str]


def with_moves(edits: Sequence[DirectEdit], tree: WorkTree, lineage: Sequence[str]) -> list[DirectEdit]:
    """The edits, with those of each move marked. `lineage` holds the commits that led here, oldest first."""
    leaving = [edit for edit in edits if edit.old and edit.old.what in (ENTRY, FILE)]
    if not leaving:
        return list(edits)
    files = dict(tree.current)
    wholes = {edit.path: edit for edit in edits if edit.is_file and edit.new}
    found = [*edits, *chain(*(blocks_of_new_file(whole, files[path]) for path, whole in wholes.items()))]
    if tree.head and not all(edit.is_move for edit in leaving):
        commits = {edit.commit for edit in leaving}
        since = next((f"{commit}^" for commit in lineage if commit in commits), tree.head)
        for path, data, changes in changed_documents(tree, since):
            files[path] = data
            found += changes
    return list(_shown(_with_deleted_files(found, files), wholes))


def _with_deleted_files(found: Sequence[DirectEdit], files: Mapping[str, bytes]) -> list[DirectEdit]:
    """A file is restored whole or not at all, so its deletion is a move only if all its entries went to one place."""
    deleted = {edit.path: edit for edit in found if edit.is_file and edit.old and not edit.is_remade}
    while True:
        inner = [one for edit in deleted.values() for one in blocks_of_deleted_file(edit)]
        rest = [edit for edit in found if edit.path not in deleted]
        marked = _marked([*rest, *inner], {**files, **dict.fromkeys(deleted, b"")})
        moves = {path: set[str]() for path in deleted}
        for edit in marked:
            if edit.path in deleted and edit.block.what == ENTRY:
                moves[edit.path].add(edit.move)
        whole = {path: move for path, some in moves.items() if len(some) == 1 and (move := min(some))}
        if whole.keys() == deleted.keys():
            gone = (replace(edit, move=whole[path]) for path, edit in deleted.items())
            return [*(edit for edit in marked if edit.path not in deleted), *gone]
        deleted = {path: deleted[path] for path in whole}


def _shown(edits: Sequence[DirectEdit], wholes: Mapping[str, DirectEdit]) -> Iterator[DirectEdit]:
    """A new file that holds little but moved text is shown block by block, and any other as a whole."""
    rest = Counter(edit.path for edit in edits if not edit.move and edit.block.what == ENTRY)
    filled = {edit.path for edit in edits if edit.move and edit.path in wholes and rest[edit.path] <= _MOST_BESIDE}
    for edit in edits:
        if edit.is_file:
            yield from [edit] * (edit.path not in filled)
        elif edit.path in wholes and edit.path not in filled:
            yield from [replace(edit, is_unwatched=True)] * bool(edit.move)
        elif edit.move or not edit.is_unwatched:
            yield edit


def _marked(found: Sequence[DirectEdit], files: Mapping[str, bytes]) -> list[DirectEdit]:
    chapters = cache(lambda path: chapters_of(blocks_in(path, files[path])))
    parts = _taken_apart(found, files)
    edits = [*chain(*parts)]
    routes = _routes(edits, files, lambda path, line: chapters(path).get(line, ""))
    sizes = Counter(routes.values())  # A lone block that moved within its file is one edit as it is.
    indexes, kept = iter(range(len(edits))), list[tuple[DirectEdit, _Route | None]]()
    for whole, some in zip(found, parts, strict=True):
        own = [(edit, route if (route := routes.get(next(indexes))) and sizes[route] > 1 else None) for edit in some]
        kept += own if any(route for _, route in own) else [(whole, None)]
    if not any(route for _, route in kept):
        return list(found)
    numbered = [*zip(ranked([edit for edit, _ in kept]), (route for _, route in kept), strict=True)]
    members = defaultdict(list)
    for edit, route in numbered:
        members[route].append(edit)
    ids, met = {}, Counter[str]()
    for route in filter(None, members):
        met[named := _named(move_of(members[route]))] += 1
        ids[route] = digest(f"{named} {met[named]}")[:10]
    return [replace(edit, move=ids[route]) if route else edit for edit, route in numbered]


def _named(move: Move) -> str:
    """The very texts, and where they went. Not the headings that they stood under, which other decisions change."""
    texts = sorted([edit.path, *(block.key if block else "" for block in (edit.old, edit.new))] for edit in move.edits)
    return json.dumps([texts, next(block.section for block in move.arrived if block.what == ENTRY)])


def _taken_apart(edits: Sequence[DirectEdit], files: Mapping[str, bytes]) -> list[list[DirectEdit]]:
    """A block that took another's place, as a pointer does, may have nothing to do with it."""
    went = {travel_key(edit.old) for edit in edits if edit.old and not edit.is_unwatched}
    came = {travel_key(edit.new) for edit in edits if edit.new}
    present = cache(lambda path: Counter((block.key, block.section) for block in blocks_in(path, files[path])))

    def parts(edit: DirectEdit) -> list[DirectEdit]:
        if not (edit.old and edit.new) or (old := travel_key(edit.old)) == (new := travel_key(edit.new)):
            return [edit]
        if old not in came and new not in went and rewordings([edit.old.text], [edit.new.text]):
            return [edit]
        twins = present(edit.path)[edit.old.key, edit.old.section] if edit.copies[0] > 1 else None
        return [replace(edit, new=None, twins=twins, old_place=edit.new.line), replace(edit, old=None, slot=-1)]

    return list(map(parts, edits))


def _routes(edits: Sequence[DirectEdit], files: Mapping[str, bytes], chapter_at: _ChapterAt) -> _Routes:
    def route(one: int, other: int) -> _Route:
        left, came = edits[one], edits[other]
        to_chapter = chapter_at(came.path, came.block.line) if came.path == left.path else ""
        return _Route(left.path, "" if came.in_new_file else left.chapter, came.path, to_chapter)

    entries = {index: edit for index, edit in enumerate(edits) if edit.block.what == ENTRY}
    routes = {index: route(index, index) for index, edit in entries.items() if edit.is_move and not edit.is_unwatched}
    gone = {index: edit for index, edit in entries.items() if not edit.new and not edit.is_unwatched}
    come = {index: edit for index, edit in entries.items() if not edit.old and not edit.block.is_generated}
    for one, other in [*_equal(gone, come)]:
        routes[one] = routes[other] = route(one, other)
        del gone[one], come[other]
    for index, pointed in [*_pointers(come, {*routes.values()}, files, chapter_at)]:
        routes[index] = pointed
        del come[index]
    for one, other in _reworded(gone, come):
        routes[one] = routes[other] = replace(route(one, other), reworded=edits[one].id)
    return _with_surroundings(edits, routes)


def _equal(gone: Mapping[int, DirectEdit], come: Mapping[int, DirectEdit]) -> Iterator[tuple[int, int]]:
    """Text that stands in several places is taken to have gone where the text around it went."""
    went: dict[str, list[int]] = defaultdict(list)
    came: dict[str, dict[tuple[str, str], deque[int]]] = defaultdict(lambda: defaultdict(deque))
    for index, edit in gone.items():
        went[travel_key(edit.block)].append(index)
    for index, edit in sorted(come.items(), key=lambda pair: pair[1].is_unwatched):
        came[travel_key(edit.block)][edit.path, edit.block.section].append(index)

    def ways(edit: DirectEdit, path: str, section: str) -> list[tuple[str, ...]]:
        return [(edit.path, edit.block.section, path, section), (edit.path, edit.chapter, path), (edit.path, path)]

    def weighed(key: str) -> list[tuple[int, tuple[str, str]]]:
        """A line that stands all over is looked for under its own heading, and in a few other places."""
        by_section = defaultdict(list)
        for place in came[key]:
            by_section[place[1]].append(place)
        first = [*came[key]][:_MOST_PLACES]
        places = {one: dict.fromkeys((*by_section[gone[one].block.section], *first)) for one in went[key]}
        return [(one, place) for one, some in places.items() for place in some]

    candidates = {key: weighed(key) for key in went}
    sure = (pairs[0] for pairs in candidates.values() if len(pairs) == 1)
    votes = Counter(way for one, place in sure for way in ways(gone[one], *place))
    for key, pairs in candidates.items():
        paired = set()
        for one, place in sorted(pairs, key=lambda pair: [-votes[way] for way in ways(gone[pair[0]], *pair[1])]):
            if one not in paired and came[key][place]:
                paired.add(one)
                yield one, came[key][place].popleft()


def _pointers(
    come: Mapping[int, DirectEdit], routes: set[_Route], files: Mapping[str, bytes], chapter_at: _ChapterAt
) -> Iterator[tuple[int, _Route]]:
    """New entries that lead to where one move went. One that serves several moves stays an edit of its own."""
    for source in sorted({route.source for route in routes}):
        named: dict[int, set[str]] = defaultdict(set)
        for pointer in pointers_in(parse_document(source, files[source]), source):
            named[pointer.line].update(pointer.places)
        for index, edit in ((index, edit) for index, edit in come.items() if edit.path == source):
            places = {place for offset in range(len(edit.block.lines)) for place in named[edit.block.line + offset]}
            served = [route for route in routes if route.source == source and route.to in places - {source}]
            if len(served) > 1 and len({route.to for route in served}) == 1:
                served = [route for route in served if route.chapter == chapter_at(source, edit.block.line)]
            if len(served) == 1:
                yield index, served[0]


def _reworded(gone: Mapping[int, DirectEdit], come: Mapping[int, DirectEdit]) -> Iterator[tuple[int, int]]:
    left, arrived = list(gone), list(come)
    old, new = ([edit.block.text for edit in side.values()] for side in (gone, come))
    pairs = ((left[one], arrived[other]) for one, other in rewordings(old, new, _LEAST_SHARED).items())
    return ((one, other) for one, other in pairs if gone[one].path != come[other].path)


def _with_surroundings(edits: Sequence[DirectEdit], routes: _Routes) -> _Routes:
    """Headings, front matter, comments and rules go with the entries beside them."""
    sides: dict[tuple[str, bool], list[tuple[Block, int]]] = defaultdict(list)
    for index, edit in enumerate(edits):
        if edit.old and (edit.is_move or not edit.new) and not (edit.is_unwatched or edit.is_file):
            sides[edit.path, False].append((edit.old, index))
        if edit.new and (edit.is_move or not edit.old) and not edit.is_file:
            sides[edit.path, True].append((edit.new, index))
    keys = {side: {travel_key(block) for block, _ in blocks} for side, blocks in sides.items()}
    found = dict(routes)
    for (path, is_arrival), blocks in sides.items():
        for run in _runs(sorted(blocks, key=lambda pair: pair[0].line)):
            for place, (block, index) in enumerate(run):
                near = (routes.get(other) for other in _beside(run, place)) if block.what != ENTRY else ()
                own = [route for route in near if route and path == (route.to if is_arrival else route.source)]
                if not (route := min(own, key=lambda route: bool(route.reworded), default=None)):
                    continue
                is_frame = block.what == "heading" or (block.what == "front matter" and edits[index].in_new_file)
                other_end = keys[route.source if is_arrival else route.to, not is_arrival]
                is_carried = travel_key(block) in other_end or not _WORD.search(block.text)
                if (is_frame or is_carried) and (route.source == route.to or not edits[index].is_move):
                    found.setdefault(index, route)
    return found


def _runs(blocks: Sequence[tuple[Block, int]]) -> list[list[tuple[Block, int]]]:
    """Those with nothing that stayed between them."""
    runs = [list(blocks[:1])]
    for (above, _), (block, index) in pairwise(blocks):
        if above.line + len(above.lines) + len(block.gap) != block.line:
            runs.append([])
        runs[-1].append((block, index))
    return runs


def _beside(run: Sequence[tuple[Block, int]], place: int) -> Iterator[int]:
    """The edits that a block may belong with, nearest first: for a heading, those of its section."""
    block = run[place][0]
    if block.what in ("heading", "front matter"):
        for below in range(place + 1, len(run)):
            if 0 < heading_level(run[below][0]) <= heading_level(block):
                return
            yield run[below][1]
    else:
        near = range(max(place - _REACH, 0), min(place + _REACH + 1, len(run)))
        yield from (run[other][1] for other in sorted(near, key=lambda other: abs(other - place)))
