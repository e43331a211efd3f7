"""Which files each commit changed. History is read once, and after that only the commits that are new."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from archivist.audit.finding import Cause
from archivist.audit.subject import Subject
from archivist.audit.witness import CAUSE_FORMAT, read_cause
from archivist.base import cache, git

_SHELF = "logs"
_SHELF_BYTES = 256 * 2**20
_MOST_UNSAVED = 50  # A few commits are read again sooner than a long history is saved.
_LISTING = ("-z", "--format=/%H", "--name-status", "--no-renames", "--root", "--full-history", "--date-order")


class Change(NamedTuple):
    commit: str
    status: str  # A for added, M for modified, D for deleted, or T for another type of file.
    path: str


@dataclass(frozen=True)
class Log:
    """Newest first, without merges."""

    # By commit: each status and path, with a NUL on either side. Few are ever asked for, so they are split only then.
    listings: dict[str, str]
    is_complete: bool = True

    def changes(self) -> list[Change]:
        return [Change(commit, *pair) for commit, listing in self.listings.items() for pair in _pairs(listing)]

    def touching(self, *paths: str) -> list[Change]:
        """The changes to these files."""
        marks = {f"\0{status}\0{path}\0": (status, path) for path in paths for status in "AMDT"}
        named = {commit for path in paths for commit in self._holding(f"\0{path}\0")}
        listings = ((commit, listing) for commit, listing in self.listings.items() if commit in named)
        return [Change(commit, *marks[mark]) for commit, listing in listings for mark in marks if mark in listing]

    def edits_to(self, is_wanted: Callable[[str], object]) -> list[Change]:
        """The edits and deletions of the wanted files, which are few of all."""
        paths = set(filter(is_wanted, self._fields))
        listings = {commit: one for commit, one in self.listings.items() if not paths.isdisjoint(one.split("\0"))}
        return [change for change in Log(listings).changes() if change.status in "MD" and change.path in paths]

    def deletions(self) -> dict[str, list[str]]:
        """The files that each commit deleted, if any."""
        listed = ((commit, _pairs(self.listings[commit])) for commit in self._holding("\0D\0"))
        found = {commit: [path for status, path in pairs if status == "D"] for commit, pairs in listed}
        return {commit: paths for commit, paths in found.items() if paths}

    def after_first(self, file_names: Iterable[str]) -> "Log":
        """The commits that are newer than the first to have a file with one of these names, in any folder."""
        having = {commit for name in file_names for start in "/\0" for commit in self._holding(f"{start}{name}\0")}
        commits = list(self.listings)
        first = max((place for place, commit in enumerate(commits) if commit in having), default=0)
        return Log({commit: self.listings[commit] for commit in commits[:first]}, self.is_complete)

    @cached_property
    def _fields(self) -> set[str]:
        """Every path, and every status."""
        return {field for listing in self.listings.values() for field in listing.split("\0")}

    def _holding(self, text: str) -> list[str]:
        return [commit for commit, listing in self.listings.items() if text in listing]


class CommitLog:
    """Get it with `subject.derived(CommitLog)`."""

    def __init__(self, subject: Subject) -> None:
        self._tree = subject.tree
        self._causes: dict[str, Cause] = {}

    @cached_property
    def whole(self) -> Log:
        return self.search()

    def search(self, options: Sequence[str] = (), pathspecs: Sequence[str] = ()) -> Log:
        """What `git log` finds with options that judge each commit by itself, such as `-S`. Try `whole` first."""
        root, head = self._tree.root, self._tree.head
        if not head:
            return Log({})
        key = (str(root), *options, "--", *pathspecs, *sorted(self._tree.cut_off))
        known_head, known = cache.load(_SHELF, key) or ("", {})
        if known_head == head:
            return Log(known)
        unread = ("--ignore-missing", head, f"^{known_head}") if known_head else (head,)
        output, is_complete = git.attempt(root, "log", *_LISTING, *options, *unread, "--", *pathspecs)
        listings = _read_log(output) | known
        is_straight = bool(known_head) and self._runs_straight(known_head, unread)
        if known_head and not is_straight:
            history, is_listed = git.attempt(root, "rev-list", "--date-order", head, "--")
            listings = {commit: listings[commit] for commit in history.decode().split() if commit in listings}
            is_complete &= is_listed
        is_little = is_straight and 0 < len(listings) - len(known) < min(len(known) // 100, _MOST_UNSAVED)
        if is_complete and not is_little:
            cache.save(_SHELF, key, (head, listings), room=_SHELF_BYTES)
        return Log(listings, is_complete)

    def causes(self, commits: Iterable[str]) -> list[Cause]:
        """With one call to git. The cache holds no subjects, since one may quote a secret."""
        commits = list(commits)
        if fresh := git.join_lines(commit for commit in commits if commit not in self._causes):
            asking = ("log", "-z", "--no-walk", "--stdin", f"--format={CAUSE_FORMAT}")
            output, _ = git.attempt(self._tree.root, *asking, stdin=fresh)
            found = map(read_cause, output.decode(errors="replace").split("\0"))
            self._causes |= {cause.commit: cause for cause in found}
        return [self._causes.get(commit) or Cause(commit, "", "") for commit in commits]

    def _runs_straight(self, start: str, commits: Sequence[str]) -> bool:
        """Whether these follow `start` in one line. A merge brings older commits, and a rebase takes some away."""
        output, _ = git.attempt(self._tree.root, "rev-list", "--parents", *commits, "--")
        parents = [line.split()[1:] for line in output.decode().splitlines()]
        return parents[-1:] == [[start]] and all(len(each) == 1 for each in parents)


def _read_log(output: bytes) -> dict[str, str]:
    """A commit's id follows a slash, with which no path begins."""
    records = (record.partition("\0\n") for record in os.fsdecode(b"\0" + output).split("\0/"))
    return {commit: f"\0{listing.rstrip(chr(0))}\0" for commit, _, listing in records if listing}


def _pairs(listing: str) -> Iterable[tuple[str, str]]:
    fields = listing.split("\0")
    return zip(fields[1:-1:2], fields[2:-1:2], strict=False)
