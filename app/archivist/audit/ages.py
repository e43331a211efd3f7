"""The history of one file: when each line was last changed, and what the file was called."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from archivist.audit.tree import Tree
from archivist.base import cache, git
from archivist.base.encoding import decode, split_lines, strip_ending
from archivist.base.errors import ArchivistError
from archivist.compare.diff import replacements
from archivist.review.draft import digest

_HUNK = re.compile(r"([0-9a-f]{40,64}) \d+ (\d+) (\d+)")


class Origin(NamedTuple):
    """The commit that last changed a line."""

    commit: str
    date: str  # Empty where a shallow clone's history ends, since the line may be older.
    path: str  # What its file was called then.


def line_ages(tree: Tree, path: str) -> dict[int, str]:
    """Line number to ISO date. A line is absent if it is not committed, or the clone lacks the history to date it."""
    return {number: origin.date for number, origin in line_origins(tree, path).items() if origin.date}


def line_origins(tree: Tree, path: str) -> dict[int, Origin]:
    """By line number, for the committed lines of the file as `tree` has it."""
    text = tree.read_text(path) if tree.head else None
    if text is None:
        return {}
    blamed = _kept(tree, "ages", path, _blame)
    origins: list[Origin | None] = [origin and Origin(*origin) for origin in blamed["origins"]]
    # The commit is blamed and that is carried over, since blaming the file on disk would need the repo's filters.
    if origins and blamed["digest"] != digest(text):
        old, new = (list(map(strip_ending, lines)) for lines in (_committed_lines(tree, path), split_lines(text)))
        for change in reversed(replacements(old, new)):
            origins[change.start : change.end] = [None] * (change.new_end - change.new_start)
    return {number: origin for number, origin in enumerate(origins, 1) if origin}


def origins_at(tree: Tree, commit: str, path: str) -> dict[int, Origin]:
    """By line number, for the file as that commit had it."""
    output, _ = git.attempt(tree.root, "blame", "--incremental", commit, "--", path)
    return _read_blame(output.decode(errors="replace"), tree.cut_off)


def former_names(tree: Tree, path: str) -> set[str]:
    """Each name that a file has had, as far as git can follow it."""
    return set(_kept(tree, "former-names", path, _follow)) if tree.head else set()


def _kept(tree: Tree, shelf: str, path: str, ask: Callable[[Tree, str], tuple[Any, bool]]) -> Any:
    """What git says of a file's history holds until a commit changes that file. `ask` says if its answer is whole."""
    key = (str(tree.root), path, *sorted(tree.cut_off))
    known_head, answer = cache.load(shelf, key) or ("", None)
    is_whole = bool(known_head) and tree.is_untouched_since(known_head, path)
    if not is_whole:
        answer, is_whole = ask(tree, path)
    if is_whole and known_head != tree.head:
        cache.save(shelf, key, (tree.head, answer))
    return answer


def _follow(tree: Tree, path: str) -> tuple[list[str], bool]:
    listing = ("log", "--follow", "-z", "--name-only", "--format=", tree.head or "")
    output, is_complete = git.attempt(tree.root, *listing, "--", f":(literal){path}")
    return sorted(set(git.split_paths(output))), is_complete


def _blame(tree: Tree, path: str) -> tuple[dict[str, object], bool]:
    output, is_complete = git.attempt(tree.root, "blame", "--incremental", tree.head or "", "--", path)
    blamed = _read_blame(output.decode(errors="replace"), tree.cut_off)
    lines = _committed_lines(tree, path) if blamed else []
    origins, number = [], 1
    for line in lines:
        origins.append(blamed.get(number))
        number += line.endswith("\n")  # To git, a lone CR ends no line.
    return {"origins": origins, "digest": digest("".join(lines))}, is_complete


def _committed_lines(tree: Tree, path: str) -> list[str]:
    with suppress(ArchivistError):
        return split_lines(decode(git.run(tree.root, "cat-file", "blob", f"{tree.head}:{path}"), path)[0])
    return []


def _read_blame(output: str, cut_off: frozenset[str]) -> dict[int, Origin]:
    origins: dict[int, Origin] = {}
    dates: dict[str, str] = {}
    commit, seconds, lines = "", "", range(0)
    for line in output.split("\n"):
        field, _, value = line.partition(" ")
        if hunk := _HUNK.fullmatch(line):
            commit, lines = hunk[1], range(int(hunk[2]), int(hunk[2]) + int(hunk[3]))
        elif field == "author-time":
            seconds = value
        elif field == "author-tz" and commit not in cut_off:
            dates[commit] = _local_date(seconds, value)
        elif field == "filename":  # It ends each hunk.
            origins |= dict.fromkeys(lines, Origin(commit, dates.get(commit, ""), value))
    return origins


def _local_date(seconds: str, zone: str) -> str:
    """The day on the author's own clock, as `git log` shows it."""
    try:
        offset = timedelta(hours=int(zone[:-2]), minutes=int(zone[0] + zone[-2:]))
        return (datetime.fromtimestamp(int(seconds), UTC) + offset).date().isoformat()
    except (ValueError, OverflowError, OSError, IndexError):
        return ""
