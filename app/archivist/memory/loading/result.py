"""The answer: which files an agent is given, in what order, and how much of each."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from archivist.base.encoding import split_lines, strip_ending
from archivist.memory.document import Document, Entry, estimate_tokens
from archivist.memory.kinds import FileKind, is_writable_kind
from archivist.memory.loading.source import Source

AGENT_NAMES = {
    "codex": "Codex",
    "claude": "Claude Code",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
    "copilot": "Copilot",
}


class Status(StrEnum):
    LOADED = "loaded"
    CUT = "cut"
    ON_DEMAND = "on-demand"
    NOT_LOADED = "not-loaded"
    UNKNOWN = "unknown"  # The agent may load it, but Archivist did not read it.


class Cause(StrEnum):
    """The reasons for a loss that the audit acts on."""

    HIDDEN = "hidden"
    LIMIT = "limit"
    TOO_DEEP = "too-deep"


@dataclass(frozen=True)
class Item:
    """One file, as an agent meets it."""

    source: Source
    status: Status
    reason: str
    loaded_bytes: int = 0  # At the start of a chat.
    cause: Cause | None = None
    hidden_by: Source | None = None
    importer: Source | None = None
    import_line: int = 0
    depth: int = 0  # How many imports lead to it.
    cut_at: int | None = None  # The offset of the first byte that a limit takes away.

    @property
    def is_loaded(self) -> bool:
        return self.status in (Status.LOADED, Status.CUT)

    @property
    def tokens(self) -> int:
        return -(-self.loaded_bytes // 4)

    @cached_property
    def cut_line(self) -> int | None:
        """The line that holds the first lost byte."""
        if self.cut_at is None:
            return None
        kept = self.source.text_before(self.cut_at)
        is_inside_ending = kept.endswith("\r") and self.source.text.startswith("\n", len(kept))
        return len(split_lines(kept + ".")) - is_inside_ending

    @property
    def lost_entries(self) -> list[Entry]:
        """The entries that a limit cuts short or drops. Only Markdown has any."""
        if self.cut_at is None or self.source.document is None or not is_writable_kind(self.source.real):
            return []
        return entries_past(self.source.document, self.cut_at)


@dataclass(frozen=True)
class Budget:
    limit: int
    wanted: int  # The bytes of the files that share it.
    once_trusted: int  # The limit for someone who has trusted the project, so that its own settings count.
    names: tuple[str, ...] = ()  # Of the files that could spend it, in any folder.
    reset_by: tuple[str, ...] = ()  # A folder that holds one of these names may have another budget.


@dataclass(frozen=True)
class Description:
    """What an agent is told of a skill, subagent or command, whose text loads only on demand."""

    path: str
    kind: FileKind
    name: str
    text: str
    unlisted: str = ""  # Why the agent is told nothing of it.

    @property
    def tokens(self) -> int:
        return 0 if self.unlisted else estimate_tokens(f"{self.name}: {self.text}")


@dataclass(frozen=True)
class Context:
    agent: str
    folder: str  # Repo-relative, and empty for the root.
    items: tuple[Item, ...]
    notes: tuple[str, ...]  # What could not be read or known.
    budget: Budget | None = None
    descriptions: tuple[Description, ...] = ()  # Filled in only by `load_with_descriptions`.

    @property
    def agent_name(self) -> str:
        return AGENT_NAMES[self.agent]

    @property
    def loaded_bytes(self) -> int:
        return sum(item.loaded_bytes for item in self.items)

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items) + self.description_tokens

    @property
    def description_tokens(self) -> int:
        return sum(description.tokens for description in self.descriptions)


def entries_past(document: Document, offset: int) -> list[Entry]:
    """The entries whose text does not end within the first `offset` bytes."""
    position, codec = len(document.encoding.bom), document.encoding.codec
    for number, line in enumerate(document.lines, 1):
        if position + len(strip_ending(line).encode(codec)) > offset:
            return [entry for entry in document.entries if entry.end_line >= number]
        position += len(line.encode(codec))
    return []
