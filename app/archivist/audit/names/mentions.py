"""The names that an entry mentions: of classes, functions, flags, variables, keys, routes and packages."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from archivist.audit.file_secrets import secrets_in
from archivist.audit.passages import Passage, read_once
from archivist.audit.subject import Subject
from archivist.compare.secrets import Secret, find_secrets
from archivist.memory.code_text import BLANK, without_code
from archivist.memory.document import Document, EntryKind

_LONGEST = 80
_SHORTEST = 3
_ADDRESS = re.compile(r"\b(?:https?|wss?|ftp)://(?!localhost\b|127\.0\.0\.1\b)[^\s`)>]+|\]\([^\s)]*\)")
_NAME = re.compile(
    r"(?<![\w/.~}>*:@$-])(?:/[\w-]++){2,}+(?![.*]\w)"  # A route, as far as its first parameter.
    r"|(?<![\w/])@[a-z][\w-]*+(?:/[a-z][\w-]*+|(?=/))"  # A package in a scope, or the scope.
    r"|(?<![\w-])(?P<server>mcp__[\w-]{1,60}?__)?(?:--)?[A-Za-z_]\w*+(?:-\w++)*+",  # Agents put that before a tool.
    re.ASCII,
)
_JOINT = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|_|^[-/@]")
_REACH = 300
_UNMISTAKABLE = re.compile(r"^--|[A-Za-z0-9]_[A-Za-z0-9]|^[a-z]{2,}[A-Z][a-z]|(?:[A-Z][a-z]+[A-Z]?){3}")
_TWO_WORDS = re.compile(r"[A-Z][a-z]{3,}[A-Z][a-z]{3,}")


@dataclass(frozen=True, slots=True)
class Mention:
    name: str  # One part of `Cart.total`, but all of `--dry-run`, `/api/carts` and `@shop/cart`.
    line: int
    text: str  # The entry's. Its many mentions share it.
    start: int
    end: int
    is_quoted: bool  # In backticks, or in a block of code.

    @property
    def before(self) -> str:
        return self.text[max(self.start - _REACH, 0) : self.start]

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + _REACH]


Use = tuple[Passage, Mention]


@read_once
def names_in(passage: Passage) -> Iterator[Mention]:
    """Each word of its code, and each word of its prose that has the shape of a name."""
    lines = passage.lines
    text = "\n".join(line for _, line in lines)
    prose = BLANK * len(text) if passage.entry.kind is EntryKind.CODE else without_code(text, bool)
    secret = _secret_names(text, find_secrets(text)) if passage.is_proposed else _secret_names_of(passage.document)
    offset = 0
    for number, line in lines:
        for found in _NAME.finditer(_ADDRESS.sub(lambda address: " " * len(address[0]), line)):
            name, end = found[0].removeprefix(found["server"] or ""), offset + found.end()
            start = end - len(name)
            is_quoted = prose[start] == BLANK
            has_shape = is_quoted or _UNMISTAKABLE.search(name) or may_be_brand(name)
            if _SHORTEST <= len(name) <= _LONGEST and found[0] not in secret and has_shape:
                yield Mention(name, number, text, start, end, is_quoted)
        offset += len(line) + 1


def _secret_names(text: str, secrets: list[Secret]) -> set[str]:
    """What looks like a name in a token or key. Names are cached, and these must not be."""
    spans = [(found.start, found.end) for found in secrets]
    starts = [start for start, _ in spans]
    names = _NAME.finditer(text) if spans else ()
    return {one[0] for one in names if (at := bisect_left(starts, one.end())) and spans[at - 1][1] > one.start()}


@lru_cache(maxsize=1)
def _secret_names_of(document: Document) -> set[str]:
    return _secret_names(document.text, secrets_in(document))


def mentions_of(subject: Subject) -> dict[Passage, list[Mention]]:
    """Get it with `subject.derived(mentions_of)`."""
    return {passage: found for passage in subject.passages if (found := list(names_in(passage)))}


def may_be_brand(name: str) -> bool:
    """CartStore has the shape of TypeScript."""
    return bool(_TWO_WORDS.fullmatch(name))


def is_distinctive(name: str) -> bool:
    """Whether it is more than one plain word, which could mean anything."""
    return "-" in name or bool(_JOINT.search(name))
