"""Where an entry may name a tool or library: as the program of a command, as a code span, or in prose."""

import math
import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache

from archivist.audit.commands.launchers import launched
from archivist.audit.commands.shell import CODE_SPAN, Command, commands_in
from archivist.audit.commands.wording import is_disowned, sentence_around
from archivist.audit.manifests.formats import known
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.tools import library_names
from archivist.audit.passages import Passage
from archivist.audit.paths.extract import is_sample
from archivist.audit.stack.wording import is_declared
from archivist.memory.document import EntryKind

_NAME = re.compile(r"(?<![\w./@-])@?[A-Za-z][\w-]{0,60}+(?:[./][\w-]{1,60}+){0,5}+(?![\w(])", re.ASCII)
_PART = re.compile("[a-z0-9]+")
_COMMENT = re.compile(r"(?:^|\s)# (.*)", re.M)
_MEANS = re.compile(r"\b(?:uses?|using|via|with) $", re.I)
_canonical = lru_cache(maxsize=8192)(canonical)  # It is asked of every word.


@dataclass(frozen=True)
class Mention:
    word: str  # In its `canonical` form.
    span: tuple[int, int]
    is_code: bool
    command: Command | None = None  # The one that runs it.
    arguments: tuple[str, ...] = ()
    needs_install: bool = False  # The command looks for it among the project's dependencies.


def mentions_of(passage: Passage, words: frozenset[str]) -> Iterator[Mention]:
    text = passage.entry.text
    if _first_parts(words).isdisjoint(_PART.findall(text.lower())):
        return  # As it is for nearly every entry.
    found = [part for name in _NAME.finditer(text) for part in _parts(name, words)]
    if not found:
        return
    is_block = passage.entry.kind is EntryKind.CODE
    spans = set() if is_block else {span.span(2) for span in CODE_SPAN.finditer(text)}
    in_code = {place for start, end in spans for place in range(start, end)}
    prose = _comments(passage) if is_block else [(0, len(text))]
    programs = {}
    for command in commands_in(passage):
        (program, *rest), needs_install = launched(command.words)
        if is_block or len(command.words) > 1:
            programs[program.start, program.end] = command, tuple(word.text for word in rest), needs_install
    for word, span in found:
        if span in programs:
            yield Mention(word, span, True, *programs[span])
        elif span in spans:
            yield Mention(word, span, True)
        elif span[0] not in in_code and _is_among(span[0], prose) and _is_proper_name(passage, word, span):
            yield Mention(word, span, False)


def _comments(passage: Passage) -> list[tuple[int, int]]:
    """Those beside commands, or in a diagram, tell of the project. Sample code's tell of the sample."""
    return [] if is_sample(passage) else [found.span(1) for found in _COMMENT.finditer(passage.entry.text)]


def _is_among(place: int, spans: list[tuple[int, int]]) -> bool:
    index = bisect_right(spans, (place, math.inf))
    return index > 0 and place < spans[index - 1][1]


@lru_cache(maxsize=32)
def _first_parts(words: frozenset[str]) -> frozenset[str]:
    return frozenset(part for word in words for part in _PART.findall(word)[:1])


@lru_cache(maxsize=32)
def relies_on_any(passage: Passage, words: frozenset[str]) -> bool:
    return any(not is_disowned(passage, *mention.span) for mention in mentions_of(passage, words))


def _parts(name: re.Match[str], words: Container[str]) -> Iterator[tuple[str, tuple[int, int]]]:
    """The whole name, or else the capitalised ones of a pair such as "ESLint/Prettier"."""
    if (word := _canonical(name[0])) in words:
        yield word, name.span()
    elif word.removesuffix(".js") in words and name[0][0].isupper():
        yield word.removesuffix(".js"), name.span()
    elif "/" in word and name[0][0].isupper():
        for part in re.finditer(r"[^/]+", name[0]):
            if _canonical(part[0]) in words:
                yield _canonical(part[0]), (name.start() + part.start(), name.start() + part.end())


def _is_proper_name(passage: Passage, word: str, span: tuple[int, int]) -> bool:
    """Many packages are named by an ordinary word, which prose may use in its ordinary sense."""
    if word in library_names() and word not in known("libraries", "ordinary"):
        return True
    typed, (before, after) = passage.entry.text[slice(*span)], sentence_around(passage, *span)
    if re.search(r"[@/]|[a-z][A-Z\d]", typed):
        return True
    opens = not before.strip("*_ ") or before.rstrip("*_ ").endswith((":", "|", "-"))
    if typed[0].isupper() and not re.match(r" [A-Z]", after):
        return not opens or (is_declared(passage, before) and not re.match(r" [a-z]", after))
    if "-" in word:
        return word not in library_names() and is_declared(passage, before)
    is_label = opens and before.endswith("**") and after.startswith("**") and is_declared(passage, before)
    return is_label or bool(_MEANS.search(before) and not re.match(r" \w", after))
