"""Knowing a lesson again, in memory or among past proposals."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from archivist.chats.teachings.alike import is_spelled_out, same_rule
from archivist.compare.duplicates import judge_duplicate
from archivist.compare.related import RelatedIndex
from archivist.compare.setting import is_inverted
from archivist.compare.statement import Statement
from archivist.features.learn.lessons import Lesson
from archivist.review.draft import Draft, Kind
from archivist.store.changes import Status
from archivist.store.ledger import Ledger

T = TypeVar("T")

_NEAREST = 12
_MOST_WORDINGS = 4
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")
# Not `queue.with_status`, which leaves out what waits in another worktree, and what was sent to a server.
_PROPOSALS = """
SELECT p.draft, p.status, v.text, c.at FROM proposals p
LEFT JOIN verdicts v ON v.proposal = p.token
LEFT JOIN changes c ON c.id = p.decided_in
"""


class Rules(Generic[T]):
    """Statements, each with what it stands for. A rule may be one sentence of a longer entry."""

    def __init__(self, statements: Iterable[tuple[Statement, T]]) -> None:
        self._parts = [(part, source) for statement, source in statements for part in _parts_of(statement)]
        self._index = RelatedIndex(part.text for part, _ in self._parts)
        self._exact: dict[str, list[int]] = {}
        for at, (part, _) in enumerate(self._parts):
            self._exact.setdefault(part.text, []).append(at)

    def saying(self, lesson: Lesson) -> list[T]:
        """What stands behind each statement that says the same."""
        if not self._parts:
            return []
        found = {at for text in lesson.texts for at in self._exact.get(text, ()) if not is_inverted(self._parts[at][0])}
        if lesson.is_command:
            found.update(at for at, (part, _) in enumerate(self._parts) if _names_all(part.text, lesson.commands))
        for text in lesson.texts[:_MOST_WORDINGS]:
            found.update(at for at, _ in self._index.nearest(text, _NEAREST) if _is_same(text, self._parts[at][0]))
        return [self._parts[at][1] for at in sorted(found)]


def _parts_of(statement: Statement) -> list[Statement]:
    texts = dict.fromkeys((statement.text, *filter(None, _SENTENCE_END.split(statement.text))))
    return [Statement(text, statement.headings, statement.lead_in, statement.parents) for text in texts]


def _names_all(text: str, commands: Sequence[str]) -> bool:
    """Each apart from the others, as `pytest` is not in `uv run pytest`."""
    for command in sorted(commands, key=len, reverse=True):
        text, count = re.subn(rf"(?<![\w./-]){re.escape(command)}(?![\w/-])", " ", text) if command else (text, 0)
        if not count:
            return False
    return True


def _is_same(rule: str, statement: Statement) -> bool:
    if judge_duplicate(Statement(rule), statement):
        return True
    # Under "Never", the same words say the opposite.
    return not is_inverted(statement) and (same_rule(rule, statement.text) or is_spelled_out(rule, statement.text))


class Proposed:
    """All that was ever proposed in a repo, by anyone and in any worktree, whatever became of it."""

    def __init__(self, ledger: Ledger, wordings: Mapping[str, Sequence[str]]) -> None:
        """`wordings` has the words from which each proposed text was made, the best first."""
        self.texts: set[str] = set()
        self.waiting: set[str] = set()
        removed = []
        for row in ledger.db.execute(_PROPOSALS):
            draft = Draft.from_json(row["draft"])
            if not (draft.is_bundle or draft.is_rearrangement):
                if row["status"] == Status.PENDING:
                    self.waiting.add(draft.new)
                self.texts.update(filter(None, (row["text"], *(each.new for each in draft.with_also))))
                if draft.old and draft.kind is not Kind.UNREADABLE and row["status"] == Status.ACCEPTED:
                    removed.append((Statement(draft.old), row["at"]))
        self._wordings = {each for text in self.texts for each in wordings.get(text, ())}
        # Only the best of them is matched loosely, or one likeness would lead on to the next.
        forms = {each for text in self.texts for each in (text, *wordings.get(text, ())[:1])}
        self._asked = Rules((Statement(each), each) for each in sorted(forms))
        self._removed = Rules(removed)

    def covers(self, lesson: Lesson) -> bool:
        """A rule that a person took out of memory is new only if it was said after that."""
        if self._wordings.intersection(lesson.texts) or self._asked.saying(lesson):
            return True
        return any(at >= lesson.last_said for at in self._removed.saying(lesson))
