"""Telling that two teachings are one rule in other words."""

from collections import defaultdict
from collections.abc import Sequence

from archivist.compare.duplicates import judge_duplicate, key_terms
from archivist.compare.gist import gist_of
from archivist.compare.statement import Statement


def same_rule(one: str, other: str) -> bool:
    """Never true of opposites."""
    return judge_duplicate(Statement(one), Statement(other)) is not None


def group_alike(rules: Sequence[str]) -> list[list[int]]:
    """The indexes of the rules, in groups that each say one thing. Every index is in one group, in order."""
    groups: list[list[int]] = []
    having: dict[frozenset[str], list[list[int]]] = defaultdict(list)
    for index, rule in enumerate(rules):
        near = having[key_terms(gist_of(rule, False))]
        group = next((group for group in near if same_rule(rules[group[0]], rule)), None)
        if group is None:
            groups.append(group := [])
            near.append(group)
        group.append(index)
    return groups
