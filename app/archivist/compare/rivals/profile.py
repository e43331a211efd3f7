"""What an entry is about, and what it is for and against."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from archivist.compare.rivals.force import force_of
from archivist.compare.rivals.lexicon import members, senses_in
from archivist.compare.setting import introduction, is_inverted
from archivist.compare.statement import Statement
from archivist.compare.words import is_chinese, terms, word_class, words

_LIGHT = 0.35  # A word that any rule might hold, or a part of a word or name.
_CHINESE_PAIR = 0.6  # Pairs overlap, so one word makes several.
_PREFIX = 5  # Letters that "configure" and "configurable" share, where stemming leaves them apart.
_LONGEST_LEAD = 100

_ADDRESS = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+")
_HUMP = re.compile(r"(?<=[a-z]{2}|[A-Z]{2})(?=[A-Z][a-z]{2})")
_CLAUSE_END = re.compile(
    r"[.;:!?](?:\s|\*|$)|[。；：！？，—–()（）]|\s(?:-|but)\s|,\s(?=(?:and|so|then|even|use|just|as)\b)"
)
_FALSE_END = re.compile(r"\((?:e\.g\.|such as|like\b),?|(?<=\w)!?\(\)")  # A ban goes on through these.
_UNDOING = re.compile(r"(?:un(?!der|i|less|til)|non)([a-z]{4,})")
_REMEDY = re.compile(r"\W*(?:use|prefer)\b", re.IGNORECASE)  # In a list of bans: "`print` - use the logger".
_NAME = re.compile(r"`[^`]*`|(?<=[a-z,] )[A-Z][a-z]\w+")
_CROSS = re.compile(r"\W{0,3}[❌🚫⛔]")
_NUMBER = re.compile(r"(?<![A-Za-z\d_.#/-])v?(\d+(?:\.\d+)*)")


@dataclass(frozen=True)
class Profile:
    force: float
    above: frozenset[str]  # The terms of its heading, lead-in and parent.
    numbers: frozenset[str]
    names: frozenset[str]  # The terms of its code spans and proper nouns.
    terms: dict[str, float] = field(default_factory=dict)  # With how much each says of what it is about.
    subjects: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # With the words that raise each.
    denied: set[str] = field(default_factory=set)  # The terms that some clause of it rules out.
    sides: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # Those that it wants, by subject.


def profile_of(statement: Statement) -> Profile:
    text = _ADDRESS.sub("", statement.text)
    leads = (*statement.headings[-1:], introduction(statement), *statement.parents[-1:])
    above = frozenset(term for lead in leads for term in terms(lead[:_LONGEST_LEAD])) - word_class("general")
    numbers, names = frozenset(_NUMBER.findall(text)), frozenset(terms(" ".join(_NAME.findall(text))))
    profile = Profile(force_of(text, bool(statement.parents)), above, numbers, names)
    is_ban = _is_listed_as_wrong(statement)
    for position, clause in enumerate(_CLAUSE_END.split(_FALSE_END.sub(" ", text))):
        _read_clause(profile, clause, is_ban and not (position and _REMEDY.match(clause)))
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
    denied = range(len(said)) if is_ban else _denied(said)
    for at, term in enumerate(said):
        if term in grammar:
            continue
        _add_term(profile, term)
        if undone := _UNDOING.fullmatch(term):  # "Unexported" is against "export".
            _add_term(profile, undone[1])
        if at in denied:
            profile.denied.add(term)
        elif undone:
            profile.denied.add(undone[1])
    for at, phrase, sense in senses_in(clause, said):
        profile.subjects[sense.subject].add(phrase)
        if sense.side and at not in denied:
            profile.sides[sense.subject].add(sense.side)


def _denied(said: list[str]) -> range:
    """Where the words are that a clause rules out. "Mocks are not used" rules out its subject too."""
    denying = members("denying") | {"over"} if "prefer" in said else members("denying")
    start = next((at + 1 for at, term in enumerate(said) if term in denying), len(said))
    is_passive = any(verb in ("is", "are", "must") and word == "not" for verb, word in pairwise(said))
    if is_passive or not members("condemning").isdisjoint(said):
        start = 0
    # "Never merge without a review" asks for the review.
    return range(start, next((at for at in range(start + 1, len(said)) if said[at] in members("excepting")), len(said)))


def _add_term(profile: Profile, term: str) -> None:
    if term in light_words() or term[0].isdigit() or len(term) == 1:
        profile.terms[term] = _LIGHT
    elif is_chinese(term):
        profile.terms.update(dict.fromkeys(term, _LIGHT), **{term: _CHINESE_PAIR})
    else:
        profile.terms[term] = 1
    if len(term) >= _PREFIX:
        profile.subjects[f"{term[:_PREFIX]}*"].add(term)
