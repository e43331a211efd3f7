"""A repo's manifests, each read once and only when asked for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from archivist.audit.manifests.formats import Table, folders_up, is_within, known, parse_table
from archivist.audit.manifests.packages import Package, ecosystem_of, parse_package
from archivist.audit.subject import Subject
from archivist.memory.kinds import SKIPPED_FOLDERS


class Manifests:
    """Get it with `subject.derived(Manifests)`."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.tree = subject.tree
        self._texts: dict[str, str | None] = {}
        self._packages: dict[str, Package | None] = {}
        self._tables: dict[str, Table | None] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.tree.files:
            found[path.rpartition("/")[2]].append(path)
        return found

    def named(self, *names: str) -> list[str]:
        """The repo's own files of these names, nearest the root first."""
        return _own(path for name in names for path in self._by_name.get(name, ()))

    def first_in(self, folder: str, names: Iterable[str]) -> str | None:
        paths = [posixpath.join(folder, name) for name in names]
        return next((path for path in paths if path in self.tree.files), None)

    def nearest(self, folder: str, names: Iterable[str]) -> str | None:
        return next(filter(None, (self.first_in(above, names) for above in folders_up(folder))), None)

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self.tree.read_text(path)
        return self._texts[path]

    def table(self, path: str) -> Table | None:
        if path not in self._tables:
            self._tables[path] = parse_table(path, self.text(path) or "")
            if self._tables[path] is None:
                self.report_unreadable(path)
        return self._tables[path]

    def package(self, path: str) -> Package | None:
        if path not in self._packages:
            text = self.text(path)
            self._packages[path] = None if text is None else parse_package(path, text)
            if self._packages[path] is None:
                self.report_unreadable(path)
        return self._packages[path]

    def report_unreadable(self, path: str) -> None:
        if not is_sample(path):
            self.subject.could_not_check(f"{path} could not be read, so nothing was checked against it.")

    @cached_property
    def package_paths(self) -> list[str]:
        names = (name for name in self._by_name if name.endswith(".txt") or ecosystem_of(name))
        return [path for path in self.named(*names) if ecosystem_of(path)]

    @cached_property
    def packages(self) -> list[Package]:
        return [package for path in self.package_paths if (package := self.package(path))]

    def packages_around(self, folder: str) -> list[Package]:
        """Those at and above the folder, nearest first, and then those below it, less samples."""
        above = [package for package in reversed(self.packages) if is_within(folder, package.folder)]
        below = (package for package in self.packages if package.folder != folder and is_within(package.folder, folder))
        return above + [package for package in below if not is_sample(package.path.removeprefix(folder))]


def _own(paths: Iterable[str]) -> list[str]:
    own = (path for path in paths if SKIPPED_FOLDERS.isdisjoint(path.split("/")))
    return sorted(own, key=lambda path: (path.count("/"), path))


def is_sample(path: str) -> bool:
    """Whether the file belongs to an example, template or fixture, which says nothing about the project itself."""
    return not known("sample-folders").isdisjoint(path.lower().split("/")[:-1])
