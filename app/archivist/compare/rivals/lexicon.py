"""The subjects that words belong to, and the sides that they take."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from archivist.compare.claims.lexicon import table
from archivist.compare.words import is_chinese, read_lines, simplified_characters, words

_LONGEST_PHRASE = 3


class Sense(NamedTuple):
    subject: str
    side: str = ""  # Which of the subject's rival answers the word gives, if any.


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


@cache
def members(name: str) -> frozenset[str]:
    """The terms of a class in `lexicon.toml`."""
    return frozenset(term for member in _lexicon()["classes"][name].split() for term in words(member))


def senses_in(text: str, said: Sequence[str]) -> Iterator[tuple[int, str, Sense]]:
    """Each with the position and the wording of the phrase that has it. `said` is `words(text)`."""
    senses = _senses()
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(said)) + 1):
            phrase = " ".join(said[start:end])
            yield from ((start, phrase, sense) for sense in senses.get(phrase, ()))
    if not text.isascii():  # Chinese has no spaces, so its words are looked for in the text itself.
        text = text.translate(simplified_characters())
        for found in _chinese().finditer(text):
            start = len(words(text[: found.start()]))
            yield from ((start, found[0], sense) for sense in senses[found[0]])


@cache
def _chinese() -> re.Pattern[str]:
    return re.compile("|".join(sorted(filter(is_chinese, _senses()), key=len, reverse=True)))


@cache
def _senses() -> dict[str, list[Sense]]:
    senses: dict[str, list[Sense]] = defaultdict(list)
    for phrase, sense in _listed():
        key = phrase if is_chinese(phrase) else " ".join(words(phrase))
        if sense not in senses[key]:
            senses[key].append(sense)
    return dict(senses)


def _listed() -> Iterator[tuple[str, Sense]]:
    for line in (*_lexicon()["subjects"], *read_lines("topics.txt"), *read_lines("near.txt")):
        yield from ((phrase, Sense(line)) for phrase in line.split())
    opposites = (line.replace(" ", " | ") for line in read_lines("opposites.txt"))
    for line in (*_lexicon()["disputes"], *opposites):
        for side in line.split(" | "):
            yield from ((phrase, Sense(line, side)) for phrase in side.split())
    for topics in table("choices").values():
        for topic, (_, options) in topics.items():
            for option in options.split(", "):
                names = (name for name in option.split("|") if not name.endswith(("?", "`")))
                yield from ((name, Sense(topic, option)) for name in names)
