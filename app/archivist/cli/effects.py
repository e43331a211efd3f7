"""The summary of `context --since`. Losses come first, and what only moved is counted by file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from archivist.audit.since.effects import Effect
from archivist.compare.display import counted, quote
from archivist.memory.delivery.changes import Change
from archivist.memory.delivery.pieces import Piece
from archivist.ui.terminal.findings import print_removed
from archivist.ui.terminal.output import say, styled, write

_MARGIN = " " * 10
_MOST = 20
_QUOTED = 3


def print_effect(effect: Effect) -> None:
    changes, tally = effect.changes, effect.tally
    say(tally.sentence, bold=True)
    if any(tally.counts.values()):
        say()

    def why_unloaded(group: list[Change]) -> list[str]:
        return [effect.obstacles[group[0].piece.path].reason, *(_quoted(one.piece) for one in group[:_QUOTED])]

    reworded = set(effect.rewordings.values())
    added = (change for change in changes.added if change.piece not in reworded)
    print_removed(tally.removed, _MOST)
    _print("Unloaded", "red", _by_file(changes.unloaded, why_unloaded))
    _print("Reworded", "yellow", [[_quoted(old), _quoted(new)] for old, new in effect.rewordings.items()])
    _print("Moved", "cyan", _by_file(changes.moved, lambda group: [group[0].lead.reason]))
    _print("Added", "green", _by_file(added, lambda group: [_quoted(one.piece) for one in group[:_QUOTED]]))


def _by_file(changes: Iterable[Change], details: Callable[[list[Change]], list[str]]) -> list[list[str]]:
    groups = defaultdict(list)
    for change in changes:
        source, path = change.was.path, change.piece.path
        groups[f"in {path}" if source == path else f"from {source} to {path}"].append(change)
    return [[f"{counted(len(group), 'rule')} {where}", *details(group)] for where, group in groups.items()]


def _quoted(piece: Piece) -> str:
    return f"{piece.path}:{piece.line}  {quote(piece.text, 100)}"


def _print(label: str, colour: str, rows: Sequence[list[str]]) -> None:
    for first, *rest in rows[:_MOST]:
        write(styled(label.ljust(len(_MARGIN)), colour, bold=colour == "red") + styled(first))
        for line in rest:
            say(_MARGIN + line, dim=True)
    if more := rows[_MOST:]:
        say(f"{_MARGIN}and {len(more):,} more, which --json lists", dim=True)
