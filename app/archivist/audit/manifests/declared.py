"""The tools and libraries that a file declares, in any ecosystem. Only their names are read."""

import posixpath
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from archivist.audit.manifests.formats import parse_table, table_at, tool_table
from archivist.audit.manifests.losses import words_in
from archivist.audit.manifests.packages import canonical, parse_package, short_name


def _dependencies(path: str, text: str) -> Iterable[str] | None:
    package = parse_package(path, text)
    return (*package.dependencies, *table_at(package.table, "tool")) if package else None


def _mise_tools(path: str, text: str) -> Iterable[str] | None:
    table = parse_table(path, text)
    return None if table is None else (name.rpartition(":")[2] for name in table_at(table, "tools"))


def _matching(pattern: str) -> Callable[[str, str], Iterable[str]]:
    return lambda _, text: re.findall(pattern, text, re.M)


# An artifact in "group:artifact:version", the name of one in a catalog, or the last part of a plugin's id.
_GRADLE = _matching(r"""(?:["'][\w.-]+:|\bname = "|\bid[ (=]+["'](?:[\w-]+\.)*)([A-Za-z][\w.-]*)["':]""")
_JSON_DEPENDENCY = re.compile(r'"([\w@./-]+)" *: *"(?![A-Za-z.][^" ]* )')
_READERS: dict[str, Callable[[str, str], Iterable[str] | None]] = {
    **dict.fromkeys(("package.json", "composer.json", "Cargo.toml", "go.mod", "Gemfile"), _dependencies),
    **dict.fromkeys(("pyproject.toml", "Pipfile", "*requirements*.txt"), _dependencies),
    **dict.fromkeys(("build.gradle", "build.gradle.kts", "libs.versions.toml"), _GRADLE),
    **dict.fromkeys(("*.csproj", "Directory.*.props"), _matching(r'<Package\w+ Include="([\w.-]+)"')),
    **dict.fromkeys(("mise.toml", ".mise.toml"), _mise_tools),
    "pom.xml": _matching(r"<artifactId>([\w.-]+)<"),
    "*.gemspec": _matching(r"""^[^#\n]*_dependency[ (]+["']([\w.-]+)"""),
    "Package.swift": _matching(r'\burl: *"[^"\n]*/([\w.-]+?)(?:\.git)?"'),
    "pubspec.yaml": _matching(r"""^  (\w+): *["']?(?:[\^>\d]|any\b)"""),
    "*.sbt": _matching(r'%%* *"([A-Za-z][\w.-]*)" *%'),
    "mix.exs": _matching(r'\{:(\w+), *(?:"|git)'),
    ".tool-versions": _matching(r"^([\w-]+) "),
    ".pre-commit-config.yaml": _matching(r"^ *- id: *([\w.-]+)"),
}
DECLARING_FILES = tuple(_READERS)  # Globs for their names.


def may_declare(path: str, lines: Iterable[str]) -> set[str]:
    """The words of these lines, less those of comments and of scripts."""
    if path.endswith(".json"):
        return {canonical(name) for line in lines for name in _JSON_DEPENDENCY.findall(line)}
    return words_in(path, (line for line in lines if not line.lstrip().startswith(("#", "//"))))


@lru_cache(maxsize=64)
def declared_in(path: str, text: str) -> frozenset[str] | None:
    """By their `canonical` names. None if the file is malformed."""
    read = next(read for glob, read in _READERS.items() if fnmatchcase(posixpath.basename(path), glob))
    names = read(path, text) if text.strip() else ()
    return None if names is None else frozenset(map(canonical, names))


def words_for(name: str) -> list[str]:
    """What people call a dependency, the fullest first: `spf13/cobra` and `cobra` for `github.com/spf13/cobra`."""
    host, _, rest = re.sub(r"/v\d+$", "", name).partition("/")
    shorter = [rest, short_name(name)] if "." in host and rest else []
    return list(dict.fromkeys([name, *shorter, *_nicknames().get(name, ())]))


@cache
def _nicknames() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word, names in table_at(tool_table(), "package-names").items():
        for name in names.split():
            found.setdefault(name, []).append(word)
    return found
