"""Keeping an entry's links, images and imports true in another file."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from archivist.base.encoding import strip_ending
from archivist.memory.code_text import without_code
from archivist.memory.document import Document, Entry
from archivist.memory.imports import find_imports
from archivist.memory.kinds import source_at
from archivist.memory.links import BodyLink, LinkKind, meaning, relative_path, respelled, targets_in
from archivist.review.passages import with_nested

_LABEL_DEFINED = re.compile(r"\[([^\[\]]+)\]:\s*$")
_REFERENCE = re.compile(r"(?<![\w\]\\])\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\]|(?![(:]))")

Change = tuple[int, int, str]  # Start, end and new text.


@dataclass(frozen=True)
class Route:
    """Text of `source` on its way to the file `path`."""

    root: Path
    source: Document
    path: str

    def file_of(self, kind: LinkKind, written: str) -> str:
        """The file that a link in the source leads to. Nothing for any other target."""
        if written.startswith("#"):
            return self.source.path
        meant = meaning(kind, written)
        return meant and self._meant(meant, posixpath.normpath(meant))  # People often write from the root.

    def target(self, kind: LinkKind, written: str) -> str:
        file, meant = self.file_of(kind, written), meaning(kind, written)
        is_true = not file or (meant and _joined(_as_read(self.path), meant) == file)
        return written if is_true else self.spelled(kind, written, file)

    def spelled(self, kind: LinkKind, written: str, file: str) -> str:
        """A link to `file`, in the style of `written` and with its fragment."""
        return respelled(BodyLink(0, 0, kind, written, file), _as_read(self.path), file)

    def imports(self, text: str, paths: Iterable[str]) -> Iterator[Change]:
        for path in paths:
            target = self._meant(path)
            # `@alice` and `@types/node` name no file.
            is_file = path.startswith(("./", "../")) or (path[:1] not in "/~" and self._exists(target))
            if is_file and _joined(_as_read(self.path), path) != target:
                new = relative_path(_as_read(self.path), target)
                new = f"./{new}" if path.startswith("./") and not new.startswith("../") else new
                written = re.escape(path.replace(" ", "\\ "))
                for found in re.finditer(rf"(?<![^\s*])@({written})(?![\w/-]|\.\w)", _prose(text)):
                    yield *found.span(1), new.replace(" ", "\\ ")

    def _meant(self, path: str, *others: str) -> str:
        """Of the files that a path in the source could lead to, the first that is there."""
        targets = (_joined(_as_read(self.source.path), path), _joined(self.source.path, path), *others)
        return next(filter(self._exists, targets), targets[0])

    def _exists(self, path: str) -> bool:
        """Never of a file outside the repo, or a preview would tell what lies there."""
        real = Path(os.path.realpath(self.root / path))
        return real.is_relative_to(self.root) and os.path.exists(real)


@dataclass(frozen=True)
class Relocation:
    """One entry on its way."""

    route: Route
    entry: Entry

    def relinked(self, text: str) -> str:
        """A part of the entry, as it must read there. What a person has linked anew is taken to be meant from there."""
        route, entry = self.route, self.entry
        if route.path == route.source.path:
            return text
        own = {found.path for found in find_imports(route.source) if entry.line <= found.line <= entry.block_end}
        return changed(text, [*self._links(text), *self._references(_prose(text)), *route.imports(text, own)])

    def _links(self, text: str) -> Iterator[Change]:
        own = {written for _, _, written in targets_in(with_nested(self.route.source, self.entry).text)}
        for offset, kind, written in targets_in(text):
            if kind is not LinkKind.WIKI and written in own:
                yield offset, offset + len(written), self.route.target(kind, written)

    def _references(self, prose: str) -> Iterator[Change]:
        """A `[text][label]` becomes an inline link, since its definition stays behind."""
        found = list(_REFERENCE.finditer(prose))
        defined = _definitions("\n".join(map(strip_ending, self.route.source.lines))) if found else {}
        for reference in found:
            if written := defined.get((reference["label"] or reference["text"]).casefold()):
                yield reference.end("text") + 1, reference.end(), f"({self.route.target(LinkKind.INLINE, written)})"


def changed(text: str, changes: Iterable[Change]) -> str:
    """Of two that overlap, the first is made."""
    parts, position = [], 0
    for start, end, new in sorted(changes):
        if start >= position:
            parts += [text[position:start], new]
            position = end
    return "".join(parts) + text[position:]


def _as_read(path: str) -> str:
    """A generator copies its rules, links and all, into the files beside its own folder."""
    source = source_at(path)
    return source.home + posixpath.basename(path) if source and source.part == "rules" else path


def _joined(file: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


def _prose(text: str) -> str:
    return without_code(text, lambda _: True)


def _definitions(text: str) -> dict[str, str]:
    """Each label's target. Of two, the first counts."""
    defined: dict[str, str] = {}
    for offset, kind, written in targets_in(text):
        line_start = text.rfind("\n", 0, offset) + 1
        if kind is LinkKind.REFERENCE and (label := _LABEL_DEFINED.search(text, line_start, offset)):
            defined.setdefault(label[1].casefold(), written)
    return defined
