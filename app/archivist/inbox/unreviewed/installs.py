"""What installers did since a person last looked. It raises no cards, but any script can pose as an installer."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from archivist.base.errors import OutdatedError, RefusedError
from archivist.inbox.unreviewed.blocks import blocks_in
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.placing import in_effect, reverted
from archivist.memory.document import Document
from archivist.memory.parse import parse_document
from archivist.review.draft import digest
from archivist.store.changes import FileChange
from archivist.store.history import digest_of

ADDED, CHANGED, REMOVED = "Added", "Changed", "Removed"
_TEXTS_SHOWN = 3


@dataclass(frozen=True)
class WayBack:
    """From what an installer left to what stood before. None stands for no file."""

    left: str | None  # A digest.
    data: bytes | None = field(repr=False)
    mode: int | None = None


@dataclass(frozen=True)
class Install:
    path: str
    action: str
    id: str  # Changes with each further edit, so that clearing cannot take one that was not shown.
    texts: tuple[str, ...] = ()  # The first entries that a change brought.
    more: int = 0  # How many others it brought.
    way_back: WayBack | None = None
    version: str | None = None  # The file's digest at the last look.

    @property
    def can_revert(self) -> bool:
        """Not once the file has been edited since, for that edit would go too."""
        return self.way_back is not None and self.version == self.way_back.left

    @property
    def is_reverted(self) -> bool:
        """It is then remembered but not listed, so that an undo brings it back."""
        return self.way_back is not None and self.version == digest_of(self.way_back.data)


def with_installs(
    earlier: Iterable[Install], edits: Mapping[str, Sequence[DirectEdit]], current: Mapping[str, bytes | None]
) -> tuple[Install, ...]:
    """One for each file, which sums up all that happened to it. `edits` and the files' `current` bytes are by path."""
    found = {install.path: install for install in earlier}
    for path, new in edits.items():
        before = found.pop(path, None)
        before = None if before and before.is_reverted else before
        if install := _summed_up(path, before, new):
            found[path] = replace(install, way_back=_way_back(path, before, new, current.get(path)))
    return tuple(replace(found[path], version=digest_of(current.get(path))) for path in sorted(found))


def _way_back(path: str, before: Install | None, edits: Sequence[DirectEdit], data: bytes | None) -> WayBack | None:
    left = digest_of(data)
    if before:
        return replace(before.way_back, left=left) if before.way_back and before.can_revert else None
    if whole := next((edit for edit in edits if edit.is_file), None):
        return WayBack(left, whole.data, whole.mode)
    with suppress(RefusedError):
        return WayBack(left, reverted(parse_document(path, data), in_effect(edits, blocks_in(path, data))))
    return None


def taken_back(install: Install, document: Document) -> FileChange:
    if install.way_back is None:
        raise RefusedError(f"What stood in {install.path} before is not known.", "Restore it with git, or by hand.")
    if digest_of(document.data) != install.way_back.left:
        raise OutdatedError(
            f"{install.path} has been edited since it was installed. Nothing was written.",
            "Revert that edit first, or change the file by hand.",
        )
    return FileChange(install.path, document.data, install.way_back.data, install.way_back.mode)


def _summed_up(path: str, before: Install | None, edits: Sequence[DirectEdit]) -> Install | None:
    mark = digest(" ".join((before.id if before else "", *(edit.id for edit in edits))))[:10]
    whole, was_new = next((edit for edit in edits if edit.is_file), None), before and before.action == ADDED
    if whole and not whole.new:
        return None if was_new else Install(path, REMOVED, mark)
    if whole or was_new:
        return Install(path, ADDED, mark)
    texts = [*(before.texts if before else ()), *(edit.new.text for edit in edits if edit.new)]
    more = len(texts[_TEXTS_SHOWN:]) + (before.more if before else 0)
    return Install(path, CHANGED, mark, tuple(texts[:_TEXTS_SHOWN]), more)
