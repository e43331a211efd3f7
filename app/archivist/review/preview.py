"""A preview is the plan without the write."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from archivist.base.encoding import decode
from archivist.base.errors import ArchivistError, OutdatedError, WaitingError
from archivist.compare.diff import Hunk, diff_texts, shifted
from archivist.compare.display import counted
from archivist.memory.document import Document, Entry, estimate_tokens
from archivist.memory.generators import how_to_regenerate
from archivist.memory.lesson_file import stamp_of
from archivist.review.draft import Kind
from archivist.review.locate import entries_holding, equal_entries, nearest_entry
from archivist.review.plan import Edit, Reader, plan_edits, plan_splices
from archivist.review.splice import Splice, try_splices
from archivist.store.changes import FileChange

_FAR_LINES = 50
_FEW_LINES = 40
_SIGNS = {"+": "added", "-": "removed"}

_FEW_FILES = 6
_QUICK_BYTES = 100_000


@dataclass(frozen=True)
class FileDiff:
    path: str
    hunks: tuple[Hunk, ...]
    created: bool
    deleted: bool
    tokens: int  # The estimated change in what an agent pays to load the file.
    moved_from: str = ""

    @property
    def tally(self) -> str:
        signs = Counter[str](line.sign for hunk in self.hunks for line in hunk)
        return ", ".join(f"{counted(signs[sign], 'line')} {word}" for sign, word in _SIGNS.items() if signs[sign])

    @property
    def regenerate(self) -> str:
        return how_to_regenerate(self.path)


@dataclass(frozen=True)
class Preview:
    diffs: tuple[FileDiff, ...] = ()
    error: ArchivistError | None = None
    candidates: tuple[Entry, ...] = ()  # What an outdated draft may have meant.

    @property
    def tokens(self) -> int:
        return sum(diff.tokens for diff in self.diffs)

    @property
    def is_short(self) -> bool:
        """Whether its diffs can be read at a glance."""
        return sum(len(hunk) for diff in self.diffs for hunk in diff.hunks) <= _FEW_LINES

    @property
    def is_waiting(self) -> bool:
        return isinstance(self.error, WaitingError)

    @property
    def state(self) -> str:
        """One of ready, unchanged (the file already says so), outdated and refused."""
        if self.error:
            return "outdated" if isinstance(self.error, OutdatedError) else "refused"
        return "ready" if self.diffs else "unchanged"


def diff_file(change: FileChange) -> FileDiff:
    before, after = (decode(data or b"", change.path)[0] for data in (change.before, change.after))
    tokens = estimate_tokens(after) - estimate_tokens(before)
    return FileDiff(change.path, diff_texts(before, after), change.before is None, change.after is None, tokens)


def _diff_excerpt(document: Document, splices: Sequence[Splice]) -> FileDiff:
    *own, last = splices
    stamp = stamp_of(document)
    if own and stamp and last.start == stamp.line - 1 and min(splice.start for splice in own) > last.end + _FAR_LINES:
        # A new date moves no line, so it can be shown without parsing all that lies between.
        date, rest = _diff_excerpt(document, [last]), _diff_excerpt(document, own)
        return replace(rest, hunks=date.hunks + rest.hunks)
    excerpt = try_splices(document, splices)
    hunks = shifted(diff_texts(excerpt.before, excerpt.after), excerpt.start)
    tokens = estimate_tokens(excerpt.after) - estimate_tokens(excerpt.before)
    return FileDiff(document.path, hunks, document.data is None, False, tokens)


def _diffs(read: Reader, edits: Sequence[Edit]) -> tuple[FileDiff, ...]:
    if len(edits) != 1 or edits[0].draft.is_rearrangement:
        return tuple(map(diff_file, plan_edits(read, edits)))
    # A batch shows each proposal on its own, and cannot afford to parse a large file once for each.
    return tuple(_diff_excerpt(document, splices) for document, splices in plan_splices(read, edits).items())


def preview(read: Reader, edits: Sequence[Edit]) -> Preview:
    try:
        return Preview(_diffs(read, edits))
    except OutdatedError as error:
        draft = edits[0].draft
        if len(edits) > 1 or draft.kind is Kind.ADD or draft.is_front_matter or draft.is_rearrangement:
            return Preview(error=error)
        document = read(draft.path)
        candidates = equal_entries(document, draft.old, forgiving=True)[:10]
        if not candidates and draft.pin is None:
            candidates = entries_holding(document, draft.old)[:10]
        if not candidates and (nearest := nearest_entry(document, draft)):
            candidates = [nearest]
        return Preview(error=error, candidates=tuple(candidates))
    except ArchivistError as error:
        return Preview(error=error)


# A change set as a person reads it: a file that went and came back elsewhere is one move, and not two whole texts.


@dataclass(frozen=True)
class Altered:
    change: FileChange  # For a move, with the bytes of both ends.
    moved_from: str = ""

    @cached_property
    def diff(self) -> FileDiff:
        return diff_file(self.change)

    @property
    def length(self) -> int:
        """Of its diff, in lines."""
        return sum(map(len, self.diff.hunks))


def with_moves(files: Sequence[FileChange]) -> list[Altered]:
    """The moves first. Nothing is compared until a `diff` is asked for, so that 500 files cost only those shown."""
    gone = defaultdict(list)
    for file in files:
        if file.before and file.after is None:
            gone[_first_line(file.before)].append(file)
    moves = []
    for file in files:
        if file.before is None and file.after and (alike := gone.get(_first_line(file.after))):
            name = posixpath.basename(file.path)
            source = next((other for other in alike if posixpath.basename(other.path) == name), alike[0])
            alike.remove(source)
            moves.append(Altered(FileChange(file.path, source.before, file.after), source.path))
    paired = {path for move in moves for path in (move.moved_from, move.change.path)}
    return moves + [Altered(file) for file in files if file.path not in paired]


def at_a_glance(files: Sequence[Altered]) -> Sequence[Altered]:
    """As much of a change as a list has room and time for. A large index waits for the change's own page."""
    first = files if len(files) <= _FEW_FILES else files[: _FEW_FILES // 2]
    return [file for index, file in enumerate(first) if not index or len(file.change.after or b"") < _QUICK_BYTES]


def _first_line(data: bytes) -> bytes:
    return data.lstrip().partition(b"\n")[0]
