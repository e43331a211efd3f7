"""One thing that a rule asks for."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from archivist.compare.claims.amounts import Amount
from archivist.compare.claims.mood import Mood, Stance
from archivist.compare.claims.scope import Scope

UNLISTED = "tool"  # The topic of a tool that the table of choices lacks.


class Kind(Enum):
    ACT = "act"  # Do this, or do not. The other kinds give a setting its value.
    TOOL = "tool"
    CONVENTION = "convention"
    AMOUNT = "amount"
    PLACE = "place"
    LITERAL = "literal"
    ORDER = "order"


class Force(Enum):
    """How far a ban reaches."""

    NARROW = "narrow"  # "Instead of X" and "skip X" rule out only what is asked for in the very same terms.
    PLAIN = "plain"  # It may have exceptions.
    ABSOLUTE = "absolute"  # "Anywhere", "not even".


class Claim(NamedTuple):
    kind: Kind
    topic: str  # What sort of value it sets, such as "bundler" or "time", or what sort of act it is.
    value: str
    terms: frozenset[str]  # What it is about.
    core: frozenset[str]  # The terms that a rival must have too.
    stance: Stance = Stance.REQUIRES
    mood: Mood = Mood.ORDER
    scope: Scope = Scope()
    job: frozenset[str] = frozenset()  # Terms for what its option is for, which go without saying.
    is_concrete: bool = False  # It names a command or a tool, which means the same under any heading.
    named: frozenset[str] = frozenset()  # Of an act, the terms that are code, a command or a tool.
    verb: str = ""  # Unless it is a light one.
    spelled: frozenset[str] = frozenset()  # The term that its value starts with.
    force: Force = Force.PLAIN
    amount: Amount | None = None

    @property
    def keys(self) -> frozenset[str]:
        """Claims can clash only if they have a key in common and differ in value."""
        if self.kind is not Kind.ACT:
            return frozenset(f"{self.topic}: {term}" for term in (self.terms | {""} if self.job else self.terms))
        # All of a ban's terms must be in the other claim, so any one of them will find it.
        return self.terms if self.stance.is_for else frozenset({max(sorted(self.terms), key=len)})


@dataclass(frozen=True, slots=True)
class Reading:
    claims: tuple[Claim, ...] = ()
    words: frozenset[str] = frozenset()  # The terms of its text and of all that stands above it.
    options: frozenset[str] = frozenset()  # Those that it names without ruling them out.
