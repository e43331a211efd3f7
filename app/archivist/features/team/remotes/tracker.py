"""What has become of each change on the remote: landed, in review, or taken out again."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from archivist.base import git
from archivist.base.errors import OutdatedError
from archivist.features.team.remotes import merging
from archivist.features.team.remotes.commits import Chain, paths_of, stamped_commits
from archivist.features.team.remotes.links import pull_request_link
from archivist.features.team.remotes.outbox import Outgoing, read_outgoing
from archivist.features.team.remotes.presence import Shortfall, has_marked, shortfalls
from archivist.features.team.remotes.pulls import ended_pull, fates_after, merged_stamps
from archivist.features.team.remotes.records import Fate, Progress, Remote, Stage, load_progress, save_progress
from archivist.store.ledger import read_ledger


class Tracker:
    """`known` gives the id of each change in the ledger, by its stamp."""

    def __init__(self, remote: Remote) -> None:
        self.remote, self.root = remote, remote.root
        self.progress: Progress = load_progress(remote.folder)

    def follow(self, known: Mapping[str, int], undone: Collection[int], tips: Mapping[str, str]) -> None:
        """Bring the fates in line with the branches that were just fetched."""
        base = tips[self.remote.branch]
        # Undoing a change that the files no longer show writes nothing, and so is not in the queue.
        stranded = ((stamp, fate) for stamp, fate in self.progress.fates.items() if fate.is_stranded)
        dropped = {stamp: fate for stamp, fate in stranded if fate.change in undone and not fate.is_acknowledged}
        self.note({stamp: replace(fate, is_acknowledged=True) for stamp, fate in dropped.items()})
        self._follow_rewrite(known, base)
        self._recognise(known, base, tips.get(self.progress.review_branch, ""))
        ended, on_it = ended_pull(self.remote, self.progress.review_branch), self.at(known, Stage.IN_REVIEW)
        self._follow_review(known, base, tips)
        if ended:
            self._follow_review(known, base, {})  # As if the branch had been deleted too.
            self.note(fates_after(ended, {stamp: self.progress.fates[stamp] for stamp in on_it}))

    def note(self, fates: Mapping[str, Fate] | None = None, **values: Any) -> None:
        if any(fate.is_stranded or fate.stage is Stage.UNNEEDED for fate in (fates or {}).values()):
            values["shown"] = ""  # The files still show what is not going to be published.
        progress = replace(self.progress, fates={**self.progress.fates, **(fates or {})}, **values)
        if progress != self.progress:
            save_progress(self.remote.folder, progress)
            self.progress = progress

    def at(self, known: Mapping[str, int], stage: Stage) -> dict[str, int]:
        fates = self.progress.fates
        return {s: id_ for s, id_ in known.items() if (fates[s].stage if s in fates else Stage.WAITING) is stage}

    def read(self, known: Mapping[str, int], stage: Stage) -> list[Outgoing]:
        with read_ledger(self.root) as ledger:
            changes = read_outgoing(ledger, self.at(known, stage).values())
        partial = {stamp for stamp, fate in self.progress.fates.items() if fate.is_partial}
        return [replace(outgoing, is_partial=outgoing.stamp in partial) for outgoing in changes]

    def _shortfalls(self, known: Mapping[str, int], commit: str, stamps: Collection[str]) -> dict[str, Shortfall]:
        """Those of `stamps` that the commit lacks, allowing for what was pushed after them."""
        if not stamps:
            return {}
        first, waiting = min(known[stamp] for stamp in stamps), self.at(known, Stage.WAITING)
        ids = [id_ for stamp, id_ in known.items() if stamp in stamps or (id_ > first and stamp not in waiting)]
        with read_ledger(self.root) as ledger:
            found = shortfalls(self.root, commit, read_outgoing(ledger, ids))
        return {stamp: shortfall for stamp, shortfall in found.items() if stamp in stamps}

    def _follow_rewrite(self, known: Mapping[str, int], base: str) -> None:
        """After a force-push, a change has landed only if its commit or its text is still there."""
        seen, landed = self.progress.searched, self.at(known, Stage.LANDED)
        if not landed or seen == base or git.is_ancestor(self.root, seen, base):
            return
        found, was = stamped_commits(self.root, base, ""), self.progress.fates
        # Without the old tip, nothing tells a squash that was dropped from one whose text went by a later commit.
        doubted = {s for s in landed if (was[s].commit != found.get(s) if was[s].commit else seen)}
        lost = self._shortfalls(known, base, doubted)
        gone_before = self._shortfalls(known, seen, lost) if seen else {}
        fates = {stamp: replace(was[stamp], commit=found.get(stamp, "")) for stamp in doubted}
        for stamp, shortfall in lost.items():
            if shortfall != gone_before.get(stamp):
                note = f"The history of {self.remote.branch} was rewritten without {shortfall.subject}."
                fates[stamp] = Fate(known[stamp], Stage.CLOSED, note=note)
        self.note(fates)

    def _recognise(self, known: Mapping[str, int], base: str, review: str) -> None:
        """Find the changes that the remote has, though we never heard so."""
        waiting, closed = self.at(known, Stage.WAITING), self.at(known, Stage.CLOSED)
        sought = waiting | (closed if review != self.progress.review_tip else {})
        if review and sought:
            self.note(self._found(known, sought, review, base, Stage.IN_REVIEW))
        sought = waiting | closed | self.at(known, Stage.IN_REVIEW)
        has_news = sought and base != self.progress.searched
        fates = self._found(known, sought, base, self.progress.searched, Stage.LANDED) if has_news else {}
        self.note(fates, searched=base)

    def _found(
        self, known: Mapping[str, int], sought: Mapping[str, int], tip: str, since: str, stage: Stage
    ) -> dict[str, Fate]:
        """The fates of the changes that these commits name."""
        branch = self.remote.branch if stage is Stage.LANDED else self.progress.review_branch
        found, was = stamped_commits(self.root, tip, since), self.progress.fates
        fates = {stamp: Fate(id_, stage, found[stamp], branch) for stamp, id_ in sought.items() if stamp in found}
        for stamp, shortfall in self._shortfalls(known, tip, fates.keys() & was.keys()).items():
            if was[stamp].stage is Stage.IN_REVIEW:
                fates[stamp] = self._taken_out(known[stamp], shortfall, branch)
            else:  # The commit is from an earlier try.
                del fates[stamp]
        return fates

    def _taken_out(self, change: int, shortfall: Shortfall, branch: str) -> Fate:
        when = "in review or since" if branch == self.remote.branch else "in review"
        note = f"Someone took {shortfall.subject} out {when}, so {branch} lacks that{shortfall.detail}"
        return Fate(change, Stage.CLOSED, note=note, is_partial=shortfall.is_partial)

    def _dropped(self, known: Mapping[str, int], commit: str, branch: str) -> dict[str, Fate]:
        """The fates of the changes in review that `commit` lacks."""
        lost = self._shortfalls(known, commit, self.at(known, Stage.IN_REVIEW))
        return {stamp: self._taken_out(known[stamp], shortfall, branch) for stamp, shortfall in lost.items()}

    def _follow_review(self, known: Mapping[str, int], base: str, tips: Mapping[str, str]) -> None:
        """A branch that is merged or deleted is finished with, and the next change starts another."""
        branch = self.progress.review_branch
        tip = tips.get(branch, "")
        if not (last_seen := tip or self.progress.review_tip):
            return
        in_review = self.at(known, Stage.IN_REVIEW)
        carried = stamped_commits(self.root, tip, base) if tip else {}
        have_landed = not carried.keys().isdisjoint(self.at(known, Stage.LANDED))
        if merging.is_merged(self.root, base, last_seen):
            fates = {s: Fate(id_, Stage.LANDED, "", self.remote.branch) for s, id_ in in_review.items()}
            fates |= self._dropped(known, base, self.remote.branch)
            if tip and tip != self.progress.review_tip and not merging.is_merged(self.root, base, self._pushed(tip)):
                fates = self._sorted_out(known, base)  # It was reset to something else first.
        elif tip and (in_review or not have_landed):
            if self.progress.review_tip not in ("", tip):
                self.note(self._sorted_out(known, tip, but=carried))
                self.note(self._dropped(known, tip, branch))
            self.note(review_tip=tip, link=self.progress.link or self.link(branch))
            return
        else:
            fates = self._sorted_out(known, base)
        self.note(fates, review_branch="", review_tip="", review_clashes="", link="", shown="")

    def _pushed(self, tip: str) -> str:
        """The review branch as we last saw it, unless others have only added to it since."""
        seen = self.progress.review_tip
        return tip if not seen or git.is_ancestor(self.root, seen, tip) else seen

    def _sorted_out(
        self, known: Mapping[str, int], commit: str, but: Mapping[str, str] | None = None
    ) -> dict[str, Fate]:
        """The fates of the changes in review, by whether `commit` shows them.

        With `but`, the branch is still open and carries those, so only the ones taken out of it get a new fate.
        """
        changes = [outgoing for outgoing in self.read(known, Stage.IN_REVIEW) if outgoing.stamp not in (but or {})]
        chain, fates = Chain(self.root, commit, paths_of(changes)), dict[str, Fate]()
        branch = self.progress.review_branch
        how = "was deleted or reset without being merged" if but is None else "was rewritten without it"
        merged = merged_stamps(self.remote, branch)
        lost = self._shortfalls(known, commit, {outgoing.stamp for outgoing in changes})
        for outgoing in changes:
            is_there, shortfall = False, lost.get(outgoing.stamp)
            with suppress(OutdatedError):
                is_there = not chain.plan(outgoing)
            # It may have been edited in review. A like entry alone is no sign of that, since anyone may write one.
            was_taken = not is_there and (outgoing.stamp in merged or has_marked(self.root, commit, outgoing))
            is_there = is_there or (was_taken and not shortfall)
            if outgoing.undoes in fates and fates[outgoing.undoes].is_stranded:
                fates[outgoing.undoes] = replace(fates[outgoing.undoes], is_acknowledged=True)
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.UNNEEDED)
            elif is_there and outgoing.part_of in fates and fates[outgoing.part_of].is_stranded:
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.UNNEEDED)  # The item never landed.
            elif was_taken and shortfall:
                where = self.remote.branch if but is None else branch
                fates[outgoing.stamp] = self._taken_out(outgoing.change.id, shortfall, where)
            elif not is_there:
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.CLOSED, note=f"{branch} {how}.")
            elif but is None:
                fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.LANDED, "", self.remote.branch)
        return fates

    def link(self, branch: str, said: str = "") -> str:
        return pull_request_link(self.remote.address, self.remote.branch, branch, said)
