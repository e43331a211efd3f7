"""What repos are called: each has the shortest name that tells it from the others in sight."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path


def folder_names(root: Path) -> list[str]:
    """The folder's name, then with one more parent each time."""
    return [Path(*root.parts[-depth:]).as_posix() for depth in range(1, len(root.parts) + 1)]


def shortest_names(choices: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """`choices` holds each repo's names, the shortest first."""
    chosen = dict.fromkeys(choices, 0)
    while True:
        names = {key: choices[key][index] for key, index in chosen.items()}
        counts = Counter(names.values())
        clashing = [key for key, name in names.items() if counts[name] > 1 and chosen[key] + 1 < len(choices[key])]
        if not clashing:
            return names
        chosen.update({key: chosen[key] + 1 for key in clashing})
