"""The signs that two entries contradict each other. A pair's score is their weighted sum."""

import math
from typing import NamedTuple

from archivist.compare.rivals.index import RivalIndex, Weighed
from archivist.compare.rivals.lexicon import Sense
from archivist.compare.rivals.profile import Profile

_RESTATED = 0.4  # The share of an entry that another may repeat before it counts as a restatement.


class Signals(NamedTuple):
    # They are about one thing.
    standing_out: float  # How much more alike they are than each is to its other neighbours.
    other_words: float  # Subjects that they share in different words.
    second_link: float  # One shared word can be chance.
    coverage: float  # How much of each the other touches.
    # They pull in different ways.
    rival_answers: float  # "By hand" and "generated".
    denial: float  # One rules out what the other asks for.
    other_numbers: float
    exclusive: float  # "Only" and "every" leave no room for an exception.
    # They are rules.
    stronger_force: float
    weaker_force: float
    # Memory is full of these, and they seldom disagree.
    same_ban: float
    restatement: float
    wordiness: float
    at_home: float  # Each is with the rest of its subject, where its writer would have seen a rival.
    same_section: float
    same_list: float

    @property
    def score(self) -> float:
        return sum(weight * value for weight, value in zip(WEIGHTS, self, strict=True))


WEIGHTS = Signals(
    standing_out=2.2,
    other_words=2.5,
    second_link=1.5,
    coverage=1.0,
    rival_answers=2.5,
    denial=1.0,
    other_numbers=1.0,
    exclusive=0.5,
    stronger_force=3.5,
    weaker_force=3.0,
    same_ban=-1.0,
    restatement=-2.0,
    wordiness=-2.0,
    at_home=-3.0,
    same_section=-1.5,
    same_list=-1.0,
)


class Meeting(NamedTuple):
    """What is known of two entries besides their words."""

    likeness: float
    usual_likeness: float  # That of their other neighbours.
    same_section: bool
    same_list: bool


def signals_of(index: RivalIndex, a: Weighed, b: Weighed, meeting: Meeting) -> Signals:
    one, other = a.profile, b.profile
    shared = {term: weight * b.terms[term] for term, weight in a.terms.items() if term in b.terms}
    related = [name for name, said in one.subjects.items() if said.isdisjoint(other.subjects.get(name, said))]
    links = _links(a, b, related), _links(b, a, related)
    repeated = sum(shared.values()) / (min(math.hypot(*each.terms.values()) for each in (a, b)) ** 2 or 1)
    return Signals(
        standing_out=math.log(meeting.likeness / meeting.usual_likeness),
        other_words=math.sqrt(sum(a.subjects[name] * b.subjects[name] for name in related)),
        second_link=min(found[1] if found[1:] else 0 for found in links),
        coverage=min(sum(found) / (sum(each.terms.values()) + 0.5) for found, each in zip(links, (a, b), strict=True)),
        rival_answers=max(map(index.subject_rarity, _disputes(one, other)), default=0),
        denial=min(_weight_of(index, shared, _denials(one, other) | _denials(other, one)), 1.5),
        other_numbers=bool(one.numbers - other.numbers and other.numbers - one.numbers),
        exclusive=one.is_exclusive or other.is_exclusive,
        stronger_force=max(one.force, other.force),
        weaker_force=min(one.force, other.force),
        same_ban=min(_weight_of(index, shared, one.denied & other.denied), 1),
        restatement=max(min(repeated, 1) - _RESTATED, 0),
        wordiness=math.log(a.size * b.size),
        at_home=min(a.at_home, b.at_home),
        same_section=meeting.same_section,
        same_list=meeting.same_list,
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


def _denials(one: Profile, other: Profile) -> set[str | Sense]:
    return (one.denied & other.wanted) - one.wanted - other.denied


def _weight_of(index: RivalIndex, shared: dict[str, float], things: set[str | Sense]) -> float:
    sides = [index.subject_rarity(thing.subject) / 2 for thing in things if isinstance(thing, Sense)]
    return math.fsum(shared[thing] for thing in things if isinstance(thing, str)) + max(sides, default=0)
