"""What proposed text may hold."""

import re

from archivist.base.errors import RefusedError
from archivist.compare.display import quote
from archivist.compare.invisible import describe, find_invisible
from archivist.compare.secrets import MASK, find_secrets
from archivist.memory.blocks import TangledError, parse_blocks
from archivist.memory.document import EntryKind
from archivist.memory.fences import FENCE
from archivist.memory.imports import CODE_SPAN
from archivist.review.draft import check_length
from archivist.review.locate import BULLET
from archivist.review.passages import dedented

_CONTENT = ("paragraph_open", "table_open", "fence", "code_block")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def checked_text(text: str, kind: EntryKind, old: str = "") -> str:
    """`text` as it will be written into an entry of this kind, in place of `old`."""
    check_length(text, "The text")
    text = text.replace("\r\n", "\n")
    text = text.strip("\n") if kind is EntryKind.CODE else text.strip()
    if kind is EntryKind.ITEM and (bullet := BULLET.match(text)):
        text = _less_bullet(text, bullet.end())
    if not text.strip():
        raise RefusedError("The text is empty.", "To remove an entry, delete it.")
    check_harmless(text)
    if kind is EntryKind.ROW:
        check_one_line(text)
    if kind is not EntryKind.CODE and _comments(_checked_prose(text)) > _comments(old):
        raise RefusedError("The text holds an HTML comment, which a rendered page would hide.", "Remove it.")
    return _fit_row(text, old) if kind is EntryKind.ROW else text


def checked_lines(text: str) -> str:
    """As `checked_text`, for lines that are not Markdown."""
    check_length(text, "The text")
    text = text.replace("\r\n", "\n").strip("\n")
    check_harmless(text)
    return text


def check_harmless(text: str) -> None:
    check_no_secret(text)
    for index in find_invisible(text):
        raise RefusedError(f"The text holds an invisible character, {describe(text[index])}.", "Remove it.")


def check_one_line(text: str) -> None:
    if "\n" in text.strip():
        raise RefusedError("The text has a line break, which could start new structure.", "Keep it to one line.")


def _less_bullet(text: str, width: int) -> str:
    first, *rest = text.split("\n")
    if any(BULLET.match(line) for line in rest) and not any(map(FENCE.match, rest)):
        raise RefusedError(
            "The text is a list of several entries.", "Propose each alone, or put a sentence above them."
        )
    return "\n".join([first[width:], *(dedented(line, width) for line in rest)])


def _checked_prose(text: str) -> str:
    """The text less its code. Each of several lines must lie in a paragraph, a table or a closed code block."""
    if "\n" not in text:
        return text
    lines = text.split("\n")
    try:
        # With a blank line after it, a block that is never closed shows by running past the text.
        tokens = parse_blocks([*lines, ""])
    except TangledError:
        tokens = []
    types = {index: token.type for token in tokens if token.type in _CONTENT for index in range(*token.map or (0, 0))}
    if types.get(len(lines)) == "fence":
        raise RefusedError("The text has a code block that is never closed.", "Close it.")
    for index, line in enumerate(lines):
        if index not in types and line.strip(" \t>"):
            raise RefusedError(
                f"Beside a line break, {quote(line)} would become a heading, a divider or markup.",
                "An entry can hold paragraphs, lists, tables and code blocks.",
            )
    if tokens[0].type not in ("paragraph_open", "fence"):
        raise RefusedError(f"{quote(lines[0])} would not be read as the start of one entry.", "Start with a sentence.")
    return "\n".join(line for index, line in enumerate(lines) if types.get(index) not in ("fence", "code_block"))


def check_no_secret(text: str) -> None:
    found = find_secrets(text)
    if found or MASK in text:
        what = found[0].kind if found else "a secret"
        raise RefusedError(f"The text holds {what}, which is never written to memory.", "Say where it is kept instead.")


def _comments(text: str) -> int:
    return CODE_SPAN.sub("", text).count("<!--")


def _fit_row(text: str, model: str) -> str:
    if model.startswith("|") and not text.startswith("|"):
        text = f"| {text.rstrip('| ')} |"
    cells, wanted = (len(_CELL_BORDER.split(row.removeprefix("|").removesuffix("|"))) for row in (text, model))
    if cells != wanted:
        raise RefusedError(f"The table's rows have {wanted} cells, and this one has {cells}.", "Separate them with |.")
    return text
