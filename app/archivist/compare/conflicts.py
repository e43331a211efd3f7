"""Whether two statements give orders about one thing, in overlapping scope, that cannot both be obeyed."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import product

from archivist.compare.claims.amounts import disagree
from archivist.compare.claims.claim import UNLISTED, Claim, Force, Kind, Reading
from archivist.compare.claims.mood import Mood, Stance
from archivist.compare.claims.options import ExtraChoices
from archivist.compare.claims.reading import read_statement
from archivist.compare.statement import Statement


class _Doubt(IntEnum):
    """Doubts about wording and scope add up."""

    NONE = 0
    SOME = 1  # One may be a special case of the other.
    TOO_MUCH = 2


@dataclass(frozen=True, slots=True)
class Clash:
    first: Claim
    second: Claim
    is_certain: bool


def judge_conflict(a: Statement, b: Statement, choices: ExtraChoices = ()) -> Clash | None:
    return judge_readings(read_statement(a, choices), read_statement(b, choices))


def judge_readings(a: Reading, b: Reading) -> Clash | None:
    """The surest clash between their claims. One between values comes first, since it explains itself best."""
    found = []
    for first, second in product(a.claims, b.claims):
        if first.kind is second.kind and first.value != second.value:
            doubt: int = _in_wording(first, second)
            if doubt < _Doubt.TOO_MUCH and not (_also_says(a, second) or _also_says(b, first)):
                doubt += _in_scope(first, second, a, b)
                found += [Clash(first, second, not doubt)] if doubt < _Doubt.TOO_MUCH else []
    return max(found, key=lambda clash: (clash.is_certain, clash.first.kind is not Kind.ACT), default=None)


def _also_says(reading: Reading, claim: Claim) -> bool:
    """A statement that covers both sides is drawing a line between them."""
    if claim.kind in (Kind.TOOL, Kind.CONVENTION):
        return claim.value in reading.options
    return any(
        (own.kind, own.value) == (claim.kind, claim.value) and own.terms >= claim.terms for own in reading.claims
    )


# Whether they are about one thing, and opposed.


def _in_wording(a: Claim, b: Claim) -> _Doubt:
    if a.kind is Kind.ACT:
        return _judge_acts(a, b) if a.stance.is_for else _judge_acts(b, a)
    if a.kind is Kind.ORDER:
        is_reversed = a.core & (b.terms - b.core) and b.core & (a.terms - a.core) and not a.core & b.core
        return _Doubt.NONE if is_reversed and len(a.terms ^ b.terms) <= 1 else _Doubt.TOO_MUCH
    moods = (a.mood, b.mood)
    is_opposed = a.topic == b.topic and (Mood.ORDER in moods or Mood.CAPTION not in moods) and _exclude_each_other(a, b)
    return _judge_subjects(a, b) if is_opposed else _Doubt.TOO_MUCH


def _judge_acts(wish: Claim, ban: Claim) -> _Doubt:
    """The wish must ask for all that the ban names, and the ban must name the very thing that is asked for."""
    named = {term.partition(" ")[0] for term in ban.terms}
    more = wish.terms - ban.terms
    if (
        not (ban.terms <= wish.terms and wish.core <= named)
        or (wish.topic and ban.topic and wish.topic != ban.topic)
        or (ban.stance is Stance.WAIVES and (more or wish.stance is Stance.ALLOWS))
        or (wish.verb and ban.verb and wish.verb != ban.verb)
        or (more and (ban.force is Force.NARROW or wish.topic == "keeping" != ban.topic))
    ):
        return _Doubt.TOO_MUCH
    if doubt := _in_naming(wish, ban):
        return doubt
    is_special_case = wish.stance is Stance.ALLOWS and ban.force is not Force.ABSOLUTE
    # A ban on `cargo test` may not mean `cargo test --doc`.
    is_variant = any(term.startswith(f"{banned} ") for banned in ban.terms if " " in banned for term in more)
    return _Doubt.SOME if is_variant or (more and is_special_case) else _Doubt.NONE


def _in_naming(wish: Claim, ban: Claim) -> _Doubt:
    """A keyword is not the English word that it looks like, and one English word turns up in rules about anything."""
    is_one_word = len(ban.terms) == 1
    if not ban.named <= wish.named:
        return _Doubt.TOO_MUCH if is_one_word else _Doubt.SOME
    is_its_act = ban.terms == {ban.verb} and ban.verb in {wish.verb, *wish.named}
    is_plain = ban.named or is_its_act or ban.force is Force.NARROW
    return _Doubt.SOME if is_one_word and not is_plain else _Doubt.NONE


def _exclude_each_other(a: Claim, b: Claim) -> bool:
    if a.amount and b.amount:
        return disagree(a.amount, b.amount)
    if a.topic == UNLISTED:  # If the table has both, it knows whether they are rivals.
        return not (a.is_concrete and b.is_concrete) and not _abbreviates(*sorted((a.value, b.value), key=len))
    one, other = (f"/{claim.value.strip('./*')}/" for claim in (a, b))
    return one not in other and other not in one


def _abbreviates(short: str, long: str) -> bool:
    """As `gh` does "GitHub CLI"."""
    letters = iter(long)
    return all(letter in letters for letter in short)


def _judge_subjects(a: Claim, b: Claim) -> _Doubt:
    """Two values are for one thing if nothing but a verb tells the things apart."""
    shared, only_a, only_b = a.terms & b.terms, a.terms - b.terms, b.terms - a.terms
    is_one_job = bool(a.job and b.job)
    if not (shared or is_one_job):
        return _Doubt.TOO_MUCH
    if not (a.core & only_a or b.core & only_b):
        has_two_verbs = only_a and only_b and not (is_one_job and a.kind is Kind.TOOL)
        return _Doubt.TOO_MUCH if has_two_verbs else _Doubt.NONE
    is_narrower = not (only_a and only_b) and len(only_a | only_b) == 1 and (shared or a.kind is Kind.TOOL)
    return _Doubt.SOME if is_narrower else _Doubt.TOO_MUCH


# Whether they hold in the same place.


def _in_scope(first: Claim, second: Claim, a: Reading, b: Reading) -> _Doubt:
    if first.scope.is_apart_from(second.scope):
        return _Doubt.TOO_MUCH
    is_concrete = first.kind is Kind.ACT and (first.is_concrete or second.is_concrete)
    # Those that stand under something of which the other statement says nothing.
    sides = ((first, b), (second, a))
    narrowed = [one for one, other in sides if one.scope.limits(is_concrete) - other.words - one.terms - one.job]
    # A ban on a command or a tool that holds everywhere is broken wherever that is asked for.
    if not narrowed or (is_concrete and [claim.stance for claim in narrowed] == [Stance.REQUIRES]):
        return _Doubt.NONE
    is_close = is_concrete or first.kind is not Kind.ACT or len(first.terms & second.terms) > 1
    return _Doubt.SOME if len(narrowed) == 1 and is_close else _Doubt.TOO_MUCH
