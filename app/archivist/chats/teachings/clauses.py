"""A sentence as clauses, each less its fillers and with what its markers said."""

import re
from functools import cache
from typing import NamedTuple

from archivist.chats.teachings.language import Form, Language, Marker, fold
from archivist.chats.teachings.typed import HIDDEN, hide_quoted

_WORD = re.compile(r"(?<![\w`/.'-])[A-Za-z]{1,9}(?![\w`/'-])")
_STRESS = re.compile(r"(?i)\b(never)(?:,? ever\b,?)+")
_ASIDE = re.compile(r"[(（][^()（）]{1,200}[)）]")  # No clause ends inside one.
_MOST_MARKERS = 8


class Clause(NamedTuple):
    lead: str  # The pause before it.
    text: str  # The person's own words.
    folded: str
    form: Form | None
    markers: frozenset[Marker]


def folded(text: str) -> str:
    return fold(hide_quoted(text))


def clauses_of(sentence: str, language: Language) -> list[Clause]:
    sentence = _WORD.sub(lambda word: _misspellings().get(word[0].lower(), word[0]), " ".join(sentence.split()))
    sentence = _STRESS.sub(r"\1", sentence)
    clauses, start, lead = [], 0, ""
    for pause in language.pause.compiled.finditer(_ASIDE.sub(lambda aside: HIDDEN * len(aside[0]), folded(sentence))):
        clauses.append(_clause(lead, sentence[start : pause.start()], language))
        start, lead = pause.end(), pause[0]
    return [*clauses, _clause(lead, sentence[start:], language)]


def _clause(lead: str, text: str, language: Language) -> Clause:
    text = text.strip().rstrip(" .,!?。，！？\\")
    plain = folded(text)
    markers = set()
    for _ in range(_MOST_MARKERS):
        hit = next(((marker, found) for marker, pattern in language.markers if (found := pattern.search(plain))), None)
        if hit is None:
            break
        markers.add(hit[0])
        before, after = text[: hit[1].start()], text[hit[1].end() :]
        text = (before + (after.lstrip() if before.endswith(" ") else after)).strip()
        plain = folded(text)
    return Clause(lead, text, plain, form_of(plain, language), frozenset(markers))


def form_of(plain: str, language: Language) -> Form | None:
    return next((form for form, pattern in language.forms if pattern.match(plain)), None)


@cache
def _misspellings() -> dict[str, str]:
    """The words that mark a rule, with a letter dropped, doubled or swapped."""
    slips = {"u": "you", "rember": "remember", "dnt": "don't", "dotn": "don't", "dont": "don't"}
    for word in ("always", "never", "remember", "instead", "before", "forward", "please", "prefer", "should"):
        for at in range(1, len(word)):
            head, letter, tail = word[:at], word[at], word[at + 1 :]
            for slip in (head + tail, head + letter * 2 + tail, head[:-1] + letter + head[-1] + tail):
                if slip != word:
                    slips[slip] = word
    return slips
