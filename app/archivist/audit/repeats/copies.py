"""Instruction files that stand side by side, each for its own agent."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from archivist.audit.subject import Subject
from archivist.compare.gist import plain_text
from archivist.memory.discovery import Memory, MemoryFile
from archivist.memory.document import Document, Entry
from archivist.memory.scopes import rule_home

_LEAST_SHARED = 2
_MOST = 0.5
# The main file of each agent, the likeliest original first.
_MAIN_FILES = {
    "AGENTS.md": "any",
    ".claude/CLAUDE.md": "claude",
    "CLAUDE.md": "claude",
    "GEMINI.md": "gemini",
    ".github/copilot-instructions.md": "copilot",
    ".cursorrules": "cursor",
    ".windsurfrules": "windsurf",
    ".clinerules": "cline",
}
# What a copy is meant to change: the name of its agent, and of itself.
_AGENT = re.compile(
    r"\((?:claude\.ai|chatgpt\.com|openai\.com)[\w/.]*\)|(?:\.github/)?copilot-instructions\.md|\.\w{5,8}rules\b"
    r"|\b(?:agents|claude|gemini)\.md|\b(?:claude(?: code)?|gemini(?: cli)?|(?:openai )?codex(?: cli)?"
    r"|(?:github )?copilot|cursor|windsurf|cline|(?:ai )?(?:coding )?(?:agents?|assistants?))\b"
)
_FOR_ONE_AGENT = re.compile(r"(?i)\b(?:claude|gemini|codex|copilot|windsurf|cline|agents\.md)\b|(?-i:Cursor)|^@\S+$")
PREAMBLE = re.compile(r"this (?:file|document) (?:provides|contains|gives) (?:guidance|instructions|context)")


@dataclass(frozen=True)
class Counterparts:
    folder: str
    original: Document
    copy: Document
    in_original: dict[str, Entry]  # By the text that a faithful copy would share.
    in_copy: dict[str, Entry]

    @property
    def shared(self) -> int:
        return len(self.in_original.keys() & self.in_copy.keys())

    @property
    def is_copy(self) -> bool:
        """Most of each file is in the other."""
        return self.shared >= max(_LEAST_SHARED, _MOST * len(self.in_original), _MOST * len(self.in_copy))

    @property
    def is_partial_copy(self) -> bool:
        """At least, most of the shorter file is in the longer. A short file needs more than a line or two."""
        shorter = min(len(self.in_original), len(self.in_copy))
        return self.is_copy or self.shared >= max(2 * _LEAST_SHARED, _MOST * shorter)

    @property
    def is_extract(self) -> bool:
        """The shorter file sends its reader to the longer, and has no other version of any entry of that."""
        sides = [(self.copy, self.in_copy), (self.original, self.in_original)]
        (_, short), (whole, long) = sorted(sides, key=lambda side: len(side[1]))
        name = whole.path.removeprefix(self.folder)
        pointers = {text for text, entry in short.items() if text not in long and name in entry.text}
        if not pointers:
            return False
        own = [set(text.split()) for text in short.keys() - long.keys() - pointers]
        others = [set(text.split()) for text in long.keys() - short.keys()]
        return not any(len(one & other) > _MOST * len(one | other) for one in own for other in others)


def drift_between(memory: Memory, pair: Counterparts) -> list[tuple[Document, Entry]]:
    """The entries that only one of the files gives its agent, though nothing marks them as meant for that one."""
    found = []
    for ours, entries, theirs in (
        (pair.original, pair.in_original, pair.copy),
        (pair.copy, pair.in_copy, pair.original),
    ):
        imported = (file.document for file in memory.files if theirs.path in file.imported_by)
        known = {text for document in (theirs, *imported) for text in _entries(document)}
        found += [(ours, entry) for text, entry in entries.items() if text not in known and not _is_meant(entry)]
    return found


def _is_meant(entry: Entry) -> bool:
    """A tool wrote it for this file, or it names an agent, or its section does."""
    sections = entry.heading.trail[1:] if entry.heading else ()
    return bool(entry.protection) or any(map(_FOR_ONE_AGENT.search, (entry.text, *sections)))


def counterparts(subject: Subject) -> list[Counterparts]:
    """The main files of each folder in pairs, and each rule file that is a copy of another agent's main file."""
    entries = cache(_entries)

    def pair(folder: str, a: MemoryFile, b: MemoryFile) -> Iterator[Counterparts]:
        if a is not b and a.path not in b.imported_by and b.path not in a.imported_by:
            yield Counterparts(folder, a.document, b.document, entries(a.document), entries(b.document))

    folders = _main_files(subject.memory)
    found: list[Counterparts] = []
    for folder, files in folders.items():
        for a, b in combinations(files.values(), 2):
            found += pair(folder, a, b)
    for file in subject.memory.files:
        agent, folder = rule_home(file.path) or ("", "")
        for owner, main in folders.get(folder, {}).items() if agent else ():
            found += (other for other in pair(folder, main, file) if owner != agent and other.is_copy)
    # A file comes up again under each symlink to it.
    unique: dict[frozenset[str], Counterparts] = {}
    for other in found:
        unique.setdefault(frozenset((other.original.path, other.copy.path)), other)
    return list(unique.values())


def _main_files(memory: Memory) -> dict[str, dict[str, MemoryFile]]:
    """By folder, and then by agent."""
    folders: dict[str, dict[str, MemoryFile]] = defaultdict(dict)
    names = {name: file for name, file in memory.by_name.items() if not file.is_on_demand}
    for main, agent in _MAIN_FILES.items():
        for name in [name for name in names if f"/{name}".endswith(f"/{main}")]:
            folders[name.removesuffix(main)][agent] = names.pop(name)
    return folders


def _entries(document: Document) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in document.entries:
        text = " ".join(_AGENT.sub(" ", plain_text(entry.text).lower()).split())
        if text and not PREAMBLE.match(text):
            found.setdefault(text, entry)
    return found
