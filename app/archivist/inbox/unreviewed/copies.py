"""Local steps that only repeat a trusted commit of another branch, as a rebase, cherry-pick or squash merge does.

Old branches hold all manner of text, so a commit counts only if all of it came over, and for the first time.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from archivist.base import git
from archivist.inbox.unreviewed.delta import Delta, Facts, is_place, opposite
from archivist.inbox.unreviewed.steps import Step
from archivist.inbox.unreviewed.versions import Versions

_MOST_VERSIONS = 200


def with_copies(root: Path, step: Step, others: Iterable[Step], now: Facts, versions: Versions) -> Step:
    sources = [other for other in others if not other.is_local and other.order_seen <= step.order_seen]
    anywhere = {change for source in sources for change in source.delta.items()}
    copied = set(step.copied)
    for source in sources if step.is_local else ():
        shared = dict(source.delta.items() & step.delta.items())
        rest = ((fact, value) for fact, value in source.delta.items() if fact not in shared and not is_place(fact))
        is_whole = all(now.holds(fact, value) or (fact, opposite(value)) in anywhere for fact, value in rest)
        if shared.keys() - copied and is_whole and not _was_taken_back(root, step, source.commit, shared, versions):
            copied |= shared.keys()
    return replace(step, copied=tuple(sorted(copied)))


def _was_taken_back(root: Path, step: Step, source: str, delta: Delta, versions: Versions) -> bool:
    """Whether the step's line of history has come by any of that since it parted from the source."""
    since = (f"--max-count={_MOST_VERSIONS}", step.parent, f"^{source}", "--", f":(literal){step.was}")
    commits = git.attempt(root, "rev-list", *since)[0].decode().split() if step.parent else []
    texts = (versions.text(f"{commit}:{step.was}", step.was) for commit in commits)
    at_fork = (versions.text(f"{commit}^:{step.was}", step.was) for commit in commits[-1:])
    earlier = (Facts(step.was, data) for data in chain((data for data in texts if data is not None), at_fork))
    return any(
        newer.holds(fact, value) and not older.holds(fact, value)
        for newer, older in pairwise(earlier)
        for fact, value in delta.items()
        if not is_place(fact)
    )
