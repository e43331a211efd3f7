"""Whether a commit's files hold what a change did. A trailer cannot say, since it outlives the text."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from archivist.base import git
from archivist.compare.display import quote, some_of
from archivist.features.team.remotes.commits import paths_of
from archivist.features.team.remotes.outbox import Outgoing
from archivist.features.team.remotes.replay import has_rewording
from archivist.store.effect import Effect, effect_of


@dataclass(frozen=True)
class Shortfall:
    lacking: int
    total: int
    texts: tuple[str, ...] = field(default=(), compare=False)

    @property
    def is_partial(self) -> bool:
        return self.lacking < self.total

    @property
    def detail(self) -> str:
        """To end a sentence that says where it is lacking."""
        named = f": {some_of([*map(quote, self.texts)])}" if self.texts else ""
        return f"{named}. The rest is there." if self.is_partial else "."

    @property
    def subject(self) -> str:
        """What is lacking, to follow a verb."""
        return "it" if self.lacking == self.total else f"{self.lacking} of its {self.total} entries"


def shortfalls(root: Path, commit: str, changes: Sequence[Outgoing]) -> dict[str, Shortfall]:
    """By stamp, for those that `commit` lacks any of. They come oldest first, and a later one may replace an entry."""
    blobs = git.read_blobs(root, [commit], paths_of(changes))
    effects = {outgoing.stamp: [effect_of(file) for file in outgoing.files] for outgoing in changes}
    ours = {unit for each in effects.values() for effect in each for unit in effect.after - effect.before}
    replaced, found = defaultdict[str, set[Hashable]](set), {}
    for stamp, each in reversed(effects.items()):
        lacking, total, texts = 0, 0, list[str]()
        for effect in each:
            part = _shortfall(effect, blobs.get((commit, effect.path)), replaced[effect.path], ours)
            lacking, total = lacking + part.lacking, total + part.total
            texts += part.texts
            if part.lacking < part.total:
                replaced[effect.path].update(effect.after - effect.before, effect.before - effect.after)
        if lacking:
            found[stamp] = Shortfall(lacking, total, tuple(texts))
    return found


def has_marked(root: Path, commit: str, outgoing: Outgoing) -> bool:
    """Whether `commit` has, word for word, any entry that the change brought."""
    blobs = git.read_blobs(root, [commit], paths_of([outgoing]))
    effects = (effect for effect in map(effect_of, outgoing.files) if effect.after - effect.before)
    return any(effect.has_marked(blobs.get((commit, effect.path))) for effect in effects)


def _shortfall(effect: Effect, data: bytes | None, replaced: set[Hashable], ours: set[Hashable]) -> Shortfall:
    now = effect.read(effect.path, data)
    came, gone = effect.after - effect.before, effect.before - effect.after
    missing = [unit for unit in came if unit not in replaced and now[unit] <= effect.before[unit]]
    returned = [unit for unit in gone if unit not in replaced and now[unit] >= effect.before[unit]]
    if not all(isinstance(unit, str) for unit in came + gone):  # No entry's text changed, as in a dismissal.
        return Shortfall(int(bool(returned if gone else missing)), 1)
    # An entry that someone has reworded is still there.
    theirs = [str(unit) for unit in now - effect.before if unit not in ours]
    missing = [unit for unit in missing if not has_rewording(str(unit), theirs)]
    lacking = max(missing, returned, key=len)
    return Shortfall(len(lacking), max(len(came), len(gone)), tuple(map(str, lacking)))
