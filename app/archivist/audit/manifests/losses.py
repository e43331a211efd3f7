"""What some files have lost since memory began, so that history is read closely only for what memory mentions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from archivist.audit.commit_log import Change, CommitLog, Log
from archivist.audit.finding import WORK_TREE
from archivist.audit.manifests.history import Edit, ManifestHistory
from archivist.audit.manifests.packages import canonical
from archivist.audit.subject import Subject
from archivist.base import cache, git

_SHELF = "losses"
_COMMITS_READ = 500
_CHANGES_TRIED = 12  # For one question.
_PATHS_AT_ONCE = 300  # Of one command line.
_WORD = re.compile(r"@?[A-Za-z][\w./-]*")
_FILE = re.compile(r"^diff --git .*\n(?:[a-z].*\n)*--- (.*?)\t?\n\+\+\+ (.*)\n", re.M)

Reader = Callable[[str, Iterable[str]], set[str]]  # What some lines of a file hold that could be lost.
Wanted = Callable[[str], object]  # Of a path.


def matching(globs: Sequence[str]) -> re.Pattern[str]:
    """For paths that end as one of the globs does. Only `**` spans folders."""
    ends = (re.escape(glob).replace(r"\*\*", ".+").replace(r"\*", "[^/]*") for glob in globs)
    return re.compile(rf"(?:^|/)(?:{'|'.join(ends)})$")


def words_in(path: str, lines: Iterable[str]) -> set[str]:
    """In their `canonical` form. `tool.mypy` also gives `mypy`."""
    words = set(_WORD.findall(canonical("\n".join(lines))))
    return words | {re.split(r"[/.]", word.removesuffix(".git"))[-1] for word in words} - {""}


class Losses:
    def __init__(self, subject: Subject, topic: str, is_wanted: Wanted, read: Reader) -> None:
        """`topic` names the reader in the cache."""
        self._subject, self._topic, self._is_wanted, self._read = subject, topic, is_wanted, read
        self._history, self._commits = subject.derived(ManifestHistory), subject.derived(CommitLog)
        losses = [*self._uncommitted(), *self._committed()]
        self._changes = [change for change, _ in losses]  # Latest first. The work tree's commit is empty.
        self.words: dict[str, list[int]] = defaultdict(list)  # Each with the changes that lost it.
        for index, (_, words) in enumerate(losses):
            for word in words:
                self.words[word].append(index)

    def edits(self, words: Iterable[str], is_wanted: Wanted) -> Iterator[Edit]:
        """Those that took one of the words from a file whose path is wanted, latest first."""
        found = (self._changes[index] for index in sorted({at for word in words for at in self.words.get(word, ())}))
        changes = [change for change in found if is_wanted(change.path)][:_CHANGES_TRIED]
        causes = {cause.commit: cause for cause in self._commits.causes(one.commit for one in changes if one.commit)}
        return self._history.edits([(causes.get(one.commit, WORK_TREE), one.path) for one in changes])

    def _uncommitted(self) -> Iterator[tuple[Change, list[str]]]:
        paths = filter(self._is_wanted, self._subject.tree.committed)
        for edit in self._history.edits([(WORK_TREE, path) for path in paths]):
            before, after = (set(text.splitlines()) for text in (edit.before, edit.after))
            yield Change("", "M", edit.path), self._lost(edit.path, before - after, after - before, not edit.after)

    def _committed(self) -> list[tuple[Change, list[str]]]:
        """Each change is read once, and kept."""
        every = self._subject.derived(since_memory_began).edits_to(self._is_wanted)
        commits = set(list(dict.fromkeys(one.commit for one in every))[:_COMMITS_READ])
        changes = {f"{one.commit} {one.path}": one for one in every if one.commit in commits}
        key, is_whole = (str(self._subject.tree.root), self._topic), self._commits.whole.is_complete
        known: dict[str, list[str]] = (cache.load(_SHELF, key) or {}) if changes else {}
        if unread := [change for name, change in changes.items() if name not in known]:
            is_whole &= self._read_into(known, unread)
            if is_whole:
                cache.save(_SHELF, key, {name: known.get(name, []) for name in changes})
        self._history.note_gaps(is_whole)
        return [(change, known.get(name, [])) for name, change in changes.items()]

    def _read_into(self, known: dict[str, list[str]], changes: list[Change]) -> bool:
        """Whether git could give them all. It skips the rest of each commit only if it is told the very paths."""
        options = ("--stdin", "--format=%x00%H", "-U0", "-r", "--no-renames", "--no-prefix", "--diff-filter=MD")
        paths, is_whole = sorted({change.path for change in changes}), True
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            some = set(paths[start : start + _PATHS_AT_ONCE])
            commits = git.join_lines(dict.fromkeys(change.commit for change in changes if change.path in some))
            pathspecs = (f":(literal){path}" for path in sorted(some))
            root = self._subject.tree.root
            output, is_read = git.attempt(root, "diff-tree", *options, "--", *pathspecs, stdin=commits)
            is_whole &= is_read
            for diff in output.decode(errors="replace").split("\0")[1:]:
                commit, parts = diff.partition("\n")[0], _FILE.split(diff)[1:]
                for path, new_path, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                    removed, added = ({line[1:] for line in hunks.split("\n") if line[:1] == sign} for sign in "-+")
                    known[f"{commit} {path}"] = self._lost(path, removed, added, new_path == "/dev/null")
        return is_whole

    def _lost(self, path: str, removed: set[str], added: set[str], is_deleted: bool) -> list[str]:
        """A file that is a task has its name in its path."""
        had = self._read(path, [*removed, *([re.sub(r"[/.]", " ", path)] if is_deleted else [])])
        return sorted(had - self._read(path, added)) if had else []


def since_memory_began(subject: Subject) -> Log:
    """An earlier commit broke no entry."""
    paths = (path for file in subject.memory.files for path in (file.path, *file.aliases))
    names = {"AGENTS.md", "CLAUDE.md", *(path.rpartition("/")[2] for path in paths)}
    return subject.derived(CommitLog).whole.after_first(names)
