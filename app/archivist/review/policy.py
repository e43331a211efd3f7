"""A repo's own say in where its decisions may be made, and by whom."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from archivist.base import git
from archivist.base.config import SETTINGS_FILE, Settings, load_settings, parse_settings
from archivist.base.errors import ArchivistError, GitError, NotAllowedError, RefusedError
from archivist.compare.display import shown
from archivist.memory.kinds import is_personal
from archivist.memory.sharing import withheld_among
from archivist.review import queue
from archivist.review.draft import Kind
from archivist.review.queue import Proposal
from archivist.store.changes import Actor, ChangeSet, Channel, Status, StoredDecision
from archivist.store.folder import is_clone
from archivist.store.ledger import Ledger

_RULE = f"{SETTINGS_FILE} sets review.require_second_reviewer"


class Member(Actor):
    """Someone who is signed in to a team's server."""

    @property
    def is_vouched_for(self) -> bool:
        """A token decides only if its owner made it to, and the change bears their name."""
        return True


def refuse_personal(paths: Iterable[str]) -> None:
    """For a team's server, given the personal files that it was asked to change."""
    if named := sorted(paths):
        raise RefusedError(
            f"{shown(named[0])} is a personal file, which a team's server does not change. Nothing was stored.",
            "Change it on your own machine, with `archivist propose --local`.",
        )


def require_teams_files(root: Path, actor: Actor, changes: ChangeSet) -> None:
    """However the change came about, as through a committed patch file."""
    if isinstance(actor, Member):
        paths = [file.path for file in changes.files]
        refuse_personal({*filter(is_personal, paths), *withheld_among(root, paths)})


def _settings_in_force(root: Path) -> Settings:
    """A server's clone also shows what waits on the review branch, which has no say until it is merged."""
    if not is_clone(root):
        return load_settings(root)
    listed = git.run(root, "for-each-ref", "--format=%(HEAD)%(refname) %(objectname)", "refs/heads", "refs/remotes")
    tips = dict(line.split() for line in os.fsdecode(listed).split("\n") if line)
    branch = next((name.removeprefix("*refs/heads/") for name in tips if name.startswith("*")), "")
    if not (fetched := tips.get(f"refs/remotes/origin/{branch}")):
        raise GitError("This repo's branch has not been fetched yet.", "Try again in a moment.")
    return _settings_at(root, fetched)


@lru_cache(maxsize=1024)
def _settings_at(root: Path, commit: str) -> Settings:
    if not git.run(root, "ls-tree", "--name-only", commit, "--", SETTINGS_FILE):
        return Settings()
    if (data := git.read_blobs(root, [commit], [SETTINGS_FILE]).get((commit, SETTINGS_FILE))) is None:
        raise GitError(f"{SETTINGS_FILE} cannot be read from the remote's branch.", "Replace it with a plain file.")
    return parse_settings(data)


def require_channel(root: Path, actor: Actor) -> None:
    """Settings that cannot be read refuse too, or a typo would switch the requirement off."""
    if actor.channel is not Channel.BROWSER and _settings_in_force(root).require_browser:
        raise NotAllowedError(
            f"This repo's decisions are made in the browser: {SETTINGS_FILE} sets review.require_browser. "
            "Nothing was changed.",
            "Run `archivist serve`, and decide there.",
        )


# The second reviewer: nothing is written unless someone other than the one who decides has asked for it.


def needs_second_reviewer(root: Path, commit: str = "") -> bool:
    """Now, or at `commit`. Settings that cannot be read need one too."""
    with suppress(ArchivistError):
        return (_settings_at(root, commit) if commit else _settings_in_force(root)).require_second_reviewer
    return True


def cannot_write_alone(root: Path, actor: Actor) -> bool:
    """Only a team's server knows who is who. Whoever has the checkout itself can edit its files anyway."""
    return isinstance(actor, Member) and needs_second_reviewer(root)


def is_sole_proposer(ledger: Ledger, proposal: Proposal, actor: Actor) -> bool:
    """Two people who asked for the same have both seen it, so either may accept it."""
    return queue.proposers(ledger, proposal.token) == [actor.name]


def verdicts_behind(ledger: Ledger, changes: ChangeSet) -> list[tuple[Proposal, StoredDecision]]:
    """The proposals that asked for what it writes."""
    is_undo = changes.undoes is not None or changes.undoes_part is not None
    verdicts = [
        (queue.get_proposal(ledger, stored.proposal), stored)
        for stored in changes.decisions
        if stored.status is Status.ACCEPTED or (stored.status is Status.REJECTED and changes.files)
    ]
    # An undo only puts back earlier verdicts, apart from the one on the request for it.
    return [(proposal, stored) for proposal, stored in verdicts if not is_undo or proposal.draft.kind is Kind.REQUEST]


def _accepts_own(ledger: Ledger, proposal: Proposal, stored: StoredDecision, actor: Actor) -> bool:
    """Anyone may withdraw their own proposal, but to reject one of two entries is to delete it."""
    is_choice = bool(proposal.draft.kind is Kind.CONFLICT and proposal.draft.other)
    return (stored.status is Status.ACCEPTED or is_choice) and is_sole_proposer(ledger, proposal, actor)


def was_made_alone(ledger: Ledger, changes: ChangeSet, actor: Actor) -> bool:
    """Whether the rule would have stopped these writes, had it been in force."""
    verdicts = verdicts_behind(ledger, changes)
    return not verdicts or any(
        _accepts_own(ledger, proposal, stored, actor) or is_reworded(proposal, stored.text)
        for proposal, stored in verdicts
    )


def lacks_second_reviewer(ledger: Ledger, changes: ChangeSet, actor: Actor) -> bool:
    """Whether this writes on one person's word, with no proposal behind it. It raises if it misuses a proposal."""
    verdicts = verdicts_behind(ledger, changes)
    has_accounts = isinstance(actor, Member) or any(queue.proposers(ledger, each.token) for each, _ in verdicts)
    if not (has_accounts and (verdicts or changes.files) and needs_second_reviewer(ledger.root)):
        return False
    for proposal, stored in verdicts:
        if _accepts_own(ledger, proposal, stored, actor):
            raise NotAllowedError(f"You proposed this, and {_RULE}. Nothing was changed.", "Ask another reviewer.")
        if is_reworded(proposal, stored.text):
            raise NotAllowedError(
                f"Nobody else has seen your wording, and {_RULE}. Nothing was changed.",
                "Reject this proposal and propose your wording instead, or accept it as it was proposed.",
            )
    return not verdicts


def is_reworded(proposal: Proposal, text: str | None) -> bool:
    """A browser sends even untouched text back with its own line endings."""
    return text is not None and text.replace("\r\n", "\n").rstrip() != proposal.draft.new.rstrip()
