"""Whether a file is reviewed memory, existing or not.

The names, settings and imports are those of `memory.discovery`. But this runs before an agent's every edit, in a repo
of any size, so it searches only part of the tree, and asks git nothing, unless the file may be an agents' document.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from archivist.base import limits
from archivist.base.config import glob_matcher, load_settings
from archivist.base.encoding import decode, read_bytes, split_lines
from archivist.base.errors import ArchivistError
from archivist.memory.fences import outside_fences
from archivist.memory.imports import CODE_SPAN, imports_on, places_of
from archivist.memory.kinds import (
    AGENT_FOLDERS,
    INSTRUCTION_KINDS,
    SKIPPED_FOLDERS,
    WORKING_NOTES,
    FileKind,
    is_writable_kind,
    kind_of,
    may_be_document,
)

_REVIEWED = (*INSTRUCTION_KINDS, FileKind.MEMORY)
_MOST_NAMES = 1000  # How much of the tree is searched for importers, beyond the folders above the file.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)

Matcher = Callable[[str], bool]


def first_reviewed(root: Path, paths: list[str]) -> str | None:
    candidates = {}
    for path in paths:
        real = _inside(root, os.path.realpath(path))
        if real and is_writable_kind(real) and kind_of(real) not in WORKING_NOTES and not _is_skipped(real):
            candidates[real] = _inside(root, os.path.abspath(path)) or real
    if not candidates:
        return None
    included, excluded = _matchers(root)
    candidates = {real: named for real, named in candidates.items() if not excluded(real)}
    for real, named in candidates.items():
        if kind_of(real) in _REVIEWED or kind_of(named) in _REVIEWED or included(real):
            return real
    if documents := [*filter(may_be_document, candidates)]:
        from archivist.memory.discovery import discover  # Late, since few edits are to such a folder.

        for real in filter(discover(root, with_on_demand=False).file, documents):
            return real
    reached = _reached(root, list(candidates), excluded) if candidates else ()
    return next((real for real in reached if real in candidates), None)


def _inside(root: Path, path: str) -> str | None:
    """`path` from the root with `/`, or None if it lies outside. No symlink is followed."""
    return Path(path).relative_to(root).as_posix() if Path(path).is_relative_to(root) else None


def _is_skipped(path: str) -> bool:
    return not SKIPPED_FOLDERS.isdisjoint(path.split("/")[:-1])


def _matchers(root: Path) -> tuple[Matcher, Matcher]:
    """`memory.include` and `memory.exclude`."""
    try:
        settings = load_settings(root)
        return glob_matcher(settings.include), glob_matcher(settings.exclude)
    except ArchivistError:
        return glob_matcher(()), glob_matcher(())  # As in discovery, the defaults then hold.


def _reached(root: Path, targets: list[str], excluded: Matcher) -> Iterator[str]:
    """The real files behind the repo's reviewed files, and behind all that those import."""
    queue = deque((name, 0) for name in _reviewed_names(root, targets))
    seen, room = set[str](), limits.IMPORTED_FILES
    while queue:
        name, depth = queue.popleft()
        real = _inside(root, os.path.realpath(os.path.join(root, name)))
        if name in seen or not real or excluded(name):
            continue
        seen.add(name)
        yield real
        if depth < limits.IMPORT_DEPTH and (depth or kind_of(name) in INSTRUCTION_KINDS):
            imported = [path for path in _imports(root, name, real) if path not in seen][:room]
            room -= len(imported)
            queue.extend((path, depth + 1) for path in imported)


def _reviewed_names(root: Path, targets: list[str]) -> Iterator[str]:
    """Breadth first, but always through the folders above a target and the agents' own folders there."""
    above = {"", *(target[: index + 1] for target in targets for index, mark in enumerate(target) if mark == "/")}
    near, far, room = deque(sorted(above)), deque[str](), _MOST_NAMES
    while near or (far and room > 0):
        is_near = bool(near)
        folder = (near or far).popleft()
        try:
            children = list(os.scandir(os.path.join(root, folder)))
        except OSError:
            continue
        room -= len(children) + 5
        for child in children:
            path = folder + child.name
            is_folder = os.path.isdir(child) if child.is_symlink() else child.is_dir()
            if not is_folder:
                if child.name.lower().endswith((".md", ".mdc", ".txt", "rules")) and kind_of(path) in _REVIEWED:
                    yield path
            elif child.name not in SKIPPED_FOLDERS and f"{path}/" not in above:
                for_agents = not AGENT_FOLDERS.isdisjoint(path.split("/"))
                # Teams link a folder of rules to a shared one. No other link is followed.
                if not child.is_symlink() or (for_agents and _inside(root, os.path.realpath(child))):
                    (near if is_near and for_agents and room > 0 else far).append(f"{path}/")


def _imports(root: Path, name: str, real: str) -> Iterator[str]:
    try:
        text, _ = decode(read_bytes(root / real, real) or b"", real)
    except ArchivistError:
        return
    if "@" not in text:
        return
    prose = split_lines(_COMMENT.sub("`", CODE_SPAN.sub("`", "".join(outside_fences(split_lines(text))))))
    imports = (found for number, line in enumerate(prose, 1) for found in imports_on(line, number))
    for tried in places_of(imports, (real, name), kind_of(name)):
        yield from [path for path in tried if os.path.isfile(root / path)][:1]
