"""What the reader must know of a language, from `english.toml` and `chinese.toml`."""

import re
import tomllib
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

from archivist.compare.words import simplified_characters

_HAN = re.compile("[\u3400-\u9fff]")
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


@dataclass(frozen=True, slots=True)
class Language:
    """Each pattern is for text that `fold` has been over."""

    pause: re.Pattern[str]  # Between clauses.
    markers: tuple[tuple[Marker, re.Pattern[str]], ...]
    forms: tuple[tuple[Form, re.Pattern[str]], ...]  # The first to match a clause is its form.
    rebuke: re.Pattern[str]  # A clause that finds fault with how the agent works.
    question: re.Pattern[str]
    condition: re.Pattern[str]  # A clause that sets the scene for the next.
    sequel: re.Pattern[str]  # A clause that goes on with the rule before it.
    contrast: re.Pattern[str]  # Names what is not wanted.
    passing: re.Pattern[str]  # Holds for this turn only.
    pointing: re.Pattern[str]  # Makes no sense without the chat.
    particular: re.Pattern[str]  # Names one file, or one job to do.
    tool: re.Pattern[str]
    habit: re.Pattern[str]  # Ways of writing code that teams take sides on.
    work: re.Pattern[str]  # Words for how software is made.
    product: re.Pattern[str]  # Words for what it does and how it looks.


def is_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def fold(text: str) -> str:
    """Lower case and simplified, at the same length, so that a match can be cut out of the person's own words."""
    if text.isascii():
        return text.lower()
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

    def compiled(table: str) -> dict[str, re.Pattern[str]]:
        return {key: re.compile(expand("|".join(choices)), re.ASCII) for key, choices in grammar[table].items()}

    return Language(
        markers=tuple((Marker[key.upper()], pattern) for key, pattern in compiled("markers").items()),
        forms=tuple((Form[key.upper()], pattern) for key, pattern in compiled("forms").items()),
        **compiled("patterns"),
    )


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
