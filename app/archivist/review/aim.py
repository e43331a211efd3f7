"""Settling, when a proposal arrives, which file and entry it means."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from archivist.base.config import load_settings
from archivist.base.errors import ArchivistError
from archivist.compare.secrets import mask
from archivist.memory.discovery import MemoryFile, discover
from archivist.memory.document import Document, Entry, EntryKind, Heading
from archivist.memory.generators import main_source
from archivist.memory.kinds import INSTRUCTION_KINDS, SOURCE_FOLDERS, FileKind, is_personal
from archivist.memory.paths import existing_spelling, real_path
from archivist.review import locate
from archivist.review.draft import Draft, Kind, digest
from archivist.review.grammar import unquote
from archivist.review.locate import as_block_edits, entries_holding
from archivist.review.passages import starts_with_code, unfenced, with_nested
from archivist.review.plan import Reader, is_already_reworded
from archivist.review.sources import for_source

DEFAULT_FILE = "AGENTS.md"
_IN_BACKTICKS = re.compile(r"`[^`]+`")
_HAS_CHECKBOX = re.compile(rf"(?:{locate.BULLET.pattern})?{locate.CHECKBOX.pattern}")


@dataclass
class Targets:
    """A repo's files as targets for proposals. It walks the repo only when AGENTS.md does not settle the matter."""

    read: Reader

    @cached_property
    def files(self) -> tuple[MemoryFile, ...]:
        return discover(self.read.root, with_on_demand=False).files

    @cached_property
    def instruction_files(self) -> list[str]:
        """The team's instruction files, as opposed to one person's."""
        return [file.path for file in self.files if file.kind in INSTRUCTION_KINDS and not is_personal(file.path)]

    @cached_property
    def default(self) -> str:
        """AGENTS.md, unless it is missing and the repo has just one instruction file, or just one at its root."""
        root = self.read.root
        if configured := load_settings(root).default_file:
            return configured
        agents = existing_spelling(root, DEFAULT_FILE)
        if (root / agents).exists() or (root / agents).is_symlink():
            return agents
        at_root = [path for path in self.instruction_files if "/" not in path and path.lower().endswith(".md")]
        sources = (file.document for file in self.files if file.kind is FileKind.SOURCE)
        main = main_source([source for source in sources if source.path.startswith(SOURCE_FOLDERS)])
        sole = (paths[0] for paths in (self.instruction_files, at_root) if len(paths) == 1)
        return next(sole, main.path if main else DEFAULT_FILE)


def aim(targets: Targets, readings: Sequence[Draft]) -> Draft:
    """The reading that fits the files, pinned to its place. One that fits nothing is returned unpinned."""
    first = readings[0]
    if first.is_rearrangement or (first.kind is Kind.UNREADABLE and len(readings) == 1):
        return first.masked()
    path = readings[-1].path or targets.default
    with suppress(ArchivistError):
        path = real_path(targets.read.root, existing_spelling(targets.read.root, real_path(targets.read.root, path)))
        document = targets.read(path)
        if first.is_front_matter:
            return replace(first, path=path, line=1).masked()
        if redirected := at_source(targets, document, readings):
            return redirected
        if readings[-1].kind is Kind.ADD:
            return _aim_addition(document, readings).masked()
        if found := next(_located(document, readings), None):
            return found.masked()
        if done := next((draft for draft in readings if is_already_reworded(document, draft)), None):
            return replace(done, path=path).masked()
        if len(lines := list(_code_lines(document, readings))) == 1:
            return lines[0].masked()
        # The longest quote that the file holds shows which arrow was meant, though it is no whole entry.
        first = max(readings, key=lambda draft: len(draft.old) if entries_holding(document, draft.old) else 0)
        if not first.path and not any(_might_mean(document, draft) for draft in readings):
            others = (file.document for file in targets.files if file.path != path and not file.origin)
            elsewhere = [draft for other in others for draft in list(_located(other, readings))[:1]]
            if len(elsewhere) == 1:
                return elsewhere[0].masked()
    return replace(first, path=path).masked()


def at_source(targets: Targets, document: Document, readings: Sequence[Draft]) -> Draft | None:
    """The draft aimed at the source, if a generator writes `document` and the source can be told."""
    origin = targets.read.generators.origin_of(document)
    moved = for_source(document, origin, readings) if origin else []
    # Links can make one generator's source another's output.
    is_own = moved and not targets.read.generators.origin_of(targets.read(moved[0].path))
    return aim(targets, moved) if is_own else None


def _might_mean(document: Document, draft: Draft) -> bool:
    """Whether the draft looks like a late one for this file, which must not be sent to a copy in another."""
    has_section = bool(locate.headings_named(document, draft.section))
    return has_section or bool(locate.equal_entries(document, draft.old, forgiving=True))


def _aim_addition(document: Document, readings: Sequence[Draft]) -> Draft:
    """The first arrow ends the section's name, unless another reading names a heading of the file."""
    draft = next((draft for draft in readings if locate.headings_named(document, draft.section)), readings[0])
    if draft.kind is Kind.UNREADABLE:
        return draft
    with suppress(ArchivistError):
        if heading := locate.find_heading(document, draft):
            return at_heading(document, draft, heading)
    return replace(draft, path=document.path)


def _located(document: Document, readings: Sequence[Draft]) -> Iterator[Draft]:
    """The readings whose old text is an entry. Of two that are, the one that `#N` points at comes first."""
    found = []
    for draft in readings:
        with suppress(ArchivistError):
            if locate.equal_entries(document, draft.old, forgiving=True):
                found.append((draft, locate.find_entry(document, draft)))
    for draft, entry in sorted(found, key=lambda pair: locate.ordinal_of(document, pair[1]) != pair[0].ordinal):
        if "\n" in draft.new and locate.loose((whole := with_nested(document, entry)).text) == locate.loose(draft.new):
            entry = whole  # The lines that it would add are there already.
        yield at_entry(document, replace(draft, new=_as_meant(draft, entry)), entry)


def _code_lines(document: Document, readings: Sequence[Draft]) -> Iterator[Draft]:
    for reading in readings:
        named = locate.headings_named(document, reading.section)
        entries = locate.within(named, list(document.entries)) if named else document.entries
        yield from (at_entry(document, draft, entry) for draft, entry in as_block_edits(entries, reading))


def _as_meant(draft: Draft, entry: Entry) -> str:
    """The new text, less the quotes that the model put around both texts, plus the checkbox it left off both."""
    new = draft.new
    if entry.kind is EntryKind.CODE and not starts_with_code(entry.text):
        new = unfenced(new)
    if unquote(draft.old) != draft.old.strip() and unquote(entry.text) == entry.text:
        new = unquote(new)
    elif _IN_BACKTICKS.fullmatch(draft.old) and _IN_BACKTICKS.fullmatch(new) and "`" not in entry.text:
        new = new.strip("`")
    box = locate.CHECKBOX.match(entry.text)
    if box and new and not any(_HAS_CHECKBOX.match(text) for text in (draft.old, new)):
        new = box[0] + new
    return new


def revision_of(read: Reader, draft: Draft) -> str:
    """Names what a person is shown. It changes when the draft comes to mean other lines."""
    if draft.pin is None and draft.old and not draft.is_front_matter:
        with suppress(ArchivistError):
            document = read(draft.path)
            draft = at_entry(document, draft, locate.find_entry(document, draft))
    return digest(draft.to_json())


def at_entry(document: Document, draft: Draft, entry: Entry) -> Draft:
    return replace(
        draft,
        path=document.path,
        section=mask(entry.section),
        old=mask(entry.text),
        line=entry.line,
        ordinal=locate.ordinal_of(document, entry),
        pin=locate.pin_entry(document, entry),
    )


def at_heading(document: Document, draft: Draft, heading: Heading) -> Draft:
    if not heading.title:
        return replace(draft, path=document.path, section="", line=None, pin=None)
    pin = locate.pin_heading(document, heading)
    return replace(draft, path=document.path, section=mask(heading.title), line=heading.line, pin=pin)
