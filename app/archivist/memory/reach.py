"""Which agents load each memory file, and for what part of the repo, judged from the repo alone.

It tells which files are worth comparing, for every folder at once. Whether a change takes a rule from an agent is for
`review/safety.py` to say.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

from archivist.base import limits, world
from archivist.memory.discovery import Memory, MemoryFile
from archivist.memory.document import Document
from archivist.memory.generators import audience_of
from archivist.memory.globs import fixed_folder, may_overlap
from archivist.memory.kinds import is_personal, source_at
from archivist.memory.loading.gemini import DEFAULT_NAME, file_names
from archivist.memory.loading.settings import read_settings
from archivist.memory.loading.site import Site
from archivist.memory.scopes import Trigger, applies_everywhere, rule_home, scope_of

ANY_AGENT = frozenset({"any"})  # For a file that no agent loads by itself, but that one can be told to read.
_OWN_FILES = {
    ".claude/CLAUDE.md": "claude",
    ".github/copilot-instructions.md": "copilot",
    "CLAUDE.md": "claude",
    "CLAUDE.local.md": "claude",
    "AGENTS.override.md": "codex",
    ".cursorrules": "cursor",
    ".windsurfrules": "windsurf",
    ".clinerules": "cline",
}
_SETTINGS_FOLDERS = {".claude": "claude", ".codex": "codex", ".cursor": "cursor", ".gemini": "gemini"}
_BORROWED = {"CLAUDE.md": ("copilot", "cursor"), ".claude/CLAUDE.md": ("copilot",), "GEMINI.md": ("copilot",)}


@dataclass(frozen=True, slots=True)
class Route:
    """One way in which a file reaches an agent."""

    agent: str
    folder: str = ""  # With a trailing slash, or empty for the whole repo.
    globs: tuple[str, ...] = ()
    optional: bool = False  # Only when the agent or the person asks for it.
    personal: bool = False
    borrowed: bool = False  # The file is kept for another agent, and this one reads it for compatibility.
    follows_imports: bool = False

    def meets(self, other: "Route") -> bool:
        if self.agent != other.agent or self.borrowed or other.borrowed:
            return False
        if not (self.globs or other.globs):
            return self.folder.startswith(other.folder) or other.folder.startswith(self.folder)
        return any(may_overlap(mine, theirs) for mine in self.patterns for theirs in other.patterns)

    def spans(self, other: "Route") -> bool:
        """Whether this applies wherever `other` does, whichever the agent."""
        if self.optional or (self.personal and not other.personal):
            return False
        if self.globs:
            return bool(other.globs) and set(other.patterns) <= set(self.patterns)
        return all(pattern.startswith(self.folder) for pattern in other.patterns)

    @property
    def patterns(self) -> list[str]:
        return [self.folder + (glob if "/" in glob else f"**/{glob}") for glob in self.globs[:50] or ("**",)]


@dataclass(frozen=True)
class Reaches:
    routes: dict[str, frozenset[Route]]  # By real path, and by each symlink to it.
    in_use: frozenset[str]  # The agents that the repo keeps a file or a folder of their own for.
    # No agent loads a document. But it is compared as if it stood in the files that point to it.
    pointed: dict[str, frozenset[Route]] = field(default_factory=dict)

    def agents(self, path: str) -> frozenset[str]:
        """The agents that the file is written for."""
        return frozenset(route.agent for route in self.routes.get(path, ()) if not route.borrowed)

    def is_always_loaded(self, path: str) -> bool:
        return any(not (route.folder or route.globs or route.optional) for route in self.routes.get(path, ()))

    def together(self, a: str, b: str) -> frozenset[str]:
        """The agents that can have both files loaded at once. Copies kept for different agents do not count."""
        if a == b:
            return self.agents(a) or ANY_AGENT
        return _meeting(self._of(a), self._of(b))

    def around(self, path: str) -> list[str]:
        """The files that could be loaded with this one, as those of a sibling package cannot."""
        return self._around(self._folders.get(path, ""))

    @cached_property
    def _folders(self) -> dict[str, str]:
        """The folder outside which each file never applies."""
        return {
            path: fixed_folder(pattern for route in self._of(path) for pattern in route.patterns)
            for path in self.routes
        }

    @cached_property
    def _around(self) -> Callable[[str], list[str]]:
        paths = list(self._folders)
        at, below = defaultdict(list), defaultdict(list)
        for position, folder in enumerate(self._folders.values()):
            at[folder].append(position)
            for above in _down_to(folder)[:-1]:
                below[above].append(position)

        @cache
        def around(folder: str) -> list[str]:
            positions = below[folder] + [position for above in _down_to(folder) for position in at[above]]
            return [paths[position] for position in sorted(positions)]

        return around

    def is_written_with(self, source: str, other: str) -> bool:
        """Whether a generator gives `source` to every agent, and for every file, that it gives `other`."""
        wider = self._of(source) if source_at(source) else ()
        return all(any(wide.agent == route.agent and wide.spans(route) for wide in wider) for route in self._of(other))

    def is_narrower(self, a: str, b: str) -> bool:
        """Whether `a` applies to only part of what `b` applies to, as a nested, scoped or personal file does."""
        return self._lies_within(a, b) and not self._lies_within(b, a)

    def _lies_within(self, a: str, b: str) -> bool:
        return bool(self._of(a)) and all(any(wide.spans(route) for wide in self._of(b)) for route in self._of(a))

    def _of(self, path: str) -> frozenset[Route]:
        return self.routes.get(path) or self.pointed.get(path, frozenset())


@lru_cache(maxsize=4096)
def _meeting(ours: frozenset[Route], theirs: frozenset[Route]) -> frozenset[str]:
    return frozenset(first.agent for first in ours if any(map(first.meets, theirs)))


def _down_to(folder: str) -> list[str]:
    return ["", *(folder[: index + 1] for index, character in enumerate(folder) if character == "/")]


def reach_of(memory: Memory) -> Reaches:
    names = memory.by_name
    gemini_names = file_names([read_settings(Site(memory.root), memory.root / ".gemini/settings.json", [])])
    routes: dict[str, set[Route]] = {file.path: set() for file in memory.files}
    in_use = {agent for folder, agent in _SETTINGS_FOLDERS.items() if world.lexists(memory.root / folder)}
    for name, file in names.items():
        own = list(_own_routes(name, file.document, gemini_names))
        in_use.update(route.agent for route in own if not route.borrowed)
        routes[file.path].update(own, _shared_routes(name, names))
    for _ in range(limits.IMPORT_DEPTH):
        for file in memory.files:
            inherited = [route for path in file.imported_by for route in routes[path] if _follows(route, path, file)]
            routes[file.path].update(inherited)
    documents = (file for file in memory.files if file.pointed_from)
    pointed = {file.path: frozenset(one for path in file.pointed_from for one in routes[path]) for file in documents}
    return Reaches({name: frozenset(routes[file.path]) for name, file in names.items()}, frozenset(in_use), pointed)


def _follows(route: Route, importer: str, file: MemoryFile) -> bool:
    """Claude Code and Gemini CLI take punctuation for part of the name."""
    return route.follows_imports and not (route.agent in ("claude", "gemini") and importer in file.punctuated_by)


def _folder_of(path: str, name: str) -> str | None:
    return path.removesuffix(name) if path == name or path.endswith(f"/{name}") else None


def with_file(reaches: Reaches, document: Document) -> Reaches:
    """With a file that is yet to be made, judged by its name and its front matter."""
    own = frozenset(_own_routes(document.path, document, [DEFAULT_NAME]))
    routes = {**reaches.routes, document.path: own.union(_shared_routes(document.path, {}))}
    return Reaches(routes, reaches.in_use | {route.agent for route in own if not route.borrowed}, reaches.pointed)


def _own_routes(path: str, document: Document, gemini_names: list[str]) -> Iterator[Route]:
    if source := source_at(path):
        # No agent loads it, so it meets only the sources that are written out with it.
        audience, globs = audience_of(source, document)
        yield Route(audience, source.home, globs, optional=source.part != "rules")
        return
    if home := rule_home(path):
        agent, above = home
        if agent != "cursor" or path.endswith(".mdc"):
            scope = scope_of(document, agent)
            globs = () if applies_everywhere(scope) else scope.globs
            optional = scope.trigger in (Trigger.DESCRIPTION, Trigger.MANUAL)
            follows = agent in ("claude", "cursor")
            yield Route(agent, above, globs, optional, is_personal(path), follows_imports=follows)
        return
    for name, agent in (*_OWN_FILES.items(), *((name, "gemini") for name in gemini_names)):
        if (folder := _folder_of(path, name)) is not None and not folder.endswith(".claude/"):
            follows = agent in ("claude", "gemini", "copilot")
            route = Route(agent, folder, personal=is_personal(path), follows_imports=follows)
            yield route
            for other in _BORROWED.get(name, ()):
                if other == "copilot" or not folder:
                    yield replace(route, agent=other, borrowed=True, follows_imports=False)


def _shared_routes(path: str, names: dict[str, MemoryFile]) -> Iterator[Route]:
    """AGENTS.md is for every agent, unless another file takes its place."""
    folder = _folder_of(path, "AGENTS.md")
    if folder is None or source_at(path):
        return
    if folder.endswith(".claude/"):
        folder = folder.removesuffix(".claude/")
    else:
        yield Route("cursor", folder)
        yield Route("windsurf", folder)
        yield Route("copilot", folder, follows_imports=True)
        if not folder:
            yield Route("cline")
        if f"{folder}AGENTS.override.md" not in names:
            yield Route("codex", folder)
    hiders = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    if not any(at + name in names for at in _down_to(folder) for name in hiders):
        yield Route("claude", folder, follows_imports=True)
