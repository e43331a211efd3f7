"""Lessons that memory already holds, and whether the person had to say them again all the same."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from archivist.audit.agent_loading import context_in
from archivist.audit.passages import Passage, passages_of
from archivist.audit.since.dates import start_at
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base.errors import ArchivistError
from archivist.features.learn.known import Rules
from archivist.features.learn.lessons import Lesson
from archivist.features.learn.quotes import Quote
from archivist.memory.kinds import WORKING_NOTES, FileKind, kind_of
from archivist.memory.loading.result import Status
from archivist.memory.parse import parse_document

_MOST_QUOTES = 10  # Each may cost a call to git.


@dataclass(frozen=True)
class Loading:
    """Whether an agent is given an entry in the folder where it was told."""

    agent: str
    loads: bool
    note: str


@dataclass(frozen=True)
class Repeat:
    """An entry that was said in a chat while memory held it."""

    path: str
    line: int
    text: str
    quotes: tuple[Quote, ...]
    loadings: tuple[Loading, ...]


class Remembered:
    """The repo's memory, and the person's own files that these agents load with it."""

    def __init__(self, subject: Subject, agents: set[str]) -> None:
        self._subject, self._agents = subject, agents
        self._past: dict[tuple[str, str], Rules[Passage]] = {}

    @cached_property
    def _rules(self) -> Rules[Passage]:
        items = (item for agent in sorted(self._agents) for item in context_in(self._subject, agent, "").items)
        outside = {item.source.real: item.source.document for item in items if item.is_loaded}
        # What an agent noted for itself, unreviewed, is still worth giving to the team.
        outside = {path: document for path, document in outside.items() if kind_of(path) is not FileKind.MEMORY}
        own = (document for path, document in outside.items() if document and not self._subject.memory.file(path))
        passages = (*self._subject.compared, *(passage for document in own for passage in passages_of(document)))
        lasting = (passage for passage in passages if kind_of(passage.path) not in WORKING_NOTES)
        return Rules((passage.statement, passage) for passage in lasting)

    def saying(self, lesson: Lesson) -> list[Passage]:
        """A file outside the repo counts only if an agent that was told loads it."""
        return [
            passage
            for passage in self._rules.saying(lesson)
            if self._subject.memory.file(passage.path)
            or any(self._loading(quote, passage).loads for quote in lesson.shown)
        ]

    def repeat_of(self, lesson: Lesson, passages: list[Passage]) -> Repeat | None:
        """Of several copies of the rule, it names the one that most of the agents load."""
        passage = max(passages, key=lambda one: sum(self._loading(quote, one).loads for quote in lesson.shown))
        quotes = tuple(quote for quote in lesson.quotes[:_MOST_QUOTES] if self._was_held(lesson, passage, quote))
        loadings = tuple(dict.fromkeys(self._loading(quote, passage) for quote in quotes))
        return Repeat(passage.path, passage.entry.line, passage.entry.text, quotes, loadings) if quotes else None

    def _loading(self, quote: Quote, passage: Passage) -> Loading:
        agent, name, path, root = quote.agent, quote.agent_name, passage.path, self._subject.memory.root
        is_there = os.path.isdir(place := root / quote.folder) and Path(os.path.realpath(place)) == place
        folder = quote.folder if is_there else ""
        items = [item for item in context_in(self._subject, agent, folder).items if item.source.real == path]
        for item in (item for item in items if item.is_loaded):
            if item.cut_line is not None and item.cut_line <= passage.entry.end_line:
                return Loading(agent, False, f"{name} stops reading {path} at line {item.cut_line}.")
            return Loading(agent, True, f"{name} loads {path}.")
        if any(item.status is Status.ON_DEMAND for item in items):
            return Loading(agent, False, f"{name} loads {path} only on demand.")
        why = next((f" {item.reason.rstrip('.')}." for item in items if item.reason), "")
        return Loading(agent, False, f"{name} does not load {path}.{why}")

    def _was_held(self, lesson: Lesson, passage: Passage, quote: Quote) -> bool:
        """The witness is a file that has not changed since, or the last commit before."""
        if not quote.at:
            return False
        moment = datetime.fromisoformat(quote.at)
        with suppress(OSError, ArchivistError):
            if datetime.fromtimestamp((self._subject.memory.root / passage.path).stat().st_mtime, UTC) < moment:
                return True
            if self._subject.memory.file(passage.path):
                start = start_at(self._subject.tree, moment)
                return bool(start.commit and not start.cut_at and self._at(start.commit, passage.path).saying(lesson))
        return False

    def _at(self, commit: str, path: str) -> Rules[Passage]:
        if (commit, path) not in self._past:
            self._past[commit, path] = Rules((one.statement, one) for one in self._passages_at(commit, path))
        return self._past[commit, path]

    def _passages_at(self, commit: str, path: str) -> Iterator[Passage]:
        for text in self._subject.derived(Witness).texts_at(commit, path):
            yield from passages_of(parse_document(path, text.encode()))
