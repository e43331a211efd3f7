"""What the rest of the server asks of its remotes."""

import hashlib
import logging
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from archivist.base import git
from archivist.base.errors import ArchivistError, BadInputError, NotAllowedError, NotFoundError, WriteError, remedy_for
from archivist.base.file_versions import Stamps, stamps
from archivist.base.json_types import Json
from archivist.base.private_files import make_private_folder
from archivist.features.team.remotes import records
from archivist.features.team.remotes.address import (
    Address,
    Credentials,
    checked_branch,
    checked_credentials,
    parse_address,
)
from archivist.features.team.remotes.keeper import Keeper
from archivist.features.team.remotes.records import Fate, Mode, Remote, Stage
from archivist.features.team.remotes.transport import REFUSED, Transport
from archivist.features.team.urls import remote_identity
from archivist.live.repos import Clone, Workspace
from archivist.live.state import RepoState
from archivist.store import history
from archivist.store.changes import Change
from archivist.store.folder import CLONES_FOLDER
from archivist.store.ledger import Ledger

logger = logging.getLogger("archivist")

_STOP_SECONDS = 3


class Remotes:
    def __init__(self, workspace: Workspace, *, allow_local: bool, email_of: Callable[[str], str]) -> None:
        self.problems: list[str] = []  # About remotes whose settings cannot be read.
        self._workspace, self._allow_local, self._email_of = workspace, allow_local, email_of
        self._folder = Path(os.path.realpath(workspace.home)) / CLONES_FOLDER
        self._keepers: dict[str, Keeper] = {}
        self._identities: dict[str, tuple[Stamps, set[str]]] = {}
        self._adding: set[Path] = set()
        self._lock = threading.RLock()
        self._is_running = False
        for path in sorted(self._folder.glob(f"*/{records.REMOTE_FILE}")):
            try:
                if remote := records.load_remote(path.parent):
                    self._keepers[remote.key] = self._new_keeper(remote)
            except ArchivistError as error:
                logger.warning("%s", error)
                self.problems.append(str(error))
        self._list()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Fetch and publish in the background. A read-only server does neither."""
        with self._lock:
            self._is_running = not self._workspace.read_only
            for keeper in self._keepers.values() if self._is_running else ():
                keeper.start()
        self._workspace.listeners.add(self._on_change)
        try:
            yield
        finally:
            self._workspace.listeners.discard(self._on_change)
            self._is_running = False
            deadline = time.monotonic() + _STOP_SECONDS
            for keeper in self._keepers.values():
                keeper.stop()
            for keeper in self._keepers.values():
                keeper.join(max(deadline - time.monotonic(), 0))

    def find(self, key: str) -> Keeper | None:
        return self._keepers.get(key)

    def get(self, key: str) -> Keeper:
        if keeper := self.find(key):
            return keeper
        raise NotFoundError("That repo is a folder on the server, which Archivist does not publish.")

    def keys_for(self, url: str) -> list[str]:
        """The watched repos, clones first, that have this remote. The caller leaves out those that are hidden."""
        wanted = _identities_of([url])
        states = sorted(self._workspace.repos, key=lambda state: not state.is_clone)
        return [state.key for state in states if wanted & self._remotes_of(state)]

    def add(self, url: str, branch: str = "", mode: Mode = Mode.REVIEW, username: str = "", password: str = "") -> str:
        """Clone a repo and return its key. One that was removed gets its old key back."""
        self._require_writable()
        address, credentials = self._parsed(url, username, password)
        try:
            make_private_folder(self._folder)
            branch = checked_branch(branch.strip() or Transport(self._folder, address, credentials).default_branch())
            remote = self._placed(Remote(self._folder, address, branch, mode))
            with self._claiming(remote):
                records.save_credentials(remote.folder, credentials)
                keeper = self._new_keeper(remote)
                keeper.exchange(publish=False)
                records.save_remote(remote)
                (remote.folder / records.REMOVED_FILE).unlink(missing_ok=True)
        except OSError as error:
            raise WriteError(f"{self._folder} cannot be written: {error.strerror}.", remedy_for(error)) from None
        with self._lock:
            self._keepers = {**self._keepers, remote.key: keeper}
            self._list()
            if self._is_running:
                keeper.start()
        self._workspace.refresh(remote.key, walk=True)
        return remote.key

    def configure(self, key: str, mode: Mode | None, username: str, password: str, *, forget: bool = False) -> None:
        """Credentials that are left empty stay as they are, unless `forget`."""
        self._require_writable()
        keeper = self.get(key)
        with self._lock:
            remote = replace(keeper.remote, mode=mode or keeper.remote.mode)
            if password and not username.strip() and (stored := records.load_credentials(remote.folder)):
                username = stored.username if stored.password else ""
            credentials = checked_credentials(remote.address, username, password)
            if credentials or forget:
                records.save_credentials(remote.folder, credentials)
            records.save_remote(remote)
            keeper.remote = remote
        keeper.wake()
        self._workspace.notify(key)

    def repoint(
        self, key: str, url: str, branch: str, username: str = "", password: str = "", *, unrelated: bool = False
    ) -> Remote:
        """Follow a moved repo or another branch. The key stays, and with it the ledger and people's roles.

        What is left empty stays as it is, but credentials never go to another host.
        """
        self._require_writable()
        keeper = self.get(key)
        with keeper.alone():
            was = keeper.remote
            address, credentials = self._parsed(url.strip() or was.address.url, username, password)
            if address.site == was.address.site:
                credentials = credentials or records.load_credentials(was.folder)
            branch = checked_branch(branch.strip() or was.branch)
            remote = replace(was, address=address, branch=branch, first_name=was.root.name)
            if remote.identity != was.identity:
                self._require_unlisted(remote)
            tip = keeper.try_out(remote, credentials, unrelated=unrelated)
            with self._lock:
                keeper.repoint(replace(remote, mode=keeper.remote.mode), credentials, tip)
                self._list()
        keeper.fetch_now()
        self._workspace.notify(key)
        return remote

    def remove(self, key: str) -> None:
        """Forget the remote and its credentials. The ledger stays, and adding it again carries on from there."""
        self._require_writable()
        with self._lock:
            keeper = self.get(key)
            keeper.stop()
            with suppress(FileNotFoundError):
                (keeper.remote.folder / records.REMOTE_FILE).replace(keeper.remote.folder / records.REMOVED_FILE)
            records.save_credentials(keeper.remote.folder, None)
            self._keepers = {other: kept for other, kept in self._keepers.items() if other != key}
            self._list()

    def _parsed(self, url: str, username: str, password: str) -> tuple[Address, Credentials | None]:
        address, pasted = parse_address(url, allow_local=self._allow_local)
        if pasted and not username.strip() and password:
            username = pasted.username
        return address, checked_credentials(address, username, password) or pasted

    def _require_unlisted(self, remote: Remote) -> None:
        if any(keeper.remote.identity == remote.identity for keeper in self._keepers.values()):
            raise _already_listed(remote)

    def _placed(self, remote: Remote) -> Remote:
        """In the folder that it had before it was removed, or else in one that no other remote has taken along."""
        self._require_unlisted(remote)
        for path in sorted(self._folder.glob(f"*/{records.REMOVED_FILE}")):
            with suppress(ArchivistError):
                if (was := records.load_remote(path.parent, path.name)) and was.identity == remote.identity:
                    return replace(remote, folder=was.folder, first_name=was.root.name)
        name = remote.identity
        while True:
            name = hashlib.sha256(name.encode()).hexdigest()[:12]
            is_watched = any(keeper.remote.folder.name == name for keeper in self._keepers.values())
            if not is_watched and not (self._folder / name / records.REMOVED_FILE).exists():
                return replace(remote, folder=self._folder / name)

    @contextmanager
    def _claiming(self, remote: Remote) -> Iterator[None]:
        """The remote's folder, of which a failure leaves nothing that was not there."""
        with self._lock:
            if remote.folder in self._adding or (remote.folder / records.REMOTE_FILE).exists():
                raise _already_listed(remote)
            is_new = not remote.folder.exists()
            remote.folder.mkdir(mode=0o700, exist_ok=True)
            self._adding.add(remote.folder)
        try:
            yield
        except BaseException:
            records.save_credentials(remote.folder, None)
            if is_new:
                shutil.rmtree(remote.folder, ignore_errors=True)
            raise
        finally:
            self._adding.discard(remote.folder)

    def _new_keeper(self, remote: Remote) -> Keeper:
        return Keeper(remote, self._workspace, self._email_of, self._allow_local)

    def _list(self) -> None:
        remotes = [keeper.remote for keeper in self._keepers.values()]
        clones = {one.root: Clone(one.address.names(one.branch), partial(self.remove, one.key)) for one in remotes}
        self._workspace.set_clones(clones)

    def _require_writable(self) -> None:
        if self._workspace.read_only:
            raise NotAllowedError("This server is read-only.")

    def _on_change(self, key: str) -> None:
        if keeper := self.find(key):
            with suppress(NotFoundError):
                keeper.notice(self._workspace.get(key).last_change_at)

    def _remotes_of(self, state: RepoState) -> set[str]:
        if keeper := self.find(state.key):
            return _identities_of([keeper.remote.address.url])
        taken = stamps(state.root, (".git", ".git/config"))
        known = self._identities.get(state.key)
        if known is None or known[0] != taken:
            listed, _ = git.attempt(state.root, "config", "-z", "--local", "--get-regexp", r"^remote\..*\.url$")
            urls = [line.partition("\n")[2] for line in git.split_paths(listed)]
            known = self._identities[state.key] = (taken, _identities_of(urls))
        return known[1]


def _already_listed(remote: Remote) -> BadInputError:
    return BadInputError(f"{remote.address.name} ({remote.branch}) is already in the list.")


def _identities_of(urls: list[str]) -> set[str]:
    identities = set()
    for url in urls:
        with suppress(ArchivistError):
            identities.add(remote_identity(url))
    return identities - {""}


# Where a change stands with its remote, in the form that the API and the exports share.


def publishing_json(remotes: Remotes | None, key: str, ledger: Ledger, change: Change) -> Json | None:
    """None for a repo that the server does not push."""
    if not (keeper := remotes.find(key) if remotes else None):
        return None
    # A change that wrote no file is never queued, and would seem to wait for ever.
    wrote = history.files_of(ledger, change.id)
    fate = keeper.fate_of(change) if wrote else Fate(change.id, Stage.UNNEEDED, note="No file changed.")
    error = keeper.error if fate.stage is Stage.WAITING else ""
    pull = keeper.pulls.of_change(change)
    return {
        "state": "refused" if REFUSED in error else fate.stage.value,
        "branch": fate.branch or None,
        "commit": fate.commit or None,
        "link": pull.url if pull else (keeper.progress.link or None) if fate.stage is Stage.IN_REVIEW else None,
        "note": error or fate.note or None,
    }
