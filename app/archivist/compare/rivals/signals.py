"""The signs that two entries contradict each other. A pair's score is their weighted sum."""

import math
from operator import mul
from typing import NamedTuple

from archivist.compare.rivals.index import RivalIndex, Weighed
from archivist.compare.rivals.profile import Profile

_RESTATED = 0.4  # The share of an entry that another may repeat before it counts as a restatement.
_LONG = 2.2  # The size of an entry with a handful of rare words.


class Signals(NamedTuple):
    """A rival is often one clause of a longer entry, so several signs ask more of the shorter one."""

    # They are about one thing.
    standing_out: float  # How much more alike they are than each is to its other neighbours.
    other_words: float  # Subjects that they share in different words.
    second_link: float  # One shared word can be chance.
    coverage: float  # How much of the shorter the longer touches.
    # They pull in different ways.
    rival_answers: float  # "By hand" and "generated".
    denial: float  # Shared terms that just one of them rules out.
    denied_name: float  # The rarest of those that is code or a proper noun.
    lone_ban: float  # Just one of them rules out anything.
    other_numbers: float
    # They are rules.
    shorter_force: float
    longer_force: float
    # They were written apart. Words found nowhere else also make two entries seem less alike than they are.
    shorter_own_words: float
    longer_own_words: float
    # Memory is full of these, and they seldom disagree.
    other_names: float  # Each names something that the other does not, so they are rules for different things.
    restatement: float
    wordiness: float
    both_long: float
    shorter_at_home: float  # It is with the rest of its subject, where its writer would have seen a rival.
    same_section: float

    @property
    def score(self) -> float:
        return math.fsum(map(mul, WEIGHTS, self))


# Fitted to contradictions planted in real files, so that each ranks above its file's other pairs, and then rounded.
WEIGHTS = Signals(
    standing_out=3.0,
    other_words=2.5,
    second_link=1.5,
    coverage=1.0,
    rival_answers=2.5,
    denial=0.5,
    denied_name=1.0,
    lone_ban=0.5,
    other_numbers=0.5,
    shorter_force=4.0,
    longer_force=2.5,
    shorter_own_words=2.5,
    longer_own_words=1.5,
    other_names=-1.0,
    restatement=-1.0,
    wordiness=-2.0,
    both_long=-3.0,
    shorter_at_home=-0.8,
    same_section=-1.0,
)


class Meeting(NamedTuple):
    """What is known of two entries besides their words."""

    likeness: float
    usual_likeness: float  # That of their other neighbours.
    same_section: bool


def signals_of(index: RivalIndex, a: Weighed, b: Weighed, meeting: Meeting) -> Signals:
    shorter, longer = (a, b) if a.size <= b.size else (b, a)
    one, other = shorter.profile, longer.profile
    shared = {term: weight * longer.terms[term] for term, weight in shorter.terms.items() if term in longer.terms}
    related = [name for name, said in one.subjects.items() if said.isdisjoint(other.subjects.get(name, said))]
    links = _links(shorter, longer, related), _links(longer, shorter, related)
    denied = [term for term in shared if (term in one.denied) != (term in other.denied)]
    repeated = sum(shared.values()) / (math.hypot(*shorter.terms.values()) ** 2 or 1)
    return Signals(
        standing_out=math.log(meeting.likeness / meeting.usual_likeness),
        other_words=math.sqrt(sum(a.subjects[name] * b.subjects[name] for name in related)),
        second_link=min(found[1] if found[1:] else 0 for found in links),
        coverage=sum(links[0]) / (sum(shorter.terms.values()) + 0.5),
        rival_answers=max(map(index.subject_rarity, _disputes(one, other)), default=0),
        denial=min(sum(shorter.terms[term] for term in denied), 2),
        denied_name=max((shared[term] for term in denied if term in one.names or term in other.names), default=0),
        lone_ban=bool(one.denied) != bool(other.denied),
        other_numbers=bool(one.numbers - other.numbers and other.numbers - one.numbers),
        shorter_force=one.force,
        longer_force=other.force,
        shorter_own_words=shorter.own_words,
        longer_own_words=longer.own_words,
        other_names=not (one.names <= other.terms.keys() or other.names <= one.terms.keys()),
        restatement=max(min(repeated, 1) - _RESTATED, 0),
        wordiness=math.log(a.size * b.size),
        both_long=max(math.log(shorter.size / _LONG), 0),
        shorter_at_home=math.log(shorter.at_home),
        same_section=meeting.same_section,
    )


def _links(a: Weighed, b: Weighed, related: list[str]) -> list[float]:
    """How strongly each word of `a` is tied to `b`, the strongest first. A word with many senses counts once."""
    links = {term: a.terms[term] / 2 for term in b.profile.above if term in a.terms}
    links |= {term: weight for term, weight in a.terms.items() if term in b.terms}
    for subject in related:
        word = min(a.profile.subjects[subject])
        links[word] = max(links.get(word, 0), min(a.subjects[subject], b.subjects[subject]))
    return sorted(links.values(), reverse=True)


def _disputes(one: Profile, other: Profile) -> list[str]:
    return [subject for subject, sides in one.sides.items() if sides.isdisjoint(other.sides.get(subject, sides))]
