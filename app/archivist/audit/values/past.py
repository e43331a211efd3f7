"""The change that took a value from its defining line."""

import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from archivist.audit.commit_log import Log
from archivist.audit.finding import Cause
from archivist.audit.manifests.history import Edit, ManifestHistory
from archivist.audit.manifests.losses import Losses, since_memory_began
from archivist.audit.paths.renames import renames_in
from archivist.audit.subject import Subject
from archivist.audit.values.claims import Claim
from archivist.audit.values.definitions import Definition, definitions_in, definitions_on, worded_in
from archivist.audit.values.ties import Tie, agrees


@dataclass(frozen=True)
class Change:
    cause: Cause
    old: Definition
    new: Definition


@dataclass(frozen=True)
class _Move:
    commit: str
    old: str


class Past:
    """The values that some definitions' files have lost."""

    def __init__(self, subject: Subject, tied: list[Definition]) -> None:
        self._history = subject.derived(ManifestHistory)
        self._moves = _moves_to(subject, {one.path for one in tied})
        numbered, worded = (
            {path for one in tied if one.is_word == is_word for path in self._paths_of(one)}
            for is_word in (False, True)
        )
        self._numbers = Losses(subject, "numbers", numbered.__contains__, _numbers_in)
        self._words = Losses(subject, "words", worded.__contains__, _words_in)
        self._by_key = defaultdict(list)
        for key, value in map(str.split, self._numbers.words):
            self._by_key[key].append(value)

    def ending(self, place: Definition, tie: Tie, claim: Claim) -> Change | None:
        """The latest change that took a stated value from the lines like this one."""
        key, is_stated, is_there = place.keys[-1], partial(agrees, tie, claim), self._paths_of(place).__contains__
        if claim.is_word:
            edits = self._words.edits([_sign(key, claim.value)], is_there)
        else:
            edits = self._numbers.edits((f"{key} {one}" for one in self._by_key[key] if is_stated(one)), is_there)
        for edit in (self._through_move(edit, place.path) for edit in edits):
            read = partial(worded_in, name=key) if claim.is_word else definitions_in
            olds, news = (
                [one for one in read(edit.path, text) if one.slot == place.slot] for text in (edit.before, edit.after)
            )
            old = next((one for one in olds if is_stated(one.value)), None)
            kept = {one.value for one in olds} if news[1:] else set()
            fresh = {one.value: one for one in news if one.value not in kept}
            if old and len(fresh) == 1 and not any(is_stated(one.value) for one in news):
                return Change(edit.cause, old, *fresh.values())
        return None

    def _paths_of(self, place: Definition) -> set[str]:
        return {place.path, self._moves[place.path].old} if place.path in self._moves else {place.path}

    def _through_move(self, edit: Edit, path: str) -> Edit:
        """What git lists as the old file's deletion is an edit, which ends in the new one."""
        if path in self._moves and edit.cause.commit == self._moves[path].commit:
            return replace(edit, after=self._history.text_at(edit.cause.commit, path))
        return edit


def _moves_to(subject: Subject, paths: set[str]) -> dict[str, _Move]:
    """Renames are slow to find, so only where the commit that added a file deleted one of its name or in its folder."""
    log, moves = subject.derived(since_memory_began), dict[str, _Move]()
    for commit, _, path in (change for change in reversed(log.touching(*paths)) if change.status == "A"):
        folder, name = posixpath.split(path)
        deleted = (posixpath.split(old) for old in Log({commit: log.listings[commit]}).deletions().get(commit, ()))
        if any(old_folder == folder or old_name == name for old_folder, old_name in deleted):
            renames = renames_in(subject.tree, commit).found
            moves |= {new: _Move(commit, old) for old, new in renames.items() if new == path}
    return moves


def _numbers_in(path: str, lines: Iterable[str]) -> set[str]:
    return {f"{one.keys[-1]} {one.value}" for line in lines for one in definitions_on(path, line)}


def _words_in(path: str, lines: Iterable[str]) -> set[str]:
    return {_sign(one.keys[-1], one.value) for one in worded_in(path, "\n".join(lines))}


def _sign(key: str, value: str) -> str:
    """The cache gets no string as it is, since one may be a secret."""
    return f"{key} {zlib.crc32(value.lower().encode()) % 2**16}"
