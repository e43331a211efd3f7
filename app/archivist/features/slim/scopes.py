"""The one folder or file type that a section is about, where the repo's files bear that out."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from archivist.audit.passages import Passage
from archivist.audit.paths.extract import references_in
from archivist.audit.paths.index import PathIndex, folders_above
from archivist.audit.paths.reference import extension, is_code
from archivist.audit.tree import Tree
from archivist.features.slim.wording import file_types, file_types_in, label_of

_WORD = re.compile(r"[\w.@/-]+", re.ASCII)
_LEAST_PATHS = 3
_MOST_OF_THE_CODE = 0.7  # A scope that holds more is met in nearly every chat, so nothing would be saved.
_SCRIPTS = frozenset({"bin", "script", "scripts"})  # They are run from anywhere.
_MANIFESTS = frozenset({"package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"})


@dataclass(frozen=True, slots=True)
class Scope:
    evidence: str
    folder: str = ""  # From the root.
    endings: tuple[str, ...] = ()


class Scopes:
    """Within `home`, the folder that the memory file serves."""

    def __init__(self, tree: Tree, home: str) -> None:
        self._home = home
        self._index = PathIndex(path for path in tree.files if path.startswith(f"{home}/" if home else ""))
        types = file_types()
        code = [path for path in self._index.files if extension(path) in types]
        self._most = len(code) * _MOST_OF_THE_CODE
        self._sizes = Counter(folder for path in code for folder in folders_above(path))
        self._endings = Counter(map(extension, code))
        self._packages = {posixpath.dirname(path) for path in tree.files if posixpath.basename(path) in _MANIFESTS}
        self._by_name = defaultdict(list)
        for folder in filter(self._is_narrow, self._index.folders):
            self._by_name[posixpath.basename(folder).lower()].append(folder)

    def of(self, title: str, passages: Sequence[Passage]) -> Scope | None:
        paths = self._paths_in(passages)
        return self._by_title(title, paths) or self._by_type(title, paths) or self._by_paths(paths)

    def _is_narrow(self, folder: str) -> bool:
        is_inner = len(folder) > len(self._home) and "/." not in f"/{folder}"
        return (
            is_inner and self._sizes[folder] <= self._most and folder in self._index.folders and folder not in _SCRIPTS
        )

    def _paths_in(self, passages: Sequence[Passage]) -> set[str]:
        found = set[str]()
        for reference in (one for passage in passages for one in references_in(passage) if not one.is_glob):
            path = posixpath.normpath(posixpath.join(self._home, reference.cwd, reference.path))
            places = [path] if path in self._index else self._index.ending_with(reference.path)
            found.update(places if len(places) == 1 else ())
        return found

    def _by_title(self, title: str, paths: set[str]) -> Scope | None:
        """A path is enough. A word needs the text's paths, unless it is the whole title and names a top package."""
        spelled = (posixpath.join(self._home, word.rstrip(".")) for word in _WORD.findall(title) if "/" in word)
        fitting = [*filter(self._is_narrow, set(map(posixpath.normpath, spelled)))]
        label = label_of(title)
        if not fitting and len(label.split()) <= 4:
            whole = posixpath.join(self._home, label.lower())
            named = {folder for word in _WORD.findall(label.lower()) for folder in self._by_name.get(word, ())}
            fitting = [
                one for one in named if (_holds_most(one, paths) if paths else one == whole and one in self._packages)
            ]
        return Scope(f"Its title names {fitting[0]}/.", fitting[0]) if len(fitting) == 1 else None

    def _by_type(self, title: str, paths: set[str]) -> Scope | None:
        endings = tuple(ending for ending in file_types_in(title) if self._endings[ending])
        code = [*filter(is_code, paths)]
        is_borne_out = 2 * sum(extension(path) in endings for path in code) >= len(code)
        count = sum(self._endings[ending] for ending in endings)
        if not (0 < count <= self._most and is_borne_out):
            return None
        return Scope(f"Its title names the language of {count:,} of the repo's files.", endings=endings)

    def _by_paths(self, paths: set[str]) -> Scope | None:
        """Only a package will do. Samples and tests are named by sections that are about something else."""
        folder = posixpath.commonpath(paths) if len(paths) >= _LEAST_PATHS else ""
        package = next((one for one in (folder, *folders_above(folder)) if one in self._packages), "")
        if not self._is_narrow(package):
            return None
        return Scope(f"All {len(paths):,} paths that it names are in {package}/.", package)


def _holds_most(folder: str, paths: set[str]) -> bool:
    return sum(f"{path}/".startswith(f"{folder}/") for path in paths) >= 0.75 * len(paths)
