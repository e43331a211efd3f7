"""Whether an entry stood at a commit. One that a later change made untrue is stale, and the rest is a guess.

`stood_before` asks only whether the file had some words, such as a path. `was_said_before` asks about one mention:
whether its own statement stood, so that an account written after the change does not pass for a stale order.
"""

import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import product

from archivist.audit.ages import Origin, former_names, line_origins, origins_at
from archivist.audit.finding import Cause
from archivist.audit.subject import Subject
from archivist.base import git
from archivist.base.encoding import decode, split_lines
from archivist.base.errors import ArchivistError
from archivist.compare.diff import split_words
from archivist.compare.secrets import mask

CAUSE_FORMAT = "%H %as %s"  # For `git log --format`.
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md")  # Text often moves from one to the other, while both stay.
_NEAR_WORDS = 6
_ALIKE = 0.7
_BREAK = re.compile(r"\n\s*(?:[-*+|#]|\d+[.)] |\n)|[.!?]\s|[。！？]")  # Between items, paragraphs or sentences.


def read_cause(line: str) -> Cause:
    """From a line in `CAUSE_FORMAT`."""
    commit, date, subject = [*line.split(" ", 2), "", ""][:3]
    return Cause(commit, date, mask(subject)[:200])


class Witness:
    """Get it with `subject.derived(Witness)`. Ask only about what is missing, since each answer may run git."""

    def __init__(self, subject: Subject) -> None:
        self._memory, self._tree = subject.memory, subject.tree
        self._origins: dict[str, dict[int, Origin]] = {}
        self._earlier_origins: dict[tuple[str, str], dict[str, Origin]] = {}
        self._former: dict[str, set[str]] = {}
        self._texts: dict[tuple[str, str], str] = {}

    def since(self, path: str, line: int) -> Origin | None:
        """The commit since which a line has stood as it is. None if it is not committed."""
        if path not in self._origins:
            self._origins[path] = line_origins(self._tree, path)
        origin, file = self._origins[path].get(line), self._memory.file(path)
        if not (file and file.pointed_from and self._tree.head) or (origin and not origin.date):
            return origin
        # A line that moved to a document is as old as it was in the file that it left.
        before, text = f"{origin.commit}^" if origin else self._tree.head, "".join(file.document.lines[line - 1 : line])
        earlier = (self._origins_at(before, source).get(text.strip()) for source in file.pointed_from)
        return next(filter(None, earlier), origin)

    def _origins_at(self, commit: str, path: str) -> dict[str, Origin]:
        """By the text of each line that the file had then."""
        if (commit, path) not in self._earlier_origins:
            self._read([(commit, path)])
            lines = split_lines(self._texts[commit, path])
            origins = origins_at(self._tree, commit, path) if lines else {}
            found = {line.strip(): origins[number] for number, line in enumerate(lines, 1) if number in origins}
            self._earlier_origins[commit, path] = found
        return self._earlier_origins[commit, path]

    def just_before(self, cause: Cause) -> str:
        """The last commit that lacks a change, as git names it."""
        return f"{cause.commit}^" if cause.commit else self._tree.head or ""

    def stood_before(self, cause: Cause, path: str, words: str) -> bool:
        """Whether a memory file had these words when the change came."""
        return self.stood_at(self.just_before(cause), path, words)

    def stood_at(self, commit: str, path: str, words: str) -> bool:
        """Whether it had them at a commit, under the name that it had then.

        Give the words that make the claim, such as a path, so that rewording the rest of the entry changes nothing.
        """
        end = "" if words.endswith("/") else "(?![A-Za-z0-9_-])"
        mention = re.compile(rf"(?<![A-Za-z0-9_/.-]){re.escape(words)}{end}")
        if any(map(mention.search, self.texts_at(commit, path))):
            return True
        if self._texts[commit, path]:
            return False
        former = self._former_names(path)
        self._read(product([commit], former))
        return any(mention.search(self._texts[commit, name]) for name in former)

    def was_said_before(self, cause: Cause, path: str, line: int, words: str) -> bool:
        """Whether a line's mention of these words stood when the change came, as it is or lightly edited.

        If not, its author knew of the change: give at most a hint, and no fix.
        """
        file = self._memory.file(path)
        lines = file.document.lines if file else ()
        text, start = "\n".join(one.rstrip() for one in lines), sum(len(one.rstrip()) + 1 for one in lines[: line - 1])
        mention = re.compile(
            rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9]_){re.escape(words)}" if words[:1].isalnum() else re.escape(words)
        )
        if found := mention.search(text, start):
            now = _words_around(found)
            olds = (one for old in self.texts_at(self.just_before(cause), path) for one in mention.finditer(old))
            if any(SequenceMatcher(None, _words_around(one), now).ratio() >= _ALIKE for one in olds):
                return True
        # The file had another name, or the line came from a branch that lacked the change.
        origin = self.since(path, line)
        return origin is not None and not git.is_ancestor(self._tree.root, cause.commit, origin.commit)

    def read_ahead(self, commits: Mapping[str, Iterable[str]]) -> None:
        """Fetch memory files, each at its own commits, with one call to git."""
        self._read(version for path, its in commits.items() for version in product(its, self.names(path)))

    def texts_at(self, commit: str, path: str) -> list[str]:
        """A memory file as a commit had it, under each of its `names`."""
        self.read_ahead({path: [commit]})
        return [self._texts[commit, name] for name in self.names(path)]

    def names(self, path: str) -> set[str]:
        """The paths at which a memory file's text may have stood."""
        file, (folder, name) = self._memory.file(path), posixpath.split(path)
        twins = (posixpath.join(folder, other) for other in _USUAL_NAMES if name in _USUAL_NAMES)
        sources = (name for source in (file.pointed_from if file else ()) for name in self.names(source))
        return {path, *(file.aliases if file else ()), *twins, *sources}

    def _read(self, versions: Iterable[tuple[str, str]]) -> None:
        wanted = [version for version in versions if version not in self._texts]
        self._texts |= dict.fromkeys(wanted, "")
        for (commit, name), data in git.read_versions(self._tree.root, wanted).items():
            with suppress(ArchivistError):
                self._texts[commit, name] = decode(data, name)[0]

    def _former_names(self, path: str) -> set[str]:
        if path not in self._former:
            self._former[path] = former_names(self._tree, path)
        return self._former[path]


def _words_around(found: re.Match[str]) -> list[str]:
    """Those of its sentence that are nearest, however the lines are wrapped. The mention itself counts as one."""
    before = _BREAK.split(found.string[max(found.start() - 200, 0) : found.start()])[-1]
    after = _BREAK.split(found.string[found.end() : found.end() + 200])[0]
    return [*split_words(before)[-_NEAR_WORDS:], "", *split_words(after)[:_NEAR_WORDS]]
