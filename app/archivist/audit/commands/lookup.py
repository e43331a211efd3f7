"""Looking a call up in the manifests that could answer it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from archivist.audit.commands.calls import Call
from archivist.audit.commands.shell import CODE_SPAN, Command
from archivist.audit.manifests import runners
from archivist.audit.manifests.formats import folders_up, joined, known, table_at
from archivist.audit.manifests.history import Edit, ManifestHistory
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.runners import Runner
from archivist.audit.manifests.targets import Files, Targets
from archivist.audit.manifests.workspaces import members, selected
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.memory.kinds import folder_of

_MOST_FOLDERS = 40

_SOURCES_TRACED = 6


# The folders in which a command may be meant to run.


@dataclass(frozen=True)
class Place:
    folders: tuple[str, ...]  # The likeliest first.
    is_stated: bool  # By the command itself, so that no other folder will do.


def place_of(subject: Subject, passage: Passage, command: Command, option: str | None = None) -> Place | None:
    """None where the command leaves the repo, or enters a folder that the repo does not have."""
    named, mentioned = _named_by_context(subject, passage)
    folders = [*named, *home_folders(subject, passage), *mentioned]
    for move in command.earlier_moves:
        entered = _enter(subject, folders, move)
        if not entered and not command.moves:
            return None
        folders = list(dict.fromkeys([*entered, *folders]))[:_MOST_FOLDERS]
    moves = (*command.moves, *([option] if option else []))
    for index, move in enumerate(moves):
        folders = _enter(subject, folders if index else [*folders, ""], move)
    return Place(tuple(dict.fromkeys(folders)), bool(moves)) if folders else None


def home_folders(subject: Subject, passage: Passage) -> list[str]:
    """The memory file's own folder, and those of the files that link to it or import it."""
    file = subject.memory.file(passage.path)
    return [folder_of(path) for path in (passage.path, *((*file.aliases, *file.imported_by) if file else ()))]


def _enter(subject: Subject, starts: Sequence[str], move: str) -> list[str]:
    entered = (joined(start, move) for start in starts)
    return list(dict.fromkeys(folder for folder in entered if folder is not None and folder in subject.tree.folders))


def _named_by_context(subject: Subject, passage: Passage) -> tuple[list[str], list[str]]:
    """Folders that a heading or lead-in names, as "Frontend" or `apps/web/` does, and those it may only mention."""
    by_name = subject.derived(_project_folders)
    named, mentioned = ([folder for word in words for folder in by_name.get(word, ())] for words in _context(passage))
    return named[:_MOST_FOLDERS], mentioned[:_MOST_FOLDERS]


@lru_cache(maxsize=1)
def _context(passage: Passage) -> tuple[list[str], list[str]]:
    statement, named, mentioned = passage.statement, list[str](), list[str]()
    for text in (*reversed(statement.parents), statement.lead_in, *reversed(statement.headings)):
        words = re.findall(r"[\w@./-]+", text[:400].lower())
        for word in words:
            (named if len(words) <= 2 or "/" in word else mentioned).append(word.strip("./"))
    return named, mentioned + [span[2].lower().strip("./") for span in CODE_SPAN.finditer(passage.entry.text[:2000])]


def _project_folders(subject: Subject) -> dict[str, list[str]]:
    manifests, by_name = subject.derived(Manifests), defaultdict(list)
    paths = (*manifests.package_paths, *manifests.named("Makefile", "justfile", "Justfile", "Taskfile.yml"))
    for folder in dict.fromkeys(filter(None, map(posixpath.dirname, paths))):
        for name in {folder.lower(), posixpath.basename(folder).lower()}:
            by_name[name].append(folder)
    return by_name


# Looking a call up in the manifests that could answer it.


@dataclass(frozen=True)
class Removal:
    edit: Edit
    body: str  # What the name stood for.
    added: dict[str, str]  # What the same change brought in.


class Lookup:
    """Get it with `subject.derived(Lookup)`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._manifests = subject.derived(Manifests)
        self._files = Files(subject.tree.files, self._manifests.text)
        self._targets: dict[tuple[Runner, str], Targets] = {}
        self._removals: dict[tuple[Runner, str, str], Removal | None] = {}
        self._earlier: dict[tuple[Runner, str, str], dict[str, str]] = {}

    def read(self, runner: Runner, paths: Iterable[str]) -> list[Targets]:
        keys = [(runner, path) for path in dict.fromkeys(paths)]
        for key in keys:
            if key not in self._targets:
                self._targets[key] = runner.read(self._files, key[1])
        return [self._targets[key] for key in keys]

    def everywhere(self, runner: Runner) -> list[Targets]:
        return self.read(runner, self._manifests.named(*runner.file_names))

    def applicable(self, call: Call, place: Place) -> list[Targets]:
        """The manifests that the call may be meant for, the likeliest first."""
        manifests, runner = self._manifests, call.runner
        if runner is runners.NODE and (call.filters or call.is_recursive):
            picked = (package for word in call.filters for package in selected(manifests, place.folders[0], word.text))
            packages = picked if call.filters else members(manifests, place.folders[0])
            return self.read(runner, (package.path for package in packages))
        if call.is_recursive:
            return self.everywhere(runner)
        paths: list[str] = []
        for start in place.folders:
            for folder in folders_up(start):
                tried = (joined(folder, name) or "" for name in ([call.file] if call.file else runner.file_names))
                paths += (found := [path for path in tried if path in self._files.paths])
                # make never looks upwards. Of the others, only just can go on past the first manifest.
                if place.is_stated and (runner is runners.MAKE or (found and not self._falls_back(found[0]))):
                    break
        return self.read(runner, paths)

    def _falls_back(self, path: str) -> bool:
        return bool(re.search(r"^set fallback(?! *:= *false)", self._manifests.text(path) or "", re.M))

    def is_program(self, name: str) -> bool:
        """Whether a dependency, a package of the repo or the machine may well supply a program of this name."""
        return name in known("programs", "any") | known("programs", "python") or canonical(name) in self._programs

    @cached_property
    def _programs(self) -> set[str]:
        names: set[str] = set()
        for package in self._manifests.packages:
            names.update(table_at(package.table, "bin"))
            for name in (*package.dependencies, *([package.name] if "bin" in package.table else [])):
                scope, _, bare = name.lstrip("@").rpartition("/")
                # `@playwright/test` brings `playwright`, and no `test`.
                names.update({scope, bare, bare.removesuffix("-cli")} - (known("script-words") if scope else set()))
        return names

    def removal(self, runner: Runner, name: str, paths: Iterable[str]) -> Removal | None:
        found = (self._removal(runner, name, path) for path in list(dict.fromkeys(paths))[:_SOURCES_TRACED])
        return next(filter(None, found), None)

    def _removal(self, runner: Runner, name: str, path: str) -> Removal | None:
        def defined(text: str) -> dict[str, str]:
            if (runner, path, text) not in self._earlier:
                self._earlier[runner, path, text] = runner.read(Files([path], {path: text}.get), path).bodies
            return self._earlier[runner, path, text]

        if (runner, name, path) not in self._removals:
            history, removal = self._subject.derived(ManifestHistory), None
            if edit := history.ending(path, lambda text: name in text and name in defined(text), name):
                before, after = defined(edit.before), defined(edit.after)
                added = {other: body for other, body in after.items() if other not in before}
                removal = Removal(edit, before[name], added)
            self._removals[runner, name, path] = removal
        return self._removals[runner, name, path]

    def is_implicit(self, call: Call, place: Place) -> bool:
        """Whether the runner needs no definition for this name, or its manifest is not among the repo's files."""
        name, tree = call.name.text, self._subject.tree
        manifests = (posixpath.join(place.folders[0], file) for file in call.runner.file_names)
        if not call.needs_history and any(path not in tree.files and tree.exists(path) for path in manifests):
            return True  # It is ignored, as one person's own or a generated one is.
        if call.runner is runners.MAKE:
            wanted = [name, f"{name}.c", f"{name}.cpp"] if self.applicable(call, place) else []
            if not wanted and self._manifests.named(
                "CMakeLists.txt", "configure", "configure.ac", "Makefile.in", "Makefile.am"
            ):
                return True
        elif call.program.startswith("bun"):
            wanted = [f"{name}{suffix}" for suffix in (".ts", ".js", ".tsx", "/index.ts", "/index.js")]
        else:
            wanted = ["server.js"] if name == "start" else []
        return any(posixpath.join(folder, file) in tree.files for folder in place.folders for file in wanted)
