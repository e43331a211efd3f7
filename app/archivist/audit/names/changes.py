"""What a change did to each line of code that had a name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from archivist.audit.names.code import Finder, is_about_tests, whole, without_comments
from archivist.audit.names.definitions import body_words, declares, is_local, is_made_an_option
from archivist.audit.names.history import Loss
from archivist.audit.names.search import CodeSearch
from archivist.audit.paths.renames import renames_in, uncommitted_renames
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import git
from archivist.compare.diff import replacements

_MOST_LINES = 20  # Of one file.
_NEAR_LINES = 20
_WIDEST = 400
_MATCHING_STEPS = 20_000  # So few that a long file is first cut at the lines that it has only once.
_ALIKE = 0.7
_KEPT_BODY = 0.4
_NEGATIONS = {"no", "not", "non", "disable", "disabled", "skip", "without", "off", "deny", "exclude", "hide"}
_UNITS = {
    "ms",
    "millis",
    "milliseconds",
    "secs",
    "seconds",
    "mins",
    "minutes",
    "hours",
    "days",
    "bytes",
    "kb",
    "mb",
    "gb",
}


@dataclass(frozen=True)
class LostLine:
    path: str
    old: str
    is_local: bool = False  # It declares something that no other file could use.
    is_option: bool = False  # A library makes a flag of what it declares.
    new: str = ""  # The same line with another name in that place, if the change has one.
    number: int = 0  # Of `new`.
    successor: str = ""
    is_in_place: bool = False  # No line came or went beside it.


def lost_lines(subject: Subject, name: str, loss: Loss) -> list[LostLine]:
    tree, search, commit = subject.tree, subject.derived(CodeSearch), loss.cause.commit
    moves = (renames_in(tree, commit) if commit else uncommitted_renames(tree, search.committed)).found
    olds = git.read_blobs(tree.root, [subject.derived(Witness).just_before(loss.cause)], loss.paths)
    news = git.read_blobs(tree.root, [commit], [moves.get(path, path) for path in loss.paths])
    lines: list[LostLine] = []
    for (_, path), old in olds.items():
        moved = moves.get(path, path)
        on_disk = b"" if tree.commit else (tree.read_text(moved) or "").encode(errors="replace")
        new = news.get((commit, moved), b"") if commit else on_disk
        is_kept = any(map(Finder([name]).names_in, (new, on_disk)))
        if is_kept and is_about_tests(path):
            continue
        # Generated code may have been taken out of git, and a file may have grown too large to be searched.
        if is_kept or _may_be_built(name, old, new):
            return []
        lines += _compare(name, path, _lines(old), _lines(new))
    return lines


def _may_be_built(name: str, old: bytes, new: bytes) -> bool:
    """Whether the change gave a variable's first word to a library, which puts it before each setting's name."""
    prefix = re.compile(rb"[\"']%b_?[\"']" % re.escape(name.partition("_")[0].encode()))
    return name.isupper() and "_" in name and bool(prefix.search(new)) and not prefix.search(old)


def successor_of(name: str, lines: list[LostLine]) -> str:
    """The name that took its place on most lines, if next to none has another.

    On one line nothing else may have changed, unless there are several and the two names share a word.
    """
    votes = Counter(line.successor for line in lines if line.successor)
    heir, count = votes.most_common(1)[0] if votes else ("", 0)
    exact = [one for one in lines if heir and whole(name).sub(heir, one.old).split() == one.new.split()]
    is_shown = (exact or words_of(name) & words_of(heir)) if count > 1 else exact and exact[0].is_in_place
    return heir if is_shown and count >= 0.8 * votes.total() and count >= 0.5 * len(lines) else ""


def _lines(data: bytes) -> list[str]:
    return [line.rstrip() for line in without_comments(data).decode(errors="replace").split("\n")]


def _compare(name: str, path: str, old: list[str], new: list[str]) -> Iterator[LostLine]:
    pieces = _pieces_like(name)
    known = set(pieces.findall("\n".join(old)))
    room = _MOST_LINES
    for part in replacements([line.strip() for line in old], [line.strip() for line in new], _MATCHING_STEPS):
        for index in range(part.start, part.end):
            if room and whole(name).search(line := old[index]):
                room -= 1
                place = part.new_start + index - part.start
                near = range(max(part.new_start, place - _NEAR_LINES), min(part.new_end, place + _NEAR_LINES))
                words = pieces.findall(line[:_WIDEST])
                rivals = [(*_in_its_place(name, words, pieces.findall(new[at][:_WIDEST])), at) for at in near]
                likeness, word, at = max(rivals, key=lambda one: (one[0], -abs(one[2] - place)), default=(0, "", 0))
                # A name that the file had before is a neighbour, which only moved up into the gap.
                is_heir = likeness >= _ALIKE and word and word not in known and _may_mean_the_same(name, word)
                if is_heir and declares(name, path, line):  # Another thing may have been written in its place.
                    body = body_words(old, index)
                    is_heir = len(body & body_words(new, at)) >= len(body) * _KEPT_BODY
                is_in_place = part.end - part.start == part.new_end - part.new_start and at == place
                heir = (new[at], at + 1, word, is_in_place) if is_heir else ()
                is_inner = is_local(old, index) and declares(name, path, line)
                yield LostLine(path, line, is_inner, is_made_an_option(old, index), *heir)


def _may_mean_the_same(name: str, other: str) -> bool:
    """Not if it says the opposite, or counts in another unit: the entry's own words would then be wrong."""
    old, new = words_of(name), words_of(other)
    is_opposite = old & new and bool(old & _NEGATIONS) != bool(new & _NEGATIONS)
    return not is_opposite and not (old & _UNITS and new & _UNITS and old & _UNITS != new & _UNITS)


def words_of(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def _pieces_like(name: str) -> re.Pattern[str]:
    """Splits a line into words and signs, such that this name and others of its shape are one word each."""
    if name.startswith("/"):
        return re.compile(r"(?:/[\w-]++)++|\w+|\S")
    if name.startswith("@"):
        return re.compile(r"@[\w-]+/[\w-]+|\w+|\S" if "/" in name else r"@[\w-]+|\w+|\S")
    if name.startswith("-"):
        return re.compile(r"[\w-]+|\S")
    return re.compile(r"\w++(?:-\w++)*+|\S" if "-" in name else r"\w+|\S")


def _in_its_place(name: str, old: list[str], new: list[str]) -> tuple[float, str]:
    """How alike two lines are but for the name, and the word that the new one has where the name stood."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "replace" and old[start:end] == [name] and new_end - new_start == 1:
            word = new[new_start]
            renamed = [word if piece == name else piece for piece in old]
            has_shape = len(word) > 2 and (word[0] == name[0] or (word[0] + name[0]).isidentifier())
            return (SequenceMatcher(None, renamed, new, autojunk=False).ratio(), word) if has_shape else (0, "")
    return 0, ""
