"""Links to a heading that a page of the repo has lost."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile
from urllib.parse import unquote

from archivist.audit.names.changes import LostLine
from archivist.audit.names.fates import Fate, Sign
from archivist.audit.names.history import Loss, NameHistory
from archivist.audit.names.mentions import Mention, Use
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.base import git
from archivist.compare.diff import replacements, split_words
from archivist.memory.code_text import BLANK, without_code
from archivist.memory.document import EntryKind

_LINK = re.compile(r"(?:(?<=\]\()|(?<![^\s(`])(?P<page>[\w./-]{1,200}\.md))(?P<anchor>#[\w%-]{1,200}+)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_GIVEN_ID = re.compile(r"\b(?:id|name)=[\"']([^\"']+)|\{ ?#([\w-]+)")


def lost_anchors(subject: Subject, passages: Collection[Passage]) -> Iterator[tuple[Fate, list[Use]]]:
    uses: dict[tuple[str, str, str], list[Use]] = defaultdict(list)
    for passage in passages:
        for page, mention in _links_in(passage):
            uses[passage.path, page, mention.name[1:]].append((passage, mention))
    pages = {page: subject.tree.read_text(page) for page in {page for _, page, _ in uses}}
    anchors = {page: _anchors(text) for page, text in pages.items() if text is not None}
    for (_, page, anchor), its in uses.items():
        if page not in anchors or (wanted := _folded(unquote(anchor))) in anchors[page]:
            continue
        if loss := subject.derived(NameHistory).loss_from(page, f"#{anchor}", partial(_has, wanted)):
            yield _fate(subject, page, anchor, loss, pages[page] or ""), its


def _has(anchor: str, page: bytes) -> bool:
    return anchor in _anchors(page.decode("utf-8-sig", "replace"))


def _links_in(passage: Passage) -> Iterator[tuple[str, Mention]]:
    if "#" not in passage.entry.text or passage.entry.kind is EntryKind.CODE:
        return
    for number, line in passage.lines:
        for link in _LINK.finditer(line):
            beside = posixpath.join(posixpath.dirname(passage.path), link["page"]) if link["page"] else passage.path
            yield posixpath.normpath(beside).lstrip("/"), Mention(link["anchor"], number, line, *link.span(), False)


def _fate(subject: Subject, page: str, anchor: str, loss: Loss, now: str) -> Fate:
    """A heading was renamed if another of its level stands in its place, above much the same text."""
    old = _outline(_text_at(subject, subject.derived(Witness).just_before(loss.cause), page))
    new = _outline(_text_at(subject, loss.cause.commit, page) if loss.cause.commit else now)
    index = next((at for at, line in enumerate(old) if _folded(unquote(anchor)) in _anchors(line)), None)
    fate = Fate(f"#{anchor}", loss, LostLine(page, "" if index is None else old[index]), Sign.DEFINED)
    changes = (part for part in replacements(old, new) if part.start == index and part.end == index + 1)
    at = next((part.new_start for part in changes if part.new_end == part.new_start + 1), None)
    if index is None or at is None or not ((was := _HEADING.match(old[index])) and (has := _HEADING.match(new[at]))):
        return fate
    text = _words_below(old, index)
    if was[1] != has[1] or _folded(has[2]) not in _anchors(now) or len(text & _words_below(new, at)) < len(text) / 2:
        return fate
    slug = re.sub(r"[^\w -]", "", _title(has[2]).lower()).replace(" ", "-")
    return replace(fate, successor=f"#{slug}", proof=LostLine(page, was[0], new=has[0], number=at + 1))


def _words_below(lines: list[str], heading: int) -> set[str]:
    return set(split_words(" ".join(takewhile(lambda line: not _HEADING.match(line), lines[heading + 1 :]))))


def _text_at(subject: Subject, commit: str, page: str) -> str:
    return git.read_blobs(subject.tree.root, [commit], [page]).get((commit, page), b"").decode("utf-8-sig", "replace")


def _outline(text: str) -> list[str]:
    """Its lines, with those of code blocks left empty."""
    lines = [line.rstrip() for line in text.split("\n")]
    blanked = without_code("\n".join(lines), lambda _: False).split("\n")
    return ["" if mask.startswith(BLANK) else line for line, mask in zip(lines, blanked, strict=True)]


def _anchors(text: str) -> set[str]:
    lines = _outline(text)
    titles = [heading[2] for heading in map(_HEADING.match, lines) if heading]
    titles += (line for line, below in pairwise(lines) if below and below.strip(below[0]) == "" and below[0] in "=-")
    return {_folded(_title(title)) for title in titles} | {_folded("".join(ids)) for ids in _GIVEN_ID.findall(text)}


def _title(heading: str) -> str:
    return re.sub(r"\]\([^()]*\)|<[^<>]*>", "", heading[:500]).strip(" #")


def _folded(anchor: str) -> str:
    """Only letters and digits, since each site has its own way with the rest."""
    return "".join(filter(str.isalnum, anchor.lower()))
