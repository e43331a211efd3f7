"""A move: an ADD whose `other` is the entry that goes. Its two halves are only ever planned together."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from archivist.base.errors import ArchivistError, BadInputError, RefusedError
from archivist.compare.display import quote
from archivist.memory.document import Document, Entry, EntryKind
from archivist.review.addition import Place, find_place
from archivist.review.aim import Targets, aim, at_entry
from archivist.review.children import lines_under
from archivist.review.draft import Draft, Kind, Pin, check_length, digest
from archivist.review.grammar import section_name
from archivist.review.locate import find_entry, headings_named, loose
from archivist.review.plan import Edit, Reader, plan_edits

MOVE_TAG = "[MOVE]"
_DATED = re.compile(r"\W*\d{4}-\d\d-\d\d")

Relink = Callable[[str, str], str]  # From a file and a part of the entry to that part as it must read there.


def draft_move(
    read: Reader, source: Document, entry: Entry, path: str, section: str, text: str, reason: str, relink: Relink
) -> Draft:
    """The move of `entry` to `path`, which is refused now if it could not be accepted now."""
    if entry.kind is EntryKind.CODE:
        raise RefusedError(f"{quote(entry.text)} is a code block in a list or a quote.", "Move what holds it.")
    if not path.strip():
        raise BadInputError("No file is given to move it to.", "Name one, such as AGENTS.md.")
    check_length(reason, "The reason")
    going = at_entry(source, Draft(Kind.DEL), entry)
    plan_edits(read, [Edit(going)])  # A protected entry is refused as such, wherever it was to go.
    target = read(aim(Targets(read), [Draft(Kind.ADD, path.strip())]).path)
    section = section_name(section) or _section_like(entry, target)
    text, lines = text.strip() or entry.text, lines_under(source, entry)
    carried = tuple(relink(target.path, "\n".join(lines)).split("\n")) if lines else ()
    draft = Draft(Kind.ADD, target.path, section, new=relink(target.path, text), reason=reason.strip())
    draft = replace(draft, other=going if carried == lines else replace(going, carried=lines), carried=carried)
    plan_edits(read, [Edit(half) for half in halves(draft)])
    place = find_place(target, draft)
    if target is source and not entry.depth and not place.creates_section and place.heading is entry.heading:
        raise BadInputError(f"{quote(entry.text)} is already in {address(going)}.", "Name another file or section.")
    if entry.kind is EntryKind.ROW and place.kind is not EntryKind.ROW and text == entry.text:
        raise RefusedError(
            f"{quote(entry.text)} is a table row, and {address(draft)} has no table.", "Reword it as a sentence."
        )
    return aim(Targets(read), [draft])


def _section_like(entry: Entry, target: Document) -> str:
    """An entry keeps its heading, unless that is only its file's title or the day on which it was noted."""
    heading = entry.heading
    if heading is None:
        return ""
    is_topic = heading.level > 1 and not _DATED.match(heading.title)
    return heading.title if is_topic or headings_named(target, heading.title) else ""


def halves(move: Draft) -> list[Draft]:
    """The addition and the deletion, which is outdated unless the lines that it takes are the ones carried."""
    assert move.other is not None
    children = digest("\n".join(line.strip() for line in move.other.carried or move.carried))
    pin = replace(move.other.pin or Pin(()), children=children)
    return [move, replace(move.other, kind=Kind.DEL, new="", pin=pin)]


def check_apart(read: Reader, edits: Sequence[Edit]) -> None:
    """Refuse a move that another edit of the same change would double, undo or rob of its children."""
    for index, move in enumerate(edits):
        if move.draft.is_move:
            for other in (*edits[:index], *edits[index + 2 :]):
                if _interferes(read, move.draft, other.draft):
                    raise RefusedError(
                        f"{move.label or 'It'} moves {quote(move.draft.new)}, and "
                        f"{other.label.lower() or 'another'} touches the same lines.",
                        "Decide them one at a time.",
                    )


def _interferes(read: Reader, move: Draft, other: Draft) -> bool:
    going = halves(move)[1]
    with suppress(ArchivistError):  # Planning reports it, with the others.
        if other.kind is Kind.DEL:
            if other.path != going.path:
                return False
            first, second = (find_entry(read(going.path), draft) for draft in (going, other))
            return first.line <= second.block_end and second.line <= first.block_end
        if move.carried and other.path == move.path:
            target = read(move.path)
            is_twin = loose(other.new) == loose(move.new)
            return is_twin or (other.kind is Kind.ADD and _collide(find_place(target, move), find_place(target, other)))
    return False


def _collide(place: Place, other: Place) -> bool:
    """An entry with children is spliced in alone, so it cannot share a new heading or a list's next number."""
    is_same = (place.index, place.section.casefold()) == (other.index, other.section.casefold())
    return is_same and (place.creates_section or bool(place.follows and len(place.follows.marker) > 1))


def address(draft: Draft) -> str:
    return " > ".join(filter(None, (draft.path, draft.section)))


def describe_move(move: Draft) -> str:
    going = halves(move)[1]
    ends = (address(going), address(move)) if going.path == move.path else (going.path, move.path)
    reworded = f", as {quote(move.new, 50)}" if move.new != going.old else ""
    return f"{quote(going.old, 50)} from {ends[0]} to {ends[1]}{reworded}"


def mirror_line(move: Draft) -> str:
    """For the patch file. Written as an ADD, it would be read back without its other half."""
    return " ".join(f"{MOVE_TAG} {address(halves(move)[1])} → {address(move)}: {move.new}".split())
