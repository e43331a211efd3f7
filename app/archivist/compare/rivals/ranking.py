"""From entries to scored pairs."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from archivist.compare.rivals.index import RivalIndex
from archivist.compare.rivals.profile import profile_of
from archivist.compare.rivals.signals import Meeting, Signals, signals_of
from archivist.compare.statement import Statement

_LEAST_LIKENESS = 0.04  # Rival rules often share no more than their subject.
_SAME_LIST = 0.5  # Items of one list share words because they were written together.
_USUAL_OF = 4  # Neighbours.


class Placed(NamedTuple):
    statement: Statement
    section: Hashable
    group: Hashable  # Its list.


class Weighing(NamedTuple):
    signals: Signals
    likeness: float

    @property
    def sameness(self) -> float:
        """How much it looks like one rule in two wordings."""
        return self.likeness * math.sqrt(self.signals.weaker_force) * (_SAME_LIST if self.signals.same_list else 1)


def weigh_pairs(entries: Sequence[Placed], admits: Callable[[int, int], bool]) -> dict[tuple[int, int], Weighing]:
    """Each entry with its nearest few, by their positions. `admits` says whether two may be paired at all."""
    index = RivalIndex([profile_of(entry.statement) for entry in entries], [entry.section for entry in entries])
    neighbours = [index.neighbours(position, partial(admits, position)) for position in range(len(entries))]
    usual = [_usual_likeness(found) for found in neighbours]
    weighed = {}
    for position, found in enumerate(neighbours):
        for other, likeness in found:
            a, b = sorted((position, other))
            if likeness >= _LEAST_LIKENESS and (a, b) not in weighed:
                together = entries[a].section == entries[b].section, entries[a].group == entries[b].group
                meeting = Meeting(likeness, math.sqrt(usual[a] * usual[b]), *together)
                weighed[a, b] = Weighing(signals_of(index, index.entries[a], index.entries[b], meeting), likeness)
    return weighed


def _usual_likeness(neighbours: list[tuple[int, float]]) -> float:
    nearest = sorted((likeness for _, likeness in neighbours), reverse=True) + [_LEAST_LIKENESS] * _USUAL_OF
    return fmean(nearest[:_USUAL_OF])
