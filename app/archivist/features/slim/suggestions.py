"""What to move, in the order in which a budget takes it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from archivist.features.slim.blocks import Hold
from archivist.features.slim.moves import Choice
from archivist.features.slim.outline import Role, Section
from archivist.features.slim.places import Places
from archivist.features.slim.target import Target
from archivist.features.slim.wording import title_says

_WORTH_A_POINTER = 100  # Tokens: about three times what one costs.
_MORE_THAN_A_POINTER = 45


class Rank(IntEnum):
    SUGGESTED = 0  # With no budget, these go and no others.
    SPARE = 1  # Prose, small pieces of reference, and the rarer commands.
    DAILY = 2  # The first commands, and the detail under a stressed title.
    ORDERS = 3
    BANS = 4


@dataclass(frozen=True)
class Step:
    rank: Rank
    choices: tuple[Choice, ...]  # All that one main section sends to one file at this rank.

    @property
    def tokens(self) -> int:
        return sum(choice.tokens for choice in self.choices)

    @property
    def price(self) -> float:
        """The share of it that is orders which would else have stayed."""
        free = (one.section.tokens_up_to(min(one.hold, usual_hold(one.section))) for one in self.choices)
        return round(1 - sum(free) / self.tokens, 1)


def usual_hold(section: Section) -> Hold:
    """The orders of a procedure are its steps, and those of a folder arrive when they apply."""
    return Hold.ORDER if section.role in (Role.PROCEDURE, Role.SCOPED) else Hold.NONE


def steps_for(target: Target, places: Places) -> list[Step]:
    """Within a rank the cheapest and then the largest comes first, so that a budget is met with few moves."""
    sections = target.outline.sections
    paths = {section.line: places.offered(section)[0] for section in sections if section.tokens_up_to(Hold.BAN)}
    offers = [(rank, Choice(one, paths[one.line], hold)) for one in sections for rank, hold in _offers(one, sections)]
    suggested = Counter[tuple[int, str]]()
    for rank, choice in offers:
        suggested[_pointer_of(choice)] += choice.tokens * (rank is Rank.SUGGESTED)
    groups: dict[tuple[Rank, tuple[int, str]], list[Choice]] = {}
    for rank, choice in offers:
        is_small = rank is Rank.SUGGESTED and suggested[_pointer_of(choice)] < _WORTH_A_POINTER
        groups.setdefault((Rank.SPARE if is_small else rank, _pointer_of(choice)), []).append(choice)
    steps, total = [], Counter[tuple[int, str]]()
    for rank, pointer in sorted(groups):
        step = Step(rank, tuple(groups[rank, pointer]))
        total[pointer] += step.tokens
        steps += [step] if total[pointer] > _MORE_THAN_A_POINTER else []
    return sorted(steps, key=lambda step: (step.rank, step.price, -step.tokens))


def _pointer_of(choice: Choice) -> tuple[int, str]:
    heading = choice.section.topic.heading
    return heading.line if heading else 0, choice.path


def _offers(section: Section, sections: Sequence[Section]) -> Iterator[tuple[Rank, Hold]]:
    """Each takes more of the section than the one before."""
    first = [] if section.role is Role.RULES else [(_rank_of(section, sections), usual_hold(section))]
    taken = 0
    for rank, hold in (*first, (Rank.ORDERS, Hold.ORDER), (Rank.BANS, Hold.BAN)):
        if (tokens := section.tokens_up_to(hold)) > taken:
            taken = tokens
            yield rank, hold


def _rank_of(section: Section, sections: Sequence[Section]) -> Rank:
    if any(title_says("ban", title) for title in section.trail):
        return Rank.DAILY
    if section.role is Role.COMMANDS:
        is_first = section is next(one for one in sections if one.role is Role.COMMANDS)
        return Rank.DAILY if is_first else Rank.SPARE
    return Rank.SUGGESTED if section.role in (Role.REFERENCE, Role.PROCEDURE, Role.SCOPED) else Rank.SPARE


def chosen_by(steps: Sequence[Step]) -> list[Choice]:
    """A later step takes the place of an earlier one for the same section."""
    latest = {choice.section.line: choice for step in steps for choice in step.choices}
    return [latest[line] for line in sorted(latest)]
