"""A change that the remote has overtaken: both texts of each entry, and the edits that would settle it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher, get_close_matches
from itertools import zip_longest
from pathlib import Path

from archivist.base.errors import ArchivistError
from archivist.features.team.remotes.outbox import Outgoing, read_outgoing
from archivist.memory.document import Document, Entry
from archivist.memory.kinds import is_writable_kind
from archivist.memory.lesson_file import stamp_of
from archivist.memory.parse import parse_document
from archivist.review.aim import Targets, aim, at_entry
from archivist.review.draft import Draft, Kind, digest
from archivist.review.plan import Edit, Reader, plan_edits
from archivist.store.changes import FileChange
from archivist.store.effect import has_same_entries
from archivist.store.ledger import read_ledger

_LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Dispute:
    """One entry that both sides changed. A text is empty where that side removed it."""

    path: str
    theirs: str
    ours: str


@dataclass(frozen=True)
class Conflict:
    disputes: tuple[Dispute, ...] = ()
    drafts: tuple[Draft, ...] = ()  # They make the files, as they are now, read as was decided.
    undisputed: tuple[Draft, ...] = ()  # Those of them that overwrite nothing of the remote's.
    has_choice: bool = True  # False for a change to more than entries, which has to be made again.

    @property
    def digest(self) -> str:
        return digest(repr((self.disputes, [(draft.path, draft.old, draft.new) for draft in self.drafts])))


def read_conflict(root: Path, change_id: int) -> Conflict:
    with read_ledger(root) as ledger:
        (outgoing,) = read_outgoing(ledger, [change_id])
    if outgoing.change.undone_by:
        return Conflict()
    read, disputes, drafts, undisputed = Reader(root), [], [], []
    try:
        for file in outgoing.files:
            for draft, dispute in _edits(read, outgoing, file):
                drafts.append(draft)
                if dispute:
                    disputes.append(dispute)
                else:
                    undisputed.append(draft)
    except ArchivistError:
        return Conflict(has_choice=False)
    has_choice = bool(outgoing.drafts) or all(_is_only_entries(outgoing, file) for file in outgoing.files)
    if not has_choice:
        return Conflict(tuple(disputes), has_choice=False)
    return Conflict(tuple(disputes), tuple(drafts), tuple(undisputed))


def _edits(read: Reader, outgoing: Outgoing, file: FileChange) -> Iterator[tuple[Draft, Dispute | None]]:
    """What is still to do to this file, each with the remote's text that it would overwrite."""
    if not is_writable_kind(file.path):
        return
    document = read(file.path)
    before, after = (_entries(parse_document(file.path, data)) for data in (file.before, file.after))
    now = _entries(document)
    on_remote = list(_pairs(before, now))
    became = {old: new for old, new in on_remote if old}
    brought = {entry.text for entry in after} - {entry.text for entry in before}
    strangers = {new.text: new for old, new in on_remote if new and not old and new.text not in brought}
    arrived = {_key(new) for old, new in on_remote if new and _key(old) != _key(new)}
    for old, new in _pairs(before, after):
        if _key(old) == _key(new):
            continue
        theirs = old and (became[old] or _likest(old, strangers))  # It may have moved.
        ours = new.text if new else ""
        if _key(new) in arrived:
            continue
        if theirs:
            draft = at_entry(document, Draft(Kind.MOD if new else Kind.DEL, new=ours), theirs)
        elif new:
            proposed = (each for each in outgoing.drafts if each.kind is Kind.ADD and each.new == ours)
            plain = Draft(Kind.ADD, file.path, new.section, new=ours)
            draft = aim(Targets(read), [replace(next(proposed, plain), path=file.path, pin=None, line=None)])
        else:
            continue
        is_disputed = old and not (theirs and theirs.text == old.text)
        yield draft, Dispute(file.path, theirs.text if theirs else "", ours) if is_disputed else None


def _entries(document: Document) -> list[Entry]:
    stamp = stamp_of(document)
    return [entry for entry in document.entries if entry is not stamp]


def _key(entry: Entry | None) -> tuple[str, str] | None:
    return (entry.section, entry.text) if entry else None


def _pairs(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Each entry of either side, with the one that stands for it on the other."""
    matcher = SequenceMatcher(None, [*map(_key, old)], [*map(_key, new)], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        gone, came = list(old[start:end]), list(new[new_start:new_end])
        if tag == "equal":
            yield from zip(gone, came, strict=True)
            continue
        for entry in list(gone):
            if twin := _likest(entry, {each.text: each for each in came if each.section == entry.section}):
                gone.remove(entry)
                came.remove(twin)
                yield entry, twin
        if len(gone) == len(came) == 1 and gone[0].section == came[0].section:
            yield gone[0], came[0]
        else:
            yield from (*zip_longest(gone, ()), *zip_longest((), came))


def _likest(entry: Entry, others: dict[str, Entry]) -> Entry | None:
    return next((others[text] for text in get_close_matches(entry.text, others, 1, _LEAST_LIKENESS)), None)


def _is_only_entries(outgoing: Outgoing, file: FileChange) -> bool:
    """Whether edits of entries would do again all that the change did to the file."""
    if file.before is not None and file.after is not None and is_writable_kind(file.path):
        with suppress(ArchivistError):
            read = Reader(Path(), {file.path: parse_document(file.path, file.before)})
            edits = [Edit(draft, by_person=True) for draft, _ in _edits(read, outgoing, file)]
            return any(has_same_entries(file.path, one.after, file.after) for one in plan_edits(read, edits))
    return False
