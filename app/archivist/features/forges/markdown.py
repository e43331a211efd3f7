"""Untrusted text in a forge's Markdown. Whatever a forge could act on goes into code, where it acts on nothing."""

import re
from collections.abc import Sequence

from archivist.compare.display import shown

LONGEST_BODY = 60_000  # GitHub takes 65,536 characters.

_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_OPENING, _CLOSING = "(“\"'", ")”\"'.,;:?!…"
_CODE = re.compile(r"`([^`]+)`")
# Markup, mentions, references, emoji, and what becomes a link by itself.
_ACTIVE = re.compile(r"[@#!\[\]<>&*_~|\\$%^:/`{}]|\w\.[^\W\d]{2}|[A-Za-z]-\d")


def text(untrusted: str, longest: int = 500) -> str:
    """For the middle of a line. Backticks in it still mark code."""
    line = " ".join(shown(untrusted).split())
    return _WORD.sub(_word, line if len(line) <= longest else f"{line[: longest - 1]}…")


def _word(found: re.Match[str]) -> str:
    rest = found[0].lstrip(_OPENING)
    word = rest.rstrip(_CLOSING)
    before, after = found[0].removesuffix(rest), rest.removeprefix(word)
    if marked := _CODE.fullmatch(word):
        return f"{before}{code(marked[1])}{after}"
    return f"{before}{code(word)}{after}" if _ACTIVE.search(word) else found[0]


def code(untrusted: str) -> str:
    line = " ".join(shown(untrusted).split()) or " "
    ticks, gap = _ticks(line, 1), " " if "`" in line else ""
    return f"{ticks}{gap}{line}{gap}{ticks}"


def diff_block(lines: Sequence[str]) -> str:
    """Each line starts with its sign, so none can be one of GitLab's quick actions either."""
    body = "\n".join(" ".join(line.splitlines()) for line in lines)
    ticks = _ticks(body, 3)
    return f"{ticks}diff\n{body}\n{ticks}"


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def fitting(blocks: Sequence[str], room: int) -> list[str]:
    """The first blocks, whole, as far as they fit. One that was cut could leave its code open."""
    kept = []
    for block in blocks:
        room -= len(block) + 2
        if room < 0:
            break
        kept.append(block)
    return kept
