"""What git says became of a file or folder that is gone."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from archivist.audit.commit_log import CommitLog
from archivist.audit.finding import WORK_TREE, Cause
from archivist.audit.paths.index import PathIndex, are_parallel, folders_above, is_commonplace
from archivist.audit.paths.renames import Renames, is_empty, renames_in, uncommitted_renames
from archivist.audit.subject import Subject

_LONGEST_CHAIN = 12
_COMMITS_PER_FOLDER = 3
_MOVED_PER_LEFTOVER = 9
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "composer.json", "pubspec.yaml")


@dataclass(frozen=True, eq=False)
class Commit:
    id: str  # Empty for the changes that are not committed.
    deleted: list[str]


@dataclass(frozen=True)
class Step:
    cause: Cause
    old: str
    new: str | None  # None for a deletion.
    is_certain: bool = True  # False where `new` is a copy, or only most of the thing, or the folder that it became.


def story(steps: tuple[Step, ...]) -> str:
    """Follows the words "it was"."""
    return ", then ".join(f"{_what_happened(step)} {step.cause.when}" for step in steps)


def _what_happened(step: Step) -> str:
    return "deleted" if step.new is None else f"{'renamed to' if step.is_certain else 'replaced by'} `{step.new}`"


class History:
    """Read on first use, so a repo whose paths all exist never pays for it."""

    def __init__(self, subject: Subject, now: PathIndex) -> None:
        self._subject, self._tree, self._now = subject, subject.tree, now
        self._renames: dict[Cause, Renames] = {}
        self._fates: dict[str, tuple[Step, ...]] = {}
        self._remnants: dict[str, bool] = {}
        self._is_complete = True

    @property
    def is_whole(self) -> bool:
        """Whether a path that is absent from it was never committed."""
        return bool(self._commits and self._is_complete and not self._tree.cut_off)

    @cached_property
    def gone(self) -> PathIndex:
        """Files that were deleted or renamed at some time. One of them, or its folder, may exist now."""
        return PathIndex(self._deletions)

    def last_seen(self, path: str) -> int:
        """How many deleting commits ago the path went."""
        return self._deletions[path][0] if path in self._deletions else self._folder_deletions[path][0]

    def fate(self, path: str) -> tuple[Step, ...]:
        """Each rename of a path in `gone`. The last step names something that exists, or is a deletion."""
        if path not in self._fates:
            steps = [self._step(path)]
            while (new := steps[-1].new) and new not in self._now:
                if new not in self.gone or len(steps) > _LONGEST_CHAIN or any(new == step.old for step in steps):
                    steps[-1] = Step(steps[-1].cause, steps[-1].old, None)
                    break
                steps.append(self._step(new))
            self._fates[path] = tuple(steps)
        return self._fates[path]

    def last_files(self, folder: str) -> list[str]:
        """What the last few commits to delete from a folder took out of it."""
        recent = (self._commits[place] for place in self._folder_deletions.get(folder, [])[:_COMMITS_PER_FOLDER])
        return sorted({path for commit in recent for path in commit.deleted if path.startswith(f"{folder}/")})

    def is_remnant(self, folder: str) -> bool:
        """Whether a folder that exists is only what was left when nearly all of it moved."""
        if folder not in self._remnants:
            least = _MOVED_PER_LEFTOVER * len(self._now.files.intersection(self._now.starting_with(f"{folder}/")))
            could_have = len(self.gone.starting_with(f"{folder}/")) >= least
            has_shrunk = could_have and len(set(self.last_files(folder)) - self._now.files) >= least
            self._remnants[folder] = has_shrunk and self.fate(folder)[-1].new is not None
        return self._remnants[folder]

    def came_with(self, step: Step) -> list[str]:
        """The new files of a step's change that still exist. One of them may be a rewrite of what went."""
        return [path for path in self._renames_in(step.cause).added if path in self._now]

    def _step(self, path: str) -> Step:
        if path not in self._deletions:
            return self._folder_step(path)
        cause = self._cause_of(self._commits[self._deletions[path][0]])
        renames, folder = self._renames_in(cause), posixpath.splitext(path)[0]
        if any(new.startswith(f"{folder}/") for new in (*renames.added, renames.found.get(path, ""))):
            return Step(cause, path, folder, is_certain=False)  # Git would call its largest piece a rename.
        return Step(cause, path, self._moved_to(cause, path), path in renames.found)

    def _moved_to(self, cause: Cause, path: str) -> str | None:
        """By a rename, or by a copy that was made earlier. A sibling package's own copy is neither."""
        renames = self._renames_in(cause)
        if path in renames.found:
            return renames.found[path]
        name, blob = posixpath.basename(path), renames.deleted.get(path, "")
        copies = [other for other in self._now.named(name) if self._tree.committed.get(other) == blob]
        is_telling = len(copies) == 1 and not (is_commonplace(name) or is_empty(blob))
        return copies[0] if is_telling and not are_parallel(path, copies[0]) else None

    def _folder_step(self, folder: str) -> Step:
        """A folder went where most of its files did. The last commit may have only swept up a leftover."""
        recent = [self._commits[place] for place in self._folder_deletions[folder][:_COMMITS_PER_FOLDER]]
        total = 0
        for commit in recent:
            inside = [path for path in commit.deleted if path.startswith(f"{folder}/")]
            cause = self._cause_of(commit)
            total += len(inside)
            moves = ((self._moved_to(cause, path) or "", path[len(folder) :]) for path in inside)
            votes = Counter(target for new, rest in moves if (target := _folder_of(new, rest)))
            target, count = next(iter(votes.most_common(1)), ("", 0))
            if count * 2 <= total:
                target = self._package_moved_to(cause, folder)
            if target and not f"{target}/".startswith(f"{folder}/"):
                renames = self._renames_in(cause)
                is_whole = count == total and folder not in self._now and renames.found.keys() >= set(inside)
                # Files that were dealt out to other folders are all somewhere in the one above.
                is_dealt_out = not is_whole and folder.startswith(f"{target}/")
                # Git pairs boilerplate by chance, so one file says nothing where the change made several like it.
                is_chance = total == 1 and any(new.endswith(inside[0][len(folder) :]) for new in renames.added)
                return Step(cause, folder, None) if is_dealt_out or is_chance else Step(cause, folder, target, is_whole)
        return Step(self._cause_of(recent[0]), folder, None)

    def _package_moved_to(self, cause: Cause, folder: str) -> str:
        """Where its manifest went, whatever became of the rest."""
        moved = (self._renames_in(cause).found.get(f"{folder}/{name}") for name in _MANIFESTS)
        return posixpath.dirname(next(filter(None, moved), ""))

    def _cause_of(self, commit: Commit) -> Cause:
        return self._subject.derived(CommitLog).causes([commit.id])[0] if commit.id else WORK_TREE

    def _renames_in(self, cause: Cause) -> Renames:
        if cause not in self._renames:
            tree = self._tree
            found = renames_in(tree, cause.commit) if cause.commit else uncommitted_renames(tree, tree.committed)
            if not found.is_complete:
                self._subject.could_not_check(
                    "This clone lacks the contents of some old files, so a file that was renamed and edited at once"
                    " may be reported as deleted."
                )
            self._renames[cause] = found
        return self._renames[cause]

    @cached_property
    def _deletions(self) -> dict[str, list[int]]:
        """Each path's places in `_commits`."""
        places = defaultdict(list)
        for place, commit in enumerate(self._commits):
            for path in commit.deleted:
                places[path].append(place)
        return dict(places)

    @cached_property
    def _folder_deletions(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, commit in enumerate(self._commits):
            samples = {path.rpartition("/")[0]: path for path in commit.deleted}.values()
            for folder in {folder for path in samples for folder in folders_above(path)}:
                places[folder].append(place)
        return dict(places)

    @cached_property
    def _commits(self) -> list[Commit]:
        """Those that deleted something, newest first, after the changes that are not committed."""
        tree, say = self._tree, self._subject.could_not_check
        if tree.head is None:
            say("There is no git history here, so paths that were renamed or deleted may have been missed.")
            return []
        if tree.cut_off:
            say(
                "This is a shallow clone, so paths that were renamed or deleted earlier may have been missed."
                " `git fetch --unshallow` brings the rest."
            )
        log = self._subject.derived(CommitLog).whole
        self._is_complete = log.is_complete
        if not log.is_complete:
            say("Some git history cannot be read, so paths that were renamed or deleted may have been missed.")
        uncommitted = Commit("", sorted(tree.committed.keys() - tree.files))
        return [uncommitted, *(Commit(*deletion) for deletion in log.deletions().items())]


def _folder_of(new: str, rest: str) -> str:
    """The folder that holds `new` in the way that the old one held `rest`, whatever the file is now called."""
    folder, inner = new.rpartition("/")[0], rest.rpartition("/")[0]
    return folder.removesuffix(inner) if folder.endswith(inner) else ""
