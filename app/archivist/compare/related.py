"""Finding the texts that are about the same thing as another, without a model."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from archivist.compare.topics import jobs_of, topics_of
from archivist.compare.words import is_chinese, word_class, words

_MOST_CHARACTERS = 2000  # What a text is about shows long before this.
_PREFIX = 5  # Letters that "configure" and "configurable" share, where stemming leaves them apart.
_PREFIX_WEIGHT = 0.4
_LIGHT_WEIGHT = 0.4
_TOPIC_WEIGHT = 0.8
_TOOL_WEIGHT = 0.5
_NOT_A_RULE = 0.7
_FRAGMENT = 0.6
_MODEL_SHARE = 0.45
_PHRASE_WEIGHT = 0.4
_VARIETY = 0.4
_SHORTLIST = 30
_CODE = re.compile(r"`[^`]*`")


def _features(said: list[str]) -> dict[str, float]:
    found: dict[str, float] = {}
    light, grammar = word_class("light_verbs"), word_class("grammar")
    for term in said:
        if term not in grammar:
            found[term] = _LIGHT_WEIGHT if term in light or term[0].isdigit() else 1
            if len(term) >= _PREFIX:
                found[f"{term[:_PREFIX]}*"] = _PREFIX_WEIGHT
    found |= {f"{a} {b}": _PHRASE_WEIGHT for a, b in pairwise(said) if found.get(a) == found.get(b) == 1}
    # A rival rule names another tool for the same job, so the job counts and the name counts less.
    for term in said:
        if jobs := _jobs_of(term):
            found = dict.fromkeys(jobs, _LIGHT_WEIGHT) | found | {term: _TOOL_WEIGHT}
    return found | {f"#{topic}": _TOPIC_WEIGHT for topic in topics_of(said)}


@lru_cache(maxsize=8192)
def _jobs_of(term: str) -> list[str]:
    return sorted(jobs_of([term]))


def _standing(text: str) -> float:
    """How much it reads like a rule. A label, a listing or a piece of code names a subject but says little of it."""
    prose = words(_CODE.sub(" it ", text[:_MOST_CHARACTERS]))
    if "\n" in text or len(prose) < 2 or text.rstrip("*_ ").endswith((":", "：")):
        return _FRAGMENT
    is_rule = prose[0] in word_class("commands") or not word_class("asserting").isdisjoint(prose)
    return 1 if is_rule or text.endswith((".", "。")) else _NOT_A_RULE


@lru_cache(maxsize=2048)
def _reading(text: str) -> tuple[dict[str, float], float]:
    """Remembered, since each decision calls for a new index of nearly the same texts."""
    return _features(words(text[:_MOST_CHARACTERS])), _standing(text)


class RelatedIndex:
    """TF-IDF with an inverted index, so that a query visits only the texts that share a term with it."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        readings = list(map(_reading, self._texts))
        features, self._standings = [found for found, _ in readings], [standing for _, standing in readings]
        self._counts = Counter(feature for found in features for feature in found)
        self._vectors = [self._vector(found) for found in features]
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, vector in enumerate(self._vectors):
            for feature, weight in vector.items():
                self._postings[feature].append((index, weight))

    def nearest(
        self, text: str, count: int, by_meaning: Sequence[tuple[int, float]] = (), without: Container[int] = ()
    ) -> list[tuple[int, float]]:
        """Positions among the texts, each with a similarity from 0 to 1, the most similar first.

        `by_meaning` is a model's own list of the nearest, to be blended in. `without` holds positions to leave out.
        """
        scores: dict[int, float] = defaultdict(float)
        for feature, weight in self._vector(_features(words(text[:_MOST_CHARACTERS]))).items():
            for index, other_weight in self._postings.get(feature, ()):
                scores[index] += weight * other_weight
        if by_meaning:
            # The default model cannot read Chinese.
            share = _MODEL_SHARE * (1 - sum(map(is_chinese, text)) / (len(text) or 1))
            scores = _blend(scores, dict(by_meaning), share)
        return self._best({index: score for index, score in scores.items() if index not in without}, count)

    def _best(self, scores: dict[int, float], count: int) -> list[tuple[int, float]]:
        ranked = sorted([(-min(score, 1) * self._standings[index], index) for index, score in scores.items()])
        return self._varied({index: -score for score, index in ranked[: count + _SHORTLIST]}, count)

    def _varied(self, scores: dict[int, float], count: int) -> list[tuple[int, float]]:
        """Each pick lowers the texts that are like it, so that one rule's copies do not fill the list."""
        picked: list[tuple[int, float]] = []
        left = dict(scores)
        while left and len(picked) < count:
            picked.append(max(left.items(), key=_rank))
            del left[picked[-1][0]]
            vector = self._vectors[picked[-1][0]]
            for index in left if len(picked) < count else ():
                other = self._vectors[index]
                likeness = sum([weight * vector[feature] for feature, weight in other.items() if feature in vector])
                left[index] = min(left[index], scores[index] * (1 - _VARIETY * likeness))
        return picked

    def _vector(self, features: dict[str, float]) -> dict[str, float]:
        # The root keeps a rare name from outweighing the subject: a rival rule names another tool.
        weights = {
            feature: weight * math.sqrt(1 + math.log((1 + len(self._texts)) / (1 + self._counts[feature])))
            for feature, weight in features.items()
        }
        length = math.hypot(*weights.values())
        return {feature: weight / length for feature, weight in weights.items()}


def _rank(scored: tuple[int, float]) -> tuple[float, int]:
    return scored[1], -scored[0]


def _blend(by_words: dict[int, float], by_meaning: dict[int, float], share: float) -> dict[int, float]:
    """Words catch rare names and Chinese, which a small model misses. It catches what shares no word."""
    floor = min(by_meaning.values())
    return {
        index: share * max(by_meaning.get(index, floor), 0) + (1 - share) * by_words.get(index, 0)
        for index in {*by_words, *by_meaning}
    }
