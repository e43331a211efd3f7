"""Whether what differs between two rules is their wording or their meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product

from archivist.compare.gist import AFTER, AND, BEFORE, OR, PAUSE, WHEN, Clause, terms_in
from archivist.compare.topics import are_near, jobs_of, topics_of
from archivist.compare.words import is_chinese, stem, word_class

_LIGHT, _IMPLIED, _FULL = 0.25, 0.5, 1.0
_ALLOWANCE = 0.36  # For each term in common.
_MOST = 2.0
_MOST_LEFT = 7
_SUFFIX = re.compile(r"(?<=\w{4})(?:[ai]bility|[ai]bl|ation|ion|ment|ity|ur|[ae]nc|[ae]nt|iv|ing|ness|al|at|[eo]r|y)$")
_SILENT = frozenset({"a", "an", "the", "all", "be", "have", "has"})
_ASSERTS = frozenset({"must", "is", "are", "require", "include", "with", "via", "by", "use"})

_NO_ROLE = frozenset({"a", "an", "the", "must", "all"})
_JOINERS = frozenset({AND, OR, PAUSE})
_SYMMETRIC = _JOINERS | {"is", "are", "be"}
_LONGEST_SWAP = 24
_OPPOSED = (({"from"}, {"to", "into"}), ({"inside", "within", "in"}, {"outside"}))


# Weighing the terms that only one of two rules has: are they wording, or another rule?


def leftovers_are_wording(a: Sequence[Clause], b: Sequence[Clause], understood: frozenset[str] = frozenset()) -> bool:
    """`understood` holds terms that `b` has from the rest of its sentence."""
    first, second = _content(a), _content(b)
    shared, only_first, only_second = first & second, first - second - understood, second - first
    if not shared or len(only_first) + len(only_second) > min(len(shared) + 5, _MOST_LEFT):
        return False
    for one, other in product(sorted(terms_in(a) - terms_in(b)), sorted(terms_in(b) - terms_in(a))):
        if _roots(one) & _roots(other) or are_near(one, other):
            only_first, only_second, shared = only_first - {one}, only_second - {other}, shared | {min(one, other)}
    extras = only_first | only_second
    if shared <= word_class("light_words") and (extras or len(shared) < 2):
        return False
    has_names = any(clause.names for clause in (*a, *b))
    if extras and not has_names and len(shared) <= 2 and len(shared - word_class("light_words")) < 2:
        return False  # With one word in common, any other can change what is meant.
    if _are_rivals(a, b, only_first, only_second) or _acts_differ(a, b, only_first, only_second):
        return False
    named = shared & frozenset().union(*(clause.named_terms for clause in (*a, *b)))
    if stem("name") in extras and not named and shared.isdisjoint(word_class("naming")):
        return False  # "Keep function names short" is not about functions.
    costs = [[_cost(term, side, shared) for term in only] for side, only in ((a, only_first), (b, only_second))]
    if all(_FULL in side for side in costs):
        return False
    # A long path is one thing in common, however many words it has.
    size = sum(map(_size, shared - named)) + min(len(named), 0.75 * sum(len(clause.names) for clause in (*a, *b)))
    size += 2 * (len({clause.negated for clause in a}) - 1)  # To make the same contrast is to agree twice.
    return sum(map(sum, costs)) <= min(_ALLOWANCE * size, _MOST)


def _content(clauses: Sequence[Clause]) -> frozenset[str]:
    return terms_in(clauses) - word_class("light_verbs") - word_class("bounds")


@lru_cache(maxsize=4096)
def _roots(term: str) -> frozenset[str]:
    """So that "reversible" meets "reverse", and "functional" "function"."""
    return frozenset((term, _SUFFIX.sub("", term)))


def _size(term: str) -> float:
    """Overlapping pairs of Chinese characters each say less than a word."""
    return 0.6 if is_chinese(term) else 1


def _cost(term: str, side: Sequence[Clause], shared: frozenset[str]) -> float:
    before = {word for clause in side for word in _neighbours(clause, term)[:1]}
    if term in jobs_of(shared) and before.isdisjoint(shared):
        return _LIGHT
    if term in word_class("scopes") or term in word_class("units") - word_class("light_words"):
        return _MOST + 1
    if term in word_class("light_words") or any(are_near(term, other) for other in shared):
        # "Terraform modules" are not Terraform.
        is_compound = len(shared) == 1 and any((min(shared), term) in pairwise(clause.words) for clause in side)
        return _FULL if is_compound else _LIGHT
    if term in word_class("reversals"):
        return _MOST + 1
    if not before.isdisjoint(_ASSERTS):
        return _MOST + 1  # It is the very point, as in "migrations must be reversible" or "paginate with cursors".
    if term in word_class("commands"):
        return _FULL
    if "" in before or not set(topics_of([term])).isdisjoint(topics_of(shared)):
        return _IMPLIED  # It opens the rule, or goes with the subject.
    return _FULL * _size(term)


def _neighbours(clause: Clause, term: str) -> tuple[str, ...]:
    """The words on either side of it. An end of the clause is an empty word."""
    said = ["", *(word for word in clause.words if word not in _SILENT), ""]
    return (said[said.index(term) - 1], said[said.index(term) + 1]) if term in said else ()


def _are_rivals(a: Sequence[Clause], b: Sequence[Clause], first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether a term stands in place of another: in the same slot of the sentence, or as another of its kind."""

    light = word_class("light_words")

    def roles(side: Sequence[Clause], only: frozenset[str]) -> set[object]:
        found: set[object] = {name for name in ("units", "commands") if (only - light) & word_class(name)}
        for clause, term in product(side, only):
            around = _neighbours(clause, term)
            # A light word gives way to another more readily: only the very same slot makes them rivals.
            found.update([around] if term in light else [around, *enumerate(around)])
        return found.union(topics_of(only - light)) - {()}

    return not roles(a, first).isdisjoint(roles(b, second))


def _acts_differ(a: Sequence[Clause], b: Sequence[Clause], first: frozenset[str], second: frozenset[str]) -> bool:
    """A light verb can still be the point: "write X" is not "review X", nor "never run X" "never edit X"."""
    one, other = ((terms_in(own) - terms_in(rest)) & word_class("acts") for own, rest in ((a, b), (b, a)))
    verbs = word_class("commands").union(clause.words[0] for clause in (*a, *b)) - word_class("light_words")
    if (one and second & verbs) or (other and first & verbs):
        return True
    banned = terms_in(clause for clause in (*a, *b) if clause.negated)
    is_one_act = one | other <= word_class("making") and not (one & banned and other & banned)
    return bool(one and other) and not is_one_act


# Telling when two clauses have the same words in different roles, as "A before B" and "B before A" do.


def roles_differ(a: Sequence[Clause], b: Sequence[Clause]) -> bool:
    first, second = _words(a), _words(b)
    shared = {word for word in {*first} & {*second} if word != PAUSE} - word_class("grammar")
    shared -= {"use", "prefer"}
    return (
        _order_differs(first, second, shared)
        or _is_swap(first, second, shared)
        or _pairings_cross(_groups(first, shared), _groups(second, shared))
        or any(_directions_differ(*sides, shared) for sides in ((first, second), (second, first)))
    )


def _words(clauses: Sequence[Clause]) -> list[str]:
    """Bans last, so that the order of "do this" and "not that" does not count."""
    ordered = sorted(clauses, key=lambda clause: clause.negated)
    found = (word for clause in ordered for word in (*clause.words, PAUSE) if word not in _NO_ROLE)
    return [stem(word[1:].lower()) if word[0] == "`" else word for word in found]


def _sequence(words: list[str]) -> tuple[set[str], set[str]] | None:
    """What comes earlier, and what later."""
    at = next((index for index, word in enumerate(words) if word in (BEFORE, AFTER, "then")), None)
    if at is None:
        return None
    end = words.index(PAUSE, at)
    inner, outer = set(words[at + 1 : end]), {*words[:at], *words[end:]}
    if not inner or (not words[at - 1].isascii() and words[at] != "then"):
        inner, outer = set(words[:at]), set(words[at + 1 :])  # Chinese puts "before" after its object.
    return (inner, outer) if words[at] == AFTER else (outer, inner)


def _order_differs(first: list[str], second: list[str], shared: set[str]) -> bool:
    one, other = _sequence(first), _sequence(second)
    if one and other:
        earlier, later = (one[0] - one[1]) & shared, (one[1] - one[0]) & shared
        return bool(earlier & (other[1] - other[0]) and later & (other[0] - other[1])) or (
            bool(earlier | later) and not (earlier & other[0] or later & other[1])
        )
    return any(BEFORE in mine and WHEN in theirs for mine, theirs in ((first, second), (second, first)) if one or other)


def _is_swap(first: list[str], second: list[str], shared: set[str]) -> bool:
    """Whether one reads "X between Y" where the other reads "Y between X"."""
    ignored = (set(first) ^ set(second)) - word_class("grammar")
    first, second = ([word for word in words if word not in ignored] for words in (first, second))
    if len(first) != len(second) or first == second:
        return False
    differing = [index for index in range(len(first)) if first[index] != second[index]]
    one, other = (words[differing[0] : differing[-1] + 1] for words in (first, second))
    if len(one) > _LONGEST_SWAP:
        return sorted(one) == sorted(other)
    return any(
        one[end:] + one[start:end] + one[:start] == other
        and _SYMMETRIC.isdisjoint(one[start:end])
        and all(shared.intersection(side) for side in (one[:start], one[end:]))
        for start, end in combinations(range(1, len(one)), 2)
    )


def _groups(words: list[str], shared: set[str]) -> list[set[str]]:
    groups: list[set[str]] = [set()]
    for word in words:
        if word in _JOINERS:
            groups.append(set())
        elif word in shared:
            groups[-1].add(word)
    everywhere = {word for word in shared if sum(word in group for group in groups) > 1}
    return [group - everywhere for group in groups if len(group - everywhere) > 1]


def _pairings_cross(first: list[set[str]], second: list[set[str]]) -> bool:
    """As in "tabs for Go, spaces for Python" and "spaces for Go, tabs for Python"."""
    met = [{index for index, other in enumerate(second) if group & other} for group in first]
    return any(len(one & other) > 1 for one, other in combinations(met, 2))


def _directions_differ(first: list[str], second: list[str], shared: set[str]) -> bool:
    def objects(words: list[str], prepositions: set[str]) -> set[str]:
        return {word for before, word in pairwise(words) if before in prepositions} & shared

    return any(
        (objects(first, {*map(stem, one)}) - objects(first, other)) & objects(second, {*map(stem, other)})
        for one, other in _OPPOSED
    )
