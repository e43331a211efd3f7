"""The entries that the changes since a commit can have broken."""

import re
from pathlib import Path

from archivist.audit.paths.reference import is_code
from archivist.audit.subject import Subject
from archivist.base import git
from archivist.base.errors import GitError
from archivist.compare.words import read_classes
from archivist.memory.kinds import MARKDOWN_SUFFIXES

_WORD = re.compile(r"[a-z]+|[0-9]+|[^\x00-\x7f]")
_REMOVED = re.compile(rb"^-.*", re.MULTILINE)


def touched_since(start: str, subject: Subject) -> Subject:
    """With only the entries that share a word with a removed line, or with the path of a changed file.

    That holds for code and documents. A manifest can refute any entry, as a lost package-lock.json does `npm ci`.
    """
    try:
        paths, removed = _changes(subject.tree.root, start)
    except GitError:  # As in a partial clone.
        return subject
    if not all(is_code(path) or path.endswith(MARKDOWN_SUFFIXES) for path in paths):
        return subject
    words = _words("\n".join((*removed, *paths))) - _words(read_classes()["grammar"])
    return subject.with_passages(one for one in subject.passages if not words.isdisjoint(_words(one.entry.text)))


def _changes(root: Path, start: str) -> tuple[list[str], list[str]]:
    """The paths that changed, and the lines that went."""
    counted = git.split_paths(git.run(root, "diff-index", "--no-renames", "--numstat", "-z", start, "--"))
    untracked = git.split_paths(git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))
    diff = git.run(root, "diff-index", "--no-renames", "--no-prefix", "-U0", start, "--")
    removed = [line.decode(errors="replace") for line in _REMOVED.findall(diff)]
    return [*(row.split("\t", 2)[-1] for row in counted), *untracked], removed


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
