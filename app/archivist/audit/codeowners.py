"""Reading CODEOWNERS as GitHub, GitLab and Gitea do. A line that its forge would skip is skipped."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from archivist.audit.tree import Tree
from archivist.base import limits
from archivist.base.encoding import split_lines

# Each forge's own order holds within this one.
PLACES = tuple(f"{folder}CODEOWNERS" for folder in (".github/", "", "docs/", ".gitlab/", ".gitea/", ".forgejo/"))

_WORD = re.compile(r"(?:\\.|[^\s\\])+")
_OWNER = re.compile(r"@@?[\w.-]+(?:/[\w.-]+)*|[^@\s<>]+@[^@\s<>]+")
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)")
_ONLY_A_REGEX = re.compile(r"\\\\\.|\(\S*\||(?<!^/)\.[*+]")
_ONLY_A_GLOB = re.compile(r"^!?\*|/\*|/$")
_BACKTRACKS = re.compile(r"\)[*+{]|\\\d|\(\?(?!:|i\))")
_MOST_BRANCHES = 12


@dataclass(frozen=True)
class Claim:
    """One line."""

    matches: Callable[[str], bool]
    owners: tuple[str, ...]
    section: str  # Within one, the last line that matches wins. Each adds its owners.
    is_exclusion: bool = False


def read_claims(tree: Tree) -> list[Claim]:
    for place in PLACES:
        if (text := tree.read_text(place)) is not None:
            lines = [line for line in map(str.strip, split_lines(text)) if line and not line.startswith("#")]
            if _is_for_gitea(place, lines):
                return [*_regex_claims(lines)]
            return [*_glob_claims(lines, _is_for_gitlab(place, lines, tree))]
    return []


def owners_of(claims: Sequence[Claim], path: str) -> tuple[str, ...]:
    matching = [claim for claim in claims if claim.matches(path)]
    excluded = {claim.section for claim in matching if claim.is_exclusion}
    last = {claim.section: claim.owners for claim in matching if claim.section not in excluded}
    return tuple(dict.fromkeys(owner for owners in last.values() for owner in owners))


def _is_for_gitea(place: str, lines: Sequence[str]) -> bool:
    """Two places are common to all forges, and there the patterns must tell."""
    if place.startswith("."):
        return place.startswith((".gitea/", ".forgejo/"))
    patterns = [line.split()[0] for line in lines]
    return any(map(_ONLY_A_REGEX.search, patterns)) and not any(map(_ONLY_A_GLOB.search, patterns))


def _is_for_gitlab(place: str, lines: Sequence[str], tree: Tree) -> bool:
    if place.startswith("."):
        return place.startswith(".gitlab/")
    return any(map(_SECTION.match, lines)) or tree.exists(".gitlab-ci.yml")


def _split(line: str) -> tuple[str, tuple[str, ...]]:
    pattern, *_ = _WORD.findall(line) or [""]
    return re.sub(r"\\([ #\\])", r"\1", pattern), _owners_in(line[len(pattern) :])


def _owners_in(text: str) -> tuple[str, ...]:
    return tuple(filter(_OWNER.fullmatch, text.partition("#")[0].replace(",", " ").split()))


def _glob_claims(lines: Sequence[str], is_gitlab: bool) -> Iterator[Claim]:
    section, defaults = "", tuple[str, ...]()
    for line in lines:
        if is_gitlab and (heading := _SECTION.match(line)):
            section, defaults = heading[1].casefold(), _owners_in(heading[2])
            continue
        pattern, owners = _split(line)
        is_exclusion = is_gitlab and pattern.startswith("!")
        steps = _steps(pattern[1:] if is_exclusion else pattern, is_gitlab)
        yield Claim(partial(_glob_matches, steps), owners or defaults, section, is_exclusion)


def _steps(pattern: str, is_gitlab: bool) -> list[str]:
    """A name also stands for all that is below it, but `docs/*` goes only one level down."""
    steps = (pattern if is_gitlab else pattern.replace("[", "[[]")).strip("/").split("/")
    is_anchored = pattern.startswith("/") or (len(steps) > 1 and not is_gitlab)
    below = ["*", "**"] if pattern.endswith("/") else [] if steps[-1] == "*" else ["**"]
    return [*([] if is_anchored else ["**"]), *filter(None, steps), *below]


def _glob_matches(steps: Sequence[str], path: str) -> bool:
    """It follows every way of matching at once, so that no pattern can make it slow."""
    names, reached = path.split("/"), {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif not (reached := {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}):
            return False
    return len(names) in reached


def _regex_claims(lines: Sequence[str]) -> Iterator[Claim]:
    """Every line that matches counts. Python's matcher backtracks, unlike Go's, so it is given only simple patterns."""
    for number, line in enumerate(lines):
        pattern, owners = _split(line)
        repeats, branches = sum(map(pattern.count, "*+{")), sum(map(pattern.count, "|?"))
        if repeats > limits.GLOB_WILDCARDS or branches > _MOST_BRANCHES or _BACKTRACKS.search(pattern):
            continue
        try:
            regex = re.compile(pattern.removeprefix("!").removeprefix("/"))
        except (re.error, OverflowError, RecursionError):
            continue
        yield Claim(partial(_regex_matches, regex, pattern.startswith("!")), owners, str(number))


def _regex_matches(regex: re.Pattern[str], is_negative: bool, path: str) -> bool:
    return bool(regex.fullmatch(path)) != is_negative
