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

_LEAST_LIKENESS = 0.03  # Rival rules often share no more than their subject.
_LEAST_OF_USUAL = 0.35  # Below this a pair hardly ever ranks, so it is not worth weighing.
_SAME_LIST = 0.5  # Items of one list share words because they were written together.
_USUAL_OF = 4  # Neighbours.


class Placed(NamedTuple):
    statement: Statement
    section: Hashable
    group: Hashable  # Its list.


class Weighing(NamedTuple):
    signals: Signals
    likeness: float
    same_list: bool

    @property
    def sameness(self) -> float:
        """How much it looks like one rule in two wordings."""
        force = min(self.signals.shorter_force, self.signals.longer_force)
        return self.likeness * math.sqrt(force) * (_SAME_LIST if self.same_list else 1)


def weigh_pairs(entries: Sequence[Placed], admits: Callable[[int, int], bool]) -> dict[tuple[int, int], Weighing]:
    """Each entry with its nearest few, by their positions. `admits` says whether two may be paired at all."""
    index = RivalIndex([profile_of(entry.statement) for entry in entries], [entry.section for entry in entries])
    neighbours = [index.neighbours(position, partial(admits, position)) for position in range(len(entries))]
    usual = [_usual_likeness(found) for found in neighbours]
    weighed = {}
    for position, found in enumerate(neighbours):
        for other, likeness in found:
            a, b = sorted((position, other))
            usual_likeness = math.sqrt(usual[a] * usual[b])
            if likeness >= max(_LEAST_LIKENESS, _LEAST_OF_USUAL * usual_likeness) and (a, b) not in weighed:
                meeting = Meeting(likeness, usual_likeness, entries[a].section == entries[b].section)
                signals = signals_of(index, index.entries[a], index.entries[b], meeting)
                weighed[a, b] = Weighing(signals, likeness, entries[a].group == entries[b].group)
    return weighed


def _usual_likeness(neighbours: list[tuple[int, float]]) -> float:
    nearest = sorted((likeness for _, likeness in neighbours), reverse=True) + [_LEAST_LIKENESS] * _USUAL_OF
    return fmean(nearest[:_USUAL_OF])
