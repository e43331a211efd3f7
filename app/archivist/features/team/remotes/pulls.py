"""The pull request of a review branch: opening it, keeping its description true, and seeing it end.

Git has the last word on what landed, and a forge that fails holds up no push.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from archivist.base.errors import ArchivistError
from archivist.features.forges.api import RateLimitError
from archivist.features.forges.dialects import PullRequest, State
from archivist.features.forges.forge import Forge, find_forge
from archivist.features.team.remotes import records
from archivist.features.team.remotes.address import Credentials
from archivist.features.team.remotes.description import TITLE, described, listing
from archivist.features.team.remotes.outbox import read_outgoing
from archivist.features.team.remotes.records import Fate, Progress, Pull, Remote, Stage
from archivist.store.changes import Change
from archivist.store.ledger import read_ledger

logger = logging.getLogger("archivist")


class Pulls:
    """Only the keeper's thread calls `follow` and `keep`. Pages read `known` and `error`, which are swapped whole."""

    def __init__(self, remote: Remote) -> None:
        self.known: Sequence[Pull] = ()
        self.error = ""
        self._failure = ""  # In this round.
        self._forge: tuple[tuple[str, Credentials], Forge | None] | None = None
        self._resting_until = 0.0
        self._described: tuple[Pull, str] | None = None
        self._attempt(remote, lambda _: None)

    def of_change(self, change: Change) -> Pull | None:
        stamp = records.stamp_of(change.id, change.at)
        return next((pull for pull in reversed(self.known) if stamp in pull.stamps), None)

    def of_branch(self, remote: Remote, branch: str) -> Pull | None:
        return _of_branch(self.known, remote, branch)

    def follow(self, remote: Remote) -> None:
        """Before a round, so that it fetches what was merged, and adds nothing to what was closed."""
        if time.monotonic() >= self._resting_until:
            self._failure = ""
            self._attempt(remote, self._follow)

    def keep(self, remote: Remote) -> None:
        """After a round."""
        if not self._failure:
            self._attempt(remote, self._keep)
        if self._failure and self._failure != self.error:
            logger.warning("%s: %s", remote.address.name, self._failure)
        self.error = self._failure

    def _attempt(self, remote: Remote, step: Callable[[Remote], None]) -> None:
        try:
            self.known = records.load_pulls(remote.folder)
            step(remote)
        except ArchivistError as error:
            self._failure = str(error)
            if isinstance(error, RateLimitError):
                self._resting_until = time.monotonic() + error.seconds

    def _follow(self, remote: Remote) -> None:
        for pull in self.known:
            if pull.state == State.OPEN and pull.is_for(remote) and (forge := self._forge_of(remote)):
                self._save(remote, replace(pull, state=forge.state_of(pull.number)))

    def _keep(self, remote: Remote) -> None:
        progress = records.load_progress(remote.folder)
        self._follow_repointing(remote, progress)
        branch, pull = progress.review_branch, self.of_branch(remote, progress.review_branch)
        changes = {stamp: fate.change for stamp, fate in progress.fates.items() if fate.stage is Stage.IN_REVIEW}
        if not (progress.review_tip and (changes or pull)) or not (forge := self._forge_of(remote)):
            return
        with read_ledger(remote.root) as ledger:
            ours = listing(read_outgoing(ledger, sorted(changes.values())))
        if (pull, ours) == self._described:
            return
        now = forge.pull(pull.number) if pull else forge.open_pull(branch, remote.branch, TITLE, described("", ours))
        pull = replace(pull, state=now.state) if pull else _record(remote, now)
        if now.state is not State.OPEN:
            self._save(remote, pull)
            return
        pull = replace(pull, stamps=tuple(dict.fromkeys([*pull.stamps, *changes])))
        self._save(remote, pull)
        if (body := described(now.body, ours)) != now.body.strip():
            forge.describe_pull(now.number, body)
        self._described = (pull, ours)

    def _follow_repointing(self, remote: Remote, progress: Progress) -> None:
        """A pull request moves to the new base with its branch, or is closed if its changes have left that."""
        for pull in self.known:
            is_left = pull.branch in progress.abandoned
            is_moved = pull.branch == progress.review_branch and pull.base != remote.branch
            is_ours = pull.state == State.OPEN and pull.remote == remote.address.url
            if not (is_ours and (is_left or is_moved) and (forge := self._forge_of(remote))):
                continue
            if (state := forge.state_of(pull.number)) is not State.OPEN:
                self._save(remote, replace(pull, state=state))
            elif is_left or forge.find_pull(pull.branch, remote.branch) not in (None, forge.pull(pull.number)):
                forge.close_pull(pull.number)
                self._save(remote, replace(pull, state=State.CLOSED))
            else:
                forge.retarget_pull(pull.number, remote.branch)
                self._save(remote, replace(pull, base=remote.branch))

    def _save(self, remote: Remote, pull: Pull) -> None:
        known = list({(one.remote, one.number): one for one in (*self.known, pull)}.values())
        if known != self.known:
            records.save_pulls(remote.folder, known)
            self.known = known

    def _forge_of(self, remote: Remote) -> Forge | None:
        credentials = records.load_credentials(remote.folder)
        # Read second: if an admin has just pointed the repo elsewhere, these credentials are another host's.
        stored = records.load_remote(remote.folder)
        if not (credentials and stored and stored.address == remote.address and remote.address.is_http):
            return None
        asked = (remote.address.url, credentials)
        if not self._forge or self._forge[0] != asked:
            # A token often stands in the user name's place.
            is_named = credentials.password in ("", "x-oauth-basic")
            token = credentials.username if is_named else credentials.password
            self._forge = (asked, find_forge(remote.address.url, token))
        return self._forge[1]


def _record(remote: Remote, pull: PullRequest) -> Pull:
    return Pull(remote.address.url, remote.branch, pull.head, pull.number, pull.name, pull.url, pull.state)


def _of_branch(pulls: Sequence[Pull], remote: Remote, branch: str) -> Pull | None:
    return next((pull for pull in pulls if pull.branch == branch and pull.is_for(remote)), None)


# What a round needs to know.


def ended_pull(remote: Remote, branch: str) -> Pull | None:
    """The branch is then finished with, though it may still be there."""
    pull = _of_branch(records.load_pulls(remote.folder), remote, branch)
    return pull if pull and pull.state != State.OPEN else None


def merged_stamps(remote: Remote, branch: str) -> tuple[str, ...]:
    """The changes that the forge has merged, though perhaps not as they were pushed."""
    pull = ended_pull(remote, branch)
    return pull.stamps if pull and pull.state == State.MERGED else ()


def used_branches(remote: Remote) -> set[str]:
    """A name is never used again, so that each branch has one pull request."""
    return {pull.branch for pull in records.load_pulls(remote.folder)}


def fates_after(pull: Pull, fates: Mapping[str, Fate]) -> dict[str, Fate]:
    """Given what became of the changes on its branch. Nobody turned down one that was pushed too late to be in it."""
    how = "was merged without it" if pull.state == State.MERGED else "was closed without being merged"
    return {
        stamp: (
            replace(fate, note=fate.note if fate.is_partial else f"{pull.title} {how}.")
            if stamp in pull.stamps
            else Fate(fate.change, Stage.WAITING, is_partial=fate.is_partial)
        )
        for stamp, fate in fates.items()
        if fate.stage is Stage.CLOSED and not fate.is_acknowledged
    }
