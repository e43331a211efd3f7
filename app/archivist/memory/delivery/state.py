"""One state of a repo, as its agents find it."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path

from archivist.base import git, world
from archivist.memory.delivery.given import ALWAYS, Given, Portion, When, given_by
from archivist.memory.discovery import Memory, discover
from archivist.memory.globs import fixed_folder
from archivist.memory.kinds import ON_DEMAND_KINDS, is_personal, kind_of
from archivist.memory.loading import load
from archivist.memory.loading.descriptions import load_with_descriptions
from archivist.memory.loading.result import AGENT_NAMES, Context
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.loading.source import Source
from archivist.memory.parse import parse_document
from archivist.memory.reach import Reaches, reach_of, with_file
from archivist.memory.sharing import personal_among, withheld_among


@dataclass(frozen=True)
class State:
    site: Site
    reaches: Reaches
    memory: Memory  # As it was found, without what is planned.
    is_clone: bool = False
    pointed_to: dict[str, list[tuple[int, Source]]] = field(default_factory=dict, repr=False)  # Filled in by `leads`.
    _given: dict[tuple[str, str], Given] = field(default_factory=dict, repr=False)
    _contexts: dict[tuple[str, str], Context] = field(default_factory=dict, repr=False)

    def after(self, files: Mapping[str, bytes | None]) -> "State":
        """The state with these bytes in these files, by their real paths. Nothing is written."""
        # A document that an earlier slimming made may not be committed yet. It will be, as a new file is.
        known, documents = self.reaches.routes, self.reaches.pointed
        new = {path for path, data in files.items() if data is not None and (path not in known or path in documents)}
        reaches = reduce(with_file, (parse_document(path, files[path]) for path in new), self.reaches)
        site = self.site.after(files)
        if self.is_clone and (lacks := site.lacks) and new:
            committed = new - personal_among(site.root, new)
            site = replace(site, lacks=lambda path: path not in committed and lacks(path))
        return State(site, reaches, self.memory, self.is_clone)

    @cached_property
    def agents(self) -> frozenset[str]:
        """Those that the repo uses. Codex has no file of its own but AGENTS.md."""
        routes = (route for routes in self.reaches.routes.values() for route in routes)
        return self.reaches.in_use.union(route.agent for route in routes if route.agent == "codex")

    @cached_property
    def folders(self) -> frozenset[str]:
        """Those in which an agent could be given something different, less those of skills. The root is empty."""
        paths = (path for path in self.reaches.routes if kind_of(path) not in ON_DEMAND_KINDS)
        return frozenset({"", *map(folder_served, paths)})

    def context(self, agent: str, folder: str = "") -> Context:
        """What `archivist context` shows. Unlike `given`, it lists what waits in other folders, and skills."""
        if (agent, folder) not in self._contexts:
            self._contexts[agent, folder] = load_with_descriptions(agent, self._knowing, self.root / folder)
        return self._contexts[agent, folder]

    @cached_property
    def _knowing(self) -> Site:
        planned, links = self.site.planned, self.memory.linked_folders
        aliases = (link + path.removeprefix(real) for link, real in links for path in planned if path.startswith(real))
        return replace(self.site, known=tuple({*self.memory.names, *planned, *aliases}))

    def given(self, agent: str, folder: str) -> Given:
        if (agent, folder) not in self._given:
            if agent in AGENT_NAMES:
                context = load(agent, self.site, self.site.root / folder)
                self._given[agent, folder] = given_by(context.items, context.budget)
            else:
                self._given[agent, folder] = Given(dict(self._by_routes(agent, folder)), {})
        return self._given[agent, folder]

    def least_room(self, agent: str, folder: str) -> int:
        """By how many bytes the folder's files can surely grow, going by the root's budget and the files' sizes."""
        top = self.given(agent, "")
        room = top.room
        while top.budget and folder:
            if any(world.lexists((self.site.origin or self.root) / folder / name) for name in top.budget.reset_by):
                return 0
            paths = (self.root / folder / name for name in top.budget.names)
            room -= sum(world.stat(path).st_size for path in paths if world.isfile(path))
            folder = posixpath.dirname(folder)
        return room

    def has(self, agent: str, folder: str, text: str, when: When = ALWAYS) -> bool:
        """Whether the agent has this rule in this folder, at least as often as `when` says."""
        return any(given.has(text, when) for given in self.meeting(agent, folder, when))

    def meeting(self, agent: str, folder: str, when: When) -> Iterator[Given]:
        """What the agent has whenever `when` is met. At work on `api/**`, that includes the instructions of `api/`."""
        yield self.given(agent, folder)
        inner = fixed_folder(when.globs).rstrip("/")
        while inner not in self.folders:
            inner = posixpath.dirname(inner)
        if inner != folder and is_within(inner, folder):
            yield self.given(agent, inner)

    def _by_routes(self, agent: str, folder: str) -> Iterator[tuple[str, Portion]]:
        """For an agent without a loader, names and front matter are all that there is to go by."""
        for name, routes in self.reaches.routes.items():
            for route in routes:
                is_met = route.agent == agent and f"{folder}/".startswith(route.folder)
                if is_met and (source := self.site.source(self.root / name)) and (document := source.document):
                    when = When(frozenset(route.patterns if route.globs else ()), source.real if route.optional else "")
                    yield source.real, Portion(document, when, len(document.entries))

    @property
    def root(self) -> Path:
        return self.site.root


def is_within(folder: str, top: str) -> bool:
    return not top or folder == top or folder.startswith(f"{top}/")


def state_of(root: Path, home: Path | None = None) -> State:
    return checkout_of(discover(root, with_on_demand=False), Site(root, home))


def checkout_of(memory: Memory, site: Site) -> State:
    """The files as `site` reads them, less those that a team's server may not speak of."""
    site = replace(site, known=(), lacks=lambda path: bool(withheld_among(memory.root, [path])), _sources={}, _walks={})
    return State(site, reach_of(memory), memory)


def clone_of(checkout: State) -> State:
    """What a teammate gets once the changes to tracked files are committed, with no settings of their own."""
    site = checkout.site
    fresh = Site(site.root, origin=site.origin or site.root, read_text=site.read_text, lacks=_unshared(site.root))
    return State(fresh, checkout.reaches, checkout.memory, is_clone=True)


def _unshared(root: Path) -> Callable[[str], bool]:
    listed, has_git = git.attempt(root, "ls-files", "-z") if git.is_checkout(root) else (b"", False)
    tracked = frozenset(git.split_paths(listed))

    def lacks(path: str) -> bool:
        step = path
        while step and step not in tracked:  # Git tracks a link to a folder, and not the paths through it.
            step = posixpath.dirname(step)
        return is_personal(path) or (has_git and not step)

    return lacks
