"""Memory text as safe HTML: no raw HTML, no images, and no link that could run or load anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from archivist.base.encoding import strip_ending
from archivist.compare.display import shown
from archivist.memory.document import Document, Entry, EntryKind, Heading
from archivist.review.draft import digest

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_TAGS = ("strong", "em", "s")
_LONGEST_FORMATTED = 20_000
_LONGEST_REMEMBERED = 1000


@dataclass(frozen=True)
class Block:
    """One row of a file's page. Lines that are not entries show too, since an agent reads them."""

    line: int
    anchor: str = ""  # Stays the same when lines shift.
    heading: Heading | None = None
    entry: Entry | None = None
    header_cells: tuple[str, ...] = ()
    raw: str = ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("zero").enable(["backticks", "emphasis", "strikethrough", "link", "autolink", "escape"])


def inline(text: str) -> Markup:
    return _inline_again(text) if len(text) <= _LONGEST_REMEMBERED else _inline(text)


def _inline(text: str) -> Markup:
    text = shown(text)
    if len(text) > _LONGEST_FORMATTED:
        return escape(text)
    tokens = [child for token in _parser().parseInline(text) for child in token.children or ()]
    return Markup("").join(_html(tokens))


_inline_again = lru_cache(maxsize=5000)(_inline)


def _html(tokens: list[Token]) -> Iterator[Markup]:
    closers: list[Markup] = []
    for token in tokens:
        if token.type == "link_open":
            target = str(token.attrs.get("href", ""))
            title = f"{target} {token.attrs.get('title', '')}".strip()
            if target.startswith(("https://", "http://")):
                yield Markup('<a href="{}" title="{}" rel="noreferrer noopener" target="_blank">').format(target, title)
                closers.append(Markup("</a>"))
            else:
                yield Markup('<span class="reference" title="{}">').format(title)
                closers.append(Markup("</span>"))
        elif token.type == "link_close":
            yield closers.pop()
        elif token.type == "code_inline":
            yield Markup("<code>{}</code>").format(token.content)
        elif token.tag in _TAGS:
            yield Markup("<{}>" if token.nesting > 0 else "</{}>").format(token.tag)
        else:
            yield escape(token.content)


def explanation(markdown: str) -> Markup:
    """Our own documentation of a rule."""
    return Markup(MarkdownIt("js-default").render(markdown))


def message(text: str) -> Markup:
    """A sentence of ours that quotes a repo. Only backticks are markup."""
    return _message_again(text) if len(text) <= _LONGEST_REMEMBERED else _message(text)


def _message(text: str) -> Markup:
    parts = shown(text).split("`")
    if len(parts) % 2 == 0:
        return escape(shown(text))
    return Markup("").join(
        Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in enumerate(parts)
    )


_message_again = lru_cache(maxsize=2000)(_message)


def cells(row: str) -> tuple[str, ...]:
    return tuple(cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|")))


def blocks_of(document: Document) -> Iterator[Block]:
    starts: dict[int, Entry | Heading] = {heading.line: heading for heading in document.headings}
    starts.update({entry.block_line: entry for entry in document.entries})
    tables = {entry.group for entry in document.entries if entry.kind is EntryKind.ROW}
    seen: dict[str, int] = {}
    if document.front_matter_lines:
        yield Block(1, "front-matter", raw="\n".join(map(strip_ending, document.lines[: document.front_matter_lines])))
    line = document.front_matter_lines + 1
    while line <= len(document.lines):
        text = strip_ending(document.lines[line - 1])
        if part := starts.get(line):
            name = digest(part.title if isinstance(part, Heading) else part.text)[:8]
            seen[name] = seen.get(name, 0) + 1
            anchor = f"e-{name}-{seen[name]}"
            yield Block(line, anchor, heading=part) if isinstance(part, Heading) else Block(line, anchor, entry=part)
            line = part.end_line
        elif line in tables:
            yield Block(line, header_cells=cells(text))
        elif text.strip(" \t>") and line - 1 not in tables:
            # Taken together, so that a key that spans lines is masked as a whole.
            start = line
            while line < len(document.lines) and line + 1 not in starts and _is_loose(document, line, tables):
                line += 1
            yield Block(start, raw="\n".join(map(strip_ending, document.lines[start - 1 : line])))
        line += 1


def _is_loose(document: Document, index: int, tables: set[int]) -> bool:
    return bool(document.lines[index].strip()) and index + 1 not in tables
