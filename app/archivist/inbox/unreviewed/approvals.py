"""What the ledger approves: the deltas of Archivist's own writes, and of the edits that were kept."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice, takewhile

from archivist.base import git
from archivist.inbox.unreviewed import edit_decisions
from archivist.inbox.unreviewed.delta import ABSENT, Delta, Facts, delta_between, delta_of, is_place, is_text, opposite
from archivist.inbox.unreviewed.edit import FILE, DirectEdit
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.store import history
from archivist.store.changes import Change, Place
from archivist.store.ledger import Ledger

_MOST_FROM_BEFORE = 500  # Changes from before the first look, which matter only for what is not committed.


@dataclass(frozen=True)
class Approval:
    """What one change approved in one file."""

    at: str
    worktree: str
    branch: str | None
    head: str | None
    delta: Delta
    uncommitted: tuple[str, ...]  # The facts that `head` did not show.
    after: str  # The version that it left; see `versions`.
    is_on_an_edit: bool = False


Readings = Mapping[str, Mapping[str, Approval]]  # By change and path. Parsing both sides of every write is slow.


class ApprovalReader:
    def __init__(self, ledger: Ledger, known: Readings, first_head: str, is_watched: Callable[[str], bool]) -> None:
        """`first_head` stands in for the commit of a change that did not record its own."""
        self._ledger, self._known, self._first_head, self._is_watched = ledger, known, first_head, is_watched
        self._committed = cache(partial(_committed, ledger))
        self.readings: dict[str, Mapping[str, Approval]] = {}

    def in_force(self, since: str, start_of: Callable[[str], str]) -> dict[str, list[Approval]]:
        """By path, oldest first. `start_of` gives the time up to which a file is taken as it was."""
        found: dict[str, dict[int, Approval]] = defaultdict(dict)
        for change in reversed(list(_recent(self._ledger, since))):
            line = history.lineage(self._ledger, change)
            if change.undone_by is not None or (len(line) > 1 and len(line) % 2):
                continue  # A redo only puts its original back in force.
            approvals = self._read(change)
            for path, original in self._read(line[-1]).items() if len(line) > 1 else ():
                undo, is_old = approvals.get(path), original.at < start_of(path)
                if undo and (standing := found[path].get(line[-1].id)):  # Only one of its items was undone.
                    found[path][line[-1].id] = _only(standing, standing.delta.keys() - undo.delta.keys())
                if undo and not original.is_on_an_edit:
                    found[path][change.id] = undo if is_old else _once_committed(undo, original)
                elif not undo and is_old and not change.undoes_part:
                    found[path][change.id] = self._withdrawal(change, path, original)
            for path, approval in approvals.items() if len(line) == 1 else ():
                found[path][change.id] = approval
        return {path: list(approvals.values()) for path, approvals in found.items()}

    def _withdrawal(self, undo: Change, path: str, kept: Approval) -> Approval:
        """What was kept before the first look has been taken as it is, so an undo has to speak against it."""
        delta = {fact: opposite(value) for fact, value in kept.delta.items() if not is_place(fact)}
        return _approval(undo.at, undo.place, delta, self._committed(undo.place.head or "", path), None)

    def _read(self, change: Change) -> Mapping[str, Approval]:
        undone = history.undone_items(self._ledger, change.id)
        paths = sorted(filter(self._is_watched, history.paths_of(self._ledger, change.id)))
        name = "\n".join((change.at, change.summary[:40], *sorted(undone), *paths))  # Its number can change.
        if name not in self.readings:
            self.readings[name] = self._known[name] if name in self._known else self._work_out(change, paths, undone)
        return self.readings[name]

    def _work_out(self, change: Change, paths: list[str], undone: Mapping[str, int]) -> dict[str, Approval]:
        decisions = edit_decisions.edit_decisions_of(self._ledger, change)
        ruled = [one for one in decisions if one.edit.item_id not in undone]
        written = {file.path: file for file in history.files_of(self._ledger, change.id)} if paths else {}
        approvals = {}
        for path in {*paths, *(one.edit.path for one in ruled if not one.edit.is_unwatched)}:
            file, own = written.get(path), [one for one in ruled if one.edit.path == path]
            after = file.after if file else history.fetch(self._ledger, own[0].file)
            if not (is_text(path, after) and is_text(path, file.before if file else None)):
                continue
            delta = delta_between(path, file.before, after) if file else {}
            if any(one.edit.is_file for one in own):  # A file comes back with whatever was unreviewed in it.
                delta = {fact: value for fact, value in delta.items() if fact == FILE or value == ABSENT}
            delta = delta_of((one.edit for one in own if one.action is not Action.REVERT), after) | delta
            place = change.place
            committed = self._committed(self._first_head if place.head is None else place.head, path)
            approvals[path] = replace(_approval(change.at, place, delta, committed, after), is_on_an_edit=bool(own))
        return approvals


def as_if_kept(
    path: str, before: bytes | None, after: bytes | None, committed: bytes | None, at: str, place: Place
) -> Approval:
    return _approval(at, place, delta_between(path, before, after), Facts(path, committed), after)


def as_if_all_kept(
    path: str,
    edits: Iterable[DirectEdit],
    known: Delta,
    after: bytes | None,
    committed: bytes | None,
    at: str,
    place: Place,
) -> Approval:
    """`known` is what was taken as it is before."""
    return _approval(at, place, known | delta_of(edits, after), Facts(path, committed), after)


def _approval(at: str, place: Place, delta: Delta, committed: Facts, after: bytes | None) -> Approval:
    uncommitted = tuple(fact for fact, value in delta.items() if not committed.holds(fact, value))
    return Approval(at, place.worktree, place.branch, place.head, delta, uncommitted, history.digest_of(after) or "")


def _recent(ledger: Ledger, since: str) -> Iterator[Change]:
    later = takewhile(lambda change: change.at >= since, history.newest_first(ledger))
    return chain(later, islice(history.newest_first(ledger, since), _MOST_FROM_BEFORE))


def _committed(ledger: Ledger, head: str, path: str) -> Facts:
    data = git.read_blobs(ledger.root, [head] if head.isalnum() else [], [path]).get((head, path))
    return Facts(path, data if is_text(path, data) else None)


def _once_committed(undo: Approval, original: Approval) -> Approval:
    """An undo returns to what was there, reviewed or not. It counts only against an original that history now holds."""
    return _only(undo, set(undo.uncommitted) & set(original.uncommitted))


def _only(approval: Approval, facts: set[str]) -> Approval:
    delta = {fact: value for fact, value in approval.delta.items() if fact in facts}
    return replace(approval, delta=delta, uncommitted=tuple(fact for fact in approval.uncommitted if fact in facts))
