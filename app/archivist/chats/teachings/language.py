"""What the reader must know of a language, from `english.toml` and `chinese.toml`."""

import re
import tomllib
from enum import Enum, IntEnum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

_REFERENCE = re.compile(r"<([a-z_]+)>")


class Marker(Enum):
    """Words around a rule that say how it is meant, and are no part of it."""

    REPEAT = auto()  # "I told you."
    LASTING = auto()  # "From now on."
    LOCAL = auto()  # "In this repo," or "remember that": lasting, if what follows is about the work.
    PLACE = auto()  # "…in this repo", which may only say where a job is to be done.
    OBJECTION = auto()  # "No,"
    REQUEST = auto()  # "Could you"
    FILLER = auto()


class Form(IntEnum):
    """How a clause tells someone what to do, from the surest to be a rule to the least."""

    ABSOLUTE = auto()  # "Never push to main."
    ROUTINE = auto()  # "Run the linter after every change."
    CUSTOM = auto()  # "We use pnpm."
    NORM = auto()  # "Commit messages must be in English."
    WEARY = auto()  # "Stop adding comments."
    CHOICE = auto()  # "Use pnpm, not npm."
    BAN = auto()  # "Don't push."
    MANNER = auto()  # "Run the tests before you commit."
    ERRAND = auto()  # "Fix the tests."
    ORDER = auto()  # "Put tests in spec/."
    STATEMENT = auto()  # "The tests are in spec/."


class Pattern:
    """Compiled when first used: that takes longer than reading a prompt, and most prompts need few."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, re.ASCII)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)

    def match(self, text: str) -> re.Match[str] | None:
        return self.compiled.match(text)


class Language(NamedTuple):
    """Each pattern is for text that `fold` has been over."""

    pause: Pattern  # Between clauses.
    markers: tuple[tuple[Marker, Pattern], ...]
    forms: tuple[tuple[Form, Pattern], ...]  # The first to match a clause is its form.
    any_order: Pattern  # Could be an order, with a verb that no form knows.
    rebuke: Pattern  # A clause that finds fault with how the agent works.
    question: Pattern
    condition: Pattern  # A clause that sets the scene for the next.
    sequel: Pattern  # A clause that goes on with the rule before it.
    contrast: Pattern  # Names what is not wanted.
    constancy: Pattern  # Says that it holds every time.
    passing: Pattern  # Holds for this turn only.
    waiver: Pattern  # Lets the agent past a safeguard.
    pointing: Pattern  # Makes no sense without the chat.
    pronoun: Pattern  # Has nothing to stand for, unless a clause of the rule comes before it.
    particular: Pattern  # Names one file, or one job to do.
    tool: Pattern
    habit: Pattern  # Ways of writing code that teams take sides on.
    work: Pattern  # Words for how software is made.
    product: Pattern  # Words for what it does and how it looks.


def is_chinese(text: str) -> bool:
    return not text.isascii() and any("\u3400" <= letter <= "\u9fff" for letter in text)


def is_japanese(text: str) -> bool:
    """It shares Chinese's characters, and would be misread by its grammar."""
    return not text.isascii() and any("\u3041" <= letter <= "\u30fa" for letter in text)


def fold(text: str) -> str:
    """Lower case and simplified, at the same length, so that a match can be cut out of the person's own words."""
    if text.isascii():
        return text.lower()
    from archivist.compare.words import simplified_characters  # Late, since a hook runs this on every prompt.

    return "".join(letter.lower()[0] for letter in text).replace("’", "'").translate(simplified_characters())


def language_of(text: str) -> Language:
    return _language("chinese" if is_chinese(text) else "english")


@cache
def _language(name: str) -> Language:
    grammar = _read(name)
    words = _read("english")["words"] | grammar["words"]

    def any_of(reference: re.Match[str]) -> str:
        choices = re.split(", |\n", words[reference[1]].strip())
        return expand(f"(?:{'|'.join(choices)})")

    def expand(pattern: str) -> str:
        """`<name>` stands for any one of the words of that name."""
        return _REFERENCE.sub(any_of, pattern)

    def compiled(table: str) -> dict[str, Pattern]:
        return {key: Pattern(expand("|".join(choices))) for key, choices in grammar[table].items()}

    return Language(
        markers=tuple((Marker[key.upper()], pattern) for key, pattern in compiled("markers").items()),
        forms=tuple((Form[key.upper()], pattern) for key, pattern in compiled("forms").items()),
        **compiled("patterns"),
    )


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
