"""The lines of memory that may hold a value, and what their place says of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from archivist.audit.commands.wording import LOG_HEADING
from archivist.audit.passages import Passage
from archivist.audit.paths.extract import is_sample
from archivist.audit.subject import Subject
from archivist.memory.document import EntryKind
from archivist.memory.kinds import WORKING_NOTES, kind_of
from archivist.review.draft import Draft

_LONGEST = 4000
_VALUE = re.compile("[0-9]|[Dd]efault|DEFAULT|默认")
# A value under a date was that day's, while a command there is still meant to be run.
_PAST_HEADING = re.compile(rf"{LOG_HEADING.pattern}|\d{{4}}-\d\d-\d\d", re.I)
_RELEASE = re.compile(r"(?:^|\b[a-z]+ |\[)v\d+\.\d+\.\d")
_CELL_END = re.compile(r"(?<!\\)\|")
_SAMPLES = re.compile(r"\b(?:examples?|samples?)\b|示例", re.I)


@dataclass(frozen=True, eq=False)
class Line:
    path: str
    number: int
    text: str
    passage: Passage | None = None  # None for a heading, which no fix can change.
    offset: int = 0  # Where it starts in the entry's text.
    is_sample: bool = False
    above: str = ""  # The line before it in a wrapped paragraph.

    @property
    def is_code(self) -> bool:
        return self.passage is not None and self.passage.entry.kind is EntryKind.CODE

    def column_head(self, place: int) -> str:
        """What stands above this place in the text, in a row of a table."""
        if not (self.passage and (header := _header(self.passage))):
            return ""
        heads = _CELL_END.split(header)
        column = len(_CELL_END.findall(self.text[:place].lstrip("|")))
        return heads[column] if column < len(heads) else ""


@dataclass(frozen=True)
class Replacement:
    line: Line
    start: int
    end: int
    new: str


def numbered_lines(subject: Subject) -> list[Line]:
    """Less change logs and working notes, which tell of their own day. Get it with `subject.derived`."""
    passages = (one for one in subject.passages if _VALUE.search(one.entry.text + _header(one)))
    lines = [line for one in passages for line in _lines_of(one) if _VALUE.search(line.text + _header(one))]
    for document in {passage.path: passage.document for passage in subject.passages}.values():
        headings = (one for one in document.headings if _VALUE.search(one.title))
        current = (one for one in headings if not any(map(_PAST_HEADING.search, one.trail)))
        lines += [Line(document.path, heading.line, heading.title) for heading in current]
    return [line for line in lines if len(line.text) <= _LONGEST and kind_of(line.path) not in WORKING_NOTES]


def _header(passage: Passage) -> str:
    """The first line of its table, if it is a row."""
    is_row = passage.entry.kind is EntryKind.ROW and not passage.is_proposed
    return passage.document.lines[passage.entry.group - 1].lstrip("> |") if is_row else ""


def _lines_of(passage: Passage) -> Iterator[Line]:
    statement, offset = passage.statement, 0
    # A section that is named for a release tells of that release. The file's title may name the present one.
    if any(map(_PAST_HEADING.search, statement.headings)) or any(map(_RELEASE.search, statement.headings[1:])):
        return
    is_shown = is_sample(passage) or any(map(_SAMPLES.search, (*statement.headings[-1:], statement.lead_in[-60:])))
    is_code = passage.entry.kind is EntryKind.CODE
    lines = [
        (number, text.lstrip("> ") if passage.entry.quoted and not is_code else text) for number, text in passage.lines
    ]
    for index, (number, text) in enumerate(lines):
        # A line that starts with a bold label does not carry on from the one above.
        above = f"{lines[index - 1][1]} " if index and not is_code and not text.startswith("**") else ""
        if (offset := passage.entry.text.find(text, offset)) < 0:
            return
        yield Line(passage.path, number, text, passage, offset, is_shown, above)
        offset += len(text)


def drafts_of(replacements: Iterable[Replacement]) -> dict[Passage, Draft]:
    """One for each entry."""
    texts: dict[Passage, str] = {}
    for each in sorted(set(replacements), key=lambda each: -each.line.offset - each.start):
        if passage := each.line.passage:
            text, offset = texts.get(passage, passage.entry.text), each.line.offset
            texts[passage] = text[: offset + each.start] + each.new + text[offset + each.end :]
    in_order = sorted(texts, key=lambda passage: passage.entry.line)
    return {passage: passage.reworded(texts[passage]) for passage in in_order}
