"""A memory file as sections that can move, each with its cost and what it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate

from archivist.audit.commands.shell import commands_in
from archivist.audit.passages import Passage, passages_of
from archivist.audit.paths.diagrams import is_diagram
from archivist.features.slim.blocks import LONG, Block, Hold, Ties, blocks_under, is_listing, obstacle_of
from archivist.features.slim.scopes import Scope, Scopes
from archivist.features.slim.wording import label_of, theme_name, title_says
from archivist.memory.document import Document, EntryKind, Heading, estimate_tokens
from archivist.review.spans import Span, blocks_of

_LEAST_STEPS = 3
_OWN_FILE = 90  # Tokens: the least that is worth a skill, a nested file or a scoped rule.
_SHAPES = {"diagrams": "architecture", "commands": "commands"}
_SHELLS = frozenset({"sh", "bash", "zsh", "shell", "console", "powershell"})


class Role(StrEnum):
    REFERENCE = "reference"
    PROCEDURE = "procedure"
    SCOPED = "scoped"
    COMMANDS = "commands"
    PROSE = "prose"
    RULES = "rules"
    FIXED = "fixed"


@dataclass(frozen=True)
class Node:
    """A heading with all that is under it. The file's opening has no heading."""

    heading: Heading | None
    blocks: tuple[Block, ...]
    children: "tuple[Node, ...]" = ()
    is_opening: bool = False  # It is the text above the first main section.

    @property
    def title(self) -> str:
        return self.heading.title if self.heading else ""

    def walk(self) -> "Iterator[Node]":
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def all_blocks(self) -> list[Block]:
        return [block for node in self.walk() for block in node.blocks]


@dataclass(frozen=True)
class Section:
    """What a person ticks: a heading with its subsections or, where those differ in kind, only its own text."""

    node: Node
    topic: Node  # The main section that it is, or is in.
    role: Role
    reason: str
    scope: Scope | None = None
    shape: str = ""  # The theme that its form suggests.

    @property
    def blocks(self) -> list[Block]:
        return self.node.all_blocks

    @property
    def line(self) -> int:
        return self.node.heading.line if self.node.heading else self.blocks[0].spans[0].line

    @property
    def end_line(self) -> int:
        return self.blocks[-1].spans[-1].end_line

    @property
    def title(self) -> str:
        return self.trail[-1]

    @property
    def trail(self) -> tuple[str, ...]:
        """From its main section down."""
        own, top = self.node.heading, self.topic.heading
        return own.trail[len(top.trail) - 1 :] if own and top else ("Opening",)

    @property
    def subject(self) -> str:
        """The nearest title that says what it is about."""
        return next((title for title in reversed(self.trail) if not title_says("vague", title)), self.title)

    @property
    def tokens(self) -> int:
        return estimate_tokens("".join(self.blocks[0].spans[0].document.lines[self.line - 1 : self.end_line]))

    def tokens_up_to(self, hold: Hold) -> int:
        return sum(block.tokens for block in self.blocks if block.hold <= hold)


@dataclass(frozen=True)
class Outline:
    document: Document
    topics: tuple[Node, ...]
    sections: tuple[Section, ...]


def outline_of(document: Document, scopes: Scopes, ties: Ties, language: str) -> Outline:
    under: dict[Heading | None, list[Span]] = defaultdict(list)
    for span in blocks_of(document):
        under[span.heading].append(span)
    blocks = {heading: tuple(blocks_under(spans, ties, language)) for heading, spans in under.items()}
    topics = [Node(None, blocks.get(None, ()), is_opening=True), *_nodes(document.headings, blocks)]
    if topics[1:] and _is_title(topics[1], topics[2:]):
        topics[1:2] = _opened(topics[1])
    # A banner such as `# ======` says nothing of the sections under it.
    topics = [one for top in topics for one in (_opened(top) if top.children and not label_of(top.title) else [top])]
    first = next((topic for topic in topics if not topic.is_opening), None)
    topics = [_with_introduction_kept(one) if one.is_opening or one is first else one for one in topics]
    judge = _Judge({passage.entry.line: passage for passage in passages_of(document)}, scopes)
    sections = [section for topic in topics for section in judge.sections(topic, topic)]
    return Outline(document, tuple(topics), tuple(sections))


def _opened(node: Node) -> list[Node]:
    """Its own text as an opening, and its subsections as main sections."""
    return [replace(node, children=(), is_opening=True), *node.children]


def _with_introduction_kept(topic: Node) -> Node:
    """The first few lines that say what the project is."""
    if not (topic.is_opening or theme_name(topic.title) == "overview"):
        return topic
    totals = zip(topic.blocks, accumulate(block.tokens for block in topic.blocks), strict=True)
    return replace(topic, blocks=tuple(replace(one, hold=Hold.FIXED) if at <= LONG else one for one, at in totals))


def _nodes(headings: Sequence[Heading], blocks: dict[Heading | None, tuple[Block, ...]]) -> Iterator[Node]:
    start = 0
    for end in range(1, len(headings) + 1):
        if end == len(headings) or headings[end].level <= headings[start].level:
            children = tuple(_nodes(headings[start + 1 : end], blocks))
            yield Node(headings[start], blocks.get(headings[start], ()), children)
            start = end


def _is_title(first: Node, others: Sequence[Node]) -> bool:
    """Whether the first heading names the file, so that those under it are the main sections."""
    return bool(first.heading and first.heading.level == 1 and (not others or len(first.children) > 1))


@dataclass(frozen=True)
class _Judge:
    passages: dict[int, Passage]
    scopes: Scopes

    def sections(self, node: Node, topic: Node) -> list[Section]:
        if not node.all_blocks:
            return []
        if whole := self._as_a_whole(node, topic):
            return [whole]
        own = [self._by_form(replace(node, children=()), topic)] if node.blocks else []
        parts = own + [section for child in node.children for section in self.sections(child, topic)]
        role = _shared_role(parts, is_topic=node is topic) if node.children else None
        return [self._by_form(node, topic, role)] if role else parts

    def _as_a_whole(self, node: Node, topic: Node) -> Section | None:
        blocks = node.all_blocks
        tokens = sum(block.tokens for block in blocks)
        if (
            node.is_opening
            or tokens < _OWN_FILE
            or 2 * sum(block.tokens for block in blocks if block.hold is Hold.FIXED) > tokens
        ):
            return None
        if steps := self._steps(node):
            # A ban inside a step is about that step.
            freed = _with_steps_freed(node)
            return Section(freed, topic, Role.PROCEDURE, f"A procedure of {steps} steps, which only some tasks need.")
        is_run = self._forms(blocks)["commands"] * 2 > tokens  # Commands are run from anywhere.
        if not is_run and (scope := self.scopes.of(node.title, self._passages(blocks))):
            return Section(node, topic, Role.SCOPED, scope.evidence, scope)
        return None

    def _steps(self, node: Node) -> int:
        """Numbered lists also hold principles and descriptions. Steps have a title that says so, or things to run."""
        numbered = sum(child.title.lower().removeprefix("step ")[:1].isdigit() for child in node.children)
        lists = [block for block in node.blocks if block.steps >= _LEAST_STEPS]
        steps = max(sum(block.steps for block in lists), numbered)
        if steps < _LEAST_STEPS or title_says("ban", node.title) or title_says("order", node.title):
            return 0
        if title_says("procedure", node.title):
            return steps
        runs = sum(self._runs_something(passage) for passage in self._passages(lists))
        is_most = 2 * sum(block.tokens for block in lists) > sum(block.tokens for block in node.all_blocks)
        return steps if is_most and 2 * runs >= steps and all(block.hold < Hold.BAN for block in lists) else 0

    def _passages(self, blocks: Sequence[Block]) -> list[Passage]:
        return [self.passages[entry.line] for block in blocks for entry in block.entries]

    def _runs_something(self, passage: Passage) -> bool:
        entry = passage.entry
        if entry.kind is EntryKind.CODE and entry.language:
            return entry.language.lower() in _SHELLS
        commands = (command.words for command in commands_in(passage) if command.words[1:])
        is_short = entry.kind is EntryKind.CODE or estimate_tokens(entry.text) < LONG / 3
        return is_short and any(words[0].text.lstrip("./").isalpha() and words[0].text.islower() for words in commands)

    def _forms(self, blocks: Sequence[Block]) -> Counter[str]:
        """The tokens in each form of text."""
        forms = Counter[str]()
        for passage in self._passages(blocks):
            entry = passage.entry
            if entry.kind is EntryKind.CODE and (entry.language == "mermaid" or _is_drawn(entry.text)):
                form = "diagrams"
            elif self._runs_something(passage):
                form = "commands"
            elif entry.kind in (EntryKind.CODE, EntryKind.ROW):
                form = "samples" if entry.kind is EntryKind.CODE else "tables"
            else:
                form = "inventories" if is_listing(entry) or entry.depth else "prose"
            forms[form] += estimate_tokens(entry.text)
        return forms

    def _by_form(self, node: Node, topic: Node, role: Role | None = None) -> Section:
        free = [block for block in node.all_blocks if block.hold is Hold.NONE]
        forms = self._forms(free)
        role = role or _role_of(node, forms)
        shown = [form for form, count in forms.most_common(2) if form != "prose" and 3 * count > forms.total()]
        obstacles = filter(None, (obstacle_of(span) for block in node.all_blocks for span in block.spans))
        reasons = {
            Role.REFERENCE: f"Reference: {' and '.join(shown) or 'description'}, which only some tasks need.",
            Role.COMMANDS: "Commands, which most tasks need.",
            Role.PROSE: "Prose, with no sign of which tasks need it.",
            Role.RULES: "Orders, which an agent must have before it acts.",
            Role.FIXED: next(obstacles, "It introduces the file, or leads to other text."),
        }
        whole = self._forms(node.all_blocks)
        shape = next((name for form, name in _SHAPES.items() if 2 * whole[form] > whole.total()), "")
        return Section(node, topic, role, reasons[role], shape=shape)


def _shared_role(parts: Sequence[Section], is_topic: bool) -> Role | None:
    """Parts that are alike stay together. A main section keeps its commands apart, since the first stay longest."""
    tokens = Counter[Role]()
    for part in parts:
        tokens[part.role] += part.tokens
    alike = {Role.REFERENCE, Role.PROSE} if is_topic else {Role.REFERENCE, Role.PROSE, Role.COMMANDS}
    is_shared = tokens.keys() <= alike or tokens.keys() in ({Role.RULES}, {Role.FIXED})
    return tokens.most_common(1)[0][0] if is_shared else None


def _is_drawn(text: str) -> bool:
    return "┌" in text or is_diagram(text.split("\n"))


def _role_of(node: Node, forms: Counter[str]) -> Role:
    held = Counter[Hold]()
    for block in node.all_blocks:
        held[block.hold] += block.tokens
    if held[Hold.NONE] < min(LONG, held.total() / 2):
        return Role.RULES if held[Hold.ORDER] + held[Hold.BAN] > held[Hold.FIXED] / 2 else Role.FIXED
    if title_says("ban", node.title):
        return Role.RULES
    themes = [*filter(None, map(theme_name, reversed(node.heading.trail if node.heading else ())))]
    is_daily = not themes or themes[0] in ("commands", "testing")
    if 2 * forms["commands"] > forms.total():
        return Role.COMMANDS if is_daily else Role.REFERENCE
    return Role.REFERENCE if themes or 2 * forms["prose"] < forms.total() else Role.PROSE


def _with_steps_freed(node: Node) -> Node:
    def freed(block: Block) -> Block:
        return replace(block, hold=Hold.ORDER) if block.steps and block.hold is Hold.BAN else block

    return replace(node, blocks=tuple(map(freed, node.blocks)), children=tuple(map(_with_steps_freed, node.children)))
