"""Which repos a server lists and by what names, and the `repos.json` that remembers them."""

import json
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from archivist.base.encoding import decode, read_bytes
from archivist.base.errors import ArchivistError, BadInputError, LimitError, UnreadableError
from archivist.live.state import RepoState
from archivist.memory.repos import find_repos
from archivist.store.disk import replace_file
from archivist.store.state_lock import locked_for_saving

_FILE = "repos.json"
_VERSION = 1


# The folders that the person added or removed in the dashboard, kept in `repos.json`.


@dataclass
class Registry:
    added: list[Path] = field(default_factory=list)  # Each is a repo or a folder of repos.
    removed: list[Path] = field(default_factory=list)  # Repos to leave out of such a folder.


class DamagedListError(BadInputError):
    """A `repos.json` that cannot be read, as opposed to one from a newer version."""


def load_registry(home: Path) -> Registry:
    path = home / _FILE
    try:
        data = read_bytes(path, "it")
        if data is None:
            return Registry()
        stored = json.loads(decode(data, "it")[0])
        if stored["version"] > _VERSION:
            raise BadInputError(f"{path} was written by a newer Archivist, and was left untouched.", "Upgrade.")
        return Registry(_folders(stored["added"]), _folders(stored["removed"]))
    except (ValueError, KeyError, TypeError, RecursionError, UnreadableError, LimitError) as error:
        cause = error.message.rstrip(".") if isinstance(error, ArchivistError) else error
        remedy = "Correct it, or start `archivist serve`, which sets it aside. No repo is affected."
        raise DamagedListError(f"The repo list {path} is damaged: {cause}.", remedy) from None


def _folders(stored: object) -> list[Path]:
    if not isinstance(stored, list) or any("\0" in name for name in stored):
        raise ValueError("it holds no list of folders")
    return [*map(Path, stored)]


def set_aside_if_damaged(home: Path) -> str:
    """What the person should be told, if anything."""
    try:
        load_registry(home)
    except DamagedListError as damage:
        aside = home / f"{_FILE}.damaged-{os.urandom(4).hex()}"
        try:
            (home / _FILE).rename(aside)
        except OSError as error:
            return f"{damage.message} It cannot be set aside ({error.strerror}), and is passed over."
        return f"{damage.message} It was set aside as {aside.name}. Add its folders again on the Repos page."
    return ""


@contextmanager
def editing_registry(home: Path) -> Iterator[Registry]:
    with locked_for_saving(home / "repos.lock", f"The repo list in {home}"):
        registry = load_registry(home)
        yield registry
        lists = {"added": [*map(str, registry.added)], "removed": [*map(str, registry.removed)]}
        replace_file(home / _FILE, json.dumps({"version": _VERSION, **lists}, indent=2).encode(), mode=0o600)


# Which repos a server lists, and by what names.


def listed_roots(given: Sequence[Path], home: Path, known: Collection[RepoState], missed_seconds: float) -> set[Path]:
    """The repos in the folders given and remembered, and those that have gone from them within `missed_seconds`."""
    try:
        registry = load_registry(home)
    except DamagedListError:
        if listed := {state.root for state in known if not state.is_clone}:
            return listed  # As when someone is halfway through editing the file.
        registry = Registry()
    folders = (*given, *registry.added)
    roots = {root for folder in folders for root in find_repos(folder)}
    missed = (state.root for state in known if state.root not in roots and _is_missed(state, missed_seconds))
    # Where the whole folder has gone, it alone is listed.
    roots.update([root for root in missed if any(root.is_relative_to(one) and one.is_dir() for one in folders)])
    return roots - (set(registry.removed) - set(given))


def _is_missed(state: RepoState, seconds: float) -> bool:
    is_recent = not state.missing_since or time.monotonic() - state.missing_since < seconds
    return is_recent and not state.is_clone and not os.path.isdir(state.root)
