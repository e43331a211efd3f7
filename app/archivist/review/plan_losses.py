"""What a move of sections, or a plan, does to each agent. Text behind a pointer or in a skill is still within reach."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from archivist.memory.delivery.leads import leads
from archivist.memory.delivery.losses import lost, starts
from archivist.memory.delivery.pieces import Piece
from archivist.memory.delivery.state import State
from archivist.memory.loading.result import AGENT_NAMES
from archivist.review.spans import Span, find_span
from archivist.review.succession import Succession


@dataclass(frozen=True)
class Unreachable:
    """Entries that an agent can get to now, and could not afterwards."""

    agent: str
    path: str  # The file that would hold them.
    pieces: tuple[Piece, ...]
    reached_from: str = ""  # A folder in which the agent would still get them, if it were started there.
    further_files: int = 0  # Those that only the text which is lost leads to.


@dataclass(frozen=True)
class Cost:
    """The tokens that an agent loads at the start of every chat."""

    agent: str
    before: int
    after: int

    def __str__(self) -> str:
        change = f" → {self.after:,}" if self.after != self.before else ""
        return f"{AGENT_NAMES[self.agent]} {self.before:,}{change}"


def costs_between(before: State, after: State, folder: str = "") -> tuple[Cost, ...]:
    """For each of the repo's agents, started in that folder."""
    agents = (agent for agent in AGENT_NAMES if agent in before.agents | after.agents)
    return tuple(Cost(one, before.context(one, folder).tokens, after.context(one, folder).tokens) for one in agents)


@dataclass(frozen=True)
class Rearranged:
    before: State
    change: Succession

    @cached_property
    def after(self) -> State:
        return self.before.after(self.change.files)

    def costs(self) -> tuple[Cost, ...]:
        return costs_between(self.before, self.after)

    def unreachable(self) -> Iterator[Unreachable]:
        for agent, pieces in lost(self.before, self.after).items():
            places = starts(self.before, self.after, agent)
            reached = {path: folder for folder in reversed(places) for path in leads(self.after, agent, folder)}
            by_file: dict[str, list[Piece]] = {}
            for piece in (piece for piece in pieces if piece.is_entry):
                if path := self._holder(piece, reached):
                    by_file.setdefault(path, []).append(piece)
            causes = [path for path in by_file if path in self.change.files] or [*by_file]
            further = len(by_file) - len(causes)
            for index, path in enumerate(causes):
                yield Unreachable(agent, path, tuple(by_file[path]), reached.get(path, ""), 0 if index else further)

    def _holder(self, piece: Piece, reached: Container[str]) -> str:
        """Nothing for text that is meant to go, or whose heir says it in other words where the agent looks."""
        for span, heir_path, destinations in self._spans:
            if span.path == piece.path and span.line <= piece.line <= span.end_line:
                return destinations[0] if destinations else "" if heir_path in reached else heir_path
        if (piece.path, piece.line) in self.change.heirs:
            heir = self.change.heirs[piece.path, piece.line]
            return heir.path if heir and heir.path not in reached else ""
        return piece.path

    @cached_property
    def _spans(self) -> list[tuple[Span, str, list[str]]]:
        drafts = ((edit.draft.path, edit.draft.transfer) for edit in self.change.edits)
        return [
            (find_span(self.change.read(path), transfer.span), transfer.heir, [one.path for one in transfer.to])
            for path, transfer in drafts
            if transfer.span
        ]
