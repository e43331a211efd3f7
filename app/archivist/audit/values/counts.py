"""Counts that can be made again: a file's lines, and what a folder holds."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from archivist.audit.manifests.formats import is_within
from archivist.audit.paths.extract import prose_references, references_in
from archivist.audit.paths.index import PathIndex, is_commonplace
from archivist.audit.paths.reference import Reference
from archivist.audit.subject import Subject
from archivist.audit.values.lines import Line, numbered_lines
from archivist.audit.values.words import words_of
from archivist.memory.kinds import folder_of

_COUNT = re.compile(
    r"(?P<rough>(?:~|≈|约|\b(?:about|around|roughly|approx\.?|approximately) ) ?)?(?<![\w.,:#/$–-])"
    r"(?P<number>\d{1,3}(?:,\d{3})+|\d{1,7}|\d{1,3}(?:\.\d)?[kK])(?P<plus>\+)?"
    r"(?:[ -]?(?P<lines>lines?(?: of code)?\b|LOC\b|行)"
    r"| ?(?P<things>个文件|(?<= )(?:[A-Za-z.-]+ ){0,2}?[A-Za-z]{2,}s\b)|(?P<bare>(?=\)| *\|)))",
    re.ASCII,
)
# A limit, a part or an earlier state is no count of the whole as it is.
_NOT_A_COUNT = re.compile(
    r"(?:[<>≤≥+→]=?|\b(?:under|below|over|above|than|within|exceed\w*|max\w*|min\w*|limit\w*|most|least|up to"
    r"|first|last|top|from(?: \S+(?: lines)? to)?|was|were|had|by|add\w*|remov\w+|sav\w+"
    r"|each|per|keep|target))\W{0,4}$",
    re.I,
)
_NOT_OF_THE_WHOLE = re.compile(r"\W{0,2}(?:max\w*|limit|each|per|or (?:less|fewer|more)|removed|added|changed)\b", re.I)
_AFTER_A_FOLDER = re.compile(r"/[`*]{0,3} \($")
_COLUMN = re.compile(r"\W*(?:(?P<lines>lines?(?: count)?|LOC|行数)|files|文件数)\W*", re.I)
_MOST_BETWEEN = 120
_MOST_CANDIDATES = 4


@dataclass(frozen=True, eq=False)
class Count:
    line: Line
    found: re.Match[str]
    places: tuple[str, ...]  # The files or folders that the path beside it could mean.

    @property
    def number(self) -> int:
        written = self.found["number"].replace(",", "").lower()
        return round(float(written[:-1]) * 1000) if written.endswith("k") else int(written)

    @property
    def is_of_lines(self) -> bool:
        return _is_of_lines(self.line, self.found)

    @property
    def noun(self) -> str:
        """Empty for a number in brackets, as in "`migrations/` (12)"."""
        return "lines" if self.is_of_lines else (self.found["things"] or "").replace("个文件", "files")

    @property
    def is_rough(self) -> bool:
        return bool(self.found["rough"] or self.found["plus"] or self.found["number"][-1] in "kK")

    def is_true(self, real: int) -> bool:
        if self.found["plus"]:
            return self.number <= real <= self.number * 1.5
        return abs(real - self.number) <= self.number * (0.15 if self.is_rough else 0.1 if self.is_of_lines else 0.05)

    def is_clearly_off(self, real: int) -> bool:
        if self.found["plus"] and real >= self.number:
            return False
        share = 0.3 if self.is_rough else 0.2
        return abs(real - self.number) >= max(self.number * share, 25 if self.is_of_lines else 2)


def counts_in(subject: Subject) -> Iterator[Count]:
    index, references = None, dict[object, dict[int, list[Reference]]]()
    for line in subject.derived(numbered_lines):
        for found in () if line.is_sample else _COUNT.finditer(line.text):
            if _NOT_A_COUNT.search(line.text[: found.start()][-30:]) or _NOT_OF_THE_WHOLE.match(line.text, found.end()):
                continue
            is_bare = found["bare"] is not None and not _COLUMN.fullmatch(line.column_head(found.start()))
            if is_bare and not _AFTER_A_FOLDER.search(line.text, 0, found.start()):
                continue
            if (owner := line.passage or line) not in references:
                references[owner] = _references_by_line(line)
            reference = _beside(line, found, references[owner].get(line.number, []))
            if reference:
                index = index or PathIndex(subject.tree.files)
                places = _places(index, line, reference.path, is_file=_is_of_lines(line, found))
                if places := tuple(place for place in places if _counts_its_content(found, place)):
                    yield Count(line, found, places)


def _is_of_lines(line: Line, found: re.Match[str]) -> bool:
    column = _COLUMN.fullmatch(line.column_head(found.start())) if found["bare"] is not None else None
    return bool(found["lines"] or (column and column["lines"]))


def _references_by_line(line: Line) -> dict[int, list[Reference]]:
    by_line: dict[int, list[Reference]] = {}
    for reference in references_in(line.passage) if line.passage else prose_references([(line.number, line.text)]):
        if not (reference.is_glob or reference.is_stem):
            by_line.setdefault(reference.line, []).append(reference)
    return by_line


def _beside(line: Line, found: re.Match[str], references: list[Reference]) -> Reference | None:
    """The path after "N files in", or else the last one before the count."""
    before, after = line.text[: found.start()][-_MOST_BETWEEN:], line.text[found.end() :]
    if leads_on := re.match(r" (?:in|under) \W?", after):
        return next((one for one in references if after.startswith(one.written, leads_on.end())), None)
    earlier = (one for one in references if one.written in before)
    return max(earlier, key=lambda one: (before.rfind(one.written) + len(one.written), len(one.written)), default=None)


def _counts_its_content(found: re.Match[str], path: str) -> bool:
    """A folder holds files, or the things that it is named for."""
    noun = words_of(found["things"] or "")[-1:]
    return not noun or noun[0] in ("file", "module", *words_of(path))


def _places(index: PathIndex, line: Line, path: str, is_file: bool) -> tuple[str, ...]:
    folder, pool = folder_of(line.path), index.files if is_file else index.folders
    for whole in (posixpath.join(folder, path), path):
        if whole in pool and "/" in path:
            return (whole,)
    # A diagram may start with the project's name.
    for end in (path, path.partition("/")[2] if line.is_code else ""):
        if end and (places := [one for one in index.ending_with(end) if one in pool and is_within(one, folder)]):
            return tuple(places) if len(places) <= _MOST_CANDIDATES else ()
    return ()


# The ways in which people count what a folder holds. Each takes the paths below it.


def _direct(paths: Collection[str]) -> list[str]:
    return [path for path in paths if "/" not in path]


def _less_boilerplate(paths: Collection[str]) -> list[str]:
    return [path for path in paths if not is_commonplace(posixpath.basename(path))]


def _of_main_type(paths: Collection[str]) -> int:
    """As in "70 Go files"."""
    return max(Counter(posixpath.splitext(path)[1] for path in paths).values(), default=0)


Measure = Callable[[Collection[str]], int]
FILE_MEASURES: tuple[Measure, ...] = (
    len,
    _of_main_type,
    lambda paths: len(_direct(paths)),
    lambda paths: len(_less_boilerplate(paths)),
    lambda paths: len(_less_boilerplate(_direct(paths))),
)
THING_MEASURES: tuple[Measure, ...] = (
    *FILE_MEASURES,
    lambda paths: len({path.partition("/")[0] for path in paths if "/" in path}),
)
