"""Keeping text from a log to one plain line of a memory file."""

import re

from archivist.base.errors import RefusedError
from archivist.memory.document import EntryKind
from archivist.memory.imports import CODE_SPAN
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
    try:
        # A stray backtick can pair with one of ours, and leave the rest outside.
        return "" if _ACTIVE.search(CODE_SPAN.sub(" ", line)) else checked_text(line, EntryKind.ITEM)
    except RefusedError:
        return ""
