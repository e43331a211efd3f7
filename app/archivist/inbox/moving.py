"""Moving an entry, a section or some blocks to another file or section, as one proposal."""

import posixpath
from pathlib import Path

from archivist.audit.subject import Subject
from archivist.audit.vetting import Vetting, vet
from archivist.base.errors import BadInputError, NotFoundError, OutdatedError
from archivist.compare.display import quote
from archivist.inbox.proposals import mark_of
from archivist.inbox.reviews import costs_of
from archivist.memory import lesson_file
from archivist.memory.document import Document, Entry, EntryKind
from archivist.memory.kinds import SKILL_FILE, FileKind, kind_of
from archivist.memory.paths import existing_spelling, real_path
from archivist.review.addition import find_place
from archivist.review.aim import Targets, at_entry, at_source
from archivist.review.decisions import parts_of
from archivist.review.draft import Destination, Draft, Kind
from archivist.review.entry_links import Relocation, Route
from archivist.review.locate import find_entry
from archivist.review.moves import draft_move
from archivist.review.plan import Edit, Reader
from archivist.review.plan_losses import Cost
from archivist.review.preview import Preview, preview
from archivist.review.sections import draft_section, planned_files, skill_fields
from archivist.review.spans import Span, blocks_between, heading_above, section_of


def _existing(read: Reader, path: str) -> Document:
    document = read(existing_spelling(read.root, real_path(read.root, path)))
    if document.data is None:
        raise NotFoundError(f"{document.path} does not exist.", "Give its path from the root of the repo.")
    return document


def _changed(document: Document, line: int) -> OutdatedError:
    return OutdatedError(f"Line {line} of {document.path} has changed since you saw it.", "Choose again.")


def span_at(read: Reader, path: str, line: int, mark: str | None = None) -> Span | None:
    """The section, code block or table that starts here. None where there is an entry that moves as one."""
    document = _existing(read, path)
    heading, entry = heading_above(document, line), document.entry_at(line)
    if heading and line <= heading.end_line:
        span, text = section_of(document, heading), heading.title
    elif entry and entry.kind is EntryKind.CODE and not (entry.depth or entry.quoted):
        span, text = blocks_between(document, line, line), entry.text
    elif not entry and any(row and row.group <= line for row in map(document.entry_at, (line + 1, line + 2))):
        span, text = blocks_between(document, line, line), ""  # The head of a table.
    else:
        return None
    if mark not in (None, mark_of(text)):
        raise _changed(document, line)
    return span


def span_between(read: Reader, path: str, line: int, end_line: int) -> Span:
    document = _existing(read, path)
    for heading in (heading for heading in document.headings if line <= heading.line <= end_line):
        raise BadInputError(
            f"Line {heading.line} of {document.path} is a heading.", "Give that line alone to move its section."
        )
    return blocks_between(document, line, end_line)


def plan_span_move(
    read: Reader, span: Span, to: str, section: str = "", pointer: str = "", description: str = "", reason: str = ""
) -> Draft:
    """The draft to propose, which is refused now if it could not be accepted now. Nothing is written."""
    folder, name = posixpath.split(to.strip())
    fields = skill_fields(posixpath.basename(folder), description or span.title) if name == SKILL_FILE else ()
    draft = draft_section(read, span, Destination(to, section, fields), pointer=pointer, reason=reason)
    target = read(draft.transfer.to[0].path)
    if description and not (fields and target.data is None):
        raise BadInputError(f"{target.path} is not a new skill, so it takes no description.", "Leave that out.")
    if target is span.document and not section:
        raise BadInputError(f"{quote(span.title)} is already in {span.path}.", "Name another file, or a section.")
    planned_files(read, draft)
    return draft


def entry_at(read: Reader, path: str, line: int, mark: str | None = None) -> tuple[Document, Entry]:
    """The entry on this line. With a `mark`, it must still be the one that a page showed there."""
    document = _existing(read, path)
    entry = next((entry for entry in document.entries if entry.line <= line <= entry.end_line), None)
    if mark is not None and (entry is None or mark_of(entry.text) != mark):
        raise _changed(document, line)
    if entry is None:
        raise NotFoundError(
            f"There is no entry on line {line} of {document.path}.", "`archivist entries` lists each with its line."
        )
    return document, entry


def plan_move(
    root: Path,
    path: str,
    line: int,
    to: str,
    section: str = "",
    text: str = "",
    reason: str = "",
    *,
    mark: str | None = None,
) -> Draft:
    """The draft to propose. Nothing is written."""
    read = Reader(root)
    source, entry = entry_at(read, path, line, mark)
    if at_origin := at_source(Targets(read), source, [at_entry(source, Draft(Kind.DEL), entry)]):
        source = read(at_origin.path)
        entry = find_entry(source, at_origin)

    def relink(target: str, part: str) -> str:
        return Relocation(Route(root, source, target), entry).relinked(part)

    draft = draft_move(read, source, entry, to, section, text, reason, relink)
    if _is_undated_decision(read(draft.path), draft):
        dated = f"{lesson_file.today()}: {text.strip() or entry.text}"
        return draft_move(read, source, entry, to, section, dated, reason, relink)
    return draft


def _is_undated_decision(target: Document, draft: Draft) -> bool:
    if kind_of(target.path) is not FileKind.MEMORY or lesson_file.DECIDED_ON.match(draft.new):
        return False
    place = find_place(target, draft)
    return place.kind is not EntryKind.ROW and lesson_file.standard_section(place.section) == lesson_file.DECISIONS


def preview_move(root: Path, subject: Subject, draft: Draft) -> tuple[Preview, Vetting, tuple[Cost, ...]]:
    read = Reader(root)
    shown = preview(read, [Edit(part) for part in parts_of(draft)])
    return shown, vet(subject, read, draft), costs_of(subject, read, draft) if shown.diffs else ()
