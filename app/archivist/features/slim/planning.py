"""A slim plan: chosen for a budget or by a person, checked for losses, and costed for each agent."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archivist.base.config import SETTINGS_FILE
from archivist.base.encoding import decode
from archivist.base.errors import RefusedError
from archivist.compare.display import counted, quote, some_of
from archivist.features.slim.blocks import Hold, obstacle_of
from archivist.features.slim.moves import Choice, drafts_for
from archivist.features.slim.places import Places
from archivist.features.slim.suggestions import Rank, Step, chosen_by, steps_for, usual_hold
from archivist.features.slim.target import Target, always_loaded, open_target
from archivist.memory.delivery.losses import lost
from archivist.memory.delivery.state import clone_of
from archivist.memory.document import estimate_tokens
from archivist.memory.kinds import kind_of, may_be_document
from archivist.memory.loading.result import AGENT_NAMES
from archivist.review.draft import Draft
from archivist.review.plan_losses import Cost, costs_between
from archivist.review.sections import as_plan, planned_files

_SECOND_THOUGHTS = 4  # Each costs a whole plan.


@dataclass(frozen=True)
class Slimming:
    target: Target
    choices: tuple[Choice, ...]
    draft: Draft | None  # None if nothing moves.
    files: Mapping[str, bytes | None]
    budget: int | None
    least: int | None = None  # What would be left if everything went. Only for a budget that cannot be met.

    @property
    def tokens(self) -> int:
        return _tokens_left(self.target, self.files)

    @property
    def is_within_budget(self) -> bool:
        return self.budget is None or self.tokens <= self.budget

    @property
    def costs(self) -> tuple[Cost, ...]:
        state = self.target.state
        return costs_between(state, state.after(self.files), self.target.home)

    @property
    def notes(self) -> list[str]:
        """What a person should know before they accept."""
        target, notes = self.target, []
        if self.least is not None:
            notes.append(
                f"A budget of {counted(self.budget or 0, 'token')} cannot be met: about {self.least:,} would be left "
                "if every section moved, in headings, pointers and text that cannot move. So the budget is set aside."
            )
        elif not self.is_within_budget:
            notes.append(f"This is {counted(self.tokens - (self.budget or 0), 'token')} over the budget.")
        for hold, what in ((Hold.ORDER, "orders"), (Hold.BAN, "bans and pitfalls")):
            if titles := [quote(one.section.title, 40) for one in self.choices if _gives_up(one, hold)]:
                notes.append(f"Some {what} move too, and are then read only on demand: those of {some_of(titles)}.")
        notes += [
            f"{path} is not in a folder of agents' documents, so it will be neither audited nor reviewed. "
            f"To have it so, add it to memory.include in {SETTINGS_FILE}."
            for path in dict.fromkeys(choice.path for choice in self.choices)
            if not (kind_of(path) or may_be_document(path) or target.subject.memory.file(path))
        ]
        blocks = (block for section in target.outline.sections for block in section.blocks)
        obstacles = (obstacle_of(span) for block in blocks if block.hold is Hold.FIXED for span in block.spans)
        notes += dict.fromkeys(f"Left alone: {obstacle}" for obstacle in obstacles if obstacle)
        if self.draft:
            notes += [
                f"{copy.path} is largely a copy, but differs in what moves, so it stays as it is. Unify the two first."
                for copy in target.copies
                if copy.path not in self.files
            ]
        larger = [path for path, tokens in always_loaded(target.state).items() if tokens > target.tokens]
        return notes + [f"{path} costs more than this file does." for path in larger[:1] if not self.draft]


def _gives_up(choice: Choice, hold: Hold) -> bool:
    is_unusual = usual_hold(choice.section) < hold <= choice.hold
    return is_unusual and any(block.hold is hold for block in choice.section.blocks)


def _tokens_left(target: Target, files: Mapping[str, bytes | None]) -> int:
    data = files.get(target.path)
    return target.tokens if data is None else estimate_tokens(decode(data, target.path)[0])


def suggest(target: Target, places: Places, budget: int | None = None) -> Slimming:
    def left_after(some: Sequence[Step]) -> int:
        return _tokens_left(target, planned_files(target.read, *drafts_for(target, places, chosen_by(some))))

    if budget is not None and target.tokens <= budget:
        return plan(target, places, [], budget)
    steps = steps_for(target, places)
    suggested = chosen_by([step for step in steps if step.rank is Rank.SUGGESTED])
    if budget is None:
        return plan(target, places, suggested)
    if (least := min(left_after(steps), target.tokens)) > budget:
        return plan(target, places, suggested, budget, least)
    taken = steps[: bisect_left(range(len(steps)), True, key=lambda count: left_after(steps[:count]) <= budget)]
    # The last step may have saved enough for some that were only taken for the budget's sake to stay.
    room = budget - left_after(taken)
    spare = [step for step in taken[:-1] if step.rank is not Rank.SUGGESTED and step.tokens // 2 <= room]
    for step in spare[::-1][:_SECOND_THOUGHTS]:
        fewer = [other for other in taken if other is not step]
        taken = fewer if left_after(fewer) <= budget else taken
    return plan(target, places, chosen_by(taken), budget)


def plan(
    target: Target, places: Places, choices: Sequence[Choice], budget: int | None = None, least: int | None = None
) -> Slimming:
    if not (drafts := drafts_for(target, places, choices)):
        return Slimming(target, (), None, {}, budget, least)
    options = {"path": target.path, "budget": budget}
    draft = as_plan(target.read, drafts, f"Slim {target.path}", maker="slim", options=options)
    files = planned_files(target.read, draft)
    for state in (target.state, clone_of(target.state)):
        for agent, pieces in lost(state, state.after(files), {*AGENT_NAMES, *state.agents}).items():
            raise RefusedError(
                f"{AGENT_NAMES.get(agent, agent.capitalize())} could no longer reach {quote(pieces[0].text, 60)}, "
                f"from {pieces[0].path}:{pieces[0].line}.",
                "Choose another place for it, or move more, so that no limit cuts off its pointer.",
            )
    return Slimming(target, tuple(choices), draft, files, budget, least)


def slim(root: Path, path: str = "", budget: int | None = None) -> Slimming:
    target = open_target(root, path)
    return suggest(target, Places(target), budget)


def replan(root: Path, options: Mapping[str, Any]) -> Draft | None:
    """For the engine, when a plan's files have changed."""
    return slim(root, options["path"], options["budget"]).draft
