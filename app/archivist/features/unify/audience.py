"""Which text of an agent's file is meant for that agent alone."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from archivist.audit.repeats.copies import PREAMBLE
from archivist.base.errors import RefusedError
from archivist.compare.gist import plain_text
from archivist.features.unify.outline import Node, Role
from archivist.memory.document import Document, EntryKind
from archivist.memory.imports import CODE_SPAN
from archivist.review.wording import check_harmless

_NAMES = {
    "claude": r"claude(?: code)?",
    "gemini": r"gemini(?: cli)?",
    "codex": r"codex(?: cli)?",
    "copilot": r"copilot",
    "cursor": r"(?-i:Cursor)(?![- ](?:based|pagination|position))",
    "windsurf": r"windsurf",
    "cline": r"cline",
}
# What only that agent has.
_FEATURES = {
    "claude": r"(?-i:TodoWrite|WebFetch|WebSearch|AskUserQuestion|ExitPlanMode"
    r"|(?:Task|Agent|Skill|Bash|Edit|Read|Grep|Glob)`? tool)"
    r"|plan mode|sub-?agents?\b|ultrathink|(?<![\w/])/(?:compact|clear)\b|slash command"
    r"|\.claude/(?:settings|commands|hooks|agents)",
    "gemini": r"save_memory|run_shell_command|google_web_search|/memory (?:add|show|refresh)",
    "codex": r"apply_patch|update_plan",
    "copilot": r"[@#]workspace\b|#codebase\b",
    "cursor": r"@codebase\b",
}
# The name as part of a path, a package, a model or a service.
_NOT_THE_AGENT = r"(?![\w/]|\.\w|-(?!specific|only)|\s+(?:api|sdk|desktop|models?|pro|flash|sonnet|opus|haiku|\d))"
_ADDRESS = (
    r"(?:^\W*|\b(?:you are|you're|as|when (?:using|running in|you are))\s+){0}(?:\W*[:,]|\s+(?:should|must)\b|\W*$)"
    r"|(?:^\W*|\(){0}[- ](?:specific|only)\b|\b(?:you are|notes? for|instructions for)\s+{0}"
)
_MENTIONS_IN_README, _MENTIONS_IN_RULES = 5, 12
_POINTING = """a agent agents ai all also and are at canonical check coding conventions details development document
file first follow following for full further guidance guide guidelines in information instructions is it its live main
md more of please project read refer repo repository root rules see source the there these this to truth use"""


@dataclass(frozen=True)
class Subjects:
    """The agents that a project is about, as a front end for one is. Text can name those without being for them."""

    built_on: set[str]  # Even the names of its tools say nothing.
    named: set[str]


@dataclass(frozen=True)
class Audience:
    """For one file."""

    agents: Collection[str]
    paths: Collection[str]  # Its own names and the source's. Text about those would be false in another file.
    import_lines: Collection[int]  # Not every agent follows an import.
    subjects: Subjects
    linked_lines: Collection[int]  # Of the headings that other files link to.

    def is_own(self, node: Node) -> bool:
        if node.is_protected or any(line in self.import_lines for line in range(node.line, node.end_line + 1)):
            return True
        if not _is_harmless("\n".join(node.lines)):
            return True
        if node.role is Role.SECTION:
            return node.line in self.linked_lines or any(map(self._is_for_agent, _subject_lines(node)))
        if node.kind not in (EntryKind.ITEM, EntryKind.PARAGRAPH):
            return False
        names_file = any(_mentions(node.text, posixpath.basename(path)) for path in self.paths)
        return names_file or self._is_for_agent(node.text)

    def passage_of(self, node: Node) -> list[Node]:
        """What stays with an entry for one agent: the prose around a paragraph, or the list that a lead-in opens."""
        parent = node.parent
        if not (parent and node.passage and self._is_for_agent(node.text)) or PREAMBLE.match(plain_text(node.text)):
            return [node]
        if node.kind is EntryKind.PARAGRAPH and parent.heading and parent.parent:
            return [child for child in parent.children if child.role is not Role.SECTION]
        return [parent if parent.lead_in else node]

    def _is_for_agent(self, text: str) -> bool:
        prose = CODE_SPAN.sub("`", text)
        named = agents_named(prose)
        return any(
            (named == {agent} and agent not in self.subjects.named)
            or (agent in named and PREAMBLE.match(plain_text(text)))
            or re.search(_ADDRESS.format(_NAMES[agent]), prose, re.IGNORECASE)
            or (agent in _FEATURES.keys() - self.subjects.built_on and re.search(_FEATURES[agent], text, re.IGNORECASE))
            for agent in self.agents
        )


def _subject_lines(section: Node) -> list[str]:
    """What says what a section is about: its heading, and a paragraph that opens it."""
    opening = (node.text for node in section.children[:1] if node.kind is EntryKind.PARAGRAPH)
    titles = [section.heading.title] if section.heading else []
    return [*titles, *(text for text in opening if not PREAMBLE.match(plain_text(text)))]


def _is_harmless(text: str) -> bool:
    """A secret or an invisible character is never written anew."""
    try:
        check_harmless(text)
    except RefusedError:
        return False
    return True


def agents_named(text: str) -> set[str]:
    return {agent for agent in _NAMES if _mentions_of(agent, text)}


def subjects_of(readme: str, documents: Iterable[Document]) -> Subjects:
    """An entry counts once wherever it stands, so that unifying does not change the answer."""
    built_on = {agent for agent in _NAMES if len(_mentions_of(agent, readme)) >= _MENTIONS_IN_README}
    texts = {entry.text for document in documents for entry in document.entries if entry.kind is not EntryKind.CODE}
    counts = Counter(agent for text in texts for agent in agents_named(text))
    return Subjects(built_on, built_on | {agent for agent, count in counts.items() if count >= _MENTIONS_IN_RULES})


def _mentions_of(agent: str, text: str) -> list[str]:
    return re.findall(rf"(?<![\w./-])(?>{_NAMES[agent]}){_NOT_THE_AGENT}", text, re.IGNORECASE)


def _mentions(text: str, name: str) -> bool:
    """Not a file of that name in another folder."""
    return re.search(rf"(?<![\w-]/)(?<![\w-]){re.escape(name)}", text) is not None


def only_points_to(node: Node, paths: Collection[str]) -> bool:
    """As "See CLAUDE.md for the project's rules" does."""
    if node.kind not in (EntryKind.ITEM, EntryKind.PARAGRAPH) or node.children or node.leads or node.is_protected:
        return False
    names = "|".join(re.escape(name) for path in paths for name in (path, posixpath.basename(path)))
    rest, count = re.subn(rf"(?<![\w/-])(?:\.\.?/)*(?:{names})", " ", node.text) if names else ("", 0)
    return node.is_one_entry and count > 0 and {*re.findall(r"\w{2,}", rest.casefold())} <= {*_POINTING.split()}
