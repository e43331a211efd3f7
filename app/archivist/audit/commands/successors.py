"""The name that took a missing one's place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from itertools import zip_longest

from archivist.audit.commands.lookup import Removal
from archivist.audit.manifests.targets import Targets

_FOLDERS = re.compile(r"(?<!\S)[\w./-]{1,200}/(?=[\w-]+\.\w)")  # Those of a file that a script runs.
_NAMES_SHOWN = 8
_SHORTEST_MISTYPED = 4
_LONGEST_COMPARED = 1000
_MUCH_THE_SAME = 0.75


@dataclass(frozen=True)
class Successor:
    name: str
    is_certain: bool  # One commit gave the very same definition this name.


def successor_of(name: str, manifests: Sequence[Targets], removal: Removal | None) -> Successor | None:
    defined = {other: body for targets in manifests for other, body in targets.bodies.items()}
    if removal:
        added = {other: body for other, body in removal.added.items() if other in defined}
        if removal.body and len(same := [other for other, body in added.items() if body == removal.body]) == 1:
            return Successor(same[0], True)
        if removal.body and len(same := [other for other, body in defined.items() if body == removal.body]) == 1:
            return Successor(same[0], False)
        moved = [other for other, body in added.items() if _FOLDERS.sub("", body) == _FOLDERS.sub("", removal.body)]
        if removal.body and len(moved) == 1:
            return Successor(moved[0], False)
        if edited := _edited_copy(name, removal.body, added):
            return Successor(edited, False)
    respelled = [other for other in defined if _spellings(other) & _spellings(name)]
    if not (respelled or removal):  # A name that was once defined is no slip of the hand.
        respelled = [other for other in defined if _is_typo(name, other)]
    return Successor(respelled[0], False) if len(respelled) == 1 else None


def _edited_copy(name: str, body: str, added: dict[str, str]) -> str | None:
    """The one new name that ends as the old did, if it also runs much the same."""
    last = re.split(r"[-_:]", name)[-1]
    alike = [other for other in added if re.split(r"[-_:]", other)[-1] == last]
    if len(alike) != 1 or not body:
        return None
    old, new = (text[:_LONGEST_COMPARED].split() for text in (body, added[alike[0]]))
    return alike[0] if SequenceMatcher(None, old, new, autojunk=False).ratio() >= _MUCH_THE_SAME else None


def listed(missing: str, names: list[str]) -> str:
    """The names most like the missing one come first."""
    shown = list(dict.fromkeys([*get_close_matches(missing, names, _NAMES_SHOWN, 0.5), *names]))[:_NAMES_SHOWN]
    more = len(set(names)) - len(shown)
    return ", ".join(f"`{name}`" for name in shown) + (f" and {more} more" if more else "")


def _is_typo(typed: str, name: str) -> bool:
    """One letter dropped, added, changed or swapped, in a word too long for that to make another, as `ios` and `os`."""
    words, meant = re.split(r"[-_:.]", typed), re.split(r"[-_:.]", name)
    differing = [pair for pair in zip(words, meant, strict=False) if pair[0] != pair[1]]
    if len(words) != len(meant) or len(differing) != 1:
        return False
    one, other = differing[0]
    if not (one + other).isalpha() or one[0] != other[0] or max(len(one), len(other)) < _SHORTEST_MISTYPED:
        return False
    start = next(place for place, (a, b) in enumerate(zip_longest(one, other)) if a != b)
    one, other = one[start:], other[start:]
    return one[1:] in (other, other[1:]) or one == other[1:] or one == other[1::-1] + other[2:]


def _spellings(name: str) -> set[str]:
    """Shared by `type-check` and `typecheck`, and by `test:unit` and `unit-tests`."""
    words = [word.removesuffix("s") for word in re.split(r"[-_:.]+", name.lower())]
    return {"".join(words), "".join(sorted(words))}
