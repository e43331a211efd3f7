"""The folders that an agent looks in, and how far Archivist may follow it.

Nothing that a repo holds can lead outside the repo, not even to learn whether a file exists. Only a path that the user
chose is `given`: an agent's own file in the home folder or above the repo, and whatever that links to or imports.
"""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.base import limits, world
from archivist.base.encoding import read_bytes
from archivist.base.errors import ArchivistError, LimitError, RefusedError
from archivist.memory.loading.source import Source
from archivist.memory.paths import real_path

_FOLDERS_WALKED = 500
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


@dataclass
class Site:
    """One look at one repo. It remembers what it read, so it is not kept past a change."""

    root: Path
    home: Path | None = None  # None to stay inside the repo, as on a shared server.
    known: tuple[str, ...] = ()  # The repo's memory files, among which are those that load on demand.
    # For a copy of a repo's memory files: where the repo really is, and how to read its other files.
    origin: Path | None = None
    read_text: Callable[[str], str | None] | None = None
    planned: Mapping[str, bytes | None] = field(default_factory=dict)  # By real path, in place of what is on disk.
    lacks: Callable[[str], bool] | None = None  # The files on disk to do without, as a fresh clone does.
    _sources: dict[tuple[str, bool], Source | None] = field(default_factory=dict, repr=False)
    _walks: dict[tuple[Path, tuple[str, ...], bool], list[Source]] = field(default_factory=dict, repr=False)
    _reals: dict[tuple[Path, bool], Path] = field(default_factory=dict, repr=False)
    _plain: dict[Path, bool] = field(default_factory=dict, repr=False)
    _listings: dict[tuple[Path, bool], list[str]] = field(default_factory=dict, repr=False)
    _twins: dict[tuple[Path, bool], list[str]] = field(default_factory=dict, repr=False)  # Outside the repo.

    def after(self, files: Mapping[str, bytes | None]) -> "Site":
        """The same repo, with these bytes in these files. None takes a file away."""
        read = self._sources.copy().items()
        same = {key: source for key, source in read if source and source.real not in files}
        return replace(self, planned={**self.planned, **files}, _sources={**same}, _walks={})

    @property
    def ancestors(self) -> list[Path]:
        """The folders above the repo, outermost first."""
        return list(reversed((self.origin or self.root).parents)) if self.home else []

    def down_to(self, folder: Path) -> list[Path]:
        """The repo's root, then each folder on the way to `folder`."""
        parts = folder.relative_to(self.root).parts
        return [self.root.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)]

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if self.holds(path) else str(path)

    def user_folder(self, variable: str, default: str) -> Path | None:
        """An agent's own folder, which an environment variable can move."""
        if self.home is None:
            return None
        return agent_folder(self.home, variable, self.home / default)

    def variable(self, name: str) -> str:
        return _variable(self.home, name) if self.home else ""

    def source(self, path: Path, given: bool = False) -> Source | None:
        """None if there is no such file."""
        key = (os.path.normpath(path), given and self.home is not None)
        if key not in self._sources:
            self._sources[key] = self._read(Path(key[0]), key[1])
        return self._sources[key]

    def listing(self, folder: Path, given: bool = False) -> list[str]:
        if (folder, given) not in self._listings:
            self._listings[folder, given] = []
            with suppress(ArchivistError, OSError, ValueError):
                self._listings[folder, given] = world.listdir(self._resolve(folder, given))
        names = self._listings[folder, given]
        return sorted({*names, *planned}) if (planned := self._planned_in(folder)) else names

    def _planned_in(self, folder: Path) -> set[str]:
        """The names in a folder that are, or lead to, planned files."""
        above = f"{self.name(folder)}/".removeprefix("./") if self.planned else ""
        return {path.removeprefix(above).partition("/")[0] for path in self.planned if path.startswith(above)}

    def twins(self, path: Path, given: bool = False) -> list[str]:
        """The names beside `path` that differ from its own only by case."""
        if self.holds(path):
            own, lower = path.name, path.name.lower()
            return [name for name in self.listing(path.parent, given) if name.lower() == lower and name != own]
        if (path, given) not in self._twins:
            self._twins[path, given] = []
            with suppress(ArchivistError, OSError, ValueError):
                self._twins[path, given] = world.other_spellings(self._resolve(path.parent, given) / path.name)
        return self._twins[path, given]

    def sources_under(self, top: Path, suffixes: tuple[str, ...], given: bool = False) -> Iterator[Source]:
        """The files of a rules folder, at any depth. A link that may not be followed is among them, with its fault."""
        if (asked := (top, suffixes, given)) not in self._walks:
            self._walks[asked] = list(self._walk(*asked))
        return iter(self._walks[asked])

    def _walk(self, top: Path, suffixes: tuple[str, ...], given: bool) -> Iterator[Source]:
        waiting, seen = [top], set[Path]()
        while waiting and len(seen) < _FOLDERS_WALKED:
            path = waiting.pop()
            try:
                real = self._resolve(path, given)
            except ArchivistError:
                real = None
            if real and (world.isdir(real) or self._planned_in(real)):
                waiting += [] if real in seen else [path / name for name in reversed(self.listing(path, given))]
                seen.add(real)
            elif (real is None or path.name.endswith(suffixes)) and (found := self.source(path, given)):
                yield found

    def _resolve(self, path: Path, given: bool) -> Path:
        if (path, given) not in self._reals:
            self._reals[path, given] = self._follow(path, given)
        return self._reals[path, given]

    def _follow(self, path: Path, given: bool) -> Path:
        if given and self.home:
            return Path(world.realpath(path))
        if not self.holds(path):
            raise RefusedError("It is outside the repo, and a repo cannot send Archivist there.")
        # A checkout inside the repo is a world of its own, as it is to `real_path`.
        base = self.root
        for folder in self.down_to(path)[1:]:
            if world.islink(folder):
                break
            if world.lexists(folder / ".git"):
                base = folder
        return base if path == base else base / real_path(base, path.relative_to(base).as_posix(), as_agent=True)

    def _is_plain(self, folder: Path) -> bool:
        """Whether it is in the repo, with no link on the way. Most files that are looked for there are absent."""
        if folder not in self._plain:
            steps = self.down_to(folder)[1:] if self.holds(folder) else None
            self._plain[folder] = steps is not None and not any("\\" in up.name or world.islink(up) for up in steps)
        return self._plain[folder]

    def _read(self, path: Path, given: bool) -> Source | None:
        is_absent = self._is_plain(path.parent) and "\\" not in path.name and not world.lexists(path)
        if is_absent and not (self.planned and self.name(path) in self.planned):
            return None
        name = self.name(path)
        if self._lacks(path):
            return None
        try:
            real = self._resolve(path, given)
        except ArchivistError as error:
            is_unseen = not self.holds(path) or any(map(world.islink, self.down_to(path)[1:-1]))
            if is_unseen or world.lexists(path):
                return Source(path, name, name, fault=error.message, is_unseen=is_unseen)
            return None
        except ValueError:
            return None
        if self._lacks(real):
            return None
        if (behind := self.name(real)) in self.planned:
            planned = self.planned[behind]
            return None if planned is None else Source(path, name, behind, len(planned), planned)
        if not world.isfile(real):
            return None
        # A file of the repo is the repo's to change, whoever points at it.
        is_own = self.home is not None and (self.holds(self.home) or not self.holds(real))
        data, size, fault = None, 0, ""
        try:
            data = read_bytes(real, name)
            size = len(data or b"")
        except LimitError as error:
            size, fault = world.stat(real).st_size, error.message
        except ArchivistError as error:
            fault = error.message
        return Source(path, name, behind, size, data, fault, given and is_own)

    def _lacks(self, path: Path) -> bool:
        return self.lacks is not None and self.holds(path) and self.lacks(self.name(path))

    def settings_text(self, path: Path, given: bool = False) -> str | None:
        if self._lacks(path):
            return None
        if self.read_text and not given:
            return self.read_text(self.name(path))
        data = read_bytes(self._resolve(path, given), self.name(path), limits.SETTINGS_BYTES)
        return None if data is None else data.decode("utf-8-sig", "replace")

    @property
    def is_this_machine(self) -> bool:
        """Whether the settings for all of the machine's users apply. They do not to a stand-in home folder."""
        return self.home is not None and _is_account_home(self.home)

    @property
    def managed_folder(self) -> Path | None:
        """Where an organisation puts Claude Code's policy."""
        return Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")) if self.is_this_machine else None


def _is_account_home(home: Path) -> bool:
    account = world.getenv("HOMEDRIVE") + world.getenv("HOMEPATH")
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            account = pwd.getpwuid(os.getuid()).pw_dir
    return bool(account) and world.realpath(account) == world.realpath(home)


def agent_folder(home: Path, variable: str, default: Path) -> Path:
    return Path(os.path.abspath(world.expanduser(_variable(home, variable) or default)))


def _variable(home: Path, name: str) -> str:
    """The environment speaks of this user's home folder, and not of a stand-in such as the demo's."""
    return world.getenv(name) if world.realpath(home) == world.realpath(world.expanduser("~")) else ""
