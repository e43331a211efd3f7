"""What each agent pays to start a chat at a repo's root, judged from the repo alone."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from archivist.base.errors import ArchivistError
from archivist.base.file_versions import Stamps, stamps
from archivist.live.chores import Chores
from archivist.live.repos import Workspace, logger
from archivist.live.state import RepoState
from archivist.memory.loading import load
from archivist.memory.loading.result import AGENT_NAMES, Status
from archivist.memory.loading.site import Site

MOST_READ_AT_ONCE = 50
_PATIENCE_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Cost:
    tokens: int
    is_cut: bool = False  # The agent's own limit drops some of it.
    is_partial: bool = False  # The agent may load more than Archivist could read.


Costs = Mapping[str, Cost]  # By agent. One that could not be measured is left out.


@dataclass(frozen=True)
class Measured:
    costs: Costs
    inputs: tuple[object, ...]
    read: Stamps = field(default_factory=dict)  # An import need not be a memory file, so nothing else watches it.


def measure(state: RepoState) -> Measured:
    known = [name for file in state.files for name in (file.path, *file.aliases)]
    site = Site(state.root, None, (*known, *(problem.path for problem in state.file_problems)))
    costs, read = {}, set[str]()
    for agent in AGENT_NAMES:
        try:
            context = load(agent, site, state.root)
        except ArchivistError:
            continue
        except Exception:  # One bad repo never stops the others.
            logger.exception("Could not work out what %s loads in %s", agent, state.root)
            continue
        is_cut = any(item.cut_at is not None for item in context.items)
        costs[agent] = Cost(context.tokens, is_cut, any(item.status is Status.UNKNOWN for item in context.items))
        read.update(item.source.real for item in context.items if item.is_loaded)
    return Measured(costs, _inputs(state), stamps(state.root, read))


def _inputs(state: RepoState) -> tuple[object, ...]:
    # The audit's fingerprint covers the agents' settings files.
    return state.files, state.file_problems, state.file_stamps, state.fingerprint


class CostCache:
    """Keeps each repo's costs until its state changes. A request reads a few repos, and one thread reads the rest."""

    def __init__(self) -> None:
        self._measured: dict[str, Measured] = {}
        self._chores = Chores("measure_costs", self._measure_later)

    def exact(self, state: RepoState) -> Costs:
        """Checked against the files, and read again if need be."""
        kept = self._kept(state)
        if kept is None or stamps(state.root, kept.read) != kept.read:
            kept = self._measured[state.key] = measure(state)
        return kept.costs

    def soon(self, workspace: Workspace, states: Sequence[RepoState]) -> dict[str, Costs]:
        """The costs that can be had quickly, by key. The workspace's listeners hear as the others arrive."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        found, allowance = {}, MOST_READ_AT_ONCE
        is_few = len(states) <= MOST_READ_AT_ONCE
        for state in (state for state in states if state.scanned):
            kept = self._kept(state)
            if (is_few or not kept) and allowance and time.monotonic() < deadline:
                found[state.key] = self.exact(state)
                allowance -= 1
            elif kept:
                found[state.key] = kept.costs
            else:
                self._chores.add({state.key: (workspace, state)})
        return found

    def _kept(self, state: RepoState) -> Measured | None:
        kept = self._measured.get(state.key)
        return kept if kept and kept.inputs == _inputs(state) else None

    def _measure_later(self, jobs: list[tuple[Workspace, RepoState]]) -> None:
        for workspace, state in jobs:
            if not workspace.is_closed:
                self.exact(state)
                workspace.notify(state.key)
