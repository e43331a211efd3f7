"""Whether two rules say the same thing. The words decide, so that a verdict can always be explained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from archivist.compare.differences import leftovers_are_wording, roles_differ
from archivist.compare.gist import AFTER, AND, BEFORE, NOT, OR, WHEN, Clause, Gist, gist_of, terms_in
from archivist.compare.setting import is_inverted, limits_of
from archivist.compare.statement import Statement
from archivist.compare.topics import jobs_of
from archivist.compare.words import is_chinese, read_lines, stem, word_class, words

# A clause with one of these never says what a clause without it says.
_DECISIVE = frozenset({NOT, "may", "unless", "except", "without", "at-most", "at-least", "exceed", "skip"})
_BOUNDS = frozenset({"at-most", "at-least"})
_CONDITIONS = frozenset({WHEN, BEFORE, AFTER, "where", "while", "until", "during"})
_TELLING_TERMS = 3
_MOST_CLAUSES = 12


# Saying a ban as a demand: "never use relative imports" is "use absolute imports".


def turned_round(ban: Clause) -> Iterator[Clause]:
    if not ban.negated or stem("require") in ban.terms:  # What is not required is not thereby banned.
        return
    # "Never export private names" does not ask for the public ones.
    verb = word_class("commands").intersection(ban.words[:1]) - word_class("light_verbs")
    for term in sorted(verb if verb and "must" not in ban.words else ban.terms - ban.named_terms):
        for opposite in opposites_of(term):
            said = tuple(opposite if word == term else word for word in ban.words)
            yield replace(ban, words=said, terms=ban.terms - {term} | {opposite}, negated=False)
    if stem("leave") in ban.words[:2] or ban.terms.isdisjoint(word_class("commands")):
        # What must not be there, or be left in, must be taken out.
        delete = stem("delete")
        yield replace(ban, words=(delete, *ban.words), terms=ban.terms | {delete}, negated=False)


def opposites_of(term: str) -> list[str]:
    unprefixed = [term.removeprefix(prefix) for prefix in ("un", "non") if term.startswith(prefix)]
    return _opposites().get(term, []) + unprefixed


@cache
def _opposites() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in read_lines("opposites.txt"):
        one, other = (words(word)[0] for word in line.split())
        found.setdefault(one, []).append(other)
        found.setdefault(other, []).append(one)
    return found


# Whether two rules say the same thing.


class Likeness(StrEnum):
    EXACT = "exact"
    REWORDED = "reworded"
    COVERED = "covered"  # One says all that the other does, and more.


@dataclass(frozen=True, slots=True)
class Repeat:
    likeness: Likeness
    a_adds: bool = False  # `a` has detail that `b` lacks, which deleting it would lose.
    b_adds: bool = False
    is_sure: bool = True  # Otherwise it is good only for a hint.


def judge_duplicate(a: Statement, b: Statement) -> Repeat | None:
    """None if they differ in polarity, a number, a name or scope, and so for every conflict."""
    return judge_gists(a, b, gist_for(a), gist_for(b))


def judge_gists(a: Statement, b: Statement, first: Gist, second: Gist) -> Repeat | None:
    """`judge_duplicate`, for a caller that keeps each statement's gist."""
    repeat = _compare(first, second)
    return None if repeat is None or _scopes_differ(a, b, first, second) else repeat


def _compare(first: Gist, second: Gist) -> Repeat | None:
    if first.plain == second.plain:
        same_polarity = first.is_ban == second.is_ban
        return Repeat(Likeness.EXACT) if first.plain and same_polarity else None
    if not (0 < len(first.rules) <= _MOST_CLAUSES and 0 < len(second.rules) <= _MOST_CLAUSES):
        return None
    if not (first.named_terms <= second.terms or second.named_terms <= first.terms):
        return None  # Lines cut to one pattern end here, quickly.
    if first.has_exception != second.has_exception or _labels_differ(first, second):
        return None
    a_adds, b_adds = _adds(first, second), _adds(second, first)
    if _say_the_same(first.rules, second.rules):
        is_covered = len(first.clauses) - len(first.rules) != len(second.clauses) - len(second.rules)
        return Repeat(Likeness.COVERED if is_covered else Likeness.REWORDED, a_adds, b_adds)
    if _is_turned_round(first.rules, second.rules) or _is_turned_round(second.rules, first.rules):
        return Repeat(Likeness.REWORDED, a_adds, b_adds)
    for short, long, short_adds in ((first, second, a_adds), (second, first, b_adds)):
        if not short_adds and (sentence := _covering_sentence(short, long)) is not None:
            # A later sentence may hold only in a case that an earlier one set up.
            return Repeat(Likeness.COVERED, long is first, long is second, sentence == long.rules[0].sentence)
    if _make_one_choice(first.rules, second.rules) or _make_one_choice(second.rules, first.rules):
        return Repeat(Likeness.REWORDED, a_adds=True, b_adds=True)
    return None


def could_be_paraphrase(a: Statement, b: Statement) -> bool:
    """Whether nothing but their choice of words tells them apart. A model's similarity is blind to the rest."""
    first, second = gist_for(a), gist_for(b)
    if not (first.rules and second.rules) or _scopes_differ(a, b, first, second):
        return False
    only_first, only_second = _weighty(first.terms - second.terms), _weighty(second.terms - first.terms)
    return (
        # With few words changed, a model sees a likeness whether or not the meaning held.
        min(len(only_first), len(only_second)) >= 2
        and {clause.negated for clause in first.rules} == {clause.negated for clause in second.rules}
        and not _polarities_cross(first.rules, second.rules)
        and not _details_differ(first.rules, second.rules)
        and (only_first | only_second).isdisjoint(word_class("scopes"))
        and not roles_differ(first.rules, second.rules)
        and not any(map(is_chinese, only_first | only_second))  # The default model cannot read it.
    )


def gist_for(statement: Statement) -> Gist:
    return gist_of(statement.text, is_inverted(statement))


def key_terms(gist: Gist) -> frozenset[str]:
    return _weighty(gist.terms)


def _weighty(terms: frozenset[str]) -> frozenset[str]:
    return terms - _light()


@cache
def _light() -> frozenset[str]:
    return word_class("light_verbs") | word_class("light_words")


def _scopes_differ(a: Statement, b: Statement, first: Gist, second: Gist) -> bool:
    one, other = limits_of(a), limits_of(b)
    return bool(one - other - second.terms or other - one - first.terms)


def _labels_differ(first: Gist, second: Gist) -> bool:
    one, other = first.label - second.terms, second.label - first.terms
    if one and other and len(_weighty(terms_in(first.rules))) < _TELLING_TERMS:
        return True  # In "**Branches**: 80%" the label is the subject.
    return bool(_weighty(one) and _weighty(other)) or not word_class("scopes").isdisjoint(one | other)


def _adds(gist: Gist, other: Gist) -> bool:
    return bool(_weighty(terms_in(gist.clauses) - other.terms) or _named(gist.clauses) - other.terms)


def _named(clauses: Iterable[Clause]) -> frozenset[str]:
    return frozenset().union(*[clause.named_terms for clause in clauses])


def _is_turned_round(a: Sequence[Clause], b: Sequence[Clause]) -> bool:
    # The opposite must be said outright, even where it is a light word such as "manually".
    return (
        len(a) == len(b) == 1
        and not b[0].negated
        and any(turned.terms - a[0].terms <= b[0].terms and _say_the_same([turned], b) for turned in turned_round(a[0]))
    )


def _make_one_choice(a: Sequence[Clause], b: Sequence[Clause]) -> bool:
    """As "use X, not Y" and "use X for dates" do, if dates are all that X is for."""
    asked = _with(a, False) if len(a) == 2 else ()
    if not len(asked) == len(b) == 1 or a[0].sentence != a[1].sentence or b[0].negated:
        return False
    chosen, words = _weighty(asked[0].terms), b[0].words
    purpose = jobs_of(chosen & b[0].terms)
    if not purpose and "for" in words[-3:]:
        purpose = set(words[words.index("for") :]) - word_class("scopes") - chosen
    plain = [replace(clause, terms=clause.terms - purpose) for clause in (*asked, *b)]
    is_same = _weighty(plain[0].terms) == _weighty(plain[1].terms) != frozenset()
    return is_same and "only" not in words and not _details_differ(plain[:1], plain[1:])


def _covering_sentence(short: Gist, long: Gist) -> int | None:
    """The sentence of `long` in which it starts to say all that `short` says."""
    size = len(short.rules)
    for start in range(len(long.rules) - size + 1 if len(long.rules) > size else 0):
        part = long.rules[start : start + size]
        beside = [clause for clause in long.rules if clause.sentence == part[0].sentence and clause not in part]
        earlier = [clause for clause in long.rules[:start] if clause in beside]
        is_conditional = any(_CONDITIONS.intersection(clause.words) for clause in earlier)
        if not is_conditional and _say_the_same(short.rules, part, terms_in(beside)):
            return part[0].sentence
    return None


def _say_the_same(a: Sequence[Clause], b: Sequence[Clause], understood: frozenset[str] = frozenset()) -> bool:
    """`understood` holds terms that `b` has from the rest of its sentence."""
    polarities = {clause.negated for clause in a}
    if polarities != {clause.negated for clause in b}:
        return False
    verbs = word_class("light_verbs")
    if len(polarities) == 2 and not all(
        terms_in(_with(a, sign)) & terms_in(_with(b, sign)) - verbs for sign in polarities
    ):
        return False
    return (
        not _details_differ(a, b, understood)
        and leftovers_are_wording(a, b, understood)
        and not _polarities_cross(a, b)
        and not roles_differ(a, b)
    )


def _with(clauses: Sequence[Clause], negated: bool) -> list[Clause]:
    return [clause for clause in clauses if clause.negated is negated]


def _polarities_cross(a: Sequence[Clause], b: Sequence[Clause]) -> bool:
    """Whether each bans something that the other asks for."""
    (asks_a, bans_a), (asks_b, bans_b) = ([terms_in(_with(side, sign)) for sign in (False, True)] for side in (a, b))
    verbs = word_class("light_verbs")
    return bool((asks_a - bans_a) & (bans_b - asks_b) - verbs and (bans_a - asks_a) & (asks_b - bans_b) - verbs)


def _details_differ(a: Sequence[Clause], b: Sequence[Clause], understood: frozenset[str] = frozenset()) -> bool:
    """Names, numbers, bounds, permissions and conditions."""
    if _named(a) - terms_in(b) - understood or _named(b) - terms_in(a):
        return True
    first, second = ({name for clause in side for name in clause.names} for side in (a, b))
    if first - second and second - first:
        return True
    one, other = ({word for clause in side for word in clause.words} for side in (a, b))
    differing = set(one ^ other)
    if {stem("above"), "below"} <= differing:
        return True
    if not (one & _BOUNDS and other & _BOUNDS) and {"under", "within", "below", "wrap"} & differing:
        differing -= {"at-most"}
    if not (one & _BOUNDS and other & _BOUNDS) and {stem("above"), "over"} & differing:
        differing -= {"at-least"}
    # "Use only X" and "only X, never Y" stress a choice. Any other "only" is a limit.
    is_choice = all({"use", "prefer"} & side for side in (one, other)) or len({clause.negated for clause in a}) == 2
    if "only" in differing and (not is_choice or WHEN in one | other):
        return True
    if (AND in one - other and OR in other - one) or (OR in one - other and AND in other - one):
        return not all(clause.negated for clause in a)
    has_extras = bool(_weighty(terms_in(a) ^ terms_in(b)))
    is_narrowed = has_extras and bool(one & _CONDITIONS) != bool(other & _CONDITIONS)
    return is_narrowed or not differing.isdisjoint(_DECISIVE)
