"""`edits`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from archivist.audit.subject import open_for_comparing
from archivist.base.errors import BadInputError
from archivist.base.folders import data_home
from archivist.cli.history import print_record
from archivist.cli.moved_edits import move_json, print_move
from archivist.compare.display import counted, quote
from archivist.compare.secrets import mask
from archivist.inbox import from_chat
from archivist.inbox.change_items import Record
from archivist.inbox.log import record_of
from archivist.inbox.serialise import diff_json, outcome_json, record_json
from archivist.inbox.unreviewed.cards import Card, EditCard, EditReviewer, MoveCard
from archivist.inbox.unreviewed.edit_decisions import Action
from archivist.inbox.unreviewed.installs import Install
from archivist.inbox.unreviewed.settling import Choice, outstanding, reading, settle
from archivist.inbox.unreviewed.store import SeenStore
from archivist.inbox.unreviewed.tracking import clear_installs
from archivist.ui.terminal.actor import current_actor
from archivist.ui.terminal.diffs import INDENT, print_hunks
from archivist.ui.terminal.findings import SEVERITY_COLOURS, print_grounds
from archivist.ui.terminal.options import command_line, current_repo, examples, json_option, repo_option
from archivist.ui.terminal.outcomes import print_outcome
from archivist.ui.terminal.output import print_json, say, styled, warn, write

_KIND_COLOURS = {"ADD": "green", "MOD": "cyan", "DEL": "red"}
_INSTALLS_LISTED = 10


# What `edits` says of the changes that were accepted in chat.


def remind_of_chat(root: Path) -> None:
    """Below the edits. With none from chat, it says nothing."""
    if records := _unseen(root):
        say()
        _print_group(records)
        _print_next_steps()


def report_chat(root: Path, *, clear: bool, as_json: bool) -> None:
    """Clearing prints them too, so that nothing is cleared which was not shown."""
    if clear:
        from_chat.require_person(root, actor := current_actor(root))
    records = _unseen(root)
    if as_json:
        print_json([record_json(record) for record in records])
    elif records:
        _print_group(records)
    else:
        say("Nothing was accepted in chat since you last looked.")
    if records and clear:
        from_chat.mark_seen(root, [record.change.id for record in records], actor)
    if records and not as_json:
        if clear:
            say(f"Cleared. {command_line('log')} still lists them.")
        else:
            _print_next_steps()


def _unseen(root: Path) -> list[Record]:
    with reading(root) as ledger:
        return [record_of(ledger, change) for change in from_chat.unseen(ledger)]


def _print_group(records: Sequence[Record]) -> None:
    say(f"Accepted in chat since you last looked: {counted(len(records), 'change')}", bold=True)
    say()
    for record in records:
        print_record(record, in_full=True)
        say()


def _print_next_steps() -> None:
    say(f"To take one back: {command_line('undo ID')}")
    say(f"To clear this list, in a terminal of your own: {command_line('edits --seen')}")


# What `edits` says of installers' work.


def _print_installs(installs: Sequence[Install], most: int | None = None) -> None:
    say()
    say(f"Installed without review: {counted(len(installs), 'file')}", bold=True)
    say("This looks like an installer's work. If you ran none, read these files.")
    for install in installs[:most]:
        say(f"{install.id} {install.action:8}{install.path}")
        for text in install.texts:
            say(f"{INDENT}+ {quote(text)}")
        if install.more:
            say(f"{INDENT}And {install.more} more.")
    if left := len(installs) - len(installs[:most]):
        say(f"And {counted(left, 'more file')}.")


def _show_and_clear_installs(root: Path, store: SeenStore) -> None:
    if installs := outstanding(root, store).installs:
        _print_installs(installs)
        clear_installs(root, store, {install.id for install in installs})
        say("Cleared.")


# `edits`.


@click.command(epilog=examples("archivist edits", "archivist edits --keep 3fa1c09b2e,77d0e4a1c5 --revert b81c55f0a2"))
@click.option("--keep", metavar="IDS", multiple=True, help="Keep these edits. Separate the IDs with commas.")
@click.option("--revert", metavar="IDS", multiple=True, help="Put back what these edits replaced.")
@click.option("--chat", "only_chat", is_flag=True, help="List only what was accepted in chat since you last looked.")
@click.option(
    "--seen",
    "clear",
    is_flag=True,
    help="List that and what was installed, and clear both. Only a person at a terminal can.",
)
@repo_option
@json_option
def edits(keep: Sequence[str], revert: Sequence[str], only_chat: bool, clear: bool, as_json: bool) -> None:
    """List unreviewed edits, which were made straight to memory files, or keep or revert them.

    Below them come the skills that were installed, and the changes that were accepted in chat, since you last looked.
    """
    root, store = current_repo(), SeenStore(data_home())
    if only_chat or clear:
        if keep or revert:
            raise click.UsageError("--chat and --seen cannot be combined with --keep or --revert.")
        report_chat(root, clear=clear, as_json=as_json)
        if clear and not as_json:
            _show_and_clear_installs(root, store)
        return
    if keep or revert:
        choices = [*_choices(keep, Action.KEEP), *_choices(revert, Action.REVERT)]
        outcome = settle(root, store, choices, current_actor(root))
        if as_json:
            print_json(outcome_json(outcome))
        elif outcome.changes:
            print_outcome(outcome)
        else:
            say("That was already decided, so nothing changed.")
        return
    seen = outstanding(root, store)
    reviewer = EditReviewer(root, seen.edits, partial(open_for_comparing, root))
    cards = [reviewer.card(edit) for edit in seen.items]
    if seen.waits_for:
        warn(f"This repo is in the middle of {seen.waits_for}. New edits are looked for once that is over.")
    notes = [*seen.notes, *reviewer.notes.values()]
    for note in notes:
        warn(note)
    if as_json:
        print_json([_card_json(card) for card in cards])
    elif cards:
        say(counted(len(cards), "unreviewed edit"), bold=True)
        for card in cards:
            _print_card(card)
        say()
        say(f"To decide: {command_line('edits --keep IDS --revert IDS')}")
    elif not seen.waits_for and not notes:
        say("No unreviewed edits.")
    if seen.installs and as_json:
        warn(f"{counted(len(seen.installs), 'file')} changed as if by an installer. See {command_line('edits')}.")
    elif seen.installs:
        _print_installs(seen.installs, _INSTALLS_LISTED)
        say(f"To put files back as they were: {command_line('edits --revert IDS')}")
        say(f"To list them all and clear the list, in a terminal of your own: {command_line('edits --seen')}")
    if not as_json:
        remind_of_chat(root)


def _choices(lists: Sequence[str], action: Action) -> list[Choice]:
    ids = " ".join(lists).replace(",", " ").split()
    if lists and not ids:
        raise BadInputError(f"--{action} names no edit.", "`archivist edits` lists their IDs.")
    return [Choice(edit_id, action) for edit_id in ids]


def _print_card(card: Card) -> None:
    say()
    if isinstance(card, MoveCard):
        print_move(card)
    else:
        _print_edit(card)
    for finding in card.vetting.findings:
        label = f"{finding.severity.capitalize()} ({finding.rule})"
        say(f"{INDENT}{label}: {finding.message}", SEVERITY_COLOURS[finding.severity])
        print_grounds(finding, 2 * INDENT)


def _print_edit(card: EditCard) -> None:
    edit = card.edit
    place = " > ".join(filter(None, (edit.path, edit.block.section)))
    what = "" if edit.can_reword else f"({edit.block.what})"
    write(
        f"{styled(f'{edit.id} {edit.kind}', _KIND_COLOURS[edit.kind], bold=True)}  {styled(f'{place} {what}'.strip())}"
    )
    for diff in card.preview.diffs:
        print_hunks(diff)
    if card.preview.error:
        for sign, block in (("-", edit.old), ("+", edit.new)):
            if block:
                say(f"{INDENT}{sign} {block.text}")
        say(f"{INDENT}{card.preview.error}", "yellow")
    if card.is_among_moves:
        say(
            f"{INDENT}Deleted, not moved: other text of this file went elsewhere, but this is not there.",
            "red",
        )


def _card_json(card: Card) -> dict[str, object]:
    return {
        "id": card.item.id,
        "repo": str(card.repo),
        "kind": card.item.kind,
        **(move_json(card) if isinstance(card, MoveCard) else _edit_json(card)),
        "noticed_at": card.item.noticed_at,
        "note": card.note,
        "findings": [
            {"rule": finding.rule, "severity": finding.severity, "message": mask(finding.message)}
            for finding in card.vetting.findings
        ],
    }


def _edit_json(card: EditCard) -> dict[str, object]:
    edit = card.edit
    return {
        "what": edit.block.what,
        "path": edit.path,
        "section": mask(edit.block.section),
        "line": edit.new.line if edit.new else None,
        "old": mask(edit.old.text) if edit.old and not edit.is_file else "",
        "new": mask(edit.new.text) if edit.new and not edit.is_file else "",
        "diff": "".join(diff_json(diff)["diff"] for diff in card.preview.diffs),
    }
