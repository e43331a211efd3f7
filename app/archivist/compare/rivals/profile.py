"""What an entry is about, and what it is for and against."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from archivist.compare.rivals.force import force_of
from archivist.compare.rivals.lexicon import Sense, members, senses_in
from archivist.compare.setting import introduction, is_inverted
from archivist.compare.statement import Statement
from archivist.compare.words import is_chinese, terms, word_class, words

_LIGHT = 0.35  # A word that any rule might hold, or a part of a word or name.
_PHRASE = 0.4
_CHINESE_PAIR = 0.6  # Pairs overlap, so one word makes several.
_PREFIX = 5  # Letters that "configure" and "configurable" share, where stemming leaves them apart.
_LONGEST_LEAD = 100

_ADDRESS = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_CLAUSE_END = re.compile(
    r"[.;:!?](?:\s|\*|$)|[。；：！？，—–()（）]|\s(?:-|but)\s|,\s(?=(?:and|so|then|even|use|just|as)\b)"
)
_CROSS = re.compile(r"\W{0,3}[❌🚫⛔]")
_NUMBER = re.compile(r"(?<![A-Za-z\d_.#/-])v?(\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Profile:
    force: float
    is_exclusive: bool
    above: frozenset[str]  # The terms of its heading, lead-in and parent.
    numbers: frozenset[str]
    terms: dict[str, float] = field(default_factory=dict)  # With how much each says of what it is about.
    phrases: dict[str, float] = field(default_factory=dict)
    subjects: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # With the words that raise each.
    wanted: set[str | Sense] = field(default_factory=set)
    denied: set[str | Sense] = field(default_factory=set)
    sides: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # Those that it wants, by subject.


def profile_of(statement: Statement) -> Profile:
    text = _ADDRESS.sub("", statement.text)
    leads = (*statement.headings[-1:], introduction(statement), *statement.parents[-1:])
    above = frozenset(term for lead in leads for term in terms(lead[:_LONGEST_LEAD])) - word_class("general")
    is_exclusive = not members("exclusive").isdisjoint(words(text))
    profile = Profile(force_of(text, bool(statement.parents)), is_exclusive, above, frozenset(_NUMBER.findall(text)))
    is_ban = _is_listed_as_wrong(statement)
    for clause in _CLAUSE_END.split(text):
        _read_clause(profile, clause, is_ban)
    for name in text.split():
        if len(parts := _HUMP.split(name)) > 1:
            for term in terms(" ".join(parts)):
                profile.terms.setdefault(term, _LIGHT)
    return profile


@cache
def light_words() -> frozenset[str]:
    return members("everyday") | word_class("light_verbs")


def _is_listed_as_wrong(statement: Statement) -> bool:
    """An item that says "never" or "always" itself means that, whatever list it is in."""
    text = statement.text
    is_listed = _CROSS.match(text) or (is_inverted(statement) and "✅" not in text)
    return bool(is_listed) and {"not", "forbidden", "must"}.isdisjoint(words(text))


def _read_clause(profile: Profile, clause: str, is_ban: bool) -> None:
    said, grammar = words(clause), word_class("grammar")
    denied_from = 0 if is_ban else _denied_from(said)
    for at, term in enumerate(said):
        if term not in grammar:
            _add_term(profile, term)
            (profile.wanted if at < denied_from else profile.denied).add(term)
    profile.phrases.update((" ".join(two), _PHRASE) for two in pairwise(said) if grammar.isdisjoint(two))
    for at, phrase, sense in senses_in(clause, said):
        profile.subjects[sense.subject].add(phrase)
        if sense.side and at < denied_from:
            profile.wanted.add(sense)
            profile.sides[sense.subject].add(sense.side)
        elif sense.side:
            profile.denied.add(sense)


def _denied_from(said: list[str]) -> int:
    """Where the words that a clause rules out begin. "Mocks are not used" rules out its subject too."""
    if "forbidden" in said or any(verb in ("is", "are", "must") and word == "not" for verb, word in pairwise(said)):
        return 0
    return next((at + 1 for at, term in enumerate(said) if term in members("denying")), len(said))


def _add_term(profile: Profile, term: str) -> None:
    if term in light_words() or term[0].isdigit() or len(term) == 1:
        profile.terms[term] = _LIGHT
    elif is_chinese(term):
        profile.terms.update(dict.fromkeys(term, _LIGHT), **{term: _CHINESE_PAIR})
    else:
        profile.terms[term] = 1
    if len(term) >= _PREFIX:
        profile.subjects[f"{term[:_PREFIX]}*"].add(term)
