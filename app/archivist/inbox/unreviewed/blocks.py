"""A file as a row of blocks, which between them hold every line that is not blank."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from archivist.base.encoding import strip_ending
from archivist.memory.document import Document, Entry, EntryKind, Protection
from archivist.memory.parse import parse_document
from archivist.review.draft import digest

ENTRY = "entry"
END = "end"  # The key of the empty block that closes every file, and carries its last blank lines.

_DEEPEST = 6
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_BREAK_IN_WIDE_TEXT = re.compile(f"(?<=[{_WIDE}]) (?=[{_WIDE}])")
_CELL_PADDING = re.compile(r" ?\| ?")
_TABLE_RULE = re.compile(r"(?<=[|:-])-+(?=[|:])")


@dataclass(frozen=True, slots=True)
class Block:
    key: str  # Equal for blocks that differ only in spacing, wrapping or list marker.
    what: str  # entry, heading, comment, front matter or text.
    text: str
    section: str = ""
    lines: tuple[str, ...] = ()  # With their endings.
    gap: tuple[str, ...] = ()  # The blank lines above it.
    line: int = 0
    is_generated: bool = False
    region: int = 0  # The line at which its generated part starts.


Blocks = tuple[Block, ...]


def blocks_in(path: str, data: bytes | None) -> Blocks:
    return _blocks(parse_document(path, data))


def keys_of(blocks: Blocks) -> list[str]:
    return [block.key for block in blocks]


def heading_level(block: Block) -> int:
    """Zero for what is no heading."""
    if block.what != "heading":
        return 0
    if len(block.lines) > 1:
        return 1 if "=" in block.lines[-1] else 2
    return block.lines[0].split()[0].count("#") or _DEEPEST


def chapters_of(blocks: Blocks) -> dict[int, str]:
    """By each block's line, the outermost heading over it. A title, which stands over all the others, is not one."""
    headings = [block for block in blocks if block.what == "heading"]
    has_title = all(heading_level(one) > heading_level(headings[0]) for one in headings[1:])
    chapters, chapter, top = {}, "", _DEEPEST
    for block in blocks:
        if 0 < heading_level(block) <= top and not (has_title and block is headings[0]):
            chapter, top = block.text, heading_level(block)
        chapters[block.line] = chapter
    return chapters


def squeezed(text: str) -> str:
    text = _BREAK_IN_WIDE_TEXT.sub("", " ".join(text.split()))
    return _TABLE_RULE.sub("", _CELL_PADDING.sub("|", text)) if text.startswith("|") else text


@lru_cache(maxsize=64)
def _blocks(document: Document) -> Blocks:
    generated = _generated_lines(document)
    blocks, section, position = [], "", 0
    for first, last, what, text, form in _spans(document):
        lines, gap = document.lines[first - 1 : last], document.lines[position : first - 1]
        text = text or "".join(lines).strip()
        key = digest(form + squeezed(text))[:12]
        blocks.append(Block(key, what, text, section, lines, gap, first, first in generated, generated.get(first, 0)))
        section, position = text if what == "heading" else section, last
    return (*blocks, Block(END, "text", "", section, gap=document.lines[position:], line=len(document.lines) + 1))


def relaid(path: str, blocks: Blocks) -> Blocks:
    """Blocks from several versions of a file, with the lines, sections and generated parts that they have together."""
    lines = (line for block in blocks for line in (*block.gap, *block.lines))
    text = "".join(f"{strip_ending(line)}\n" for line in lines)
    generated = _generated_lines(parse_document(path, text.encode())) if any(one.is_generated for one in blocks) else {}
    row, section, line = [], "", 1
    for block in blocks:
        line += len(block.gap)
        region = generated.get(line, 0)
        row.append(replace(block, section=section, line=line, is_generated=bool(region), region=region))
        section, line = block.text if block.what == "heading" else section, line + len(block.lines)
    return tuple(row)


def _generated_lines(document: Document) -> dict[int, int]:
    """Each with the first line of its part."""
    parts = (region for region in document.regions if region.protection is Protection.GENERATED)
    return {line: part.line for part in parts for line in range(part.line, part.end_line + 1)}


def _spans(document: Document) -> list[tuple[int, int, str, str, str]]:
    """Each block's first and last line, what it is, its text, and what else about it has a meaning."""
    known = [(entry.line, entry.end_line, ENTRY, entry.text, _form(entry)) for entry in document.entries]
    known += [(head.line, head.end_line, "heading", head.title, "#" * head.level) for head in document.headings]
    known += [(comment.line, comment.end_line, "comment", "", "") for comment in document.comments]
    if document.front_matter_lines:
        known.append((1, document.front_matter_lines, "front matter", "", ""))
    spans, covered = [], set[int]()
    for span in sorted(known):
        if span[0] not in covered:
            spans.append(span)
            covered.update(range(span[0], span[1] + 1))
    numbers = range(1, len(document.lines) + 1)
    for is_left, run in groupby(numbers, lambda line: line not in covered and bool(document.lines[line - 1].strip())):
        if is_left:
            lines = list(run)
            spans.append((lines[0], lines[-1], "text", "", ""))
    return sorted(spans)


def _form(entry: Entry) -> str:
    return (">" if entry.quoted else "") + (f"```{entry.language}\n" if entry.kind is EntryKind.CODE else "")
