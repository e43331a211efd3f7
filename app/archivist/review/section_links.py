"""Keeping links, anchors, imports and references true when whole runs of lines change files."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from archivist.base.encoding import strip_ending
from archivist.memory.code_text import without_code
from archivist.memory.document import Document, EntryKind, Heading
from archivist.memory.imports import find_imports
from archivist.memory.links import LinkKind, split_target, targets_in
from archivist.review.entry_links import Change, Route, changed

_GIVEN_ID = re.compile(r"""<[A-Za-z][^<>]*?\s(?:id|name)=["']([^"'<>]+)["']""")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]+)\]:")
_LABEL = re.compile(r"\[([^\[\]]+)\](?!\()")

Anchor = tuple[str, str]  # A file, and a fragment without its `#`.


def slugs(titles: Iterable[str]) -> list[str]:
    """The anchors of a file's headings, as GitHub makes them."""
    seen, found = Counter[str](), []
    for title in titles:
        plain = re.sub(r"\]\([^()]*\)|<[^<>]*>", "", title[:500])
        slug = re.sub(r"[^\w -]", "", plain.lower()).replace(" ", "-")
        found.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


@lru_cache(maxsize=32)
def anchors_of(document: Document) -> dict[Heading, str]:
    return dict(zip(document.headings, slugs(heading.title for heading in document.headings), strict=True))


def given_ids(document: Document) -> Iterator[tuple[int, str]]:
    """The anchors that HTML makes, each with its line."""
    for number, line in enumerate(document.lines, 1):
        yield from ((number, name) for name in (_GIVEN_ID.findall(line) if "<" in line else ()))


@dataclass
class Relinker:
    root: Path
    homes: Mapping[Anchor, list[Anchor]]  # Where each anchor of a changed file is afterwards, the best first.
    _lines: dict[tuple[Document, str], list[str]] = field(default_factory=dict)

    def lines(self, document: Document, path: str) -> list[str]:
        """Each of the document's lines, without its ending, as it must read in the file `path`."""
        if (document, path) not in self._lines:
            self._lines[document, path] = self._relinked(document, Route(self.root, document, path))
        return self._lines[document, path]

    def _relinked(self, document: Document, route: Route) -> list[str]:
        lines = [strip_ending(line) for line in document.lines]
        starts = [0, *accumulate(len(line) + 1 for line in lines)]
        changes = defaultdict[int, list[Change]](list)
        for offset, kind, written in targets_in("\n".join(lines)):
            number = bisect_right(starts, offset)
            if kind is not LinkKind.WIKI and "\n" not in written and _is_prose(document, number):
                column = offset - starts[number - 1]
                changes[number].append((column, column + len(written), self._target(route, kind, written)))
        for found in find_imports(document) if route.path != document.path else ():
            changes[found.line] += route.imports(lines[found.line - 1], [found.path])
        return [changed(line, changes.get(number, ())) for number, line in enumerate(lines, 1)]

    def _target(self, route: Route, kind: LinkKind, written: str) -> str:
        suffix = split_target(written)[1]
        file = route.file_of(kind, written) if suffix.startswith("#") else ""
        name = unquote(suffix[1:])
        homes = self.homes.get((file, name)) or self.homes.get((file, name.lower()))
        if homes:
            path, slug = next((home for home in homes if home[0] == route.path), homes[0])
            fragment = suffix if slug in (name, name.lower()) else f"#{slug}"
            if path == route.path and (written.startswith("#") or path != file):
                return fragment
            if (path, fragment) != (file, suffix):
                return route.spelled(kind, fragment, path)
        return written if route.path == route.source.path else route.target(kind, written)


def _is_prose(document: Document, number: int) -> bool:
    entry = document.entry_at(number)
    return number > document.front_matter_lines and not (entry and entry.kind is EntryKind.CODE)


# Reference links and footnotes, whose definitions may stand anywhere in the file.


@lru_cache(maxsize=32)
def definitions_in(document: Document) -> dict[str, tuple[int, int]]:
    """The first and last line of each label's definition. Of two, the first counts."""
    found: dict[str, tuple[int, int]] = {}
    for number, line in enumerate(document.lines, 1):
        if (start := _DEFINITION.match(line)) and _is_prose(document, number):
            if start[1].startswith("^"):
                found.setdefault(_folded(start[1]), (number, _footnote_end(document, number)))
            elif not document.entry_at(number):
                found.setdefault(_folded(start[1]), (number, number + (not line[start.end() :].strip())))
    return found


def _footnote_end(document: Document, first: int) -> int:
    entry, last = document.entry_at(first), first
    for number in range(first + 1, len(document.lines) + 1):
        line = document.lines[number - 1]
        if line.startswith(("    ", "\t")) or (entry and number <= entry.end_line and not _DEFINITION.match(line)):
            last = number
        elif line.strip():
            break
    return last


def labels_used(document: Document, numbers: Iterable[int]) -> list[str]:
    """Those that the document defines, and these lines of it use. A footnote can use more."""
    defined = definitions_in(document)
    if not defined:
        return []
    prose = without_code("\n".join(map(strip_ending, document.lines)), lambda _: True).split("\n")
    waiting, used = [number for number in numbers if _is_prose(document, number)], dict[str, None]()
    for number in waiting:
        line = prose[number - 1]
        for label in map(_folded, _LABEL.findall(line, start.end() if (start := _DEFINITION.match(line)) else 0)):
            if label in defined and label not in used:
                used[label] = None
                waiting += range(defined[label][0], defined[label][1] + 1)
    return list(used)


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())
