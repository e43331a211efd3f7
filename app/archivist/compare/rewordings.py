"""Telling which of the texts that came replace which of those that went."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from archivist.compare.words import terms

_COMMON = 100  # A word that more of the new texts have cannot tell them apart.
_WEIGHED = 5


def rewordings(old: Sequence[str], new: Sequence[str], least: float = 0.5) -> dict[int, int]:
    """By index, each old text with the new one that shares the most of their words, if that is the `least` share."""
    if not (old and new):
        return {}
    new_words = [set(terms(text)) for text in new]
    having = defaultdict(list)
    for index, words in enumerate(new_words):
        for word in words:
            having[word].append(index)
    scored = []
    for position, own in enumerate(set(terms(text)) for text in old):
        shared = Counter(index for word in sorted(own) if len(having[word]) <= _COMMON for index in having[word])
        for index, _ in shared.most_common(_WEIGHED):
            other = new_words[index]
            scored.append((-2 * len(own & other) / (len(own) + len(other)), position, index))
    pairs: dict[int, int] = {}
    taken = set()
    for score, position, index in sorted(scored):
        if -score >= least and position not in pairs and index not in taken:
            pairs[position] = index
            taken.add(index)
    return pairs
