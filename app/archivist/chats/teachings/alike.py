"""Telling that two teachings are one rule in other words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest

from archivist.compare.differences import roles_differ
from archivist.compare.duplicates import judge_gists, key_terms
from archivist.compare.gist import AFTER, BEFORE, Gist, gist_of, terms_in
from archivist.compare.statement import Statement
from archivist.compare.words import word_class

_WEIGHED = 5  # Each rule is set against so many groups at most.
_LATEST = 100  # Only the latest so many groups that have a word are found by it.
_TELLING_TERMS = 3
_LONG_RULE_TERMS = 5
_MOST_FULLER_TERMS = 16  # A longer text holds a rule's words by chance.
_TURNS = frozenset({BEFORE, AFTER, "unless", "except", "without", "may", "at-most", "at-least", "skip"})

# Ways of speaking that a written rule does without.
_SPOKEN_BAN = re.compile(r"(?i)^(?:(?:stop|quit)(?= \w+ing\b)|no more|under no circumstances)|^(?:不要|别|別)再")
_ASIDES = re.compile(
    r"(?i),? (?:unless|until) (?:(?:i|you(?:'re| are)) )?(?:explicitly )?"
    r"(?:tell|told|ask|asked|say|said)\b(?: \w+){0,3}\.?$"
    r"|^(?:this|our) (?:repo|project|codebase) |(?<=main) branch\b"
)
_PURPOSE = re.compile(r"(?i),? (?:so(?: that)? (?:you|we|i)|because) .*")
_NAME = re.compile(r"`[^`]+`|\w+(?:[./]\w+)+")
_BARE_CONTRAST = re.compile(
    r"(?i)(\b(?:uses?|with|in) [^\s,]{1,40}(?: [^\s,]{1,40})?)(?<! do)(?<! and) (?=(?:not|never|we use) )"
)
_ANY_TYPE = re.compile(
    r"(?i)(?:(?<=use )|(?<=using )|(?<=用 )|(?<=用))(?:the )?any(?: type| ?类型| ?型別)?(?! [a-z]{3}|\w)(?: 了)?",
    re.ASCII,
)

# Rules that many people give, in wordings with hardly a word in common. Each must match whole, so has no condition.
_BAN = r"(?:never|no|(?:do not|don['’]?t)(?: ever)?|avoid) "
_MAIN = r"(?:on|(?:in|on)?to|in) (?:the )?(?:main|master)(?: branch)?"
_CHANGE = r"(?:commit|push|merg|writ|work)\w*(?: or \w+)?(?: code| changes)?"
_BRANCH = r"[,;] (?:always )?(?:use|create|open) (?:an? )?(?:(?:feature |new )?branch(?:es)?|prs?|pull requests?)"
_AGENT = r"(?:claude(?: code)?|codex|gemini|yourself|ai)"
_COMMON_RULES = {
    "no direct change to main": re.compile(
        rf"{_BAN}(?:(?:(?:direct(?:ly)? {_CHANGE}|{_CHANGE} (?:directly|straight)|(?:commit|push)\w*) {_MAIN}"
        rf"|{_CHANGE} {_MAIN} directly)(?:, ever|{_BRANCH})?|{_CHANGE} directly{_BRANCH})"
    ),
    "no Markdown files": re.compile(
        rf"{_BAN}(?:(?:creat|mak|writ|generat|add)\w* )?(?:an? |any )?"
        r"(?:new |more |extra )?(?:\.?md|markdown) (?:file|doc)\w*"
    ),
    "no co-author": re.compile(
        rf"{_BAN}(?:(?:add|includ|put|list)\w* )?(?:{_AGENT} (?:as )?)?(?:an? |any |the )?co-? ?author(?:s|ed[ -]by)?"
        r"(?: (?:line|trailer)s?)?(?: (?:in|on|to) (?:the )?commit(?:s| messages?))?"
    ),
}


@dataclass(frozen=True, slots=True)
class _Stance:
    statement: Statement
    gist: Gist
    asks: frozenset[str]
    bans: frozenset[str]
    turns: frozenset[str]
    common: frozenset[str]  # Which of the common rules it is.


def same_rule(one: str, other: str) -> bool:
    """Never true of opposites. One may add what to use instead, or a word of detail."""
    a, b = _stance(one), _stance(other)
    if a.common & b.common or judge_gists(a.statement, b.statement, a.gist, b.gist) is not None:
        return True
    sides = [(first, second) for first, second in ((a.asks, b.asks), (a.bans, b.bans)) if first and second]
    return (
        bool(sides)
        and all(_agree(first, second, a.gist.named_terms | b.gist.named_terms) for first, second in sides)
        and a.turns == b.turns
        and not _acts_differ(a, b)
        and not ((a.asks - a.bans) & (b.bans - b.asks) or (a.bans - a.asks) & (b.asks - b.bans))
        and not roles_differ(a.gist.rules, b.gist.rules)
    )


def is_spelled_out(rule: str, fuller: str) -> bool:
    """Whether `fuller` gives the rule with more detail, as an agent that is asked to note one down does."""
    order = _PURPOSE.sub("", rule)
    a, b, names = _stance(order), _stance(fuller), [name.strip("`") for name in _NAME.findall(order)]
    said, held = a.asks | a.bans, b.asks | b.bans
    if len(said) < _TELLING_TERMS - bool(names) or len(held) > _MOST_FULLER_TERMS:
        return False
    missing = (a.asks - b.asks) | (a.bans - b.bans)
    is_slight = len(missing) == 1 and len(said) > _LONG_RULE_TERMS and _is_detail(missing, a.gist.named_terms | held)
    return (
        (is_slight or not missing)
        and all(name in fuller for name in names)
        and a.turns <= b.turns <= a.turns | {BEFORE, AFTER}
        and not roles_differ(a.gist.rules, b.gist.rules)
    )


def group_alike(rules: Sequence[str]) -> list[list[int]]:
    """The indexes of the rules, in groups that each say one thing. Every index is in one group, in order."""
    groups: list[list[int]] = []
    having: dict[str, list[int]] = defaultdict(list)
    placed: dict[str, int] = {}
    for index, rule in enumerate(rules):
        if rule not in placed:
            terms = sorted(_stance(rule).gist.terms | _stance(rule).common)
            near = _nearest([having[term] for term in terms])
            placed[rule] = next((number for number in near if _fits(rule, groups[number], rules)), len(groups))
            if placed[rule] == len(groups):
                groups.append([])
                for term in terms:
                    having[term].append(placed[rule])
        groups[placed[rule]].append(index)
    return groups


def _nearest(lists: list[list[int]]) -> list[int]:
    """The groups that have most of a rule's words, given those that have each. A rare word counts for more."""
    scores: dict[int, float] = defaultdict(float)
    for numbers in lists:
        for number in numbers[-_LATEST:]:
            scores[number] += 1 / len(numbers)
    return nlargest(_WEIGHED, scores, key=scores.__getitem__)


def _fits(rule: str, group: list[int], rules: Sequence[str]) -> bool:
    """ "No npm" is like both "pnpm, not npm" and "yarn, not npm", and must not bring those two together."""
    asks = _stance(rule).asks
    rivals = (rules[index] for index in group[:_LATEST] if asks and _stance(rules[index]).asks)
    return same_rule(rules[group[0]], rule) and same_rule(next(rivals, rule), rule)


def _acts_differ(a: _Stance, b: _Stance) -> bool:
    """To write tests is not to run them."""
    first, second = (
        {"add" if act in word_class("making") else act for act in side.gist.terms & word_class("acts")}
        for side in (a, b)
    )
    return bool(first and second and first.isdisjoint(second))


def _agree(first: frozenset[str], second: frozenset[str], names: frozenset[str]) -> bool:
    fewer, more = sorted((first, second), key=len)
    extra = more - fewer
    is_detail = len(extra) == 1 and len(fewer) >= _TELLING_TERMS and _is_detail(extra, names)
    return fewer == more or (fewer < more and is_detail)


def _is_detail(terms: frozenset[str], names: frozenset[str]) -> bool:
    telling = names | word_class("scopes") | word_class("commands") | word_class("reversals")
    return terms.isdisjoint(telling) and not any(term[0].isdigit() for term in terms)


@lru_cache(maxsize=20_000)
def _stance(rule: str) -> _Stance:
    text = _ASIDES.sub("", _SPOKEN_BAN.sub("never", rule))
    text = _ANY_TYPE.sub("`any`", _BARE_CONTRAST.sub(r"\1, ", text))
    gist = gist_of(text)
    asks, bans = (terms_in(part for part in gist.rules if part.negated is sign) for sign in (False, True))
    turns = _TURNS.intersection(word for clause in gist.rules for word in clause.words)
    common = frozenset(name for name, way in _COMMON_RULES.items() if way.fullmatch(gist.plain.replace("`", "")))
    return _Stance(Statement(text), gist, asks & key_terms(gist), bans & key_terms(gist), turns, common)
