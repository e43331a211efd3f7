"""Saying what a command wrote or, in a dry run, would write."""

from collections.abc import Sequence
from itertools import accumulate

from archivist.compare.display import counted
from archivist.inbox.unreviewed.checkout import git_folder, operation_under_way
from archivist.review.preview import FileDiff
from archivist.review.queue import Proposal
from archivist.review.session import Outcome
from archivist.ui.terminal.diffs import INDENT, print_diffs
from archivist.ui.terminal.options import command_line, how_to_undo
from archivist.ui.terminal.output import as_selection, say, warn

_LINES_SHOWN = 100  # Of a change that is made, after which no further file is begun. A dry run shows every file.


def print_outcome(outcome: Outcome) -> None:
    if outcome.changes is None:
        return
    if outcome.change:
        say(outcome.changes.summary, bold=True)
    else:
        say("Dry run: nothing was written. The change would be:", "yellow")
        say(outcome.changes.summary, bold=True)
    diffs = outcome.diffs
    shown = _first_of(diffs) if outcome.change else diffs
    if outcome.change and diffs[1:] and any(sum(map(len, diff.hunks)) > _LINES_SHOWN for diff in shown):
        for diff in diffs[:_LINES_SHOWN]:
            say(f"{INDENT}{diff.path}{' (new file)' * diff.created}: about {diff.tokens:+,} tokens")
        say(f"{INDENT}To see every line: {command_line('log -n 1 --diff')}")
    else:
        print_diffs(shown)
        if len(shown) < len(diffs):
            more = counted(len(diffs) - len(shown), "more file")
            say(f"{INDENT}And {more}: {command_line('log -n 1 --diff')} shows them all.")
    if outcome.change:
        say(how_to_undo(outcome.change.id))
        if diffs and (operation := operation_under_way(git_folder(outcome.repo))):
            warn(f"This repo is in the middle of a {operation}, and aborting that discards this change from the files.")


def _first_of(diffs: Sequence[FileDiff]) -> list[FileDiff]:
    lines_above = accumulate((sum(map(len, diff.hunks)) for diff in diffs), initial=0)
    return [diff for diff, above in zip(diffs, lines_above, strict=False) if above < _LINES_SHOWN]


def resolve_command(conflict: Proposal) -> str:
    return f"{command_line(f'resolve {conflict.number}', conflict.batch)} with --keep, --replace or --text TEXT"


def numbers_of(proposals: Sequence[Proposal]) -> str:
    return as_selection(proposal.number for proposal in proposals)
