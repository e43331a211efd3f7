"""The rule: what a file shows is unreviewed if a local step made it so, and nobody decided or fetched the same.

Take the fact "the file has rule X", in a repo that did not have it at the first look:

- An agent types X, and commits it or not. The last step is local and nothing approves it, so X is unreviewed.
- A person accepts X, and the branch is squashed. The step is local, but an approval has the same value.
- A person accepts X, and it is deleted before any commit. No step shows that, so the approval, which still awaits its
  commit, does.
- A colleague adds X, and an agent deletes it. The absence is local, and differs from the last trusted value.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from archivist.inbox.unreviewed.approvals import Approval
from archivist.inbox.unreviewed.delta import Facts, is_place, opposite
from archivist.inbox.unreviewed.edit import FILE
from archivist.inbox.unreviewed.steps import WORK, Step
from archivist.inbox.unreviewed.timeline import Timeline
from archivist.store.changes import Place, seconds_of


@dataclass(frozen=True)
class Unreviewed:
    """An unreviewed fact."""

    fact: str
    commit: str  # Empty unless a commit made it so.
    versions: tuple[str, ...]  # In which it was otherwise.


@dataclass(frozen=True)
class FileHistory:
    """All that has happened to one file, under any of its names."""

    timeline: Timeline
    here: Place
    steps: Sequence[Step]  # That led to the work tree, oldest first.
    elsewhere: Sequence[Step]
    approvals: Sequence[Approval]  # Oldest first.
    staged: tuple[Facts, Facts] | None = None  # HEAD's version and the index's, where that is a third one.

    def unreviewed(self, now: Facts) -> list[Unreviewed]:
        facts = dict.fromkeys((*self._steps_on, *self._approvals_on))
        return [one for fact in facts if (one := self._judge(fact, now))]

    def _judge(self, fact: str, now: Facts) -> Unreviewed | None:
        steps, approvals = self._steps_on.get(fact, []), self._approvals_on.get(fact, [])
        own = next((one for one in reversed(approvals) if one.worktree == self.here.worktree), None)
        if own and self._awaits_commit(own, fact):
            return None if now.holds(fact, own.delta[fact]) else Unreviewed(fact, "", (own.after,))
        # A section's name can change around a block that stays, so a place is not looked for in the file.
        last = next((step for step in reversed(steps) if is_place(fact) or now.holds(fact, step.delta[fact])), None)
        if last is None or not self._is_ours(last, fact):
            return None
        value, commit = last.delta[fact], "" if last.commit == WORK else last.commit
        theirs = [step for step in steps if not self._is_ours(step, fact)]
        fetched = [step for step in theirs if self.timeline.follows(last.commit, step.commit)]
        for approval in reversed(approvals):
            if fetched and self.timeline.lacks(approval.head, fetched[-1].commit):
                continue  # Others have had their say since.
            if approval.delta[fact] == value:
                return None
            if self._bears_on(approval, fact, last) and not self._repeats_answer(approval, fact, last):
                return Unreviewed(fact, commit, (last.before, approval.after))
        trusted = [step.delta[fact] for step in steps if fact in step.copied or not self._is_ours(step, fact)]
        start = trusted[-1] if trusted else opposite(steps[0].delta[fact])
        return None if start == value else Unreviewed(fact, commit, (last.before,))

    def _is_ours(self, step: Step, fact: str) -> bool:
        """Whether it is local, or brings back what a local commit did first, as a forge's squash merge does."""
        if step.is_local or fact == FILE or is_place(fact):
            return step.is_local
        alike = (one for one in self._commits_on[fact] if one.delta[fact] == step.delta[fact] and not one.is_stash)
        first = min(alike, key=lambda one: one.order_seen)
        return first.is_local and fact not in first.copied and not self.timeline.follows(step.commit, first.commit)

    def _awaits_commit(self, approval: Approval, fact: str) -> bool:
        """Until a commit or a stash takes it, nothing but the decision says that the work tree should show it."""
        if self.staged and [version.holds(fact, approval.delta[fact]) for version in self.staged] == [False, True]:
            return True
        if fact not in self._uncommitted[id(approval)]:
            return False
        follows = self.timeline.follows
        if any(not follows(approval.head, step.commit) for step in self._carriers(approval, fact)):
            return False
        # If its branch committed the file without it, that is where it went missing.
        since = int(seconds_of(approval.at))
        left = (step for step in self.elsewhere if step.is_local and not step.is_stash and step.seconds >= since)
        return approval.branch == self.here.branch or all(follows(approval.head, step.commit) for step in left)

    def _bears_on(self, approval: Approval, fact: str, step: Step) -> bool:
        """Whether the step went against it, as opposed to coming before it, or lying on another line of history."""
        if self.timeline.follows(approval.head, step.commit):
            return False
        carriers = self._carriers(approval, fact)
        is_here = any(self.timeline.follows(WORK, one.commit) for one in carriers)
        return is_here if carriers else approval.worktree == self.here.worktree

    def _repeats_answer(self, approval: Approval, fact: str, step: Step) -> bool:
        """Whether it only copies what others did once they had the approved fact, as a rebase of their commit does."""
        carriers = self._carriers(approval, fact) if fact in step.copied else []
        theirs = [one for one in self._commits_on.get(fact, ()) if not one.is_local]
        alike = (one for one in theirs if one.delta[fact] == step.delta[fact])
        return any(self.timeline.follows(one.commit, carrier.commit) for one in alike for carrier in carriers)

    def _carriers(self, approval: Approval, fact: str) -> list[Step]:
        return [step for step in self._commits_on.get(fact, ()) if step.delta[fact] == approval.delta[fact]]

    @cached_property
    def _steps_on(self) -> dict[str, list[Step]]:
        return _by_fact(self.steps)

    @cached_property
    def _commits_on(self) -> dict[str, list[Step]]:
        return _by_fact(step for step in (*self.steps, *self.elsewhere) if step.commit != WORK)

    @cached_property
    def _approvals_on(self) -> dict[str, list[Approval]]:
        found = defaultdict(list)
        for approval in self.approvals:
            for fact in approval.delta:
                found[fact].append(approval)
        return found

    @cached_property
    def _uncommitted(self) -> dict[int, set[str]]:
        return {id(approval): set(approval.uncommitted) for approval in self.approvals}


def history_of(
    path: str,
    timeline: Timeline,
    lineage: Sequence[str],
    here: Place,
    steps: Mapping[str, Mapping[str, Step]],
    approvals: Mapping[str, Sequence[Approval]],
) -> FileHistory:
    """`steps` are by path and commit, and `approvals` by path."""
    order = {commit: index for index, commit in enumerate(lineage)}
    ends, names = {path: ""}, [path]  # Each earlier name, with the commit that gave it up.
    for name in names:
        for commit, step in steps.get(name, {}).items():
            if commit in order and step.was not in ends:
                ends[step.was] = commit
                names.append(step.was)
    own = [
        one for name in names for one in steps.get(name, {}).values() if not timeline.follows(one.commit, ends[name])
    ]
    decided = [one for name in names for one in approvals.get(name, ()) if not timeline.follows(one.head, ends[name])]
    leading = sorted((step for step in own if step.commit in order), key=lambda step: order[step.commit])
    elsewhere = [step for step in own if step.commit not in order]
    return FileHistory(timeline, here, leading, elsewhere, sorted(decided, key=lambda approval: approval.at))


def _by_fact(steps: Iterable[Step]) -> dict[str, list[Step]]:
    found = defaultdict(list)
    for step in steps:
        for fact in step.delta:
            found[fact].append(step)
    return found
