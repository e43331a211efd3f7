"""What is stored about each remote: its settings, its credentials, and what became of each change."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from archivist.base.encoding import read_bytes
from archivist.base.errors import BadInputError, RefusedError, WriteError, remedy_for
from archivist.features.team.remotes.address import Address, Credentials
from archivist.features.team.urls import remote_identity
from archivist.review.queue import repo_key
from archivist.store import disk
from archivist.store.folder import CLONE_PROGRESS_FILE

REMOTE_FILE = "remote.json"
REMOVED_FILE = "removed.json"  # The settings of a remote that is no longer watched, to know it if it is added again.
_CREDENTIALS_FILE = "credentials.json"
_PULLS_FILE = "pulls.json"
_VERSION = 2  # It only adds fields to version 1, whose files take their defaults.
_LARGEST_BYTES = 1 << 30

Stored = TypeVar("Stored")


class Mode(StrEnum):
    REVIEW = "review"
    DIRECT = "direct"


class Stage(StrEnum):
    WAITING = "waiting"
    IN_REVIEW = "in-review"
    LANDED = "landed"
    UNNEEDED = "unneeded"  # The remote already read that way.
    CONFLICT = "conflict"
    CLOSED = "closed"  # It was pushed, and the remote has dropped it.


@dataclass(frozen=True)
class Remote:
    folder: Path
    address: Address
    branch: str
    mode: Mode
    first_name: str = ""  # Its name before it was re-pointed. The clone stays there, since its path makes its key.

    @property
    def root(self) -> Path:
        return self.folder / (self.first_name or self.address.name)

    @property
    def key(self) -> str:
        return repo_key(self.root)

    @property
    def identity(self) -> str:
        """The same for every form of its URL."""
        return f"{remote_identity(self.address.url)}\n{self.branch}"


@dataclass(frozen=True)
class Fate:
    """What became of one change."""

    change: int
    stage: Stage
    commit: str = ""
    branch: str = ""
    note: str = ""
    is_acknowledged: bool = False
    is_partial: bool = False  # Only some of its entries were dropped.
    lacks_reviewer: bool = False  # One person made it, and the branch requires two.
    is_replaced: bool = False  # A new change or proposal has taken its place.

    @property
    def is_stranded(self) -> bool:
        return self.stage in (Stage.CONFLICT, Stage.CLOSED)


@dataclass(frozen=True)
class Progress:
    """A change with no fate is waiting. The remote's own history has the last word on whether it was pushed."""

    fates: Mapping[str, Fate] = field(default_factory=dict)  # By the change's stamp.
    review_branch: str = ""
    review_tip: str = ""  # Empty until the remote has been seen to have the branch.
    review_clashes: str = ""  # The files in which it conflicts with the main branch.
    link: str = ""
    searched: str = ""  # No commit up to this one carries a change that is still waiting.
    shown: str = ""  # What the clone's files were last set to. Empty while they are due to be set.
    error: str = ""
    is_protected: bool = False  # The branch refused a push, so the mode was changed to review.
    default_branch: str = ""  # The remote's own, when it was last asked.
    has_new_default: bool = False  # It used to be the branch that is followed, and no admin has answered that.
    abandoned: Sequence[str] = ()  # Review branches whose changes were queued again when the repo was re-pointed.


@dataclass(frozen=True)
class Pull:
    """The pull request of one review branch, as the forge last described it."""

    remote: str
    base: str
    branch: str
    number: int
    name: str
    url: str
    state: str
    stamps: tuple[str, ...] = ()  # The changes that it was seen to hold while it was open.

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def is_for(self, remote: Remote) -> bool:
        return (self.remote, self.base) == (remote.address.url, remote.branch)


def stamp_of(change_id: int, at: str) -> str:
    """Names a change in a commit. The time tells it from the same number in another ledger."""
    return f"{change_id}-{hashlib.sha256(f'{change_id} {at}'.encode()).hexdigest()[:12]}"


def load_remote(folder: Path, name: str = REMOTE_FILE) -> Remote | None:
    def build(was: dict[str, Any]) -> Remote:
        return Remote(folder, Address(**was["address"]), was["branch"], Mode(was["mode"]), was.get("first_name", ""))

    return _load(folder / name, build)


def save_remote(remote: Remote) -> None:
    values = {"address": asdict(remote.address), "branch": remote.branch, "mode": remote.mode}
    _save(remote.folder / REMOTE_FILE, {**values, "first_name": remote.first_name})


def load_credentials(folder: Path) -> Credentials | None:
    return _load(folder / _CREDENTIALS_FILE, lambda stored: Credentials(**stored))


def has_credentials(folder: Path) -> bool:
    return os.path.exists(folder / _CREDENTIALS_FILE)


def save_credentials(folder: Path, credentials: Credentials | None) -> None:
    if credentials:
        _save(folder / _CREDENTIALS_FILE, asdict(credentials))
    else:
        for name in (_CREDENTIALS_FILE, f"{_CREDENTIALS_FILE}.new"):
            (folder / name).unlink(missing_ok=True)


def load_progress(folder: Path) -> Progress:
    def build(stored: dict[str, Any]) -> Progress:
        fates = {stamp: Fate(**{**fate, "stage": Stage(fate["stage"])}) for stamp, fate in stored["fates"].items()}
        return Progress(**{**stored, "fates": fates, "abandoned": tuple(stored.get("abandoned", ()))})

    return _load(folder / CLONE_PROGRESS_FILE, build) or Progress()


def save_progress(folder: Path, progress: Progress) -> None:
    fates = {stamp: vars(fate) for stamp, fate in progress.fates.items()}
    _save(folder / CLONE_PROGRESS_FILE, {**vars(progress), "fates": fates})


def load_pulls(folder: Path) -> list[Pull]:
    def build(stored: dict[str, Any]) -> list[Pull]:
        return [Pull(**{**pull, "stamps": tuple(pull["stamps"])}) for pull in stored["pulls"]]

    return _load(folder / _PULLS_FILE, build) or []


def save_pulls(folder: Path, pulls: Sequence[Pull]) -> None:
    _save(folder / _PULLS_FILE, {"pulls": [*map(vars, pulls)]})


def _load(path: Path, build: Callable[[dict[str, Any]], Stored]) -> Stored | None:
    data = read_bytes(path, str(path), _LARGEST_BYTES)
    if data is None:
        return None
    try:
        stored = json.loads(data)
        if stored.pop("version") > _VERSION:
            raise RefusedError(f"{path} was written by a newer Archivist, and was left untouched.", "Upgrade.")
        return build(stored)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInputError(f"{path} is damaged.", "Restore it from a backup, or remove it.") from None


def _save(path: Path, values: Mapping[str, object]) -> None:
    staged = path.with_name(f"{path.name}.new")
    try:
        staged.unlink(missing_ok=True)
        disk.write_new(staged, json.dumps({"version": _VERSION, **values}).encode(), mode=0o600)
        os.replace(staged, path)
    except OSError as error:
        raise WriteError(f"{path} cannot be saved: {error.strerror}.", remedy_for(error)) from None
    disk.sync_folder(path.parent)
