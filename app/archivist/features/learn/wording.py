"""Keeping text from a log to one plain line of a memory file."""

import re

from archivist.base.errors import ArchivistError
from archivist.memory.document import EntryKind
from archivist.memory.imports import CODE_SPAN
from archivist.review.draft import Kind
from archivist.review.intake import parse_batch
from archivist.review.wording import checked_text

_LONGEST = 500
# What would open a heading, a quote, a list, a task, a table, a code block or an item of a patch file.
_OPENERS = re.compile(
    r"(?:(?:#+|[-+*]|\d{1,9}[.)])(?:\s+|$)|(?:[>|]|`{3,}|~{3,}|[-=_*]{3,}|\[[^\]]{0,12}\](?!\())\s*)+"
)
# An import, a tag or an image. As code it is none of these.
_ACTIVE = re.compile(r"(?<![^\s*])@\S*[^\s.,;:!?)。，；：）]|<[A-Za-z/!?][^<>]*>?|!\[[^\]]*\](?:\([^)]*\))?")
_LINK_DEFINITION = re.compile(r"\[[^\]]*\]:")


def as_entry(text: str) -> str:
    """Empty if it cannot be one, as with a secret or an invisible character."""
    line = " ".join(text.split())
    if opening := _OPENERS.match(line):
        line = line[opening.end() :]
    if len(line) > _LONGEST or _LINK_DEFINITION.match(line):
        return ""
    parts, position = [], 0
    for code in CODE_SPAN.finditer(line):
        parts += [_ACTIVE.sub(r"`\g<0>`", line[position : code.start()]), code[0]]
        position = code.end()
    line = "".join(parts) + _ACTIVE.sub(r"`\g<0>`", line[position:])
    if _ACTIVE.search(CODE_SPAN.sub(" ", line)):  # A stray backtick has paired with one of ours.
        return ""
    try:
        line = checked_text(line, EntryKind.ITEM)
        return line if _stays_one_addition(line) else ""
    except ArchivistError:
        return ""


def _stays_one_addition(line: str) -> bool:
    """The patch file mirrors it, and is read afresh once an agent adds to that."""
    items = parse_batch(f"1. [ADD] Rules → {line}")
    return len(items) == 1 and all(draft.kind is Kind.ADD and not draft.path for draft in items[0].readings)
