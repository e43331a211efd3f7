"""What the work since a commit did to each agent: the rules that came, moved, went or fell out of reach."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from archivist.audit.finding import Location, Tally
from archivist.audit.since.starts import commit_for
from archivist.audit.since.states import maybe_edited, state_at
from archivist.audit.tree import Tree
from archivist.base.json_types import Json
from archivist.compare.rewordings import rewordings
from archivist.compare.secrets import mask
from archivist.memory.delivery.changes import Changes, changes_for
from archivist.memory.delivery.leads import leads
from archivist.memory.delivery.obstacles import Obstacle, obstacle_to
from archivist.memory.delivery.pieces import Piece
from archivist.memory.delivery.state import State, state_of
from archivist.memory.kinds import is_writable_kind
from archivist.memory.loading.result import AGENT_NAMES


@dataclass(frozen=True)
class Effect:
    """On one agent that starts in one folder."""

    agent: str
    tokens_before: int
    tokens_after: int
    changes: Changes
    obstacles: dict[str, Obstacle]  # By the file that holds unloaded text.

    @cached_property
    def rewordings(self) -> dict[Piece, Piece]:
        """Of the removed entries, those that an added one seems to replace."""
        old, new = ([change.piece for change in some] for some in (self.changes.removed, self.changes.added))
        pairs = rewordings([piece.text for piece in old], [piece.text for piece in new])
        return {old[one]: new[other] for one, other in pairs.items()}

    @property
    def tally(self) -> Tally:
        changes, reworded = self.changes, len(self.rewordings)
        deleted = (one.piece for one in changes.removed if one.piece not in self.rewordings)
        return Tally(
            self.agent,
            AGENT_NAMES[self.agent],
            self.tokens_before,
            self.tokens_after,
            added=len(changes.added) - reworded,
            moved=len(changes.moved),
            reworded=reworded,
            unloaded=len(changes.unloaded),
            removed=tuple(Location(piece.path, piece.line, piece.text) for piece in deleted),
        )


@dataclass(frozen=True)
class Comparison:
    before: State
    after: State
    edited: frozenset[str]  # The Markdown files that differ.

    def effect_on(self, agent: str, folder: str = "") -> Effect:
        changes = changes_for(self.before, self.after, agent, folder, self.edited)
        firsts = {change.piece.path: change for change in reversed(changes.unloaded)}
        obstacles = {path: obstacle_to(change, self.after, agent, folder) for path, change in firsts.items()}
        before, after = (state.context(agent, folder).tokens for state in (self.before, self.after))
        return Effect(agent, before, after, changes, obstacles)


@contextmanager
def compared_with(commit: str, now: State, agents: Sequence[str], folder: str = "") -> Iterator[Comparison]:
    edited = maybe_edited(commit, now.root)
    read = {
        *filter(None, (now.site.source(now.root / name) for name in now.memory.by_name)),
        *(item.source for agent in agents for item in now.context(agent, folder).items),
        *(lead.source for agent in agents for lead in leads(now, agent, folder).values()),
    }
    with state_at(commit, now, edited, read) as then:
        documents = filter(is_writable_kind, edited)
        yield Comparison(then, now, frozenset(path for path in documents if _data(then, path) != _data(now, path)))


def _data(state: State, path: str) -> bytes | None:
    source = state.site.source(state.root / path)
    return source.data if source else None


def effect_since(ref: str, root: Path, home: Path | None, agent: str, folder: str) -> Effect:
    """From the commit itself to the work tree."""
    with compared_with(commit_for(Tree(root), ref), state_of(root, home), [agent], folder) as comparison:
        return comparison.effect_on(agent, folder)


def effect_json(effect: Effect) -> Json:
    changes = effect.changes
    return {
        "tokens_before": effect.tokens_before,
        "tokens_after": effect.tokens_after,
        "added": [{**_json(one.piece), "way": one.lead.way} for one in changes.added],
        "moved": [{**_json(one.piece), "way": one.lead.way, "from": _json(one.was)} for one in changes.moved],
        "removed": [
            {**_json(one.piece), "reworded_as": (new := effect.rewordings.get(one.piece)) and _json(new)}
            for one in changes.removed
        ],
        "unloaded": [
            {**_json(one.piece), "from": _json(one.was), "reason": mask(effect.obstacles[one.piece.path].reason)}
            for one in changes.unloaded
        ],
    }


def _json(piece: Piece) -> Json:
    return {"path": mask(piece.path), "line": piece.line, "text": mask(piece.text)}
