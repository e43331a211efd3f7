"""Keeping one clone current and published, in the background."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from filelock import FileLock, Timeout

from archivist.base import git
from archivist.base.errors import ArchivistError, BadInputError, GitError, RefusedError, WriteError, remedy_for
from archivist.compare.display import counted
from archivist.features.team.remotes import commits, records
from archivist.features.team.remotes.address import Credentials, checked_branch
from archivist.features.team.remotes.conflicts import Conflict, read_conflict
from archivist.features.team.remotes.outbox import read_outgoing, stamps_in, undone_in
from archivist.features.team.remotes.publishing import Round
from archivist.features.team.remotes.pulls import Pulls
from archivist.features.team.remotes.records import Fate, Mode, Progress, Remote, Stage
from archivist.features.team.remotes.transport import NoBranchError, OvertakenError, ProtectedError, Transport
from archivist.live.repos import Workspace
from archivist.review.policy import needs_second_reviewer
from archivist.review.session import OWN_FILES
from archivist.store.changes import Change
from archivist.store.ledger import read_ledger
from archivist.store.writer import writing

logger = logging.getLogger("archivist")

FETCH_SECONDS = 60.0
_ASK_DEFAULT_SECONDS = 900.0
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 2.0, 300.0
_GATHER_SECONDS = 0.3  # Decisions that come close together share a push.
_TIMES_OVERTAKEN = 3
_LOCK_SECONDS = 30
_AT_ONCE = threading.BoundedSemaphore(8)
_DAMAGE = ("corrupt", "bad object", "unable to read", "is empty", "did not send all necessary", "index file")


class Keeper:
    """Pages read its attributes, each of which is swapped whole."""

    def __init__(self, remote: Remote, workspace: Workspace, email_of: Callable[[str], str], allow_local: bool) -> None:
        self.remote = remote
        self.progress = Progress()
        self.pulls = Pulls(remote)
        self.waiting = 0
        self.error = ""
        self._workspace, self._email_of, self._allow_local = workspace, email_of, allow_local
        self._due, self._stopping = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._latest_change = ""
        self._failures = 0
        self._ask_default_at = 0.0
        self._reload()
        self.error = self.error or self.progress.error

    @property
    def has_credentials(self) -> bool:
        return records.has_credentials(self.remote.folder)

    @property
    def stranded(self) -> list[Fate]:
        """The changes that did not reach the remote, and that nobody has looked into."""
        return [fate for fate in self.progress.fates.values() if fate.is_stranded and not fate.is_acknowledged]

    @property
    def stranded_by_reason(self) -> list[list[Fate]]:
        groups: dict[tuple[Stage, str], list[Fate]] = {}
        for fate in self.stranded:
            groups.setdefault((fate.stage, fate.note), []).append(fate)
        return list(groups.values())

    @property
    def protected_note(self) -> str:
        branch = self.remote.branch
        return f"{branch} is protected and refused a direct push, so changes now reach it through a pull request."

    @property
    def in_review(self) -> int:
        return sum(fate.stage is Stage.IN_REVIEW for fate in self.progress.fates.values())

    @property
    def new_default(self) -> str:
        """The remote's default branch, if it has taken the place of the one that is followed."""
        return self.progress.default_branch if self.progress.has_new_default else ""

    @property
    def needs_attention(self) -> bool:
        return bool(self.error or self.pulls.error or self.stranded or self.progress.review_clashes or self.new_default)

    @property
    def unpushed_warning(self) -> str:
        if not (count := self.waiting + len(self.stranded)):
            return ""
        verb = "has" if count == 1 else "have"
        return (
            f"{counted(count, 'accepted change')} {verb} not been pushed, and will be only if you add the repo again."
        )

    def fate_of(self, change: Change) -> Fate:
        return self.progress.fates.get(records.stamp_of(change.id, change.at)) or Fate(change.id, Stage.WAITING)

    def conflict_of(self, change_id: int) -> Conflict | None:
        """None unless the change was set aside for a conflict."""
        fates = self.progress.fates.values()
        is_set_aside = any(fate.change == change_id and fate.stage is Stage.CONFLICT for fate in fates)
        return read_conflict(self.remote.root, change_id) if is_set_aside else None

    def start(self) -> None:
        self._thread = threading.Thread(target=self._keep, name=f"remote {self.remote.key}", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._due.set()

    def join(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def wake(self) -> None:
        self._due.set()

    def fetch_now(self) -> None:
        self._ask_default_at = 0.0
        self.wake()

    def notice(self, latest_change: str) -> None:
        """A new decision is published at once, unless the remote is being given a rest."""
        if latest_change != self._latest_change:
            self._latest_change = latest_change
            if self._failures:
                self._reload()
            else:
                self.wake()

    def settle(
        self, changes: int | Collection[int] | None, *, again: bool, note: str = "", is_replaced: bool = False
    ) -> None:
        """Queue stranded changes once more, or leave them unpublished. None stands for all that are open."""
        ids = {changes} if isinstance(changes, int) else changes
        with self.alone():
            progress = records.load_progress(self.remote.folder)
            fates = dict(progress.fates)
            with read_ledger(self.remote.root) as ledger:
                undone = undone_in(ledger)
            for stamp, fate in progress.fates.items():
                if fate.is_stranded and (not fate.is_acknowledged if ids is None else fate.change in ids):
                    is_due = again and fate.change not in undone and not fate.is_replaced
                    left = replace(fate, note=note or fate.note, is_acknowledged=True)
                    left = replace(left, is_replaced=is_replaced or fate.is_replaced)
                    fates[stamp] = Fate(fate.change, Stage.WAITING, is_partial=fate.is_partial) if is_due else left
            records.save_progress(self.remote.folder, replace(progress, fates=fates))
            self._reload()
        self._workspace.notify(self.remote.key)
        self.wake()

    def try_out(self, to: Remote, credentials: Credentials | None, *, unrelated: bool) -> str:
        """The tip of another address or branch, if it can be followed. The caller holds the clone's lock."""
        if commits.prepare(self.remote):
            self._note(shown="", searched="")
        transport = Transport(to.root, to.address, credentials)
        tip, seen = transport.peek(to.branch), transport.known_tips().get(self.remote.branch)
        if seen and not unrelated and not git.attempt(to.root, "merge-base", seen, tip)[1]:
            raise RefusedError(
                f"{to.address.name} ({to.branch}) shares no history with this repo. Nothing was changed.",
                "Check the URL. If the history was rewritten, tick “Its history is different”.",
            )
        return tip

    def repoint(self, to: Remote, credentials: Credentials | None, tip: str) -> None:
        """Follow what `try_out` has found, under the same lock."""
        self._leave_unfit_review(tip)
        was, progress = self.remote, records.load_progress(to.folder)
        fates = {s: replace(f, branch=to.branch) if f.stage is Stage.LANDED else f for s, f in progress.fates.items()}
        self._note(shown="")
        if to.address.site != was.address.site:  # Not even a kill may leave them with the wrong host.
            records.save_credentials(to.folder, None)
        records.save_remote(to)
        self.remote = to
        records.save_credentials(to.folder, credentials)
        self._note(fates=fates, link="", error="", has_new_default=False)
        with writing(to.root, OWN_FILES):
            Transport(to.root, to.address, credentials).follow(to.branch, tip, was.branch)
        self.error, self._failures = "", 0
        self._reload()

    def _leave_unfit_review(self, tip: str) -> None:
        """Queue the review branch's changes again, if it would bring `tip` other commits or get round its rules."""
        root, progress = self.remote.root, records.load_progress(self.remote.folder)
        if not (progress.review_tip and progress.searched):
            return
        held = {stamp: fate for stamp, fate in progress.fates.items() if fate.stage is Stage.IN_REVIEW}
        fork = git.attempt(root, "merge-base", progress.searched, progress.review_tip)[0].decode().strip()
        is_unfit = bool(fork) and not git.is_ancestor(root, fork, tip)
        if needs_second_reviewer(root, tip) and not needs_second_reviewer(root, progress.searched):
            with read_ledger(root) as ledger:
                changes = read_outgoing(ledger, (fate.change for fate in held.values()))
            is_unfit |= any(outgoing.was_made_alone for outgoing in changes)
        if is_unfit:
            fates = {**progress.fates, **{stamp: Fate(fate.change, Stage.WAITING) for stamp, fate in held.items()}}
            abandoned = (*progress.abandoned, progress.review_branch)
            self._note(fates=fates, abandoned=abandoned, review_branch="", review_tip="", review_clashes="")

    @contextmanager
    def alone(self) -> Iterator[None]:
        """The clone's lock, which is not the repo's: decisions go on while it is held."""
        try:
            with FileLock(self.remote.folder / "lock", timeout=_LOCK_SECONDS, mode=0o600):
                yield
        except Timeout:
            raise WriteError("The server is still talking to this remote.", "Try again in a moment.") from None
        except OSError as error:
            cause = f"The clone in {self.remote.folder} cannot be written: {error.strerror}."
            raise WriteError(cause, remedy_for(error)) from None

    def exchange(self, *, publish: bool = True) -> None:
        """Fetch and publish now, or raise."""
        if self.remote.address.protocol == "file" and not self._allow_local:
            raise RefusedError("This remote is a path on the server.", "Start it with --allow-local-remotes.")
        with self.alone():
            if self.remote.mode is Mode.DIRECT:
                self._note(is_protected=False)
            transport = Transport(self.remote.root, self.remote.address, records.load_credentials(self.remote.folder))
            remark = ""
            for times_left in reversed(range(_TIMES_OVERTAKEN)):
                round_ = Round(self.remote, transport, self._email_of)
                try:
                    round_.run(publish=publish, remark=remark)
                    break
                except OvertakenError:
                    if not times_left:
                        raise
                except NoBranchError:
                    self._ask_default(transport, is_gone=True)
                    raise
                except ProtectedError:
                    self._turn_to_review()
                    remark = self.protected_note
                except ArchivistError as error:
                    if "remote:" not in error.message and any(sign in error.message for sign in _DAMAGE):
                        commits.discard_history(self.remote)  # The next round clones again.
                    raise
                finally:
                    if round_.has_set_files:
                        self._workspace.refresh(self.remote.key, walk=True)
            if round_.has_set_files:
                commits.tidy(self.remote.root)
            if time.monotonic() >= self._ask_default_at or self.new_default:
                self._ask_default(transport)

    def _ask_default(self, transport: Transport, *, is_gone: bool = False) -> None:
        self._ask_default_at = time.monotonic() + _ASK_DEFAULT_SECONDS
        progress, followed = records.load_progress(self.remote.folder), self.remote.branch
        with suppress(GitError, BadInputError):  # Publishing does not depend on it.
            default = checked_branch(transport.default_branch())
            was_followed = is_gone or progress.has_new_default or progress.default_branch == followed
            self._note(default_branch=default, has_new_default=was_followed and default != followed)

    def _turn_to_review(self) -> None:
        self._note(is_protected=True)
        self.remote = replace(self.remote, mode=Mode.REVIEW)
        records.save_remote(self.remote)

    def _note(self, **values: Any) -> None:
        """The caller holds the clone's lock."""
        progress = records.load_progress(self.remote.folder)
        if (noted := replace(progress, **values)) != progress:
            records.save_progress(self.remote.folder, noted)

    def sync(self) -> None:
        """As `exchange`, with any failure kept for the pages to show."""
        before, error = (self.progress, self.waiting, self.error), ""
        pulls_before = (self.pulls.known, self.pulls.error)
        try:
            self.pulls.follow(self.remote)
            self.exchange()
            self.pulls.keep(self.remote)
        except ArchivistError as failure:
            error = str(failure)
        except Exception as failure:  # One bad repo never stops the others.
            logger.exception("Could not publish %s", self.remote.root)
            error = f"Publishing hit a bug: {type(failure).__name__}."
        if error and error != self.error:
            logger.warning("%s: %s", self.remote.address.name, error)
        self._failures = self._failures + 1 if error else 0
        self.error = error
        self._reload()
        if self.progress.error != error:
            with suppress(ArchivistError), self.alone():
                self._note(error=error)
        if before != (self.progress, self.waiting, self.error) or pulls_before != (self.pulls.known, self.pulls.error):
            self._workspace.notify(self.remote.key)

    def _reload(self) -> None:
        try:
            progress = records.load_progress(self.remote.folder)
            with read_ledger(self.remote.root) as ledger:
                fates = map(progress.fates.get, stamps_in(ledger))
            self.waiting = sum(fate is None or fate.stage is Stage.WAITING for fate in fates)
            self.progress = progress
        except ArchivistError as error:
            self.error = str(error)

    def _keep(self) -> None:
        while not self._stopping.is_set():
            self._due.clear()
            started = time.monotonic()
            with _AT_ONCE:
                if not self._stopping.is_set():
                    self.sync()
            took = time.monotonic() - started
            if self._failures or not self.waiting:
                self._due.wait(retry_seconds(self._failures) if self._failures else FETCH_SECONDS)
            self._stopping.wait(min(max(_GATHER_SECONDS, took), _FIRST_RETRY_SECONDS))


def retry_seconds(failures: int) -> float:
    return min(_FIRST_RETRY_SECONDS * 2.0 ** min(failures - 1, 20), _LAST_RETRY_SECONDS)
