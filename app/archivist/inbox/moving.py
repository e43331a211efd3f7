"""Moving an entry to another file or section, as one proposal."""

from pathlib import Path

from archivist.audit.subject import Subject
from archivist.audit.vetting import Vetting, vet
from archivist.base.errors import NotFoundError, OutdatedError
from archivist.inbox.proposals import mark_of
from archivist.memory import lesson_file
from archivist.memory.document import Document, Entry, EntryKind
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.paths import existing_spelling, real_path
from archivist.review.addition import find_place
from archivist.review.aim import Targets, at_entry, at_source
from archivist.review.draft import Draft, Kind
from archivist.review.entry_links import Relocation, Route
from archivist.review.locate import find_entry
from archivist.review.moves import draft_move, halves
from archivist.review.plan import Edit, Reader
from archivist.review.preview import Preview, preview


def entry_at(read: Reader, path: str, line: int, mark: str | None = None) -> tuple[Document, Entry]:
    """The entry on this line. With a `mark`, it must still be the one that a page showed there."""
    document = read(existing_spelling(read.root, real_path(read.root, path)))
    if document.data is None:
        raise NotFoundError(f"{document.path} does not exist.", "Give its path from the root of the repo.")
    entry = next((entry for entry in document.entries if entry.line <= line <= entry.end_line), None)
    if mark is not None and (entry is None or mark_of(entry.text) != mark):
        raise OutdatedError(f"Line {line} of {document.path} has changed since you saw it.", "Choose again.")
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


def preview_move(root: Path, subject: Subject, draft: Draft) -> tuple[Preview, Vetting]:
    read = Reader(root)
    return preview(read, [Edit(half) for half in halves(draft)]), vet(subject, read, draft)
