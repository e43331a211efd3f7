"""Where new entries go, and in what style."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, pairwise, repeat, takewhile

from archivist.base.errors import RefusedError
from archivist.compare.display import quote
from archivist.memory.document import Document, Entry, EntryKind, Heading, Protection
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.protection import is_person_heading
from archivist.review.children import shapes_of
from archivist.review.draft import Draft
from archivist.review.locate import CHECKBOX, entries_under, find_heading, headings_named, similar_entries
from archivist.review.passages import indented, laid_out, shapes_in, starts_with_code
from archivist.review.splice import Shape, Splice
from archivist.review.wording import check_one_line, checked_text

# A lead-in like these inverts the bullets under it, so a new rule is better off in another list.
_NEGATIVE_LEAD_IN = re.compile(
    r"\W*(?:.*\b(?:don['’]?ts?|do not|never|avoid|bad|forbidden)|.*(?:不要|禁止|避免))\W*$", re.I
)
_HORIZONTAL_RULE = re.compile(r"(?:[-*_] *){3,}")
_LONE_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w:-]*)(?:\s[^<>]*)?(?<!/)>")


@dataclass(frozen=True)
class Place:
    index: int  # New lines go before `lines[index]`.
    section: str
    follows: Entry | None = None  # The last item or row of the list or table that is joined.
    heading: Heading | None = None
    new_level: int = 0  # The level of the heading, if that is yet to be written.
    carried: tuple[str, ...] = ()  # The lines to nest under the new entry.

    @property
    def creates_section(self) -> bool:
        return self.new_level > 0

    @property
    def kind(self) -> EntryKind:
        return self.follows.kind if self.follows else EntryKind.ITEM


def find_place(document: Document, draft: Draft) -> Place:
    place = _place_for(document, draft)
    if not (draft.is_move and draft.carried):
        return place
    if place.kind is not EntryKind.ITEM:
        raise RefusedError(f"A table row cannot hold the lines under {quote(draft.new)}.", "Move it to a list.")
    # Text that is there already is not added again, which would leave its children with nowhere to go.
    for twin in [] if place.creates_section else similar_entries(document, checked_text(draft.new, place.kind)):
        if not twin.depth and (twin.heading is place.heading or not draft.section):
            raise RefusedError(
                f"Line {twin.line} of {document.path} already says {quote(twin.text)}, so the lines under the moved "
                "entry would be lost.",
                "Delete one of the two, or reword the one that moves.",
            )
    return replace(place, carried=draft.carried)


def _place_for(document: Document, draft: Draft) -> Place:
    heading = find_heading(document, draft)
    if heading is None and draft.section:
        return _new_section(document, draft.section)
    entries = entries_under(document, heading) if heading else document.entries
    wanted = [EntryKind.ROW, EntryKind.ITEM] if draft.new.lstrip().startswith("|") else [EntryKind.ITEM]
    for kind in wanted:
        if last := _last_of_list(document, entries, kind):
            return Place(last.block_end, last.section, last, last.heading)
    heading = heading or (document.headings[-1] if document.headings else None)
    return Place(_end_of_section(document, heading), heading.title if heading else "", heading=heading)


def _new_section(document: Document, name: str) -> Place:
    """At the end of the file or, for `Parent > Child`, at the end of that parent."""
    check_one_line(name)
    path, _, title = name.replace(" › ", " > ").rpartition(" > ")
    parents = headings_named(document, path)
    if len(parents) != 1 or parents[0].level == 6:
        return Place(document.body_end, name, new_level=section_level(document))
    parent = parents[0]
    below = (heading for heading in document.headings if heading.line > parent.line)
    last = [parent, *takewhile(lambda heading: heading.level > parent.level, below)][-1]
    return Place(_end_of_section(document, last), title, heading=last, new_level=parent.level + 1)


def _last_of_list(document: Document, entries: Sequence[Entry], kind: EntryKind) -> Entry | None:
    """The last member of the last list that is a fit home."""
    ends = {entry.group: entry for entry in entries if entry.kind is kind and not entry.depth and not entry.quoted}
    lead_ins = {
        below.group: above.text
        for above, below in pairwise(entries)
        if above.kind is EntryKind.PARAGRAPH and below.block_line == below.group
    }

    def fitness(last: Entry) -> tuple[bool, bool, int]:
        lead_in = lead_ins.get(last.group, "")
        return last.protection is None, not (len(lead_in) < 200 and _NEGATIVE_LEAD_IN.match(lead_in)), last.line

    best = max(ends.values(), key=fitness, default=None)
    if (
        best
        and best.protection is Protection.GENERATED
        and not (best.heading and document.region_at(best.heading.line))
    ):
        return None  # The section is the person's own, so a new list can go beside the generated one.
    return best


def _end_of_section(document: Document, heading: Heading | None) -> int:
    """After the section's own text, and before a closing rule or the generated block that holds the next heading."""
    first = heading.end_line if heading else document.front_matter_lines
    following = next((other for other in document.headings if other.line > first), None)
    end = following.line - 1 if following else document.body_end
    if following and (region := document.region_at(following.line)) and region.line > first:
        end = region.line - 1
    while end > first and _is_trailer(document.lines[end - 1].strip(), document.lines[first:end]):
        end -= 1
    has_blank = end < document.body_end and not document.lines[end].strip()
    return end + has_blank


def _is_trailer(line: str, section: Sequence[str]) -> bool:
    """A blank, a rule, or a tag that opens the next part or closes one that began above the section."""
    if tag := _LONE_TAG.fullmatch(line):
        return not (tag["closes"] and any(f"<{tag['name']}" in other for other in section))
    return not line or bool(_HORIZONTAL_RULE.fullmatch(line))


def add(document: Document, place: Place, texts: Sequence[str], deleted: Collection[Entry] = ()) -> Splice:
    """A text that starts with a code block is no list item, and stands after those that are."""
    items = [text for text in texts if not starts_with_code(text)]
    if place.follows:
        splice = _join(document, place, place.follows, items, deleted)
        model = Shape.of(place.follows)
    else:
        model = Shape(EntryKind.ITEM, "", place.section, 0, _protection_at(document, place))
        splice = _start_list(document, place, items, model)
    for block in filter(starts_with_code, texts):
        gap = ("",) if splice.lines and splice.lines[-1] else ()
        splice = replace(
            splice,
            lines=(*splice.lines, *gap, *block.split("\n")),
            yields=(*splice.yields, *shapes_in(block, model._replace(kind=EntryKind.CODE))),
            blank_above=splice.blank_above or not items,
            blank_below=True,
        )
    return splice


def _protection_at(document: Document, place: Place) -> Protection | None:
    if place.creates_section and kind_of(document.path) is FileKind.THOUGHTS and is_person_heading(place.section):
        return Protection.PERSON
    return region.protection if place.heading and (region := document.region_at(place.heading.line)) else None


def _start_list(document: Document, place: Place, texts: Sequence[str], model: Shape) -> Splice:
    bullets = Counter(
        entry.marker for entry in document.entries if entry.kind is EntryKind.ITEM and len(entry.marker) == 1
    )
    bullet = bullets.most_common(1)[0][0] if bullets else "-"
    lines = [line for text in texts for line in (*laid_out(text, f"{bullet} "), *indented(place.carried, f"{bullet} "))]
    if place.creates_section:
        lines = [f"{'#' * place.new_level} {place.section}", "", *lines]
    shapes = _shapes(place, texts, model)
    headings = (place.section,) if place.creates_section else ()
    return Splice(place.index, place.index, tuple(lines), shapes, headings, blank_above=True, blank_below=True)


def _shapes(place: Place, texts: Sequence[str], model: Shape) -> tuple[Shape, ...]:
    return tuple(shape for text in texts for shape in (*shapes_in(text, model), *shapes_of(place.carried, model)))


def title_for_new_file(path: str) -> Splice:
    title = posixpath.basename(path)
    return Splice(0, 0, (f"# {title}",), headings=(title,), blank_below=True)


@lru_cache(maxsize=32)
def section_level(document: Document) -> int:
    """The level of the file's main sections, which is not that of a lone title."""
    levels = Counter(heading.level for heading in document.headings)
    if levels[1] == 1 and document.headings[0].level == 1:
        del levels[1]
    return min(levels, default=2)


def _join(document: Document, place: Place, last: Entry, texts: Sequence[str], deleted: Collection[Entry]) -> Splice:
    members = [
        entry
        for entry in entries_under(document, last.heading)
        if entry.group == last.group and entry.kind is last.kind and not entry.depth
    ]
    prefix = document.lines[last.line - 1][: last.column] if last.line == last.block_line else f"{last.marker} "
    is_loose = len(members) > 1 and not document.lines[last.block_line - 2].strip()
    if all(CHECKBOX.match(member.text) for member in members):
        texts = [text if CHECKBOX.match(text) else f"[ ] {text}" for text in texts]
    lines: list[str] = []
    for marker, text in zip(_next_markers(members, deleted), texts, strict=False):
        if is_loose and lines:
            lines.append("")
        lead = prefix.replace(last.marker, marker, 1)
        lines += [*laid_out(text, lead), *indented(place.carried, lead)]
    shapes = _shapes(place, texts, Shape.of(last))
    return Splice(place.index, place.index, tuple(lines), shapes, blank_above=is_loose)


def _next_markers(members: Sequence[Entry], deleted: Collection[Entry]) -> Iterator[str]:
    """The list's bullet or its one repeated number, or else the numbers after the last that stays."""
    marker = members[-1].marker
    digits = marker[:-1]
    if not digits or (len(members) > 1 and members[-2].marker == marker):
        return repeat(marker)
    staying = next((member for member in reversed(members) if member not in deleted), None)
    first = int(staying.marker[:-1]) + 1 if staying else int(members[0].marker[:-1])
    width = len(digits) if digits.startswith("0") else 0
    return (str(number).zfill(width) + marker[-1] for number in count(first))
