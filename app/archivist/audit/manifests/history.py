"""The change after which a manifest or a file of settings no longer said something."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from archivist.audit.commit_log import Change, CommitLog, Log
from archivist.audit.excerpts import excerpt
from archivist.audit.finding import WORK_TREE, Cause, Excerpt
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.packages import canonical
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import git

_COMMITS_READ = 300
_QUESTIONS_ASKED = 48
LACKS_HISTORY = "This clone lacks some history, so a removed command or library or a changed value or count may pass."
NO_HISTORY = "Without git history, nothing shows which commands, libraries, values and counts were once right."


@dataclass(frozen=True)
class Edit:
    path: str
    cause: Cause
    before: str
    after: str  # Empty if the file was deleted.

    def may_move(self, word: str) -> bool:
        """Whether it changed a line that has the word, or the header of the table that such a line is in."""
        if word not in self.before:
            return False
        return list(_lines_with(word, self.before)) != list(_lines_with(word, self.after))


def _lines_with(word: str, text: str) -> Iterator[tuple[str, str]]:
    header = ""
    for line in text.split("\n"):
        header = line if line.startswith("[") else header
        if word in line:
            yield header, line


class ManifestHistory:
    """Get it with `subject.derived(ManifestHistory)`. Ask only about what is wrong now, since answers run git."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._tree = subject, subject.tree
        self._commits = subject.derived(CommitLog)
        self._searches: dict[tuple[str, str], Log] = {}
        self._questions: set[tuple[str, ...]] = set()
        self._texts: dict[tuple[str, str], str | None] = {}
        self._edits_by_path: dict[str, list[Edit]] = {}
        self._proofs: dict[tuple[Edit, str, str], Excerpt | None] = {}

    def ending(self, path: str, holds: Callable[[str], object], word: str = "") -> Edit | None:
        """The latest edit that took a file from a text of which something holds to one of which it does not.

        With `word`, only edits that bear on it are tried, which spares parsing every version.
        """
        edits = (edit for edit in self._edits_of(path) if not word or edit.may_move(word))
        return next((edit for edit in edits if holds(edit.before) and not holds(edit.after)), None)

    def ending_anywhere(self, file_name: str, word: str, holds: Callable[[str, str], object]) -> Edit | None:
        """The same, for any file of this name that lost a word. `holds` takes its path and its text."""
        uncommitted = [(WORK_TREE, path) for path in self._tree.committed if f"/{path}".endswith(f"/{file_name}")]
        edits = self.edits([*uncommitted, *self._search(file_name, word)])
        return next(
            (edit for edit in edits if holds(edit.path, edit.before) and not holds(edit.path, edit.after)), None
        )

    def proof(self, edit: Edit, old: str, new: str = "") -> Excerpt | None:
        """The lines with a name that an edit took out, and those with another that it put in."""
        if (edit, old, new) not in self._proofs:
            before, after = edit.before.splitlines(), edit.after.splitlines()
            removed, added = _only_in(before, after, old), _only_in(after, before, new or old)
            self._proofs[edit, old, new] = excerpt(self._tree.root, edit.path, removed, added) if removed else None
        return self._proofs[edit, old, new]

    def note_gaps(self, is_whole: bool) -> None:
        if self._tree.cut_off or not is_whole:
            self._subject.could_not_check(LACKS_HISTORY)

    def deletion(self, paths: Iterable[str]) -> Cause | None:
        """The latest change that deleted one of these files, which are all missing now."""
        paths = list(paths)
        if self._tree.head and self.had_any(self._tree.head, paths):
            return WORK_TREE
        return next((cause for cause, _ in self._log("D", *paths)), None)

    def had_any(self, commit: str, paths: list[str]) -> bool:
        self._read((commit, path) for path in paths)
        return any(self._texts[commit, path] is not None for path in paths)

    def text_at(self, commit: str, path: str) -> str:
        self._read([(commit, path)])
        return self._texts[commit, path] or ""

    def _edits_of(self, path: str) -> list[Edit]:
        if path not in self._edits_by_path:
            changes = [(WORK_TREE, path), *self._log("MD", path)]
            self._edits_by_path[path] = list(self.edits(changes))
        return self._edits_by_path[path]

    def edits(self, changes: list[tuple[Cause, str]]) -> Iterator[Edit]:
        if not self._tree.head:
            return
        just_before, manifests = self._subject.derived(Witness).just_before, self._subject.derived(Manifests)
        committed = ((cause.commit, path) for cause, path in changes if cause.commit)
        self._read([*committed, *((just_before(cause), path) for cause, path in changes)])
        for cause, path in changes:
            before = self._texts[just_before(cause), path]
            after = self._texts[cause.commit, path] if cause.commit else manifests.text(path)
            if before is None and cause.commit:
                self._subject.could_not_check(LACKS_HISTORY)
            elif before is not None and before != after:
                yield Edit(path, cause, before, after or "")

    def _read(self, versions: Iterable[tuple[str, str]]) -> None:
        wanted = [version for version in versions if version not in self._texts]
        blobs = git.read_versions(self._tree.root, wanted)
        # Each version is the text after one commit and before the next, and is kept once.
        texts = {data: data.decode("utf-8-sig", errors="replace") for data in set(blobs.values())}
        self._texts |= {name: texts[blobs[name]] if name in blobs else None for name in wanted}

    def _log(self, statuses: str, *paths: str) -> list[tuple[Cause, str]]:
        """Each commit that changed one of these files in such a way, with the file, latest first."""
        if not self._may_ask(statuses, *paths):
            return []
        log = self._commits.whole
        return self._with_causes(log, [change for change in log.touching(*paths) if change.status in statuses])

    def _search(self, file_name: str, word: str) -> list[tuple[Cause, str]]:
        """The same, for the changes to how often a file of this name has a word."""
        if not self._may_ask(file_name, word):
            return []
        if (file_name, word) not in self._searches:
            found = self._commits.search(("--diff-filter=MD", f"-S{word}"), [f":(glob)**/{file_name}"])
            self._searches[file_name, word] = found
        log = self._searches[file_name, word]
        return self._with_causes(log, log.changes())

    def _may_ask(self, *question: str) -> bool:
        could_not_check = self._subject.could_not_check
        if not self._tree.head:
            could_not_check(NO_HISTORY)
        elif question in self._questions or len(self._questions) < _QUESTIONS_ASKED:
            self._questions.add(question)
        else:
            could_not_check(f"The history of only {_QUESTIONS_ASKED} manifests was read.")
        return question in self._questions

    def _with_causes(self, log: Log, changes: list[Change]) -> list[tuple[Cause, str]]:
        self.note_gaps(log.is_complete)
        latest = changes[:_COMMITS_READ]
        causes = self._commits.causes(change.commit for change in latest)
        return [(cause, change.path) for cause, change in zip(causes, latest, strict=True)]


def _only_in(lines: list[str], others: list[str], name: str) -> list[str]:
    mention, shared = re.compile(rf"(?<![\w-]){re.escape(canonical(name))}(?![\w-])"), set(others)
    return [line for line in lines if line not in shared and mention.search(canonical(line))]
