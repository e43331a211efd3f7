"""The text under one heading, in blocks that cannot be parted, and how firmly each holds its place."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby

from archivist.compare.claims.clauses import clauses_of, sentences_of
from archivist.compare.claims.lexicon import read_words
from archivist.compare.claims.mood import Mood, is_verb
from archivist.compare.secrets import mask
from archivist.features.slim.wording import prose_of, text_says, title_says
from archivist.memory.document import Entry, EntryKind, estimate_tokens
from archivist.review.spans import Span

LONG = 120  # Tokens. More is no longer a short order, or a short sample.
_POINTER = 75  # Tokens: the most in a paragraph that does nothing but point to a document.
_LABEL = re.compile(r"(?:\*\*[^*]{1,80}\*\*|`[^`]{1,200}`|\[[^\]]{1,120}\]\([^)]{1,300}\)|\S{1,60}[/.]\w*(?= [-–—]))")
_LABELLED = re.compile(
    rf"\W{{0,3}}?{_LABEL.pattern}\s*(?:$|[:：(（,、→]|[-–—] |(?<=[:：]\*\*)|(?<=/\*\*))|[^\s:：]+(?: \S+)?[:：]"
)
_ANCHOR = re.compile(r"\[[^\]]{1,200}\]\(#[^)]{1,200}\)")


class Hold(IntEnum):
    """Under a budget, the lower goes first."""

    NONE = 0  # A description, a listing or a sample.
    ORDER = 1
    BAN = 2  # Or a pitfall, or an order that its author stressed.
    FIXED = 3  # It cannot move, or it leads to other files.


@dataclass(frozen=True)
class Block:
    spans: tuple[Span, ...]
    hold: Hold

    @property
    def entries(self) -> list[Entry]:
        return [entry for span in self.spans for entry in span.entries]

    @property
    def tokens(self) -> int:
        return sum(span.tokens for span in self.spans)

    @property
    def steps(self) -> int:
        return sum(map(_is_step, self.spans))


def is_listing(entry: Entry) -> bool:
    """Whether its form is that of reference: code, a table's row, or a name and what it is."""
    return entry.kind in (EntryKind.CODE, EntryKind.ROW) or bool(_LABELLED.match(entry.text))


@dataclass(frozen=True)
class Ties:
    """The lines that lead to other files."""

    fixed: Collection[int]  # Their files would be out of reach, or no longer loaded, if they moved.
    pointers: Collection[int]


def blocks_under(spans: Sequence[Span], ties: Ties, language: str) -> list[Block]:
    """`spans` stand under one heading."""
    weighed = [Block((span,), _hold_of(span, ties, language)) for span in spans]
    blocks = [block for run in _runs(weighed) for block in _joined(run)]
    trail = spans[0].heading.trail if spans and spans[0].heading else ()
    least = _least_hold(blocks, trail)
    return [block if _is_sample(block) else replace(block, hold=max(block.hold, least)) for block in blocks]


def _hold_of(span: Span, ties: Ties, language: str) -> Hold:
    lines = range(span.line, span.end_line + 1)
    is_contents = bool(span.entries) and all(_ANCHOR.fullmatch(entry.text) for entry in span.entries)
    points = any(line in ties.pointers for line in lines) and _sends_the_reader(span)
    is_pointer = points and _kind(span) is EntryKind.PARAGRAPH and span.tokens <= _POINTER and not _introduces(span)
    if obstacle_of(span) or is_pointer or is_contents or any(line in ties.fixed for line in lines):
        return Hold.FIXED
    return max((Hold.ORDER if points else Hold.NONE, *(hold_of(entry, language) for entry in span.entries)))


def obstacle_of(span: Span) -> str:
    """Why it is left alone, if it is. A secret stays where the audit reports it."""
    if not span.obstacle and mask(span.text) != span.text:
        return f"The text from line {span.line} of {span.path} holds a secret."
    return span.obstacle


def _sends_the_reader(span: Span) -> bool:
    """As a short paragraph or an index of links does. A list of files may name a document among the rest."""
    if _kind(span) is EntryKind.ROW:
        return 2 * span.text.count("](") >= len(span.entries)
    is_link = _kind(span) is EntryKind.ITEM and span.entries[0].text.lstrip("*").startswith("[")
    return span.tokens <= LONG and (is_link or _kind(span) is EntryKind.PARAGRAPH)


def hold_of(entry: Entry, language: str) -> Hold:
    if entry.kind is EntryKind.CODE:
        return Hold.NONE
    if text_says("ban", entry.text):
        return Hold.BAN if estimate_tokens(entry.text) <= LONG else Hold.ORDER
    is_plain = not (entry.depth or is_listing(entry))
    is_order = text_says("order", entry.text) or (is_plain and (not language or _is_imperative(entry.text)))
    return Hold.ORDER if is_order else Hold.NONE


def _is_imperative(text: str) -> bool:
    """A lead-in such as "Run it with:" only introduces what follows."""
    sentences = (one for one in sentences_of(read_words(prose_of(text)[:600])) if one.stop != ":")
    clauses = (clause for sentence in sentences for clause in [*clauses_of(sentence, False)][:1])
    return any(clause.mood is Mood.ORDER and (is_verb(clause.words[0]) or clause.condition) for clause in clauses)


def _first(span: Span) -> Entry | None:
    return next(iter(span.entries), None)


def _kind(span: Span) -> EntryKind | None:
    return entry.kind if (entry := _first(span)) else None


def _is_step(span: Span) -> bool:
    return bool((entry := _first(span)) and entry.kind is EntryKind.ITEM and entry.marker[:1].isdigit())


def _introduces(span: Span) -> bool:
    text = span.text.strip()
    is_label = bool(re.fullmatch(r"\*\*[^*]+\*\*", text))
    return _kind(span) in (EntryKind.PARAGRAPH, EntryKind.ITEM) and (
        is_label or text.rstrip("*_ ").endswith((":", "："))
    )


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """A list is one run, with its lead-in. So is an order with its reason, or with its short sample."""
    run: list[Block] = []
    for block in blocks:
        if run and not _continues(run, block):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _continues(run: Sequence[Block], block: Block) -> bool:
    last, span = run[-1].spans[0], block.spans[0]
    before, entry = _first(last), _first(span)
    if before is None or entry is None:
        return before is None and not last.obstacle  # A comment or a tag goes with what it stands above.
    if run[-1].hold is Hold.FIXED and before.kind is EntryKind.PARAGRAPH and not _introduces(last):
        return False
    if _introduces(last) or (entry.kind is EntryKind.ITEM and entry.group == before.group):
        return True
    if any(_is_step(one.spans[0]) for one in run):  # Authors often leave a step's code unindented.
        return entry.kind is EntryKind.CODE or (_is_step(span) and int(entry.marker[:-1]) > 1)
    if entry.kind is EntryKind.PARAGRAPH and text_says("back", entry.text) and _tokens(run) <= 2 * LONG:
        return True
    is_reason = entry.kind is EntryKind.PARAGRAPH and text_says("reason", entry.text)
    is_sample = entry.kind is EntryKind.CODE and span.tokens <= LONG
    return any(one.hold for one in run) and (is_reason or is_sample)


def _joined(run: Sequence[Block]) -> Iterator[Block]:
    """One block, unless it is a list of reference that a few orders can be left out of."""
    items = [block for block in run if _kind(block.spans[0]) is EntryKind.ITEM]
    lead = [block for block in run if block not in items]
    is_bulleted = items and run[-len(items) :] == items and not any(block.steps for block in items)
    listed = sum(is_listing(block.entries[0]) for block in items)
    is_inventory = _tokens(run) > LONG and 2 * listed > len(items)
    if not is_bulleted or (lead and (not is_inventory or any(block.hold or _bans(block) for block in lead))):
        yield _whole(run)
    elif 2 * sum(block.hold > Hold.NONE for block in items) >= len(items):  # The rest are orders too.
        yield from [_whole(run)] if lead else (replace(block, hold=max(block.hold, Hold.ORDER)) for block in items)
    else:
        yield from (_whole([*blocks]) for _, blocks in groupby(run, key=lambda block: block.hold))


def _tokens(run: Sequence[Block]) -> int:
    return sum(block.tokens for block in run)


def _bans(lead: Block) -> bool:
    return _introduces(lead.spans[0]) and title_says("ban", lead.spans[0].text[-200:])


def _whole(run: Sequence[Block]) -> Block:
    hold = max(max(block.hold for block in run), Hold.BAN if _bans(run[0]) else Hold.NONE)
    return Block(tuple(span for block in run for span in block.spans), hold)


def _is_sample(block: Block) -> bool:
    shown = (entry for entry in block.entries if entry.kind in (EntryKind.CODE, EntryKind.ROW))
    return sum(estimate_tokens(entry.text) for entry in shown) > LONG


def _least_hold(blocks: Sequence[Block], trail: Sequence[str]) -> Hold:
    """Where most of the prose gives orders, or the title announces them, the rest is read as orders too."""
    if trail and title_says("ban", trail[-1]):
        return Hold.BAN
    prose = [block for block in blocks if not _is_sample(block) and block.hold is not Hold.FIXED]
    share = _tokens([block for block in prose if block.hold]) / (_tokens(prose) or 1)
    if trail[1:] and title_says("order", trail[-1]):
        return Hold.ORDER
    is_announced = any(title_says(mark, title) for title in trail[1:] for mark in ("order", "ban"))
    return Hold.ORDER if share >= (0.25 if is_announced else 0.6) else Hold.NONE
