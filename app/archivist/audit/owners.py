"""Owners' names, and telling whose a finding is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from archivist.audit.finding import Report, Result, Severity
from archivist.base import git

MINE = "mine"

_AUTHOR = re.compile(r"(.*) <(.*)>")
_FORGE_ADDRESS = re.compile(r"(?:\d+[+-])?([^@]+)@(?:users\.)?noreply\..*")  # It holds the login.
_MY_SETTINGS = r"^(user\.(name|email)|(github|gitlab|gitea)\.user|archivist\.owner)$"


def identity(root: Path) -> list[tuple[str, str]]:
    """The settings of git that name whoever works in this checkout."""
    rows = git.attempt(root, "config", "-z", "--get-regexp", _MY_SETTINGS)[0].decode(errors="replace").split("\0")
    return [(key, value) for key, _, value in (row.partition("\n") for row in rows) if value.strip()]


def my_names(root: Path) -> frozenset[str]:
    """Of each setting the last value counts, as in git, but `archivist.owner` is a list."""
    settings = identity(root)
    last = (value for key, value in dict(settings).items() if key != "archivist.owner")
    return spellings([*last, *(value for key, value in settings if key == "archivist.owner")])


def label(owner: str) -> str:
    """Without an author's address."""
    return (author[1] or author[2]) if (author := _AUTHOR.fullmatch(owner)) else owner


def spellings(owners: Iterable[str]) -> frozenset[str]:
    """The names, addresses and logins in these, in the form in which they are compared."""
    parts = [part for owner in owners for part in _parts(owner)]
    parts += [found[1] for found in map(_FORGE_ADDRESS.fullmatch, parts) if found]
    return frozenset(part.strip().lstrip("@").casefold() for part in parts) - {""}


def _parts(owner: str) -> tuple[str, ...]:
    return author.groups() if (author := _AUTHOR.fullmatch(owner)) else (owner,)


def is_owned_by(result: Result, names: frozenset[str]) -> bool:
    """`names` are `spellings`."""
    return not names.isdisjoint(spellings(result.owners))


@dataclass(frozen=True)
class OwnerFilter:
    """As a page has it."""

    choice: str = ""  # A name, or MINE.
    names: frozenset[str] = frozenset()  # Its spellings. For MINE, those of the account, if there is one.

    def admits(self, result: Result) -> bool:
        return not self.choice or is_owned_by(result, self.names) or (self.choice == MINE and result.is_mine)


def owned_part(report: Report, names: frozenset[str]) -> Report:
    """It counts what it leaves out, so that a mistyped name does not pass for a clean repo."""
    results, fixed = (tuple(one for one in some if is_owned_by(one, names)) for some in (report.results, report.fixed))
    others = (one for one in report.open if one.finding.severity is not Severity.HINT and not is_owned_by(one, names))
    return replace(report, results=results, fixed=fixed, of_others=sum(1 for _ in others))
