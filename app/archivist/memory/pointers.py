"""The Markdown files that a text points to, by a link or by a path."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from archivist.memory.document import Document
from archivist.memory.kinds import MARKDOWN_SUFFIXES, SKILL_FILE
from archivist.memory.links import body_links

# A bare path ends at a space. In backticks it may hold one.
_BARE = re.compile(r"(?:[\w.+~/-]|\\(?=[\w.]))++")
_SKILLS = "skills/"
_QUOTED = re.compile(r"`([^`\n]{1,300}+)`")


@dataclass(frozen=True, slots=True)
class Pointer:
    line: int
    places: tuple[str, ...]  # The paths that it may mean, the likeliest first. None leaves the repo.


@lru_cache(maxsize=256)
def pointers_in(document: Document, name: str) -> tuple[Pointer, ...]:
    """`name` is the one that the agent knows the file by, which may be a symlink's."""
    folders = dict.fromkeys((posixpath.dirname(document.path), posixpath.dirname(name), ""))
    found = [Pointer(link.line, _documents_at([link.path])) for link in body_links(document)]
    for line, written in _paths_in(document):
        places = (posixpath.normpath(posixpath.join(folder, written)) for folder in folders)
        found.append(Pointer(line, _documents_at(places)))
    hidden = {number for comment in document.comments for number in range(comment.line, comment.end_line + 1)}
    return tuple(sorted((one for one in found if one.places and one.line not in hidden), key=lambda one: one.line))


def _paths_in(document: Document) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(document.lines, 1):
        if any(mark in line.lower() for mark in (*MARKDOWN_SUFFIXES, _SKILLS)):
            for word in dict.fromkeys((*_BARE.findall(line), *_QUOTED.findall(line))):
                path = word.rstrip(".").replace("\\", "/")
                # One slash at the start stands for the root, or follows a variable that does. Two are a URL's.
                if _may_name_one(path) and not path.startswith(("//", "~")):
                    yield number, path.removeprefix("/")


def _documents_at(paths: Iterable[str]) -> tuple[str, ...]:
    """A skill is known by its folder. No other folder's name says what to read."""
    named = (path if _is_markdown(path) else f"{path}/{SKILL_FILE}" for path in paths if _may_name_one(path))
    return tuple(dict.fromkeys(path for path in named if not path.startswith(("../", "/"))))


def _may_name_one(path: str) -> bool:
    return _is_markdown(path) or _SKILLS in path


def _is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)
