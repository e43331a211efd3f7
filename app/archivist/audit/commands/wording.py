"""What the words around a mention do with it.

History is what proves an entry stale. These tests only sort out bans, and vouch for an entry that has no such proof,
so each may say no too often: that costs a warning, and never causes one.
"""

import re
from functools import lru_cache

from archivist.audit.commands.shell import CODE_SPAN
from archivist.audit.passages import Passage
from archivist.memory.document import Document, EntryKind

_REACH = 240
SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[。！？；]")
_NEGATION = re.compile(
    r"\b(?:not|never|no|nor|cannot|avoid|instead of|rather than|wrong|bad|don['’]ts|forbidden)\b|n['’]t\b"
    r"|[❌🚫✗不没勿]|禁止|而非|避免",
    re.I,
)
# What follows one of these is outside a negation that came before it.
_TURN = re.compile(r"\b(?:without|forget|skip|unless|until|before|but)\b|(?:[,:—–]|\s-)\s*(?:use|run)\b|[✅，]", re.I)
LOG_HEADING = re.compile(
    r"\b(?:change ?log|recent (?:changes|updates)|history|release notes|what['’]s new)\b|变更记录|更新日志", re.I
)
_NOT_HERE_AND_NOW = re.compile(
    r"\b(?:was|were|used to|formerly|previously|old|legacy|no longer|removed|renamed|replace[sd]|dropped|deprecated"
    r"|(?:migrated|moved|switched|upgraded) from|exists?|will|planned|future|todo|roadmap|if|would|could|might"
    r"|e\.g|example|samples?|such as|equivalent|upstream|(?!(?:this|the|our) )\w+\W{1,3}repo(?:sitory)?(?! root))\b"
    r"|已|例如|如果",
    re.I,
)
_ORDERS = re.compile(
    r"(?:^|[:：|—–→]|\s-|\b(?:re-?run|run|running|runs|use|using|with|via|execute|try|then)|运行|执行|使用)"
    r"(?:[\s*_,/+&]|`_`|\b(?:and|or)\b)*$",
    re.I,
)
_TALKS_ABOUT = re.compile(r"\** (?:is|are|has|have|does|do)\b")


def sentence_around(passage: Passage, start: int, end: int) -> tuple[str, str]:
    """The prose before and after a mention. In a code block, that is its comment, or those above and beside it."""
    text = passage.entry.text
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if passage.entry.kind is EntryKind.CODE and (comment := re.search(r"(?:^|\s)# (.*)\Z", before)):
        return comment[1], after.partition("\n")[0]
    if passage.entry.kind is EntryKind.CODE:
        comments = re.findall(r"^ *#(.*)", before.rpartition("\n\n")[2], re.M)
        return "".join(comments[-1:]), text[start:end].partition("#")[2]
    if before.endswith("`") and after.startswith("`"):
        before, after = before.rstrip("`"), after.lstrip("`")
    before, after = (CODE_SPAN.sub("`_`", side) for side in (before, after))
    return SENTENCE_END.split(before + "_")[-1][:-1], SENTENCE_END.split(after)[0]


def is_disowned(passage: Passage, start: int, end: int) -> bool:
    """Whether the mention is banned, denied or part of a change log. It then stays true when its subject goes."""
    before, _ = sentence_around(passage, start, end)
    # A closed aside, as in "Unit tests (no network): ...", negates nothing outside itself.
    clause = _TURN.split(re.sub(r"\([^()]*\)", "", before))[-1]
    if passage.entry.kind is EntryKind.CODE and not passage.entry.text.endswith(before, 0, start):
        clause = " ".join(clause.split()[:2])  # The rest of a comment describes the command.
    above = (*passage.statement.headings[-3:], *_introductions(passage))
    return bool(_NEGATION.search(clause)) or any(map(_disowns_all_below, above))


def is_plain(passage: Passage, start: int, end: int) -> bool:
    """Whether nothing around the mention puts it in another time or place, or makes an example of it."""
    if passage.entry.line > _start_of_spill(passage.document):
        return False
    before, after = sentence_around(passage, start, end)
    is_denied = passage.entry.kind is not EntryKind.CODE and _NEGATION.search(" ".join(after.split()[:2]))
    return not (
        is_denied
        or any(
            map(_NOT_HERE_AND_NOW.search, (before, after, *passage.statement.headings[-1:], *_introductions(passage)))
        )
    )


def is_order(passage: Passage, start: int, end: int) -> bool:
    """Whether a command is given to be run: in a shell block, first in its sentence, or after a label or "run"."""
    before, after = sentence_around(passage, start, end)
    return passage.entry.kind is EntryKind.CODE or bool(_ORDERS.search(before[-80:]) and not _TALKS_ABOUT.match(after))


@lru_cache(maxsize=1)
def _start_of_spill(document: Document) -> int:
    """A sample that holds a code block of its own ends too soon, and the rest of it passes for the file's own text."""
    blocks = (entry for entry in document.entries if entry.kind is EntryKind.CODE and entry.marker)
    cut = (block for block in blocks if re.search(rf"^ *{re.escape(block.marker)}\w", block.text, re.M))
    return next((block.end_line for block in cut), len(document.lines) + 1)


def _introductions(passage: Passage) -> list[str]:
    """The ends of the lead-in and the parent items that announce an entry with a colon."""
    ends = (text[-80:] for text in (passage.statement.lead_in, *passage.statement.parents))
    return [text for text in ends if text.rstrip("*_ ").endswith((":", "："))]


@lru_cache(maxsize=256)
def _disowns_all_below(text: str) -> bool:
    last_words = " ".join(SENTENCE_END.split(re.sub(r"\([^()]*\)", "", text))[-1].split()[-4:])
    return bool(LOG_HEADING.search(text) or _NEGATION.search(_TURN.split(last_words)[-1]))
