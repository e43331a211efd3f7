"""One round with a remote: fetch, see what has arrived, commit what is waiting, set the clone's files, and push.

A kill may come between any two steps. Each commit names its change, so the next round finds out from the remote
what was pushed, and all else is worked out afresh from the remote and the ledger.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any
from urllib.parse import quote, urlencode

from archivist.base import git
from archivist.base.errors import GitError, OutdatedError
from archivist.features.team.remotes import commits as clone
from archivist.features.team.remotes import merging
from archivist.features.team.remotes.address import Address
from archivist.features.team.remotes.commits import Chain, paths_of, stamped_commits
from archivist.features.team.remotes.outbox import Outgoing, message_of, read_outgoing, signature, stamps_in, undone_in
from archivist.features.team.remotes.presence import Shortfall, has_marked, shortfalls
from archivist.features.team.remotes.pulls import ended_pull, fates_after, merged_stamps, used_branches
from archivist.features.team.remotes.records import Fate, Mode, Progress, Remote, Stage, load_progress, save_progress
from archivist.features.team.remotes.transport import REFUSED, REVIEW_PREFIX, ProtectedError, Transport
from archivist.review.policy import needs_second_reviewer
from archivist.review.session import OWN_FILES
from archivist.store.ledger import read_ledger
from archivist.store.writer import writing

_OFFERED = re.compile(r"https?://\S+(?:/pull/new/|/merge_requests/new|/compare/|/pull-requests(?:/new|\?create))\S*")


# Where to open the pull request for a review branch.


def pull_request_link(address: Address, base: str, branch: str, said: str = "") -> str:
    """By the host's name or else from what it `said` to the push. Empty if neither tells."""
    if not address.host:
        return ""
    host, path = address.host.lower(), address.path.strip("/").removesuffix(".git")
    web_host = re.sub(r"^(?:alt)?ssh\.(?=github\.com$|gitlab\.com$|bitbucket\.org$)", "", host)
    site = f"{'http' if address.protocol == 'http' else 'https'}://{web_host}/{quote(path, safe='/%~')}"
    if "github" in host:
        return f"{site}/compare/{quote(base)}...{quote(branch)}?expand=1"
    if "gitlab" in host:
        query = urlencode({"merge_request[source_branch]": branch, "merge_request[target_branch]": base})
        return f"{site}/-/merge_requests/new?{query}"
    if web_host == "bitbucket.org":
        return f"{site}/pull-requests/new?{urlencode({'source': branch, 'dest': base})}"
    if any(name in host for name in ("gitea", "forgejo", "codeberg")):
        return f"{site}/compare/{quote(base)}...{quote(branch)}"
    # A remote may say anything, so it is believed only about its own host.
    own = re.compile(rf"https?://{re.escape(re.sub(r':[0-9]+$', '', host))}(?::\d+)?/")
    return next((link for link in _OFFERED.findall(said) if own.match(link)), "")


# One round with a remote: fetch, see what has arrived, commit what is waiting, set the clone's files, and push.


class Round:
    def __init__(self, remote: Remote, transport: Transport, email_of: Callable[[str], str]) -> None:
        self.remote, self.root, self.transport, self.email_of = remote, remote.root, transport, email_of
        self.progress: Progress = load_progress(remote.folder)
        self.has_set_files = False
        self._publishes = True

    def run(self, *, publish: bool = True, remark: str = "") -> None:
        """`remark` is kept with each change that goes to the review branch."""
        self._publishes = publish
        if clone.prepare(self.remote):
            self._note(shown="", searched="")
        if not self.progress.shown:
            self._restore_files()
        tips = self.transport.fetch(self.remote.branch)
        base = tips[self.remote.branch]
        with read_ledger(self.root) as ledger:
            known, undone = stamps_in(ledger), undone_in(ledger)
        # Undoing a change that the files no longer show writes nothing, and so is not in the queue.
        stranded = ((stamp, fate) for stamp, fate in self.progress.fates.items() if fate.is_stranded)
        dropped = {stamp: fate for stamp, fate in stranded if fate.change in undone and not fate.is_acknowledged}
        self._note({stamp: replace(fate, is_acknowledged=True) for stamp, fate in dropped.items()})
        self._follow_rewrite(known, base)
        self._recognise(known, base, tips.get(self.progress.review_branch, ""))
        ended, on_it = ended_pull(self.remote, self.progress.review_branch), self._at(known, Stage.IN_REVIEW)
        self._follow_review(known, base, tips)
        if ended:
            self._follow_review(known, base, {})  # As if the branch had been deleted too.
            self._note(fates_after(ended, {stamp: self.progress.fates[stamp] for stamp in on_it}))
        waiting = self._without_withdrawn(self._read(known, Stage.WAITING))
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
            waiting = self._at(known, Stage.WAITING)
            with suppress(GitError):  # The fetch may bring what is missing.
                self._show(
                    {s: id_ for s, id_ in known.items() if s not in waiting}, base, base, self.progress.review_tip
                )

    def _note(self, fates: Mapping[str, Fate] | None = None, **values: Any) -> None:
        if any(fate.is_stranded or fate.stage is Stage.UNNEEDED for fate in (fates or {}).values()):
            values["shown"] = ""  # The files still show what is not going to be published.
        progress = replace(self.progress, fates={**self.progress.fates, **(fates or {})}, **values)
        if progress != self.progress:
            save_progress(self.remote.folder, progress)
            self.progress = progress

    def _at(self, known: Mapping[str, int], stage: Stage) -> dict[str, int]:
        fates = self.progress.fates
        return {s: id_ for s, id_ in known.items() if (fates[s].stage if s in fates else Stage.WAITING) is stage}

    def _read(self, known: Mapping[str, int], stage: Stage) -> list[Outgoing]:
        with read_ledger(self.root) as ledger:
            changes = read_outgoing(ledger, self._at(known, stage).values())
        partial = {stamp for stamp, fate in self.progress.fates.items() if fate.is_partial}
        return [replace(outgoing, is_partial=outgoing.stamp in partial) for outgoing in changes]

    def _shortfalls(self, known: Mapping[str, int], commit: str, stamps: Collection[str]) -> dict[str, Shortfall]:
        """Those of `stamps` that the commit lacks, allowing for what was pushed after them."""
        if not stamps:
            return {}
        first, waiting = min(known[stamp] for stamp in stamps), self._at(known, Stage.WAITING)
        ids = [id_ for stamp, id_ in known.items() if stamp in stamps or (id_ > first and stamp not in waiting)]
        with read_ledger(self.root) as ledger:
            found = shortfalls(self.root, commit, read_outgoing(ledger, ids))
        return {stamp: shortfall for stamp, shortfall in found.items() if stamp in stamps}

    def _follow_rewrite(self, known: Mapping[str, int], base: str) -> None:
        """After a force-push, a change has landed only if its commit or its text is still there."""
        seen, landed = self.progress.searched, self._at(known, Stage.LANDED)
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
        self._note(fates)

    def _recognise(self, known: Mapping[str, int], base: str, review: str) -> None:
        """Find the changes that the remote has, though we never heard so."""
        waiting, closed = self._at(known, Stage.WAITING), self._at(known, Stage.CLOSED)
        sought = waiting | (closed if review != self.progress.review_tip else {})
        if review and sought:
            self._note(self._found(known, sought, review, base, Stage.IN_REVIEW))
        sought = waiting | closed | self._at(known, Stage.IN_REVIEW)
        has_news = sought and base != self.progress.searched
        fates = self._found(known, sought, base, self.progress.searched, Stage.LANDED) if has_news else {}
        self._note(fates, searched=base)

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
        lost = self._shortfalls(known, commit, self._at(known, Stage.IN_REVIEW))
        return {stamp: self._taken_out(known[stamp], shortfall, branch) for stamp, shortfall in lost.items()}

    def _follow_review(self, known: Mapping[str, int], base: str, tips: Mapping[str, str]) -> None:
        """A branch that is merged or deleted is finished with, and the next change starts another."""
        branch = self.progress.review_branch
        tip = tips.get(branch, "")
        if not (last_seen := tip or self.progress.review_tip):
            return
        in_review = self._at(known, Stage.IN_REVIEW)
        carried = stamped_commits(self.root, tip, base) if tip else {}
        have_landed = not carried.keys().isdisjoint(self._at(known, Stage.LANDED))
        if merging.is_merged(self.root, base, last_seen):
            fates = {s: Fate(id_, Stage.LANDED, "", self.remote.branch) for s, id_ in in_review.items()}
            fates |= self._dropped(known, base, self.remote.branch)
            if tip and tip != self.progress.review_tip and not merging.is_merged(self.root, base, self._pushed(tip)):
                fates = self._sorted_out(known, base)  # It was reset to something else first.
        elif tip and (in_review or not have_landed):
            if self.progress.review_tip not in ("", tip):
                self._note(self._sorted_out(known, tip, but=carried))
                self._note(self._dropped(known, tip, branch))
            self._note(review_tip=tip, link=self.progress.link or self._link(branch))
            return
        else:
            fates = self._sorted_out(known, base)
        self._note(fates, review_branch="", review_tip="", review_clashes="", link="", shown="")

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
        changes = [outgoing for outgoing in self._read(known, Stage.IN_REVIEW) if outgoing.stamp not in (but or {})]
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

    def _without_withdrawn(self, waiting: Sequence[Outgoing]) -> list[Outgoing]:
        """While the remote refuses the push, undoing a change withdraws it. It may be the one that is refused."""
        left, fates = {outgoing.stamp: outgoing for outgoing in waiting}, {}
        for undo in waiting if REFUSED in self.progress.error else ():
            if undo.undoes in left:
                for outgoing in (left.pop(undo.undoes), left.pop(undo.stamp)):
                    fates[outgoing.stamp] = Fate(outgoing.change.id, Stage.UNNEEDED, note="It was undone first.")
        self._note(fates)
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
        self._note(fates)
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
            self._note(review_branch=next(name for name in names if name not in taken))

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
            self._note(fates, review_tip=tip, link=self.progress.link or self._link(branch, said))
        else:
            self._note(fates, searched=tip)

    def _link(self, branch: str, said: str = "") -> str:
        return pull_request_link(self.remote.address, self.remote.branch, branch, said)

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
            ours = [*self._read(known, Stage.IN_REVIEW), *self._read(known, Stage.WAITING)]
            parts = [replace(one, files=tuple(file for file in one.files if file.path in clashes)) for one in ours]
            main = self._with(main, parts)
        self._note(shown="")
        with writing(self.root, OWN_FILES) as ledger:
            later = read_outgoing(ledger, (id_ for stamp, id_ in stamps_in(ledger).items() if stamp not in known))
            clone.set_files(self.root, self._with(main, later), self.remote.branch, head)
        self.has_set_files = True
        self._note(shown=wanted, review_clashes=", ".join(clashes[:5]))

    def _with(self, commit: str, changes: Sequence[Outgoing]) -> str:
        chain = Chain(self.root, commit, paths_of(changes))
        for outgoing in changes:
            chain.try_out(outgoing)  # If it does not fit, publishing it will say so.
        return chain.write()[-1]
