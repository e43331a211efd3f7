"""Whatever is moved, and however the file was saved, no text is lost and an undo restores every byte."""

import os
import random
from collections import Counter

import pytest

from archivist.inbox import deciding, log, proposals
from archivist.memory.delivery.pieces import pieces_of
from archivist.review.draft import Destination, Item
from archivist.review.plan import Reader
from archivist.review.sections import as_plan, draft_section
from archivist.review.spans import blocks_of, spans_of
from tests.support import PERSON

pytestmark = pytest.mark.slow

BLOCKS = (
    "Paragraph {n},\nwrapped, with [a link](docs/a.md) and [an anchor](#part-{m}).",
    "- Item {n}\n  - Nested {n}\n- Second {n} 中文",
    "* Star {n}\n\n  More of it {n}",
    "1. Step {n}\n   ```\n   run {n}\n   ```\n2. Then {n}",
    "| Key | Value {n} |\n|---|---|\n| a | {n} |",
    "```md\n# Sample {n}\n\n[not a link](x.md)\n```",
    "> Quoted {n}",
    "<details>\n\nFolded {n}\n\n</details>",
    "Cited {n} by [label][l] and a note.[^n]",
    "<!-- Remark {n} -->",
    "---",
)
PLACES = ("docs/a.md", "deep/er/b.md", "api/AGENTS.md", ".claude/rules/c.md", "CLAUDE.md")


def a_file(chance, first):
    parts, level = [], 1
    for part in range(first, first + chance.randint(1, 7)):
        if parts or chance.random() < 0.8:
            is_underlined = level < 3 and chance.random() < 0.2
            parts.append(f"Part {part}\n{'=-'[level - 1] * 4}" if is_underlined else f"{'#' * level} Part {part}")
        for block in chance.choices(BLOCKS, k=chance.randint(0, 3)):
            parts.append(block.format(n=chance.getrandbits(30), m=chance.randint(first, first + 6)))
        level = chance.randint(2, min(level + 2, 6))
    text = "\n\n".join([*parts, "[l]: https://example.com", "[^n]: The note itself."]) + chance.choice(("\n", ""))
    return text.replace("\n", chance.choice(("\n", "\r\n"))).encode(chance.choice(("utf-8", "utf-8-sig", "utf-16")))


def files_of(root):
    paths = (path for path in root.rglob("*") if ".archivist" not in path.parts)
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def texts_in(root):
    read = Reader(root)
    pieces = (piece for path, data in files_of(root).items() if data for piece in pieces_of(read(path)))
    return Counter(piece.key for piece in pieces)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SECTION_SEEDS", 40))))
def test_no_text_is_lost_and_an_undo_restores_every_byte(make_repo, seed):
    chance = random.Random(seed)
    root = make_repo({"AGENTS.md": a_file(chance, 0), "CLAUDE.md": a_file(chance, 10)}, with_git=False)
    read, chosen = Reader(root), []
    spans = [*spans_of(read("AGENTS.md")), *blocks_of(read("AGENTS.md"))]
    for span in chance.sample(spans, len(spans)):
        if len(chosen) <= seed % 5 and not span.obstacle and not any(map(span.overlaps, chosen)):
            chosen.append(span)
    drafts = [
        draft_section(
            read,
            span,
            *(Destination(path, with_parents=seed % 3 == 0) for path in chance.sample(PLACES, chance.randint(1, 2))),
            pointer=chance.choice(("", "See elsewhere.")),
        )
        for span in chosen
    ]
    before, texts = files_of(root), texts_in(root)

    proposals.propose(root, [Item(1, (as_plan(read, drafts, "Shuffle"),))], "a test")
    change = deciding.apply(root, "all", PERSON).outcome.change
    assert files_of(root) != before
    assert not texts - texts_in(root)

    log.undo(root, change.id, PERSON)
    assert files_of(root) == before
