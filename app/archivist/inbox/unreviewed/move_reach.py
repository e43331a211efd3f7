"""Whether each agent that had a text still gets it, where a move put it."""

from collections import defaultdict
from dataclasses import dataclass, field

from archivist.inbox.unreviewed.moves import Move
from archivist.memory.delivery.leads import Lead, Way, leads
from archivist.memory.delivery.losses import starts
from archivist.memory.delivery.state import State
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.sharing import personal_among

_LOST = "Out of reach"
_LABELS = {
    Way.ALWAYS: "Always loaded",
    Way.NESTED: "Loaded in its folder",
    Way.SCOPED: "Loaded when it applies",
    Way.SKILL: "Loaded on demand",
    Way.POINTER: "Pointed to",
}


@dataclass(frozen=True)
class Reach:
    """For the agents that fare alike."""

    agents: tuple[str, ...]
    way: Way | None
    reason: str

    @property
    def is_lost(self) -> bool:
        return self.way is None

    @property
    def label(self) -> str:
        return _LABELS[self.way] if self.way else _LOST

    @property
    def names(self) -> list[str]:
        return [AGENT_NAMES.get(agent, agent.capitalize()) for agent in self.agents]


@dataclass(frozen=True)
class ReachFinder:
    state: State
    _known: dict[tuple[str, str], dict[str, Lead]] = field(default_factory=dict)

    def of(self, move: Move) -> tuple[Reach, ...]:
        """Losses first. An agent that reads neither end is left out."""
        alike = defaultdict(list)
        before = ReachFinder(self.state.after({move.path: move.edits[0].data})) if move.deletes_file else self
        for agent in sorted(self.state.agents | before.state.agents):
            if outcome := self._outcome(move, agent, before):
                alike[outcome].append(agent)
        found = [Reach(tuple(agents), *outcome) for outcome, agents in alike.items()]
        personal = personal_among(self.state.root, {move.path, move.to})
        if move.to in personal and move.path not in personal:
            found.append(Reach(("teammates",), None, f"{move.to} is personal, so other checkouts lack it."))
        return tuple(sorted(found, key=lambda one: not one.is_lost))

    def _outcome(self, move: Move, agent: str, before: "ReachFinder") -> tuple[Way | None, str] | None:
        reached = [(folder, self._leads(agent, folder)) for folder in starts(self.state, self.state, agent)]
        last = move.arrived[-1].line + len(move.arrived[-1].lines) - 1
        for folder, lead in ((folder, some[move.to]) for folder, some in reached if move.to in some):
            if not lead.arrives(last):
                return None, f"{move.to} is cut off at line {lead.cut_line}."
            if folder and lead.way is Way.ALWAYS:
                return Way.NESTED, f"In a chat that starts in {folder}/."
            return lead.way, "" if lead.way is Way.ALWAYS else lead.reason
        had_it = any(move.path in before._leads(agent, folder) for folder in starts(before.state, self.state, agent))
        return (None, f"Nothing that is loaded imports {move.to} or points to it.") if had_it else None

    def _leads(self, agent: str, folder: str) -> dict[str, Lead]:
        if (agent, folder) not in self._known:
            self._known[agent, folder] = leads(self.state, agent, folder)
        return self._known[agent, folder]
