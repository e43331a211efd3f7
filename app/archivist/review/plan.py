"""From accepted drafts to the bytes that each file must get. Planning reads and never writes."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from archivist.base.encoding import read_bytes
from archivist.base.errors import AmbiguousError, ArchivistError, BadInputError, OutdatedError, RefusedError
from archivist.compare.diff import merge_edits
from archivist.memory import lesson_file
from archivist.memory.document import Document, Entry, EntryKind, Protection, Region
from archivist.memory.generators import Generators, protected
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.lesson_file import SECTIONS, stamp_of, standard_section
from archivist.memory.parse import read_document
from archivist.memory.paths import real_path
from archivist.memory.scopes import rule_home
from archivist.review import addition, removal, rewrite
from archivist.review.authorship import admit_stranger
from archivist.review.draft import Draft, Kind, Plan
from archivist.review.field_edits import front_matter_splice
from archivist.review.locate import equal_entries, find_entry, headings_named, loose, similar_entries, within
from archivist.review.merge_markers import check_no_markers, check_outside_conflicts
from archivist.review.spans import is_filler, not_ours
from archivist.review.splice import Shape, Splice, apply_splices
from archivist.review.wording import checked_text
from archivist.store.changes import FileChange
from archivist.store.guard import permitted_target

T = TypeVar("T")


# What the engine keeps in order in MEMORY.md, whoever changes it: the date, the title and the order of sections.


def opening(path: str) -> Splice:
    """The top of a new file."""
    if path.endswith(".toml"):
        raise RefusedError(f"{path} does not exist, and needs fields.", "Start the file in an editor.")
    if kind_of(path) is not FileKind.MEMORY:
        return addition.title_for_new_file(path)
    title, stamp = lesson_file.TITLE, lesson_file.new_stamp()
    shape = Shape(EntryKind.PARAGRAPH, stamp, title)
    return Splice(0, 0, (f"# {title}", "", stamp), (shape,), (title,), blank_below=True)


def renewal(document: Document, stamp: Entry) -> list[Splice]:
    text = stamp.text.replace(lesson_file.stamp_date(document), lesson_file.today(), 1)
    return [] if text == stamp.text or stamp.protection else [rewrite.reword(document, stamp, text, keep_wrapping=True)]


def section_rank(document: Document, title: str) -> int:
    """Its place among the standard sections. Any other section comes after them."""
    standard = standard_section(title) if kind_of(document.path) is FileKind.MEMORY else None
    return SECTIONS.index(standard) if standard else len(SECTIONS)


def in_order(document: Document, place: addition.Place) -> addition.Place:
    """Moves a new standard section from the end of the file to its turn."""
    if not place.creates_section or place.heading or document.regions:
        return place
    rank = section_rank(document, place.section)
    for heading in document.headings:
        if heading.level == place.new_level and rank < section_rank(document, heading.title) < len(SECTIONS):
            return replace(place, index=heading.line - 1)
    return place


# From accepted drafts to the bytes that each file must get.


@dataclass(frozen=True)
class Edit:
    draft: Draft
    label: str = ""  # How a message names it, such as "Item 2".
    by_person: bool = False  # Typed by the person, who may change their own notes.


@dataclass
class Reader:
    """Reads each file once, so that one plan sees one state of it."""

    root: Path
    documents: dict[str, Document] = field(default_factory=dict)
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)

    def derived(self, derive: Callable[["Reader"], T]) -> T:
        """`derive(self)`, computed once."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        result: T = self._derived[derive]
        return result

    def __call__(self, path: str) -> Document:
        if path not in self.documents:
            real = permitted_target(self.root, path).relative_to(self.root).as_posix()
            self.documents[path] = self.documents.get(real) or self._read(real)
            self.documents[real] = self.documents[path]
        return self.documents[path]

    @cached_property
    def generators(self) -> Generators:
        return Generators(self.root)

    def _read(self, path: str) -> Document:
        document = read_document(self.root, path)
        return protected(document, self.generators.origin_of(document))


@dataclass(frozen=True)
class _Rewrite:
    entry: Entry
    text: str | None  # None for a deletion.
    edit: Edit


@dataclass
class _FilePlan:
    document: Document
    rewrites: dict[int, _Rewrite] = field(default_factory=dict)  # By the entry's line.
    additions: dict[addition.Place, dict[str, str]] = field(default_factory=dict)  # Texts by their loose form.
    sources: list[Document | None] = field(default_factory=list)  # For each addition, the file that it leaves.
    rewords: bool = False
    front_matter: Splice | None = None
    transfers: list[Splice] = field(default_factory=list)


class StalePlanError(OutdatedError):
    """A file has changed since a plan was made from it."""


def state_of_file(read: Reader, path: str) -> str:
    """Empty for a file that does not exist. It need not be one that the engine may write."""
    known = read.documents.get(path)
    data = known.data if known else read_bytes(read.root / real_path(read.root, path), path)
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]


def check_basis(read: Reader, plan: Plan) -> None:
    for path, state in plan.basis:
        if state_of_file(read, path) != state:
            raise StalePlanError(f"{path} has changed since the plan was made.", "Make the plan again.")


def plan_edits(read: Reader, edits: Sequence[Edit]) -> tuple[FileChange, ...]:
    """Locate every entry first; one failure fails them all. An edit that the file already shows changes nothing."""
    planned = plan_splices(read, edits)
    try:
        changes = [
            FileChange(document.path, document.data, apply_splices(document, splices))
            for document, splices in planned.items()
        ]
    except RefusedError as error:
        if any(edit.draft.is_rearrangement for edit in edits):
            raise  # Its parts cannot be planned apart.
        raise _blame(read, edits, error) from None
    return tuple(change for change in changes if change.before != change.after)


def plan_splices(read: Reader, edits: Sequence[Edit]) -> dict[Document, list[Splice]]:
    """The splices for each file that changes, not yet checked against the lines around them."""
    plans: dict[str, _FilePlan] = {}
    failures: list[tuple[Edit, ArchivistError]] = []
    for document, splices in _transfers(read, [edit.draft for edit in edits if edit.draft.is_rearrangement]).items():
        plans[document.path] = _FilePlan(document, transfers=splices)
    # Additions come last, to know which entries are on their way out.
    of_entries = (edit for edit in edits if not edit.draft.is_rearrangement)
    for edit in sorted(of_entries, key=lambda edit: edit.draft.kind is Kind.ADD):
        try:
            if edit.draft.kind is Kind.UNREADABLE:
                raise BadInputError(
                    f"This line cannot be read. {edit.draft.reason}", "Leave it out, reject it, or propose it again."
                )
            if edit.draft.is_bundle:
                raise BadInputError("A change of whole files is accepted or rejected whole.", "It cannot be edited.")
            document = read(edit.draft.path)
            plan = plans.setdefault(document.path, _FilePlan(document))
            if edit.draft.is_front_matter:
                _plan_front_matter(plan, edit)
                continue
            is_note = not edit.by_person and admit_stranger(document, edit.draft)
            admitted = replace(edit, draft=replace(edit.draft, keep_wrapping=True), by_person=True) if is_note else edit
            (_plan_addition if edit.draft.kind is Kind.ADD else _plan_rewrite)(plan, admitted)
            if edit.draft.kind is Kind.ADD:
                plan.sources.append(read(edit.draft.other.path) if edit.draft.other else None)
        except ArchivistError as error:
            failures.append((edit, error))
    if failures:
        raise _combined(failures)
    planned = {plan.document: splices for plan in plans.values() if (splices := _splices(plan))}
    for document, splices in planned.items():
        check_outside_conflicts(document, splices)
    return planned


def _transfers(read: Reader, drafts: Sequence[Draft]) -> dict[Document, list[Splice]]:
    if not drafts:
        return {}
    from archivist.review.transfers import plan_transfers  # Late, since few changes need it.

    for draft in drafts:
        if draft.plan:
            for path in draft.paths:
                read(path)  # So that the bytes which are checked are the ones that are planned on.
            check_basis(read, draft.plan)
    return plan_transfers(read.root, read, [draft for draft in drafts if draft.kind is Kind.SECTION])


def _check_clear_of(document: Document, transfers: Sequence[Splice], others: Sequence[Splice]) -> None:
    taken = {index for splice in transfers for index in range(splice.start, splice.end)}
    shared = (index for splice in others for index in range(splice.start, splice.end) if index in taken)
    if others and (document.data is None or not all(is_filler(document, index + 1) for index in shared)):
        raise RefusedError(
            f"A move and another proposal change the same lines of {document.path}.", "Accept them one at a time."
        )


def _combined(failures: Sequence[tuple[Edit, ArchivistError]]) -> ArchivistError:
    messages = [f"{edit.label}: {error.message}" if edit.label else error.message for edit, error in failures[:10]]
    more = [f"And {len(failures) - 10} more."] if len(failures) > 10 else []
    first = failures[0][1]
    return type(first)("\n".join(messages + more), first.remedy)


def _blame(read: Reader, edits: Sequence[Edit], error: ArchivistError) -> ArchivistError:
    """Name the edit that fails on its own, by halving."""
    if len(edits) == 1:
        return _combined([(edits[0], error)])
    for half in (edits[: len(edits) // 2], edits[len(edits) // 2 :]):
        try:
            plan_edits(read, half)
        except RefusedError as found:
            return found
    return RefusedError(error.message, "Accept them one at a time.")


def _copies(plan: _FilePlan) -> list[Entry]:
    """The entries that give way to a copy under a heading of the same name, so that theirs is a copy too."""
    deletions = ((change.entry, change.edit.draft) for change in plan.rewrites.values() if change.text is None)
    return [
        entry
        for entry, draft in deletions
        if draft.takes_heading or (draft.other and (draft.other.kind, draft.other.section) == (Kind.MOD, entry.section))
    ]


def _splices(plan: _FilePlan) -> list[Splice]:
    document = plan.document
    deleted = {change.entry for change in plan.rewrites.values() if change.text is None}
    sections = [] if plan.additions else removal.remove_sections(document, _copies(plan))
    gone = {index + 1 for splice in sections for index in range(splice.start, splice.end)}
    splices = [plan.front_matter] if plan.front_matter else []
    splices += [*sections, *removal.remove(document, (entry for entry in deleted if entry.line not in gone))]
    for change in plan.rewrites.values():
        if change.text is not None:
            splices.append(rewrite.reword(document, change.entry, change.text, change.edit.draft.keep_wrapping))
    if document.data is None and plan.additions and rule_home(document.path):
        from archivist.review.front_matter import front_matter_for  # Late, since it loads the loaders.

        splices += front_matter_for(document.path, plan.sources)
    if document.data is None and plan.additions and all(place.creates_section for place in plan.additions):
        splices.append(opening(document.path))
    # Where two new sections meet, the deeper one comes first, to stay under its parent.
    ranks = {place: section_rank(document, place.section) for place in plan.additions}
    for place in sorted(plan.additions, key=lambda place: (-place.new_level, ranks[place])):
        splices.append(addition.add(document, place, list(plan.additions[place].values()), deleted))
    if plan.transfers:
        _check_clear_of(document, plan.transfers, splices)
        splices += plan.transfers
    # Dated here, when the change is made, since a proposal may wait for days. An edit of the line itself stands.
    stamp = stamp_of(document) if splices else None
    if (
        stamp
        and stamp.line not in plan.rewrites
        and not any(one.start < stamp.line <= one.end for one in plan.transfers)
    ):
        splices += renewal(document, stamp)
    return splices


def _plan_front_matter(plan: _FilePlan, edit: Edit) -> None:
    if region := plan.document.region_at(1):
        _check_protection(plan.document, region, edit)
    splice = front_matter_splice(plan.document, edit.draft)
    if splice and plan.front_matter not in (None, splice):
        raise RefusedError("It changes the same front matter as another.", "Accept one of them.")
    plan.front_matter = splice or plan.front_matter


def _plan_rewrite(plan: _FilePlan, edit: Edit) -> None:
    document, draft = plan.document, edit.draft
    try:
        entry = find_entry(document, draft)
    except OutdatedError as error:
        if not isinstance(error, AmbiguousError) and is_already_reworded(document, draft):
            return
        raise
    if draft.kind is not Kind.DEL and draft.new == entry.text:
        return
    last = entry.block_end if draft.kind is Kind.DEL else entry.end_line
    for region in document.regions:
        if region.line <= last and entry.line <= region.end_line:
            _check_protection(document, region, edit)
    check_no_markers(document, entry, last)
    text = None if draft.kind is Kind.DEL else checked_text(draft.new, entry.kind, entry.text)
    if text != entry.text:
        earlier = plan.rewrites.get(entry.line)
        # Each command of a code block can have a proposal of its own.
        if (
            text
            and earlier
            and earlier.text
            and entry.kind is EntryKind.CODE
            and (merged := merge_edits(entry.text, earlier.text, text))
        ):
            text = merged
            del plan.rewrites[entry.line]
        change = _Rewrite(entry, text, edit)
        plan.rewords |= text is not None
        if plan.rewords:  # Deletions cannot clash with each other, and a merge can bring thousands.
            _check_no_clash(plan, change)
        plan.rewrites.setdefault(entry.line, change)


def is_already_reworded(document: Document, draft: Draft) -> bool:
    """Whether the section holds the new text, and no longer the old."""
    if not draft.new:
        return False
    old, new = equal_entries(document, draft.old), equal_entries(document, draft.new)
    if named := headings_named(document, draft.section):
        old, new = within(named, old), within(named, new)
    return bool(new) and not old


def _check_no_clash(plan: _FilePlan, change: _Rewrite) -> None:
    for other in plan.rewrites.values():
        disagree = other.entry is change.entry and other.text != change.text
        if disagree or _takes_along(other, change) or _takes_along(change, other):
            raise RefusedError(
                f"It changes the same entry as {other.edit.label.lower() or 'another'}.", "Accept one of them."
            )


def _takes_along(deletion: _Rewrite, rewording: _Rewrite) -> bool:
    if deletion.text is not None or rewording.text is None:
        return False
    return deletion.entry.line <= rewording.entry.line <= deletion.entry.block_end


def _plan_addition(plan: _FilePlan, edit: Edit) -> None:
    document = plan.document
    place = in_order(document, addition.find_place(document, edit.draft))
    is_row = place.follows is not None and place.kind is EntryKind.ROW
    text = checked_text(edit.draft.new, place.kind, place.follows.text if place.follows and is_row else "")
    if place.creates_section:
        checked_text(place.section, EntryKind.PARAGRAPH)
        # Two spellings of one new section make one section.
        twins = (other for other in plan.additions if other.section.casefold() == place.section.casefold())
        place = next((other for other in twins if other == replace(place, section=other.section)), place)
    elif _is_present(plan, place, text, anywhere=not edit.draft.section):
        return
    anchor = place.follows or place.heading
    if region := document.region_at(anchor.line if anchor else len(document.lines) + 1):
        _check_protection(document, region, edit)
    plan.additions.setdefault(place, {}).setdefault(loose(text), text)


def _is_present(plan: _FilePlan, place: addition.Place, text: str, anywhere: bool) -> bool:
    """Whether the section will hold this text anyway. The same words as another item's child mean something else."""
    staying = [entry for entry in similar_entries(plan.document, text) if entry.line not in plan.rewrites]
    staying += [change.entry for change in plan.rewrites.values() if change.text == text]
    return any((anywhere or entry.heading is place.heading) and not entry.depth for entry in staying)


def _check_protection(document: Document, region: Region, edit: Edit) -> None:
    if region.remedy or region.protection is Protection.GENERATED or not edit.by_person:
        raise not_ours(document, region)
