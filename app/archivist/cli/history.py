"""`log` and `undo`."""

import click

from archivist.inbox import log as changes
from archivist.inbox.change_items import Record
from archivist.inbox.serialise import outcome_json, record_json
from archivist.ui.terminal.actor import current_actor
from archivist.ui.terminal.diffs import INDENT, print_diffs
from archivist.ui.terminal.options import NumberOption, current_repo, dry_run_option, examples, json_option, repo_option
from archivist.ui.terminal.outcomes import print_outcome
from archivist.ui.terminal.output import local_time, print_json, say, styled, write

_MOST_LISTED = 10


@click.command(
    epilog=examples(
        "archivist log", "archivist log -n 1 --diff", "archivist log --search pnpm", "archivist log -n 1000 --json"
    )
)
@click.option(
    "-n",
    "--limit",
    metavar="N",
    cls=NumberOption,
    type=click.IntRange(1, 10**9),
    default=20,
    help="How many. Default: 20.",
)
@click.option("--diff", "with_diffs", is_flag=True, help="Also show what each change did to the files.")
@click.option("--search", "words", metavar="WORDS", default="", help="Only the changes that have all these words.")
@repo_option
@json_option
def log(limit: int, with_diffs: bool, words: str, as_json: bool) -> None:
    """List the history of changes, newest first: who decided what, when and why.

    --search ignores case, and reads the changed lines, proposals, reasons, paths, names and branches.
    """
    records = changes.recent(current_repo(), limit, words)
    if as_json:
        print_json([record_json(record) for record in records])
        return
    for index, record in enumerate(records):
        if index:
            say()
        print_record(record, in_full=with_diffs)
    if not records:
        say("No change has those words." if words.strip() else "Nothing has been decided in this repo yet.")


def print_record(record: Record, *, in_full: bool) -> None:
    change = record.change
    who = f"{local_time(change.at)}, {change.actor.name} via {change.actor.channel}"
    who = ", ".join(filter(None, (who, record.where)))
    heading = (styled(f"Change {change.id}", "yellow", bold=True), styled(who), styled(_undone(change.undone_by)))
    write("  ".join(filter(None, heading)))
    say(f"{INDENT}{change.summary}")
    lines = _item_lines(record)
    listed = lines if in_full else lines[:_MOST_LISTED]
    for line in listed:
        say(f"{INDENT}{line}", dim=True)
    if len(listed) < len(lines):
        say(f"{INDENT}and {len(lines) - len(listed):,} more, which --diff lists", dim=True)
    if change.reason:
        say(f"{INDENT}Reason: {change.reason}")
    if in_full:
        print_diffs(record.diffs)
    elif record.diffs:
        say(f"{INDENT}In {', '.join(diff.path for diff in record.diffs)}", dim=True)


def _item_lines(record: Record) -> list[str]:
    """The summary only counts them. Those that can be undone on their own start with their ID."""
    texts = {
        each.token: f"{stored.status}: [{each.draft.kind}] "
        f"{stored.text or each.draft.new or each.draft.old or each.headline}"
        for each, stored in record.decisions
    }
    lines = [
        f"{item.id} {texts.get(item.id, item.summary)} {_undone(item.undone_by)}".rstrip() for item in record.items
    ]
    return lines or ([*texts.values()] if len(texts) > 1 else [])


def _undone(by: int | None) -> str:
    return f"(undone by change {by})" if by else ""


@click.command(epilog=examples("archivist undo", "archivist undo 12 --dry-run", "archivist undo 12 --item 3fa1c09b2e"))
@click.argument("change_id", metavar="[ID]", type=int, required=False)
@click.option("--item", metavar="ITEM", help="Only this item of a change that decided several.")
@dry_run_option
@repo_option
@json_option
def undo(change_id: int | None, item: str | None, dry_run: bool, as_json: bool) -> None:
    """Take back a change, by default the latest. Its proposals become pending again, and later edits are kept.

    `archivist log` lists the IDs of changes and of their items.

    Undoing an undo, by its ID, makes the change again. A change that is on another branch, in a stash or in another
    worktree is refused, and the place is named. One that is no longer anywhere, as after `git restore`, is only marked
    as undone.
    """
    root = current_repo()
    outcome = changes.undo(root, change_id, current_actor(root), item=item, dry_run=dry_run)
    if as_json:
        print_json(outcome_json(outcome, dry_run))
    elif outcome.changes:
        print_outcome(outcome)
    else:
        say("That item is already undone." if item else f"Change {change_id} is already undone.")
