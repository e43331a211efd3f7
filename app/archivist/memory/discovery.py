"""Finding a repo's memory files."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from archivist.base import git, limits, world
from archivist.base.config import SETTINGS_FILE, Settings, glob_matcher, load_settings
from archivist.base.errors import ArchivistError
from archivist.memory import opencode
from archivist.memory.agent_docs import AgentDocs
from archivist.memory.definitions.installed import may_be_trace, stamps_of
from archivist.memory.document import Document
from archivist.memory.generators import Generators, Origin, protected
from archivist.memory.imports import Import, find_imports, places_of
from archivist.memory.kinds import (
    AGENT_FOLDERS,
    FOREIGN_MARKS,
    INSTRUCTION_KINDS,
    ON_DEMAND_KINDS,
    SKIPPED_FOLDERS,
    FileKind,
    is_writable_kind,
    kind_of,
    source_at,
)
from archivist.memory.parse import read_document
from archivist.memory.paths import real_path
from archivist.memory.sharing import withheld_among
from archivist.memory.stand_ins import followed, is_link, stands_for

# A folder holding one of these is another checkout, a virtual environment or a cache, whatever its name.
TREE_MARK = ".docs.toml"
_LOG_NAME = re.compile(r"(?i)(?<![a-z])(?:progress|(?:change)?log|history|journal|session|decision)s?(?![a-z])")


@dataclass(frozen=True)
class MemoryFile:
    path: str  # The real file.
    kind: FileKind
    document: Document
    aliases: tuple[str, ...] = ()  # Symlinks to it, and their stand-ins.
    imported_by: tuple[str, ...] = ()
    origin: Origin | None = None  # If a generator writes it.
    stamp: str = ""  # Of the installer that put it there, if one did. See `definitions.installed`.
    punctuated_by: tuple[str, ...] = ()  # The importers that only write `@style.md.`, which not every agent follows.
    pointed_from: tuple[str, ...] = ()  # For a document, the files that lead to it, even through other documents.

    @property
    def generator(self) -> str:
        """The folder of sources that it is in, or is written from. Empty for most files."""
        place = self.origin or source_at(self.path)
        return place.home + place.folder if place else ""

    @property
    def is_on_demand(self) -> bool:
        """Whether it loads only when it is called for, as a skill does unless instructions import it or link to it."""
        kinds = (self.kind, *filter(None, map(kind_of, self.aliases)))
        return not self.imported_by and all(kind in ON_DEMAND_KINDS for kind in kinds)

    @property
    def describes_the_past(self) -> bool:
        """As a handoff or a log does, so that what it names may well be gone."""
        is_log = self.kind is FileKind.LAYER and bool(_LOG_NAME.search(self.path))
        return is_log or self.kind in (FileKind.HANDOFF, FileKind.THOUGHTS)


@dataclass(frozen=True)
class Problem:
    """Something that could not be read, which must not pass for clean."""

    path: str
    message: str
    code: str


@dataclass(frozen=True)
class Memory:
    root: Path
    settings: Settings
    files: tuple[MemoryFile, ...]
    problems: tuple[Problem, ...]
    record_trees: tuple[str, ...] = ()  # From the repo to each tree of records: empty, or ending in a slash.
    linked_folders: tuple[tuple[str, str], ...] = ()  # An agent's folder and the one it links to, ending in slashes.
    unread: tuple[str, ...] = ()  # The files that load on demand, if they were not asked for.

    def file(self, path: str) -> MemoryFile | None:
        return self.by_name.get(path)

    def is_on_demand(self, path: str) -> bool:
        """As `MemoryFile.is_on_demand`, and by its name for a file that is not there yet."""
        file = self.file(path)
        return file.is_on_demand if file else kind_of(path) in ON_DEMAND_KINDS

    @cached_property
    def by_name(self) -> dict[str, MemoryFile]:
        """Each file under its real path, and under each symlink to it."""
        return {name: file for file in self.files for name in (file.path, *file.aliases)}

    @property
    def names(self) -> tuple[str, ...]:
        """Of all that was found, read or not."""
        return *self.by_name, *self.unread, *(problem.path for problem in self.problems)


def discover(root: Path, *, use_exclusions: bool = True, with_on_demand: bool = True) -> Memory:
    """Read every memory file of the repo. A bad file becomes a problem and stops nothing.

    Skills and the like can outweigh the rest many times over, so work that has no use for them leaves them unread.
    """
    problems: list[Problem] = []
    try:
        settings = load_settings(root)
        included, excluded = glob_matcher(settings.include), glob_matcher(settings.exclude if use_exclusions else ())
    except ArchivistError as error:
        settings, included, excluded = Settings(), glob_matcher(()), glob_matcher(())
        problems.append(Problem(SETTINGS_FILE, str(error), error.code))
    for key in settings.unknown_keys:
        problems.append(Problem(SETTINGS_FILE, f"{SETTINGS_FILE}: {key} is not a setting.", "unknown-setting"))

    files: dict[str, MemoryFile] = {}
    found: dict[str, FileKind] = {}
    marks: list[str] = []
    traces: list[str] = []
    links: list[tuple[str, str]] = []
    is_for_opencode = opencode.instructions_matcher(root)
    paths = [*_walk(root, settings.include, problems, links)]
    for path in paths:
        if path.endswith(TREE_MARK) and posixpath.basename(path) == TREE_MARK and not excluded(path):
            marks.append(path)
        if may_be_trace(path):
            traces.append(path)
        kind = kind_of(path)
        if not kind and (included(path) or is_for_opencode(path)) and is_writable_kind(path):
            kind = FileKind.EXTRA
        if kind and not excluded(path):
            found[path] = kind
    hidden = withheld_among(root, [*found, *marks])
    unread = []
    for path in (path for path in found if path not in hidden):
        if with_on_demand or found[path] not in ON_DEMAND_KINDS:
            _add(root, path, found[path], files, problems)
        else:
            unread.append(path)

    def is_left_out(path: str) -> bool:
        return excluded(path) or bool(withheld_among(root, [path]))

    _add_imports(root, files, problems, is_left_out)
    _add_documents(root, AgentDocs(paths), files, problems, is_left_out)
    trees = [mark.removesuffix(TREE_MARK) for mark in marks if mark not in hidden]
    generators = Generators(root)
    stamped = _stamped(root, files.values(), sorted(traces))
    ordered = sorted((_with_origin(generators, file) for file in stamped), key=_reading_order)
    return Memory(
        root, settings, tuple(ordered), tuple(dict.fromkeys(problems)), tuple(trees), tuple(links), tuple(unread)
    )


def _with_origin(generators: Generators, file: MemoryFile) -> MemoryFile:
    origin = generators.origin_of(file.document)
    return replace(file, document=protected(file.document, origin), origin=origin) if origin else file


def _stamped(root: Path, files: Collection[MemoryFile], traces: Sequence[str]) -> Iterator[MemoryFile]:
    documents = {name: file.document for file in files if file.is_on_demand for name in (file.path, *file.aliases)}
    stamps = stamps_of(root, documents, traces)
    for file in files:
        stamp = next((stamps[name] for name in (file.path, *file.aliases) if name in stamps), "")
        yield replace(file, stamp=stamp) if stamp else file


def _reading_order(file: MemoryFile) -> tuple[int, int, str]:
    return list(FileKind).index(file.kind), file.path.count("/"), file.path


def _walk(root: Path, globs: Sequence[str], problems: list[Problem], links: list[tuple[str, str]]) -> Iterator[str]:
    asked_for = {folder for glob in globs for folder in _folders_above(glob.lstrip("/") + "/")}
    skipped = _ignored_folders(root) - asked_for
    folders = deque([("", root)])
    while folders:
        folder, place = folders.popleft()
        try:
            children = world.scandir(place)
        except OSError as error:
            problems.append(Problem(folder or ".", f"{folder or root} cannot be read: {error.strerror}.", "unreadable"))
            continue
        if folder and any(child.name in FOREIGN_MARKS for child in children):
            continue
        is_agents = not AGENT_FOLDERS.isdisjoint(folder.split("/"))
        for child in children:
            path = folder + child.name
            linked = _folder_behind(root, child, is_agents or child.name in AGENT_FOLDERS)
            if child.is_dir(follow_symlinks=False) or (linked and _is_linked_agent_folder(root, path, linked)):
                if f"{path}/" in asked_for or not (child.name in SKIPPED_FOLDERS or f"{path}/" in skipped):
                    folders.append((f"{path}/", linked or place / child.name))
                    if linked:
                        links.append((f"{path}/", f"{linked.relative_to(root).as_posix()}/"))
            elif not linked:
                yield path
            elif _would_hold_rules(path) and not linked.is_relative_to(root):
                problems.append(
                    Problem(path, f"{path} is a link to a folder outside the repo, and was not read.", "refused")
                )


def _folder_behind(root: Path, child: os.DirEntry[str], is_agents: bool) -> Path | None:
    """If `child` is a link to one. No other folder than an agent's is followed, so no other file is tried."""
    if child.is_symlink() or (is_agents and stands_for(root, Path(child))):
        real = followed(root, Path(child))
        return real if world.isdir(real) else None
    return None


def _would_hold_rules(folder: str) -> bool:
    """A link to skills elsewhere is how they are installed, and no problem."""
    kinds = (kind_of(f"{folder}/{name}") for name in ("any.instructions.md", "rules/any.md"))
    return any(kind and kind not in ON_DEMAND_KINDS for kind in kinds)


def _is_linked_agent_folder(root: Path, path: str, real: Path) -> bool:
    """Teams link `.claude/rules` to a shared folder. No other link is followed, so the walk cannot loop."""
    *above, name = path.split("/")
    if not AGENT_FOLDERS.intersection((name, *above)):
        return False
    steps = (followed(root, root.joinpath(*above[:depth])) / step for depth, step in enumerate(above))
    links_above = sum(is_link(root, step) for step in steps)
    return real.is_relative_to(root) and links_above < 2 and not (root / path).is_relative_to(real)


def _ignored_folders(root: Path) -> set[str]:
    """Git-ignored folders, such as build output, except those that hold an agent's or a person's own files."""
    ignored = git.ignored_paths(root)
    folders = {path for path in ignored if path.endswith("/") and not AGENT_FOLDERS.intersection(path.split("/"))}
    # Git also reports a folder as ignored when each thing in it is, and then lists those things too.
    return folders.difference(folder for path in ignored for folder in _folders_above(path.rstrip("/")))


def _folders_above(path: str) -> Iterator[str]:
    return (path[: found.end()] for found in re.finditer("/", path[: limits.PATH_CHARACTERS]))


def _add(root: Path, path: str, kind: FileKind, files: dict[str, MemoryFile], problems: list[Problem]) -> str | None:
    """Record the file behind `path` once, and return its real path."""
    try:
        real = real_path(root, path)
        if not is_writable_kind(real):
            problems.append(Problem(path, f"{path} is a link to {real}, which is not Markdown.", "refused"))
            return None
        file = files.get(real) or MemoryFile(real, kind_of(real) or kind, read_document(root, real))
    except ArchivistError as error:
        problems.append(Problem(path, str(error), error.code))
        return None
    if file.document.data is None:
        if real != path:
            problems.append(Problem(path, f"{path} is a link to {real}, which does not exist.", "broken-link"))
        return None
    if kind is FileKind.INSTRUCTIONS and file.kind in (FileKind.RULES, *ON_DEMAND_KINDS):
        file = replace(file, kind=kind)  # As when AGENTS.md links into a folder of rules.
    files[real] = file if path in (real, *file.aliases) else replace(file, aliases=(*file.aliases, path))
    return real


def _add_imports(
    root: Path, files: dict[str, MemoryFile], problems: list[Problem], excluded: Callable[[str], bool]
) -> None:
    queue = deque((path, 0) for path, file in files.items() if file.kind in (FileKind.INSTRUCTIONS, FileKind.RULES))
    followed, room = {path for path, _ in queue}, limits.IMPORTED_FILES
    while queue:
        importer, depth = queue.popleft()
        imports = list(find_imports(files[importer].document))
        exact = _imported_paths(root, files[importer], (one for one in imports if one.path == one.punctuated))
        for path in _imported_paths(root, files[importer], imports):
            is_new = files.get(path) is None
            if excluded(path) or path == importer:
                continue
            if is_new and (depth >= limits.IMPORT_DEPTH or not room):
                bound = f"{limits.IMPORT_DEPTH} imports deep" if room else f"{limits.IMPORTED_FILES} imported files"
                problems.append(Problem(importer, f"{importer} imports {path}, past the limit of {bound}.", "limit"))
                break
            known = len(files)
            if real := _add(root, path, FileKind.IMPORTED, files, problems):
                files[real] = replace(files[real], imported_by=(*files[real].imported_by, importer))
                if path not in exact:
                    files[real] = replace(files[real], punctuated_by=(*files[real].punctuated_by, importer))
                room -= len(files) - known
                if real not in followed:
                    followed.add(real)
                    queue.append((real, depth + 1))


def _add_documents(
    root: Path, docs: AgentDocs, files: dict[str, MemoryFile], problems: list[Problem], excluded: Callable[[str], bool]
) -> None:
    @cache
    def documents_after(source: str) -> list[str]:
        paths = (path for path in dict.fromkeys(docs.pointed_to(files[source].document, files)) if not excluded(path))
        added = filter(None, (_add(root, path, FileKind.DOCUMENT, files, problems) for path in paths))
        return [real for real in added if files[real].kind is FileKind.DOCUMENT]

    starts = [path for path, file in files.items() if file.kind in (*INSTRUCTION_KINDS, FileKind.IMPORTED)]
    for start in starts if docs.candidates else ():
        waiting = [start]
        while waiting:
            for path in documents_after(waiting.pop()):
                if start not in files[path].pointed_from:
                    files[path] = replace(files[path], pointed_from=(*files[path].pointed_from, start))
                    waiting.append(path)


def _imported_paths(root: Path, file: MemoryFile, imports: Iterable[Import]) -> list[str]:
    """The Markdown files of this repo that those imports of `file` mean."""
    places = places_of(imports, (file.path, *file.aliases), file.kind)
    existing = ((path for path in tried if _is_file(root, path)) for tried in places)
    return list(dict.fromkeys(filter(None, (next(paths, "") for paths in existing))))


def _is_file(root: Path, path: str) -> bool:
    with suppress(ValueError, RecursionError):
        return world.isfile(followed(root, root / path))
    return False


def import_candidates(file: MemoryFile) -> Iterator[list[str]]:
    """For each Markdown file that `file` imports, the places in this repo where an agent looks for it."""
    return places_of(find_imports(file.document), (file.path, *file.aliases), file.kind)
