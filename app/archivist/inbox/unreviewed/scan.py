"""Gathering all that bears on each memory file of a worktree, and putting it to the rule."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain

from archivist.base import git
from archivist.inbox.unreviewed.approvals import Approval, ApprovalReader, as_if_all_kept, as_if_kept
from archivist.inbox.unreviewed.arrivals import by_installers, stamps_in, there_already
from archivist.inbox.unreviewed.copies import with_copies
from archivist.inbox.unreviewed.delta import ABSENT, Facts, is_text
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.files import FileReview
from archivist.inbox.unreviewed.installs import with_installs
from archivist.inbox.unreviewed.judging import FileHistory, history_of
from archivist.inbox.unreviewed.pairing import with_moves
from archivist.inbox.unreviewed.regenerated import not_regenerated
from archivist.inbox.unreviewed.seen import Baseline, LastSeen, Seen, WorktreeRecord
from archivist.inbox.unreviewed.steps import WORK, Step
from archivist.inbox.unreviewed.timeline import RepoRecord, Timeline, caught_up, with_side_branches
from archivist.inbox.unreviewed.versions import Versions
from archivist.inbox.unreviewed.work_tree import WorkTree
from archivist.memory.kinds import kind_of
from archivist.store.changes import now, seconds_of
from archivist.store.history import digest_of
from archivist.store.ledger import Ledger

_MOST_NOTICED = 2000  # Beside the outstanding ones.

_Steps = Mapping[str, Mapping[str, Step]]  # By path and commit.


class Scan:
    def __init__(
        self, ledger: Ledger, tree: WorkTree, repo: RepoRecord, earlier: WorktreeRecord, versions: Versions
    ) -> None:
        self._tree, self._earlier, self._versions, self._at = tree, earlier, versions, now()
        self._reader = ApprovalReader(ledger, earlier.readings, earlier.first_head, tree.is_watched)
        if tree.place.head is None:
            self._repo, self._timeline = repo, Timeline(repo, {}, "")
        else:
            imported = {*repo.imported, *(path for path in tree.current if kind_of(path) is None)}
            repo = replace(repo, imported=tuple(sorted(imported)))
            self._repo, self._timeline = caught_up(
                tree.root, repo, tree.head, lambda path: path in imported or tree.is_watched(path)
            )
        for path, data in tree.committed.items():
            versions.add(data, f"{tree.head}:{path}")

    def seen(self) -> Seen:
        """The edits, with all that the next look needs."""
        tree, steps = self._tree, self._steps()
        paths = filter(tree.can_judge, sorted({*tree.current, *filter(tree.is_watched, steps), *self._approvals}))
        histories = {path: self._history(path, steps) for path in paths}
        reviews = [self._review(path, one) for path, one in histories.items() if one.steps or one.approvals]
        reviews = self._less_copies([review for review in reviews if review.unreviewed])
        by_path = {review.path: list(review.edits()) for review in reviews}
        edits = [*chain(*by_path.values())]
        old = there_already(tree, self._earlier, edits)
        installed = by_installers(tree, self._earlier, edits, self._approvals) - old
        installs = with_installs(self._earlier.installs, {path: by_path[path] for path in installed}, tree.current)
        for path in old | installed:
            self._take(path, by_path.pop(path))
        edits = [*not_regenerated(tree.memory, self._approvals, chain(*by_path.values()))]
        record = self._record(with_moves(edits, tree, self._timeline.lineage))
        return Seen(self._repo, replace(record, installs=installs))

    def _take(self, path: str, edits: Iterable[DirectEdit]) -> None:
        data, committed = self._tree.current.get(path), self._tree.committed.get(path)
        known = self._baselines.get(path)
        self._versions.add(data)
        shown, delta = committed if is_text(path, committed) else None, known.approval.delta if known else {}
        approval = as_if_all_kept(path, edits, delta, data, shown, self._at, self._tree.place)
        self._baselines[path] = Baseline(approval, known.unreadable if known else "")

    def _steps(self) -> _Steps:
        found: dict[str, dict[str, Step]] = defaultdict(dict)
        for files in (*({step.was: step} for step in self._inherited), *self._repo.steps.values(), self._tree.steps):
            for path, step in files.items():
                found[path][step.commit] = step
        return found

    @cached_property
    def _inherited(self) -> list[Step]:
        """Another branch may lack an entry without anyone having deleted it there."""
        tree, steps = self._tree, list[Step]()
        for one in self._earlier.inherited:
            is_here = one.branch == tree.place.branch or git.is_ancestor(tree.root, one.step.commit, tree.head)
            delta = {fact: value for fact, value in one.step.delta.items() if is_here or value != ABSENT}
            steps.append(replace(one.step, commit=f"inherited {len(steps)}", delta=delta))
        return steps

    def _history(self, path: str, steps: _Steps) -> FileHistory:
        lineage = [*(step.commit for step in self._inherited), *self._timeline.lineage]
        history = history_of(path, self._timeline, lineage, self._tree.place, steps, self._approvals)
        return replace(history, staged=self._tree.staged(path)) if history.approvals else history

    def _review(self, path: str, history: FileHistory) -> FileReview:
        facts = Facts(path, self._tree.current.get(path))
        return FileReview(path, facts, history, history.unreviewed(facts), self._earlier.last.get(path), self._versions)

    def _less_copies(self, reviews: list[FileReview]) -> list[FileReview]:
        """Other branches are read only now, since most looks find nothing that they could explain."""
        tree, paths = self._tree, [review.path for review in reviews]
        self._repo, side = with_side_branches(tree.root, self._repo, tree.head, paths, tree.is_watched)
        steps = self._steps()
        return [self._review(one.path, self._with_copies(one, self._history(one.path, steps), side)) for one in reviews]

    def _with_copies(self, review: FileReview, history: FileHistory, side: Collection[str]) -> FileHistory:
        blamed = {one.commit or WORK for one in review.unreviewed}
        inherited = {change for one in self._earlier.inherited for change in one.step.delta.items()}
        others = [step for step in history.elsewhere if step.noticed_at or step.commit in side]
        others = [step for step in others if inherited.isdisjoint(step.delta.items())]
        steps, recorded = [], dict(self._repo.steps)
        for old in history.steps:
            new = with_copies(self._tree.root, old, others, review.now, self._versions) if old.commit in blamed else old
            steps.append(new)
            if new != old and old.commit in recorded:  # It is remembered, since git prunes the original.
                recorded[old.commit] = {path: new if one is old else one for path, one in recorded[old.commit].items()}
        self._repo = replace(self._repo, steps=recorded)
        return replace(history, steps=steps)

    @cached_property
    def _approvals(self) -> dict[str, list[Approval]]:
        found = {
            path: [one if self._may_await_commit(path, one) else replace(one, uncommitted=()) for one in approvals]
            for path, approvals in self._reader.in_force(self._repo.since, self._start_of).items()
        }
        return found | {path: [baseline.approval, *found.get(path, ())] for path, baseline in self._baselines.items()}

    def _start_of(self, path: str) -> str:
        return max(self._repo.since, self._baselines[path].approval.at if path in self._baselines else "")

    def _may_await_commit(self, path: str, approval: Approval) -> bool:
        """What became of an older decision lies in commits that are not read."""
        is_on_first_head = approval.head == self._earlier.first_head and path not in self._baselines
        return approval.at >= self._earlier.born and (approval.at >= self._start_of(path) or is_on_first_head)

    @cached_property
    def _baselines(self) -> dict[str, Baseline]:
        taken = {path: baseline for path in self._tree.current if (baseline := self._new_baseline(path))}
        return {**self._earlier.baselines, **taken}

    def _new_baseline(self, path: str) -> Baseline | None:
        known, last = self._earlier.baselines.get(path), self._earlier.last.get(path)
        data, committed, unreadable = self._tree.current[path], self._tree.committed.get(path), ""
        steps = (self._repo.steps.get(commit, {}).get(path) for commit in reversed(self._timeline.lineage))
        if next((step.is_local for step in steps if step and not step.before), False):
            # A local commit that cannot be read is compared with the last look.
            is_due, data = not known, (self._versions.read(last.version) or b"") if last else data
        elif committed != data and not is_text(path, committed):
            unreadable = digest_of(committed) or ""
            is_due = not known or known.unreadable != unreadable
        else:
            is_due = not last and committed is None and self._was_there(path)
        if not is_due:
            return None
        self._versions.add(data)
        shown = committed if is_text(path, committed) else None
        return Baseline(as_if_kept(path, None, data, shown, self._at, self._tree.place), unreadable)

    def _was_there(self, path: str) -> bool:
        """Whether a file that git does not hold, and that is seen for the first time, is taken as it is."""
        if self._earlier.at:  # An ordinary page becomes memory when something imports it.
            return kind_of(path) is None and self._tree.modified(path) < seconds_of(self._earlier.at)
        return not self._tree.head or self._tree.is_ignored(path)

    def _record(self, found: Iterable[DirectEdit]) -> WorktreeRecord:
        noticed = dict(self._earlier.noticed)
        edits = [replace(edit, noticed_at=noticed.setdefault(edit.id, self._at)) for edit in found]
        last = self._last_seen({edit.path for edit in edits if edit.is_remade})
        names = [one.version for one in last.values()] + [one.step.before for one in self._earlier.inherited]
        names += [baseline.approval.after for baseline in self._baselines.values()]
        return replace(
            self._earlier,
            last=last,
            baselines=self._baselines,
            copies={name: self._versions.read(name) or b"" for name in names if name},
            readings=self._reader.readings,
            edits=tuple(sorted(edits, key=lambda edit: edit.noticed_at)),
            noticed=dict(list(noticed.items())[-_MOST_NOTICED:]) | {edit.id: edit.noticed_at for edit in edits},
            at=self._at,
            stamps=stamps_in(self._tree),
        )

    def _last_seen(self, remade: set[str]) -> dict[str, LastSeen]:
        """A file that is gone, unreadable or begun anew keeps its last version, from which it can be restored."""
        tree = self._tree
        lasting = {*tree.current, *(problem.path for problem in tree.memory.problems)}
        earlier = self._earlier.last.items()
        last = {path: one for path, one in earlier if path in lasting or not os.path.lexists(tree.root / path)}
        for path in tree.current.keys() - remade:
            fresh = LastSeen(self._versions.add(tree.current[path]), tree.place.head, self._at, tree.mode(path))
            if path not in last or replace(last[path], at=self._at) != fresh:
                last[path] = fresh
        return last
