"""Entries weighed against the rest of the memory, and indexed so that each meets only a few others."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice

from archivist.compare.rivals.profile import Profile, light_words

_NEIGHBOURS = 16
_SUBJECT, _LIGHT_SUBJECT, _ABOVE = 0.85, 0.5, 0.25  # Against 1 for a word.
_RARITY_POWER = 0.6  # What a file often speaks of, it can still contradict itself on.
_MOST_HOLDERS = 60  # A feature that more entries have leads only to the nearest so many.
_LEAST_STANDING = 0.5  # What a mere listing counts for, before its force is added.
_PADDING = 10  # In a memory of a few entries, no word is common yet.


@dataclass(frozen=True)
class Weighed:
    profile: Profile
    terms: dict[str, float]  # Each by its weight and its rarity.
    subjects: dict[str, float]
    size: float  # The length of its vector.
    at_home: float  # How much of what it shares with any entry it shares with its own section, from 0 to 1.
    own_words: float  # How much of it is in words that no other entry has, from 0 to 1.


class RivalIndex:
    def __init__(self, profiles: Sequence[Profile], sections: Sequence[Hashable]) -> None:
        features = list(map(_features, profiles))
        self._counts = Counter(feature for found in features for feature in found)
        self._total = len(profiles) + _PADDING
        self._vectors = [{key: weight * self.rarity(key) for key, weight in found.items()} for found in features]
        self._by_section: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for found, section in zip(features, sections, strict=True):
            self._by_section[section].update(found.keys())
        self.entries = list(map(self._weighed, profiles, self._vectors, sections))
        self._standings = [_LEAST_STANDING + profile.force for profile in profiles]
        self._holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, vector in enumerate(self._vectors):
            for feature, weight in vector.items():
                self._holders[feature].append((position, weight / self.entries[position].size))

    def rarity(self, feature: str) -> float:
        """1 for what at most two entries have, and less for what more have."""
        share = math.log(self._total / max(self._counts[feature], 2)) / math.log(self._total / 2)
        return math.pow(share, _RARITY_POWER)

    def subject_rarity(self, subject: str) -> float:
        return self.rarity(f"#{subject}")

    def neighbours(self, position: int, admits: Callable[[int], bool]) -> list[tuple[int, float]]:
        """The entries most like one, each with a likeness from 0 to 1. Rules go before listings."""
        likeness: dict[int, float] = defaultdict(float)
        for feature, weight in self._vectors[position].items():
            holders, share = self._holders[feature], weight / self.entries[position].size
            start = max(0, min(bisect_left(holders, (position,)) - _MOST_HOLDERS // 2, len(holders) - _MOST_HOLDERS))
            for other, other_share in holders[start : start + _MOST_HOLDERS]:
                likeness[other] += share * other_share
        claims = {other: alike * self._standings[other] for other, alike in likeness.items() if other != position}
        admitted = filter(admits, sorted(claims, key=claims.__getitem__, reverse=True))
        return [(other, likeness[other]) for other in islice(admitted, _NEIGHBOURS)]

    def _weighed(self, profile: Profile, vector: dict[str, float], section: Hashable) -> Weighed:
        nearby = self._by_section[section]
        shared = {feature: weight**2 for feature, weight in vector.items() if self._counts[feature] > 1}
        at_home = sum(weight for feature, weight in shared.items() if nearby[feature] > 1 or feature in profile.above)
        terms = {term: vector[term] for term in profile.terms}
        own_words = sum(weight for term, weight in terms.items() if self._counts[term] == 1)
        return Weighed(
            profile,
            terms,
            {subject: vector[f"#{subject}"] for subject in profile.subjects},
            math.hypot(*vector.values()) or 1,
            (at_home + 0.1) / (sum(shared.values()) + 0.5),  # Smoothed, for an entry that shares little.
            own_words / (sum(terms.values()) + 0.5),
        )


def _features(profile: Profile) -> dict[str, float]:
    """A word with many senses says less of each."""
    senses = Counter(word for said in profile.subjects.values() for word in said)
    weights = {word: (_LIGHT_SUBJECT if word in light_words() else _SUBJECT) / senses[word] ** 0.5 for word in senses}
    subjects = {f"#{subject}": max(weights[word] for word in said) for subject, said in profile.subjects.items()}
    return dict.fromkeys(sorted(profile.above), _ABOVE) | profile.terms | subjects
