"""The files that take part, folder by folder, and those that are left alone."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field

from archivist.audit.inactive import inactive_files
from archivist.audit.subject import Subject
from archivist.base.errors import ArchivistError
from archivist.compare.display import quote
from archivist.memory.delivery.state import State
from archivist.memory.document import Document
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.loading.run import folder_served
from archivist.memory.parse import parse_document
from archivist.memory.reach import Reaches, Route, with_file
from archivist.memory.sharing import personal_among
from archivist.review.merge_markers import conflicts_in
from archivist.review.plan import Reader

DEFAULT_SOURCE = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"
_MAIN_FILES = (DEFAULT_SOURCE, "CLAUDE.md", "GEMINI.md")
# Those of which it is known how they get a shared file.
_AGENTS = frozenset({"codex", "claude", "gemini", "cursor", "copilot", "windsurf", "cline"})


@dataclass(frozen=True)
class Note:
    """Something that the plan leaves as it is, and why."""

    path: str
    text: str


@dataclass(frozen=True)
class Donor:
    """An agent's own file, whose rules can go to the source."""

    document: Document
    names: tuple[str, ...]  # By which agents load it, symlinks included.
    agents: frozenset[str]

    @property
    def path(self) -> str:
        return self.document.path


@dataclass
class Folder:
    path: str  # Empty for the root.
    source_name: str
    source: Document
    donors: list[Donor] = field(default_factory=list)


def folders_of(subject: Subject, state: State, read: Reader, source: str) -> tuple[list[Folder], list[Note]]:
    """Outermost first. A nested folder gets a source of its own, if agents look for that name there."""
    names = _always_loaded(subject, state)
    if source not in _MAIN_FILES:
        names = {"": names.get("", [])}
    sources = {folder: posixpath.join(folder, source) for folder in sorted({"", *names})}
    private = personal_among(read.root, [*sources.values(), *(name for some in names.values() for name in some)])
    folders, notes = [], [Note(one.path, one.message) for one in subject.memory.problems]
    for folder, name in sources.items():
        if why := _obstacle(read, name, private):
            notes.append(Note(name, f"{why} Nothing is unified into it."))
            if not folder:
                return [], notes
            continue
        folders.append(Folder(folder, name, read(name)))
        by_path = defaultdict(list)
        for other in names.get(folder, []):
            if subject.memory.by_name[other].path == read(name).path:
                continue
            if why := _obstacle(read, other, private) or _oddity(state, other, folder):
                notes.append(Note(other, why))
            else:
                by_path[read(other).path].append(other)
        for path, own in by_path.items():
            agents = frozenset(_owner(each) for each in own)
            if len(agents) > 1 and len(by_path) == 1 and read(name).data is None:
                notes.append(Note(path, f"Agents share it by links already. To add more, make {name} a link to it."))
                continue
            folders[-1].donors.append(Donor(read(path), tuple(own), agents))
            regions = read(path).regions
            notes += [Note(path, f"Its generated text stays: {quote(one.evidence, 120)}.") for one in regions[:1]]
    return folders, notes


def _always_loaded(subject: Subject, state: State) -> dict[str, list[str]]:
    """By folder, the names of the files that an agent gets whenever it works there. Main files come first."""
    inactive = subject.derived(inactive_files)
    found = defaultdict(list)
    for name, file in subject.memory.by_name.items():
        folder = folder_served(name)
        is_instructions = kind_of(name) in (FileKind.INSTRUCTIONS, FileKind.RULES)
        is_in_agents_folder = any(part.startswith(".") for part in folder.split("/"))
        if is_instructions and not is_in_agents_folder and file.path not in inactive and _routes(state, name, folder):
            found[folder].append(name)
    for names in found.values():
        names.sort(key=lambda name: (kind_of(name) is FileKind.RULES, name.startswith("."), name))
    return found


def _routes(state: State, name: str, folder: str) -> list[Route]:
    routes = state.reaches.routes.get(name, ())
    return [one for one in routes if one.folder.rstrip("/") == folder and not (one.globs or one.optional)]


def _owner(name: str) -> str:
    """By the name alone. AGENTS.md is for every agent, but Codex has no other file."""
    return min(with_file(Reaches({}, frozenset()), parse_document(name, b"")).in_use, default="codex")


def _obstacle(read: Reader, name: str, private: set[str]) -> str:
    if posixpath.basename(name) == OVERRIDE:
        return "Codex reads it in place of AGENTS.md, and so gets none of the shared rules. Merge it by hand."
    if name in private:
        return "It is private."
    try:
        document = read(name)
    except ArchivistError as error:
        return str(error)
    if origin := read.generators.origin_of(document):
        return f"It is generated {document.regions[0].evidence}. {origin.remedy}"
    if (region := document.region_at(1)) and region is document.region_at(len(document.lines) + 1):
        return f"It is not to be edited: {quote(region.evidence, 120)}."
    if document.encoding.codec != "utf-8":
        return f"It is {document.encoding.label}, which agents cannot read. Save it as UTF-8."
    if conflicts_in(document):
        return "It has the markers of an unfinished merge."
    return ""


def _oddity(state: State, name: str, folder: str) -> str:
    if _owner(name) not in _AGENTS:
        return "It is for an agent whose way of loading a shared file is not known."
    routes = state.reaches.routes[name]
    if any(route.folder.rstrip("/") != folder for route in routes):
        return "It serves several folders, through links or imports."
    return ""
