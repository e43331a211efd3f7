"""Which entries came last. A contradiction mostly enters with a later edit, by someone who had not read the rest."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from archivist.audit.ages import Origin, line_origins
from archivist.audit.passages import Passage
from archivist.audit.tree import Tree

_MOST_FILES = 10  # Each costs a `git blame`.
_WEIGHT = 0.8
_UNCOMMITTED = Origin("", "9999", "")


class Newness:
    def __init__(self, tree: Tree, rules: Sequence[Passage], paths: Iterable[str]) -> None:
        """Only the first few of `paths` are dated."""
        files = {path: line_origins(tree, path) for path in list(dict.fromkeys(paths))[:_MOST_FILES]}
        self._edits = {rule: _last_edit(rule, files[rule.path]) for rule in rules if files.get(rule.path)}
        sizes = Counter(self._edits.values())
        self._shares: dict[tuple[str, str], float] = {}  # Of the entries, those that are as new as an edit's or newer.
        newer = 0
        # Of one day's edits, the smaller is taken to be the later.
        for edit in sorted(sizes, key=lambda edit: (edit[0], -sizes[edit], edit[1]), reverse=True):
            newer += sizes[edit]
            self._shares[edit] = newer / len(self._edits)

    def bonus(self, a: Passage, b: Passage) -> float:
        """To add to a pair's score. Nothing if they were written together, or git cannot say."""
        one, other = self._edits.get(a), self._edits.get(b)
        if one is None or other is None or one == other:
            return 0
        return -_WEIGHT * math.log(min(self._shares[one], self._shares[other]))


def _last_edit(rule: Passage, origins: dict[int, Origin]) -> tuple[str, str]:
    """Its date and commit."""
    found = (origins.get(line, _UNCOMMITTED) for line in range(rule.entry.line, rule.entry.end_line + 1))
    return max((origin.date, origin.commit) for origin in found)
