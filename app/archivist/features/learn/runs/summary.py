"""The commands of one log, as the little that lessons and evidence need of each."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from archivist.base.json_types import Json
from archivist.chats.events import Run
from archivist.chats.places import Places
from archivist.compare.secrets import mask
from archivist.features.learn.runs.outcomes import Outcome, outcomes_of
from archivist.features.learn.runs.scripts import Step, steps_in
from archivist.features.learn.runs.shapes import Shape, shape_of

MOST_USES = 3000  # Of one log.
REACH = 6  # How many commands after a failure one may still be in its place.
_IDLE = frozenset(
    {*("echo", "printf", "head", "tail", "wc", "sort", "uniq", "cut", "tr", "tee", "nl", "pwd", "true", "false")}
    | {*("sleep", "wait", "set", "export", "unset", "which", "type", "command", "test", "date", "exit", "read")}
    | {*("for", "while", "until", "if", "elif", "fi", "done", "case", "esac", "break", "continue", "source", ".")}
)
_WORKTREE = re.compile(r"^(?:[^/]+/)?\.?worktrees/[^/]+/?")  # One that has been removed.


class Use(NamedTuple):
    shape: Shape
    folder: str  # From the top of the repo.
    outcome: Outcome
    at: int
    key: str  # Equal for its copy in a forked chat.


class Summary:
    def __init__(self, stored: Json | None = None) -> None:
        self.uses = uses_in(stored) if stored else []

    def add(self, run: Run, places: Places) -> None:
        commands, last = _commands_in(run.command)
        outcomes = outcomes_of(run, commands, last) if last and commands else []
        for index, ((step, shape), outcome) in enumerate(zip(commands, outcomes, strict=True)):
            folder = None if step.folder is None else places.within(os.path.join(run.cwd, step.folder))
            if folder is not None:
                self.uses.append(Use(shape, _shown(folder), outcome, int(run.at), f"{run.key[:10]}{index}"))
        if len(self.uses) > 2 * MOST_USES:
            self._trim()

    def as_json(self) -> Json:
        self._trim()
        shapes = {shape: index for index, shape in enumerate(dict.fromkeys(use.shape for use in self.uses))}
        return {"shapes": list(shapes), "uses": [(shapes[use.shape], *use[1:]) for use in self.uses]}

    def _trim(self) -> None:
        """Keeps the latest, but gives up to half the room to earlier failures and what followed them."""
        if len(self.uses) > MOST_USES:
            early, late = self.uses[: -MOST_USES // 2], self.uses[-MOST_USES // 2 :]
            failures = (index for index, use in enumerate(early) if use.outcome.is_failure)
            telling = {index + step for index in failures for step in range(REACH + 1)}
            kept = sorted(range(len(early)), key=telling.__contains__)[-MOST_USES // 2 :]
            self.uses = [*(early[index] for index in sorted(kept)), *late]


def uses_in(stored: Json) -> list[Use]:
    shapes = [Shape(*fields) for fields in stored["shapes"]]
    return [Use(shapes[shape], folder, Outcome(outcome), at, key) for shape, folder, outcome, at, key in stored["uses"]]


def chats_in(summaries: Iterable[Json]) -> Iterator[list[Use]]:
    """The uses of each chat, less those that it copied from another."""
    seen: set[str] = set()
    for stored in summaries:
        uses = list({use.key: use for use in uses_in(stored) if use.key not in seen}.values())
        seen.update(use.key for use in uses)
        yield uses


@lru_cache(maxsize=1024)
def _commands_in(script: str) -> tuple[list[tuple[Step, Shape]], Step | None]:
    """Less those that only filter or print, with the script's last command."""
    steps = steps_in(script)
    shaped = ((step, shape_of(step)) for step in steps if step.before != "|" and step.words[0] not in _IDLE)
    return [(step, shape) for step, shape in shaped if shape], steps[-1] if steps else None


@lru_cache(maxsize=256)
def _shown(folder: str) -> str:
    return mask(_WORKTREE.sub("", folder))
