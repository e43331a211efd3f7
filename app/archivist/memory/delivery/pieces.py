"""A file's text in pieces that can be known again after a move."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from archivist.memory.document import Document, EntryKind
from archivist.memory.imports import imports_on
from archivist.memory.links import meaning, split_target, targets_in

_WORD = re.compile(r"\w")


@dataclass(frozen=True, slots=True)
class Piece:
    """An entry, or a line outside the entries, such as a heading or HTML."""

    path: str
    line: int
    end_line: int
    text: str
    key: str  # The same wherever the text is moved to.
    is_entry: bool


@lru_cache(maxsize=256)
def pieces_of(document: Document) -> tuple[Piece, ...]:
    return tuple(sorted((*_entries(document), *_other_lines(document)), key=lambda piece: piece.line))


def _entries(document: Document) -> Iterator[Piece]:
    for entry in document.entries:
        key = " ".join(entry.text.split()) if entry.kind is EntryKind.CODE else key_of(entry.text)
        if key:
            yield Piece(document.path, entry.line, entry.end_line, entry.text, key, is_entry=True)


def _other_lines(document: Document) -> Iterator[Piece]:
    blocks = (document.entries, document.comments)
    taken = {number for some in blocks for block in some for number in range(block.line, block.end_line + 1)}
    for number in range(document.front_matter_lines + 1, document.body_end + 1):
        if number not in taken and _WORD.search(text := document.lines[number - 1].strip()):
            yield Piece(document.path, number, number, text, key_of(text.strip("# ")), is_entry=False)


def key_of(text: str) -> str:
    """A move changes the way to a link's target, so only the target's last part counts."""
    parts, position = [], 0
    for offset, kind, written in targets_in(text):
        if offset >= position and (written.startswith("#") or meaning(kind, written)):
            parts += [text[position:offset], split_target(written)[1] or _last_part(meaning(kind, written))]
            position = offset + len(written)
    text = "".join((*parts, text[position:]))
    imports = {found.target for found in imports_on(text, 0)} if "@" in text else ()
    split = (word.partition("@") for word in text.split())
    return " ".join(start + at + (_last_part(rest) if rest in imports else rest) for start, at, rest in split)


def _last_part(path: str) -> str:
    return posixpath.basename(path.rstrip("/"))
