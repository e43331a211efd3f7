"""The list that an agent's module fills in, and the steps that the agents share."""

import posixpath
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.base import world
from archivist.memory.kinds import ON_DEMAND_KINDS, FileKind, kind_of
from archivist.memory.loading.result import AGENT_NAMES, Budget, Cause, Context, Item, Status
from archivist.memory.loading.settings import read_settings
from archivist.memory.loading.site import Site
from archivist.memory.loading.source import Source, flattened_target
from archivist.memory.scopes import Scope, Trigger, rule_home

ABOVE_ROOT = (
    "It is above the project's root: the nearest folder with a root marker (.git by default), or else the working one."
)
_GLOBS_NAMED = 4


@dataclass
class Run:
    agent: str
    site: Site
    folder: Path
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    budget: Budget | None = None
    arrived: set[str] = field(default_factory=set)  # The real paths of the files that are loaded.
    imports_followed: int = 0
    words_tried: int = 0

    @property
    def agent_name(self) -> str:
        return AGENT_NAMES[self.agent]

    def settings(self, path: Path | None, given: bool = False) -> object:
        return path and read_settings(self.site, path, self.notes, given)

    def add(self, item: Item) -> Item:
        source = item.source
        if source.fault and item.status in (Status.LOADED, Status.ON_DEMAND):
            item = replace(item, status=Status.UNKNOWN, reason=f"Not read. {source.fault}", loaded_bytes=0)
        elif item.is_loaded:
            self.arrived.add(source.real)
            item = replace(item, reason=f"{item.reason} {_oddity(source)}".strip())
        self.items.append(item)
        return item

    def load(self, source: Source, reason: str) -> Item:
        return self.add(Item(source, Status.LOADED, reason, source.size))

    def defer(self, source: Source, reason: str) -> None:
        self.add(Item(source, Status.ON_DEMAND, reason))

    def skip(self, source: Source, reason: str) -> None:
        self.add(Item(source, Status.NOT_LOADED, reason))

    def hide(self, source: Source, hidden_by: Source, reason: str) -> None:
        self.add(Item(source, Status.NOT_LOADED, reason, cause=Cause.HIDDEN, hidden_by=hidden_by))

    def find(self, folder: Path, names: Iterable[str], given: bool | None = None) -> list[Source]:
        """The files of these names in `folder`. One that differs only in case is listed as not loaded."""
        given = not self.site.holds(folder) if given is None else given
        found = []
        for name in names:
            path = folder / name
            if source := self.site.source(path, given):
                if source.is_unseen:
                    self.notes.append(f"{source.path} would lie where Archivist does not go, and was not looked for.")
                else:
                    found.append(source)
                continue
            for twin in self.site.twins(path, given):
                if source := self.site.source(path.parent / twin, given):
                    self.skip(source, f"{self.agent_name} looks for {path.name}, and case matters on this disk.")
        return found

    def project_folders(self, markers: Collection[str] = (".git",), above: Container[str] | None = None) -> list[Path]:
        """From the nearest folder that holds a marker down to the working folder, or just that without a marker.

        `above` says which markers may be looked for outside the repo, for a list that the repo chose.
        """
        folders = [*self.site.ancestors, *self.site.down_to(self.folder)]
        names = [marker for marker in markers if Path(marker).name == marker]
        for index, folder in reversed(list(enumerate(folders))):
            # The audit also judges a copy, which stands for a checkout.
            is_root = folder == self.site.root and self.site.origin is not None
            tried = (name for name in names if above is None or name in above or self.site.holds(folder))
            if is_root or any(world.lexists(folder / name) for name in tried):
                return folders[index:]
        return [self.folder]

    def other_folders(self, top: Path) -> Iterator[Path]:
        """The folders below `top` that hold memory and are not on the way to the working folder."""
        for name in sorted(
            {folder_served(path) for path in self.site.known if kind_of(path) not in (None, *ON_DEMAND_KINDS)}
        ):
            folder = self.site.root / name
            if folder.is_relative_to(top) and not self.folder.is_relative_to(folder):
                yield folder

    def finish(self) -> Context:
        """A file that arrives by one way is not also listed as missing, or as waiting, by another."""
        items, listed = [], set()
        for item in self.items:
            source = item.source
            is_moot = source.real in self.arrived and item.cut_at is None and not item.is_loaded
            is_news = item.importer is not None and item.cause is None and item.status is Status.NOT_LOADED
            if item.is_loaded or is_news or not (is_moot or source.path in listed):
                items.append(item)
                listed.add(source.path)
        folder = "" if self.folder == self.site.root else self.site.name(self.folder)
        return Context(self.agent, folder, tuple(items), tuple(dict.fromkeys(self.notes)), self.budget)


def folder_served(path: str) -> str:
    """The folder that a memory file is for, which is not always the one that holds it."""
    if home := rule_home(path):
        return home[1].rstrip("/")
    folder = posixpath.dirname(path)
    return posixpath.dirname(folder) if posixpath.basename(folder) in (".claude", ".github") else folder


def _oddity(source: Source) -> str:
    if source.document and source.document.encoding.codec != "utf-8":
        return f"It is {source.document.encoding.label}, so read as UTF-8 it is garbage."
    if source.size < 1000 and flattened_target(source.text):
        return f"It holds only the word {source.text.strip()}: a flattened link, which loads nothing else."
    return ""


def names_for_outside(names: Iterable[str], users_own: Iterable[str] | None) -> list[str]:
    """A repo's settings may pick among the usual names, but cannot name any other file outside the repo."""
    allowed = set(users_own or ())
    return [name for name in names if name in allowed or _is_usual(name)]


def _is_usual(name: str) -> bool:
    return "/" not in name and "\\" not in name and kind_of(name) is FileKind.INSTRUCTIONS


def when_it_applies(scope: Scope) -> str:
    if scope.trigger is Trigger.GLOBS:
        more = f" and {len(scope.globs) - _GLOBS_NAMED} more" if len(scope.globs) > _GLOBS_NAMED else ""
        return f"When working on a file that matches {', '.join(scope.globs[:_GLOBS_NAMED])}{more}."
    if scope.trigger is Trigger.DESCRIPTION:
        return "When the agent chooses it by its description."
    return "Only when a person names it in the chat."
