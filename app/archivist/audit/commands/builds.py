"""The build tools whose targets only history can refute, and what a command line asks of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from archivist.audit.commands.calls import Arguments
from archivist.audit.commands.shell import Word
from archivist.audit.manifests.formats import known
from archivist.audit.manifests.readers import builds
from archivist.audit.manifests.readers.builds import Defined

Asked = Iterator[tuple[str, Word]]  # A noun, and the name.


@dataclass(frozen=True)
class Builder:
    name: str  # Its key in the table of tools.
    globs: tuple[str, ...]
    read: Callable[[str, str], Defined]
    asked: Callable[[Arguments], Asked]
    # Where a plugin may have taken a name over: the word that the repo's code would then still have.
    trace: str = ""
    needs: tuple[str, ...] = ()  # It cannot run in a repo that has none of these files.


def _parts(word: Word, pattern: str) -> list[Word]:
    return [Word(found[0], word.start + found.start()) for found in re.finditer(pattern, word.text)]


def _lists(words: Sequence[Word]) -> Iterator[Word]:
    return (part for word in words for part in _parts(word, r"[^,]+"))


def _mise(arguments: Arguments) -> Asked:
    """Words after the name go to the task."""
    plain = arguments.plain
    names = plain[1:2] if plain and plain[0].text in ("run", "r", "watch") else plain[:1]
    return (("task", name) for name in names if name is not plain[0] or name.text not in known("built-in", "mise"))


def _tox(arguments: Arguments) -> Asked:
    """Any Python can be asked for."""
    names = _lists(arguments.values("-e"))
    return (("environment", name) for name in names if not re.match(r"py(?:py|thon)?\d*\b|\d", name.text))


def _turbo(arguments: Arguments) -> Asked:
    plain = arguments.plain
    if plain and plain[0].text not in known("built-in", "turbo"):
        names = plain[plain[0].text in ("run", "watch") :]
        yield from (("task", name) for word in names for name in _parts(word, r"[^#]+$"))


def _nx(arguments: Arguments) -> Asked:
    verb, *rest = arguments.plain or [Word("", 0)]
    if verb.text == "run" and rest:
        yield from zip(("project", "target"), _parts(rest[0], r"^[^:]+|(?<=:).+"), strict=False)
    elif verb.text in ("run-many", "affected"):
        yield from (("target", name) for name in _lists(arguments.values("-t", "--target", "--targets")))
    elif verb.text not in known("built-in", "nx"):
        yield from zip(("target", "project"), (verb, *rest), strict=False)


def _gradle(arguments: Arguments) -> Asked:
    for word in arguments.plain:
        yield from (("project", name) for name in _parts(word, r"[^:].*(?=:)"))
        for task in _parts(word, r"[^:]+$"):
            if task.text not in known("built-in", "gradle"):
                yield "task", task
            yield from (("plugin", name) for name in _parts(task, r"^[a-z]+"))  # As `spotless` adds `spotlessApply`.


def _maven(arguments: Arguments) -> Asked:
    yield from (("profile", name) for name in _lists(arguments.values("-P", "--activate-profiles")))
    yield from (("module", name) for name in _lists(arguments.values("-pl", "--projects")))
    yield from (("plugin", name) for word in arguments.plain for name in _parts(word, r"^[\w-]+(?=:[\w-]+$)"))


def _rake(arguments: Arguments) -> Asked:
    names = (name for word in arguments.plain for name in _parts(word, r"^[\w:-]+"))
    return (("task", name) for name in names if name.text not in known("built-in", "rake"))


def _cargo(arguments: Arguments) -> Asked:
    names = [word for word in arguments.plain if not word.text.startswith("+")]  # As `+nightly` picks a toolchain.
    return (("alias", name) for name in names[:1] if name.text not in known("built-in", "cargo"))


_MISE_FILES = ("mise*.toml", ".mise*.toml", "mise/config*.toml", ".mise/config*.toml", "mise/conf.d/*.toml")
_MISE_FOLDERS = ("mise-tasks/**", ".mise-tasks/**", "mise/tasks/**", ".mise/tasks/**")
_GRADLE_FILES = ("*.gradle", "*.gradle.kts", "libs.versions.toml")
_GRADLE_ROOTS = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_GRADLE = Builder("gradle", _GRADLE_FILES, builds.read_gradle, _gradle, "{}", _GRADLE_ROOTS)
_TURBO_FILES = ("turbo.json", "turbo.jsonc")
_RAKE_FILES = ("Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb", "*.rake")
_CARGO_FILES = (".cargo/config.toml", ".cargo/config")
BUILDERS = {
    "mise": Builder("mise", (*_MISE_FILES, *_MISE_FOLDERS), builds.read_mise, _mise),
    "tox": Builder("tox", ("tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"), builds.read_tox, _tox),
    "turbo": Builder("turbo", _TURBO_FILES, builds.read_turbo, _turbo, "", _TURBO_FILES),
    "nx": Builder("nx", ("project.json", "package.json", "nx.json"), builds.read_nx, _nx, "{}", ("nx.json",)),
    "cargo": Builder("cargo", _CARGO_FILES, builds.read_cargo, _cargo, "cargo-{}"),
    **dict.fromkeys(("gradle", "gradlew"), _GRADLE),
    **dict.fromkeys(("mvn", "mvnw"), Builder("mvn", ("pom.xml",), builds.read_maven, _maven, "{}", ("pom.xml",))),
    **dict.fromkeys(("rake", "rails"), Builder("rake", _RAKE_FILES, builds.read_rake, _rake, "{}")),
}
