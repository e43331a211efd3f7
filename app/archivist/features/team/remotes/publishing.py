"""One round with a remote: fetch, see what has arrived, commit what is waiting, set the clone's files, and push.

A kill may come between any two steps. Each commit names its change, so the next round finds out from the remote
what was pushed, and all else is worked out afresh from the remote and the ledger.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from archivist.base import git
from archivist.base.errors import GitError, OutdatedError
from archivist.features.team.remotes import commits as clone
from archivist.features.team.remotes import merging
from archivist.features.team.remotes.commits import Chain, paths_of
from archivist.features.team.remotes.outbox import Outgoing, message_of, read_outgoing, signature, stamps_in, undone_in
from archivist.features.team.remotes.pulls import used_branches
from archivist.features.team.remotes.records import Fate, Mode, Progress, Remote, Stage
from archivist.features.team.remotes.tracker import Tracker
from archivist.features.team.remotes.transport import REFUSED, REVIEW_PREFIX, ProtectedError, Transport
from archivist.review.policy import needs_second_reviewer
from archivist.review.session import OWN_FILES
from archivist.store.ledger import read_ledger
from archivist.store.writer import writing


class Round:
    def __init__(self, remote: Remote, transport: Transport, email_of: Callable[[str], str]) -> None:
        self.remote, self.root, self.transport, self.email_of = remote, remote.root, transport, email_of
        self.tracker = Tracker(remote)
        self.has_set_files = False
        self._publishes = True

    @property
    def progress(self) -> Progress:
        return self.tracker.progress

    def run(self, *, publish: bool = True, remark: str = "") -> None:
        """`remark` is kept with each change that goes to the review branch."""
        self._publishes = publish
        if clone.prepare(self.remote):
            self.tracker.note(shown="", searched="")
        if not self.progress.shown:
            self._restore_files()
        tips = self.transport.fetch(self.remote.branch)
        base = tips[self.remote.branch]
        with read_ledger(self.root) as ledger:
            known, undone = stamps_in(ledger), undone_in(ledger)
        self.tracker.follow(known, undone, tips)
        waiting = self._without_withdrawn(self.tracker.read(known, Stage.WAITING))
        review = self.progress.review_tip
        if self.remote.mode is Mode.REVIEW:
            for_review = waiting
        else:
            for_review = self._resting_on(review, base, waiting) if review else []
        held = {outgoing.stamp for outgoing in for_review}
        main, direct = self._commit([outgoing for outgoing in waiting if outgoing.stamp not in held], base, base)
        tip, commits = self._commit(for_review, self._caught_up(review, base, for_review) if review else base, base)
        self._show(known, base, main, tip if commits else review)
        if commits and not review:
            self._name_review_branch(tips)
        self._push(tip, commits, self.progress.review_branch, Stage.IN_REVIEW, remark)
        self._push(main, direct, self.remote.branch, Stage.LANDED)

    def _restore_files(self) -> None:
        """A kill may have left them half set, which must not have to wait until the remote answers."""
        if base := self.transport.known_tips().get(self.remote.branch):
            with read_ledger(self.root) as ledger:
                known = stamps_in(ledger)
            waiting = self.tracker.at(known, Stage.WAITING)
            with suppress(GitError):  # The fetch may bring what is missing.
                self._show(
                    {s: id_ for s, id_ in known.items() if s not in waiting}, base, base, self.progress.review_tip
                )

    def _without_withdrawn(self, waiting: Sequence[Outgoing]) -> list[Outgoing]:
        """While the remote refuses the push, undoing a change withdraws it. It may be the one that is refused."""
        left, fates = {outgoing.stamp: outgoing for outgoing in waiting}, {}
        for undo in waiting if REFUSED in self.progress.error else ():
            if undo.undoes in left:
                for outgoing in (left.pop(undo.undoes), left.pop(undo.stamp)):
                    fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.UNNEEDED, note="It was undone first.")
        self.tracker.note(fates)
        return list(left.values())

    def _resting_on(self, review: str, base: str, waiting: Sequence[Outgoing]) -> list[Outgoing]:
        """The changes to text that only the open review branch has. They go there in either mode."""
        main, branch = (Chain(self.root, tip, paths_of(waiting)) for tip in (base, review))
        in_review = {stamp for stamp, fate in self.progress.fates.items() if fate.stage is Stage.IN_REVIEW}
        resting = []
        for outgoing in waiting:
            if in_review.isdisjoint((outgoing.undoes, outgoing.part_of)) and main.try_out(outgoing):
                continue
            if branch.try_out(outgoing):
                resting.append(outgoing)
                in_review.add(outgoing.stamp)
        return resting

    def _caught_up(self, review: str, base: str, waiting: Sequence[Outgoing]) -> str:
        """The review branch, with the main one merged in if that has changed the files which are about to change."""
        if not waiting:
            return review
        join = merging.plan_join(self.root, base, review)
        if join.clashes or paths_of(waiting).isdisjoint(merging.differences(self.root, join.fork, base)):
            return review
        return merging.write_join(self.root, join, base, review, "Memory: Catch up with the main branch\n")

    def _commit(self, waiting: Sequence[Outgoing], parent: str, base: str) -> tuple[str, dict[str, tuple[int, str]]]:
        """The new tip, and each change's id and commit. One that does not fit is set aside, and holds up no other.

        `base` is the main branch, whose settings count even if `parent` is a review branch.
        """
        chain, fates = Chain(self.root, parent, paths_of(waiting)), dict[str, Fate]()
        made: list[Outgoing] = []
        for outgoing in waiting:
            undone = fates.get(outgoing.undoes) or self.progress.fates.get(outgoing.undoes)
            try:
                if undone and undone.is_stranded:
                    fates[outgoing.undoes], files = replace(undone, is_acknowledged=True), {}
                    with suppress(OutdatedError):  # The remote may have kept a part of it.
                        files = chain.plan(outgoing) if undone.stage is Stage.CLOSED else {}
                else:
                    files = chain.plan(outgoing)
                    if parent != base and not files:
                        self._require_reach(outgoing, base, parent)
            except OutdatedError as error:
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.CONFLICT, note=error.message)
                continue
            if files and outgoing.was_made_alone and needs_second_reviewer(self.root, base):
                who = outgoing.change.actor.name
                note = f"{who} made it alone, and {self.remote.branch} requires a second reviewer."
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.CONFLICT, note=note, lacks_reviewer=True)
            elif files:
                author = signature(outgoing.change.actor.name, self.email_of)
                chain.add(files, message_of(outgoing, self.email_of), author, outgoing.seconds)
                made.append(outgoing)
            else:
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.UNNEEDED)
        ids = chain.write()
        self.tracker.note(fates)
        return ids[-1], {one.stamp: (one.change.id, commit) for one, commit in zip(made, ids[1:], strict=True)}

    def _require_reach(self, outgoing: Outgoing, base: str, review: str) -> None:
        """A review branch that cannot catch up may seem to need no change only because it is behind."""
        join, paths = merging.plan_join(self.root, base, review), paths_of([outgoing])
        on_main, at_fork = (Chain(self.root, commit, paths) for commit in (base, join.fork))
        if join.clashes and on_main.try_out(outgoing) and not at_fork.try_out(outgoing):
            raise OutdatedError(f"{self.progress.review_branch} must first catch up with {self.remote.branch}.")

    def _name_review_branch(self, tips: Mapping[str, str]) -> None:
        """Saved before the push, so that the branch is found again after a kill."""
        if not self.progress.review_branch:
            first = len(self.progress.fates) + 1
            names = (f"{REVIEW_PREFIX}{self.remote.branch.replace('/', '-')}-{number}" for number in count(first))
            taken = {*tips, *used_branches(self.remote)}
            self.tracker.note(review_branch=next(name for name in names if name not in taken))

    def _push(
        self, tip: str, commits: Mapping[str, tuple[int, str]], branch: str, stage: Stage, note: str = ""
    ) -> None:
        if not (commits and self._publishes):
            return
        try:
            said = self.transport.push(tip, branch)
        except ProtectedError as error:
            if stage is Stage.LANDED:
                raise
            remedy = f"Let the server's account push to branches named {REVIEW_PREFIX}*."
            raise GitError(error.message, remedy) from None
        fates = {stamp: Fate(change, stage, commit, branch, note) for stamp, (change, commit) in commits.items()}
        if stage is Stage.IN_REVIEW:
            self.tracker.note(fates, review_tip=tip, link=self.progress.link or self.tracker.link(branch, said))
        else:
            self.tracker.note(fates, searched=tip)

    def _show(self, known: Mapping[str, int], head: str, main: str, review: str) -> None:
        """Set the files to what the main branch will hold once everything decided has reached it."""
        trees = git.run(self.root, "rev-parse", *(f"{commit}^{{tree}}" for commit in (main, review) if commit))
        wanted = " ".join([head, *trees.decode().split()])
        if wanted == self.progress.shown:
            return
        clashes: list[str] = []
        if review:
            join = merging.plan_join(self.root, main, review)
            main, clashes = merging.write_join(self.root, join, main, review, "Join\n"), join.clashes
        if clashes:  # Of such a file, the changes that still fit are shown.
            ours = [*self.tracker.read(known, Stage.IN_REVIEW), *self.tracker.read(known, Stage.WAITING)]
            parts = [replace(one, files=tuple(file for file in one.files if file.path in clashes)) for one in ours]
            main = self._with(main, parts)
        self.tracker.note(shown="")
        with writing(self.root, OWN_FILES) as ledger:
            later = read_outgoing(ledger, (id_ for stamp, id_ in stamps_in(ledger).items() if stamp not in known))
            clone.set_files(self.root, self._with(main, later), self.remote.branch, head)
        self.has_set_files = True
        self.tracker.note(shown=wanted, review_clashes=", ".join(clashes[:5]))

    def _with(self, commit: str, changes: Sequence[Outgoing]) -> str:
        chain = Chain(self.root, commit, paths_of(changes))
        for outgoing in changes:
            chain.try_out(outgoing)  # If it does not fit, publishing it will say so.
        return chain.write()[-1]
