"""Looking paths up by their end, or by a glob."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase, translate
from functools import cached_property
from itertools import islice

_MOST_ALTERNATIVES = 32

_COMMONPLACE = frozenset(
    {"index", "__init__", "mod", "main", "readme", "agents", "claude", "skill", "package", "tsconfig", "license"}
)


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


class PathIndex:
    """Files, and the folders that hold them."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = frozenset(files)
        self.folders: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in self.folders:
                self.folders.add(path)
        self._answers: dict[str, list[str]] = {}

    def __contains__(self, path: str | None) -> bool:
        return path in self.files or path in self.folders

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files | self.folders)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self._paths:
            by_name[path.rpartition("/")[2]].append(path)
        return dict(by_name)

    @cached_property
    def _names_by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for name in self._by_name:
            by_stem[(name.rpartition(".")[0] or name).lower()].append(name)
        return dict(by_stem)

    def starting_with(self, start: str) -> list[str]:
        return self._paths[bisect_left(self._paths, start) : bisect_left(self._paths, f"{start}\U0010ffff")]

    def has_stem(self, stem: str) -> bool:
        """Whether it has this path, with some extension or none."""
        return stem in self or any(posixpath.splitext(path)[0] == stem for path in self.starting_with(f"{stem}."))

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def with_stem(self, stem: str) -> list[str]:
        """The paths whose name, less its extension and in any case, is this."""
        return [path for name in self._names_by_stem.get(stem.lower(), ()) for path in self.named(name)]

    def at(self, path: str) -> list[str]:
        """What this path or glob names, read from the root."""
        if path in self:
            return [path]
        return self._matching(path) if "*" in path or "{" in path else []

    def ending_with(self, path: str) -> list[str]:
        if "*" in path or "{" in path:
            return self._matching(f"**/{path}")
        return [other for other in self.named(path.rpartition("/")[2]) if f"/{other}".endswith(f"/{path}")]

    def _matching(self, glob: str) -> list[str]:
        if glob not in self._answers:
            found: set[str] = set()
            for alternative in islice(_expanded(glob), _MOST_ALTERNATIVES):
                # Brackets are literal, as in `app/[id]/*.tsx`, and `docs/**.md` means any depth.
                parts = re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", alternative).replace("[", "[[]").split("/")
                names = filter(re.compile(translate(parts[-1])).match, self._by_name)
                literal = max((part for part in parts if not set(part) & set("*?[")), key=len, default="")
                likely = (path for name in names for path in self._by_name[name] if literal in path)
                found.update(path for path in likely if _fits(parts, path.split("/")))
            self._answers[glob] = sorted(found)
        return self._answers[glob]


def _expanded(glob: str) -> Iterator[str]:
    choice = re.search(r"\{([^{}]*)\}", glob)
    if choice is None:
        yield glob
        return
    for option in choice[1].split(","):
        yield from _expanded(glob[: choice.start()] + option + glob[choice.end() :])


def _fits(patterns: list[str], parts: list[str]) -> bool:
    reached = {0}
    for pattern in patterns:
        if pattern == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {place + 1 for place in reached if place < len(parts) and fnmatchcase(parts[place], pattern)}
        if not reached:
            return False
    return len(parts) in reached


# What a missing path may have meant, judged by names alone.


def is_commonplace(name: str) -> bool:
    """Whether any folder might hold a file of this name."""
    return name.partition(".")[0].lower() in _COMMONPLACE or name.startswith(".")


def are_parallel(one: str, other: str) -> bool:
    """Whether two paths are the same place in sibling packages or locales, as `web/src/` and `api/src/` are."""
    first, second = ([part.removesuffix("s") for part in path.split("/")] for path in (one, other))
    return len(first) == len(second) and sum(a != b for a, b in zip(first, second, strict=True)) == 1


def lookalike(now: PathIndex, path: str) -> str | None:
    """The one path that ends most like this one, in any case. It is worth a word, but is no ground for a fix."""
    name = posixpath.basename(path)
    alike = [] if is_commonplace(name) else now.with_stem(posixpath.splitext(name)[0])
    same_name = [other for other in alike if posixpath.basename(other).lower() == name.lower()]
    same_folder = [other for other in alike if posixpath.dirname(other) == posixpath.dirname(path)]
    return next((paths[0] for paths in (same_folder, same_name) if len(paths) == 1), None)
