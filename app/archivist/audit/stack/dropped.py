"""The change that dropped a tool or library, and what it put in its place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from archivist.audit.manifests.declared import DECLARING_FILES, declared_in, may_declare, words_for
from archivist.audit.manifests.formats import is_around, is_within
from archivist.audit.manifests.history import Edit
from archivist.audit.manifests.index import is_sample
from archivist.audit.manifests.losses import Losses, matching
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.tools import rivals_of
from archivist.audit.manifests.usage import NOT_CODE, Usage
from archivist.audit.subject import Subject
from archivist.base import git


@dataclass(frozen=True)
class Drop:
    name: str  # As it was declared.
    edit: Edit
    scope: str  # The folder in which nothing declares it any more.


class Drops:
    """Get it with `subject.derived(Drops)`."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._usage = subject, subject.derived(Usage)
        self._drops: dict[tuple[str, str], Drop | None] = {}
        self._heirs: dict[Drop, str | None] = {}

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self._subject, "dependencies", matching(DECLARING_FILES).search, may_declare)

    @cached_property
    def candidates(self) -> frozenset[str]:
        return frozenset(self._names)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """Each word that may mean something that a manifest lost. Most of them were never a dependency."""
        found = defaultdict(list)
        for lost in self._losses.words:
            for word in words_for(lost):
                found[word].append(lost)
        return found

    def of(self, word: str, folder: str) -> Drop | None:
        """For a word in the memory of a folder."""
        if (word, folder) not in self._drops:
            is_gone = word in self.candidates and not self._usage.is_installed(word, folder)
            self._drops[word, folder] = next(self._search(word, folder), None) if is_gone else None
        return self._drops[word, folder]

    def _search(self, word: str, folder: str) -> Iterator[Drop]:
        for name in self._names[word]:
            for edit in self._losses.edits(
                [name], lambda path: is_around(path, folder) and not is_sample(path.removeprefix(folder))
            ):
                before, after = (declared_in(edit.path, text) for text in (edit.before, edit.after))
                # What a package dropped is gone for its own memory, whatever its siblings use.
                scope = folder if is_within(edit.path, folder) else ""
                is_dropped = name in (before or ()) and after is not None and name not in after
                if is_dropped and not self._usage.is_installed(word, scope):
                    yield Drop(name, edit, scope)

    def heir(self, drop: Drop) -> str | None:
        """The one that the same edit declared, if it is known to do the same job or took the old one's lines."""
        if drop not in self._heirs:
            before, after = (declared_in(drop.edit.path, text) or () for text in (drop.edit.before, drop.edit.after))
            arrived = [name for name in sorted({*after} - {*before}) if self._usage.is_installed(name, drop.scope)]
            hunks = self._hunks(drop) if arrived else []
            rivals = {rival for word in words_for(drop.name) for rival in rivals_of(word)}
            likely = [name for name in arrived if rivals & {*words_for(name)} or _is_swapped(hunks, drop.name, name)]
            self._heirs[drop] = likely[0] if len(likely) == 1 else None
        return self._heirs[drop]

    def _hunks(self, drop: Drop) -> list[str]:
        """Outside the manifests, where any two names look alike."""
        if not (commit := drop.edit.cause.commit):
            return []
        skipped = [*(f":!*{suffix}" for suffix in NOT_CODE), *(f":(glob,exclude)**/{glob}" for glob in DECLARING_FILES)]
        options = ("-p", "-U0", "--no-color", f"-S{drop.name}", f"{commit}^", commit)
        output, _ = git.attempt(self._subject.tree.root, "diff-tree", *options, "--", *skipped)
        return re.split(r"^@@.*\n", canonical(output.decode(errors="replace")), flags=re.M)


def _is_swapped(hunks: list[str], old: str, new: str) -> bool:
    """Whether some line changed in just that. Not a bare import, since any other may come to stand there."""
    mention = re.compile(rf"(?<![\w-]){re.escape(old)}(?![\w-])")
    for hunk in hunks:
        lines = hunk.split("\n")
        added = {line[1:].strip() for line in lines if line.startswith("+")}
        for line in (line[1:].strip() for line in lines if line.startswith("-") and mention.search(line)):
            rest = set(re.findall(r"\w+", mention.sub("", line))) - {"import", "require", "use", "using"}
            if rest and mention.sub(lambda _: new, line) in added:
                return True
    return False
