"""The files of a repo, as they are on disk or as a commit had them."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from archivist.base import git, world
from archivist.base.encoding import decode, read_bytes
from archivist.base.errors import ArchivistError
from archivist.memory.kinds import SKIPPED_FOLDERS, is_writable_kind
from archivist.memory.sharing import is_settings, withheld_among


@dataclass
class Tree:
    """Paths are repo-relative, with `/` and no trailing slash. Nothing outside the repo is ever looked at."""

    root: Path
    commit: str | None = None  # None for the files on disk.
    _touched: dict[str, frozenset[str] | None] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def _checkout(self) -> list[str]:
        """Whether the clone is shallow, if git knows the folder. Then HEAD, if there is a commit."""
        asking = ("rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        return git.attempt(self.root, *asking)[0].decode().split() if git.is_checkout(self.root) else []

    @property
    def has_git(self) -> bool:
        return bool(self._checkout)

    @cached_property
    def head(self) -> str | None:
        """The commit whose history applies, if there is one."""
        return self.commit or next(iter(self._checkout[1:]), None)

    @cached_property
    def cut_off(self) -> frozenset[str]:
        """The commits at which a shallow clone's history ends. Deepening it changes what history says of `head`."""
        if not self.head or self._checkout[:1] != ["true"]:
            return frozenset()
        return frozenset(git.attempt(self.root, "rev-list", "--max-parents=0", "HEAD")[0].decode().split())

    @cached_property
    def files(self) -> frozenset[str]:
        """Tracked and untracked files, less the ignored and the deleted ones. A submodule counts as a file."""
        if self.commit:
            return frozenset(git.split_paths(git.run(self.root, "ls-tree", "-r", "-z", "--name-only", self.commit)))
        if not self.has_git:
            return frozenset(self._walk())
        listing = ("ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
        rows = git.split_paths(git.run(self.root, *listing))
        return frozenset(row[2:].rstrip("/") for row in rows) - {row[2:] for row in rows if row.startswith("R")}

    @cached_property
    def committed(self) -> dict[str, str]:
        """Each file that `head` has, with the id of its contents."""
        output = git.attempt(self.root, "ls-tree", "-r", "-z", self.head)[0] if self.head else b""
        rows = (row.partition("\t") for row in git.split_paths(output))
        return {path: details.rpartition(" ")[2] for details, _, path in rows}

    @cached_property
    def folders(self) -> frozenset[str]:
        found = {""}
        for path in self.files:
            while (path := posixpath.dirname(path)) not in found:
                found.add(path)
        return frozenset(found)

    def exists(self, path: str) -> bool:
        """Also true for an ignored file on disk, and for a path through a symlink inside the repo."""
        world.mention(self.root, path)
        if path in self.files or path in self.folders:
            return True
        real = None if self.commit else self._inside(path)
        return real is not None and world.lexists(real)

    def read_text(self, path: str) -> str | None:
        """None if the file is missing, too large, or not text."""
        if (is_writable_kind(path) or is_settings(path)) and withheld_among(self.root, [path]):
            return None
        with suppress(ArchivistError):
            if self.commit:
                data = git.run(self.root, "cat-file", "blob", f"{self.commit}:{path}") if path in self.files else None
            else:
                data = read_bytes(real, path) if (real := self._inside(path)) else None
            return None if data is None else decode(data, path)[0]
        return None

    def is_untouched_since(self, commit: str, path: str) -> bool:
        """Whether no commit on the way from that one to `head` changed the file. Not if that one is gone."""
        if commit != self.head and commit not in self._touched:
            listing = ("log", "-z", "--format=", "--name-only", "--no-renames", "--root", "-m")
            output, is_known = git.attempt(self.root, *listing, "--end-of-options", f"{commit}...{self.head}", "--")
            self._touched[commit] = frozenset(git.split_paths(output)) if is_known else None
        touched = self._touched.get(commit, frozenset())
        return touched is not None and path not in touched

    def _inside(self, path: str) -> Path | None:
        with suppress(OSError, ValueError):
            if (real := Path(world.realpath(self.root / path))).is_relative_to(self.root):
                return real
        return None

    def _walk(self) -> Iterator[str]:
        folders = [""]
        while folders:
            folder = folders.pop()
            with suppress(OSError):
                for child in world.scandir(self.root / folder):
                    if child.is_dir(follow_symlinks=False):
                        folders += [] if child.name in SKIPPED_FOLDERS else [f"{folder}{child.name}/"]
                    elif not (child.is_symlink() and world.isdir(child)):
                        yield folder + child.name
