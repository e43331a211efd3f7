"""`learn`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click

from archivist.audit.since.dates import moment_of
from archivist.base import git
from archivist.base.errors import BadInputError
from archivist.base.folders import data_home
from archivist.compare.display import counted, quote
from archivist.features.learn import actions, store
from archivist.features.learn.actions import HANDFUL, Learned, Request
from archivist.features.learn.evidence import quoted_json, with_quotes
from archivist.features.learn.reading import Progress
from archivist.features.learn.repeats import Repeat
from archivist.features.learn.report import held_back_of, report_json, summary_of, warnings_of
from archivist.features.learn.sources import own_sources
from archivist.inbox.proposals import review_all
from archivist.review.session import open_ledger
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.options import command_line, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.output import print_json, styled, warn, write
from archivist.ui.terminal.reviews import print_batches

_SHOWN_REPEATS = 10


@click.command(
    epilog=examples(
        "archivist learn", "archivist learn --once", 'archivist learn --since "2 weeks ago"', "archivist learn --report"
    )
)
@click.option("--since", metavar="WHEN", help='Only what was said since a date, such as 2026-03-31 or "2 weeks ago".')
@click.option(
    "--limit", type=click.IntRange(0, 100), default=HANDFUL, show_default=True, help="The most proposals to add."
)
@click.option("--once", is_flag=True, help="Also propose rules that were said only once. More of those are wrong.")
@click.option("--ask-model", is_flag=True, help="Have your own model word the lessons. See `archivist model`.")
@click.option("--report", is_flag=True, help="Print JSON with the proposals, what was said again, and what was read.")
@click.option("--forget", is_flag=True, help="Remove what was read from this repo's chats, and read nothing.")
@repo_option
@json_option
def learn(
    *, since: str | None, limit: int, once: bool, ask_model: bool, report: bool, forget: bool, as_json: bool
) -> None:
    """Propose what you have told Claude Code, Codex and Gemini CLI in your chats about this repo.

    It reads their logs on this machine, and adds the best few rules that you said twice, and that neither memory nor an
    earlier proposal holds.
    The quotes that it shows as evidence stay on this machine, and the batch is not sent to a team's server.
    Only --ask-model sends one sentence for each lesson, to the model that you chose.
    """
    root = current_repo()
    if forget:
        _forget(root, as_json or report)
        return
    request = Request(None if since is None else _moment(root, since), limit, with_said_once=once)
    if ask_model:
        from archivist.features.learn.rewording import by_model  # Late, since it loads httpx.

        request = replace(request, reword=by_model(root))
    with _progress_line() as progress:
        learned = actions.learn(root, own_sources(), request, progress)
    with open_ledger(root) as ledger:
        reviews = review_all(ledger, [proposal for proposal, _ in learned.proposed])
    quoted = [(review, lesson.shown) for review, (_, lesson) in zip(reviews, learned.proposed, strict=True)]
    if as_json or report:
        listed = [{**quoted_json(review, quotes), "delivery": None} for review, quotes in quoted]
        print_json({"proposals": listed, **report_json(learned)} if report else listed)
    elif quoted:
        print_batches([with_quotes(review, quotes) for review, quotes in quoted])
        write()
    if not report:
        for line in _closing_lines(learned, is_plain_run=since is None and not once):
            write(line, err=as_json)
        for warning in warnings_of(learned):
            warn(warning)


def _forget(root: Path, as_json: bool) -> None:
    was_there = store.forget(data_home(), root)
    if as_json:
        print_json({"removed": was_there})
    else:
        write("Removed what was read from this repo's chats." if was_there else "Nothing was kept from its chats.")


def _moment(root: Path, when: str) -> datetime:
    # Git would start a bare day at the present time of day, and miss that morning's chats.
    with suppress(ValueError, OverflowError, OSError):
        return max(datetime.fromisoformat(when).astimezone(), datetime.fromtimestamp(0, UTC))
    if not git.is_checkout(root):
        raise BadInputError(f"{quote(when)} cannot be read as a date without git.", "Write one as 2026-03-31.")
    if moment := moment_of(root, when):
        return moment
    raise BadInputError(f"{quote(when)} is not a date.", 'Write one as 2026-03-31 or "2 weeks ago".')


@contextmanager
def _progress_line() -> Iterator[Progress]:
    """One line on a terminal, which is wiped at the end."""
    last = ""

    def show(done: int, total: int) -> None:
        nonlocal last
        line = f"Reading chats: {done * 100 // max(total, 1)}% of {-(-total // 10**6):,} MB"
        if line != last and sys.stderr.isatty():
            click.echo(f"\r{line}", nl=False, err=True)
            last = line

    try:
        yield show
    finally:
        if last:
            click.echo(f"\r{' ' * len(last)}\r", nl=False, err=True)


def _closing_lines(learned: Learned, *, is_plain_run: bool) -> Iterator[str]:
    for repeat in learned.repeats[:_SHOWN_REPEATS]:
        yield from _repeat_lines(repeat)
    if rest := learned.repeats[_SHOWN_REPEATS:]:
        yield styled(f"{counted(len(rest), 'more rule was', 'more rules were')} said again, which --report lists.")
    yield styled(summary_of(learned))
    if learned.more:
        again = command_line("learn") if is_plain_run else "run it again"
        yield styled(f"{counted(learned.more, 'more lesson waits', 'more lessons wait')}. For the next: {again}")
    elif held_back := held_back_of(learned):
        yield styled(f"{held_back} To propose such rules too: {command_line('learn')} --once")


def _repeat_lines(repeat: Repeat) -> Iterator[str]:
    heading = styled("Said again, although memory held it", "yellow", bold=True)
    yield f"{heading}  {styled(f'{repeat.path}:{repeat.line}: {quote(repeat.text, 100)}')}"
    for said in repeat.quotes:
        yield INDENT + styled(said.line)
    for loading in repeat.loadings:
        yield INDENT + styled(loading.note, None if loading.loads else "red")
    yield ""
