"""Which files of code have a name now. What was found is kept, so a change costs only the files that it touched."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache as remembered
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from archivist.audit.names.blobs import read_by_id
from archivist.audit.names.code import LARGEST_BYTES, Finder, is_about_tests, is_code
from archivist.audit.subject import Subject
from archivist.base import cache, git, world

_MOST_NAMES = 100_000  # Kept for a repo, before the search starts afresh.


class _Searched(NamedTuple):
    stamp: str  # Empty if it was read from git.
    blob: str
    names: list[str]


class CodeSearch:
    """Get it with `subject.derived(CodeSearch)`. Ask about many names at once: a new one means reading all the code."""

    def __init__(self, subject: Subject) -> None:
        self._tree, self._memory = subject.tree, subject.memory
        self._names: set[str] = set()
        self._files: dict[str, _Searched] = {}
        self._is_started = self._watches_all = False
        self.is_code = remembered(lambda path: is_code(path) and not self._memory.file(path))

    def files_with(self, names: Collection[str]) -> dict[str, list[str]]:
        """By name, in the code as it is now, committed or not. Without a commit, no name is found."""
        holders: dict[str, list[str]] = {name: [] for name in names}
        if not (names and self._tree.head):
            return holders
        if not (self._is_started and self._names.issuperset(names)):
            self._search(names)
        for path, file in self._files.items():
            for name in holders.keys() & file.names:
                holders[name].append(path)
        # A name stays while one file that has it is left alone, so a stored report need follow only that one.
        self.watch(next(filterfalse(is_about_tests, paths), paths[0]) for paths in holders.values() if paths)
        return holders

    @cached_property
    def committed(self) -> dict[str, str]:
        """The blob of each file of code in the last commit."""
        listing = git.split_paths(git.run(self._tree.root, "ls-tree", "-r", "-z", self._tree.head or ""))
        rows = (row.split("\t", 1) for row in listing if row.startswith("100"))  # Not links or submodules.
        return {path: row.rpartition(" ")[2] for row, path in rows if self.is_code(path)}

    @property
    def changed(self) -> list[str]:
        """The files of code that were edited, added or deleted since the last commit. Ask after a search."""
        edited = [path for path, file in self._files.items() if file.blob != self.committed.get(path)]
        return edited + sorted(self.committed.keys() - self._stamps.keys())

    def sees_all_code(self) -> bool:
        """Not in a partial clone with only some folders checked out. Ask after a search."""
        return len(self._files) == len(self._stamps)

    def watch_all(self) -> None:
        """For a report that says a name is gone, since an edit to any file can bring it back."""
        if self._is_started and not self._tree.commit and not self._watches_all:
            self._watches_all = True
            self.watch(self.changed)
            for path in self._stamps:
                world.note("size and time", os.path.join(self._tree.root, path))

    def watch(self, paths: Iterable[str]) -> None:
        """For a report that rests on what these files have."""
        for path in () if self._tree.commit else set(paths):
            world.note("content", os.path.join(self._tree.root, path))

    def _search(self, names: Collection[str]) -> None:
        """Changed files for all the names that are known, and the others only for those that are new."""
        key = [str(self._tree.root)]
        if not self._is_started and (kept := cache.load("names", key)) and len(kept[0]) <= _MOST_NAMES:
            self._names, self._files = set(kept[0]), {path: _Searched(*file) for path, file in kept[1].items()}
        new, before = set(names) - self._names, self._files
        for_new, for_all = Finder(new), Finder(self._names | new)
        files = {} if new else {path: file for path, file in before.items() if self._is_current(path, file)}
        for path, stamp, blob, data in self._read([path for path in self._stamps if path not in files]):
            is_known = path in before and before[path].blob == blob
            found = before[path].names + for_new.names_in(data) if is_known else for_all.names_in(data)
            files[path] = _Searched(stamp, blob, found)
        self._names, self._files, self._is_started = self._names | new, dict(sorted(files.items())), True
        if (new or files != before) and not self._tree.commit:
            cache.save("names", key, (list(self._names), files))

    @cached_property
    def _stamps(self) -> dict[str, str]:
        """Of each file of code. Empty for one that only git has: in a commit, or outside a sparse checkout."""
        tree = self._tree
        if tree.commit:
            return dict.fromkeys(self.committed, "")
        with world.recording(None):  # Git still lists the files of a folder that a link has replaced.
            linked = tuple(f"{folder}/" for folder in tree.folders if folder and world.islink(f"{tree.root}/{folder}"))
        paths = (path for path in tree.files if self.is_code(path) and not path.startswith(linked))
        stamps = {path: world.stamp(f"{tree.root}/{path}") for path in paths}
        return {path: stamp for path, stamp in stamps.items() if stamp or path in self.committed}

    def _is_current(self, path: str, file: _Searched) -> bool:
        return file.stamp == self._stamps.get(path) and (bool(file.stamp) or file.blob == self.committed[path])

    def _read(self, paths: list[str]) -> Iterator[tuple[str, str, str, bytes]]:
        """Each path with its stamp, its blob and its text. One that this clone lacks is left out."""
        in_git = defaultdict(list)
        for path in paths:
            if (data := self._on_disk(path)) is not None:
                yield path, self._stamps[path], self._blob_of(path, data), data
            elif path in self.committed:
                in_git[self.committed[path]].append(path)
            else:
                yield path, "", "", b""
        for blob, data in read_by_id(self._tree.root, in_git):
            yield from ((path, "", blob, data) for path in in_git[blob])

    def _on_disk(self, path: str) -> bytes | None:
        try:
            return world.peek(f"{self._tree.root}/{path}", LARGEST_BYTES) if self._stamps[path] else None
        except OSError:
            world.doubt(f"{path} could not be read")
            return None

    def _blob_of(self, path: str, data: bytes) -> str:
        """The id that git would give it. Asking git means reading it again wherever the index is out of date."""
        kind = "sha256" if len(self._tree.head or "") == 64 else "sha1"
        blob = hashlib.new(kind, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
        may_be_converted = blob != self.committed.get(path) and b"\r\n" in data
        return self._blob_of(path, data.replace(b"\r", b"")) if may_be_converted else blob
